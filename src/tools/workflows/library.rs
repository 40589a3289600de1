//! Where saved workflows live, and `list_workflows`.

use std::path::PathBuf;

use super::file::Workflow;
use super::parameters;
use crate::config::Settings;
use crate::store::Roots;
use crate::tools::prelude::*;

const MAX_NAME_CHARS: usize = 80;

fn folder(settings: &Settings) -> PathBuf {
    settings.state_dir.join("workflows")
}

pub fn path_of(settings: &Settings, name: &str) -> Result<PathBuf> {
    let plain = name.trim().replace(' ', "-");
    if !parameters::is_name(&plain) || plain.chars().count() > MAX_NAME_CHARS {
        return Err(Error::bad_params(format!(
            "A workflow's name is up to {MAX_NAME_CHARS} letters, digits, spaces, - and _."
        ))
        .hint("list_workflows()"));
    }
    Ok(folder(settings).join(crate::store::safe_file_name(&format!("{plain}.json"))))
}

/// By its name, or by the path of a file under the allowed roots.
pub fn load(settings: &Settings, name: &str) -> Result<Workflow> {
    let path = match std::path::Path::new(name).extension() {
        Some(_) if std::path::Path::new(name).parent() == Some(&folder(settings)) => name.into(),
        Some(_) => Roots::new(settings).readable(name)?,
        None => path_of(settings, name)?,
    };
    if !path.is_file() {
        return Err(Error::new(Code::NotFound, "No workflow has that name.").hint("list_workflows()"));
    }
    read_confined(settings, &path)
}

/// The flows that it uses must be saved ones too, or under the allowed roots.
fn read_confined(settings: &Settings, path: &std::path::Path) -> Result<Workflow> {
    let saved = folder(settings).canonicalize().ok();
    Workflow::read_using(path, &|used| match used.canonicalize() {
        Ok(real) if real.parent() == saved.as_deref() => Ok(()),
        _ if used.parent() == Some(&folder(settings)) && used.symlink_metadata().is_err() => Ok(()),
        _ => Roots::new(settings).readable(&used.to_string_lossy()).map(drop),
    })
}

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
        let entries = std::fs::read_dir(folder(call.settings())).into_iter().flatten().flatten();
        let is_workflow = |path: &PathBuf| {
            path.extension().is_some_and(|ending| ending == "json")
                && !path.to_string_lossy().ends_with(".recording.json")
        };
        let mut paths: Vec<PathBuf> = entries.map(|entry| entry.path()).filter(is_workflow).collect();
        paths.sort();
        let line = |path: &PathBuf| {
            let name = path.file_stem().unwrap_or_default().to_string_lossy();
            match read_confined(call.settings(), path) {
                Ok(workflow) if origin.is_some() && workflow.base_url.as_ref().map(url::Url::origin) != origin => None,
                Ok(Workflow { steps, base_url, parameters, description, .. }) => {
                    let details = Reply::new().with("name", name).with("steps", steps.len()).with("base_url", base_url);
                    let details = details
                        .with("parameters", (!parameters.is_empty()).then_some(parameters))
                        .with("description", (!description.is_empty()).then_some(description));
                    Some(serde_json::Value::from(details.header).to_string())
                }
                Err(error) => Some(serde_json::json!({ "name": name, "unreadable": error.message }).to_string()),
            }
        };
        let lines: Vec<String> = paths.iter().filter_map(line).collect();
        Ok(Reply::new().with("workflows", lines.len()).with("folder", folder(call.settings())).line(lines.join("\n")))
    })
}
