//! Playwright MCP's configuration file, as the text of the flags that say the same.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::Value;

use super::options::{OPTIONS, is_off};
use crate::config::upstream_config;
use crate::store::{read_limited, text_of_file};

const MAX_BYTES: u64 = 1 << 20;

/// By flag.
pub(super) fn read(file: &str) -> Result<BTreeMap<&'static str, String>, String> {
    let invalid = |why: String| format!("--config {file}: {why}");
    let text =
        text_of_file(&read_limited(Path::new(file), MAX_BYTES).map_err(|error| error.message)?).map_err(invalid)?;
    let whole = upstream_config(&text).map_err(invalid)?;
    let mut leaves = Vec::new();
    gather("", &whole, &mut leaves).map_err(invalid)?;
    let mut values = BTreeMap::new();
    for option in OPTIONS {
        let found = option.keys.iter().find_map(|key| leaves.iter().find(|(own, _)| own == key));
        let Some((key, value)) = found else { continue };
        let text = match (option.flag, value) {
            // The settings read them from the file, so that they are never a flag's value.
            ("secrets", _) => Some(file.to_owned()),
            ("viewport-size", Value::Object(_)) => Some(format!("{}x{}", value["width"], value["height"])),
            ("geolocation", Value::Object(_)) => Some(format!("{},{}", value["latitude"], value["longitude"])),
            ("no-webmcp", _) => plain(value).map(|on| is_off(&on).to_string()),
            // Of all its paths, upstream takes only these from the file's own folder.
            ("init-script", _) => list(value, |it| Path::new(file).with_file_name("").join(it).display().to_string()),
            _ => list(value, std::convert::identity),
        };
        values.insert(option.flag, text.ok_or_else(|| invalid(format!("`{key}` takes a text, a number or a list")))?);
    }
    Ok(values)
}

/// One value is a list too.
fn list(value: &Value, each: impl Fn(String) -> String) -> Option<String> {
    let items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
    Some(items.iter().map(|item| plain(item).map(&each)).collect::<Option<Vec<_>>>()?.join(","))
}

fn plain(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Bool(on) => Some(on.to_string()),
        // 5000.0 becomes 5000.
        _ => value.as_f64().map(|number| number.to_string()),
    }
}

/// A key that is not known is refused: to pass over it could drop a restriction.
fn gather<'v>(key: &str, value: &'v Value, leaves: &mut Vec<(String, &'v Value)>) -> Result<(), String> {
    match value {
        Value::Null => {}
        _ if key == "$schema" => {}
        _ if OPTIONS.iter().any(|option| option.keys.contains(&key)) => leaves.push((key.to_owned(), value)),
        Value::Object(fields) => {
            for (name, field) in fields {
                gather(format!("{key}.{name}").trim_start_matches('.'), field, leaves)?;
            }
        }
        _ if key.ends_with(".args") => {
            return Err(format!("`{key}` is refused: a browser's switches can turn off its sandbox and its proxy"));
        }
        _ => return Err(format!("`{key}` is not taken here: Porthole has nothing that stands for it")),
    }
    Ok(())
}
