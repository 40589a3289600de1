//! A result as `structuredContent`. It is read back from the sealed text, so the two cannot differ.

use serde_json::{Map, Value, json};

use crate::tools::Outcome;

/// The keys of a header that every tool may have. The rest are the tool's own.
const SHARED: [&str; 4] = ["ok", "page", "needs_user", "error"];
/// Each field of `cdp`: its name in other bridges, its name in the text, and its type.
const CDP: [(&str, &str, &str); 8] = [
    ("enabled", "enabled", "boolean"),
    ("state", "state", "string"),
    ("generation", "generation", "integer"),
    ("bindHost", "host", "string"),
    ("port", "port", "integer"),
    ("advertisedHost", "host", "string"),
    ("discoveryUrl", "url", "string"),
    ("activeConnections", "connections", "integer"),
];

fn closed(properties: Value) -> Value {
    json!({ "type": "object", "properties": properties, "additionalProperties": false })
}

pub(super) fn schema(has_cdp: bool) -> Map<String, Value> {
    let (text, switch) = (json!({ "type": "string" }), json!({ "type": "boolean" }));
    let state = closed(json!({ "tabId": text, "index": { "type": "integer" }, "action": text }));
    let error = closed(json!({
        "code": text, "message": text, "hint": text, "reason": text, "retryable": switch, "confirm_token": text, "state": state,
    }));
    let mut schema = closed(json!({
        "ok": switch, "page": text, "needs_user": text, "error": error, "details": { "type": "object" }, "text": text,
    }));
    if has_cdp {
        schema["properties"]["cdp"] =
            closed(CDP.iter().map(|(name, _, kind)| (*name, json!({ "type": [kind, "null"] }))).collect());
    }
    schema["required"] = json!(["ok"]);
    schema.as_object().cloned().unwrap_or_default()
}

/// `text` keeps its fence, since some clients show the model nothing but this.
pub(super) fn content(outcome: &Outcome, has_cdp: bool) -> Value {
    let (first, rest) = outcome.text.split_once('\n').unwrap_or((&outcome.text, ""));
    let header = serde_json::from_str::<Map<String, Value>>(first).ok().filter(|header| header.contains_key("ok"));
    // Playwright MCP's tools answer in their own format.
    let Some(header) = header else { return json!({ "ok": !outcome.is_error, "text": outcome.text }) };
    let (mut content, mut details): (Map<_, _>, Map<_, _>) =
        header.into_iter().partition(|(key, _)| SHARED.contains(&key.as_str()));
    if let Some(cdp) = has_cdp.then(|| details.shift_remove("cdp")).flatten() {
        let mut cdp: Value = CDP.iter().map(|(name, own, _)| (*name, cdp[own].clone())).collect();
        if cdp["enabled"] == false {
            (cdp["state"], cdp["generation"], cdp["activeConnections"]) = ("disabled".into(), 0.into(), 0.into());
        }
        content.insert("cdp".into(), cdp);
    }
    content.extend((!details.is_empty()).then(|| ("details".into(), details.into())));
    content.extend((!rest.is_empty()).then(|| ("text".into(), rest.into())));
    content.into()
}
