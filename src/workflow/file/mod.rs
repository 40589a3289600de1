//! The workflow file: versioned JSON that a person can read, edit and review in a diff.

pub mod parameters;
pub mod schema;
mod using;

use std::collections::BTreeMap;
use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::steps::ToolCall;
use crate::error::{Code, Error, Reason, Result};
use crate::store::read_versioned;

pub const VERSION: u64 = 1;
pub const MAX_STEPS: usize = 1000;

/// Tools that steer the server rather than a page.
pub const NOT_STEPS: [&str; 8] =
    ["batch", "run_script", "run_workflow", "save_workflow", "monitor", "manage_session", "ask_user", "resume"];

/// The keys of a form's field that say what goes into it. The others say which field it is.
pub const ENTRY_KEYS: [&str; 5] = ["value", "checked", "secret_ref", "format", "match"];

/// A flow that `porthole replay` and `run_workflow` run without a model.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Workflow {
    /// For editors.
    #[serde(rename = "$schema", default, skip_serializing_if = "Option::is_none")]
    pub(crate) schema: Option<String>,
    #[schemars(range(min = 1, max = VERSION))]
    pub version: u64,
    #[serde(default)]
    pub name: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub description: String,
    /// What relative addresses start from.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<String>")]
    pub base_url: Option<url::Url>,
    /// Each with its default; `null` makes it required.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub parameters: BTreeMap<String, Value>,
    /// Expects this of every step that does not say otherwise.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) no_console_errors: Option<bool>,
    /// Expects this of every step that does not say otherwise.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) no_failed_requests: Option<bool>,
    /// Expects this of every step that does not say otherwise.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) no_uncaught_errors: Option<bool>,
    /// An error or a failed request whose line holds one of these texts fails no step.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) ignore_errors: Vec<String>,
    #[schemars(length(min = 1, max = MAX_STEPS))]
    pub steps: Vec<Step>,
}

/// A tool with its arguments, an `expect` alone, or another flow to `use`.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct Step {
    /// Absent in a step that only asserts.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tool: Option<String>,
    /// A flow whose steps run here, by its path from this file. `parameters` gives it values.
    #[serde(rename = "use", default, skip_serializing_if = "Option::is_none")]
    pub(crate) uses: Option<String>,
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
    #[serde(skip)]
    pub(crate) source: Source,
}

/// Where a step is written.
#[derive(Debug, Clone, Default)]
pub(crate) struct Source {
    pub file: PathBuf,
    /// From 0, among that file's steps.
    pub index: usize,
    /// The `parameters` of each `use` that led here, outermost first.
    pub scopes: Vec<Map<String, Value>>,
}

/// What must come to hold after a step.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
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
    /// What `value` and `count` are about. Without it, the `visible` one, or else the step's own target.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) location: Option<Value>,
    /// What the field holds, true or false for a checkbox, or the whole text of another element.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) value: Option<Value>,
    /// How many visible elements the location fits.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) count: Option<usize>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) request: Option<ExpectedRequest>,
    /// The page logged no error, and threw none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) no_console_errors: Option<bool>,
    /// The page threw no error, whatever it logged.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) no_uncaught_errors: Option<bool>,
    /// No request failed, or was answered with a 4xx or a 5xx.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) no_failed_requests: Option<bool>,
    /// The step ends on a page that asks to sign in.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) sign_in: Option<bool>,
}

/// A request that the step made. Only one that is expected may be a write that the site refuses.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct ExpectedRequest {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub method: Option<String>,
    /// `*` stands for anything. With a `?`, the query counts too.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    /// Without it, any below 400.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub status: Option<u16>,
}

impl Expect {
    fn is_empty(&self) -> bool {
        let texts = [&self.path, &self.text, &self.no_text];
        texts.into_iter().flatten().all(|text| text.trim().is_empty())
            && [&self.visible, &self.hidden, &self.value].iter().all(|given| given.is_none())
            && [self.no_console_errors, self.no_uncaught_errors, self.no_failed_requests, self.sign_in]
                .iter()
                .all(Option::is_none)
            && self.count.is_none()
            && self.request.is_none()
    }

    /// Whether it says which page the step ends on.
    pub(crate) fn knows_the_page(&self) -> bool {
        self.path.is_some() || self.text.is_some() || self.visible.is_some()
    }
}

impl Workflow {
    /// `source` names the file in errors.
    pub fn parse(bytes: &[u8], source: &str) -> Result<Self> {
        let mut workflow: Self = read_versioned(bytes, source, "workflow", VERSION)?;
        for (index, step) in workflow.steps.iter_mut().enumerate() {
            step.source = Source { file: source.into(), index, scopes: Vec::new() };
            // A page's own tools keep their letter case.
            for tool in step.tool.iter_mut().filter(|tool| !tool.starts_with("webmcp_")) {
                *tool = tool.trim().to_lowercase();
            }
        }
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
                _ if step.uses.is_some() => {
                    let is_values = |(key, value): (&String, &Value)| key == "parameters" && value.is_object();
                    let has_more = step.tool.is_some() || step.expect.is_some() || step.tab.is_some();
                    if has_more || !step.arguments.iter().all(is_values) {
                        return invalid(format!(
                            "step {number}: `use` takes only an object of `parameters` beside it."
                        ));
                    }
                }
                _ if step.expect.as_ref().is_some_and(|it| it.value.is_some() || it.count.is_some())
                    && step.subject().is_none() =>
                {
                    return invalid(format!("step {number}: `value` and `count` need a `location` beside them."));
                }
                (None, _) if step.expect.is_none() || !step.arguments.is_empty() => {
                    return invalid(format!("step {number} needs a `tool`, a `use`, or only an `expect`."));
                }
                _ => {}
            }
        }
        Ok(workflow)
    }

    /// The names of the secrets that its steps type.
    pub fn secrets(&self) -> Vec<&str> {
        self.steps.iter().flat_map(Step::secret_refs).collect()
    }

    /// Whether a step may not throw. What the step itself says comes first.
    pub(crate) fn forbids_uncaught(&self, expect: &Expect) -> Option<bool> {
        expect.no_uncaught_errors.or(expect.no_console_errors).or(self.no_uncaught_errors).or(self.no_console_errors)
    }

    pub fn to_json(&self) -> String {
        format!("{}\n", serde_json::to_string_pretty(self).expect("a workflow is plain JSON"))
    }
}

impl Step {
    /// `None` for a step that only asserts.
    pub fn call(&self) -> Option<ToolCall> {
        Some(ToolCall { tool: self.tool.clone()?, arguments: self.arguments.clone() })
    }

    pub fn is(&self, tool: &str) -> bool {
        self.tool.as_deref() == Some(tool)
    }

    /// The locations that it acts on.
    pub fn targets(&self) -> Vec<Value> {
        self.placed_targets().into_iter().map(|(_, target)| target).collect()
    }

    /// Each with where it stands among the arguments, as a JSON pointer.
    pub(crate) fn placed_targets(&self) -> Vec<(String, Value)> {
        let fields = self.arguments.get("fields").and_then(Value::as_array).filter(|_| self.is("fill_form"));
        let selector = |(index, field): (usize, &Value)| {
            let mut field = field.as_object()?.clone();
            field.retain(|key, _| !ENTRY_KEYS.contains(&key.as_str()));
            Some(match field.shift_remove("location") {
                Some(location) => (format!("/fields/{index}/location"), location),
                None => (format!("/fields/{index}"), field.into()),
            })
        };
        let named = ["location", "to"]
            .into_iter()
            .filter(|_| !self.is("wait_for"))
            .filter_map(|key| Some((format!("/{key}"), self.arguments.get(key)?.clone())));
        named.chain(fields.into_iter().flatten().enumerate().filter_map(selector)).collect()
    }

    /// The location that its `value` and `count` are about.
    pub(crate) fn subject(&self) -> Option<Value> {
        let expect = self.expect.as_ref()?;
        let own = || <[Value; 1]>::try_from(self.targets()).ok().map(|[only]| only);
        expect.location.clone().or(expect.visible.clone()).or_else(own)
    }

    /// The names of the secrets that it types.
    pub(crate) fn secret_refs(&self) -> Vec<&str> {
        let fields = self.arguments.get("fields").and_then(Value::as_array).into_iter().flatten();
        let named = fields.filter_map(|field| field.get("secret_ref")).chain(self.arguments.get("secret_ref"));
        named.filter_map(Value::as_str).collect()
    }

    pub(crate) fn submits(&self) -> bool {
        self.arguments.get("submit").is_some_and(|how| !how.is_null() && *how != false)
    }

    /// Whether it takes the tab to another page.
    pub(crate) fn leaves_page(&self) -> bool {
        self.is("navigate") || self.expect.as_ref().is_some_and(|expect| expect.path.is_some())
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
