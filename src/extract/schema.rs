//! Reads the many ways in which callers write down the fields that they want.

use serde_json::{Value, json};

use crate::error::{Error, Result};
use crate::model::text::clip;

const MAX_FIELDS: usize = 60;
const MAX_DEPTH: usize = 24;
const MAX_PARTS: usize = 20_000;
const FORMS: &str = r#"Give names, as in ["price"], or an object, as in {"price":"number","sku":{"css":".sku"},"items":[{"name":"string"}]}."#;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Field {
    pub name: String,
    /// Another wording, tried as a label.
    pub description: String,
    pub css: Option<String>,
    /// Its value is the address of the link that `css` selects.
    pub is_address: bool,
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
    // A tool's list of fields may hold one whole schema.
    let root = schema.as_array().and_then(|items| items.first()).unwrap_or(schema);
    checked(&plain(schema, root, 0, &mut { MAX_PARTS })?)
}

/// Puts definitions in the place of their references, and a type in the place of "it, or null".
fn plain(part: &Value, root: &Value, depth: usize, parts_left: &mut usize) -> Result<Value> {
    *parts_left = parts_left
        .checked_sub(1)
        .filter(|_| depth <= MAX_DEPTH)
        .ok_or_else(|| Error::bad_params("The schema is too large or nested too deeply, or it refers to itself."))?;
    let mut inner = |part| plain(part, root, depth + 1, parts_left);
    let Value::Object(entries) = part else {
        return part.as_array().map_or(Ok(part.clone()), |items| items.iter().map(inner).collect());
    };
    let unknown = |path| Error::bad_params(format!("The schema has no definition {path}."));
    let referred =
        part["$ref"].as_str().map(|path| root.pointer(path.trim_start_matches('#')).ok_or_else(|| unknown(path)));
    let choices = ["anyOf", "oneOf", "allOf"].into_iter().find_map(|key| part[key].as_array());
    let chosen = choices.and_then(|choices| choices.iter().find(|choice| choice["type"] != "null"));
    let mut whole =
        referred.transpose()?.or(chosen).map(&mut inner).transpose()?.filter(Value::is_object).unwrap_or(json!({}));
    for (key, value) in entries {
        match (key.as_str(), value) {
            ("$ref" | "$defs" | "definitions" | "anyOf" | "oneOf" | "allOf", _) => {}
            ("type", Value::Array(types)) if types.len() > 1 && types.contains(&"null".into()) => {
                whole[key] = types.iter().find(|name| *name != "null").cloned().unwrap_or_default();
            }
            _ => whole[key] = inner(value)?,
        }
    }
    Ok(whole)
}

fn checked(schema: &Value) -> Result<Vec<Field>> {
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
            parse(&serde_json::from_str(text).map_err(invalid)?)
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
    if wanted["type"].is_string() && shape_named(words).is_none() && words != "object" {
        let message = format!("The type of `{}` is string, number, integer, boolean or array.", clip(name, 60));
        return Err(Error::bad_params(message));
    }
    let (css, attribute) = (text("css").or(text("selector")), text("attr").or(text("attribute")));
    if attribute.as_ref().is_some_and(|attribute| attribute != "href" || css.is_none()) {
        return Err(Error::bad_params("The one attribute that can be read is `href`, of a field with `css`."));
    }
    let record = match wanted {
        Value::Array(items) if items.len() > 1 => Some(wanted),
        Value::Array(items) => items.first().filter(|item| item.is_object()),
        _ => wanted.get("items").filter(|item| item["properties"].is_object()),
    };
    let shape = match record {
        Some(record) => Shape::Records(checked(record)?),
        None if wanted.is_array() => Shape::Many,
        None => shape_named(words).unwrap_or_default(),
    };
    let description =
        text("description").or(shape_named(words).is_none().then(|| words.to_owned())).unwrap_or_default();
    Ok(Field { name: name.trim().to_owned(), description, css, is_address: attribute.is_some(), shape })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_short_form_and_a_json_schema_ask_for_the_same() {
        let short = json!({ "price": "number", "tags": [], "offers": [{ "name": "string" }] });
        let offers =
            json!({ "type": "array", "items": { "type": "object", "properties": { "name": { "type": "string" } } } });
        let long = json!({ "type": "object", "properties": { "price": { "type": "number" }, "tags": { "type": "array" }, "offers": offers } });
        assert_eq!(parse(&short).unwrap(), parse(&long).unwrap());
        assert_eq!(parse(&json!("a, b")).unwrap(), parse(&json!(["a", "b"])).unwrap());
        let offer = json!({ "type": "object", "properties": { "name": { "type": ["string", "null"] } } });
        let properties = json!({
            "price": { "anyOf": [{ "type": "number" }, { "type": "null" }] },
            "tags": { "type": "array" },
            "offers": { "type": "array", "items": { "$ref": "#/$defs/Offer" } },
        });
        assert_eq!(
            parse(&short).unwrap(),
            parse(&json!({ "$defs": { "Offer": offer }, "properties": properties })).unwrap()
        );
        let unclear = [
            json!({ "$ref": "#" }),
            json!({ "$ref": "#/no" }),
            json!({ "type": "numbr" }),
            json!({ "css": "a", "attr": "id" }),
        ];
        assert!(unclear.iter().all(|bad| parse(&json!({ "a": bad })).is_err()));
        assert!([json!([]), json!(7), json!("{"), json!([""])].iter().all(|bad| parse(bad).is_err()));
    }
}
