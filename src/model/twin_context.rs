//! The stretch of the page that belongs to one of several controls that look alike, and to it alone.

use std::ops::Range;

use super::{Kind, NodeIx, Snapshot};

impl Snapshot {
    /// A control's name, or for a nameless one what its markup suggests.
    pub fn identity_name(&self, ix: NodeIx) -> &str {
        self[ix].identity_name()
    }

    /// The ancestors of a node that hold no other member of its group, nearest first.
    pub fn own_ancestors<'a>(&'a self, ix: NodeIx, group: &[NodeIx]) -> impl Iterator<Item = NodeIx> + 'a {
        let (before, after) = self.neighbours(ix, group);
        self.ancestors(ix).take_while(move |&above| {
            before.is_none_or(|twin| twin < above) && after.is_none_or(|twin| twin >= self.span(above).end)
        })
    }

    /// For twins that share one parent: the stretch between a twin and the next, on the side where the labels are.
    pub fn own_stretch(&self, ix: NodeIx, group: &[NodeIx]) -> Range<NodeIx> {
        let top = self.own_ancestors(ix, group).last().unwrap_or(ix);
        let shared = self.parent(top).map_or(self.all(), |parent| self.inside(parent));
        let (before, after) = self.neighbours(ix, group);
        // What shares a wrapper with a twin is that twin's.
        let wrapper =
            |twin: NodeIx| self.ancestors(twin).take_while(|above| shared.contains(above)).last().unwrap_or(twin);
        let (before, after) = (before.map(wrapper), after.map(wrapper));
        let within = &group
            [group.partition_point(|&twin| twin < shared.start)..group.partition_point(|&twin| twin < shared.end)];
        let is_word = |at: NodeIx| self[at].kind == Kind::Text && self[at].name.chars().any(char::is_alphanumeric);
        let labels_lead = within.first().is_some_and(|&first| (shared.start..first).any(is_word));
        let ends_line = |at: &NodeIx| self[*at].kind == Kind::Break;
        let labels_follow = self.span(top).end < shared.end
            && is_word(self.span(top).end)
            && (top == shared.start || ends_line(&(top - 1)));
        if labels_lead && !labels_follow {
            let start = before.map_or(shared.start, |twin| self.span(twin).end.max(shared.start)).min(top);
            let heading = (start..top).rfind(|&at| self[at].kind == Kind::Heading);
            heading.unwrap_or(start)..top
        } else {
            let start = self.span(top).end;
            start..after.map_or(shared.end, |twin| twin.min(shared.end)).max(start)
        }
    }

    pub(super) fn neighbours(&self, ix: NodeIx, group: &[NodeIx]) -> (Option<NodeIx>, Option<NodeIx>) {
        let before = group[..group.partition_point(|&twin| twin < ix)].last().copied();
        (before, group.get(group.partition_point(|&twin| twin < self.span(ix).end)).copied())
    }
}
