//! `{{name}}` in a workflow's strings: put in when saving, and filled in for a run.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use regex::{Captures, Regex};
use serde_json::Value;

use crate::error::{Error, Result};

/// A backslash before the braces keeps them as text.
static PLACEHOLDER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(\\?)\{\{\s*([\w-]+)\s*\}\}").expect("a valid pattern"));
/// Their values are the format's own words.
const FIXED_KEYS: [&str; 8] = ["tool", "role", "action", "condition", "secret_ref", "comment", "match", "method"];

pub type Values = BTreeMap<String, String>;

pub fn as_text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

pub fn is_name(name: &str) -> bool {
    !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || c == '_' || c == '-')
}

fn rewrite(value: &mut Value, key: &str, change: &mut impl FnMut(&str, &str) -> String) {
    match value {
        Value::String(text) if !FIXED_KEYS.contains(&key) => *text = change(key, text),
        Value::Array(items) => items.iter_mut().for_each(|item| rewrite(item, key, change)),
        Value::Object(fields) => fields.iter_mut().for_each(|(key, field)| rewrite(field, key, change)),
        _ => {}
    }
}

/// Replaces each recorded value, where it stands as whole words, by its name. Returns the names that occurred.
pub fn put_in(step: &mut Value, values: &Values) -> Vec<String> {
    let mut longest_first: Vec<_> = values.iter().filter(|(_, value)| !value.is_empty()).collect();
    longest_first.sort_by_key(|(_, value)| std::cmp::Reverse(value.len()));
    let mut used = Vec::new();
    rewrite(step, "", &mut |key, text| {
        let escaped = PLACEHOLDER.replace_all(text, r"\$0");
        let (mut done, mut rest) = (String::new(), &*escaped);
        while let Some(next) = rest.chars().next() {
            let spellings = |value: &str| {
                [
                    value.to_owned(),
                    value.replace(' ', if key == "url" { "+" } else { " " }),
                    value.replace(' ', if key == "url" { "%20" } else { " " }),
                ]
            };
            let stands_alone = |spelling: &String| {
                rest.strip_prefix(spelling).is_some_and(|after| !after.starts_with(char::is_alphanumeric))
                    && !done.ends_with(char::is_alphanumeric)
            };
            match longest_first
                .iter()
                .find_map(|(name, value)| Some((name, spellings(value).into_iter().find(stands_alone)?)))
            {
                Some((name, spelling)) => {
                    done.push_str(&format!("{{{{{name}}}}}"));
                    used.push((*name).clone());
                    rest = &rest[spelling.len()..];
                }
                None => {
                    done.push(next);
                    rest = &rest[next.len_utf8()..];
                }
            }
        }
        done
    });
    used
}

/// The declared defaults, overridden by what was given.
pub fn resolve(declared: &BTreeMap<String, Value>, given: &Values) -> Result<Values> {
    let names = || declared.keys().map(String::as_str).collect::<Vec<_>>().join(", ");
    if let Some(unknown) = given.keys().find(|name| !declared.contains_key(*name)) {
        return Err(Error::bad_params(format!(
            "The workflow has no parameter `{unknown}`. It has: {}.",
            if declared.is_empty() { "none".to_owned() } else { names() }
        ))
        .hint("list_workflows()"));
    }
    let value = |(name, default): (&String, &Value)| match (given.get(name), default) {
        (Some(value), _) => Ok((name.clone(), value.clone())),
        (None, Value::Null) => {
            Err(Error::bad_params(format!("The workflow needs a value for its parameter `{name}`."))
                .hint("list_workflows()"))
        }
        (None, default) => Ok((name.clone(), as_text(default))),
    };
    declared.iter().map(value).collect()
}

/// The values within a used flow. What each `use` gives may itself hold parameters, of the flow that it stands in.
pub fn scoped(outermost: &Values, scopes: &[serde_json::Map<String, Value>]) -> Result<Values, String> {
    let mut values = outermost.clone();
    for scope in scopes {
        let filled = |(name, given): (&String, &Value)| {
            let mut given = given.clone();
            fill_in(&mut given, &values).map(|()| (name.clone(), as_text(&given)))
        };
        let given: Values = scope.iter().map(filled).collect::<Result<_, _>>()?;
        values.extend(given);
    }
    Ok(values)
}

/// On failure, gives the name that has no value.
pub fn fill_in(step: &mut Value, values: &Values) -> Result<(), String> {
    let mut unknown = None;
    rewrite(step, "", &mut |key, text| {
        let fill = |found: &Captures| match values.get(&found[2]) {
            _ if !found[1].is_empty() => found[0][1..].to_owned(),
            Some(value) if key == "url" && found.get_match().start() > 0 => {
                utf8_percent_encode(value, NON_ALPHANUMERIC)
                    .to_string()
                    .replace("%2D", "-")
                    .replace("%2E", ".")
                    .replace("%5F", "_")
            }
            Some(value) => value.clone(),
            None => unknown.insert(found[2].to_owned()).clone(),
        };
        PLACEHOLDER.replace_all(text, fill).into_owned()
    });
    unknown.map_or(Ok(()), Err)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_value_becomes_a_parameter_only_as_whole_words_and_braces_survive() {
        let mut step = json!({ "url": "/find?q=Ann+Lee", "text": "Ann Lee, Ann Leeds {{x}}", "role": "Ann Lee" });
        assert_eq!(put_in(&mut step, &Values::from([("who".into(), "Ann Lee".into())])).len(), 2);
        assert_eq!(step, json!({ "url": "/find?q={{who}}", "text": "{{who}}, Ann Leeds \\{{x}}", "role": "Ann Lee" }));
        assert_eq!(fill_in(&mut step.clone(), &Values::new()), Err("who".into()));
        fill_in(&mut step, &Values::from([("who".into(), "B&b".into())])).unwrap();
        assert_eq!((&step["url"], &step["text"]), (&json!("/find?q=B%26b"), &json!("B&b, Ann Leeds {{x}}")));
    }
}
