//! Parts a flow into the sign-in that runs once, and the steps that run for each row.

use serde_json::{Map, json};

use crate::workflow::file::parameters::Values;
use crate::workflow::file::{Step, Workflow};
use crate::workflow::replay::preparing::filled_in;

/// How many of the first steps sign in: through the last secret that is sent before any step uses a column.
pub fn length(workflow: &Workflow, columns: &[String]) -> usize {
    let with = |step: &Step, cell: &str| {
        let value =
            |name: &String| (name.clone(), if columns.contains(name) { cell.to_owned() } else { String::new() });
        let values: Values = workflow.parameters.keys().map(value).collect();
        filled_in(step, &values).ok().map(|step| json!(step))
    };
    let constant = workflow.steps.iter().take_while(|step| with(step, "a") == with(step, "b")).count();
    let steps = &workflow.steps[..constant];
    let Some(secret) = steps.iter().rposition(|step| !step.secret_refs().is_empty()) else { return 0 };
    let sends = |step: &Step| step.submits() || step.leaves_page() || step.is("click") || step.is("press_keys");
    let Some(sent) = steps[secret..].iter().position(sends).map(|offset| secret + offset + 1) else { return 0 };
    let end = sent + steps[sent..].iter().take_while(|step| step.tool.is_none() || step.is("wait_for")).count();
    if end < workflow.steps.len() { end } else { 0 }
}

/// The steps after an opening of this length. Each row begins where that ended, unless it opens a page itself.
pub fn rest(workflow: &Workflow, length: usize, ended_at: &str) -> Workflow {
    let mut steps = workflow.steps[length..].to_vec();
    if length > 0 && !steps[0].is("navigate") {
        let arguments = Map::from_iter([("url".to_owned(), ended_at.replace("{{", "%7B%7B").into())]);
        let source = workflow.steps[length - 1].source.clone();
        steps.insert(0, Step { tool: Some("navigate".into()), arguments, source, ..Step::default() });
    }
    Workflow { steps, ..workflow.clone() }
}
