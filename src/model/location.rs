//! How a caller names an element: a ref, or a description narrowed until one element fits.

use serde::{Deserialize, Deserializer};
use serde_json::{Map, Value};

use super::Handle;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Location {
    pub handle: Option<Handle>,
    /// An element as the audit and workflows store it.
    pub anchor: Option<Value>,
    /// A region, form or table by its name or landmark role.
    pub container: Option<(&'static str, String)>,
    pub role: Option<String>,
    pub name: Option<String>,
    pub label: Option<String>,
    pub text: Option<String>,
    pub testid: Option<String>,
    pub css: Option<String>,
    pub xpath: Option<String>,
    pub coordinate: Option<Point>,
    pub within: Option<Box<Location>>,
    pub frame: Option<String>,
    pub exact: bool,
    pub nth: Option<Nth>,
}

#[derive(Debug, Clone, Copy, PartialEq, serde::Serialize)]
pub struct Point {
    pub x: f64,
    pub y: f64,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Nth {
    pub role: Option<String>,
    pub index: usize,
}

const KEYS: &str =
    "ref, region, form, table, role, name, label, text, testid, css, xpath, coordinate, within, frame, exact, nth";

impl Location {
    pub fn parse(value: &Value) -> Result<Self, String> {
        match value {
            Value::String(text) if text.trim_start().starts_with('{') => Self::parse(
                &serde_json::from_str(text).map_err(|error| format!("the location is not valid JSON: {error}"))?,
            ),
            Value::String(text) => Ok(parse_handle(text)?.into()),
            Value::Object(fields) => Self::from_fields(fields),
            _ => Err(format!("a location is a ref such as \"e12\", or an object with: {KEYS}")),
        }
    }

    fn from_fields(fields: &Map<String, Value>) -> Result<Self, String> {
        let mut location = Self::default();
        let mut selectors = Vec::new();
        for (key, value) in fields.iter().filter(|(_, value)| !value.is_null() && value.as_str() != Some("")) {
            let text = || match value {
                Value::String(text) => Ok(text.clone()),
                Value::Number(number) => Ok(number.to_string()),
                _ => Err(format!("`{key}` takes text")),
            };
            match key.as_str() {
                "ref" => location.handle = Some(parse_handle(&text()?)?),
                "region" | "form" | "table" => match text()?.parse() {
                    Ok(handle) => location.handle = Some(handle),
                    Err(()) => {
                        let kind = ["region", "form", "table"].into_iter().find(|kind| kind == key);
                        location.container = kind.zip(Some(text()?));
                    }
                },
                "anchor" => location.anchor = Some(value.clone()),
                "role" => location.role = Some(text()?.trim().to_lowercase()),
                "name" => location.name = Some(text()?),
                "label" => location.label = Some(text()?),
                "text" => location.text = Some(text()?),
                "testid" => location.testid = Some(text()?),
                "css" => location.css = Some(text()?),
                "xpath" => location.xpath = Some(text()?),
                "coordinate" => location.coordinate = Some(parse_point(&unquote(value))?),
                "within" => location.within = Some(Box::new(Self::parse(value)?)),
                "frame" => location.frame = Some(text()?),
                "exact" => location.exact = unquote(value).as_bool().ok_or("`exact` takes true or false")?,
                "nth" => location.nth = Some(parse_nth(&unquote(value))?),
                _ => return Err(format!("a location has no `{}`; it takes: {KEYS}", super::text::clip(key, 40))),
            }
            if !["role", "within", "frame", "exact", "nth"].contains(&key.as_str()) {
                selectors.push(key.as_str());
            }
        }
        let has_role = location.role.is_some() || location.nth.as_ref().is_some_and(|nth| nth.role.is_some());
        match selectors.as_slice() {
            [] if !has_role && location.frame.is_none() => Err(format!("the location names nothing; it takes: {KEYS}")),
            [first, second, ..] => {
                Err(format!("a location takes `{first}` or `{second}`, not both; narrow it with `within`"))
            }
            _ => Ok(location),
        }
    }

    /// Whether only the browser can say which elements this means.
    pub fn needs_query(&self) -> bool {
        self.css.is_some() || self.xpath.is_some() || self.testid.is_some() || self.coordinate.is_some()
    }
}

impl From<Handle> for Location {
    fn from(handle: Handle) -> Self {
        Self { handle: Some(handle), ..Self::default() }
    }
}

fn parse_handle(text: &str) -> Result<Handle, String> {
    let shown = super::text::clip(text, 40);
    text.parse().map_err(|()| format!(r#"{shown:?} is not a ref such as "e12"; to describe an element, pass {{"name":…}}, {{"text":…}} or {{"css":…}}"#))
}

/// Models often send a number, a boolean or an object as its JSON text.
fn unquote(value: &Value) -> Value {
    value.as_str().and_then(|text| serde_json::from_str(&text.to_lowercase()).ok()).unwrap_or_else(|| value.clone())
}

fn parse_point(value: &Value) -> Result<Point, String> {
    let axis = |name: &str, index: usize| unquote(value.get(name).or(value.get(index))?).as_f64();
    let (x, y) = axis("x", 0).zip(axis("y", 1)).ok_or("`coordinate` takes {x, y} in pixels of the viewport")?;
    Ok(Point { x, y })
}

fn parse_nth(value: &Value) -> Result<Nth, String> {
    let index =
        unquote(value.get("index").unwrap_or(value)).as_u64().ok_or("`nth` takes a number from 0, or {role, index}")?;
    Ok(Nth { role: value.get("role").and_then(Value::as_str).map(str::to_lowercase), index: index as usize })
}

impl<'de> Deserialize<'de> for Location {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::parse(&Value::deserialize(deserializer)?).map_err(serde::de::Error::custom)
    }
}

/// Declared as a string, because several clients reject type unions; objects are accepted all the same.
impl schemars::JsonSchema for Location {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> std::borrow::Cow<'static, str> {
        "Location".into()
    }

    fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        schemars::json_schema!({ "type": "string" })
    }
}
