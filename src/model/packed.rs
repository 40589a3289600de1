//! Reads the flat array in which `driver-js/src/packing.ts` writes a snapshot's nodes.

use std::fmt;

use serde::Deserializer;
use serde::de::{Deserialize, Error, SeqAccess, Visitor};

use super::{Kind, Node};

const KIND_BITS: u32 = (1 << 5) - 1;
const HAS_NAME: u32 = 1 << 5;
const HAS_ID: u32 = 1 << 6;
const HAS_FLAGS: u32 = 1 << 7;
const HAS_ROLE: u32 = 1 << 8;
const HAS_VALUE: u32 = 1 << 9;
const HAS_EXTRA: u32 = 1 << 10;
const RISE_SHIFT: u32 = 11;

pub(super) fn nodes<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Node>, D::Error> {
    deserializer.deserialize_seq(Unpacker)
}

struct Unpacker;

impl<'de> Visitor<'de> for Unpacker {
    type Value = Vec<Node>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an array of packed nodes")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut packed: A) -> Result<Vec<Node>, A::Error> {
        let mut nodes: Vec<Node> = Vec::new();
        let mut last_id = 0u32;
        while let Some(head) = packed.next_element::<u32>()? {
            let kind = Kind::try_from((head & KIND_BITS) as u8).map_err(A::Error::custom)?;
            let depth = nodes.last().map_or(0, |last| last.depth + 1).checked_sub(head >> RISE_SHIFT);
            let depth = depth.ok_or_else(|| A::Error::custom("a node lies above the root"))?;
            let name = field(&mut packed, head & HAS_NAME)?.unwrap_or_default();
            let step: Option<i32> = field(&mut packed, head & HAS_ID)?;
            last_id = last_id.wrapping_add_signed(step.unwrap_or(0));
            nodes.push(Node {
                kind,
                depth,
                name,
                id: if step.is_some() { last_id } else { 0 },
                flags: field(&mut packed, head & HAS_FLAGS)?.unwrap_or_default(),
                role: field(&mut packed, head & HAS_ROLE)?.unwrap_or_default(),
                value: field(&mut packed, head & HAS_VALUE)?,
                extra: field(&mut packed, head & HAS_EXTRA)?,
            });
        }
        Ok(nodes)
    }
}

fn field<'de, T: Deserialize<'de>, A: SeqAccess<'de>>(packed: &mut A, bit: u32) -> Result<Option<T>, A::Error> {
    if bit == 0 {
        return Ok(None);
    }
    packed.next_element()?.map(Some).ok_or_else(|| A::Error::custom("a node lacks a field that its head announces"))
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn unpack(packed: Value) -> Result<Vec<Node>, String> {
        nodes(packed).map_err(|error| error.to_string())
    }

    #[test]
    fn depths_and_ids_are_counted_from_the_node_before() {
        let (row, link) = (Kind::Row as u32 | HAS_ID, Kind::Control as u32 | HAS_NAME | HAS_ID | HAS_ROLE | HAS_VALUE);
        let (text_beside, next_row) = (HAS_NAME | 1 << RISE_SHIFT, row | 2 << RISE_SHIFT);
        let nodes = unpack(json!([row, 7, link, "Anvil", -2, "link", "", text_beside, "sold", next_row, 4])).unwrap();
        let shape: Vec<_> = nodes.iter().map(|node| (node.kind, node.depth, node.id, &*node.name)).collect();
        let expected =
            [(Kind::Row, 0, 7, ""), (Kind::Control, 1, 5, "Anvil"), (Kind::Text, 1, 0, "sold"), (Kind::Row, 0, 9, "")];
        assert_eq!(shape, expected);
        assert_eq!((nodes[1].value.as_deref(), nodes[2].value.as_deref()), (Some(""), None));
    }

    #[test]
    fn a_broken_array_is_refused_with_its_cause() {
        assert!(unpack(json!([HAS_NAME])).unwrap_err().contains("lacks a field"));
        assert!(unpack(json!([1 << RISE_SHIFT])).unwrap_err().contains("above the root"));
        assert!(unpack(json!([KIND_BITS])).unwrap_err().contains("unknown kind"));
    }
}
