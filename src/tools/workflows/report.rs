//! What a run is asked to do, and what it tells.

use std::time::Duration;

use serde::Serialize;
use serde_json::{Map, Value};
use url::Url;

use super::file::Source;
use super::parameters::Values;
use crate::error::Error;

#[derive(Clone)]
pub struct RunOptions {
    pub parameters: Values,
    pub base_url: Option<Url>,
    /// Opens the first page and checks its targets, but does not act.
    pub dry_run: bool,
    /// How long a target or an expectation may take to appear.
    pub patience: Duration,
}

/// What only a person at the command line can ask of a run.
#[derive(Clone, Copy, Default)]
pub(crate) struct Aids {
    /// A target that is gone is replaced by the control that it seems to have become.
    pub repairs: bool,
    pub traces: bool,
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
    /// What it read: its result's header, its `text`, and `data` where that text is JSON.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) result: Option<Map<String, Value>>,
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

/// A new anchor for one of a step's targets.
#[derive(Clone)]
pub(crate) struct Repair {
    pub source: Source,
    /// Where the target stands in its step, as a JSON pointer.
    pub pointer: String,
    pub anchor: Value,
    /// The parameters' values in that step.
    pub values: Values,
}
