//! Runs a workflow: each step as a call of its own, through the same gates as any other.

use std::sync::Arc;

use serde_json::{Value, json};
use tokio::time::Instant;

use super::checks::{Checker, LOOK_INTERVAL};
use super::cost::Cost;
use super::preparing::prepare;
use super::report::{Aids, Read, Report, RunOptions, StepReport, Verdict};
use crate::error::{Code, Error, Result};
use crate::interaction::Element;
use crate::model::Location;
use crate::pipeline::{Caller, PageCall, Pipeline, needs};
use crate::policy::named_secret;
use crate::policy::walls::NeedsUser;
use crate::refs::{Anchor, Purpose};
use crate::session::{Session, Tab};
use crate::workflow::file::parameters::{self, Values};
use crate::workflow::file::{Step, Workflow};
use crate::workflow::repair::{Repair, successor};
use crate::workflow::steps::{Limits, StepOutcome, StepRunner};
use crate::workflow::trace::TracedStep;

/// A recording for a flow with one of these keeps its pictures and fonts.
const NEED_LOOKS: [&str; 5] = ["take_screenshot", "read_image_text", "export_pdf", "save_page", "download"];

/// An error means that the workflow could not start; a step that fails is in the report.
pub(crate) async fn replay(
    pipeline: &Pipeline,
    workflow: &Workflow,
    options: &RunOptions,
    aids: Aids,
    caller: Caller,
) -> Result<Report> {
    let called = ("run_workflow", serde_json::json!({ "name": workflow.name, "dry_run": options.dry_run }));
    let (workflow, options) = (workflow.clone(), options.clone());
    let running = move |call| async move { run(&call, &workflow, &options, aids).await };
    pipeline.call_for_value(called, needs::PageOrNew, caller, running, |report| report.failure.clone()).await
}

struct Run<'a> {
    call: &'a PageCall,
    runner: StepRunner<'a>,
    session: Arc<Session>,
    options: &'a RunOptions,
    aids: Aids,
    values: Values,
    steps: Vec<Step>,
    report: Report,
    checker: Checker<'a>,
    /// In the order that they opened.
    tabs: Vec<Arc<Tab>>,
    /// Tabs that were there before the run are not its own.
    seen: Vec<String>,
}

pub(crate) async fn run(call: &PageCall, workflow: &Workflow, options: &RunOptions, aids: Aids) -> Result<Report> {
    let runner = StepRunner::new(call, Limits::default());
    let (steps, session) = (prepare(call, &runner, workflow, options)?, call.session());
    Cost::least(call, &steps).check(call, "The workflow")?;
    let has_uses = steps.iter().any(|step| !step.source.scopes.is_empty());
    let entry = |(number, step): (usize, &Step)| {
        let file = step.source.file.file_name().unwrap_or_default().display();
        let place = if has_uses { format!(" [{file}, step {}]", step.source.index + 1) } else { String::new() };
        let summary = call.vault().redact(&(step.summary() + &place)).into_owned();
        StepReport { number, summary, verdict: Verdict::NotRun, milliseconds: 0, delta: String::new(), result: None }
    };
    if steps.iter().any(|step| NEED_LOOKS.iter().any(|tool| step.is(tool))) {
        session.record_looks();
    }
    let mut run = Run {
        call,
        runner,
        options,
        aids,
        values: parameters::resolve(&workflow.parameters, &options.parameters)?,
        report: Report { steps: (1..).zip(&steps).map(entry).collect(), failure: None, repairs: Vec::new() },
        steps,
        checker: Checker::new(call, workflow, options),
        tabs: vec![call.tab()],
        seen: session.tabs().iter().map(|tab| tab.name.clone()).collect(),
        session,
    };
    run.all_steps().await;
    Ok(run.report)
}

impl Run<'_> {
    async fn all_steps(&mut self) {
        let (mut is_new_page, total) = (true, self.steps.len());
        for index in 0..total {
            let (step, started) = (self.steps[index].clone(), Instant::now());
            let opens_page = step.is("navigate") && step.tab.is_none();
            let mut outcome = Ok(());
            // A repair goes by what the steps before it were on, so it waits for them.
            if std::mem::take(&mut is_new_page) && !opens_page && !self.aids.repairs {
                outcome = self.precheck(index).await;
            }
            if outcome.is_ok() && self.options.dry_run && !opens_page {
                return;
            }
            let at = outcome.as_ref().map_or_else(|(at, _)| *at, |()| index);
            self.mark_in_trace(at, false).await;
            if outcome.is_ok() {
                let message = format!("{}/{total} {}", index + 1, step.tool.as_deref().unwrap_or("expect"));
                if !self.aids.is_quiet {
                    self.call.progress(message, index as f64, Some(total as f64));
                }
                outcome = self.step(index).await.map_err(|error| (index, error));
            }
            self.mark_in_trace(at, true).await;
            self.report.steps[at].milliseconds = started.elapsed().as_millis() as u64;
            self.report.steps[at].verdict = if outcome.is_ok() { Verdict::Passed } else { Verdict::Failed };
            if let Err((_, error)) = outcome {
                self.report.failure = Some(self.checker.explained(error).await);
                return;
            }
            is_new_page = step.leaves_page();
        }
    }

    async fn mark_in_trace(&self, step: usize, is_end: bool) {
        let tab = self.call.current().tab();
        if self.aids.traces {
            // A step without a snapshot is still a step.
            drop(tab.unless_dialog(tab.page.mark_in_trace(TracedStep::mark(step, is_end))).await);
        }
    }

    /// Resolves the targets that should be on this page already, before any step acts on it.
    async fn precheck(&mut self, from: usize) -> Result<(), (usize, Error)> {
        let tab = self.steps[from].tab;
        for index in from..self.steps.len() {
            let step = self.steps[index].clone();
            if step.tab != tab || step.is("navigate") {
                break;
            }
            let mut targets = step.targets();
            // A form's later fields may appear only once the earlier ones are set.
            targets.truncate(if step.precheck { usize::MAX } else { usize::from(index == from) });
            for target in &targets {
                let element = self.await_target(&step, target).await.map_err(|error| (index, error))?;
                let tab = self.call.current().tab();
                let url = tab.page.frame_of_element(element.node().id).unwrap_or_else(|| tab.url());
                let usable = |name| named_secret(self.call.settings(), name, &url).map(drop);
                step.secret_refs().into_iter().try_for_each(usable).map_err(|error| (index, error))?;
                self.report.steps[index].verdict = Verdict::Resolves;
            }
            if step.leaves_page() {
                break;
            }
        }
        Ok(())
    }

    async fn enter_tab(&mut self, step: &Step) -> Result<()> {
        let (wanted, started) = (step.tab.unwrap_or(1).max(1) - 1, Instant::now());
        loop {
            let new: Vec<_> = self.session.tabs().into_iter().filter(|tab| !self.seen.contains(&tab.name)).collect();
            self.seen.extend(new.iter().map(|tab| tab.name.clone()));
            self.tabs.extend(new);
            match self.tabs.get(wanted) {
                Some(tab) => return self.call.enter(self.session.clone(), tab.clone()).await.map(drop),
                None if step.is("manage_tabs") => return Ok(()),
                None if started.elapsed() < self.options.patience => tokio::time::sleep(LOOK_INTERVAL).await,
                None => return Err(Error::new(Code::NotFound, format!("The run's tab {} never opened.", wanted + 1))),
            }
        }
    }

    fn is_read(&self, step: &Step) -> bool {
        step.call().is_some_and(|step| self.runner.is_read(&step))
    }

    async fn await_target(&mut self, step: &Step, target: &Value) -> Result<Element> {
        self.enter_tab(step).await?;
        let (location, started) = (Location::parse(target).map_err(Error::bad_params)?, Instant::now());
        let purpose = match () {
            () if step.is("fill_form") || step.is("type_text") => Purpose::Fill,
            () if self.is_read(step) => Purpose::Read,
            () => Purpose::Press,
        };
        loop {
            match self.call.current().actor().locate_again(&location, purpose).await {
                Err(error) if is_missing(&error) && started.elapsed() < self.options.patience => {
                    tokio::time::sleep(LOOK_INTERVAL).await;
                }
                Err(mut error) if is_missing(&error) => {
                    let signs_in = self.steps.iter().any(|step| !step.secret_refs().is_empty());
                    if !signs_in
                        && self.call.current().actor().needs_user().await.is_ok_and(|it| it == Some(NeedsUser::SignIn))
                    {
                        return Err(self.checker.signed_out());
                    }
                    if !step.secret_refs().is_empty() {
                        error.message.push_str(" If this session is signed in already, run the workflow in a new one.");
                    }
                    let mut seen = String::from(error.page_text.take().unwrap_or_default());
                    let index = self.steps.iter().position(|other| other.targets().contains(target));
                    let reading = self.call.current().tab().latest_reading().filter(|_| !self.aids.repairs);
                    if let Some(anchor) =
                        reading.zip(index).and_then(|(page, at)| successor::find(&page, target, &self.steps, at))
                    {
                        seen += &format!("\nit may have become {anchor}; `porthole replay --repair` tries that");
                    }
                    return Err(error
                        .page_text(format!("{seen}\nthe page is at {}", self.call.current().tab().page.url()).trim()));
                }
                outcome => return outcome,
            }
        }
    }

    /// Waits for the step's first target. A repair looks at all those that are there from the start.
    async fn await_targets(&mut self, index: usize) -> Result<()> {
        let step = self.steps[index].clone();
        let is_whole = self.aids.repairs && (step.precheck || !step.is("fill_form"));
        for (pointer, target) in step.placed_targets().into_iter().take(if is_whole { usize::MAX } else { 1 }) {
            match self.await_target(&step, &target).await {
                Err(error) if self.aids.repairs && is_missing(&error) => {
                    let reading = self.call.current().read().await?;
                    let Some(anchor) = successor::find(&reading, &target, &self.steps, index) else {
                        let message = format!("{} No one control has clearly taken its place.", error.message);
                        return Err(Error { message, ..error });
                    };
                    self.repair(index, pointer, &anchor);
                }
                outcome => drop(outcome?),
            }
        }
        Ok(())
    }

    fn repair(&mut self, index: usize, pointer: String, anchor: &Anchor) {
        let step = &mut self.steps[index];
        let (mut arguments, anchor) = (Value::from(std::mem::take(&mut step.arguments)), json!(anchor));
        if let Some(target) = arguments.pointer_mut(&pointer) {
            *target = successor::anchored(target, anchor.clone());
        }
        step.arguments = serde_json::from_value(arguments).unwrap_or_default();
        let values = parameters::scoped(&self.values, &step.source.scopes).unwrap_or_default();
        self.report.repairs.push(Repair { source: step.source.clone(), pointer, anchor, values });
    }

    async fn step(&mut self, index: usize) -> Result<()> {
        self.enter_tab(&self.steps[index].clone()).await?;
        self.await_targets(index).await?;
        let step = self.steps[index].clone();
        let mut answer = None;
        if let Some(call) = step.call() {
            self.checker.begin(&step);
            let outcome = self.runner.run(call).await;
            match &outcome {
                Ok(outcome) => self.note_result(index, outcome),
                Err(error) if error.code == Code::AuthRequired => {
                    let said = error.page_text.as_deref().unwrap_or_default();
                    self.report.steps[index].delta = self.call.vault().redact(said).into_owned();
                }
                Err(error) => return Err(error.clone()),
            }
            answer = Some(outcome);
        }
        self.checker.judge(&self.steps[index..], answer).await
    }

    fn note_result(&mut self, index: usize, outcome: &StepOutcome) {
        match self.is_read(&self.steps[index]) {
            true => self.report.steps[index].result = Some(Read::new(outcome, self.call.vault())),
            false => self.report.steps[index].delta = outcome.text.clone(),
        }
    }
}

fn is_missing(error: &Error) -> bool {
    matches!(error.code, Code::NotFound | Code::StaleAnchor)
}
