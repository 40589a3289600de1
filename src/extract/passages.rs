//! The visible text of a part of a page, whole or block by block.

use std::ops::Range;

use crate::model::text::push_words;
use crate::model::{Flags, Kind, NodeIx, Snapshot};

/// The text of one block, between any blocks inside it.
pub struct Passage {
    /// The block that holds it.
    pub block: Option<NodeIx>,
    pub text: String,
    /// Whether all of it is the name of links or buttons.
    pub is_control: bool,
    /// Each link, and where its words lie in the text.
    pub links: Vec<(NodeIx, Range<usize>)>,
}

/// A node's whole text. One that holds only a checkbox or an icon gives that thing's state or meaning.
pub fn words_of(snapshot: &Snapshot, ix: NodeIx) -> String {
    let text =
        snapshot.line_of_code(snapshot.inside(ix)).unwrap_or_else(|| snapshot.text(snapshot.span(ix), usize::MAX));
    if text.is_empty() { meaning_of(snapshot, ix) } else { text }
}

/// For a node without words.
pub(super) fn meaning_of(snapshot: &Snapshot, ix: NodeIx) -> String {
    let meaning = |inner: NodeIx| match &snapshot[inner] {
        node if node.has(Flags::CHECKED) => Some("checked"),
        node if node.has(Flags::MIXED) => Some("mixed"),
        node if node.is_checkable() => Some("unchecked"),
        node if node.is_drawn_switch() => Some(node.extra().looks.as_str()),
        // A control's own hint may be no more than its class.
        node if node.kind == Kind::Image => Some(node.extra().hint.as_str()).filter(|hint| !hint.is_empty()),
        node => Some(node.extra().icon.as_str()).filter(|icon| !icon.is_empty()),
    };
    snapshot.span(ix).filter_map(meaning).collect::<Vec<_>>().join(" ")
}

/// Pictures and fields are left out.
pub fn passages(snapshot: &Snapshot, range: Range<NodeIx>) -> Vec<Passage> {
    let mut found: Vec<Passage> = Vec::new();
    let mut open: Vec<NodeIx> = Vec::new();
    let mut continues = false;
    for ix in range {
        while open.pop_if(|block| snapshot.span(*block).end <= ix).is_some() {
            continues = false;
        }
        let node = &snapshot[ix];
        let inline = matches!(node.kind, Kind::Text | Kind::Span | Kind::Hidden | Kind::Image)
            || node.is_link() && !node.has(Flags::OWN_LINE);
        if !inline {
            open.push(ix);
            continues = false;
        }
        let words = if node.kind == Kind::Image || node.is_field() { "" } else { snapshot.own_words(ix) };
        let is_blank = words.trim().is_empty();
        if !continues && !is_blank {
            found.push(Passage {
                block: open.last().copied(),
                text: String::new(),
                is_control: true,
                links: Vec::new(),
            });
            continues = true;
        }
        if let Some(passage) = found.last_mut().filter(|_| continues) {
            let start = passage.text.len();
            push_words(&mut passage.text, words);
            if node.is_link() && !is_blank {
                passage.links.push((ix, start..passage.text.trim_end().len()));
            }
            passage.is_control &= is_blank || node.kind == Kind::Control;
        }
    }
    found.iter_mut().for_each(|passage| passage.text.truncate(passage.text.trim_end().len()));
    found
}
