//! The workflow file: versioned JSON that a person can read, edit and review in a diff.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::error::{Code, Error, Reason, Result};
use crate::store::read_versioned;

pub const VERSION: u64 = 1;
const MAX_STEPS: usize = 1000;

/// Tools that steer the server rather than a page.
const NOT_STEPS: [&str; 7] =
    ["batch", "run_workflow", "save_workflow", "monitor", "manage_session", "ask_user", "resume"];

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Workflow {
    pub version: u64,
    #[serde(default)]
    pub name: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub description: String,
    /// What relative addresses start from.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub base_url: Option<url::Url>,
    /// Each with its default; `null` makes it required.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub parameters: BTreeMap<String, Value>,
    pub steps: Vec<Step>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Step {
    /// Absent in a step that only asserts.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tool: Option<String>,
    /// Which of the run's tabs, counted from 1 in the order that they opened.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tab: Option<usize>,
    #[serde(flatten)]
    pub arguments: Map<String, Value>,
    /// Its targets are on the page from the start, so they can be checked before anything is done there.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub precheck: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub expect: Option<Expect>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub comment: Option<String>,
}

/// What must come to hold after a step.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Expect {
    /// The address's path; `*` stands for anything.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub no_text: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub visible: Option<Value>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub hidden: Option<Value>,
}

impl Expect {
    fn is_empty(&self) -> bool {
        let texts = [&self.path, &self.text, &self.no_text];
        texts.into_iter().flatten().all(|text| text.trim().is_empty())
            && self.visible.is_none()
            && self.hidden.is_none()
    }
}

impl Workflow {
    /// `source` names the file in errors.
    pub fn parse(bytes: &[u8], source: &str) -> Result<Self> {
        let workflow: Self = read_versioned(bytes, source, "workflow", VERSION)?;
        let invalid = |problem: String| {
            Err(Error::new(Code::ValidationFailed, format!("{source}: {problem}"))
                .because(Reason::WorkflowFile)
                .hint("list_workflows()"))
        };
        if !(1..=MAX_STEPS).contains(&workflow.steps.len()) {
            return invalid(format!("`steps` holds from 1 to {MAX_STEPS} steps."));
        }
        for (number, step) in (1..).zip(&workflow.steps) {
            let reserved =
                ["confirm_token", "page", "session"].into_iter().find(|key| step.arguments.contains_key(*key));
            match (step.tool.as_deref(), reserved) {
                (_, Some("confirm_token")) => {
                    return invalid(format!(
                        "step {number} has a confirm_token, and a file can never carry an approval."
                    ));
                }
                (_, Some(key)) => return invalid(format!("step {number} has `{key}`; a step names its tab by `tab`.")),
                (Some(tool), _) if NOT_STEPS.contains(&tool) => {
                    return invalid(format!("step {number}: {tool} cannot be a step."));
                }
                _ if step.expect.as_ref().is_some_and(Expect::is_empty) => {
                    return invalid(format!("step {number} has an `expect` that expects nothing."));
                }
                (None, _) if step.expect.is_none() || !step.arguments.is_empty() => {
                    return invalid(format!("step {number} needs a `tool`, or only an `expect`."));
                }
                _ => {}
            }
        }
        Ok(workflow)
    }

    pub fn to_json(&self) -> String {
        format!("{}\n", serde_json::to_string_pretty(self).expect("a workflow is plain JSON"))
    }
}

impl Step {
    pub fn is(&self, tool: &str) -> bool {
        self.tool.as_deref() == Some(tool)
    }

    /// The locations that it acts on.
    pub fn targets(&self) -> Vec<Value> {
        let fields =
            self.arguments.get("fields").and_then(Value::as_array).into_iter().flatten().filter_map(Value::as_object);
        let selector = |field: &Map<String, Value>| {
            let mut field = field.clone();
            field.retain(|key, _| !["value", "secret_ref", "checked"].contains(&key.as_str()));
            field.shift_remove("location").unwrap_or(field.into())
        };
        let named = ["location", "to"]
            .into_iter()
            .filter(|_| !self.is("wait_for"))
            .filter_map(|key| self.arguments.get(key).cloned());
        named.chain(fields.map(selector)).collect()
    }

    /// One line for a report.
    pub fn summary(&self) -> String {
        let describe = |target: &Value| match serde_json::from_value::<crate::refs::Anchor>(target["anchor"].clone()) {
            Ok(anchor) => anchor.to_string(),
            Err(_) => target.to_string(),
        };
        let subject = match (self.targets(), &self.tool) {
            (_, None) => serde_json::json!(self.expect).to_string(),
            (targets, _) if !targets.is_empty() => targets.iter().map(describe).collect::<Vec<_>>().join(", "),
            _ => self
                .arguments
                .iter()
                .filter_map(|(name, value)| (name != "timeout_ms").then_some(value))
                .map(|value| value.as_str().map_or_else(|| value.to_string(), str::to_owned))
                .collect::<Vec<_>>()
                .join(" "),
        };
        format!("{} {}", self.tool.as_deref().unwrap_or("expect"), crate::model::text::clip(&subject, 140))
            .trim_end()
            .to_owned()
    }
}
