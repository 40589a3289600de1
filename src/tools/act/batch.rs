//! `batch`.

use serde_json::{Map, Value};

use crate::model::text::clip;
use crate::tools::prelude::*;

const MAX_STEPS: usize = 50;
const MAX_PLAN: usize = 1200;
const EXAMPLE: &str = r#"batch(steps=[{"tool":"click","location":"e3"}])"#;

#[derive(Deserialize, JsonSchema)]
struct Arguments {
    /// Each {tool, ...its arguments}
    steps: Vec<Map<String, Value>>,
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
        description: "Run several tool calls in order, each through the same gates. Stops at the first that fails."
            .into(),
    };
    Tool::new(spec, run)
}

/// A step's tool may be under `tool` or `action`, and its arguments beside it or under `args`.
fn parse_step(mut step: Map<String, Value>) -> Result<(String, Map<String, Value>)> {
    let name = ["tool", "name", "action", "op"].iter().find_map(|key| step.shift_remove(*key));
    let name = name.as_ref().and_then(Value::as_str).ok_or_else(|| Error::bad_params("It needs a `tool`."))?;
    let tool = match name {
        "batch" | "run_workflow" => return Err(Error::bad_params(format!("{name} cannot be a step."))),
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
    Ok((tool.to_owned(), step))
}

/// `click checkbox Friday`
fn summary(call: &PageCall, (tool, arguments): &(String, Map<String, Value>)) -> String {
    fn leaves(value: &Value) -> Vec<&Value> {
        match value {
            Value::Array(items) => items.iter().flat_map(leaves).collect(),
            Value::Object(fields) => fields.values().flat_map(leaves).collect(),
            leaf => vec![leaf],
        }
    }
    let reading = call.tab().latest_reading();
    let word = |value: &Value| {
        let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        let anchor = text.parse().ok().and_then(|handle| reading.as_ref()?.refs.anchor_of(handle));
        clip(&call.vault().redact(&anchor.map_or(text, |anchor| anchor.to_string())), 60).into_owned()
    };
    arguments.values().flat_map(leaves).map(word).fold(tool.clone(), |line, word| format!("{line} {word}"))
}

async fn run(call: PageCall, Arguments { steps }: Arguments) -> Result<Reply> {
    let total = steps.len();
    if !(1..=MAX_STEPS).contains(&total) {
        return Err(Error::bad_params(format!("`steps` holds from 1 to {MAX_STEPS} steps.")).hint(EXAMPLE));
    }
    let checked = steps.into_iter().enumerate().map(|(index, step)| {
        let step = parse_step(step)
            .and_then(|(tool, arguments)| call.pipeline.check(&tool, arguments.clone()).map(|()| (tool, arguments)));
        step.map_err(|error| {
            Error { message: format!("Step {} of {total}: {} No step was run.", index + 1, error.message), ..error }
                .hint(EXAMPLE)
        })
    });
    let steps: Vec<_> = checked.collect::<Result<_>>()?;
    let plan: Vec<String> =
        (1..).zip(&steps).map(|(number, step)| format!("{number}. {}", summary(&call, step))).collect();
    // A yes covers only what the person could see.
    if total > 1 && plan.join(" · ").len() <= MAX_PLAN {
        call.plan_batch(plan.join(" · ").into());
    }
    let mut report = Reply::new().with("steps", total);
    for (index, (tool, arguments)) in steps.into_iter().enumerate() {
        call.progress(format!("Step {} of {total}", index + 1), index as f64, Some(total as f64));
        match call.nested(&tool, arguments).await {
            Ok(mut reply) => {
                report.images.append(&mut reply.images);
                let outcome =
                    if reply.header.is_empty() { String::new() } else { format!(" {}", Value::from(reply.header)) };
                report = report.line(format!("step {} {tool}{outcome}", index + 1)).line(reply.body).line(reply.footer);
            }
            Err(mut error) => {
                let rest = if index + 1 < total { " Later steps were not run." } else { "" };
                error.message = format!(
                    "Step {} of {total} ({tool}) failed after {index} had run: {}{rest}",
                    index + 1,
                    error.message
                );
                let earlier = call.vault().reveal(&report.body);
                let cause = error.page_text.take().unwrap_or_default();
                return Err(error.page_text(format!("{cause}\n{earlier}").trim()));
            }
        }
    }
    Ok(report)
}
