//! Writes a workflow as a test for `@playwright/test`.

mod code;
mod locators;
mod statements;

use regex::Regex;
use serde_json::Value;

use self::code::{PARAMETER, quoted, string};
use self::statements::{expectations, statements};
use crate::error::{Error, Result};
use crate::workflow::file::parameters::{Values, as_text};
use crate::workflow::file::{Step, Workflow};
use crate::workflow::replay::preparing::{check_locations, filled_in};

/// The first line of each exported file.
pub(crate) const EXPORT_MARK: &str = "// Written by `porthole export`.";
const HELPERS: &str = include_str!("helpers.ts");

pub(crate) fn export(workflow: &Workflow, title: &str) -> Result<String> {
    let names: Vec<&String> = workflow.parameters.keys().collect();
    let marks: Values =
        names.iter().enumerate().map(|(at, name)| ((*name).clone(), format!("{PARAMETER}{at}x"))).collect();
    let numbered =
        |number: usize| move |error: Error| Error { message: format!("Step {number}: {}", error.message), ..error };
    let ready = |(number, step)| {
        filled_in(step, &marks).and_then(|step| check_locations(&step).map(|()| step)).map_err(numbered(number))
    };
    let steps: Vec<Step> = (1..).zip(&workflow.steps).map(ready).collect::<Result<_>>()?;
    let mut body = String::new();
    for at in 0..steps.len() {
        body += &block(workflow, &steps, at).map_err(numbered(at + 1))?;
    }
    let body = code::with_names(&body, &names);
    let parameter = |(name, default): (&String, &Value)| {
        let variable = quoted(&format!("FLOW_{}", name.to_uppercase().replace('-', "_")));
        let value = match default {
            Value::Null => format!("required({variable})"),
            default => format!("process.env[{variable}] ?? {}", quoted(&as_text(default))),
        };
        format!("    {}: {value},\n", quoted(name))
    };
    let parameters: String = workflow.parameters.iter().map(parameter).collect();
    let parameters =
        if names.is_empty() { parameters } else { format!("  const parameters = {{\n{parameters}  }};\n") };
    let base = workflow.base_url.as_ref().map_or("", |url| url.as_str().trim_end_matches('/'));
    let test = format!(
        "test({}, async ({{ page, baseURL }}) => {{\n  const base = (process.env.BASE_URL ?? baseURL ?? {}).replace(/\\/$/, \"\");\n\
         {parameters}  const flow = watch(page, {});\n{body}}});\n",
        quoted(title),
        quoted(base),
        serde_json::json!(workflow.ignore_errors),
    );
    Ok(format!(
        "{EXPORT_MARK}\nimport {{ expect, type Locator, type Page, type Request, test }} from \"@playwright/test\";\n\n{test}\n{}\n",
        helpers_for(&test)
    ))
}

/// One `test.step`. A dialog's answer is given ahead, in the step that raises it.
fn block(workflow: &Workflow, steps: &[Step], at: usize) -> Result<String> {
    let (step, mut lines) = (&steps[at], Vec::new());
    let is_late_answer = |step: &Step| {
        step.is("handle_dialog") && !step.arguments.get("action").is_some_and(|it| as_text(it).starts_with("arm"))
    };
    if is_late_answer(step) && at > 0 {
        return Ok(String::new());
    }
    let tab = step.tab.unwrap_or(1);
    if tab != at.checked_sub(1).and_then(|before| steps[before].tab).unwrap_or(1) && !step.is("manage_tabs") {
        lines.push(format!("page = await flow.tab({tab});"));
    }
    let answers: Vec<&Step> = steps[at + 1..].iter().take_while(|next| is_late_answer(next)).collect();
    if !answers.is_empty() {
        lines.push(format!(
            "answer(page, {});",
            answers.iter().map(|it| statements::answer(it)).collect::<Vec<_>>().join(", ")
        ));
    }
    lines.extend(statements(step, workflow)?);
    let parts = || [step].into_iter().chain(answers.iter().copied());
    for part in parts() {
        lines.extend(expectations(part)?);
    }
    // An `expect` on the next line is about this step too.
    let asserting = steps[at + 1 + answers.len()..].iter().take_while(|next| next.tool.is_none());
    let expects = || parts().chain(asserting.clone()).flat_map(|part| &part.expect);
    let mut options: Vec<String> = Vec::new();
    let statuses: Vec<u16> =
        expects().flat_map(|expect| expect.request.as_ref()?.status).filter(|it| *it >= 400).collect();
    options.extend((!statuses.is_empty()).then(|| format!("allows: {statuses:?}")));
    options.extend(expects().any(|expect| expect.text.is_some()).then(|| "anyPage: true".to_owned()));
    let own = step.expect.clone().unwrap_or_default();
    let switches = [
        ("noConsoleErrors", own.no_console_errors.or(workflow.no_console_errors)),
        ("noUncaughtErrors", workflow.forbids_uncaught(&own)),
        ("noFailedRequests", own.no_failed_requests.or(workflow.no_failed_requests)),
        ("onlyAsserts", (step.tool.is_none() || step.is("wait_for")).then_some(true)),
    ];
    options.extend(switches.iter().filter_map(|(name, wanted)| Some(format!("{name}: {}", (*wanted)?))));
    let options = if options.is_empty() { String::new() } else { format!(", {{ {} }}", options.join(", ")) };
    let lines: String = lines.iter().map(|line| format!("    {line}\n")).collect();
    Ok(format!("\n  await flow.step({}, async () => {{\n{lines}  }}{options});\n", string(&step.summary())))
}

/// Only the helpers that the test calls, and those that they call.
fn helpers_for(test: &str) -> String {
    let declaration = Regex::new(r"(?m)^(?:async )?function (\w+)").expect("a valid pattern");
    let source = HELPERS.replace("\r\n", "\n");
    let named = |helper| Some((format!("{}(", &declaration.captures(helper)?[1]), helper));
    let mut left: Vec<(String, &str)> = source.split("\n\n").filter_map(named).collect();
    let mut kept: Vec<&str> = Vec::new();
    while let Some(at) = left.iter().position(|(call, _)| kept.iter().chain([&test]).any(|code| code.contains(call))) {
        kept.push(left.remove(at).1.trim_end());
    }
    kept.join("\n\n")
}
