//! The handles that one tab has given out, and which nodes of a snapshot they mean.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use parking_lot::Mutex;

use super::anchor::{self, Anchor};
use super::context::{self, GroupKey, Surroundings};
use super::entry::{Entry, Look};
use super::ladder::Miss;
use super::phrase::Phrase;
use super::sighting::Sighting;
use crate::model::{Handle, HandleKind, Node, NodeIx, Snapshot};

/// The oldest refs of a page that never navigates are forgotten beyond this.
const MAX_REFS: usize = 20_000;
/// Each snapshot looks for this many of the refs that are missing. An older one is looked for only when it is used.
const MAX_AWAITED: usize = 200;
/// Of the refs that are no longer looked for, the older half is forgotten beyond this. Each takes about 2 kB.
const MAX_LEFT_OFF: usize = 4000;
const MAX_CARRIED: usize = 3000;

/// A session's next numbers. Handles are never reused, in any of its tabs.
#[derive(Debug, Default)]
pub struct Counters([AtomicU32; HandleKind::ALL.len()]);

pub struct RefTable {
    counters: Arc<Counters>,
    document: String,
    entries: BTreeMap<Handle, Entry>,
    /// Those that are on the page or may soon be back, as one set and by their twins.
    followed: BTreeSet<Handle>,
    by_group: HashMap<GroupKey, Vec<Handle>>,
    /// Those in the row that the last input went to.
    took_input: Vec<Handle>,
    had_twins: HashSet<GroupKey>,
    /// Refs that were shown as gone, each with the ref that its element got when it came back.
    renumbered: BTreeMap<Handle, Handle>,
    /// The numbers of the newest snapshot, and of the newest that a result has shown.
    newest: u64,
    shown: u64,
    input_was_outside: bool,
}

/// One snapshot's share of a [`RefTable`]: which of its nodes have which handles.
pub struct Refs {
    table: Arc<Mutex<RefTable>>,
    pub surroundings: Surroundings,
    bound: Mutex<Bound>,
    number: u64,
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
            followed: BTreeSet::new(),
            by_group: HashMap::new(),
            took_input: Vec::new(),
            had_twins: HashSet::new(),
            renumbered: BTreeMap::new(),
            newest: 0,
            shown: 0,
            input_was_outside: false,
        }
    }

    fn next_handle(&self, kind: HandleKind) -> Handle {
        Handle { kind, number: self.counters.0[kind as usize].fetch_add(1, Ordering::Relaxed) + 1 }
    }

    fn current(&self, handle: Handle) -> Handle {
        std::iter::successors(Some(handle), |old| self.renumbered.get(old).copied()).last().unwrap_or(handle)
    }

    /// The old ref goes on working, but is never shown again.
    fn renumber(&mut self, old: Handle) -> Handle {
        let Some(entry) = self.entries.remove(&old) else { return old };
        let new = self.next_handle(old.kind);
        let group = self.by_group.entry(entry.anchor.key()).or_default();
        group.retain(|handle| *handle != old);
        group.push(new);
        self.followed.remove(&old);
        self.followed.insert(new);
        self.took_input.extend(entry.took_input.then_some(new));
        self.entries.insert(new, entry);
        self.renumbered.insert(old, new);
        if self.renumbered.len() > MAX_REFS {
            self.renumbered.pop_first();
        }
        new
    }

    fn leave_off_the_long_gone(&mut self) {
        let since = |handle: &Handle| Some((self.entries.get(handle)?.missing_since()?, *handle));
        let mut missing: Vec<(u64, Handle)> = self.followed.iter().filter_map(since).collect();
        missing.sort_unstable();
        // Whatever went last may be back at once, however much it was: the page behind a dialog, or another tab of it.
        let latest = missing.last().map(|(since, _)| *since);
        let excess = missing.len().saturating_sub(MAX_AWAITED);
        for (_, handle) in missing.into_iter().take(excess).filter(|(since, _)| Some(*since) != latest) {
            let Some(entry) = self.entries.get_mut(&handle) else { continue };
            entry.leave_off();
            self.followed.remove(&handle);
            self.by_group.get_mut(&entry.anchor.key()).into_iter().for_each(|group| group.retain(|it| *it != handle));
        }
        if self.entries.len() > self.followed.len() + MAX_LEFT_OFF {
            self.forget_older_half(self.entries.keys().copied().filter(|it| !self.followed.contains(it)).collect());
        }
    }

    /// `handles` are in order. Each kind has numbers of its own.
    fn forget_older_half(&mut self, handles: Vec<Handle>) {
        let oldest: Vec<Handle> = HandleKind::ALL
            .into_iter()
            .flat_map(|kind| {
                let of_kind: Vec<Handle> = handles.iter().copied().filter(|handle| handle.kind == kind).collect();
                let half = of_kind.len() / 2;
                of_kind.into_iter().take(half)
            })
            .collect();
        oldest.iter().for_each(|handle| drop(self.entries.remove(handle)));
        self.followed.retain(|handle| self.entries.contains_key(handle));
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
            *held = RefTable {
                document: snapshot.document.clone(),
                newest: held.newest,
                ..RefTable::new(held.counters.clone())
            };
        }
        held.newest += 1;
        let number = held.newest;
        drop(held);
        Self { table, surroundings: Surroundings::default(), bound: Mutex::default(), number }
    }

    /// The node's handle: the one that it had before if it is the same element, else a new one.
    pub fn name(&self, snapshot: &Snapshot, ix: NodeIx) -> Handle {
        if let Some(handle) = self.known(snapshot, ix) {
            return handle;
        }
        let handle = self.table.lock().next_handle(HandleKind::of(&snapshot[ix]));
        self.give(snapshot, ix, handle);
        handle
    }

    /// Gives a node a new ref, or one that an earlier document's like element had.
    pub(crate) fn give(&self, snapshot: &Snapshot, ix: NodeIx, handle: Handle) {
        let key = context::key_of(snapshot, ix);
        let anchor = self.anchor(snapshot, ix);
        let mut table = self.table.lock();
        if table.entries.len() >= MAX_REFS {
            let all = table.entries.keys().copied().collect();
            table.forget_older_half(all);
        }
        if self.surroundings.group(snapshot, &key).nodes.len() > 1 {
            table.had_twins.insert(key.clone());
        }
        table.entries.insert(handle, Entry::new(anchor, Sighting::of(snapshot, &self.surroundings, ix)));
        table.followed.insert(handle);
        table.by_group.entry(key).or_default().push(handle);
        self.bound.lock().handles.insert(ix, handle);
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
        let handles: Vec<Handle> = self.table.lock().followed.iter().rev().copied().take(MAX_CARRIED).collect();
        let mut returned: Vec<(NodeIx, Handle)> = Vec::new();
        for handle in handles {
            if let Ok((ix, true)) = self.follow(snapshot, handle) {
                returned.push((ix, handle));
            }
        }
        returned.sort_unstable();
        for (ix, old) in returned {
            if self.shown(ix) == Some(old) {
                let new = self.table.lock().renumber(old);
                self.bound.lock().handles.insert(ix, new);
            }
        }
        self.table.lock().leave_off_the_long_gone();
    }

    pub fn resolve(&self, snapshot: &Snapshot, handle: Handle) -> Result<NodeIx, Miss> {
        self.follow(snapshot, handle).map(|(ix, _)| ix)
    }

    /// The node, and whether it is back after a result that showed the page without it.
    fn follow(&self, snapshot: &Snapshot, handle: Handle) -> Result<(NodeIx, bool), Miss> {
        let mut table = self.table.lock();
        let was_given =
            handle.number > 0 && handle.number <= table.counters.0[handle.kind as usize].load(Ordering::Relaxed);
        let (handle, is_newest, shown) = (table.current(handle), table.newest == self.number, table.shown);
        let surroundings = &self.surroundings;
        let look = Look { snapshot, surroundings, number: self.number, input_was_outside: table.input_was_outside };
        let entry = table.entries.get_mut(&handle).ok_or(if was_given { Miss::Navigated } else { Miss::Unknown })?;
        let (ix, absence) = if is_newest { entry.follow(&look)? } else { (entry.find(snapshot, surroundings)?, None) };
        if absence.is_some() && !table.followed.contains(&handle) {
            let key = table.entries[&handle].anchor.key();
            table.followed.insert(handle);
            table.by_group.entry(key).or_default().push(handle);
        }
        self.bound.lock().handles.entry(ix).or_insert(handle);
        Ok((ix, absence.is_some_and(|absence| !absence.was_hidden && absence.since <= shown)))
    }

    /// A result shows this snapshot, so whoever reads it knows which refs are gone.
    pub(crate) fn note_shown(&self) {
        let mut table = self.table.lock();
        table.shown = table.shown.max(self.number);
    }

    /// Input is about to go to this node, which explains what happens to its row next.
    pub(crate) fn note_input(&self, snapshot: &Snapshot, ix: NodeIx, presses: bool) {
        let group = self.surroundings.group(snapshot, &context::key_of(snapshot, ix));
        let row = group.member(snapshot, ix).and_then(|member| member.row()?.node).unwrap_or(ix);
        let removes = presses && !snapshot[ix].is_field() && anchor::removes(&Phrase::new(snapshot.identity_name(ix)));
        let in_row: Vec<Handle> = snapshot.span(row).take(400).filter_map(|at| self.shown(at)).collect();
        let is_popup = |node: &Node| node.is_dialog() || matches!(&*node.role, "listbox" | "menu");
        let mut table = self.table.lock();
        table.input_was_outside = snapshot.enclosing(ix, is_popup).is_none();
        for handle in std::mem::replace(&mut table.took_input, in_row.clone()) {
            table.entries.entry(handle).and_modify(|entry| entry.took_input = false);
        }
        for handle in in_row {
            if let Some(entry) = table.entries.get_mut(&handle) {
                entry.took_input = true;
                entry.is_being_removed |= removes && !entry.anchor.row.is_empty();
            }
        }
    }

    /// How many element refs the session has given out.
    pub fn elements_named(&self) -> u32 {
        self.table.lock().counters.0[HandleKind::Element as usize].load(Ordering::Relaxed)
    }

    /// What a ref was given for, to say what was lost.
    pub fn anchor_of(&self, handle: Handle) -> Option<Anchor> {
        let table = self.table.lock();
        table.entries.get(&table.current(handle)).map(|entry| entry.anchor.clone())
    }
}
