//! Says where a search would fit what does not show yet, and how to bring it out. Hidden words stay unsaid.

use std::ops::Range;

use crate::model::text::fold;
use crate::model::{Kind, Node, NodeIx, Snapshot};
use crate::render::pdf_note;
use crate::session::Reading;
use crate::tools::prelude::*;

const HOVER: &str = "until-hover";
/// What a person could bring into view.
const AT_HAND: [&str; 3] = [HOVER, "clipped", "collapsed"];

/// Where the search found words but no control, only what waits for the pointer is told of.
pub(super) async fn notes(
    call: &PageCall,
    reading: &Reading,
    part: Range<NodeIx>,
    query: &str,
    found_nothing: bool,
) -> Result<Vec<String>> {
    let snapshot = &reading.snapshot;
    let pdf = part.clone().find(|&ix| found_nothing && snapshot[ix].is_pdf_frame());
    let mut notes = Vec::from_iter(pdf.map(|ix| format!("not searched: {}", pdf_note(reading.name(ix)))));
    let counts = |node: &Node| {
        node.kind == Kind::Hidden && (&*node.role == HOVER || found_nothing && AT_HAND.contains(&&*node.role))
    };
    if !snapshot.nodes[part.clone()].iter().any(counts) {
        return Ok(notes);
    }
    // It is no reading, so it changes no ref, and none of its words leave.
    let mut with_words = call.tab().unless_dialog(call.tab().page.snapshot(None, true)).await?.unwrap_or_default();
    call.session().mask(&mut with_words);
    let (query, mut hovered, mut others) = (fold(query), Vec::new(), 0);
    for ix in with_words.all().filter(|&ix| counts(&with_words[ix])) {
        let holder = holder_of(&with_words, ix);
        let Some(known) =
            holder.and_then(|holder| snapshot.by_id(with_words[holder].id)).filter(|it| part.contains(it))
        else {
            continue;
        };
        // "Delete Invoice 7" names the button and its row.
        let (own, around) = (fold(&with_words[ix].name), fold(&snapshot.text(snapshot.span(known), 500)));
        let words = || query.split(' ');
        let fits_with_row =
            words().any(|word| own.contains(word)) && words().all(|word| own.contains(word) || around.contains(word));
        match &*with_words[ix].role {
            HOVER if fits_with_row => hovered.push(known),
            _ => others += usize::from(!query.is_empty() && own.contains(&query)),
        }
    }
    hovered.dedup();
    if let Some(&first) = hovered.first() {
        let location = reading.name(first);
        notes.push(format!(
            "{} more only under the pointer: hover(location=\"{location}\") shows the first",
            hovered.len()
        ));
    }
    if others > 0 {
        notes.push(format!("{others} in clipped or folded text, which get_text(include_hidden=true) reads"));
    }
    Ok(notes)
}

/// Its row or card, or else the nearest node that shows something.
fn holder_of(snapshot: &Snapshot, ix: NodeIx) -> Option<NodeIx> {
    let record = snapshot.ancestors(ix).take(4).find(|&above| snapshot[above].is_record());
    record.or_else(|| snapshot.ancestors(ix).find(|&above| snapshot.has_content(above)))
}
