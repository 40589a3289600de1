//! Whether another DOM node with an element's content is that element redrawn, or a twin that has taken its looks.

use super::anchor::Anchor;
use super::context::Group;
use super::sighting::{Sighting, values_around};
use crate::model::{NodeIx, Snapshot};

/// The element that a ref means, given the `successor` that its content leads to; or else what is in its place.
pub(super) fn check(
    anchor: &Anchor,
    last: &Sighting,
    took_input: bool,
    snapshot: &Snapshot,
    group: &Group,
    successor: NodeIx,
) -> Result<NodeIx, NodeIx> {
    if group.nodes.len() < last.count && was_renumbered(anchor, last, snapshot, group, successor) {
        return Err(successor);
    }
    // When the empty cell at the end is filled, a new one is added after it, and looks just as it did.
    let live = snapshot.by_id(last.element).filter(|&ix| group.member(snapshot, ix).is_some());
    let in_its_place = live.or(group.nodes.get(last.position).copied()).filter(|&ix| ix != successor);
    let Some((ix, member)) = in_its_place.and_then(|ix| Some((ix, group.member(snapshot, ix)?))) else {
        return Ok(successor);
    };
    if group.nodes.len() <= last.count || !anchor.name.admits(&member.name) {
        return Ok(successor);
    }
    let holds_values = |ix| last.values.is_some() && values_around(snapshot, group, ix) == last.values;
    let kept_values = holds_values(ix) && !holds_values(successor);
    let has_grown = !anchor.row.is_empty() && anchor.missing_pieces(member) == Some(0);
    let was_added_after = last.position + 1 == last.count && group.position(successor) >= last.count;
    if live.is_some() && (kept_values || has_grown && took_input) {
        Ok(ix)
    } else if kept_values || was_added_after && (has_grown || took_input) {
        Err(ix)
    } else {
        Ok(successor)
    }
}

/// A row that is known only by its number, in a list that still counts without a gap though it has lost a row.
fn was_renumbered(anchor: &Anchor, last: &Sighting, snapshot: &Snapshot, group: &Group, successor: NodeIx) -> bool {
    let Some(first) = anchor.counts_from(last.position) else { return false };
    let ends_the_count = |&ix: &NodeIx| {
        let number = (group.nodes.len() - 1 + first).to_string();
        let row = group.member(snapshot, ix).and_then(|member| member.row());
        row.is_some_and(|row| row.text.iter().flat_map(|piece| &piece.tokens).any(|token| token.text == number))
    };
    group.position(successor) == last.position && group.nodes.last().is_some_and(ends_the_count)
}

/// The one row without text, if it is where it was among as many rows: nothing happened but a redraw.
pub(super) fn only_blank(last: &Sighting, snapshot: &Snapshot, group: &Group) -> Option<NodeIx> {
    if !last.is_blank || group.nodes.len() != last.count {
        return None;
    }
    let is_blank = |ix: &&NodeIx| {
        group.member(snapshot, **ix).and_then(|member| member.row()).is_some_and(|row| row.text.is_empty())
    };
    let mut blank = group.nodes.iter().filter(is_blank);
    blank.next().copied().filter(|&ix| group.position(ix) == last.position && blank.next().is_none())
}
