//! `porthole replay`: runs workflow files without an MCP client, live or from their recordings.

mod reports;
mod terminal;

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;
use std::time::{Duration, Instant};

use url::Url;

use self::reports::{Failure, Outcome};
use super::install::with_progress_bar;
use crate::config::{Choice, Images, NamedSecret, Pack, Settings};
use crate::error::{Error, Result};
use crate::session::{Client, Host};
use crate::store::{Recording, write_private};
use crate::tools::{Caller, RunOptions, Toolbox, Workflow};

/// Typed in place of each secret when nothing can leave the browser.
const STAND_IN_SECRET: &str = "Offline-stand-in-7361";

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// Workflow files
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// A parameter's value; may be repeated
    #[arg(short, long = "param", alias = "parameter", value_name = "NAME=VALUE", value_parser = name_and_value)]
    parameters: Vec<(String, String)>,
    /// Run against this address instead of the file's base_url
    #[arg(long, value_name = "URL", value_parser = |text: &str| crate::policy::parse_url(text))]
    base_url: Option<Url>,
    /// Save the traffic, redacted, beside each workflow that passes
    #[arg(long, conflicts_with_all = ["offline", "dry_run"])]
    record: bool,
    /// Answer every request from the recording; nothing reaches any site
    #[arg(long)]
    offline: bool,
    /// Open the first page and check its targets, without acting
    #[arg(long)]
    dry_run: bool,
    /// How long a target or an expectation may take to appear
    #[arg(long, default_value_t = 5000, value_name = "MS")]
    timeout_ms: u32,
    /// Write a JUnit report
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Write a JSON report
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// Where the screenshot of a failure goes
    #[arg(long, value_name = "FOLDER", default_value = "porthole-failures")]
    screenshots: PathBuf,
}

fn name_and_value(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=').map(|(name, value)| (name.trim().to_owned(), value.to_owned())).ok_or("write it as NAME=VALUE")
}

impl Arguments {
    /// A shell pattern such as `flows/*.json` takes in the recordings too.
    fn workflows(&self) -> impl Iterator<Item = &PathBuf> {
        self.files.iter().filter(|file| self.files.len() == 1 || !file.to_string_lossy().ends_with(".recording.json"))
    }

    /// Whoever runs a replay has asked for its steps to act. The gates stay as they are.
    pub fn adjust(&self, settings: &mut Settings) {
        settings.allow_acting = true;
        settings.packs = Pack::all().filter(|pack| !pack.only_by_name()).collect();
        if settings.images == Images::File {
            settings.images = Images::Inline;
        }
        if self.offline {
            let workflows: Vec<Workflow> = self.workflows().filter_map(|file| Workflow::read(file).ok()).collect();
            let anywhere = || ["http://*:*", "https://*:*"].iter().filter_map(|pattern| pattern.parse().ok()).collect();
            let stand_in = |name: &str| NamedSecret {
                name: name.to_uppercase().replace('-', "_"),
                value: STAND_IN_SECRET.into(),
                origins: anywhere(),
            };
            settings.secrets = workflows.iter().flat_map(Workflow::secrets).map(stand_in).collect();
            settings.credential_injection = true;
        }
    }
}

pub(super) async fn run(host: Arc<Host>, arguments: Arguments) -> Result<ExitCode> {
    let read: Vec<(&PathBuf, Result<Workflow>)> =
        arguments.workflows().map(|file| (file, Workflow::read(file))).collect();
    let is_declared = |name: &String| {
        read.iter().any(|(_, workflow)| workflow.as_ref().is_ok_and(|workflow| workflow.parameters.contains_key(name)))
    };
    // With several files, a parameter goes to those that declare it; one that none declares is a mistake.
    let strays: Vec<&String> =
        arguments.parameters.iter().map(|(name, _)| name).filter(|name| !is_declared(name)).collect();
    let mut outcomes = Vec::new();
    for (file, workflow) in &read {
        let started = Instant::now();
        let mut outcome = Outcome { file: file.display().to_string(), ..Outcome::default() };
        let ran = match workflow {
            Ok(workflow) => replay(&host, file, workflow, &arguments, &strays, &mut outcome).await,
            Err(error) => Err(error.clone()),
        };
        if let Err(error) = ran {
            outcome.failure = Some(Failure::new(None, &error, &host.vault));
        }
        outcome.milliseconds = started.elapsed().as_millis() as u64;
        outcome.passed = outcome.failure.is_none();
        super::print(&outcome.for_terminal());
        outcomes.push(outcome);
    }
    let passed = outcomes.iter().filter(|outcome| outcome.passed).count();
    super::print(&format!("{passed} passed, {} failed", outcomes.len() - passed));
    for (path, report) in [(&arguments.junit, reports::junit(&outcomes)), (&arguments.json, reports::json(&outcomes))] {
        path.iter().try_for_each(|path| write_private(&absolute(path), report.as_bytes()))?;
    }
    let could_not_start =
        outcomes.iter().any(|outcome| outcome.failure.as_ref().is_some_and(|failure| failure.step.is_none()));
    Ok(ExitCode::from(if could_not_start { super::USAGE_FAILURE } else { u8::from(passed < outcomes.len()) }))
}

fn absolute(path: &Path) -> PathBuf {
    std::path::absolute(path).unwrap_or_else(|_| path.to_owned())
}

async fn replay(
    host: &Arc<Host>,
    file: &Path,
    workflow: &Workflow,
    arguments: &Arguments,
    strays: &[&String],
    outcome: &mut Outcome,
) -> Result<()> {
    let recording_path = absolute(&file.with_extension("recording.json"));
    if arguments.offline && !recording_path.exists() {
        return Err(Error::bad_params(format!(
            "There is no recording at {}. Make one with --record.",
            recording_path.display()
        )));
    }
    let recording = arguments.offline.then(|| Recording::read(&recording_path)).transpose()?;
    let origin = arguments
        .base_url
        .as_ref()
        .or(workflow.base_url.as_ref())
        .map(|url| url.origin().ascii_serialization())
        .unwrap_or_default();
    let toolbox = Toolbox::new(Client::new(host.clone()));
    host.warm_up();
    let (session, _) = with_progress_bar(&host.browsers, toolbox.client.tab_or_new(None, None)).await?;
    let caller = match recording {
        Some(recording) => session.play(recording, &origin).await.map(|()| terminal::unattended())?,
        None => terminal::person(),
    };
    // Whoever runs a replay has named these, and in CI nobody is there to be asked.
    let trusted = host.settings.test_origins.iter().map(|url| (url.origin().ascii_serialization(), true));
    session.test_origins.lock().extend(trusted);
    if arguments.record {
        session.start_recording().await?;
    }
    let given = arguments
        .parameters
        .iter()
        .filter(|(name, _)| workflow.parameters.contains_key(name) || strays.contains(&name));
    let patience = Duration::from_millis(arguments.timeout_ms.into());
    let options = RunOptions {
        parameters: given.cloned().collect(),
        base_url: arguments.base_url.clone(),
        dry_run: arguments.dry_run,
        patience,
    };
    let report = toolbox
        .replay(workflow, &options, Caller { progress: Some(terminal::progress(&outcome.file)), ..caller })
        .await?;
    outcome.steps = report.steps;
    if let Some(error) = report.failure {
        let mut failure = Failure::new(outcome.failed_step().map(|step| step.number), &error, &host.vault);
        let picture = toolbox.call("take_screenshot", Default::default(), Caller::default()).await.images.pop();
        if let Some(picture) = picture {
            let name = format!(
                "{}-step-{}.{}",
                file.file_stem().unwrap_or_default().display(),
                failure.step.unwrap_or(0),
                picture.mime_type.trim_start_matches("image/")
            );
            let path = arguments.screenshots.join(name);
            failure.screenshot = write_private(&absolute(&path), &picture.bytes).is_ok().then_some(path);
        }
        outcome.failure = Some(failure);
    } else if arguments.record {
        session.finish_recording(origin).await.write(&recording_path)?;
        outcome.recording = Some(recording_path);
    }
    toolbox.client.close_session(&session).await
}
