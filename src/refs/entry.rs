//! One ref's life: what it was given for, where that was last seen, and when it may no longer come back.

use super::anchor::Anchor;
use super::context::Surroundings;
use super::ladder::{self, Miss};
use super::phrase::Phrase;
use super::sighting::{Dialog, Sighting};
use crate::model::{Flags, Kind, NodeIx, Snapshot};

pub(super) struct Entry {
    pub anchor: Anchor,
    last: Sighting,
    state: State,
    /// The last input went to its row.
    pub took_input: bool,
    /// Its row's Delete was pressed, so a row like it that comes later is another.
    pub is_being_removed: bool,
}

#[derive(Clone, Copy)]
enum State {
    Present,
    Missing(Absence),
    /// Its menu or dialog has closed, or its row was deleted. The next may be another record's, with the same controls.
    Retired,
}

#[derive(Clone, Copy)]
pub(super) struct Absence {
    /// The number of the first snapshot without it.
    pub since: u64,
    /// It was only hidden: its node has stood for nothing else.
    pub was_hidden: bool,
}

/// The newest snapshot of a tab, and what led to it.
pub(super) struct Look<'a> {
    pub snapshot: &'a Snapshot,
    pub surroundings: &'a Surroundings,
    pub number: u64,
    /// The last input went to the page itself, not to a dialog or a popup.
    pub input_was_outside: bool,
}

impl Entry {
    pub fn new(anchor: Anchor, last: Sighting) -> Self {
        Self { anchor, last, state: State::Present, took_input: false, is_being_removed: false }
    }

    /// The first snapshot without it. 0 if it is gone for good.
    pub fn missing_since(&self) -> Option<u64> {
        match self.state {
            State::Present => None,
            State::Missing(absence) => Some(absence.since),
            State::Retired => Some(0),
        }
    }

    /// It is no longer followed, so the closing of its dialog or the end of its deletion would not be seen.
    pub fn leave_off(&mut self) {
        if self.last.dialog.is_some() || self.is_being_removed {
            self.state = State::Retired;
        }
    }

    /// Finds it in an earlier snapshot, which says nothing about what has become of it.
    pub fn find(&self, snapshot: &Snapshot, surroundings: &Surroundings) -> Result<NodeIx, Miss> {
        match self.state {
            State::Retired => Err(Miss::Gone),
            _ => ladder::climb(&self.anchor, Some(&self.last), self.took_input, snapshot, surroundings),
        }
    }

    /// Follows it into the newest snapshot. With the node comes the absence that this ends, if any.
    pub fn follow(&mut self, look: &Look) -> Result<(NodeIx, Option<Absence>), Miss> {
        let Look { snapshot, surroundings, .. } = *look;
        let found = self.find(snapshot, surroundings).and_then(|ix| {
            let now = Sighting::of(snapshot, surroundings, ix);
            if self.is_another(&now, look) { Err(Miss::Recycled(ix)) } else { Ok((ix, now)) }
        });
        let (ix, now) = found.inspect_err(|miss| self.lose(miss, look))?;
        let absence = match std::mem::replace(&mut self.state, State::Present) {
            State::Missing(absence) => {
                Some(Absence { was_hidden: absence.was_hidden && now.element == self.last.element, ..absence })
            }
            _ => None,
        };
        let earlier = std::mem::replace(&mut self.last, now);
        self.last.subject = earlier.subject.or(self.last.subject.take());
        let group = surroundings.group(snapshot, &self.anchor.key());
        let gained_twins = group.nodes.len() > 1 && self.anchor.row.is_empty() && self.anchor.sections.is_empty();
        let was_edited = group.member(snapshot, ix).is_some_and(|member| {
            !self.anchor.fits_exactly(member, Phrase::admits) && self.anchor.missing_pieces(member) != Some(0)
        });
        // Left as it was, the anchor would go on fitting a new twin better than its own row.
        let was_copied = || {
            let fits =
                |twin| group.member(snapshot, twin).is_some_and(|it| self.anchor.fits_exactly(it, Phrase::equals));
            !fits(ix) && group.nodes.iter().skip(self.last.position + 1).take(2).any(|&twin| fits(twin))
        };
        let may_change = !self.anchor.indistinct || self.anchor.row.is_empty() && !self.last.is_blank;
        if snapshot[ix].kind == Kind::Control && may_change && (gained_twins || was_edited || was_copied()) {
            self.anchor = Anchor::of(snapshot, surroundings, ix, true);
        }
        Ok((ix, absence))
    }

    /// Whether an element that fits the anchor belongs to another record all the same.
    fn is_another(&self, now: &Sighting, look: &Look) -> bool {
        let was_missing = matches!(self.state, State::Missing(_));
        let in_other_dialog = |(was, is): (&Dialog, &Dialog)| {
            was.was_replaced_by(is, look.input_was_outside) || was_missing && was.element != is.element
        };
        let is_dialog_itself = now.dialog.as_ref().is_some_and(|dialog| dialog.element == now.element);
        match (&self.last.dialog, &now.dialog) {
            _ if is_dialog_itself && now.element == self.last.element => false,
            (Some(was), Some(is)) if in_other_dialog((was, is)) => true,
            _ => {
                was_missing && self.anchor.row.is_empty() && self.anchor.role != "link" && !self.last.is_same_form(now)
            }
        }
    }

    fn lose(&mut self, miss: &Miss, look: &Look) {
        let snapshot = look.snapshot;
        // A modal dialog may hide the row or the dialog that opened it.
        let is_covered = || snapshot.all().any(|at| snapshot[at].has(Flags::MODAL));
        let has_closed = |dialog: &Dialog| snapshot.by_id(dialog.element).is_none() && !is_covered();
        let was_hidden = *miss == Miss::Gone || *miss == Miss::Navigated;
        self.state = match self.state {
            State::Retired => State::Retired,
            _ if *miss == Miss::Gone && self.anchor.role.starts_with("menuitem") => State::Retired,
            _ if self.last.dialog.as_ref().is_some_and(has_closed) => State::Retired,
            _ if self.is_being_removed && !is_covered() => State::Retired,
            State::Missing(absence) => {
                State::Missing(Absence { was_hidden: absence.was_hidden && was_hidden, ..absence })
            }
            State::Present => State::Missing(Absence { since: look.number, was_hidden }),
        };
    }
}
