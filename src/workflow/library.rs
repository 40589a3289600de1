//! Where saved workflows live.

use std::path::PathBuf;

use super::file::{Workflow, parameters};
use crate::config::Settings;
use crate::error::{Code, Error, Result};
use crate::store::Roots;

const MAX_NAME_CHARS: usize = 80;

pub fn folder(settings: &Settings) -> PathBuf {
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

/// Each saved file's name, in order, with its workflow or with why that cannot be read.
pub fn all(settings: &Settings) -> Vec<(String, Result<Workflow>)> {
    let entries = std::fs::read_dir(folder(settings)).into_iter().flatten().flatten();
    let is_workflow = |path: &PathBuf| {
        path.extension().is_some_and(|ending| ending == "json") && !path.to_string_lossy().ends_with(".recording.json")
    };
    let mut paths: Vec<PathBuf> = entries.map(|entry| entry.path()).filter(is_workflow).collect();
    paths.sort();
    let name = |path: &PathBuf| path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    paths.iter().map(|path| (name(path), read_confined(settings, path))).collect()
}

/// The saved flows of a site, each as `name(parameter, …)`.
pub fn offered(settings: &Settings, site: &url::Origin) -> Vec<String> {
    let signature = |(name, workflow): (String, Result<Workflow>)| {
        let workflow = workflow.ok().filter(|it| it.base_url.as_ref().is_some_and(|url| url.origin() == *site))?;
        let names: Vec<&str> = workflow.parameters.keys().map(String::as_str).collect();
        Some(if names.is_empty() {
            name
        } else {
            format!("{name}({})", crate::model::text::clip(&names.join(", "), 80))
        })
    };
    all(settings).into_iter().filter_map(signature).collect()
}
