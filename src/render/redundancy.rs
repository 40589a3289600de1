//! Marks the lines that repeat what a line beside them says.

use super::line::{Line, LineKind};
use crate::model::Snapshot;
use crate::model::text::shape;

/// A label beside its field, and a picture's link beside the same link in words, say nothing twice.
pub(super) fn mark(snapshot: &Snapshot, lines: &mut [Line]) {
    for index in 0..lines.len() {
        let line = &lines[index];
        let node = &snapshot[line.node];
        let mut beside = [index.wrapping_sub(1), index + 1]
            .into_iter()
            .filter_map(|at| lines.get(at))
            .filter(|other| other.is_control())
            .map(|other| &snapshot[other.node]);
        let is_group = |other: &&Line| other.kind == LineKind::Group;
        let group = [index.wrapping_sub(1), index + 1].into_iter().find_map(|at| lines.get(at).filter(is_group));
        let names_landmark = || {
            line.parent
                .map(|parent| &snapshot[lines[parent as usize].node])
                .is_some_and(|region| region.is_furniture() && *region.name == line.text)
        };
        let redundant = match line.kind {
            LineKind::Heading(_) => names_landmark(),
            LineKind::Group => lines
                .get(index + 1)
                .is_some_and(|next| matches!(next.kind, LineKind::Heading(_)) && *node.name == next.text),
            LineKind::Picture => {
                node.name.is_empty() && &*node.role == "img" || beside.any(|other| other.name == node.name)
            }
            LineKind::Text if group.is_some_and(|group| *snapshot[group.node].name == line.text) => true,
            LineKind::Text if lines.get(index + 1).is_some_and(|next| is_caption_of(snapshot, line, next)) => true,
            LineKind::Text if line.text.len() <= 125 => beside.filter(|other| other.is_field()).any(|other| {
                let text = line.text.replace(" | ", " ");
                other.name.len().abs_diff(text.len()) < 4
                    && other.name.contains(text.trim_end_matches([':', '*', ' ']))
                    && !shape(&other.name).is_empty()
            }),
            LineKind::Control if node.is_link() && node.name.is_empty() => {
                beside.any(|other| !other.name.is_empty() && other.value == node.value)
            }
            _ => false,
        };
        lines[index].redundant |= redundant;
    }
}

/// A field without a label has the words before it in its own line.
fn is_caption_of(snapshot: &Snapshot, text: &Line, next: &Line) -> bool {
    let node = &snapshot[next.node];
    next.kind == LineKind::Control
        && node.name.is_empty()
        && (node.is_field() || node.is_drawn_switch())
        && snapshot.twin_label(next.node).is_some_and(|label| label == text.text)
}
