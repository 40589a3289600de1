//! Reads the form in which `driver-js/src/isolated/snapshot/packing.ts` writes a snapshot's nodes.

use serde::de::Error;
use serde::{Deserialize, Deserializer};

use super::node::Extra;
use super::{Flags, Kind, Node};

const KIND_BITS: u32 = (1 << 5) - 1;
const HAS_NAME: u32 = 1 << 5;
const HAS_ID: u32 = 1 << 6;
const HAS_FLAGS: u32 = 1 << 7;
const HAS_ROLE: u32 = 1 << 8;
const HAS_VALUE: u32 = 1 << 9;
const HAS_EXTRA: u32 = 1 << 10;
const RISE_SHIFT: u32 = 11;
const SEPARATOR: char = '\x7f';

#[derive(Deserialize)]
struct Packed {
    numbers: Vec<i32>,
    texts: String,
    extras: Vec<Extra>,
}

pub(super) fn nodes<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Node>, D::Error> {
    unpack(Packed::deserialize(deserializer)?).map_err(D::Error::custom)
}

fn unpack(packed: Packed) -> Result<Vec<Node>, &'static str> {
    let mut numbers = packed.numbers.into_iter();
    let mut texts = packed.texts.split(SEPARATOR).map(Box::from);
    let mut extras = packed.extras.into_iter().map(Box::new);
    let mut nodes: Vec<Node> = Vec::new();
    let mut last_id = 0u32;
    while let Some(head) = numbers.next().map(i32::cast_unsigned) {
        let depth = nodes.last().map_or(0, |last| last.depth + 1).checked_sub(head >> RISE_SHIFT);
        let step = field(&mut numbers, head & HAS_ID)?;
        last_id = last_id.wrapping_add_signed(step.unwrap_or(0));
        nodes.push(Node {
            kind: Kind::try_from((head & KIND_BITS) as u8)?,
            depth: depth.ok_or("a node lies above the root")?,
            name: field(&mut texts, head & HAS_NAME)?.unwrap_or_default(),
            id: if step.is_some() { last_id } else { 0 },
            flags: Flags(field(&mut numbers, head & HAS_FLAGS)?.unwrap_or(0).cast_unsigned()),
            role: field(&mut texts, head & HAS_ROLE)?.unwrap_or_default(),
            value: field(&mut texts, head & HAS_VALUE)?,
            extra: field(&mut extras, head & HAS_EXTRA)?,
        });
    }
    Ok(nodes)
}

fn field<T>(values: &mut impl Iterator<Item = T>, bit: u32) -> Result<Option<T>, &'static str> {
    (bit != 0).then(|| values.next().ok_or("a node lacks a field that its head announces")).transpose()
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn read(numbers: Value, texts: &str) -> Result<Vec<Node>, String> {
        nodes(json!({ "numbers": numbers, "texts": texts, "extras": [] })).map_err(|error| error.to_string())
    }

    #[test]
    fn depths_and_ids_are_counted_from_the_node_before() {
        let (row, link) = (Kind::Row as u32 | HAS_ID, Kind::Control as u32 | HAS_NAME | HAS_ID | HAS_ROLE | HAS_VALUE);
        let (text_beside, next_row) = (HAS_NAME | 1 << RISE_SHIFT, row | 2 << RISE_SHIFT);
        let nodes = read(json!([row, 7, link, -2, text_beside, next_row, 4]), "Anvil\x7flink\x7f\x7fsold").unwrap();
        let shape: Vec<_> = nodes.iter().map(|node| (node.kind, node.depth, node.id, &*node.name)).collect();
        let expected =
            [(Kind::Row, 0, 7, ""), (Kind::Control, 1, 5, "Anvil"), (Kind::Text, 1, 0, "sold"), (Kind::Row, 0, 9, "")];
        assert_eq!(shape, expected);
        assert_eq!((nodes[1].value.as_deref(), nodes[2].value.as_deref()), (Some(""), None));
    }

    #[test]
    fn a_broken_list_is_refused_with_its_cause() {
        assert!(read(json!([HAS_NAME, HAS_NAME]), "one").unwrap_err().contains("lacks a field"));
        assert!(read(json!([1 << RISE_SHIFT]), "").unwrap_err().contains("above the root"));
        assert!(read(json!([KIND_BITS]), "").unwrap_err().contains("unknown kind"));
    }
}
