//! `batch`.

use serde_json::{Map, Value};

use crate::model::text::clip;
use crate::render::describe;
use crate::tools::prelude::*;
use crate::workflow::steps::{Limits, StepRunner, ToolCall};

const MAX_STEPS: usize = 50;
const MAX_PLAN: usize = 1200;
const EXAMPLE: &str = r#"batch(steps=[{"tool":"click","location":"e3"}])"#;

#[derive(Deserialize, JsonSchema)]
struct Arguments {
    /// Each {tool, ...its arguments}
    steps: Vec<Map<String, Value>>,
    #[schemars(extend("unlisted" = true))]
    preflight: Option<Preflight>,
    #[schemars(extend("unlisted" = true))]
    timeout_ms: Option<u64>,
    #[schemars(extend("unlisted" = true))]
    max_total_ms: Option<u64>,
    #[expect(dead_code, reason = "the pipeline reads it")]
    read: Option<bool>,
}

/// The first two are alike: a first step that finds no target stops the batch anyway.
#[derive(Deserialize, JsonSchema, PartialEq)]
#[serde(rename_all = "snake_case")]
enum Preflight {
    Minimal,
    Advisory,
    Strict,
}

pub fn batch() -> Tool {
    let spec = Spec {
        name: "batch".into(),
        pack: Pack::Lite,
        effect: Effect::Acts,
        gate: Gate::ByTarget,
        needs: needs::PageOrNew,
        dialogs: Dialogs::DoNotMatter,
        timeout: Duration::from_secs(600),
        description: "Run tool calls in order, and return where they ended. Stops at the first that fails.".into(),
    };
    Tool::new(spec, run)
}

/// A step's tool may be under `tool` or `action`, and its arguments beside it or under `args`.
fn parse_step(mut step: Map<String, Value>) -> Result<ToolCall> {
    let name = ["tool", "name", "action", "op"].iter().find_map(|key| step.shift_remove(*key));
    let name = name.as_ref().and_then(Value::as_str).ok_or_else(|| Error::bad_params("It needs a `tool`."))?;
    let tool = match name {
        "type" => "type_text",
        "fill" => "fill_form",
        "press" => "press_keys",
        "wait" => "wait_for",
        other => other,
    };
    if let Some(nested) = ["args", "arguments", "params"].iter().find_map(|key| step.shift_remove(*key)) {
        let nested = nested.as_str().and_then(|text| serde_json::from_str(text).ok()).unwrap_or(nested);
        step.extend(
            serde_json::from_value::<Map<String, Value>>(nested)
                .map_err(|_| Error::bad_params("Its `args` is not an object."))?,
        );
    }
    Ok(ToolCall { tool: tool.to_owned(), arguments: step })
}

/// Refuses a step whose target is missing or ambiguous now.
async fn look_ahead(call: &PageCall, ToolCall { tool, arguments }: &ToolCall) -> Result<()> {
    let purpose = match tool.as_str() {
        "find_and_act" => return super::find_and_act::look_ahead(call, arguments.clone().into()).await,
        "wait_for" => return Ok(()),
        "type_text" => Purpose::Fill,
        "click" | "hover" | "drag" | "press_keys" => Purpose::Press,
        _ => Purpose::Read,
    };
    match arguments.get("location").and_then(|location| Location::parse(location).ok()) {
        Some(location) => call.actor().locate_again(&location, purpose).await.map(drop),
        None => Ok(()),
    }
}

/// `click checkbox Friday`
fn summary(call: &PageCall, ToolCall { tool, arguments }: &ToolCall) -> String {
    fn leaves(value: &Value) -> Vec<&Value> {
        match value {
            Value::Array(items) => items.iter().flat_map(leaves).collect(),
            Value::Object(fields) => said(fields),
            leaf => vec![leaf],
        }
    }
    fn said(fields: &Map<String, Value>) -> Vec<&Value> {
        let is_told = |(name, _): &(&String, &Value)| !matches!(name.as_str(), "exact" | "read" | "budget_tokens");
        fields.iter().filter(is_told).flat_map(|(_, value)| leaves(value)).collect()
    }
    let reading = call.tab().latest_reading();
    let word = |value: &Value| {
        let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        let named = text.parse().ok().zip(reading.as_ref()).and_then(|(handle, reading)| {
            let shown =
                reading.refs.resolve(&reading.snapshot, handle).map(|ix| describe::briefly(&reading.snapshot, ix));
            shown.ok().or_else(|| Some(reading.refs.anchor_of(handle)?.to_string()))
        });
        clip(&call.vault().redact(&named.unwrap_or(text)), 60).into_owned()
    };
    said(arguments).into_iter().map(word).fold(tool.clone(), |line, word| format!("{line} {word}"))
}

async fn run(call: PageCall, Arguments { steps, preflight, timeout_ms, max_total_ms, .. }: Arguments) -> Result<Reply> {
    let total = steps.len();
    if !(1..=MAX_STEPS).contains(&total) {
        return Err(Error::bad_params(format!("`steps` holds from 1 to {MAX_STEPS} steps.")).hint(EXAMPLE));
    }
    let runner = StepRunner::new(&call, Limits { step_ms: timeout_ms, total_ms: max_total_ms });
    let checked = steps.into_iter().enumerate().map(|(index, step)| {
        let step = parse_step(step).and_then(|step| runner.check(&step).map(|()| step));
        step.map_err(|error| {
            Error { message: format!("Step {} of {total}: {} No step was run.", index + 1, error.message), ..error }
                .hint(EXAMPLE)
        })
    });
    let steps: Vec<_> = checked.collect::<Result<_>>()?;
    for (number, step) in (1..).zip(&steps).filter(|_| preflight == Some(Preflight::Strict)) {
        look_ahead(&call, step).await.map_err(|error| Error {
            message: format!("Step {number} of {total}: {} No step was run.", error.message),
            ..error
        })?;
    }
    let plan: Vec<String> =
        (1..).zip(&steps).map(|(number, step)| format!("{number}. {}", summary(&call, step))).collect();
    // A yes covers only what the person could see.
    if total > 1 && plan.join(" · ").len() <= MAX_PLAN {
        call.plan_batch(plan.join(" · ").into());
    }
    crate::workflow::batch::run(&call, runner, steps).await
}
