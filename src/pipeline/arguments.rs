//! Reads arguments as models really send them, guided by the tool's schema.

use serde_json::{Map, Value};

use super::declaration::Declaration;
use crate::error::{Error, Result};
use crate::model::text::clip;

/// What any call may carry besides its own arguments.
#[derive(Debug, Default, Clone)]
pub struct Common {
    pub page: Option<String>,
    pub session: Option<String>,
    pub confirm_token: Option<String>,
}

const COMMON: [&str; 3] = ["page", "session", "confirm_token"];

/// Models send it to every tool. For one that has no argument of this name, it is the call's deadline.
pub(super) const DEADLINE: &str = "timeout_ms";

/// Arguments for which the empty string is a value, not an omission.
const MAY_BE_EMPTY: [&str; 4] = ["text", "value", "body", "prompt_text"];

/// Gemini CLI adds it to every tool, for its own scheduling.
const CLIENTS_OWN: &str = "wait_for_previous";

/// Switches that also take a name. A flat schema can only call them text.
const MAY_NAME: [&str; 1] = ["submit"];

pub(super) fn read(tool: &Declaration, mut given: Map<String, Value>) -> Result<(Common, Value)> {
    given.shift_remove(CLIENTS_OWN);
    if tool.annotations.is_none() {
        let is_known =
            |name: &str| COMMON.contains(&name) || name == DEADLINE || tool.accepted["properties"].get(name).is_some();
        return match given.iter().find(|(name, value)| !value.is_null() && !is_known(name)) {
            Some((name, _)) => Err(unknown(name, &tool.schema["properties"])),
            None => normalise(&tool.accepted, given),
        };
    }
    // A foreign tool keeps an argument that it declares, whatever its name.
    let is_own = |name: &str| tool.schema.get("properties").is_some_and(|own| own.get(name).is_some());
    let is_common = |name: &str| COMMON.contains(&name) && !is_own(name);
    let (common, own): (Map<_, _>, Map<_, _>) = given.into_iter().partition(|(name, _)| is_common(name));
    Ok((normalise(&Map::new(), common)?.0, own.into()))
}

fn normalise(schema: &Map<String, Value>, mut given: Map<String, Value>) -> Result<(Common, Value)> {
    let mut take = |name: &str, prefix: &str| match given.shift_remove(name) {
        Some(Value::Number(number)) => Ok(Some(format!("{prefix}{number}"))),
        Some(Value::String(text)) => Ok(Some(text.trim().to_owned()).filter(|text| !text.is_empty())),
        None | Some(Value::Null) => Ok(None),
        Some(_) => Err(Error::bad_params(format!("`{name}` takes a handle such as \"{prefix}1\"."))),
    };
    let common =
        Common { page: take("page", "p")?, session: take("session", "s")?, confirm_token: take("confirm_token", "")? };
    let Some(properties) = schema.get("properties").and_then(Value::as_object) else {
        return Ok((common, given.into()));
    };
    let (mut arguments, deadline) = (Map::new(), serde_json::json!({ "type": "integer" }));
    for (name, value) in given.into_iter().filter(|(_, value)| !value.is_null()) {
        let property = properties.get(&name).unwrap_or(&deadline);
        if MAY_NAME.contains(&name.as_str()) {
            let switch = coerce(&serde_json::json!({ "type": "boolean" }), value.clone());
            arguments.insert(name, switch.unwrap_or(value));
        } else if value != "" || MAY_BE_EMPTY.contains(&name.as_str()) {
            let value =
                coerce(property, value).map_err(|wanted| Error::bad_params(format!("`{name}` takes {wanted}.")))?;
            arguments.insert(name, value);
        }
    }
    Ok((common, arguments.into()))
}

fn unknown(name: &str, properties: &Value) -> Error {
    let accepted: Vec<&str> =
        properties.as_object().into_iter().flat_map(Map::keys).map(String::as_str).chain(["page", "session"]).collect();
    Error::bad_params(format!("There is no argument `{}`. This tool takes: {}.", clip(name, 40), accepted.join(", ")))
}

/// On failure, says what the argument takes.
fn coerce(schema: &Value, value: Value) -> Result<Value, String> {
    let as_json = |value: &Value| value.as_str().and_then(|text| serde_json::from_str::<Value>(text.trim()).ok());
    if let Some(words) = schema["enum"].as_array() {
        let plain = |word: &str| word.trim().to_lowercase().replace(['-', '_', ' '], "");
        let given = plain(value.as_str().unwrap_or_default());
        let names: Vec<&str> = words.iter().filter_map(Value::as_str).collect();
        return names
            .iter()
            .find(|name| plain(name) == given)
            .map(|name| Value::from(*name))
            .ok_or_else(|| format!("one of: {}", names.join(", ")));
    }
    match schema["type"].as_str().unwrap_or_default() {
        kind @ ("integer" | "number") => {
            let number = as_json(&value).unwrap_or(value).as_f64().ok_or("a number")?;
            match (number.fract() == 0.0, kind) {
                (true, _) => Ok((number as i64).into()),
                (false, "number") => Ok(number.into()),
                _ => Err("a whole number".to_owned()),
            }
        }
        "boolean" => match value.as_str().map_or_else(|| value.to_string(), |text| text.trim().to_lowercase()).as_str()
        {
            "true" | "1" | "yes" | "on" => Ok(true.into()),
            "false" | "0" | "no" | "off" => Ok(false.into()),
            _ => Err("true or false".to_owned()),
        },
        "array" => {
            let items = match as_json(&value).filter(|parsed| parsed.is_array() || parsed.is_object()).unwrap_or(value)
            {
                Value::Array(items) => items,
                Value::String(text) if text.trim_start().starts_with("[{") || text.trim_start().starts_with("[\"") => {
                    return Err("an array; its JSON does not parse".to_owned());
                }
                single => vec![single],
            };
            items.into_iter().map(|item| coerce(&schema["items"], item)).collect::<Result<Vec<_>, _>>().map(Value::from)
        }
        "object" => {
            let mut value = as_json(&value).unwrap_or(value);
            if let Some(fields) = value.as_object_mut() {
                for (name, field) in fields
                    .iter_mut()
                    .filter(|(name, field)| !field.is_null() && schema["properties"].get(name).is_some())
                {
                    *field = coerce(&schema["properties"][name], field.take())
                        .map_err(|wanted| format!("for `{name}` {wanted}"))?;
                }
            }
            Ok(value)
        }
        "string" if value.is_number() || value.is_boolean() => Ok(value.to_string().into()),
        _ => Ok(value),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn read(given: Value) -> Result<Value> {
        let schema = json!({ "properties": {
            "limit": { "type": "integer" }, "exact": { "type": "boolean" }, "url": { "type": "string" },
            "wait": { "type": "string", "enum": ["text_gone", "load"] }, "text": { "type": "string" },
            "keys": { "type": "array", "items": { "type": "string" } }, "rect": { "type": "object" },
        } });
        normalise(schema.as_object().unwrap(), given.as_object().unwrap().clone()).map(|(_, arguments)| arguments)
    }

    #[test]
    fn takes_what_models_send() {
        let given = json!({ "limit": "5", "exact": "True", "url": "", "wait": "Text-Gone", "text": 42, "keys": "[\"a\"]", "rect": "{\"x\":1}", "page": null });
        let expected =
            json!({ "limit": 5, "exact": true, "wait": "text_gone", "text": "42", "keys": ["a"], "rect": { "x": 1 } });
        assert_eq!(read(given).unwrap(), expected);
    }

    #[test]
    fn a_refusal_names_the_argument_and_what_it_takes() {
        let message = |given| read(given).unwrap_err().message;
        assert_eq!(message(json!({ "limit": 1.5 })), "`limit` takes a whole number.");
        assert_eq!(message(json!({ "wait": "soon" })), "`wait` takes one of: text_gone, load.");
    }
}
