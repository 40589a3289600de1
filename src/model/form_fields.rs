//! The `fields` argument, in each way that it is written.

use serde_json::{Map, Value};

use super::{Handle, Location};

/// One entry for each field: {"City": "Oslo"} is read as labels and their values.
pub fn spelled_out(given: Vec<Map<String, Value>>) -> Vec<Map<String, Value>> {
    let has_value =
        |field: &Map<String, Value>| ["value", "secret_ref", "checked"].iter().any(|key| field.contains_key(*key));
    let by_label = |(label, value): (String, Value)| {
        let key = if label.parse::<Handle>().is_ok() { "ref" } else { "label" };
        Map::from_iter([(key.to_owned(), label.into()), ("value".to_owned(), value)])
    };
    let is_plain = |field: &Map<String, Value>| {
        !has_value(field)
            && Location::parse(&field.clone().into()).is_err()
            && !field.contains_key("ref")
            && !field.contains_key("location")
    };
    given
        .into_iter()
        .flat_map(|field| if is_plain(&field) { field.into_iter().map(by_label).collect() } else { vec![field] })
        .collect()
}
