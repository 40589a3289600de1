//! The handles that one tab has given out, and which nodes of a snapshot they mean.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use parking_lot::Mutex;

use super::anchor::Anchor;
use super::context::{self, GroupKey, Surroundings};
use super::ladder::{self, Miss, Sighting};
use crate::model::{Handle, HandleKind, Kind, NodeIx, Snapshot};

/// The oldest refs of a page that never navigates are forgotten beyond this.
const MAX_REFS: usize = 20_000;

/// A session's next numbers. Handles are never reused, in any of its tabs.
#[derive(Debug, Default)]
pub struct Counters([AtomicU32; HandleKind::ALL.len()]);

pub struct RefTable {
    counters: Arc<Counters>,
    document: String,
    entries: BTreeMap<Handle, Entry>,
    by_group: HashMap<GroupKey, Vec<Handle>>,
    had_twins: HashSet<GroupKey>,
}

struct Entry {
    anchor: Anchor,
    last: Sighting,
    /// Its menu has closed. The next to open may be another row's, with the same items.
    has_closed: bool,
}

/// One snapshot's share of a [`RefTable`]: which of its nodes have which handles.
pub struct Refs {
    table: Arc<Mutex<RefTable>>,
    pub surroundings: Surroundings,
    bound: Mutex<Bound>,
}

#[derive(Default)]
struct Bound {
    handles: HashMap<NodeIx, Handle>,
    groups: HashSet<GroupKey>,
}

impl RefTable {
    pub fn new(counters: Arc<Counters>) -> Self {
        Self {
            counters,
            document: String::new(),
            entries: BTreeMap::new(),
            by_group: HashMap::new(),
            had_twins: HashSet::new(),
        }
    }

    fn forget_oldest(&mut self) {
        let oldest: Vec<Handle> = HandleKind::ALL
            .into_iter()
            .flat_map(|kind| {
                let of_kind: Vec<Handle> = self.entries.keys().copied().filter(|handle| handle.kind == kind).collect();
                let half = of_kind.len() / 2;
                of_kind.into_iter().take(half)
            })
            .collect();
        oldest.iter().for_each(|handle| drop(self.entries.remove(handle)));
        self.by_group.retain(|_, handles| {
            handles.retain(|handle| self.entries.contains_key(handle));
            !handles.is_empty()
        });
        self.had_twins.retain(|key| self.by_group.contains_key(key));
    }
}

impl Refs {
    /// For the tab's newest snapshot. A new document voids every earlier ref.
    pub fn new(table: Arc<Mutex<RefTable>>, snapshot: &Snapshot) -> Self {
        let mut held = table.lock();
        if held.document != snapshot.document {
            *held = RefTable { document: snapshot.document.clone(), ..RefTable::new(held.counters.clone()) };
        }
        drop(held);
        Self { table, surroundings: Surroundings::default(), bound: Mutex::default() }
    }

    /// The node's handle: the one that it had before if it is the same element, else a new one.
    pub fn name(&self, snapshot: &Snapshot, ix: NodeIx) -> Handle {
        if let Some(handle) = self.known(snapshot, ix) {
            return handle;
        }
        let key = context::key_of(snapshot, ix);
        let anchor = self.anchor(snapshot, ix);
        let mut table = self.table.lock();
        if table.entries.len() >= MAX_REFS {
            table.forget_oldest();
        }
        let kind = HandleKind::of(&snapshot[ix]);
        let handle = Handle { kind, number: table.counters.0[kind as usize].fetch_add(1, Ordering::Relaxed) + 1 };
        if self.surroundings.group(snapshot, &key).nodes.len() > 1 {
            table.had_twins.insert(key.clone());
        }
        table
            .entries
            .insert(handle, Entry { anchor, has_closed: false, last: Sighting::of(snapshot, &self.surroundings, ix) });
        table.by_group.entry(key).or_default().push(handle);
        self.bound.lock().handles.insert(ix, handle);
        handle
    }

    pub fn anchor(&self, snapshot: &Snapshot, ix: NodeIx) -> Anchor {
        let had_twins = self.table.lock().had_twins.contains(&context::key_of(snapshot, ix));
        Anchor::of(snapshot, &self.surroundings, ix, had_twins)
    }

    /// The handle that an earlier read gave this element, if it still holds.
    fn known(&self, snapshot: &Snapshot, ix: NodeIx) -> Option<Handle> {
        if let Some(handle) = self.shown(ix) {
            return Some(handle);
        }
        let key = context::key_of(snapshot, ix);
        let earlier = self.table.lock().by_group.get(&key).cloned().unwrap_or_default();
        if self.bound.lock().groups.insert(key) {
            for handle in earlier.into_iter().rev() {
                let _ = self.resolve(snapshot, handle);
            }
        }
        self.shown(ix)
    }

    /// The handle that this snapshot's node has been given so far, without looking further.
    pub fn shown(&self, ix: NodeIx) -> Option<Handle> {
        self.bound.lock().handles.get(&ix).copied()
    }

    /// Carries every ref over to this snapshot, so that a later delta can tell which ones were lost.
    pub fn carry_over(&self, snapshot: &Snapshot) {
        let handles: Vec<Handle> = self.table.lock().entries.keys().rev().copied().take(3000).collect();
        handles.into_iter().for_each(|handle| drop(self.resolve(snapshot, handle)));
    }

    pub fn resolve(&self, snapshot: &Snapshot, handle: Handle) -> Result<NodeIx, Miss> {
        let mut table = self.table.lock();
        let was_given =
            handle.number > 0 && handle.number <= table.counters.0[handle.kind as usize].load(Ordering::Relaxed);
        let entry = table.entries.get_mut(&handle).ok_or(if was_given { Miss::Navigated } else { Miss::Unknown })?;
        let found = match entry.has_closed {
            true => Err(Miss::Gone),
            false => ladder::climb(&entry.anchor, Some(&entry.last), snapshot, &self.surroundings),
        };
        entry.has_closed = found == Err(Miss::Gone) && entry.anchor.role.starts_with("menuitem");
        let ix = found?;
        entry.last = Sighting::of(snapshot, &self.surroundings, ix);
        let group = self.surroundings.group(snapshot, &entry.anchor.key());
        let gained_twins = group.nodes.len() > 1 && entry.anchor.row.is_empty() && entry.anchor.sections.is_empty();
        let was_edited = group.member(snapshot, ix).is_some_and(|member| {
            !entry.anchor.fits_exactly(member, super::phrase::Phrase::admits)
                && entry.anchor.missing_pieces(member) != Some(0)
        });
        if (gained_twins || was_edited) && snapshot[ix].kind == Kind::Control && !entry.anchor.indistinct {
            entry.anchor = Anchor::of(snapshot, &self.surroundings, ix, true);
        }
        self.bound.lock().handles.entry(ix).or_insert(handle);
        Ok(ix)
    }

    /// How many element refs the session has given out.
    pub fn elements_named(&self) -> u32 {
        self.table.lock().counters.0[HandleKind::Element as usize].load(Ordering::Relaxed)
    }

    /// What a ref was given for, to say what was lost.
    pub fn anchor_of(&self, handle: Handle) -> Option<Anchor> {
        self.table.lock().entries.get(&handle).map(|entry| entry.anchor.clone())
    }
}
