//! What a replay reports: on the terminal, as JSON, as JUnit and as a web page.

pub mod html;

use std::path::PathBuf;
use std::time::Duration;

use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};
use serde::Serialize;

use super::repair::Repair;
use super::replay::{StepReport, Verdict};
use crate::error::{Code, Error, Reason};
use crate::pipeline::Image;
use crate::policy::Vault;

const JSON_VERSION: u32 = 1;

#[derive(Default, Serialize)]
pub struct Outcome {
    pub file: String,
    pub passed: bool,
    pub milliseconds: u64,
    pub steps: Vec<StepReport>,
    pub failure: Option<Failure>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub recording: Option<PathBuf>,
    #[serde(skip)]
    pub repairs: Vec<Repair>,
}

#[derive(Serialize)]
pub struct Failure {
    /// `None` when the workflow could not start.
    pub step: Option<usize>,
    code: Code,
    message: String,
    /// What was expected, the nearest candidates, and requests that were not recorded.
    details: String,
    pub screenshot: Option<PathBuf>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub trace: Option<PathBuf>,
    #[serde(skip)]
    pub picture: Option<Image>,
}

impl Failure {
    pub fn new(step: Option<usize>, error: &Error, vault: &Vault) -> Self {
        let message = match error.is(Reason::NoChannel) {
            true => format!(
                "{} and there is no terminal to ask on. --test-origins ORIGIN allows every step on a site whose data does not matter, and --preauth CLASS@ORIGIN a class of tier 1. A sign-in is of tier 2: keep it in a --profile.",
                error.message.split(" and this client").next().unwrap_or_default()
            ),
            false => error.message.clone(),
        };
        let details = vault
            .redact(error.page_text.as_deref().unwrap_or_default())
            .replace(|c: char| c.is_control() && c != '\n', " ");
        let message = vault.redact(&message).into_owned();
        Self { step, code: error.code, message, details, screenshot: None, trace: None, picture: None }
    }

    pub fn cause(&self) -> String {
        format!("{}: {}\n{}", self.code, self.message, self.details).trim_end().to_owned()
    }

    pub fn explanation(&self) -> String {
        let files = [("screenshot", &self.screenshot), ("trace", &self.trace)];
        let files =
            files.into_iter().filter_map(|(kind, path)| Some(format!("\n{kind}: {}", path.as_ref()?.display())));
        self.cause() + &files.collect::<String>()
    }
}

impl Outcome {
    pub(crate) fn failed_step(&self) -> Option<&StepReport> {
        self.steps.iter().find(|step| step.has_failed())
    }

    pub(crate) fn for_terminal(&self) -> String {
        let Some(failure) = &self.failure else {
            let ran = self.steps.iter().filter(|step| step.verdict == Verdict::Passed).count();
            let recorded =
                self.recording.as_ref().map(|path| format!(", recorded in {}", path.display())).unwrap_or_default();
            return format!(
                "{} {} ({ran} of {} steps run, {:.1} s{recorded})",
                if self.passed { "PASS" } else { "NEEDS REPAIR" },
                self.file,
                self.steps.len(),
                self.milliseconds as f64 / 1000.0
            );
        };
        let step = self
            .failed_step()
            .map(|step| format!(" at step {} of {}: {}", step.number, self.steps.len(), step.summary));
        format!("FAIL {}{}\n  {}", self.file, step.unwrap_or_default(), failure.explanation().replace('\n', "\n  "))
    }
}

pub fn json(outcomes: &[Outcome]) -> String {
    let report = serde_json::json!({ "version": JSON_VERSION, "passed": outcomes.iter().all(|outcome| outcome.passed), "workflows": outcomes });
    format!("{report:#}\n")
}

/// A suite for each file, and a case for each step.
pub fn junit(outcomes: &[Outcome]) -> String {
    let mut report = Report::new("porthole replay");
    for outcome in outcomes {
        let failed = |kind| {
            let mut status = TestCaseStatus::non_success(kind);
            if let Some(failure) = &outcome.failure {
                status
                    .set_message(failure.message.clone())
                    .set_type(failure.code.to_string())
                    .set_description(failure.explanation());
            } else {
                status.set_message("It passes only with new anchors.");
            }
            status
        };
        let case = |name: String, status, milliseconds| {
            let mut case = TestCase::new(name, status);
            case.set_classname(outcome.file.clone()).set_time(Duration::from_millis(milliseconds));
            case
        };
        let mut suite = TestSuite::new(outcome.file.clone());
        for step in &outcome.steps {
            let status = match step.verdict {
                Verdict::Passed => TestCaseStatus::success(),
                Verdict::Failed => failed(NonSuccessKind::Failure),
                Verdict::Resolves | Verdict::NotRun => TestCaseStatus::skipped(),
            };
            suite.add_test_case(case(format!("{}. {}", step.number, step.summary), status, step.milliseconds));
        }
        if !outcome.passed && outcome.failed_step().is_none() {
            suite.add_test_case(case("start".to_owned(), failed(NonSuccessKind::Error), outcome.milliseconds));
        }
        report.add_test_suite(suite);
    }
    report.to_string().expect("a report can be written to a string")
}
