//! A snapshot of a tab, with its refs and its lines.

use std::mem::take;
use std::sync::OnceLock;

use crate::model::{Handle, NodeIx, Snapshot};
use crate::refs::Refs;
use crate::render::delta::{self, Delta, Side};
use crate::render::{Layout, describe};
use crate::runtime::memory;

/// Some megabytes, in as many allocations as there are texts.
const LARGE_READING_NODES: usize = 20_000;

pub struct Reading {
    pub snapshot: Snapshot,
    pub refs: Refs,
    layout: OnceLock<Layout>,
}

impl Reading {
    pub(in crate::session) fn new(snapshot: Snapshot, refs: Refs) -> Self {
        Self { snapshot, refs, layout: OnceLock::new() }
    }

    pub fn layout(&self) -> &Layout {
        self.layout.get_or_init(|| Layout::of_page(&self.snapshot))
    }

    /// The node's ref, minted if it has none.
    pub fn name(&self, ix: NodeIx) -> Handle {
        self.refs.name(&self.snapshot, ix)
    }

    /// `e12 button "Remove" (Anvil)`
    pub fn line(&self, ix: NodeIx) -> String {
        format!("{} {}", self.name(ix), describe::node(&self.snapshot, ix))
    }

    pub fn digest(&self) -> u64 {
        delta::digest(&self.snapshot, self.layout())
    }

    pub fn changes_since(&self, earlier: &Self, budget: usize) -> Delta {
        self.refs.note_shown();
        self.beside(earlier, |old, new| delta::between(old, new, budget, &mut |ix| self.name(ix)))
    }

    pub(crate) fn beside<T>(&self, earlier: &Self, compare: impl FnOnce(&Side, &Side) -> T) -> T {
        let old = Side { snapshot: &earlier.snapshot, layout: earlier.layout(), known: &|ix| earlier.refs.shown(ix) };
        let new = Side { snapshot: &self.snapshot, layout: self.layout(), known: &|ix| self.refs.shown(ix) };
        compare(&old, &new)
    }
}

impl Drop for Reading {
    fn drop(&mut self) {
        if self.snapshot.nodes.len() >= LARGE_READING_NODES {
            memory::discard((take(&mut self.snapshot), take(&mut self.refs.surroundings), self.layout.take()));
        }
    }
}
