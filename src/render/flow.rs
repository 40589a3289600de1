//! Flows a snapshot's nodes into lines: inline text joins up, and controls, rows and containers stand alone.

use std::ops::Range;

use super::line::{Line, LineKind};
use crate::model::text::{prefix, push_words};
use crate::model::{Flags, Kind, NodeIx, Snapshot};

/// Longer text is split, so that a read can stop within it.
const MAX_LINE_BYTES: usize = 2000;
/// A link heading over more text than this is a section with a link, not a teaser.
const MAX_TEASER_BYTES: usize = 600;
/// The length of a card's title, which is made of its first lines.
const TITLE_CHARS: Range<usize> = 25..126;

pub(super) fn lines(snapshot: &Snapshot, part: Range<NodeIx>) -> Vec<Line> {
    let mut flow = Flow {
        snapshot,
        end: part.end,
        lines: Vec::new(),
        run: Run::default(),
        parent: None,
        marker: String::new(),
        quoted: 0,
    };
    flow.nodes(part);
    flow.end_run();
    let mut lines = flow.lines;
    super::redundancy::mark(snapshot, &mut lines);
    lines
}

struct Flow<'a> {
    snapshot: &'a Snapshot,
    end: NodeIx,
    lines: Vec<Line>,
    run: Run,
    parent: Option<u32>,
    /// The bullet that the next line takes.
    marker: String,
    quoted: usize,
}

/// Inline content since the last block boundary.
#[derive(Default)]
struct Run {
    first: Option<NodeIx>,
    text: String,
    /// Letters and words outside links.
    letters: usize,
    words: usize,
    has_own_text: bool,
    links: Vec<NodeIx>,
    /// The last link follows a finished sentence, and nothing follows it: "New here? Sign up".
    ends_in_invitation: bool,
    /// It starts with spaces that the page keeps.
    is_indented: bool,
    on_screen: bool,
}

impl Flow<'_> {
    fn nodes(&mut self, range: Range<NodeIx>) {
        let snapshot = self.snapshot;
        for ix in snapshot.outermost(range.start..range.end.min(self.end), |_| true) {
            self.node(ix);
        }
    }

    fn node(&mut self, ix: NodeIx) {
        let snapshot = self.snapshot;
        let node = &snapshot[ix];
        let opens_part = match node.kind {
            Kind::Region | Kind::Frame => true,
            Kind::Table => snapshot.is_data_table(ix),
            Kind::Control | Kind::Code => false,
            _ => node.has(Flags::SCROLLS | Flags::COVER),
        };
        match node.kind {
            _ if opens_part => self.container(ix),
            Kind::Hidden => {}
            Kind::Text => self.text(ix),
            Kind::Span => self.nodes(snapshot.inside(ix)),
            Kind::Break => self.end_run(),
            Kind::Image => self.picture(ix),
            Kind::Control => self.control(ix),
            Kind::Heading => self.heading(ix),
            Kind::Code => self.code(ix),
            Kind::Row
                if snapshot
                    .enclosing(ix, |above| above.kind == Kind::Table)
                    .is_some_and(|table| self.in_data_table(table))
                    && !self.is_panel(ix) =>
            {
                self.row(ix)
            }
            _ => self.block(ix),
        }
    }

    fn in_data_table(&self, table: NodeIx) -> bool {
        let mut open = std::iter::successors(self.parent, |&line| self.lines[line as usize].parent);
        open.any(|line| self.lines[line as usize].node == table)
            || self.lines.is_empty() && self.snapshot.is_data_table(table)
    }

    /// A row of one cell that holds a form, such as a record's details under its own row.
    fn is_panel(&self, row: NodeIx) -> bool {
        let snapshot = self.snapshot;
        let controls =
            || snapshot.inside(row).filter(|&ix| snapshot[ix].kind == Kind::Control && !snapshot[ix].is_link());
        snapshot.cells(row).nth(1).is_none() && controls().nth(2).is_some()
    }

    fn push(&mut self, mut line: Line) {
        line.parent = self.parent;
        line.depth = self.parent.map_or(0, |parent| self.lines[parent as usize].depth + 1);
        line.on_screen |= self.snapshot[line.node].has(Flags::ON_SCREEN);
        let marker = std::mem::take(&mut self.marker);
        if line.kind == LineKind::Text || line.kind == LineKind::Control {
            line.marker = format!("{}{marker}", "> ".repeat(self.quoted.min(3))).into();
        }
        self.lines.push(line);
    }

    fn push_text(&mut self, kind: LineKind, ix: NodeIx, mut text: &str, on_screen: bool) {
        let mut continues = false;
        while !text.is_empty() {
            let (head, rest) = text.split_at(split_point(text));
            let mut line = Line::new(kind, ix);
            (line.text, line.on_screen, line.continues) = (head.to_owned(), on_screen && !continues, continues);
            self.push(line);
            (text, continues) = (rest, true);
        }
    }

    fn container(&mut self, ix: NodeIx) {
        self.end_run();
        // What covers the page is shown first, outside whatever holds it in the markup.
        let outer = if self.snapshot[ix].has(Flags::COVER) { self.parent.take() } else { self.parent };
        self.push(Line::new(LineKind::Container, ix));
        self.parent = Some(self.lines.len() as u32 - 1);
        let snapshot = self.snapshot;
        // A caption is already the table's name.
        let is_name = |child: NodeIx| {
            &*snapshot[child].role == "caption" && *snapshot[ix].name == snapshot.text(snapshot.span(child), 80)
        };
        for child in snapshot.children(ix).filter(|&child| !is_name(child)) {
            self.nodes(snapshot.span(child));
        }
        self.end_run();
        self.parent = outer;
    }

    fn block(&mut self, ix: NodeIx) {
        let snapshot = self.snapshot;
        let node = &snapshot[ix];
        let beside = node.has(Flags::BESIDE) || node.kind == Kind::Cell && snapshot.parent(ix) != ix.checked_sub(1);
        self.end_run();
        if !node.name.is_empty()
            && node.kind == Kind::Block
            && snapshot.inside(ix).any(|inner| snapshot[inner].is_field())
        {
            self.push(Line::new(LineKind::Group, ix));
        }
        if node.kind == Kind::Item {
            self.marker = self.bullet(ix);
        }
        let before = self.lines.len();
        self.quoted += usize::from(node.kind == Kind::Quote);
        self.nodes(snapshot.inside(ix));
        self.end_run();
        self.quoted -= usize::from(node.kind == Kind::Quote);
        if node.kind == Kind::Item {
            self.marker.clear();
        }
        if beside && before > 0 && self.lines.len() == before + 1 {
            self.join_last_two(snapshot.parent(ix).unwrap_or(0));
        }
    }

    /// Short texts drawn side by side are one row to a reader.
    fn join_last_two(&mut self, parent: NodeIx) {
        let [.., left, right] = self.lines.as_mut_slice() else { return };
        let both_text = left.kind == LineKind::Text && right.kind == LineKind::Text && right.marker.is_empty();
        if both_text
            && left.node > parent
            && left.parent == right.parent
            && left.text.len() < 200
            && right.text.len() < 120
        {
            left.text = format!("{} | {}", left.text, right.text);
            self.lines.pop();
        }
    }

    fn bullet(&self, item: NodeIx) -> String {
        let snapshot = self.snapshot;
        let nesting = snapshot.ancestors(item).filter(|&above| snapshot[above].kind == Kind::Item).count();
        let marker = snapshot[item].list_marker().map_or("-".to_owned(), |marker| marker + ".");
        format!("{}{marker} ", "  ".repeat(nesting.min(4)))
    }

    fn text(&mut self, ix: NodeIx) {
        let node = &self.snapshot[ix];
        let keeps_breaks = node.has(Flags::PREFORMATTED);
        for (index, piece) in node.name.split(|c| c == '\n' && keeps_breaks).enumerate() {
            if index > 0 {
                self.end_run();
            }
            self.run.first.get_or_insert(ix);
            self.run.on_screen |= node.has(Flags::ON_SCREEN);
            if keeps_breaks {
                self.run.is_indented |= self.run.text.is_empty() && piece.starts_with([' ', '\t']);
                self.run.text.push_str(piece);
            } else {
                push_words(&mut self.run.text, piece);
            }
            if piece.chars().any(char::is_alphanumeric) {
                let sample = prefix(piece, 400);
                self.run.letters += sample.chars().filter(|c| c.is_alphabetic()).map(char::len_utf8).sum::<usize>();
                self.run.words +=
                    sample.split_whitespace().filter(|word| word.starts_with(char::is_alphabetic)).count();
                (self.run.has_own_text, self.run.ends_in_invitation) = (true, false);
            }
        }
    }

    fn picture(&mut self, ix: NodeIx) {
        if self.run.has_own_text && !self.snapshot.identity_name(ix).is_empty() {
            push_words(&mut self.run.text, &format!(" [{}] ", self.snapshot.identity_name(ix)));
        } else {
            self.end_run();
            self.push(Line::new(LineKind::Picture, ix));
        }
    }

    fn control(&mut self, ix: NodeIx) {
        let snapshot = self.snapshot;
        let node = &snapshot[ix];
        let is_plain =
            |inner: NodeIx| matches!(snapshot[inner].kind, Kind::Text | Kind::Span | Kind::Hidden | Kind::Image);
        if node.is_link() && !node.has(Flags::OWN_LINE) && snapshot.inside(ix).all(is_plain) {
            self.run.first.get_or_insert(ix);
            self.run.on_screen |= node.has(Flags::ON_SCREEN);
            self.run.ends_in_invitation = self.run.text.trim_end().ends_with(['?', '.', ':', '!']);
            self.run.links.push(ix);
            match snapshot.has_content(ix) {
                true => push_words(&mut self.run.text, &snapshot.text(snapshot.inside(ix), usize::MAX)),
                false => push_words(&mut self.run.text, &node.name),
            }
            return;
        }
        self.end_run();
        let mut line = Line::new(LineKind::Control, ix);
        let heading = snapshot.card_heading(ix);
        line.headline = heading.map_or(0, |heading| snapshot[heading].extra().level);
        self.push(line);
        let first = self.lines.len();
        self.nodes(snapshot.inside(ix));
        self.end_run();
        let named_whole = heading.is_none() && node.name.chars().count() <= 125;
        if heading.is_none() && !named_whole && !node.is_field() {
            return self.take_title(first - 1);
        }
        // Lines may part the name's words in another way.
        let letters = |text: &str| text.replace(|c: char| c.is_whitespace() || c == '|', "");
        let name = if first < self.lines.len() { letters(&node.name) } else { String::new() };
        for inner in &mut self.lines[first..] {
            inner.redundant |= Some(inner.node) == heading
                || named_whole && inner.kind == LineKind::Text && name.contains(&letters(&inner.text));
        }
    }

    /// Makes a card's first lines its title, so that they are not printed again below its name.
    fn take_title(&mut self, card: usize) {
        let Some((card, inner)) = self.lines[card..].split_first_mut() else { return };
        let name = &self.snapshot[card.node].name;
        for line in inner.iter_mut().take_while(|line| line.kind != LineKind::Container).filter(|line| line.is_text()) {
            let length = card.text.chars().count();
            let is_in_name = line.text.split(" | ").all(|piece| name.contains(piece));
            if length >= TITLE_CHARS.start || length + line.text.chars().count() + 3 >= TITLE_CHARS.end || !is_in_name {
                break;
            }
            card.text.extend([if length == 0 { "" } else { " | " }, &line.text]);
            line.redundant = true;
        }
    }

    fn end_run(&mut self) {
        let run = std::mem::take(&mut self.run);
        let Some(first) = run.first else { return };
        let snapshot = self.snapshot;
        let text = if run.is_indented { run.text.trim_end() } else { run.text.trim() };
        let long_link = run.links.iter().any(|&link| snapshot[link].name.len() > 125);
        let shows_text = run.has_own_text || long_link || run.links.is_empty() && !is_separator(text);
        if shows_text {
            self.push_text(LineKind::Text, first, text, run.on_screen);
        }
        let in_paragraph = snapshot.parent(first).is_some_and(|parent| snapshot[parent].has(Flags::PARAGRAPH));
        let is_sentence =
            run.words >= 5 || run.letters >= 36 || in_paragraph && run.words >= 2 && run.words >= run.links.len();
        for (index, &link) in run.links.iter().enumerate() {
            let invites = run.ends_in_invitation && index + 1 == run.links.len() && text.len() < 90;
            let kind = match shows_text {
                true if is_sentence && !invites => LineKind::ProseLink,
                true => LineKind::EchoLink,
                false => LineKind::Control,
            };
            self.push(Line::new(kind, link));
        }
    }

    fn heading(&mut self, ix: NodeIx) {
        self.end_run();
        let snapshot = self.snapshot;
        let node = &snapshot[ix];
        let controls: Vec<NodeIx> =
            snapshot.inside(ix).filter(|&inner| snapshot[inner].kind == Kind::Control).collect();
        let is_teaser =
            || snapshot.text(snapshot.span(ix).end..snapshot.part(ix).end, MAX_TEASER_BYTES).len() <= MAX_TEASER_BYTES;
        if let [only] = controls[..]
            && snapshot[only].name == node.name
            && !snapshot[only].value.as_deref().is_some_and(|address| address.starts_with('#') && address.len() > 1)
            && is_teaser()
        {
            let mut line = Line::new(LineKind::Control, only);
            line.headline = node.extra().level;
            return self.push(line);
        }
        let mut line = Line::new(LineKind::Heading(node.extra().level), ix);
        line.on_screen = snapshot.inside(ix).any(|inner| snapshot[inner].has(Flags::ON_SCREEN));
        line.text = node.name.to_string();
        // An unclosed heading can swallow a whole page; its text must still be read.
        let overlong = node.name.chars().count() > 300;
        if !line.text.is_empty() {
            self.push(line);
        }
        if overlong {
            self.nodes(snapshot.inside(ix));
            return self.end_run();
        }
        self.controls_in(ix, |_| LineKind::EchoLink);
    }

    fn controls_in(&mut self, ix: NodeIx, link_kind: impl Fn(NodeIx) -> LineKind) {
        let snapshot = self.snapshot;
        for control in snapshot.inside(ix).filter(|&inner| snapshot[inner].kind == Kind::Control) {
            let is_echo = snapshot[control].is_link() && !snapshot[control].name.is_empty();
            self.push(Line::new(if is_echo { link_kind(control) } else { LineKind::Control }, control));
        }
    }

    fn code(&mut self, ix: NodeIx) {
        self.end_run();
        let snapshot = self.snapshot;
        let mut text = String::new();
        for inner in snapshot.inside(ix) {
            let starts_line = snapshot[inner].kind == Kind::Block && !text.is_empty() && !text.ends_with('\n');
            if snapshot[inner].kind == Kind::Break || starts_line {
                text.push('\n');
            }
            if snapshot[inner].kind != Kind::Control || snapshot[inner].is_link() {
                text.push_str(snapshot.own_words(inner));
            }
        }
        let on_screen = snapshot.inside(ix).any(|inner| snapshot[inner].has(Flags::ON_SCREEN));
        self.push_text(LineKind::Code, ix, text.trim_start_matches('\n').trim_end(), on_screen);
        self.controls_in(ix, |_| LineKind::ProseLink);
    }

    fn row_text(&self, ix: NodeIx, with_values: bool) -> String {
        let mut text = String::from("|");
        for cell in self.snapshot.cells(ix) {
            let words = super::describe::cell_text(self.snapshot, cell, with_values);
            for (index, piece) in words.split('|').enumerate().filter(|_| !words.is_empty()) {
                text.extend([if index == 0 { " " } else { "\\|" }, piece]);
            }
            text.push_str(" |");
        }
        if self.snapshot[ix].has(Flags::SELECTED) {
            text.push_str(" selected");
        }
        text
    }

    fn row(&mut self, ix: NodeIx) {
        self.end_run();
        let snapshot = self.snapshot;
        let (text, first) = (self.row_text(ix, true), self.lines.len());
        if text.chars().any(|c| c != '|' && c != ' ') {
            let on_screen = snapshot.inside(ix).any(|inner| snapshot[inner].has(Flags::ON_SCREEN));
            self.push_text(LineKind::Row, ix, &text, on_screen);
        }
        let controls = self.lines.len();
        self.controls_in(ix, |link| {
            let siblings = snapshot.parent(link).into_iter().flat_map(|parent| snapshot.children(parent)).take(40);
            let words: usize = siblings
                .filter(|&at| snapshot[at].kind == Kind::Text)
                .map(|at| prefix(&snapshot[at].name, 200).split_whitespace().filter(|word| word.len() > 1).count())
                .sum();
            if words >= 4 { LineKind::ProseLink } else { LineKind::EchoLink }
        });
        if controls != first + 1 {
            return;
        }
        for at in controls..self.lines.len() {
            let line = &mut self.lines[at];
            let node = &snapshot[line.node];
            line.is_in_row = super::describe::value_in_cell(node).is_some();
            // The control of a row that can be clicked is named by the row's words.
            if snapshot.parent(line.node) == Some(ix)
                && snapshot.span(line.node).end == snapshot.span(ix).end
                && !node.is_field()
            {
                line.redundant = true;
                self.lines[first].control = Some(line.node);
            }
        }
        if self.lines[controls..].iter().any(|line| line.is_in_row) {
            self.lines[first].bare = Some(self.row_text(ix, false).into());
        }
    }
}

fn is_separator(text: &str) -> bool {
    text.chars().all(|c| c.is_whitespace() || "|·•/\\,;:-–—»«›‹()[].".contains(c))
}

/// Where to end a line: after a line break or a sentence if there is one, else after a word.
fn split_point(text: &str) -> usize {
    let head = prefix(text, MAX_LINE_BYTES);
    if head.len() == text.len() {
        return text.len();
    }
    let after = |mark: &str| head.rfind(mark).map(|at| at + mark.len()).filter(|&at| at > head.len() / 3);
    ["\n", ". ", "。", " "].into_iter().find_map(after).unwrap_or(head.len())
}
