//! Compares what a page holds with what a step expects.

use serde_json::Value;
use url::Url;

use crate::error::{Error, Result};
use crate::interaction::Element;
use crate::model::text::fold;
use crate::model::{Flags, Kind, UrlPattern};
use crate::workflow::file::parameters::as_text;

/// True or false, a list of choices, or a text.
pub fn value_of(element: &Element) -> Result<Value> {
    let (node, snapshot) = (element.node(), &element.reading.snapshot);
    Ok(match () {
        () if node.has(Flags::SECRET) => {
            return Err(Error::bad_params("A secret field's value is never read.").page_text(element.line()));
        }
        () if node.is_checkable() => node.has(Flags::CHECKED).into(),
        () if !node.extra().chosen.is_empty() => node.extra().chosen.clone().into(),
        () if node.is_field() && (node.value.is_some() || !snapshot.has_content(element.ix)) => {
            node.value.as_deref().unwrap_or_default().into()
        }
        () if node.kind == Kind::Control && !snapshot.has_content(element.ix) => (*node.name).into(),
        () => snapshot.text(snapshot.span(element.ix), usize::MAX).into(),
    })
}

/// Only the amount of white space, and the order of several choices, may differ.
pub fn holds(held: &Value, wanted: &Value) -> bool {
    let words = |value: &Value| as_text(value).split_whitespace().collect::<Vec<_>>().join(" ");
    let choices = |value: &Value| {
        let mut all: Vec<String> = match value {
            Value::Array(items) => items.iter().map(words).collect(),
            one => words(one).split(", ").filter(|it| !it.is_empty()).map(str::to_owned).collect(),
        };
        all.sort_unstable();
        all
    };
    match held {
        Value::Bool(_) => fold(&words(wanted)) == words(held),
        _ if held.is_array() || wanted.is_array() => choices(held) == choices(wanted),
        _ => words(held) == words(wanted),
    }
}

/// A pattern with a `?` is about the query too, and a whole address about the origin too.
pub fn is_at(url: &Url, prefix: &str, pattern: &str) -> bool {
    let start = if pattern.contains("://") && !pattern.starts_with('/') {
        url::Position::BeforeScheme
    } else {
        url::Position::BeforePath
    };
    let end = if pattern.contains('?') { url::Position::AfterQuery } else { url::Position::AfterPath };
    let path = percent_encoding::percent_decode_str(&url[start..end]).decode_utf8_lossy();
    let pattern = percent_encoding::percent_decode_str(pattern).decode_utf8_lossy();
    UrlPattern::whole(prefix, &pattern).matches(&path)
}
