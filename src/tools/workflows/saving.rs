//! `save_workflow`.

use serde_json::{Map, Value};

use crate::tools::prelude::*;
use crate::workflow::library;
use crate::workflow::recorder::{Selection, record};

#[derive(Deserialize, JsonSchema)]
struct Arguments {
    name: String,
    /// First and last call, by get_audit's index. Default: all
    start_index: Option<usize>,
    end_index: Option<usize>,
    /// {name: a value that was used}, to vary in later runs
    #[schemars(with = "Option<Map<String, Value>>")]
    parameters: Option<Value>,
    /// Also steps that read data
    keep_reads: Option<bool>,
}

pub fn save_workflow() -> Tool {
    let spec = Spec {
        name: "save_workflow".into(),
        pack: Pack::Workflows,
        effect: Effect::Reads,
        gate: Gate::Free,
        needs: needs::Nothing,
        dialogs: Dialogs::DoNotMatter,
        timeout: Duration::from_secs(58),
        description:
            "Save your successful steps as a file that replays without a model. wait_for calls become its assertions."
                .into(),
    };
    Tool::new(spec, save)
}

async fn save(call: Call, arguments: Arguments) -> Result<Reply> {
    let path = library::path_of(call.settings(), &arguments.name)?;
    let range = arguments.start_index.unwrap_or(0)..=arguments.end_index.unwrap_or(usize::MAX);
    let keeps_reads = arguments.keep_reads == Some(true);
    let workflow =
        record(&call, Selection { name: arguments.name, range, keeps_reads, parameters: arguments.parameters })?;
    let replaced = path.exists();
    crate::store::write_private(&path, workflow.to_json().as_bytes())?;
    let steps: Vec<String> =
        (1..).zip(&workflow.steps).map(|(number, step)| format!("{number}. {}", step.summary())).collect();
    let names: Vec<&String> = workflow.parameters.keys().collect();
    let reply = Reply::new()
        .with("path", &path)
        .with("steps", steps.len())
        .with("replaced", replaced)
        .with("parameters", (!names.is_empty()).then_some(names));
    let footer = "a page threw an error meanwhile, so the flow does not expect no_uncaught_errors";
    Ok(reply.line(steps.join("\n")).footer(if workflow.no_uncaught_errors.is_some() { "" } else { footer }))
}
