//! A cell's value: its text with its line breaks and kept spaces, or else what its bar, box or icon says.

use super::passages::meaning_of;
use crate::model::text::push_words;
use crate::model::{Flags, Kind, Node, NodeIx, Snapshot};

/// What parts the next words from the last.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Gap {
    None,
    Space,
    Line,
    /// The next block is drawn beside the last, whatever the two hold.
    Beside,
}

pub(super) fn value_of(snapshot: &Snapshot, cell: NodeIx) -> String {
    let text = snapshot.line_of_code(snapshot.inside(cell)).unwrap_or_else(|| lines_of(snapshot, cell));
    if !text.is_empty() {
        return text;
    }
    let bars = snapshot.nodes[snapshot.inside(cell)].iter().filter(|node| is_bar(node));
    let levels: Vec<String> = bars.filter_map(level_of).collect();
    if levels.is_empty() { meaning_of(snapshot, cell) } else { levels.join(" ") }
}

fn lines_of(snapshot: &Snapshot, cell: NodeIx) -> String {
    let (mut text, mut gap) = (String::new(), Gap::None);
    let mut open: Vec<(NodeIx, Gap)> = Vec::new();
    let widen = |gap: &mut Gap, wider: Gap| *gap = if wider > *gap { wider } else { *gap };
    for ix in snapshot.inside(cell) {
        while let Some((_, around)) = open.pop_if(|(end, _)| *end <= ix) {
            widen(&mut gap, around);
        }
        let node = &snapshot[ix];
        let around = gap_around(node);
        widen(&mut gap, if node.has(Flags::BESIDE) { Gap::Beside } else { around });
        if around > Gap::None {
            open.push((snapshot.span(ix).end, around));
        }
        let words = if is_bar(node) { "" } else { snapshot.own_words(ix) };
        let keeps_space = node.has(Flags::PREFORMATTED) || node.extra().has_lines;
        if node.kind != Kind::Break && (words.is_empty() || gap > Gap::None && words.trim().is_empty()) {
            continue;
        }
        if node.kind == Kind::Break || gap == Gap::Line && !text.ends_with('\n') {
            text.truncate(text.trim_end_matches(' ').len());
            text.push('\n');
        }
        let starts_line = text.ends_with('\n');
        if std::mem::replace(&mut gap, Gap::None) > Gap::None && !starts_line {
            push_words(&mut text, " ");
        }
        match keeps_space {
            true => text.push_str(words),
            false => push_words(&mut text, if starts_line { words.trim_start() } else { words }),
        }
    }
    text.trim_start_matches('\n').trim_end().to_owned()
}

fn gap_around(node: &Node) -> Gap {
    match node.kind {
        Kind::Text | Kind::Span | Kind::Hidden | Kind::Break => Gap::None,
        Kind::Control if node.has(Flags::OWN_LINE) => Gap::Line,
        Kind::Control if node.is_link() => Gap::None,
        Kind::Block | Kind::Item | Kind::Heading | Kind::Code | Kind::Quote => Gap::Line,
        _ => Gap::Space,
    }
}

fn is_bar(node: &Node) -> bool {
    matches!(&*node.role, "progressbar" | "meter")
}

/// A meter's value has a unit of its own. Progress is a share of the way.
fn level_of(bar: &Node) -> Option<String> {
    let extra = bar.extra();
    let value = if bar.kind == Kind::Image { &bar.name } else { bar.value.as_ref()? };
    let bound = |written: &str, default: f64| written.parse().unwrap_or(default);
    let (least, most) = (bound(&extra.min, 0.0), bound(&extra.max, 100.0));
    Some(match value.parse::<f64>() {
        Ok(now) if &*bar.role == "progressbar" && most > least => {
            format!("{}%", ((now - least) / (most - least) * 1e4).round() / 100.0)
        }
        _ => value.to_string(),
    })
}
