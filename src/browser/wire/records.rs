//! Rewrites the IndexedDB records of a later Playwright's storage state as the pinned driver writes them.

use serde_json::{Value, json};

pub(super) fn for_pinned_driver(databases: &mut Value) {
    let stores = items(Some(databases)).flat_map(|database| items(database.get_mut("stores")));
    for record in stores.flat_map(|store| items(store.get_mut("records"))).filter_map(Value::as_object_mut) {
        // The pinned driver takes a plain null for a value that is absent.
        if record.get("value").is_some_and(Value::is_null) {
            record.shift_remove("value");
            record.entry("valueEncoded").or_insert(json!({ "v": "null" }));
        }
        for field in ["keyEncoded", "valueEncoded"] {
            if let Some(encoded) = record.get_mut(field) {
                *encoded = tagged(encoded.take(), &mut 0);
            }
        }
    }
}

pub(super) fn items(list: Option<&mut Value>) -> impl Iterator<Item = &mut Value> {
    list.and_then(Value::as_array_mut).into_iter().flatten()
}

/// Playwright 1.66 writes a container as a list that opens with its kind. A `ref` counts containers as they open.
fn tagged(value: Value, containers: &mut u64) -> Value {
    let Value::Array(parts) = value else { return value };
    *containers += 1;
    let (id, mut parts) = (*containers, parts.into_iter());
    let kind = parts.next().and_then(|kind| kind.as_str().map(str::to_owned)).unwrap_or_default();
    let parts: Vec<Value> = parts.map(|part| tagged(part, containers)).collect();
    let pairs = parts.chunks(2).map(|pair| json!({ "k": pair[0], "v": pair.get(1) }));
    let content: Value = if kind == "o" || kind == "m" { pairs.collect() } else { parts.into() };
    json!({ kind: content, "id": id })
}
