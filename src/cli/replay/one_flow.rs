//! Replays one file in a session of its own, and keeps what explains a failure.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use super::arguments::Arguments;
use super::terminal;
use crate::cli::install::with_progress_bar;
use crate::error::{Error, Result};
use crate::session::{Client, Host, Session};
use crate::store::{Recording, write_private};
use crate::tools::{Caller, Toolbox};
use crate::workflow::file::Workflow;
use crate::workflow::replay::{Aids, StepReport, Verdict, replay};
use crate::workflow::reports::{Failure, Outcome};
use crate::workflow::trace::{self, TracedStep};

pub struct Job<'a> {
    pub host: &'a Arc<Host>,
    pub arguments: &'a Arguments,
    /// The parameters that no file declares.
    pub strays: &'a [&'a String],
    pub file: &'a Path,
    /// For its screenshot and its trace. No other file of the run has it.
    pub name: String,
}

pub fn absolute(path: &Path) -> PathBuf {
    std::path::absolute(path).unwrap_or_else(|_| path.to_owned())
}

impl Job<'_> {
    pub async fn run(&self, workflow: &Result<Workflow>) -> Outcome {
        let started = Instant::now();
        let mut outcome = Outcome { file: self.file.display().to_string(), ..Outcome::default() };
        let ran = match workflow {
            Ok(workflow) => self.in_a_session(workflow, &mut outcome).await,
            Err(error) => Err(error.clone()),
        };
        if let Err(error) = ran {
            outcome.failure.get_or_insert_with(|| Failure::new(None, &error, &self.host.vault));
        }
        outcome.milliseconds = started.elapsed().as_millis() as u64;
        // A flow that needs a repair does not pass as it is written.
        outcome.passed = outcome.failure.is_none() && (outcome.repairs.is_empty() || self.arguments.write);
        outcome
    }

    fn recording_path(&self) -> PathBuf {
        absolute(&self.file.with_extension("recording.json"))
    }

    async fn in_a_session(&self, workflow: &Workflow, outcome: &mut Outcome) -> Result<()> {
        let path = self.recording_path();
        if self.arguments.offline && !path.exists() {
            return Err(Error::bad_params(format!(
                "There is no recording at {}. Make one with --record.",
                path.display()
            )));
        }
        let recording = self.arguments.offline.then(|| Recording::read(&path)).transpose()?;
        let toolbox = Toolbox::new(Client::new(self.host.clone()));
        self.host.warm_up();
        let (session, _) = with_progress_bar(&self.host.browsers, toolbox.client.tab_or_new(None, None)).await?;
        let ran = self.replay(&toolbox, &session, workflow, recording, outcome).await;
        ran.and(toolbox.client.close_session(&session).await)
    }

    async fn replay(
        &self,
        toolbox: &Toolbox,
        session: &Session,
        workflow: &Workflow,
        recording: Option<Recording>,
        outcome: &mut Outcome,
    ) -> Result<()> {
        let arguments = self.arguments;
        let base = arguments.base_url.as_ref().or(workflow.base_url.as_ref());
        let origin = base.map(|url| url.origin().ascii_serialization()).unwrap_or_default();
        let caller = match recording {
            Some(recording) => session.play(recording, &origin).await.map(|()| terminal::unattended())?,
            None => terminal::person(),
        };
        terminal::trust(session);
        if arguments.record {
            session.start_recording().await?;
        }
        if arguments.trace {
            session.context.start_trace(&outcome.file).await?;
        }
        let is_taken = |name: &String| workflow.parameters.contains_key(name) || self.strays.contains(&name);
        let options = arguments.options(is_taken);
        let aids = Aids { repairs: arguments.repair, traces: arguments.trace, is_quiet: false };
        let caller = Caller { progress: Some(terminal::progress(&outcome.file)), ..caller };
        let report = replay(&toolbox.pipeline(), workflow, &options, aids, caller).await?;
        (outcome.steps, outcome.repairs) = (report.steps, report.repairs);
        if let Some(error) = report.failure {
            let mut failure = Failure::new(outcome.failed_step().map(|step| step.number), &error, &self.host.vault);
            failure.picture = toolbox.call("take_screenshot", Default::default(), Caller::default()).await.images.pop();
            failure.screenshot = failure.picture.as_ref().and_then(|picture| {
                let ending = picture.mime_type.trim_start_matches("image/");
                self.keep(&format!("step-{}.{ending}", failure.step.unwrap_or(0)), Ok(&picture.bytes))
            });
            if arguments.trace {
                let traced = |(step, types_secret): (&StepReport, _)| TracedStep {
                    title: format!("{}. {}", step.number, step.summary),
                    failure: (step.verdict == Verdict::Failed).then(|| failure.cause()),
                    types_secret,
                };
                let types_secret = workflow.steps.iter().map(|step| !step.secret_refs().is_empty());
                let steps: Vec<TracedStep> = outcome.steps.iter().zip(types_secret).map(traced).collect();
                failure.trace = self.keep("trace.zip", trace::finish(session, &steps, &self.host.vault).await.as_ref());
            }
            outcome.failure = Some(failure);
        } else if arguments.record {
            let (recording, path) = (session.finish_recording(origin).await, self.recording_path());
            outcome.recording = Some(path.clone());
            tokio::task::spawn_blocking(move || recording.write(&path)).await.expect("writing does not panic")?;
        }
        Ok(())
    }

    /// Writes a file that explains a failure. Its own failure must not hide that one.
    fn keep(&self, ending: &str, bytes: Result<&Vec<u8>, &Error>) -> Option<PathBuf> {
        let path = self.arguments.screenshots.join(format!("{}-{ending}", self.name));
        let written = bytes.map_err(Error::clone).and_then(|bytes| write_private(&absolute(&path), bytes));
        written.inspect_err(|error| eprintln!("porthole: {} was not written: {error}", path.display())).ok()?;
        Some(path)
    }
}
