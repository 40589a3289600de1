//! The one line that describes a control or a container, without its handle.

use std::fmt::Write;

use url::Url;

use crate::model::text::{clip, counted, push_words};
use crate::model::{Flags, Handle, Kind, Node, NodeIx, Snapshot};

const MAX_NAME: usize = 125;
const MAX_BRIEF_NAME: usize = 60;
const MAX_VALUE: usize = 200;
const MAX_LABEL_UNDER_ROW: usize = 16;
const MAX_OPTIONS: usize = 8;
const MAX_VALUE_IN_CELL: usize = 60;

const STATES: [(Flags, &str); 13] = [
    (Flags::CHECKED, "checked"),
    (Flags::UNCHECKED, "unchecked"),
    (Flags::MIXED, "mixed"),
    (Flags::DISABLED, "disabled"),
    (Flags::EXPANDED, "expanded"),
    (Flags::COLLAPSED, "collapsed"),
    (Flags::SELECTED, "selected"),
    (Flags::PRESSED, "pressed"),
    (Flags::CURRENT, "current"),
    (Flags::REQUIRED, "required"),
    (Flags::READ_ONLY, "readonly"),
    (Flags::INVALID, "invalid"),
    (Flags::INERT, "inert"),
];

/// Any node on one line: `button "Remove" (Anvil)`, `navigation "Shop"`, `text "The first words…"`.
pub fn node(snapshot: &Snapshot, ix: NodeIx) -> String {
    let node = &snapshot[ix];
    match node.kind {
        Kind::Control => control(snapshot, ix, false),
        Kind::Region | Kind::Table | Kind::Frame => container(snapshot, ix),
        _ if node.has(Flags::SCROLLS) || node.kind == Kind::Block && !node.name.is_empty() => container(snapshot, ix),
        Kind::Image if snapshot.identity_name(ix).is_empty() => node.role.to_string(),
        Kind::Heading | Kind::Image => format!("{} {}", node.role, quoted(snapshot.identity_name(ix), MAX_NAME)),
        _ => format!("{} {}", node.shown_role(), quoted(&snapshot.text(snapshot.span(ix), 800), MAX_VALUE)),
    }
}

/// Which node it is, without its value or state: `textbox "Quantity" (Anvil)`.
pub(crate) fn briefly(snapshot: &Snapshot, ix: NodeIx) -> String {
    let node = &snapshot[ix];
    let name = match node.kind {
        Kind::Control if node.is_drawn_switch() && snapshot.twin_label(ix).is_some() => node.name.to_string(),
        Kind::Control => snapshot.identity_name(snapshot.card_heading(ix).unwrap_or(ix)).to_owned(),
        Kind::Region | Kind::Table | Kind::Frame | Kind::Heading | Kind::Image => snapshot.identity_name(ix).to_owned(),
        _ if node.has(Flags::SCROLLS) || node.kind == Kind::Block && !node.name.is_empty() => node.name.to_string(),
        _ => snapshot.text(snapshot.span(ix), 4 * MAX_BRIEF_NAME),
    };
    let name = Some(name).filter(|name| !name.is_empty()).map(|name| format!(" {}", quoted(&name, MAX_BRIEF_NAME)));
    let twin = (node.kind == Kind::Control).then(|| snapshot.twin_label(ix)).flatten();
    let twin = twin.map(|label| format!(" ({label})"));
    format!("{}{}{}", node.shown_role(), name.unwrap_or_default(), twin.unwrap_or_default())
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Detail {
    /// Without its options, which the reader has seen.
    Known,
    /// Under its row, which need not be said again at length.
    UnderRow,
    Usual,
    /// The whole value and every option.
    Full,
}

/// With `in_full`, the whole value and every option.
pub fn control(snapshot: &Snapshot, ix: NodeIx, in_full: bool) -> String {
    titled_control(snapshot, ix, "", if in_full { Detail::Full } else { Detail::Usual })
}

/// A `title` that is not empty stands for a card's long name.
pub(super) fn titled_control(snapshot: &Snapshot, ix: NodeIx, title: &str, detail: Detail) -> String {
    let node = &snapshot[ix];
    let (extra, in_full) = (node.extra(), detail == Detail::Full);
    let mut line = node.role.to_string();
    // A card's text follows on lines of its own, so its heading is name enough.
    let heading = snapshot.card_heading(ix);
    let name = if title.is_empty() { &snapshot[heading.unwrap_or(ix)].name } else { title };
    let is_card = heading.is_none() && name.chars().count() > MAX_NAME && snapshot.has_content(ix);
    let limit = match () {
        () if is_card => 50,
        () if in_full => 2000,
        () => MAX_NAME,
    };
    if !name.is_empty() {
        let _ = write!(line, " {}", quoted(name, limit));
    } else if node.is_link() && hint(node).is_empty() {
        let _ = write!(line, " → {}", address(snapshot, ix, 60));
    }
    match &node.value {
        _ if node.has(Flags::SECRET) => line.push_str(if node.has(Flags::FILLED) { " =[filled]" } else { " =\"\"" }),
        Some(value) if !node.is_link() => {
            let (value, limit) = (value.replace('\n', "\\n"), if in_full { 20_000 } else { MAX_VALUE });
            // Indentation is a part of code.
            let _ = match extra.has_lines && value.contains("\\n") {
                true => write!(line, " =\"{}\"", as_written(&clip(&value, limit))),
                false => write!(line, " ={}", quoted(&value, limit)),
            };
        }
        _ => {}
    }
    let label = snapshot.twin_label(ix);
    // A field's id says less than its caption or its column.
    let in_row = || snapshot.ancestors(ix).take(4).any(|above| snapshot[above].kind == Kind::Row);
    let is_said = |label: &String| node.is_on().is_some() || node.is_field() && (label.contains(", ") || !in_row());
    // A swatch's colour is not in its group's caption.
    let is_choice = &*node.role == "radio" && !extra.icon.is_empty();
    if is_choice || !hint(node).is_empty() && !label.as_ref().is_some_and(is_said) {
        let _ = write!(line, " [hint: {}]", clip(hint(node), 40));
    }
    for detail in details(node, detail) {
        let _ = write!(line, " {detail}");
    }
    if let Some(mut label) = label {
        if detail == Detail::UnderRow {
            label = label.split(", ").map(shorter).collect::<Vec<_>>().join(", ");
        }
        let _ = write!(line, " ({label})");
    }
    line
}

/// Its first whole words.
fn shorter(label: &str) -> String {
    let mut ends = label.match_indices(' ').map(|(at, _)| at);
    match ends.find(|&at| at >= MAX_LABEL_UNDER_ROW).filter(|&at| label.len() > at + 8) {
        Some(end) => format!("{}…", &label[..end]),
        None => label.to_owned(),
    }
}

fn hint(node: &Node) -> &str {
    let extra = node.extra();
    if extra.icon.is_empty() { &extra.hint } else { &extra.icon }
}

/// ` selected`, ` inferred:on`: each with its space.
pub(super) fn states(node: &Node) -> String {
    let stated = STATES.iter().filter(|(flag, _)| node.has(*flag)).map(|(_, word)| format!(" {word}"));
    let looks = &node.extra().looks;
    stated.chain((!looks.is_empty()).then(|| format!(" inferred:{looks}"))).collect()
}

fn details(node: &Node, detail: Detail) -> Vec<String> {
    let (extra, in_full) = (node.extra(), detail == Detail::Full);
    let mut details = Vec::new();
    if !extra.input_type.is_empty() && !node.name.to_lowercase().contains(&extra.input_type) {
        details.push(extra.input_type.clone());
    }
    if !extra.min.is_empty() || !extra.max.is_empty() {
        details.push(format!("{}..{}", clip(&extra.min, 20), clip(&extra.max, 20)));
    }
    details.extend(states(node).split_whitespace().map(str::to_owned));
    if node.has(Flags::MULTIPLE) {
        details.push("multiple".to_owned());
    }
    if !extra.placeholder.is_empty() && node.value.as_deref().is_none_or(str::is_empty) {
        details.push(format!("placeholder {}", quoted(&extra.placeholder, 50)));
    }
    if !extra.options.is_empty() && detail != Detail::Known {
        let shown = if in_full || extra.options.len() <= MAX_OPTIONS { extra.options.len() } else { 4 };
        let labels: Vec<_> =
            extra.options[..shown].iter().map(|option| clip(option, if in_full { 200 } else { 40 })).collect();
        let more = extra.options.len() - shown;
        details.push(format!(
            "[{}{}]",
            labels.join("|"),
            if more > 0 { format!("|+{more} more") } else { String::new() }
        ));
    }
    details
}

pub fn container(snapshot: &Snapshot, ix: NodeIx) -> String {
    let node = &snapshot[ix];
    let extra = node.extra();
    let mut line = if &*node.role == "navigation" { "nav" } else { node.shown_role() }.to_owned();
    if !node.name.is_empty() {
        let _ = write!(line, " {}", quoted(&node.name, 80));
    }
    if node.kind == Kind::Table {
        let rows = snapshot.rows(ix).count();
        let _ = write!(line, " {}", counted(rows, "row"));
        if extra.rows as usize > rows + 1 {
            let _ = write!(line, " drawn of {}", extra.rows);
        }
    }
    if node.kind == Kind::Frame {
        let origin =
            origin_of(&extra.url).or_else(|| origin_of(&snapshot.url).filter(|_| !node.has(Flags::CROSS_ORIGIN)));
        let _ = write!(line, "{}", origin.map(|origin| format!(" {}", clip(&origin, 80))).unwrap_or_default());
        if node.is_pdf_frame() {
            line.push_str(" PDF");
        } else if node.has(Flags::CROSS_ORIGIN) {
            line.push_str(" cross-origin");
        }
    }
    if node.has(Flags::COVER) {
        line.push_str(if node.has(Flags::MODAL) { " modal, covers the page" } else { " covers part of the page" });
    }
    if node.has(Flags::VIRTUAL) {
        line.push_str(" virtual: scroll it to draw more");
    } else if node.has(Flags::SCROLLS) && node.shown_role() != "scroller" {
        line.push_str(" scrolls");
    }
    line
}

/// `e2-e8, e11`
pub(super) fn ranges(mut handles: Vec<Handle>) -> String {
    handles.sort_unstable();
    let runs = handles.chunk_by(|left, right| left.kind == right.kind && left.number + 1 == right.number);
    let runs = runs.map(|run| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    });
    runs.collect::<Vec<_>>().join(", ")
}

pub fn origin_of(url: &str) -> Option<String> {
    Some(Url::parse(url).ok()?.origin()).filter(url::Origin::is_tuple).map(|origin| origin.ascii_serialization())
}

/// A link's address, without the origin where that is the page's own.
pub fn address(snapshot: &Snapshot, ix: NodeIx, limit: usize) -> String {
    let written = snapshot[ix].value.as_deref().unwrap_or("");
    let full = snapshot.link_url(ix).filter(|_| !written.starts_with('#')).map(String::from);
    let full = full.as_deref().unwrap_or(written);
    let local =
        origin_of(&snapshot.url).and_then(|origin| full.strip_prefix(&origin)).filter(|path| path.starts_with('/'));
    clip(local.unwrap_or(full), limit).into_owned()
}

/// Quotes inside are escaped, so that a name cannot pass for a state.
pub fn quoted(text: &str, limit: usize) -> String {
    let mut line = String::new();
    push_words(&mut line, &clip(text, limit));
    format!("\"{}\"", line.replace('"', "\\\""))
}

fn as_written(text: &str) -> String {
    text.replace('"', "\\\"").replace('\t', "\\t").replace(char::is_whitespace, " ")
}

/// What a field holds, as its row shows it. `None` for a value that only the field's own line has room for.
pub(super) fn value_in_cell(node: &Node) -> Option<&str> {
    match node.is_on() {
        Some(is_on) => Some(if is_on { "x" } else { " " }),
        None if node.has(Flags::MIXED) => Some("-"),
        None if !node.is_field() => None,
        None if node.has(Flags::FILLED) => Some("filled"),
        None => Some(node.value.as_deref().unwrap_or("")).filter(|it| it.len() <= MAX_VALUE_IN_CELL),
    }
}

/// A cell's words. Its buttons have lines of their own; an icon and, `with_values`, a field's value are in brackets.
pub(super) fn cell_text(snapshot: &Snapshot, cell: NodeIx, with_values: bool) -> String {
    if let Some(code) = snapshot.line_of_code(snapshot.inside(cell)) {
        return code;
    }
    let mut text = String::new();
    let mut from = cell + 1;
    let stands_apart = |node: &Node| {
        let is_words = node.is_link() || &*node.role == "clickable" && !node.is_drawn_switch();
        node.kind == Kind::Image || node.kind == Kind::Control && !is_words
    };
    let end = snapshot.span(cell).end;
    let is_named_by_controls = snapshot[cell].has(Flags::HEADER) && !snapshot.has_own_text(cell);
    for apart in snapshot.outermost(snapshot.inside(cell), stands_apart) {
        push_words(&mut text, &snapshot.text(from..apart, usize::MAX));
        let is_label = snapshot[apart].kind == Kind::Control && is_named_by_controls;
        match snapshot[apart].kind {
            Kind::Image if !snapshot.identity_name(apart).is_empty() => {
                push_words(&mut text, &format!(" [{}] ", snapshot.identity_name(apart)))
            }
            _ if is_label && !snapshot[apart].is_field() => {
                push_words(&mut text, &format!(" {} ", snapshot[apart].name))
            }
            _ => match value_in_cell(&snapshot[apart]).filter(|_| with_values) {
                Some(value) => push_words(&mut text, &format!(" [{value}] ")),
                None => push_words(&mut text, " "),
            },
        }
        from = snapshot.span(apart).end;
    }
    // Most cells are only this, and need no second copy.
    let rest = snapshot.text(from..end, usize::MAX);
    if text.is_empty() {
        text = rest;
    } else {
        push_words(&mut text, &rest);
    }
    if !snapshot[cell].extra().sorted.is_empty() {
        push_words(&mut text, &format!(" ({})", snapshot[cell].extra().sorted));
    }
    text.truncate(text.trim_end().len());
    text
}
