//! What a run is asked to do, and what it tells.

use std::time::Duration;

use serde::Serialize;
use serde_json::{Map, Value};
use url::Url;

use crate::error::Error;
use crate::policy::Vault;
use crate::workflow::file::parameters::Values;
use crate::workflow::repair::Repair;
use crate::workflow::steps::StepOutcome;

#[derive(Clone)]
pub struct RunOptions {
    pub parameters: Values,
    pub base_url: Option<Url>,
    /// Opens the first page and checks its targets, but does not act.
    pub dry_run: bool,
    /// How long a target or an expectation may take to appear.
    pub patience: Duration,
}

/// What no tool argument can ask of a run.
#[derive(Clone, Copy, Default)]
pub(crate) struct Aids {
    /// A target that is gone is replaced by the control that it seems to have become.
    pub repairs: bool,
    pub traces: bool,
    /// Its caller tells of progress.
    pub is_quiet: bool,
}

#[derive(Serialize)]
pub struct Report {
    pub steps: Vec<StepReport>,
    /// Of the step whose verdict is `Failed`.
    #[serde(skip)]
    pub failure: Option<Error>,
    #[serde(skip)]
    pub(crate) repairs: Vec<Repair>,
}

#[derive(Serialize)]
pub struct StepReport {
    pub number: usize,
    /// Redacted, as all else here is.
    pub summary: String,
    pub verdict: Verdict,
    pub milliseconds: u64,
    /// What it changed on the page, and what it sent.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub(crate) delta: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub result: Option<Read>,
}

impl StepReport {
    pub(crate) fn has_failed(&self) -> bool {
        self.verdict == Verdict::Failed
    }
}

/// What a step read, redacted.
#[derive(Serialize)]
pub struct Read {
    #[serde(flatten)]
    header: Map<String, Value>,
    /// The text again, where it is JSON, so that the report's reader need not parse twice.
    #[serde(skip_serializing_if = "Option::is_none")]
    data: Option<Value>,
    #[serde(skip_serializing_if = "String::is_empty")]
    footer: String,
    pub text: String,
}

impl Read {
    pub(super) fn new(outcome: &StepOutcome, vault: &Vault) -> Self {
        let (mut header, mut data) = (outcome.header.clone(), serde_json::from_str(&outcome.text).ok());
        header.values_mut().chain(&mut data).for_each(|value| vault.redact_json(value));
        Self { header, data, footer: vault.redact(&outcome.footer).into_owned(), text: outcome.text.clone() }
    }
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
