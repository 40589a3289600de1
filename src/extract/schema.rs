//! Reads the many ways in which callers write down the fields that they want.

use serde_json::Value;

use crate::error::{Error, Result};

const MAX_FIELDS: usize = 60;
const FORMS: &str = r#"Give names, as in ["price"], or an object, as in {"price":"number","sku":{"css":".sku"},"items":[{"name":"string"}]}."#;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Field {
    pub name: String,
    /// Another wording, tried as a label.
    pub description: String,
    pub css: Option<String>,
    pub shape: Shape,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub enum Shape {
    #[default]
    Text,
    Number,
    Boolean,
    /// Every value that fits, not only the best.
    Many,
    /// One record for each row or card.
    Records(Vec<Field>),
}

pub fn parse(schema: &Value) -> Result<Vec<Field>> {
    let fields = fields(schema)?;
    if fields.is_empty() || fields.len() > MAX_FIELDS || fields.iter().any(|field| field.name.is_empty()) {
        return Err(Error::bad_params(format!("From 1 to {MAX_FIELDS} fields are needed, each with a name. {FORMS}")));
    }
    Ok(fields)
}

fn fields(schema: &Value) -> Result<Vec<Field>> {
    match schema {
        Value::String(text) if text.trim_start().starts_with(['{', '[']) => {
            let invalid = |error| Error::bad_params(format!("The fields are not valid JSON: {error}."));
            fields(&serde_json::from_str(text).map_err(invalid)?)
        }
        Value::String(names) => names.split(',').map(|name| field(name, &Value::Null)).collect(),
        Value::Array(items) => {
            let one = |item: &Value| match item["name"].as_str().filter(|name| shape_named(name).is_none()) {
                Some(name) if is_declaration(item) => field(name, item).map(|field| vec![field]),
                _ => fields(item),
            };
            items.iter().map(one).collect::<Result<Vec<_>>>().map(|nested| nested.concat())
        }
        Value::Object(_) if schema["properties"].is_object() => fields(&schema["properties"]),
        Value::Object(_) if schema["type"] == "array" => field("items", schema).map(|field| vec![field]),
        Value::Object(entries) => entries.iter().map(|(name, wanted)| field(name, wanted)).collect(),
        _ => Err(Error::bad_params(FORMS)),
    }
}

/// Whether an object describes one field, as opposed to naming several.
fn is_declaration(wanted: &Value) -> bool {
    wanted["type"].as_str().and_then(shape_named).is_some()
        || wanted["css"].is_string()
        || wanted["selector"].is_string()
}

fn shape_named(name: &str) -> Option<Shape> {
    match name.trim().to_lowercase().as_str() {
        "string" | "str" | "text" => Some(Shape::Text),
        "number" | "integer" | "int" | "float" => Some(Shape::Number),
        "boolean" | "bool" => Some(Shape::Boolean),
        "array" | "list" => Some(Shape::Many),
        _ => None,
    }
}

fn field(name: &str, wanted: &Value) -> Result<Field> {
    let text = |key: &str| wanted[key].as_str().map(str::to_owned);
    let words = wanted.as_str().or(wanted["type"].as_str()).unwrap_or_default();
    let record = match wanted {
        Value::Array(items) if items.len() > 1 => Some(wanted),
        Value::Array(items) => items.first().filter(|item| item.is_object()),
        _ => wanted.get("items").filter(|item| item["properties"].is_object()),
    };
    let shape = match record {
        Some(record) => Shape::Records(parse(record)?),
        None if wanted.is_array() => Shape::Many,
        None => shape_named(words).unwrap_or_default(),
    };
    let description =
        text("description").or(shape_named(words).is_none().then(|| words.to_owned())).unwrap_or_default();
    Ok(Field { name: name.trim().to_owned(), description, css: text("css").or(text("selector")), shape })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_short_form_and_a_json_schema_ask_for_the_same() {
        let short = json!({ "price": "number", "tags": [], "offers": [{ "name": "string" }] });
        let offers =
            json!({ "type": "array", "items": { "type": "object", "properties": { "name": { "type": "string" } } } });
        let long = json!({ "type": "object", "properties": { "price": { "type": "number" }, "tags": { "type": "array" }, "offers": offers } });
        assert_eq!(parse(&short).unwrap(), parse(&long).unwrap());
        assert_eq!(parse(&json!("a, b")).unwrap(), parse(&json!(["a", "b"])).unwrap());
        assert!([json!([]), json!(7), json!("{"), json!([""])].iter().all(|bad| parse(bad).is_err()));
    }
}
