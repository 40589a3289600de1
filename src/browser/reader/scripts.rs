//! Scripts that are not the reader's own: the agent's, in the page's world, and axe-core, in the isolated one.

use std::time::Duration;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::browser::page::Page;
use crate::browser::page::documents::Document;
use crate::browser::wire::remote::PROMPT_ANSWER;
use crate::driver::repair_surrogates;
use crate::error::{Code, Error, Result};
use crate::policy::Permit;

const EVALUATOR: &str = include_str!("../../../driver-js/dist/evaluate.js");
/// What these ask for, a page has once, and not again in each frame.
const RULES_OF_A_WHOLE_PAGE: [&str; 6] =
    ["bypass", "document-title", "html-has-lang", "landmark-one-main", "page-has-heading-one", "region"];
const JOB_POLL: Duration = Duration::from_millis(25);

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Evaluated {
    /// What `typeof` says.
    pub kind: String,
    #[cfg_attr(test, ts(type = "unknown"))]
    pub value: Value,
    /// The value was too large to carry whole.
    pub cut: bool,
    pub thrown: Option<String>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Audit {
    pub violations: Vec<Violation>,
    /// Rules that need a person's judgement.
    pub undecided: Vec<String>,
    pub passed: usize,
    /// A tag or rule that axe does not have; `known` then lists those it has.
    pub unknown: Option<String>,
    pub known: Vec<String>,
}

#[derive(Debug, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Violation {
    pub rule: String,
    pub impact: String,
    pub help: String,
    pub tags: Vec<String>,
    pub count: usize,
    /// The first few hundred.
    pub places: Vec<Place>,
}

#[derive(Debug, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Place {
    pub id: u32,
    /// Its tag, with its id or classes.
    pub outline: String,
    pub fix: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(in crate::browser) enum JobOutcome<T> {
    Done(T),
    Failed(String),
}

impl Audit {
    fn add_frame(&mut self, frame: Self) {
        for violation in frame.violations.into_iter().filter(|it| !RULES_OF_A_WHOLE_PAGE.contains(&&*it.rule)) {
            match self.violations.iter_mut().find(|own| own.rule == violation.rule) {
                Some(own) => {
                    own.count += violation.count;
                    own.places.extend(violation.places);
                }
                None => self.violations.push(violation),
            }
        }
        self.undecided.extend(frame.undecided.into_iter().filter(|rule| !RULES_OF_A_WHOLE_PAGE.contains(&&**rule)));
        self.undecided.sort();
        self.undecided.dedup();
    }
}

impl Page {
    pub async fn evaluate(&self, _: &Permit, script: &str, arg: &Value, timeout: Duration) -> Result<Evaluated> {
        let expression = format!("(() => {{{EVALUATOR}\nreturn porthole;}})().run({}, {arg})", json!(script));
        let params = json!({ "expression": expression, "isFunction": false, "arg": { "value": { "v": "undefined" }, "handles": [] } });
        let answer: Value = self.call(&self.main_frame, "evaluateExpression", params, timeout).await?;
        let mut text = answer["value"]["s"].as_str().unwrap_or_default().as_bytes().to_vec();
        repair_surrogates(&mut text);
        serde_json::from_slice(&text).map_err(|_| {
            Error::new(
                Code::UnsupportedContent,
                "The script ran, but the page has replaced what turns its result into JSON.",
            )
        })
    }

    /// `axe` is its source, which is sent once for each document.
    pub(crate) async fn audit(&self, axe: &str, tags: &[String], rule: Option<&str>, frames: bool) -> Result<Audit> {
        let mut all = Audit::default();
        for document in self.documents().into_iter().filter(|document| frames || document.floor == 0) {
            let mut command = json!({ "op": "startAudit", "tags": tags, "rule": rule });
            if !self.reader_in::<bool>(&document, command.clone(), PROMPT_ANSWER).await? {
                command["source"] = axe.into();
                self.reader_in::<bool>(&document, command, 2 * PROMPT_ANSWER).await?;
            }
            let audit = self.job_outcome(&document, "The accessibility check").await?;
            if document.floor == 0 { all = audit } else { all.add_frame(audit) }
        }
        Ok(all)
    }

    /// How many frames of other origins the last snapshot entered.
    pub(crate) fn entered_frames(&self) -> usize {
        self.documents().len() - 1
    }

    /// Waits for the job that a command started. The call's own deadline bounds the wait.
    pub(in crate::browser) async fn job_outcome<T: DeserializeOwned>(
        &self,
        document: &Document,
        what: &str,
    ) -> Result<T> {
        loop {
            match self.reader_in(document, json!({ "op": "jobOutcome" }), 4 * PROMPT_ANSWER).await? {
                Some(JobOutcome::Done(value)) => return Ok(value),
                Some(JobOutcome::Failed(why)) => {
                    return Err(
                        Error::new(Code::UnsupportedContent, format!("{what} failed on this page.")).page_text(why)
                    );
                }
                None => tokio::time::sleep(JOB_POLL).await,
            }
        }
    }
}
