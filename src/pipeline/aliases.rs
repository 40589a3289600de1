//! Turns a call in KitchenSink4Web's words into Porthole's, where Porthole has its own word for the same thing.
//!
//! `docs/kitchensink.md` lists each alias and each refusal.

use serde_json::{Map, Value, json};

use crate::error::{Code, Error, Result};

type Arguments = Map<String, Value>;

/// A tool, its argument, their word, and ours.
const WORDS: [(&str, &str, &str, &str); 9] = [
    ("handle_dialog", "action", "hold", "disarm"),
    ("manage_cookies", "action", "count", "list"),
    ("manage_session", "action", "capabilities", "status"),
    ("monitor", "action", "create", "add"),
    ("monitor", "action", "delete", "remove"),
    ("monitor", "action", "list", "report"),
    ("monitor", "condition", "content_hash", "content"),
    ("set_routing", "action", "modify", "headers"),
    ("set_routing", "action", "status", "list"),
];

/// A tool, an argument that it requires, and their default for it.
const DEFAULTS: [(&str, &str, &str); 2] = [("manage_clipboard", "action", "read"), ("set_routing", "action", "list")];

const LITE_BUDGET: u32 = 1500;

pub(super) fn translate(tool: &str, mut arguments: Arguments) -> Result<(&str, Arguments)> {
    for (_, name, theirs, ours) in WORDS.iter().filter(|row| row.0 == tool) {
        if is(&arguments, name, theirs) {
            arguments[*name] = (*ours).into();
        }
    }
    for (_, name, word) in DEFAULTS.iter().filter(|row| row.0 == tool) {
        default(&mut arguments, name, *word);
    }
    refuse(tool, &arguments)?;
    match tool {
        "batch" => steps(&mut arguments),
        "download" => return Ok(download(arguments)),
        "get_page_view" => match word(&mut arguments, "detail", &["lite", "standard", "full"])? {
            Some("lite") => default(&mut arguments, "budget_tokens", LITE_BUDGET),
            Some("full") => drop(arguments.insert("mode".into(), "links".into())),
            _ => {}
        },
        "manage_cookies" => drop(take(&mut arguments, "unmask")),
        "manage_session" if is(&arguments, "action", "handoff") => return Ok(handoff(arguments)),
        "manage_storage" => {
            take(&mut arguments, "unmask");
            if is(&arguments, "kind", "indexeddb") {
                take(&mut arguments, "kind");
                arguments.insert("databases".into(), true.into());
            }
        }
        "monitor" => take(&mut arguments, "monitor").into_iter().for_each(|name| default(&mut arguments, "url", name)),
        "set_routing" => routing(&mut arguments),
        // Which of the two an element needs is found out.
        "upload_file" => drop(word(&mut arguments, "via", &["input", "chooser"])?),
        _ => {}
    }
    Ok((tool, arguments))
}

fn refuse(tool: &str, arguments: &Arguments) -> Result<()> {
    let unmasks = || ["true", "1", "yes", "on"].iter().any(|yes| is(arguments, "unmask", yes));
    let (code, message, hint) = match tool {
        "manage_cookies" | "manage_storage" if unmasks() => (
            Code::CredentialRefused,
            "`unmask` is refused: no argument shows a credential. Values that are not credentials are shown without it.",
            "save_auth_state()",
        ),
        "wait_for" if is(arguments, "condition", "js") => (
            Code::NotImplemented,
            "The condition js is refused: it would run a script without the prompt that scripts need.",
            r#"evaluate_script(script="…")"#,
        ),
        "manage_session" if is(arguments, "action", "profiles") => (
            Code::NotImplemented,
            "Porthole has no site profiles to reload: each extraction names its own fields.",
            r#"extract_fields(fields=["price"])"#,
        ),
        "extract_fields" if arguments.get("fields").is_none_or(Value::is_null) => (
            Code::BadParams,
            "The call needs `fields`: Porthole has no site profiles to take them from.",
            r#"extract_fields(fields=["price"])"#,
        ),
        _ => return Ok(()),
    };
    Err(Error::new(code, message).hint(hint))
}

fn download(mut arguments: Arguments) -> (&'static str, Arguments) {
    if let Some(id) = take(&mut arguments, "request_id") {
        let path = take(&mut arguments, "path").unwrap_or("./".into());
        arguments.retain(|name, _| ["page", "session"].contains(&name.as_str()));
        arguments.extend([("request_id".into(), id), ("save_body_to".into(), path)]);
        return ("get_request", arguments);
    }
    if ["location", "url"].iter().all(|name| arguments.get(*name).is_none_or(Value::is_null)) {
        default(&mut arguments, "action", "wait");
    }
    ("download", arguments)
}

fn handoff(mut arguments: Arguments) -> (&'static str, Arguments) {
    let message = take(&mut arguments, "reason").unwrap_or("Please sign in, or pass the check, in the browser.".into());
    arguments.retain(|name, _| ["page", "session", "context"].contains(&name.as_str()));
    arguments.insert("message".into(), message);
    ("ask_user", arguments)
}

fn routing(arguments: &mut Arguments) {
    if is(arguments, "action", "block_ads") {
        arguments.extend([("action".into(), "block".into()), ("preset".into(), "ads".into())]);
    }
    if let Some(value) = take(arguments, "value")
        && let Some(Value::String(header)) = take(arguments, "header")
    {
        default(arguments, "headers", json!({ header: value }));
    }
}

fn steps(arguments: &mut Arguments) {
    if let Some(parsed @ Value::Array(_)) =
        arguments.get("steps").and_then(|it| serde_json::from_str(it.as_str()?).ok())
    {
        arguments["steps"] = parsed;
    }
    let steps = arguments.get_mut("steps").and_then(Value::as_array_mut).into_iter().flatten();
    steps.filter_map(Value::as_object_mut).filter(|step| !step.contains_key("tool")).for_each(step);
}

/// Their steps are told apart by the key that they have.
fn step(step: &mut Arguments) {
    let kinds = [
        ("find", "find_and_act", "query"),
        ("wait", "wait_for", "value"),
        ("assert", "wait_for", "value"),
        ("navigate", "navigate", "url"),
    ];
    if let Some((kind, tool, main)) = kinds.into_iter().find(|(kind, ..)| step.contains_key(*kind)) {
        match step.shift_remove(kind).unwrap_or_default() {
            Value::Object(own) => step.extend(own),
            alone => default(step, main, alone),
        }
        if kind == "assert" {
            step.insert("timeout_ms".into(), 0.into());
        }
        step.insert("tool".into(), tool.into());
    } else if is(step, "action", "scroll_to") {
        step.extend([("tool".into(), "scroll".into()), ("action".into(), "to".into())]);
    } else if step.contains_key("location") && ["name", "action", "op"].iter().all(|key| !step.contains_key(*key)) {
        let implied =
            [("text", "type_text"), ("keys", "press_keys")].into_iter().find(|(key, _)| step.contains_key(*key));
        step.insert("tool".into(), implied.map_or("click", |(_, tool)| tool).into());
    }
}

fn is(arguments: &Arguments, name: &str, word: &str) -> bool {
    let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    arguments.get(name).is_some_and(|value| text(value).trim().replace('-', "_").eq_ignore_ascii_case(word))
}

fn take(arguments: &mut Arguments, name: &str) -> Option<Value> {
    arguments.shift_remove(name).filter(|value| !value.is_null() && value != "")
}

fn default(arguments: &mut Arguments, name: &str, value: impl Into<Value>) {
    if arguments.get(name).is_none_or(Value::is_null) {
        arguments.insert(name.to_owned(), value.into());
    }
}

/// Takes an argument that is one of these words.
fn word(arguments: &mut Arguments, name: &str, words: &[&'static str]) -> Result<Option<&'static str>> {
    let found = words.iter().copied().find(|word| is(arguments, name, word));
    match take(arguments, name) {
        Some(_) if found.is_none() => Err(Error::bad_params(format!("`{name}` takes one of: {}.", words.join(", ")))),
        _ => Ok(found),
    }
}
