//! The stretch of the page that belongs to one of several controls that look alike, and to it alone.

use std::ops::Range;

use super::text::{clip, shape};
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

    fn neighbours(&self, ix: NodeIx, group: &[NodeIx]) -> (Option<NodeIx>, Option<NodeIx>) {
        let before = group[..group.partition_point(|&twin| twin < ix)].last().copied();
        (before, group.get(group.partition_point(|&twin| twin < self.span(ix).end)).copied())
    }

    /// A few words that tell a control from others of the same name, if there are any such.
    pub fn twin_label(&self, ix: NodeIx) -> Option<String> {
        let node = &self[ix];
        let group = self.twins().group(&node.role, &shape(self.identity_name(ix)));
        let position = group.partition_point(|&twin| twin < ix);
        let near = &group[position.saturating_sub(20)..group.len().min(position + 20)];
        let confusable = |&twin: &NodeIx| {
            twin != ix && self[twin].name == node.name && !(node.is_link() && self[twin].value == node.value)
        };
        let unlabelled_field = node.is_field() && node.name.is_empty();
        if !unlabelled_field && !near.iter().any(confusable) {
            return None;
        }
        let is_words = |at: &NodeIx| self[*at].kind == Kind::Text && self[*at].name.chars().any(char::is_alphabetic);
        let in_row =
            || self.ancestors(ix).take(3).any(|above| self[above].kind == Kind::Row && self.cells(above).count() > 2);
        if let Some(caption) =
            (ix.saturating_sub(4)..ix).rev().take_while(|&at| self[at].kind != Kind::Control).find(is_words)
            && unlabelled_field
            && !node.is_checkable()
            && !in_row()
        {
            return Some(clip(self[caption].name.trim(), 40).into_owned());
        }
        let own = if group.len() > 1 { self.own_ancestors(ix, group).last() } else { self.parent(ix) };
        if let Some(region) =
            own.filter(|&own| self[own].is_furniture() || self[own].is_dialog() || self[own].kind == Kind::Frame)
        {
            let region = &self[region];
            return Some(clip(if region.name.is_empty() { &region.role } else { &region.name }, 40).into_owned());
        }
        let row = self.own_ancestors(ix, group).find(|&above| matches!(self[above].kind, Kind::Row | Kind::Item));
        let label = row
            .into_iter()
            .chain(own.filter(|&own| self.span(own).len() < 200))
            .find_map(|scope| self.leading_words(self.span(scope), ix))
            .or_else(|| {
                Some(self.own_stretch(ix, group))
                    .filter(|beside| beside.len() < 16)
                    .and_then(|beside| self.leading_words(beside, ix))
            })
            .or_else(|| self.heading_over(ix).map(|heading| self[heading].name.to_string()))?;
        (label != *node.name).then(|| clip(&label, 40).into_owned())
    }

    /// The heading of a range, or else its first text up to the first piece with a word in it.
    fn leading_words(&self, range: Range<NodeIx>, control: NodeIx) -> Option<String> {
        let near = range.start..range.end.min(range.start + 60);
        if let Some(heading) =
            near.clone().find(|&at| self[at].kind == Kind::Heading && self[at].name != self[control].name)
        {
            return Some(self[heading].name.to_string());
        }
        let mut label = String::new();
        for at in near.filter(|at| !self.span(control).contains(at)) {
            let node = &self[at];
            let words = self.own_words(at).trim();
            let is_label = node.kind == Kind::Text
                || node.is_link()
                || &*node.role == "clickable" && !node.name.is_empty()
                || node.is_field()
                || at < control && node.has(super::Flags::EXPANDED);
            if is_label && words.chars().any(char::is_alphanumeric) && words != &*self[control].name {
                super::text::push_words(&mut label, " ");
                super::text::push_words(&mut label, &clip(words, 60));
                if label.chars().filter(|c| c.is_alphabetic()).count() > 1 {
                    break;
                }
            }
        }
        (!label.is_empty()).then_some(label)
    }
}
