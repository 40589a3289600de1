//! Flat JSON schemas, in the subset that every client accepts.

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde_json::{Map, Value, json};

/// Marks an argument that is accepted but left out of the tool list, or names such words of an argument.
const UNLISTED: &str = "unlisted";

pub(super) fn listed(mut schema: Map<String, Value>) -> Map<String, Value> {
    let Some(properties) = schema["properties"].as_object_mut() else { return schema };
    properties.retain(|_, property| {
        let unlisted = property.as_object_mut().and_then(|property| property.shift_remove(UNLISTED));
        if let (Some(Value::Array(unlisted)), Some(Value::Array(words))) = (&unlisted, property.get_mut("enum")) {
            words.retain(|word| !unlisted.contains(word));
        }
        unlisted != Some(true.into())
    });
    schema
}

pub(super) fn of<A: JsonSchema>() -> Map<String, Value> {
    let generator = SchemaSettings::draft07().with(|settings| settings.inline_subschemas = true).into_generator();
    let mut schema = flatten(generator.into_root_schema_for::<A>().as_value());
    schema.shift_remove("description");
    schema.entry("properties").or_insert(json!({}));
    schema
}

/// Keeps type, description, enum, items, properties and required; an optional value is one that is not required.
fn flatten(schema: &Value) -> Map<String, Value> {
    let variants = ["anyOf", "oneOf", "allOf"].iter().find_map(|key| schema.get(key)?.as_array());
    let variants: Vec<&Value> = variants.into_iter().flatten().filter(|variant| variant["type"] != "null").collect();
    let mut flat = variants.first().map(|first| flatten(first)).unwrap_or_default();
    flat.shift_remove("description");
    let types = schema["type"].as_array().map_or(vec![&schema["type"]], |types| types.iter().collect());
    match types.into_iter().find(|name| name.is_string() && *name != "null") {
        Some(name) => drop(flat.insert("type".into(), name.clone())),
        // A value of any type is sent as text, which the lenient parser reads.
        None => drop(flat.entry("type").or_insert("string".into())),
    }
    let words = |schema: &Value| schema["enum"].as_array().cloned().unwrap_or_else(|| vec![schema["const"].clone()]);
    let nested = variants
        .iter()
        .filter_map(|variant| flatten(variant).shift_remove("enum"))
        .flat_map(|list| words(&json!({ "enum": list })));
    let words: Vec<Value> = words(schema).into_iter().chain(nested).filter(Value::is_string).collect();
    if !words.is_empty() {
        flat.insert("enum".into(), words.into());
    }
    if let Some(description) = schema["description"].as_str() {
        flat.insert("description".into(), description.replace('\n', " ").into());
    }
    if flat["type"] == "array" && !flat.contains_key("items") {
        flat.insert("items".into(), flatten(&schema["items"]).into());
    }
    if let Some(properties) = schema["properties"].as_object() {
        let flattened: Map<_, _> =
            properties.iter().map(|(name, property)| (name.clone(), flatten(property).into())).collect();
        flat.insert("properties".into(), flattened.into());
    }
    flat.extend(schema.get(UNLISTED).map(|mark| (UNLISTED.to_owned(), mark.clone())));
    if let Some(required) = schema.get("required") {
        flat.insert("required".into(), required.clone());
    }
    flat
}
