//! What an element is, in terms that outlast its DOM node: role, name, and the content that tells it from its twins.

use std::borrow::Borrow;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::context::{self, Group, GroupKey, Member, Row, Surroundings};
use super::phrase::{Phrase, Sort, Token};
use crate::model::{Kind, NodeIx, Snapshot};

/// Even the only button of its name is bound to its surroundings when it removes something.
const REMOVAL_WORDS: [&str; 16] = [
    "delete",
    "remove",
    "discard",
    "revoke",
    "archive",
    "trash",
    "erase",
    "löschen",
    "entfernen",
    "supprimer",
    "eliminar",
    "excluir",
    "удалить",
    "削除",
    "删除",
    "삭제",
];

const PAGING_WORDS: [&str; 6] = ["next", "previous", "prev", "newer", "older", "today"];

pub(crate) fn removes(name: &Phrase) -> bool {
    name.words().any(|word| REMOVAL_WORDS.iter().any(|removal| word.starts_with(removal)))
}

/// Whether it is a pager's button, which is there to change the title beside it. An arrow is no word.
pub(super) fn pages(name: &Phrase) -> bool {
    let written = String::from(name.clone());
    let is_arrow = !written.is_empty() && written.chars().all(|c| "<>‹›«»←→◀▶❮❯ ".contains(c));
    is_arrow || name.words().any(|word| PAGING_WORDS.contains(&word)) && !removes(name)
}

/// The stored form, in audit records and workflows, has `{}` for each number that is free to change.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Anchor {
    #[serde(deserialize_with = "in_any_case")]
    pub role: String,
    #[serde(default)]
    pub name: Phrase,
    /// The text of its row or card.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub row: Vec<Phrase>,
    /// The row's field values, other buttons and addresses, where its text is not enough.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub details: Vec<Phrase>,
    /// The headings and labels above it, nearest first, where its row is not enough.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub sections: Vec<Phrase>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub frames: Vec<String>,
    /// The first piece of `row` with words told it from every twin, so the rest may change between runs.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub by_first: bool,
    /// Nothing tells it from a twin, so only its own DOM node will do.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub indistinct: bool,
}

fn in_any_case<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    String::deserialize(deserializer).map(|role| role.trim().to_lowercase())
}

impl Anchor {
    /// `had_twins` says that this page has shown others like it, though it may be the only one now.
    pub fn of(snapshot: &Snapshot, surroundings: &Surroundings, ix: NodeIx, had_twins: bool) -> Self {
        let key = context::key_of(snapshot, ix);
        let group = surroundings.group(snapshot, &key);
        let (frames, role, _) = key;
        let mut anchor = Self { role, frames, name: Phrase::new(&context::name_of(snapshot, ix)), ..Self::default() };
        let has_words = anchor.name.has_words();
        anchor
            .name
            .tokens
            .iter_mut()
            .filter(|token| !has_words || token.sort == Sort::Amount)
            .for_each(|token| token.free = false);
        match group.member(snapshot, ix) {
            Some(member) if group.nodes.len() > 1 => anchor.among_twins(snapshot, &group, ix, member),
            Some(member) if snapshot[ix].kind == Kind::Control => anchor.alone(snapshot, ix, member, had_twins),
            _ => anchor,
        }
    }

    fn alone(mut self, snapshot: &Snapshot, ix: NodeIx, member: &Member, had_twins: bool) -> Self {
        let removes = removes(&self.name);
        // A wizard's bare "Next" sends the step that it stands in.
        let turns_page = pages(&self.name) && !self.name.words().eq(["next"]);
        let is_bound_button = &*snapshot[ix].role == "button" && !turns_page;
        let dialog = snapshot.enclosing(ix, |above| above.is_dialog()).filter(|_| is_bound_button);
        let nearest = || member.rows.iter().find(|row| !row.text.is_empty() && (had_twins || row.node.is_some()));
        let row = member
            .row()
            .or_else(|| dialog.and(member.rows.last()))
            .or_else(|| nearest().filter(|_| removes || had_twins));
        self.row = row.map(|row| copied(&row.text)).unwrap_or_default();
        if removes && self.row.is_empty() {
            self.sections = copied(&member.sections);
        }
        // A detail pane shows one record after another under the same buttons.
        let is_pane = |above: NodeIx| {
            snapshot.all().any(|at| !snapshot.span(above).contains(&at) && snapshot[at].kind == Kind::Control)
        };
        let pane = snapshot.heading_over(ix).and_then(|heading| snapshot.ancestors(ix).find(|&above| above < heading));
        if self.row.is_empty() && self.sections.is_empty() && is_bound_button && pane.is_some_and(is_pane) {
            self.sections.extend(member.sections.first().map(|nearest| Phrase::clone(nearest)));
        }
        if had_twins || removes {
            self.tokens().find(|token| token.sort == Sort::Labelled).into_iter().for_each(|token| token.free = false);
        }
        self
    }

    /// Takes in more of the surroundings, and fixes more numbers, until no twin fits.
    fn among_twins(self, snapshot: &Snapshot, group: &Group, ix: NodeIx, member: &Member) -> Self {
        let position = group.position(ix);
        let row = member.row();
        let mut anchor = Self { row: row.map(|row| copied(&row.text)).unwrap_or_default(), ..self };
        if member.has_more {
            anchor.sections = copied(&member.sections);
        }
        // Side by side, "Snooze 10m" and "Snooze 1h" are choices, and the words before the first belong to both.
        if row.is_some_and(|row| row.node.is_none()) {
            anchor.name.tokens.iter_mut().for_each(|token| token.free &= token.sort != Sort::Running);
        }
        let twins = |name: &Phrase| group.members(snapshot, name).into_iter().filter(|(twin, _)| *twin != ix);
        let mut rivals: Vec<&Member> = twins(&anchor.name).map(|(_, twin)| twin).collect();
        let is_place = |token: &Token| {
            token.sort == Sort::Bare
                && token.text.parse().is_ok_and(|number: usize| number == position || number == position + 1)
        };
        for step in 0..5 {
            match step {
                1 => anchor.details = row.map(|row| copied(&row.details)).unwrap_or_default(),
                2 => anchor.sections = copied(&member.sections),
                _ => {}
            }
            let before = rivals.len();
            rivals.retain(|twin| anchor.fits_exactly(twin, Phrase::admits));
            if !rivals.is_empty() || anchor.row.is_empty() {
                anchor
                    .tokens()
                    .find(|token| token.sort == Sort::Labelled)
                    .into_iter()
                    .for_each(|token| token.free = false);
            }
            let in_name = anchor.name.tokens.len();
            loop {
                rivals.retain(|twin| anchor.fits_exactly(twin, Phrase::admits));
                let may_fix = |(index, token): &(usize, &mut Token)| {
                    // A row's number changes when the rows are sorted, so it counts only where nothing else does.
                    token.free
                        && (step >= 3 || token.sort != Sort::Running)
                        && (step == 4 || *index < in_name || !is_place(token))
                };
                match anchor.tokens().enumerate().find(may_fix) {
                    Some((_, token)) if !rivals.is_empty() => token.free = false,
                    _ => break,
                }
            }
            if rivals.is_empty() {
                let lead = anchor.row.iter().find(|piece| piece.has_words());
                let shares_lead = |twin: &Member| {
                    twin.row()
                        .is_some_and(|row| row.text.iter().any(|piece| lead.is_none_or(|lead| lead.admits(piece))))
                };
                anchor.by_first = anchor.row.len() > 1 && !twins(&anchor.name).any(|(_, twin)| shares_lead(twin));
                return anchor;
            }
            if step == 1 && rivals.len() == before {
                anchor.details.clear();
            }
        }
        Self { indistinct: true, ..anchor }
    }

    fn tokens(&mut self) -> impl Iterator<Item = &mut Token> {
        let phrases =
            [&mut self.name].into_iter().chain(&mut self.row).chain(&mut self.details).chain(&mut self.sections);
        phrases.flat_map(|phrase| &mut phrase.tokens)
    }

    /// If its row is known by its place in the list, whether the list counts from 0 or from 1.
    pub(super) fn counts_from(&self, position: usize) -> Option<usize> {
        let numbers = self.row.iter().flat_map(|piece| &piece.tokens).filter(|it| it.sort == Sort::Bare && !it.free);
        numbers.filter_map(|token| token.text.parse::<usize>().ok()?.checked_sub(position)).find(|first| *first <= 1)
    }

    pub(super) fn key(&self) -> GroupKey {
        (self.frames.clone(), self.role.clone(), self.name.shape())
    }

    /// Whether an element has this anchor's name, row and sections, by the given comparison.
    pub(super) fn fits_exactly(&self, member: &Member, same: fn(&Phrase, &Phrase) -> bool) -> bool {
        let all_same = |own: &[Phrase], theirs: &[Arc<Phrase>]| {
            own.len() == theirs.len() && own.iter().zip(theirs).all(|(a, b)| same(a, b))
        };
        let fits_row = |row: &Row| {
            all_same(&self.row, &row.text) && (self.details.is_empty() || all_same(&self.details, &row.details))
        };
        same(&self.name, &member.name)
            && (self.row.is_empty() && self.details.is_empty() || member.rows.iter().any(fits_row))
            && member.sections.get(..self.sections.len()).is_some_and(|nearest| all_same(&self.sections, nearest))
    }

    /// How many pieces of the row are gone, if the rest still fits. What was added does not count.
    pub(super) fn missing_pieces(&self, member: &Member) -> Option<usize> {
        let absent = |own: &[Phrase], theirs: &[Arc<Phrase>]| {
            own.iter().filter(|piece| !theirs.iter().any(|other| piece.admits(other))).count()
        };
        if !self.name.admits(&member.name) || absent(&self.sections, &member.sections) > 0 {
            return None;
        }
        // The first words, and every id, say which row this is; the rest may be its status.
        let lead = self.row.iter().position(Phrase::has_words).map_or(self.row.len(), |first| first + 1);
        let names_row = |(index, piece): &(usize, &Phrase)| {
            *index < lead || piece.tokens.iter().any(|token| token.sort != Sort::Word && !token.free)
        };
        let naming: Vec<Phrase> =
            self.row.iter().enumerate().filter(names_row).map(|(_, piece)| piece.clone()).collect();
        let rows = member
            .rows
            .iter()
            .filter(|row| absent(&naming, &row.text) == 0 && absent(&self.details, &row.details) == 0);
        let nothing_to_miss = (self.row.is_empty() && self.details.is_empty()).then_some(0);
        nothing_to_miss.or_else(|| rows.map(|row| absent(&self.row, &row.text)).min())
    }

    /// Whether its row has just the words and ids of this anchor's, in any order and however blocks divide them.
    pub(super) fn has_same_words(&self, member: &Member) -> bool {
        fn words(pieces: &[impl Borrow<Phrase>]) -> Vec<&str> {
            let mut words: Vec<&str> = pieces.iter().flat_map(|piece| piece.borrow().words()).collect();
            words.sort_unstable();
            words
        }
        let holds = |row: &Row, text: &str| row.text.iter().flat_map(|piece| &piece.tokens).any(|it| it.text == text);
        let fits = |row: &Row| {
            words(&row.text) == words(&self.row) && self.row.iter().flat_map(Phrase::fixed).all(|text| holds(row, text))
        };
        let without_row = Self { row: Vec::new(), ..self.clone() };
        !words(&self.row).is_empty() && member.rows.iter().any(fits) && without_row.missing_pieces(member) == Some(0)
    }

    /// How many pieces of a stored anchor's row may differ in a later run.
    pub(super) fn spare_pieces(&self) -> usize {
        if self.by_first { self.row.len() / 2 } else { 0 }
    }

    /// The words and ids that its row must still show at the moment of a click.
    pub fn row_tokens(&self) -> Vec<String> {
        self.row.iter().flat_map(Phrase::fixed).map(str::to_owned).collect()
    }

    /// The element that holds this anchor's row.
    pub fn row_node(&self, snapshot: &Snapshot, surroundings: &Surroundings, ix: NodeIx) -> Option<NodeIx> {
        let group = surroundings.group(snapshot, &self.key());
        let holds_row = |row: &&Row| {
            !self.row.is_empty() && self.row.iter().all(|piece| row.text.iter().any(|other| piece.admits(other)))
        };
        let row = group.member(snapshot, ix)?.rows.iter().find(holds_row)?;
        row.node.or(snapshot.parent(ix))
    }
}

/// An anchor fixes numbers in its phrases, so it needs its own.
fn copied(pieces: &[Arc<Phrase>]) -> Vec<Phrase> {
    pieces.iter().map(|piece| Phrase::clone(piece)).collect()
}

impl std::fmt::Display for Anchor {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} {:?}", self.role, String::from(self.name.clone()))?;
        let context: Vec<String> =
            self.row.iter().chain(&self.details).chain(&self.sections).take(3).cloned().map(String::from).collect();
        if context.is_empty() { Ok(()) } else { write!(f, " ({})", context.join(", ")) }
    }
}
