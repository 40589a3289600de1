//! What an entry has left on the page outside its field.

use crate::interaction::Element;
use crate::model::text::fold;
use crate::model::{Kind, NodeIx, Snapshot};

/// How many nodes before and after a field count as beside it.
const NEIGHBOURS: usize = 40;
const SHORTEST_PART: usize = 3;

fn letters(text: &str) -> String {
    fold(text).replace(|c: char| !c.is_alphanumeric(), "")
}

fn shown(snapshot: &Snapshot, nodes: impl Iterator<Item = NodeIx>) -> Vec<&str> {
    let is_shown = |ix: &NodeIx| {
        snapshot[*ix].kind == Kind::Text || snapshot[*ix].kind == Kind::Control && !snapshot[*ix].is_field()
    };
    let is_offer = |ix: &NodeIx| {
        snapshot.enclosing(*ix, |above| &*above.role == "listbox").is_some() || &*snapshot[*ix].role == "option"
    };
    nodes.filter(is_shown).filter(|ix| !is_offer(ix)).map(|ix| &*snapshot[ix].name).collect()
}

fn beside(field: &Element) -> Vec<&str> {
    let snapshot = &field.reading.snapshot;
    shown(snapshot, field.ix.saturating_sub(NEIGHBOURS)..(field.ix + NEIGHBOURS).min(snapshot.nodes.len()))
}

/// The new words beside a field that are a part of `text`, as a chip's or a folder's are.
pub fn newly_beside<'a>(was: &Element, now: &'a Element, text: &str) -> Vec<&'a str> {
    let (mut earlier, text) = (beside(was), letters(text));
    let is_new = |piece: &&str| earlier.iter().position(|it| it == piece).map(|at| earlier.swap_remove(at)).is_none();
    let is_part = |piece: &&str| {
        let piece = letters(piece);
        !text.is_empty() && piece.len() >= SHORTEST_PART.min(text.len()) && text.contains(&piece)
    };
    beside(now).into_iter().filter(is_new).filter(is_part).collect()
}

/// Whether a page has a piece of text with just these words more often than before, as after an edit in place.
pub fn newly_shows(was: &Snapshot, now: &Snapshot, text: &str) -> bool {
    let text = fold(text);
    let count =
        |snapshot: &Snapshot| shown(snapshot, snapshot.all()).into_iter().filter(|piece| fold(piece) == text).count();
    !text.is_empty() && was.document == now.document && count(now) > count(was)
}
