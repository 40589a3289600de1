//! A layout as Markdown, without refs.

use std::ops::Range;

use super::layout::Layout;
use super::line::{Line, LineKind};
use super::{describe, footer};
use crate::model::{Flags, Kind, NodeIx, Snapshot};

pub fn text(snapshot: &Snapshot, layout: &Layout) -> String {
    write(snapshot, layout, usize::MAX)
}

/// The character at which a line starts in [`text`].
pub(super) fn offset_of(snapshot: &Snapshot, layout: &Layout, line: usize) -> usize {
    write(snapshot, layout, line).chars().count()
}

/// The hidden text of a part, one entry to a line. Needs a snapshot that was taken with it.
pub fn hidden_text(snapshot: &Snapshot, part: Range<NodeIx>) -> String {
    let hidden = snapshot.nodes[part].iter().filter(|node| node.kind == Kind::Hidden && !node.name.is_empty());
    hidden.map(|node| format!("[{}] {}\n", node.role, node.name)).collect()
}

/// The footer of a text read. `notes` come first; hidden content is not counted when it was asked for.
pub fn footer(snapshot: &Snapshot, part: Range<NodeIx>, mut notes: Vec<String>, with_hidden: bool) -> String {
    let unreadable = footer::unreadable(snapshot, part, false, None).into_iter();
    notes.extend(unreadable.filter(|note| !(with_hidden && note.starts_with("hidden"))));
    footer::line(&notes)
}

fn write(snapshot: &Snapshot, layout: &Layout, stop_at: usize) -> String {
    let mut out = String::new();
    let mut table = None;
    let mut previous: Option<&Line> = None;
    for (index, line) in layout.lines.iter().enumerate() {
        let Some(words) = words(snapshot, line) else { continue };
        if let Some(previous) = previous.filter(|_| !line.continues) {
            let is_compact = |line: &Line| line.is_control() || !line.marker.is_empty();
            let same_table =
                previous.kind == LineKind::Row && line.kind == LineKind::Row && previous.parent == line.parent;
            out.push_str(if same_table || is_compact(previous) && is_compact(line) { "\n" } else { "\n\n" });
        }
        if index >= stop_at {
            break;
        }
        let ends = layout.lines.get(index + 1).is_none_or(|next| !next.continues);
        if line.kind == LineKind::Code && !line.continues {
            out.push_str("```\n");
        }
        out.push_str(&words);
        if line.kind == LineKind::Code && ends {
            out.push_str("\n```");
        }
        let opens_table = line.kind == LineKind::Row && ends && table.replace(line.parent) != Some(line.parent);
        if opens_table {
            out.push_str(&format!("\n|{}", "---|".repeat(snapshot.cells(line.node).count())));
        }
        previous = Some(line);
    }
    out
}

fn words(snapshot: &Snapshot, line: &Line) -> Option<String> {
    let node = &snapshot[line.node];
    let in_row = || snapshot.enclosing(line.node, |above| above.kind == Kind::Row).is_some() && line.parent.is_some();
    let in_link = || snapshot.enclosing(line.node, |above| above.kind == Kind::Control).is_some();
    match line.kind {
        LineKind::Heading(_) if !in_link() => Some(line.body(snapshot)),
        _ if line.redundant || line.is_in_row => None,
        LineKind::Container if node.kind == Kind::Frame => {
            Some(format!("[{}]", describe::container(snapshot, line.node)))
        }
        LineKind::Container if node.kind == Kind::Table && !node.name.is_empty() => Some(node.name.to_string()),
        LineKind::Group => Some(node.name.to_string()),
        LineKind::Container | LineKind::EchoLink | LineKind::ProseLink => None,
        LineKind::Heading(_) => Some(line.body(snapshot)),
        LineKind::Picture => (!node.name.is_empty()).then(|| format!("![{}]", node.name)),
        LineKind::Control if node.is_field() || node.is_drawn_switch() => {
            Some(format!("{}[{}]", line.marker, field(snapshot, line.node)))
        }
        LineKind::Control if line.headline > 0 => {
            let heading = snapshot.inside(line.node).find(|&inner| snapshot[inner].kind == Kind::Heading);
            Some(format!("{} {}", "#".repeat(line.headline.into()), snapshot[heading.unwrap_or(line.node)].name))
        }
        LineKind::Control if !line.text.is_empty() => Some(format!("{}{}", line.marker, line.text)),
        LineKind::Control
            if node.name.is_empty() || node.name.chars().count() > 125 && snapshot.has_content(line.node) =>
        {
            None
        }
        LineKind::Control if node.is_link() => Some(format!("{}{}", line.marker, node.name)),
        LineKind::Control if in_row() => None,
        LineKind::Control => Some(format!("{}[{}]", line.marker, node.name)),
        LineKind::Text if line.continues => Some(line.text.clone()),
        LineKind::Text | LineKind::Code | LineKind::Row => Some(format!("{}{}", line.marker, line.text)),
    }
}

fn field(snapshot: &Snapshot, ix: NodeIx) -> String {
    let node = &snapshot[ix];
    let name = if node.name.is_empty() {
        snapshot.twin_label(ix).unwrap_or(node.role.to_string())
    } else {
        node.name.to_string()
    };
    let value = match () {
        () if node.is_drawn_switch() => return format!("{name}: inferred {}", node.extra().looks),
        () if node.has(Flags::CHECKED) => "checked",
        () if node.is_checkable() => "unchecked",
        () if node.has(Flags::FILLED) => "filled",
        () => node.value.as_deref().unwrap_or(""),
    };
    format!("{}: {value}", name.trim_end_matches(':')).trim_end().to_owned()
}
