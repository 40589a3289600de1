//! Reads the form in which `driver-js/src/isolated/snapshot/packing.ts` writes a snapshot's nodes.

use bitflags::bitflags;
use serde::de::Error;
use serde::{Deserialize, Deserializer};

use super::node::Extra;
use super::{Flags, Kind, Node};

const KIND_BITS: u32 = (1 << 5) - 1;
/// Above this bit, a head says by how many levels the node lies above a child of the node before it.
pub(crate) const RISE_SHIFT: u32 = 11;
/// The one ASCII control character that JSON does not escape.
pub(crate) const SEPARATOR: char = '\x7f';

bitflags! {
    /// Which fields a node has. They lie in its head, above its kind.
    #[derive(Clone, Copy)]
    pub(crate) struct Has: u32 {
        const NAME = 1 << 5;
        const ID = 1 << 6;
        const FLAGS = 1 << 7;
        const ROLE = 1 << 8;
        const VALUE = 1 << 9;
        const EXTRA = 1 << 10;
    }
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) struct Packed {
    /// For each node its head, then its id and flags if it has them.
    numbers: Vec<i32>,
    /// The nodes' names, roles and values, with a separator between them.
    texts: String,
    #[cfg_attr(test, ts(type = "Partial<Extra>[]"))]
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
        let has = Has::from_bits_truncate(head);
        let depth = nodes.last().map_or(0, |last| last.depth + 1).checked_sub(head >> RISE_SHIFT);
        let step = field(&mut numbers, has.contains(Has::ID))?;
        last_id = last_id.wrapping_add_signed(step.unwrap_or(0));
        nodes.push(Node {
            kind: Kind::try_from((head & KIND_BITS) as u8)?,
            depth: depth.ok_or("a node lies above the root")?,
            name: field(&mut texts, has.contains(Has::NAME))?.unwrap_or_default(),
            id: if step.is_some() { last_id } else { 0 },
            flags: Flags(field(&mut numbers, has.contains(Has::FLAGS))?.unwrap_or(0).cast_unsigned()),
            role: field(&mut texts, has.contains(Has::ROLE))?.unwrap_or_default(),
            value: field(&mut texts, has.contains(Has::VALUE))?,
            extra: field(&mut extras, has.contains(Has::EXTRA))?,
        });
    }
    Ok(nodes)
}

fn field<T>(values: &mut impl Iterator<Item = T>, is_there: bool) -> Result<Option<T>, &'static str> {
    is_there.then(|| values.next().ok_or("a node lacks a field that its head announces")).transpose()
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn head(kind: Kind, has: Has) -> u32 {
        kind as u32 | has.bits()
    }

    fn read(numbers: Value, texts: &str) -> Result<Vec<Node>, String> {
        nodes(json!({ "numbers": numbers, "texts": texts, "extras": [] })).map_err(|error| error.to_string())
    }

    #[test]
    fn depths_and_ids_are_counted_from_the_node_before() {
        let (row, link) = (head(Kind::Row, Has::ID), head(Kind::Control, Has::NAME | Has::ID | Has::ROLE | Has::VALUE));
        let (text_beside, next_row) = (Has::NAME.bits() | 1 << RISE_SHIFT, row | 2 << RISE_SHIFT);
        let nodes = read(json!([row, 7, link, -2, text_beside, next_row, 4]), "Anvil\x7flink\x7f\x7fsold").unwrap();
        let shape: Vec<_> = nodes.iter().map(|node| (node.kind, node.depth, node.id, &*node.name)).collect();
        let expected =
            [(Kind::Row, 0, 7, ""), (Kind::Control, 1, 5, "Anvil"), (Kind::Text, 1, 0, "sold"), (Kind::Row, 0, 9, "")];
        assert_eq!(shape, expected);
        assert_eq!((nodes[1].value.as_deref(), nodes[2].value.as_deref()), (Some(""), None));
    }

    #[test]
    fn a_broken_list_is_refused_with_its_cause() {
        assert!(read(json!([Has::NAME.bits(), Has::NAME.bits()]), "one").unwrap_err().contains("lacks a field"));
        assert!(read(json!([1 << RISE_SHIFT]), "").unwrap_err().contains("above the root"));
        assert!(read(json!([KIND_BITS]), "").unwrap_err().contains("unknown kind"));
    }
}
