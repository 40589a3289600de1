//! The JSON Schema of a workflow file, for editors.

use schemars::transform::RecursiveTransform;
use serde_json::{Map, Value, json};

use super::{NOT_STEPS, Workflow};
use crate::pipeline::Tool;
use crate::refs::Anchor;

const LOCATIONS: [&str; 4] = ["location", "to", "visible", "hidden"];

pub(crate) fn schema(tools: &[Tool]) -> String {
    // Rust's kinds of number are no formats that an editor knows.
    let without_formats = RecursiveTransform(|schema: &mut schemars::Schema| drop(schema.remove("format")));
    let generator = schemars::generate::SchemaSettings::draft07().with_transform(without_formats).into_generator();
    let mut schema = generator.clone().into_root_schema_for::<Workflow>().to_value();
    let tools: Vec<&Tool> = tools.iter().filter(|tool| !NOT_STEPS.contains(&&*tool.spec.name)).collect();
    let definitions = &mut schema["definitions"];
    point_to_locations(&mut definitions["Expect"]["properties"]);
    let step = &mut definitions["Step"];
    step["properties"]["tool"] = json!({ "enum": tools.iter().map(|tool| &tool.spec.name).collect::<Vec<_>>() });
    let own: Vec<String> = step["properties"].as_object().into_iter().flatten().map(|(key, _)| key.clone()).collect();
    let own = json!({ format!("^({})$", own.join("|")): true });
    let case = |condition: Value, mut properties: Value| {
        point_to_locations(&mut properties);
        let then = json!({ "properties": properties, "patternProperties": own, "additionalProperties": false });
        json!({ "if": condition, "then": then })
    };
    let of_tool = |tool: &&Tool| {
        let mut properties = tool.schema.get("properties").cloned().unwrap_or(json!({}));
        properties.as_object_mut().into_iter().flat_map(Map::values_mut).for_each(loosen);
        case(json!({ "properties": { "tool": { "const": tool.spec.name } }, "required": ["tool"] }), properties)
    };
    let without_tool = case(json!({ "not": { "required": ["tool"] } }), json!({ "parameters": { "type": "object" } }));
    step["allOf"] = tools.iter().map(of_tool).chain([without_tool]).collect();
    step["anyOf"] = ["tool", "use", "expect"].iter().map(|key| json!({ "required": [key] })).collect();
    let mut anchor = generator.into_root_schema_for::<Anchor>().to_value();
    anchor
        .as_object_mut()
        .into_iter()
        .for_each(|anchor| anchor.retain(|key, _| key != "$schema" && key != "description"));
    definitions["Anchor"] = anchor;
    definitions["Location"] = location();
    // Visual Studio Code takes these to mean what they say.
    (schema["allowComments"], schema["allowTrailingCommas"]) = (true.into(), true.into());
    format!("{schema:#}\n")
}

fn point_to_locations(properties: &mut Value) {
    for key in LOCATIONS {
        properties.get_mut(key).into_iter().for_each(|it| *it = json!({ "$ref": "#/definitions/Location" }));
    }
}

/// Arguments are read leniently, and any of them may be a `{{parameter}}`.
fn loosen(property: &mut Value) {
    match property["type"].as_str() {
        Some("string") if property.get("enum").is_none() => {
            property["type"] = json!(["string", "number", "array", "object"])
        }
        Some(kind @ ("integer" | "number" | "boolean" | "array")) => property["type"] = json!([kind, "string"]),
        _ => {}
    }
}

fn location() -> Value {
    let texts = ["role", "name", "label", "text", "testid", "css", "xpath", "region", "form", "table", "frame"];
    let mut properties: Value = texts.into_iter().map(|key| (key, json!({ "type": "string" }))).collect();
    properties["anchor"] = json!({ "$ref": "#/definitions/Anchor" });
    properties["within"] = json!({ "$ref": "#/definitions/Location" });
    properties["exact"] = json!({ "type": "boolean" });
    properties["nth"] = json!({ "type": ["integer", "object"], "description": "From 0" });
    properties["coordinate"] =
        json!({ "type": ["object", "array"], "description": "{x, y} in pixels of the viewport" });
    json!({ "type": ["object", "string"], "properties": properties, "additionalProperties": false })
}
