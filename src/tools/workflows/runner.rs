//! Runs a workflow: each step as a call of its own, through the same gates as any other.

use std::sync::Arc;

use serde::Serialize;
use serde_json::{Map, Value, json};
use tokio::time::Instant;
use url::Url;

use super::Workflow;
use super::file::{Expect, Step};
use super::parameters::{self, Values};
use crate::pipeline::{Caller, Pipeline};
use crate::policy::named_secret;
use crate::session::{Session, Tab};
use crate::tools::prelude::*;

const LOOK_INTERVAL: Duration = Duration::from_millis(100);

#[derive(Clone)]
pub struct RunOptions {
    pub parameters: Values,
    pub base_url: Option<Url>,
    /// Opens the first page and checks its targets, but does not act.
    pub dry_run: bool,
    /// How long a target or an expectation may take to appear.
    pub patience: Duration,
}

#[derive(Serialize)]
pub struct Report {
    pub steps: Vec<StepReport>,
    /// Of the step whose verdict is `Failed`.
    #[serde(skip)]
    pub failure: Option<Error>,
}

#[derive(Serialize)]
pub struct StepReport {
    pub number: usize,
    /// Redacted.
    pub summary: String,
    pub verdict: Verdict,
    pub milliseconds: u64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Passed,
    /// Its targets resolve, but it was not run.
    Resolves,
    NotRun,
    Failed,
}

pub async fn replay(pipeline: &Pipeline, workflow: &Workflow, options: &RunOptions, caller: Caller) -> Result<Report> {
    let (workflow, options) = (workflow.clone(), options.clone());
    let running = move |call| async move { run(&call, &workflow, &options).await };
    pipeline.call_for_value("run_workflow", needs::PageOrNew, caller, running).await
}

struct Run<'a> {
    call: &'a PageCall,
    session: Arc<Session>,
    options: &'a RunOptions,
    /// In the order that they opened.
    tabs: Vec<Arc<Tab>>,
    /// Tabs that were there before the run are not its own.
    seen: Vec<String>,
}

pub async fn run(call: &PageCall, workflow: &Workflow, options: &RunOptions) -> Result<Report> {
    let steps = prepare(call, workflow, options)?;
    let entry = |(number, step): (usize, &Step)| StepReport {
        number,
        summary: call.vault().redact(&step.summary()).into_owned(),
        verdict: Verdict::NotRun,
        milliseconds: 0,
    };
    let mut report = Report { steps: (1..).zip(&steps).map(entry).collect(), failure: None };
    let session = call.session();
    let mut run = Run {
        call,
        options,
        tabs: vec![call.tab()],
        seen: session.tabs().iter().map(|tab| tab.name.clone()).collect(),
        session,
    };
    let mut is_new_page = true;
    for (index, step) in steps.iter().enumerate() {
        let started = Instant::now();
        let opens_page = step.is("navigate") && step.tab.is_none();
        let mut outcome = Ok(());
        if std::mem::take(&mut is_new_page) && !opens_page {
            outcome = run.precheck(&steps, index, &mut report).await;
        }
        if outcome.is_ok() && options.dry_run && !opens_page {
            break;
        }
        if outcome.is_ok() {
            call.progress(
                format!("{}/{} {}", index + 1, steps.len(), step.tool.as_deref().unwrap_or("expect")),
                index as f64,
                Some(steps.len() as f64),
            );
            outcome = run.step(step).await.map_err(|error| (index, error));
        }
        let (at, verdict) =
            outcome.as_ref().map_or_else(|(at, _)| (*at, Verdict::Failed), |()| (index, Verdict::Passed));
        (report.steps[at].verdict, report.steps[at].milliseconds) = (verdict, started.elapsed().as_millis() as u64);
        if let Err((_, error)) = outcome {
            report.failure = Some(run.with_unrecorded(error));
            break;
        }
        is_new_page = leaves_page(step);
    }
    Ok(report)
}

fn leaves_page(step: &Step) -> bool {
    step.is("navigate") || step.expect.as_ref().is_some_and(|expect| expect.path.is_some())
}

/// The steps with their parameters and addresses filled in, each checked as its tool would check it.
fn prepare(call: &Call, workflow: &Workflow, options: &RunOptions) -> Result<Vec<Step>> {
    let values = parameters::resolve(&workflow.parameters, &options.parameters)?;
    let base = options.base_url.as_ref().or(workflow.base_url.as_ref());
    let ready = |step: &Step| {
        let mut json = json!(step);
        parameters::fill_in(&mut json, &values)
            .map_err(|name| Error::bad_params(format!("It uses `{name}`, which `parameters` does not declare.")))?;
        let mut step: Step = serde_json::from_value(json).expect("only strings were changed");
        if let Some(Value::String(url)) = step.arguments.get_mut("url") {
            let home = workflow.base_url.as_ref().and_then(|own| url.strip_prefix(own.as_str().trim_end_matches('/')));
            if let Some(path) = home.or(Some(url)).filter(|path| path.starts_with('/')) {
                let base =
                    base.ok_or_else(|| Error::bad_params("Its address is relative, and there is no `base_url`."))?;
                *url = format!("{}{path}", base.as_str().trim_end_matches('/'));
            }
        }
        if step.is("wait_for") && step.arguments.get("condition").is_none_or(|condition| condition != "time") {
            step.arguments.entry("timeout_ms").or_insert((options.patience.as_millis() as u64).into());
        }
        if let Some(tool) = &step.tool {
            call.pipeline.check(tool, step.arguments.clone())?;
        }
        let expected = step.expect.iter().flat_map(|expect| [&expect.visible, &expect.hidden]).flatten().cloned();
        for target in step.targets().into_iter().chain(expected) {
            let location = Location::parse(&target).map_err(Error::bad_params)?;
            if location.handle.is_some() {
                return Err(Error::bad_params(
                    "It holds a ref, which means nothing in a later run; use an anchor or a description.",
                ));
            }
            location
                .anchor
                .map(serde_json::from_value::<crate::refs::Anchor>)
                .transpose()
                .map_err(|error| Error::bad_params(format!("`anchor`: {error}.")))?;
        }
        let secrets = secret_refs(&step);
        let is_set = |name: &&str| {
            call.settings().credential_injection
                && call
                    .settings()
                    .secrets
                    .iter()
                    .any(|secret| secret.name.eq_ignore_ascii_case(&name.replace('-', "_")))
        };
        if let Some(name) = secrets.iter().find(|name| !is_set(name)) {
            let message = format!(
                "It needs --credential-injection, with PORTHOLE_SECRET_{0} and PORTHOLE_SECRET_{0}_ORIGIN set.",
                name.to_uppercase()
            );
            return Err(Error::new(Code::CredentialRefused, message).hint("get_server_info()"));
        }
        Ok(step)
    };
    let numbered = |(number, step)| {
        ready(step)
            .map_err(|error| Error { message: format!("Step {number}: {} Nothing was run.", error.message), ..error })
    };
    (1..).zip(&workflow.steps).map(numbered).collect()
}

fn secret_refs(step: &Step) -> Vec<&str> {
    let fields = step.arguments.get("fields").and_then(Value::as_array).into_iter().flatten();
    fields
        .filter_map(|field| field.get("secret_ref"))
        .chain(step.arguments.get("secret_ref"))
        .filter_map(Value::as_str)
        .collect()
}

impl Workflow {
    /// The names of the secrets that its steps type.
    pub fn secrets(&self) -> Vec<&str> {
        self.steps.iter().flat_map(secret_refs).collect()
    }
}

impl Run<'_> {
    /// Resolves the targets that should be on this page already, before any step acts on it.
    async fn precheck(&mut self, steps: &[Step], from: usize, report: &mut Report) -> Result<(), (usize, Error)> {
        let mut is_untouched = true;
        for (index, step) in steps
            .iter()
            .enumerate()
            .skip(from)
            .take_while(|(_, step)| step.tab == steps[from].tab && !step.is("navigate"))
        {
            let mut targets = step.targets();
            // A form's later fields may appear only once the earlier ones are set.
            targets.truncate(if step.precheck { usize::MAX } else { usize::from(is_untouched) });
            for target in &targets {
                self.await_target(step, target).await.map_err(|error| (index, error))?;
                let url = self.call.current().tab().url();
                let usable = |name| named_secret(self.call.settings(), name, &url).map(drop);
                secret_refs(step).into_iter().try_for_each(usable).map_err(|error| (index, error))?;
                report.steps[index].verdict = Verdict::Resolves;
            }
            is_untouched = false;
            if leaves_page(step) {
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

    async fn await_target(&mut self, step: &Step, target: &Value) -> Result<()> {
        self.enter_tab(step).await?;
        let (location, started) = (Location::parse(target).map_err(Error::bad_params)?, Instant::now());
        let purpose = if step.is("fill_form") || step.is("type_text") { Purpose::Fill } else { Purpose::Press };
        loop {
            match self.call.current().actor().locate_again(&location, purpose).await {
                Err(error)
                    if matches!(error.code, Code::NotFound | Code::StaleAnchor)
                        && started.elapsed() < self.options.patience =>
                {
                    tokio::time::sleep(LOOK_INTERVAL).await
                }
                Err(mut error) if matches!(error.code, Code::NotFound | Code::StaleAnchor) => {
                    if !secret_refs(step).is_empty() {
                        error.message.push_str(" If this session is signed in already, run the workflow in a new one.");
                    }
                    let seen = error.page_text.take().unwrap_or_default();
                    return Err(error
                        .page_text(format!("{seen}\nthe page is at {}", self.call.current().tab().page.url()).trim()));
                }
                outcome => return outcome.map(drop),
            }
        }
    }

    async fn step(&mut self, step: &Step) -> Result<()> {
        self.enter_tab(step).await?;
        if let Some(target) = step.targets().first() {
            self.await_target(step, target).await?;
        }
        if let Some(tool) = &step.tool {
            let was_at = self.call.current().tab().page.url();
            match self.call.nested(tool, step.arguments.clone()).await {
                Err(error) if error.code != Code::AuthRequired => return Err(error),
                Ok(reply)
                    if reply.status().is_some_and(|status| status >= 500 || status == 404)
                        && step.expect.as_ref().is_none_or(|expect| expect.text.is_none()) =>
                {
                    let message = format!("The site answered with status {}.", reply.status().unwrap_or_default());
                    return Err(Error::new(Code::PageUnreachable, message)
                        .page_text(format!("from {was_at}\nto {}", self.call.current().tab().page.url())));
                }
                _ => {}
            }
        }
        if self.session.recording().has_missed() {
            return Err(Error::new(
                Code::NavigationBlocked,
                "The page made a request that the recording does not hold.",
            )
            .because(Reason::Unrecorded));
        }
        match &step.expect {
            Some(expect) => self.expect(expect).await,
            None => Ok(()),
        }
    }

    async fn expect(&self, expect: &Expect) -> Result<()> {
        let prefix = self.options.base_url.as_ref().map_or("", |base| base.path().trim_end_matches('/'));
        let started = Instant::now();
        while let Some(pattern) =
            expect.path.as_ref().filter(|pattern| !is_path(&self.call.current().tab().url(), prefix, pattern))
        {
            if started.elapsed() > self.options.patience {
                return Err(unmet(format!("the path {pattern}"), &self.call.current().tab()));
            }
            tokio::time::sleep(LOOK_INTERVAL).await;
        }
        let text = |text: &Option<String>| text.clone().map(Value::from);
        let waits = [
            ("text", "value", text(&expect.text)),
            ("text_gone", "value", text(&expect.no_text)),
            ("visible", "location", expect.visible.clone()),
            ("hidden", "location", expect.hidden.clone()),
        ];
        for (condition, key, value) in
            waits.into_iter().filter_map(|(condition, key, value)| Some((condition, key, value?)))
        {
            let timeout = self.options.patience.as_millis() as u64;
            let arguments = Map::from_iter([
                ("condition".to_owned(), condition.into()),
                (key.to_owned(), value.clone()),
                ("timeout_ms".to_owned(), timeout.into()),
            ]);
            match self.call.nested("wait_for", arguments).await {
                Err(error) if error.code == Code::Timeout => {
                    return Err(unmet(format!("{condition} {value}"), &self.call.current().tab()));
                }
                outcome => drop(outcome?),
            }
        }
        Ok(())
    }

    fn with_unrecorded(&self, mut error: Error) -> Error {
        let lines =
            error.page_text.take().map(String::from).into_iter().chain(
                self.session.recording().unrecorded().into_iter().map(|request| format!("not recorded: {request}")),
            );
        error.page_text(lines.collect::<Vec<_>>().join("\n").trim())
    }
}

fn is_path(url: &Url, prefix: &str, pattern: &str) -> bool {
    let path = percent_encoding::percent_decode_str(url.path()).decode_utf8_lossy();
    let pattern = percent_encoding::percent_decode_str(pattern).decode_utf8_lossy();
    let whole = format!(
        "^({})?{}/?$",
        regex::escape(prefix),
        regex::escape(pattern.trim_end_matches('/')).replace(r"\*", ".*")
    );
    regex::Regex::new(&whole).is_ok_and(|pattern| pattern.is_match(&path))
}

fn unmet(expected: String, tab: &Tab) -> Error {
    let shown = tab.latest_reading().map(|reading| crate::render::messages(&reading.snapshot)).unwrap_or_default();
    Error::new(Code::ValidationFailed, "What the step expects did not come to hold.")
        .because(Reason::Expectation)
        .page_text(format!("expected {expected}\nthe page is at {}\n{shown}", tab.page.url()).trim_end())
}
