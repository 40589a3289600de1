//! The ref ladder: finds an anchored element in a later snapshot, or says why it will not.
//!
//! 1. Its own DOM node, with the same content.
//! 2. The one element with exactly that content.
//! 3. The one element with that content but for counters.
//! 4. Its own DOM node, with content added, or with one piece edited while its twins stood still.
//!
//! Position is no rung.

use std::hash::{DefaultHasher, Hash, Hasher};

use super::anchor::Anchor;
use super::context::{self, Group, Member, Surroundings};
use super::phrase::Phrase;
use crate::model::{Kind, NodeIx, Snapshot};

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

/// Where an element was last seen.
#[derive(Debug, Clone)]
pub(super) struct Sighting {
    pub element: u32,
    frame_document: u32,
    route: String,
    heading: String,
    twins: u64,
}

impl Sighting {
    pub fn of(snapshot: &Snapshot, surroundings: &Surroundings, ix: NodeIx) -> Self {
        let group = surroundings.group(snapshot, &context::key_of(snapshot, ix));
        Self {
            element: snapshot[ix].id,
            frame_document: frame_document(snapshot, ix),
            route: route(&snapshot.url).to_owned(),
            heading: heading(snapshot, ix),
            twins: twins_digest(snapshot, &group, ix),
        }
    }

    /// A single-page application can show a look-alike page without loading a new document.
    fn is_same_view(&self, snapshot: &Snapshot, ix: NodeIx) -> bool {
        let now = route(&snapshot.url);
        if now == self.route || snapshot.enclosing(ix, |above| above.is_furniture()).is_some() {
            return true;
        }
        let is_live = snapshot[ix].id == self.element;
        let same_path = now.split('?').next() == self.route.split('?').next();
        let same_heading = heading(snapshot, ix) == self.heading;
        if same_path { same_heading || is_live && snapshot[ix].is_field() } else { is_live && same_heading }
    }
}

impl Anchor {
    /// Finds the element by content alone, as a replay must.
    pub fn find(&self, snapshot: &Snapshot, surroundings: &Surroundings) -> Result<NodeIx, Miss> {
        let exact = climb(self, None, snapshot, surroundings);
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

pub(super) fn climb(
    anchor: &Anchor,
    last: Option<&Sighting>,
    snapshot: &Snapshot,
    surroundings: &Surroundings,
) -> Result<NodeIx, Miss> {
    let live = last.and_then(|last| snapshot.by_id(last.element));
    let group = surroundings.group(snapshot, &anchor.key());
    let found = match live {
        // A landmark, table or frame is a place rather than a record: its content may change freely.
        Some(ix) if is_place(snapshot, ix) && snapshot[ix].shown_role() == anchor.role => ix,
        _ => among(anchor, last, live, snapshot, &group)?,
    };
    match last {
        Some(last) if last.frame_document != frame_document(snapshot, found) || !last.is_same_view(snapshot, found) => {
            Err(Miss::Navigated)
        }
        _ => Ok(found),
    }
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

fn frame_document(snapshot: &Snapshot, ix: NodeIx) -> u32 {
    snapshot.enclosing(ix, |above| above.kind == Kind::Frame).map_or(0, |frame| snapshot[frame].extra().document)
}

fn heading(snapshot: &Snapshot, ix: NodeIx) -> String {
    snapshot.heading_over(ix).map(|heading| snapshot[heading].name.to_string()).unwrap_or_default()
}

/// The address without a fragment, unless the fragment is a route.
fn route(url: &str) -> &str {
    match url.split_once('#') {
        Some((page, fragment)) if !fragment.starts_with(['/', '!']) => page,
        _ => url,
    }
}

/// Sums up the nodes and words of an element's nearest twins. Recycling a list changes it; editing one row does not.
fn twins_digest(snapshot: &Snapshot, group: &Group, ix: NodeIx) -> u64 {
    let position = group.nodes.partition_point(|&twin| twin < ix);
    let mut hasher = DefaultHasher::new();
    group.nodes.len().hash(&mut hasher);
    for &twin in
        group.nodes[position.saturating_sub(8)..group.nodes.len().min(position + 9)].iter().filter(|&&twin| twin != ix)
    {
        snapshot[twin].id.hash(&mut hasher);
        let row = group.member(snapshot, twin).and_then(|member| member.row());
        row.into_iter()
            .flat_map(|row| &row.text)
            .flat_map(|piece| piece.fixed())
            .for_each(|word| word.hash(&mut hasher));
    }
    hasher.finish()
}
