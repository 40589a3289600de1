//! A page, or a part of it, as the lines that a read chooses from.

use std::ops::Range;

use super::flow;
use super::line::Line;
use crate::model::{NodeIx, Snapshot};

#[derive(Debug, Default)]
pub struct Layout {
    pub(super) lines: Vec<Line>,
}

impl Layout {
    pub fn of_page(snapshot: &Snapshot) -> Self {
        Self::of_part(snapshot, snapshot.all())
    }

    pub(crate) fn prose_links(&self) -> impl Iterator<Item = NodeIx> {
        self.lines.iter().filter(|line| line.kind == super::line::LineKind::ProseLink).map(|line| line.node)
    }

    pub fn of_part(snapshot: &Snapshot, part: Range<NodeIx>) -> Self {
        Self { lines: flow::lines(snapshot, part) }
    }

    /// For one of this layout's own lines.
    pub(super) fn index_of(&self, line: &Line) -> usize {
        (std::ptr::from_ref(line).addr() - self.lines.as_ptr().addr()) / size_of::<Line>()
    }

    /// The lines of a part, given the line that opens it.
    pub(super) fn lines_of(&self, snapshot: &Snapshot, first: usize) -> Range<usize> {
        let end = snapshot.part(self.lines[first].node).end;
        first..first + 1 + self.lines[first + 1..].partition_point(|line| line.node < end)
    }
}
