//! What a page that was just reached has to say: its alerts, and a form's success or errors.

use crate::model::text::clip;
use crate::model::{Flags, Snapshot};

const MAX_MESSAGES: usize = 3;
const MAX_CHARS: usize = 200;

pub fn messages(snapshot: &Snapshot) -> String {
    lines(snapshot).take(MAX_MESSAGES).collect::<Vec<_>>().join("\n")
}

/// Those that an earlier snapshot did not have.
pub(crate) fn new_messages(earlier: &Snapshot, snapshot: &Snapshot) -> String {
    let old: Vec<String> = lines(earlier).take(50).collect();
    lines(snapshot).take(50).filter(|line| !old.contains(line)).take(MAX_MESSAGES).collect::<Vec<_>>().join("\n")
}

fn lines(snapshot: &Snapshot) -> impl Iterator<Item = String> {
    let marked = snapshot.outermost(snapshot.all(), |node| node.has(Flags::MESSAGE));
    let is_brief =
        |&ix: &usize| snapshot.span(ix).len() < 12 && !snapshot.inside(ix).any(|inner| snapshot[inner].is_field());
    let texts = marked
        .filter(is_brief)
        .map(|ix| snapshot.text(snapshot.span(ix), MAX_CHARS * 4))
        .filter(|text| !text.is_empty());
    texts.map(|text| format!("message: {}", clip(&text, MAX_CHARS)))
}
