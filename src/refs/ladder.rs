//! The ref ladder: finds an anchored element in a later snapshot, or says why it will not.
//!
//! 1. Its own DOM node, with the same content.
//! 2. The one element with exactly that content.
//! 3. The one element with that content but for counters.
//! 4. Its own DOM node, with content added, or with one piece edited while its twins stood still.
//!
//! Position is no rung, and rungs 2 and 3 never lead to a twin that is new.
//!
//! A number that names a row (`#12`, `order 5`, or all that tells it apart) is no counter, and nor is a duration among
//! choices that stand side by side. A ref is stale for good once its menu or dialog closes or its row is deleted, and so
//! is one in a detail pane that shows another record: the next element like it may be another record's.

use super::anchor::Anchor;
use super::context::{Group, Member, Surroundings};
use super::phrase::Phrase;
use super::sighting::{Sighting, frame_document, twins_digest, values_around};
use super::{subject, succession};
use crate::model::{Kind, NodeIx, Snapshot};

const MAX_REORDERED: usize = 200;

#[derive(Debug, Clone, PartialEq)]
pub enum Miss {
    /// No such ref was given out for this tab.
    Unknown,
    Navigated,
    Gone,
    /// Its node now belongs to another row.
    Recycled(NodeIx),
    Renamed(NodeIx),
    Ambiguous(Vec<NodeIx>),
}

impl Anchor {
    /// Finds the element by content alone, as a replay must.
    pub fn find(&self, snapshot: &Snapshot, surroundings: &Surroundings) -> Result<NodeIx, Miss> {
        let exact = climb(self, None, false, snapshot, surroundings);
        if exact != Err(Miss::Gone) {
            return exact;
        }
        // A redesign reorders and adds to a row, and a row's data changes between runs.
        let group = surroundings.group(snapshot, &self.key());
        let namesakes = group.members(snapshot, &self.name);
        let those = |fits: &dyn Fn(&Member) -> bool| {
            let found: Vec<NodeIx> = namesakes.iter().filter(|(_, member)| fits(member)).map(|(ix, _)| *ix).collect();
            (!found.is_empty()).then_some(found)
        };
        let lacking = |most| those(&|member| self.missing_pieces(member).is_some_and(|missing| missing <= most));
        let redivided = || those(&|member| self.has_same_words(member));
        match lacking(0).or_else(redivided).or_else(|| lacking(self.spare_pieces())).unwrap_or_default()[..] {
            [] => Err(Miss::Gone),
            [only] => Ok(only),
            ref several => Err(Miss::Ambiguous(several.to_vec())),
        }
    }
}

/// `took_input` says that the last action was in the element's row.
pub(super) fn climb(
    anchor: &Anchor,
    last: Option<&Sighting>,
    took_input: bool,
    snapshot: &Snapshot,
    surroundings: &Surroundings,
) -> Result<NodeIx, Miss> {
    let live = last.and_then(|last| snapshot.by_id(last.element));
    let group = surroundings.group(snapshot, &anchor.key());
    let found = match live {
        // A landmark, table or frame is a place rather than a record: its content may change freely.
        Some(ix) if is_place(snapshot, ix) && snapshot[ix].shown_role() == anchor.role => ix,
        _ => match (among(anchor, last, live, snapshot, &group), last) {
            (Ok(found), Some(last)) if Some(found) != live => {
                succession::check(anchor, last, took_input, snapshot, &group, found).map_err(Miss::Recycled)?
            }
            (Err(miss @ Miss::Ambiguous(_)), Some(last)) if live.is_none() => {
                succession::only_blank(last, snapshot, &group).ok_or(miss)?
            }
            (found, _) => found?,
        },
    };
    let found = match last.and_then(|last| moved_to(last, snapshot, &group, found)) {
        Some(twin) if Some(twin) == live => twin,
        Some(_) if !took_input => return Err(Miss::Recycled(found)),
        _ => found,
    };
    match last {
        Some(last) if last.frame_document != frame_document(snapshot, found) || !last.is_same_view(snapshot, found) => {
            Err(Miss::Navigated)
        }
        Some(Sighting { subject: Some(title), .. }) if !subject::is_shown(snapshot, found, title) => {
            Err(Miss::Recycled(found))
        }
        _ => Ok(found),
    }
}

/// The twin that now holds what this element's fields held: panels numbered by their place were reordered.
fn moved_to(last: &Sighting, snapshot: &Snapshot, group: &Group, found: NodeIx) -> Option<NodeIx> {
    let holds = |ix: NodeIx| values_around(snapshot, group, ix) == last.values;
    if last.values.is_none() || !(2..=MAX_REORDERED).contains(&group.nodes.len()) || holds(found) {
        return None;
    }
    let mut holders = group.nodes.iter().copied().filter(|&twin| holds(twin));
    holders.next().filter(|_| holders.next().is_none())
}

fn among(
    anchor: &Anchor,
    last: Option<&Sighting>,
    live: Option<NodeIx>,
    snapshot: &Snapshot,
    group: &Group,
) -> Result<NodeIx, Miss> {
    let live_member = live.and_then(|ix| group.member(snapshot, ix));
    if let (Some(ix), Some(member)) = (live, live_member)
        && anchor.fits_exactly(member, Phrase::equals)
    {
        return Ok(ix);
    }
    let in_frame = |ix: NodeIx| last.is_none_or(|last| last.frame_document == frame_document(snapshot, ix));
    let namesakes = group.members(snapshot, &anchor.name);
    let fitting = |same| -> Vec<NodeIx> {
        namesakes
            .iter()
            .filter(|(ix, member)| in_frame(*ix) && anchor.fits_exactly(member, same))
            .map(|(ix, _)| *ix)
            .collect()
    };
    let renamed = live.filter(|_| live_member.is_none_or(|member| !anchor.name.admits(&member.name)));
    let twins_stood_still = || last.zip(live).is_some_and(|(last, ix)| last.twins == twins_digest(snapshot, group, ix));
    let alike = fitting(Phrase::admits);
    // Without a row to go by, another element of the old name is no successor to one that was renamed.
    let has_successor = !anchor.indistinct && (renamed.is_none() || !anchor.row.is_empty());
    if has_successor && let [only] = fitting(Phrase::equals)[..] {
        return Ok(only);
    }
    match (&alike[..], live) {
        (&[only], _) if has_successor => return Ok(only),
        (_, Some(ix)) if alike.contains(&ix) && !anchor.indistinct && twins_stood_still() => return Ok(ix),
        _ => {}
    }
    if let Some(ix) = renamed {
        return Err(Miss::Renamed(ix));
    }
    if !alike.is_empty() && (alike.len() > 1 || anchor.indistinct) {
        return Err(Miss::Ambiguous(alike));
    }
    let (ix, member) = live.zip(live_member).ok_or(Miss::Gone)?;
    let in_dialog = snapshot.enclosing(ix, |above| above.is_dialog()).is_some();
    let no_twin_fits = || {
        namesakes
            .iter()
            .all(|&(twin, other)| twin == ix || anchor.missing_pieces(other).is_none_or(|missing| missing > 1))
    };
    match anchor.missing_pieces(member) {
        Some(0) if twins_stood_still() || no_twin_fits() => Ok(ix),
        Some(1) if !in_dialog && twins_stood_still() && no_twin_fits() => Ok(ix),
        _ => Err(Miss::Recycled(ix)),
    }
}

fn is_place(snapshot: &Snapshot, ix: NodeIx) -> bool {
    let node = &snapshot[ix];
    matches!(node.kind, Kind::Region | Kind::Table | Kind::Frame)
        || node.kind != Kind::Control && node.has(crate::model::Flags::SCROLLS)
}
