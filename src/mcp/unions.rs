//! Widens schemas for a client that checks a call against its schema before it sends it.
//!
//! An argument of several types is listed as text, because some models' APIs refuse a whole request for one union.

use rmcp::RoleServer;
use rmcp::service::RequestContext;
use serde_json::{Map, Value, json};

/// By an argument's name, what it takes besides text.
const FURTHER_TYPES: [(&[&str], &[&str]); 4] = [
    (&["location", "within", "to", "schema", "parameters", "viewport", "body"], &["object"]),
    (&["submit"], &["boolean"]),
    (&["properties"], &["array"]),
    (&["value", "arg"], &["boolean", "number", "array", "object"]),
];

pub(super) fn are_needed(context: &RequestContext<RoleServer>) -> bool {
    context.client_info().is_some_and(|client| client.name.starts_with("gemini-cli"))
}

pub(super) fn widen(schema: &mut Map<String, Value>) {
    for (name, property) in schema.get_mut("properties").and_then(Value::as_object_mut).into_iter().flatten() {
        let further = FURTHER_TYPES.iter().find(|(names, _)| names.contains(&name.as_str()));
        if let Some((_, types)) = further.filter(|_| property["type"] == "string" && property["enum"].is_null()) {
            property["type"] = json!([&["string"], *types].concat());
        }
        property.get_mut("items").and_then(Value::as_object_mut).into_iter().for_each(widen);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_form_takes_what_its_description_offers() {
        let tool = crate::tools::declarations().into_iter().find(|tool| tool.spec.name == "fill_form").unwrap();
        let mut schema = Map::clone(&tool.schema);
        widen(&mut schema);
        let properties = &schema["properties"];
        assert_eq!(properties["location"]["type"], json!(["string", "object"]));
        assert_eq!(properties["submit"]["type"], json!(["string", "boolean"]));
    }
}
