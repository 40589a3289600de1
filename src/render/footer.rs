//! The last line of a read: what it left out. Only the server's own words go here, since it stands outside the fence.

use std::ops::Range;

use crate::model::text::counted;
use crate::model::{Flags, Kind, NodeIx, Snapshot};

use super::Namer;

const TECHNIQUES: [&str; 16] = [
    "until-hover",
    "display-none",
    "visibility",
    "opacity",
    "filter",
    "zero-size",
    "clipped",
    "transform",
    "off-screen",
    "tiny-font",
    "same-colour",
    "covered",
    "collapsed",
    "ruby",
    "nested-too-deep",
    "other",
];

pub(super) fn line(notes: &[String]) -> String {
    format!("not read: {}", if notes.is_empty() { "nothing".to_owned() } else { notes.join("; ") })
}

pub fn pdf_note(frame: impl std::fmt::Display) -> String {
    format!("a PDF (get_text(location=\"{frame}\") reads it)")
}

/// What no budget would show. `brief` drops the detail, for the smallest budgets.
pub(super) fn unreadable(
    snapshot: &Snapshot,
    part: Range<NodeIx>,
    brief: bool,
    mut namer: Option<Namer>,
) -> Vec<String> {
    let mut hidden = [0; TECHNIQUES.len()];
    let mut frames = Vec::new();
    let (mut virtual_lists, mut pdf) = (0, None);
    for ix in part.clone() {
        let node = &snapshot[ix];
        if node.kind == Kind::Hidden {
            hidden[TECHNIQUES.iter().position(|name| *name == &*node.role).unwrap_or(TECHNIQUES.len() - 1)] += 1;
        } else if node.is_pdf_frame() {
            pdf.get_or_insert(ix);
        } else if node.has(Flags::CROSS_ORIGIN) {
            frames.push(ix);
        }
        virtual_lists += usize::from(node.has(Flags::VIRTUAL));
    }
    let mut notes = Vec::new();
    let techniques: Vec<_> = TECHNIQUES.iter().zip(hidden).filter(|(_, count)| *count > 0).collect();
    let total: usize = hidden.iter().sum();
    match techniques.as_slice() {
        [] => {}
        [(technique, _)] => notes.push(format!("hidden {total} ({technique})")),
        _ if brief => notes.push(format!("hidden {total}")),
        several => {
            let counts: Vec<_> = several.iter().map(|(technique, count)| format!("{technique} {count}")).collect();
            notes.push(format!("hidden {total} ({})", counts.join(", ")));
        }
    }
    match (frames.as_slice(), &mut namer) {
        ([], _) => {}
        ([only], Some(namer)) => notes.push(format!("frame {} cross-origin", namer(*only))),
        _ => notes.push(counted(frames.len(), "cross-origin frame")),
    }
    if let Some((pdf, namer)) = pdf.zip(namer) {
        notes.push(pdf_note(namer(pdf)));
    }
    if virtual_lists > 0 {
        notes.push("undrawn rows of a virtual list (find_elements searches them)".to_owned());
    }
    if part == snapshot.all() {
        let counts =
            [(snapshot.closed_roots, "closed shadow root"), (snapshot.invisible_characters, "invisible character")];
        notes.extend(counts.into_iter().filter(|(count, _)| *count > 0).map(|(count, noun)| counted(count, noun)));
        if snapshot.cut {
            notes.push("the end of the page (over the size limit)".to_owned());
        }
        if snapshot.content_type == "application/pdf" {
            notes.push("the PDF itself (get_text reads it)".to_owned());
        } else if snapshot.content_type.starts_with("image/") {
            notes.push("the picture itself (the capture pack shows it)".to_owned());
        }
        if snapshot.loading {
            notes.push("what is still loading".to_owned());
        }
    }
    notes
}
