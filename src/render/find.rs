//! Searches a page's controls and prose, and writes each hit with its context.

use std::ops::Range;

use super::layout::Layout;
use super::line::{Line, LineKind};
use super::{Namer, describe};
use crate::model::text::{clip, fold, fold_char};
use crate::model::{Kind, NodeIx, Snapshot};

const SNIPPET_BEFORE: usize = 70;
const SNIPPET_AFTER: usize = 130;
const MAX_ROW_CONTROLS: usize = 4;
const STOP_WORDS: [&str; 18] = [
    "the", "a", "an", "of", "in", "on", "to", "is", "was", "for", "and", "or", "what", "who", "when", "how", "did",
    "does",
];

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Closeness {
    Exact,
    WholeWords,
    Phrase,
    AllWords,
    MostWords,
}

pub struct Hit {
    line: usize,
    pub closeness: Closeness,
    /// The character of the line's text at which the match lies.
    at: usize,
    /// How far apart the query's words lie.
    spread: usize,
}

struct Query {
    phrase: String,
    words: Vec<String>,
}

impl Query {
    fn new(text: &str) -> Self {
        let phrase = fold(text);
        let words = phrase.split(' ').map(|word| word.trim_matches(|c: char| !c.is_alphanumeric()));
        let words =
            words.filter(|word| !word.is_empty() && !STOP_WORDS.contains(word)).take(32).map(str::to_owned).collect();
        Self { phrase, words }
    }

    /// `context` may supply words that the text itself lacks, such as a control's role or row.
    fn test(&self, text: &str, context: impl FnOnce() -> String) -> Option<Hit> {
        let folded: String = text.chars().map(|c| if c.is_whitespace() { ' ' } else { fold_char(c) }).collect();
        let position = |byte: usize| folded[..byte].chars().count();
        let hit = |closeness, byte, spread| Some(Hit { line: 0, closeness, at: position(byte), spread });
        let is_edge = |c: Option<char>| !c.is_some_and(char::is_alphanumeric);
        if folded.trim() == self.phrase {
            return hit(Closeness::Exact, 0, 0);
        }
        let mut phrases = folded.match_indices(&self.phrase).map(|(at, _)| at).peekable();
        if let Some(&first) = phrases.peek() {
            let whole = phrases.find(|&at| {
                is_edge(folded[..at].chars().next_back()) && is_edge(folded[at + self.phrase.len()..].chars().next())
            });
            return whole.map_or_else(|| hit(Closeness::Phrase, first, 0), |at| hit(Closeness::WholeWords, at, 0));
        }
        let starts = |text: &str, word: &str| -> Vec<usize> {
            let found = text.match_indices(word).map(|(at, _)| at);
            found.filter(|&at| !word.is_ascii() || is_edge(text[..at].chars().next_back())).take(20).collect()
        };
        let found: Vec<Vec<usize>> = self.words.iter().map(|word| starts(&folded, word)).collect();
        let spread_from = |at: usize| {
            found
                .iter()
                .filter_map(|places| places.iter().map(|&other| if other < at { usize::MAX } else { other - at }).min())
                .max()
        };
        let (spread, at) = found.iter().flatten().filter_map(|&at| Some((spread_from(at)?, at))).min()?;
        let context = fold(&context());
        let is_matched =
            |(word, places): &(&String, &Vec<usize>)| !places.is_empty() || !starts(&context, word).is_empty();
        match self.words.iter().zip(&found).filter(is_matched).count() {
            matched if matched == self.words.len() => hit(Closeness::AllWords, at, spread),
            matched if matched >= 2 && matched * 5 >= self.words.len() * 3 => hit(Closeness::MostWords, at, spread),
            _ => None,
        }
    }
}

/// The hits, best first. Looser matches are left out where closer ones exist.
pub fn search(
    snapshot: &Snapshot,
    layout: &Layout,
    part: Range<NodeIx>,
    query: &str,
    keep: impl Fn(NodeIx, bool) -> bool,
) -> Vec<Hit> {
    let query = Query::new(query);
    let mut hits = Vec::new();
    for (index, line) in layout.lines.iter().enumerate() {
        let is_kept = || keep(line.node, line.is_text()) || line.control.is_some_and(|control| keep(control, false));
        if line.redundant || !part.contains(&line.node) || !is_kept() {
            continue;
        }
        let node = &snapshot[line.node];
        let heading =
            || snapshot.heading_over(line.node).map(|heading| snapshot[heading].name.to_string()).unwrap_or_default();
        let found = match line.kind {
            _ if query.phrase.is_empty() => Some(Hit { line: index, closeness: Closeness::Exact, at: 0, spread: 0 }),
            _ if line.is_text() => {
                query.test(&line.text, || format!("{} {}", heading(), table_words(snapshot, layout, line)))
            }
            _ => {
                let context = || {
                    format!(
                        "{} {}",
                        node.shown_role(),
                        if line.is_control() {
                            snapshot.twin_label(line.node).unwrap_or_default()
                        } else {
                            String::new()
                        }
                    )
                };
                let value = node.value.as_deref().filter(|_| !node.is_link()).unwrap_or("");
                let others = [value, &node.extra().placeholder, &node.extra().hint, &node.extra().icon]
                    .into_iter()
                    .chain(node.extra().options.iter().map(String::as_str));
                let caption = (node.name.is_empty() && (node.is_field() || node.is_drawn_switch()))
                    .then(|| snapshot.twin_label(line.node));
                query.test(caption.flatten().as_deref().unwrap_or(&node.name), context).or_else(|| {
                    others
                        .filter(|text| !text.is_empty())
                        .find_map(|text| query.test(text, String::new))
                        .map(|hit| Hit { closeness: hit.closeness.max(Closeness::Phrase), ..hit })
                })
            }
        };
        hits.extend(found.map(|hit| Hit { line: index, ..hit }));
    }
    if let Some(best) = hits.iter().map(|hit| hit.closeness).min() {
        hits.retain(|hit| hit.closeness <= best.max(Closeness::Phrase));
    }
    // A link inside a sentence says less than the sentence, which is a hit too.
    hits.sort_by_key(|hit| {
        (
            layout.lines[hit.line].kind == LineKind::ProseLink,
            if layout.lines[hit.line].is_text() { hit.closeness.max(Closeness::WholeWords) } else { hit.closeness },
            hit.spread,
        )
    });
    hits
}

impl Hit {
    pub fn node(&self, layout: &Layout) -> NodeIx {
        layout.lines[self.line].node
    }

    /// Without refs, for a snapshot that is not the page's: the words around the match.
    pub(crate) fn excerpt(&self, snapshot: &Snapshot, layout: &Layout, query_length: usize) -> String {
        let line = &layout.lines[self.line];
        match line.is_text() {
            true => describe::quoted(&snippet(&line.text, self.at, query_length + self.spread.min(200)), 1000),
            false => describe::node(snapshot, line.node),
        }
    }

    pub fn write(&self, snapshot: &Snapshot, layout: &Layout, query_length: usize, namer: Namer) -> String {
        let line = &layout.lines[self.line];
        if !line.is_text() {
            return write_node(snapshot, line.node, namer);
        }
        let role = match line.control {
            Some(control) => format!("{} row", snapshot[control].role),
            None => if line.kind == LineKind::Row { "row" } else { "text" }.to_owned(),
        };
        let handle =
            line.control.or(line.holder(snapshot)).map(|holder| format!("{} ", namer(holder))).unwrap_or_default();
        let words = describe::quoted(&snippet(&line.text, self.at, query_length + self.spread.min(200)), 1000);
        let mut text = format!("{handle}{role} {words}{}", place(snapshot, line.node, &words));
        if let Some(header) = header_row(snapshot, layout, line) {
            text.push_str(&format!("\n columns {}", clip(&header.text, 120)));
        }
        let row = snapshot
            .ancestors(line.node)
            .take(3)
            .chain([line.node])
            .filter(|&ix| matches!(snapshot[ix].kind, Kind::Row | Kind::Item))
            .max();
        let controls = row
            .into_iter()
            .flat_map(|row| snapshot.inside(row).take(100))
            .filter(|&ix| snapshot[ix].kind == Kind::Control && !snapshot[ix].is_link() && line.control != Some(ix));
        for control in controls.take(MAX_ROW_CONTROLS) {
            text.push_str(&format!("\n {} {}", namer(control), describe::node(snapshot, control)));
        }
        text
    }
}

/// Any node as a hit: its line, a link's address, and the section that it is in.
pub fn write_node(snapshot: &Snapshot, ix: NodeIx, namer: Namer) -> String {
    let node = &snapshot[ix];
    let line = describe::node(snapshot, ix);
    let address = if node.is_link() && !node.name.is_empty() {
        format!(" → {}", describe::address(snapshot, ix, 200))
    } else {
        String::new()
    };
    let section =
        if node.kind == Kind::Heading || line.ends_with(')') { String::new() } else { place(snapshot, ix, &line) };
    format!("{} {line}{address}{section}", namer(ix))
}

/// Its record, unless `said` or its section names that already, and its section.
fn place(snapshot: &Snapshot, ix: NodeIx, said: &str) -> String {
    let section = section(snapshot, ix);
    let is_news = |name: &String| [said, &section].iter().all(|it| !it.contains(crate::model::text::prefix(name, 30)));
    let record = snapshot.record_name(ix).filter(is_news).map(|name| format!(" of {}", describe::quoted(&name, 60)));
    record.unwrap_or_default() + &section
}

fn section(snapshot: &Snapshot, ix: NodeIx) -> String {
    match (snapshot.heading_over(ix), snapshot.enclosing(ix, |above| above.is_furniture() || above.is_dialog())) {
        (Some(heading), _) => format!(" under {}", describe::quoted(&snapshot[heading].name, 40)),
        (None, Some(region)) => format!(" in {}", snapshot[region].shown_role()),
        (None, None) => String::new(),
    }
}

/// A row's table name and column heads, which say what its figures are.
fn table_words(snapshot: &Snapshot, layout: &Layout, line: &Line) -> String {
    let table = line.parent.filter(|_| line.kind == LineKind::Row).map(|parent| parent as usize);
    let heads = table
        .into_iter()
        .flat_map(|table| &layout.lines[table..])
        .take(12)
        .filter(|head| head.kind == LineKind::Row)
        .take(2);
    let name = table.map(|table| &*snapshot[layout.lines[table].node].name);
    name.into_iter().chain(heads.map(|head| crate::model::text::prefix(&head.text, 300))).collect::<Vec<_>>().join(" ")
}

fn header_row<'a>(snapshot: &Snapshot, layout: &'a Layout, line: &Line) -> Option<&'a Line> {
    let first = layout
        .lines
        .get(line.parent? as usize + 1)
        .filter(|first| line.kind == LineKind::Row && first.kind == LineKind::Row)?;
    let all_headers =
        snapshot.cells(first.node).filter(|&cell| snapshot[cell].has(crate::model::Flags::HEADER)).count() > 1;
    (all_headers && first.node != line.node).then_some(first)
}

/// The words around a match, from the start of its sentence where that is near.
fn snippet(text: &str, at: usize, length: usize) -> String {
    let chars: Vec<char> = text.chars().collect();
    let ends_sentence = |index: usize| {
        chars[index - 1] == '。'
            || index >= 2
                && chars[index - 1] == ' '
                && ".!?]".contains(chars[index - 2])
                && chars.get(index).is_some_and(|next| next.is_uppercase())
    };
    let earliest =
        if chars.len() <= SNIPPET_BEFORE + SNIPPET_AFTER + length { 0 } else { at.saturating_sub(SNIPPET_BEFORE * 2) };
    let start = match earliest {
        0 => 0,
        _ => (earliest..=at)
            .rfind(|&index| ends_sentence(index))
            .or_else(|| (at - SNIPPET_BEFORE..at).find(|&index| chars[index - 1] == ' '))
            .unwrap_or(at - SNIPPET_BEFORE),
    };
    let latest = at + length.min(600) + SNIPPET_AFTER;
    let end = match latest >= chars.len() {
        true => chars.len(),
        false => (latest - SNIPPET_AFTER * 2 / 3..latest)
            .find(|&index| ends_sentence(index))
            .or_else(|| (latest - 20..latest).rfind(|&index| chars[index] == ' '))
            .unwrap_or(latest),
    };
    let middle: String = chars[start..end].iter().collect();
    let mark = |at: usize| if at == 0 || at == chars.len() || ends_sentence(at) { "" } else { "…" };
    format!("{}{}{}", mark(start), middle.trim(), mark(end))
}
