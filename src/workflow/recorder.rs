//! Turns a stretch of the audit trail into a workflow file.

use std::sync::Arc;

use serde_json::{Map, Value, json};
use url::Url;

use super::file::parameters::{self, Values};
use super::file::{ENTRY_KEYS, Expect, ExpectedRequest, Step, VERSION, Workflow};
use super::steps::STEERING;
use crate::error::{Code, Error, Result};
use crate::model::text::shape;
use crate::model::{Handle, Location};
use crate::pipeline::Call;
use crate::policy::MASK;
use crate::session::Step as Called;

const PRESSED_ANYWHERE: [&str; 10] =
    ["button", "link", "checkbox", "radio", "switch", "tab", "menuitem", "option", "textbox", "combobox"];
/// Fields whose value is typed, and so is no choice.
const TYPED_ROLES: [&str; 5] = ["textbox", "searchbox", "spinbutton", "slider", "switch"];
/// The reads that collect data. Others are for finding one's way, or are about the server.
const DATA_READS: [&str; 9] = [
    "get_text",
    "get_table",
    "get_list",
    "get_links",
    "get_metadata",
    "get_article",
    "extract_fields",
    "extract_page",
    "export_data",
];

/// Which of the client's calls become a workflow, and how.
pub struct Selection {
    pub name: String,
    /// By the calls' indexes in the audit trail.
    pub range: std::ops::RangeInclusive<usize>,
    pub keeps_reads: bool,
    /// In any form that [`named_values`] reads.
    pub parameters: Option<Value>,
}

pub fn record(call: &Call, Selection { name, range, keeps_reads, parameters }: Selection) -> Result<Workflow> {
    let mut calls = call.client().trail.steps();
    let is_clean = threw_nothing(&calls, &range);
    calls.retain(|called| range.contains(&called.index) && is_step(call, called, keeps_reads));
    assemble(&name, &calls, parameters, is_clean)
}

/// `is_clean` says that no page threw an error meanwhile.
pub(super) fn assemble(
    name: &str,
    calls: &[Arc<Called>],
    parameters: Option<Value>,
    is_clean: bool,
) -> Result<Workflow> {
    let Some(first) = calls.first() else {
        return Err(Error::new(Code::RangeOutOfBounds, "There is no successful step in that range to save.")
            .hint("get_audit()"));
    };
    let opens = first.record.tool == "navigate" && first.record.arguments.get("url").is_some();
    let start =
        if opens { address_of(first) } else { first.record.url.as_deref().and_then(|url| Url::parse(url).ok()) };
    let base_url = start.as_ref().and_then(|url| url.join("/").ok());
    let mut workflow = Workflow {
        schema: None,
        version: VERSION,
        name: name.trim().to_owned(),
        description: String::new(),
        base_url,
        parameters: Default::default(),
        // What a page logs may depend on the machine, as a warning that it is slow does.
        no_console_errors: None,
        no_uncaught_errors: is_clean.then_some(true),
        ignore_errors: Vec::new(),
        no_failed_requests: None,
        steps: Vec::new(),
    };
    if let Some(start) = start.filter(|url| !opens && url.has_host()) {
        let arguments = Map::from_iter([("url".to_owned(), relative(&start, &workflow).into())]);
        workflow.steps.push(Step { tool: Some("navigate".into()), arguments, ..Step::default() });
    }
    let mut tabs: Vec<&str> = Vec::new();
    for called in calls {
        let mut step = step_of(called, &workflow)?;
        let page = called.record.page.as_deref().unwrap_or_default();
        let position = tabs.iter().position(|known| *known == page).unwrap_or_else(|| {
            tabs.push(page);
            tabs.len() - 1
        });
        step.tab = (position > 0).then_some(position + 1);
        workflow.steps.push(step);
    }
    let values = named_values(parameters, &workflow)?;
    parameterise(&mut workflow, &values)?;
    Ok(workflow)
}

/// Whether no page threw an error during those calls.
fn threw_nothing(calls: &[Arc<Called>], range: &std::ops::RangeInclusive<usize>) -> bool {
    let mut counts = std::collections::HashMap::new();
    calls.iter().all(|called| {
        let Some(count) = called.uncaught_errors else { return true };
        counts.insert(&called.record.session, count).unwrap_or(0) == count || !range.contains(&called.index)
    })
}

fn is_step(call: &Call, called: &Called, keeps_reads: bool) -> bool {
    let (tool, arguments) = (called.record.tool.as_str(), &called.record.arguments);
    let action = arguments["action"].as_str();
    // A page that diverts to its sign-in is where most flows begin.
    let succeeded =
        called.record.outcome == "ok" || called.record.outcome == "AUTH_REQUIRED" || called.filled.is_some();
    let replays = match tool {
        "batch" | "do" | "run_workflow" => false,
        "manage_tabs" => action == Some("open"),
        "handle_dialog" => action.is_some_and(|action| action != "status"),
        _ if DATA_READS.contains(&tool) => keeps_reads,
        _ => STEERING.contains(&tool) || call.pipeline.acts(tool, arguments),
    };
    succeeded && replays && !tool.starts_with("browser_") && !tool.starts_with("webmcp_")
}

/// Where a navigation was sent. A link's ref means nothing later, so for one it is where the page ended up.
fn address_of(called: &Called) -> Option<Url> {
    let written = called.record.arguments["url"].as_str()?;
    let text = if written.parse::<Handle>().is_ok() { called.url_after.as_deref()? } else { written };
    crate::policy::parse_url(text).ok()
}

fn relative(url: &Url, workflow: &Workflow) -> String {
    let is_home = workflow.base_url.as_ref().is_some_and(|base| base.origin() == url.origin());
    if is_home { url[url::Position::BeforePath..].to_owned() } else { url.to_string() }
}

fn step_of(called: &Called, workflow: &Workflow) -> Result<Step> {
    let refuse = |why: &str| {
        Error::new(
            Code::ValidationFailed,
            format!(
                "Call {} ({}) cannot be saved: {why}. Choose a range without it.",
                called.index, called.record.tool
            ),
        )
        .hint("get_audit()")
    };
    let mut anchors = called.anchors.iter().map(|anchor| json!({ "anchor": anchor }));
    let (mut tool, mut arguments) =
        (called.record.tool.clone(), called.record.arguments.as_object().cloned().unwrap_or_default());
    // They say how much the agent was shown.
    arguments
        .retain(|name, _| DATA_READS.contains(&tool.as_str()) || !["read", "budget_tokens"].contains(&name.as_str()));
    if called.anchors.iter().any(|anchor| anchor.indistinct) {
        return Err(refuse("nothing but its position tells its target from a twin"));
    }
    if called.is_cut {
        return Err(refuse("one of its values is too long for the audit to have kept"));
    }
    let is_walled = called.record.outcome == "AUTH_REQUIRED";
    let filled = called.filled.as_ref().filter(|_| !is_walled);
    if let Some((_, fields)) = filled {
        arguments = Map::from_iter([("fields".to_owned(), fields.clone())]);
    }
    // The button's anchor is the last, and its ref means nothing later.
    if let Some(button) = arguments.get_mut("submit").filter(|it| parameters::as_text(it).parse::<Handle>().is_ok()) {
        *button = called.anchors.last().map(|anchor| String::from(anchor.name.clone())).into();
    }
    match tool.as_str() {
        "navigate" | "manage_tabs" => {
            arguments.extend(address_of(called).map(|url| ("url".to_owned(), relative(&url, workflow).into())))
        }
        "find_and_act" => (tool, arguments) = direct_call(&arguments, anchors.next().unwrap_or_default()),
        "fill_form" => {
            arguments.shift_remove("location");
            let given = arguments["fields"].as_array().cloned().unwrap_or_default();
            let fields = crate::model::form_fields::spelled_out(
                given.into_iter().filter_map(|field| field.as_object().cloned()).collect(),
            );
            let anchored = fields.into_iter().zip(anchors).map(|(field, mut anchored)| {
                field
                    .into_iter()
                    .filter(|(key, _)| ENTRY_KEYS.contains(&key.as_str()))
                    .for_each(|(key, value)| anchored[key] = value);
                anchored
            });
            arguments["fields"] = anchored.take(filled.map_or(usize::MAX, |(count, _)| *count)).collect();
        }
        _ => {
            for key in ["location", "to"] {
                let is_point = arguments
                    .get(key)
                    .and_then(|value| Location::parse(value).ok())
                    .is_some_and(|location| location.coordinate.is_some());
                if (arguments.contains_key(key) || key == "location" && tool == "type_text")
                    && !(is_point && key == "to")
                {
                    // On a canvas, a map or a slider the point is what was meant; on a button it is only a way there.
                    let is_button = |anchor: &Value| {
                        tool != "drag" && PRESSED_ANYWHERE.iter().any(|role| anchor["anchor"]["role"] == *role)
                    };
                    let needs_point = is_point && ["click", "hover", "drag"].contains(&tool.as_str());
                    let anchor = anchors.next().filter(|anchor| !needs_point || is_button(anchor));
                    arguments.extend(anchor.map(|anchor| (key.to_owned(), anchor)));
                }
            }
        }
    }
    for completion in &called.completions {
        let given = arguments.get_mut("fields").and_then(|fields| fields.get_mut(completion.field)?.get_mut("value"));
        let values = given.into_iter().flat_map(|given| match given {
            Value::Array(values) => values.iter_mut().collect(),
            one => vec![one],
        });
        for value in values.filter(|value| parameters::as_text(value) == completion.value) {
            *value = completion.label.clone().into();
        }
    }
    let fields = arguments.get_mut("fields").and_then(Value::as_array_mut).filter(|_| tool == "fill_form");
    for (index, field) in fields.into_iter().flatten().enumerate() {
        let is_typed = TYPED_ROLES.iter().any(|role| field["anchor"]["role"] == *role);
        let names_option = field.get("value").is_some_and(|value| !value.is_boolean()) && !is_typed;
        if names_option || called.completions.iter().any(|completion| completion.field == index) {
            field["match"] = "exact".into();
        }
    }
    let is_read = DATA_READS.contains(&tool.as_str());
    let path =
        |url: &Option<String>| url.as_deref().and_then(|url| Url::parse(url).ok()).map(|url| url.path().to_owned());
    let arrived = path(&called.url_after).filter(|after| {
        !is_read
            && !STEERING.contains(&tool.as_str())
            && (called.left_page || Some(after) != path(&called.record.url).as_ref())
    });
    // Ids differ from run to run.
    let pattern = |path: String| {
        path.split('/')
            .map(
                |part| {
                    if part.contains(|c: char| c.is_ascii_digit()) || part.contains("redacted") { "*" } else { part }
                },
            )
            .collect::<Vec<_>>()
            .join("/")
    };
    // A refusal that the flow went on from, such as a form's complaint, is a part of it.
    let request = called.refused_write.as_ref().map(|(method, url, status)| ExpectedRequest {
        method: Some(method.clone()),
        path: path(&Some(url.clone())).map(pattern),
        status: Some(*status),
    });
    let expect = (arrived.is_some() || request.is_some()).then(|| Expect {
        path: arrived.map(pattern),
        request,
        ..Expect::default()
    });
    let step = Step {
        precheck: called.was_there_at_first && tool != "navigate" && !is_read,
        tool: Some(tool),
        arguments,
        expect,
        ..Step::default()
    };
    let holds_ref = |value: &Value| {
        Location::parse(value).is_ok_and(|location| {
            std::iter::successors(Some(&location), |level| level.within.as_deref()).any(|level| level.handle.is_some())
        })
    };
    if step.arguments.get("location").is_some_and(holds_ref) {
        Err(refuse("its ref no longer named an element"))
    } else {
        Ok(step)
    }
}

/// What `find_and_act` came down to.
fn direct_call(arguments: &Map<String, Value>, location: Value) -> (String, Map<String, Value>) {
    let get = |key: &str| arguments.get(key).cloned().unwrap_or_default();
    let implied = if arguments.contains_key("text") {
        "fill"
    } else if arguments.contains_key("keys") {
        "press"
    } else {
        "click"
    };
    let (tool, mut direct) = match get("action").as_str().unwrap_or(implied) {
        tool @ ("click" | "hover") => (tool.to_owned(), json!({ "location": location })),
        "press" => ("press_keys".to_owned(), json!({ "location": location, "keys": get("keys") })),
        action => {
            let value = if action.ends_with("check") { (action == "check").into() } else { get("text") };
            (
                "fill_form".to_owned(),
                json!({ "fields": [{ "anchor": location["anchor"], "value": value }], "submit": get("submit") }),
            )
        }
    };
    let mut direct = direct.as_object_mut().map(std::mem::take).unwrap_or_default();
    direct.retain(|_, value| !value.is_null());
    (tool, direct)
}

/// Each value that a step enters, with the name of its field.
fn entered(step: &mut Step) -> Vec<(String, &mut Value)> {
    let name = |located: &Value| shape(located["anchor"]["name"].as_str().unwrap_or("value")).replace(' ', "_");
    if step.is("type_text") {
        let field = name(step.arguments.get("location").unwrap_or(&Value::Null));
        return step.arguments.get_mut("text").map(|text| (field, text)).into_iter().collect();
    }
    let fields = step.arguments.get_mut("fields").and_then(Value::as_array_mut).into_iter().flatten();
    fields.filter_map(|field| Some((name(field), field.get_mut("value")?))).collect()
}

/// From {name: value}, from [{name, value}], or from names alone, which then mean the fields so labelled.
fn named_values(given: Option<Value>, workflow: &Workflow) -> Result<Values> {
    let by_label = |name: &str| {
        let mut steps = workflow.steps.clone();
        let found = steps.iter_mut().flat_map(entered).find(|(field, _)| *field == shape(name).replace(' ', "_"));
        found.map(|(_, value)| value.clone()).unwrap_or_default()
    };
    let entry = |item: Value| {
        let name = parameters::as_text(item.get("name").unwrap_or(&item));
        let value = ["value", "example", "default"].iter().find_map(|key| item.get(key).cloned());
        let value = value.unwrap_or_else(|| by_label(&name));
        (name, value)
    };
    let pairs: Vec<(String, Value)> = match given {
        None => Vec::new(),
        Some(Value::Object(pairs)) => pairs.into_iter().collect(),
        Some(Value::Array(items)) => items.into_iter().map(entry).collect(),
        Some(name) => vec![entry(name)],
    };
    let checked = |(name, value): (String, Value)| match parameters::is_name(&name) && !value.is_null() {
        true => Ok((name, parameters::as_text(&value))),
        false => Err(Error::bad_params(
            "`parameters` maps a name of letters, digits, - and _ to a value that the steps used.",
        )
        .hint("get_audit()")),
    };
    pairs.into_iter().map(checked).collect()
}

fn parameterise(workflow: &mut Workflow, values: &Values) -> Result<()> {
    let mut used = Vec::new();
    for (number, step) in (1..).zip(&mut workflow.steps) {
        let mut json = json!(step);
        used.extend(parameters::put_in(&mut json, values));
        *step = serde_json::from_value(json).expect("only strings were changed");
        // A secret that was typed as text is in no record, so each run must be given it.
        for (field, value) in
            entered(step).into_iter().filter(|(_, value)| value.as_str().is_some_and(|text| text.contains(MASK)))
        {
            let name = if parameters::is_name(&field) { field } else { format!("value_{number}") };
            *value = format!("{{{{{name}}}}}").into();
            workflow.parameters.insert(name, Value::Null);
        }
        if json!(step).to_string().contains(MASK) {
            let message = format!(
                "Step {number} ({}) depends on a secret value, which a workflow never holds. Choose a range without it.",
                step.tool.as_deref().unwrap_or_default()
            );
            return Err(Error::new(Code::ValidationFailed, message).hint("get_audit()"));
        }
    }
    if let Some(unused) = values.keys().find(|name| !used.contains(name)) {
        return Err(Error::bad_params(format!("No step uses the value given for `{unused}`, so nothing was saved."))
            .hint("get_audit()"));
    }
    workflow.parameters.extend(values.iter().map(|(name, value)| (name.clone(), value.clone().into())));
    Ok(())
}
