//! `get_audit`.

use crate::render::meter;
use crate::tools::prelude::*;

const DEFAULT_LIMIT: usize = 20;
/// Of one call. The log has all.
const MAX_WRITES: usize = 10;

#[derive(Deserialize, JsonSchema)]
struct Arguments {
    /// Default: the latest
    start_index: Option<usize>,
    limit: Option<usize>,
    tool: Option<String>,
}

pub fn get_audit() -> Tool {
    let spec = Spec {
        name: "get_audit".into(),
        pack: Pack::Lite,
        effect: Effect::Reads,
        gate: Gate::Free,
        needs: needs::Nothing,
        dialogs: Dialogs::DoNotMatter,
        timeout: Duration::from_secs(10),
        description: "Your calls so far, with their targets, outcomes and approvals.".into(),
    };
    Tool::new(spec, run)
}

async fn run(call: Call, arguments: Arguments) -> Result<Reply> {
    let limit = arguments.limit.unwrap_or(DEFAULT_LIMIT);
    let mut steps = call.client().trail.steps();
    steps.retain(|step| arguments.tool.as_ref().is_none_or(|tool| step.record.tool == *tool));
    steps.retain(|step| call.common.session.is_none() || step.record.session == call.common.session);
    let first = arguments
        .start_index
        .map_or(steps.len().saturating_sub(limit), |start| steps.partition_point(|step| step.index < start));
    let line = |step: &std::sync::Arc<crate::session::Step>| {
        let mut record = serde_json::json!({ "index": step.index });
        let fields = serde_json::to_value(crate::store::Record {
            writes: step.cause.writes().into_iter().take(MAX_WRITES).collect(),
            ..step.record.clone()
        })
        .unwrap_or_default();
        for (name, value) in fields
            .as_object()
            .into_iter()
            .flatten()
            .filter(|(name, _)| !["v", "session", "run", "client"].contains(&name.as_str()))
        {
            let text = value.to_string();
            record[name] = if text.len() > 600 && name != "writes" {
                crate::model::text::clip(&text, 300).into()
            } else {
                value.clone()
            };
        }
        record.to_string()
    };
    let mut lines: Vec<String> = steps[first..].iter().take(limit).map(line).collect();
    lines.truncate(meter::lines_within(&lines, call.room(None)?.saturating_sub(20)).max(1));
    let next = steps.get(first + lines.len()).map(|step| step.index);
    Ok(Reply::new().with("total", steps.len()).with("next_start_index", next).line(lines.join("\n")))
}
