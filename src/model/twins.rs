//! Controls that look alike.

use std::collections::HashMap;

use super::text::shape;
use super::{Kind, Node, NodeIx};

/// A page's controls, grouped by role and by name with its numbers left out.
#[derive(Debug, Default)]
pub struct Twins {
    groups: HashMap<(Box<str>, String), Vec<NodeIx>>,
    /// Nameless drawn switches look alike, whatever their markup calls them.
    pub(super) switches: Vec<NodeIx>,
}

impl Twins {
    pub(super) fn new(nodes: &[Node]) -> Self {
        let mut groups: HashMap<_, Vec<NodeIx>> = HashMap::new();
        for (ix, node) in nodes.iter().enumerate().filter(|(_, node)| node.kind == Kind::Control) {
            groups.entry((node.role.clone(), shape(node.identity_name()))).or_default().push(ix);
        }
        let switches =
            (0..nodes.len()).filter(|&ix| nodes[ix].is_drawn_switch() && nodes[ix].name.is_empty()).collect();
        Self { groups, switches }
    }

    /// The controls whose names have this [`shape`], in page order.
    pub fn group(&self, role: &str, shape: &str) -> &[NodeIx] {
        self.groups.get(&(role.into(), shape.into())).map_or(&[], Vec::as_slice)
    }
}
