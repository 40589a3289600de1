//! `list_workflows`.

use crate::tools::prelude::*;
use crate::workflow::file::Workflow;
use crate::workflow::library::{self, folder};

#[derive(Deserialize, JsonSchema)]
struct Arguments {
    for_origin: Option<String>,
}

pub fn list_workflows() -> Tool {
    let spec = Spec {
        name: "list_workflows".into(),
        pack: Pack::Workflows,
        effect: Effect::Reads,
        gate: Gate::Free,
        needs: needs::Nothing,
        dialogs: Dialogs::DoNotMatter,
        timeout: Duration::from_secs(58),
        description: "The saved workflows, with their parameters.".into(),
    };
    Tool::new(spec, |call: Call, Arguments { for_origin }| async move {
        let origin = for_origin.map(|text| crate::policy::parse_url(&text)).transpose()?.map(|url| url.origin());
        let line = |(name, workflow): (String, Result<Workflow>)| match workflow {
            Ok(workflow) if origin.is_some() && workflow.base_url.as_ref().map(url::Url::origin) != origin => None,
            Ok(Workflow { steps, base_url, parameters, description, .. }) => {
                let details = Reply::new().with("name", name).with("steps", steps.len()).with("base_url", base_url);
                let details = details
                    .with("parameters", (!parameters.is_empty()).then_some(parameters))
                    .with("description", (!description.is_empty()).then_some(description));
                Some(serde_json::Value::from(details.header).to_string())
            }
            Err(error) => Some(serde_json::json!({ "name": name, "unreadable": error.message }).to_string()),
        };
        let lines: Vec<String> = library::all(call.settings()).into_iter().filter_map(line).collect();
        Ok(Reply::new().with("workflows", lines.len()).with("folder", folder(call.settings())).line(lines.join("\n")))
    })
}
