//! The content around an element that tells it from its twins: its row, and the sections above that.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;

use super::names::Names;
use super::phrase::Phrase;
use crate::model::text::shape;
use crate::model::{Kind, Node, NodeIx, Snapshot};

/// A stretch with more pieces than this is a part of the page, known by how it begins.
const MAX_PIECES: usize = 30;
const LEAD_PIECES: usize = 2;

/// What has been worked out about one snapshot's elements. Lives as long as that snapshot.
#[derive(Default)]
pub struct Surroundings {
    groups: Mutex<HashMap<GroupKey, Arc<Group>>>,
    pieces: Arc<Pieces>,
    /// The words by which the page's lists and links offer records.
    pub(super) listed: OnceLock<HashSet<String>>,
}

/// Each text as a phrase, made once: it lies in the rows of every control near it, at every size of row.
#[derive(Default)]
struct Pieces(Mutex<HashMap<Box<str>, Arc<Phrase>>>);

impl Pieces {
    fn of(&self, text: &str) -> Arc<Phrase> {
        let mut known = self.0.lock();
        match known.get(text) {
            Some(phrase) => phrase.clone(),
            None => known.entry(text.into()).or_insert(Arc::new(Phrase::new(text))).clone(),
        }
    }
}

/// Frames, role, and the shape of the name.
pub(super) type GroupKey = (Vec<String>, String, String);

/// Elements of one role and name in one frame, in page order.
pub(super) struct Group {
    pub nodes: Vec<NodeIx>,
    names: OnceLock<Names>,
    members: Vec<OnceLock<Box<Member>>>,
    pieces: Arc<Pieces>,
}

pub(super) struct Member {
    pub name: Phrase,
    /// The stretches that hold this element and none of its twins, smallest first.
    pub rows: Vec<Row>,
    /// The one among `rows` that is its row.
    pub own: Option<usize>,
    /// Whether more than its row belongs to it alone, as when a card holds a one-row table.
    pub has_more: bool,
    pub sections: Vec<Arc<Phrase>>,
}

pub(super) struct Row {
    pub node: Option<NodeIx>,
    pub text: Vec<Arc<Phrase>>,
    /// Fields' values, other buttons' names, and links' and pictures' addresses, for rows that their text does not tell apart.
    pub details: Vec<Arc<Phrase>>,
}

impl Surroundings {
    pub(super) fn group(&self, snapshot: &Snapshot, key: &GroupKey) -> Arc<Group> {
        let mut groups = self.groups.lock();
        let group = groups.entry(key.clone()).or_insert_with(|| {
            let (frames, role, name) = key;
            let mut nodes = snapshot.twins().group(role, name).to_vec();
            if nodes.is_empty() {
                let is_member = |&ix: &NodeIx| {
                    snapshot[ix].id != 0
                        && snapshot[ix].kind != Kind::Control
                        && snapshot[ix].shown_role() == role
                        && shape(&name_of(snapshot, ix)) == *name
                };
                nodes = snapshot.all().filter(is_member).collect();
            }
            nodes.retain(|&ix| frames_of(snapshot, ix) == *frames);
            Arc::new(Group {
                names: OnceLock::new(),
                members: nodes.iter().map(|_| Default::default()).collect(),
                nodes,
                pieces: self.pieces.clone(),
            })
        });
        group.clone()
    }
}

impl Group {
    pub fn position(&self, ix: NodeIx) -> usize {
        self.nodes.partition_point(|&twin| twin < ix)
    }

    pub fn member(&self, snapshot: &Snapshot, ix: NodeIx) -> Option<&Member> {
        let position = self.nodes.binary_search(&ix).ok()?;
        Some(self.members[position].get_or_init(|| Box::new(Member::new(snapshot, &self.pieces, ix, &self.nodes))))
    }

    /// Those whose name this one admits. The rows of the others, such as thousands of "Item 7", are never worked out.
    pub fn members<'a>(&'a self, snapshot: &'a Snapshot, name: &Phrase) -> Vec<(NodeIx, &'a Member)> {
        let names = self.names.get_or_init(|| Names::new(self.nodes.iter().map(|&ix| name_of(snapshot, ix))));
        let admitted = names.admitted_by(name).into_iter().map(|position| self.nodes[position]);
        admitted.filter_map(|ix| Some((ix, self.member(snapshot, ix)?))).collect()
    }
}

impl Member {
    fn new(snapshot: &Snapshot, pieces: &Pieces, ix: NodeIx, group: &[NodeIx]) -> Self {
        let mut rows: Vec<Row> = Vec::new();
        let mut own = None;
        let is_page = |above: NodeIx| {
            snapshot[above].kind == Kind::Frame
                || &*snapshot[above].role == "main"
                || snapshot.span(above) == snapshot.all()
        };
        for above in snapshot.own_ancestors(ix, group).take_while(|&above| !is_page(above)) {
            let row = Row::new(snapshot, pieces, snapshot.span(above), ix, Some(above));
            if rows.last().is_none_or(|last| last.text != row.text || last.details != row.details) {
                rows.push(row);
            }
            if own.is_none() && snapshot[above].is_record() && rows.last().is_some_and(|row| !row.text.is_empty()) {
                own = Some(rows.len() - 1);
            }
            if snapshot[above].is_furniture() || snapshot[above].is_dialog() {
                break;
            }
        }
        let has_more =
            group.len() > 1 && own.is_some_and(|own| rows.last().is_some_and(|last| last.text != rows[own].text));
        if own.is_none() && rows.last().is_none_or(|last| last.text.is_empty()) {
            let beside = Row::new(snapshot, pieces, snapshot.own_stretch(ix, group), ix, None);
            if !beside.text.is_empty() || rows.is_empty() {
                let details = rows.pop().map_or(beside.details, |wrapper| wrapper.details);
                rows.push(Row { details, ..beside });
            }
        }
        let own = own.or((group.len() > 1).then(|| rows.len() - 1));
        let top = own.and_then(|own| rows[own].node).unwrap_or(ix);
        Self {
            name: Phrase::new(&name_of(snapshot, ix)),
            sections: sections(snapshot, pieces, top, group),
            rows,
            own,
            has_more,
        }
    }

    pub fn row(&self) -> Option<&Row> {
        self.own.map(|own| &self.rows[own])
    }
}

impl Row {
    fn new(snapshot: &Snapshot, pieces: &Pieces, range: Range<NodeIx>, element: NodeIx, node: Option<NodeIx>) -> Self {
        let mut row = Self { node, text: Vec::new(), details: Vec::new() };
        let own = &snapshot[element];
        row.details.extend(own.value.as_deref().filter(|_| own.is_link()).map(|address| pieces.of(address)));
        let mut at = range.start;
        while at < range.end && at < range.start + 400 && row.text.len() <= MAX_PIECES {
            let current = &snapshot[at];
            let holds_element = snapshot.span(at).contains(&element);
            // A menu that opens inside a row is no part of what the row is.
            let is_popup =
                matches!(&*current.role, "menu" | "listbox" | "tooltip" | "dialog" | "timer" | "status" | "alert");
            if at == element || is_popup && !holds_element {
                at = snapshot.span(at).end;
                continue;
            }
            let words: std::borrow::Cow<str> = if current.kind == Kind::Text {
                let (text, end) = running_text(snapshot, at..range.end, element);
                at = end - 1;
                text.into()
            } else if current.kind == Kind::Image {
                snapshot.identity_name(at).into()
            } else if current.kind == Kind::Region {
                format!("{} {}", current.role, current.name).into()
            } else {
                snapshot.own_words(at).into()
            };
            let words = snapshot.at_rest(at, words);
            let is_text = match current.kind {
                Kind::Control => current.is_link() || &*current.role == "clickable",
                kind => kind != Kind::Image || !current.name.is_empty(),
            };
            let phrase = pieces.of(if current.is_checkable() { snapshot.identity_name(at) } else { &words });
            let is_bare_form = current.kind == Kind::Region && current.is_form() && current.name.is_empty();
            if !phrase.is_empty() && !is_bare_form && words.trim() != &*own.name {
                if is_text { row.text.push(phrase) } else { row.details.push(phrase) }
            }
            at += 1;
        }
        if at < range.end || node.is_some_and(|node| snapshot[node].is_furniture()) {
            row.text.truncate(LEAD_PIECES);
            row.details.clear();
        }
        row
    }
}

/// Text up to the next block or control, and where it ends. Selecting an element inside it must not split it.
fn running_text(snapshot: &Snapshot, range: Range<NodeIx>, element: NodeIx) -> (String, NodeIx) {
    let holder = |ix| snapshot.enclosing(ix, |above| above.kind != Kind::Span);
    let goes_on = |&ix: &NodeIx| {
        matches!(snapshot[ix].kind, Kind::Text | Kind::Span | Kind::Hidden)
            && ix != element
            && holder(ix) == holder(range.start)
    };
    let end = range.start + range.clone().take(50).take_while(goes_on).count();
    (snapshot.text(range.start..end, 1000), end)
}

/// The heading over a row, and the name or opening words of each part that holds it.
fn sections(snapshot: &Snapshot, pieces: &Pieces, row: NodeIx, group: &[NodeIx]) -> Vec<Arc<Phrase>> {
    let holds_twin = |range: Range<NodeIx>| {
        group.get(group.partition_point(|&twin| twin < range.start)).is_some_and(|twin| range.contains(twin))
    };
    let heading = snapshot.heading_over(row).filter(|&heading| {
        !snapshot
            .ancestors(heading)
            .take(2)
            .any(|above| !snapshot.span(above).contains(&row) && holds_twin(snapshot.span(above)))
    });
    let mut sections: Vec<_> = heading.map(|heading| pieces.of(&snapshot[heading].name)).into_iter().collect();
    for above in snapshot.ancestors(row).take_while(|&above| snapshot.span(above) != snapshot.all()).take(4) {
        let first = snapshot
            .children(above)
            .find(|&child| snapshot[child].kind != Kind::Hidden)
            .map(|child| snapshot.span(child));
        let label = match first {
            _ if !snapshot[above].name.is_empty() && snapshot[above].kind != Kind::Control => {
                snapshot[above].name.to_string()
            }
            Some(first) if first.len() < 12 && !holds_twin(first.clone()) => snapshot.text(first, 80),
            _ => continue,
        };
        let label = pieces.of(&label);
        if !label.is_empty() && !sections.contains(&label) {
            sections.push(label);
        }
    }
    sections
}

/// A control's or landmark's name; for a passage, its first words.
pub(super) fn name_of(snapshot: &Snapshot, ix: NodeIx) -> String {
    match snapshot[ix].kind {
        Kind::Control | Kind::Image | Kind::Heading | Kind::Region | Kind::Table | Kind::Frame => {
            snapshot.identity_name(ix).to_owned()
        }
        _ if snapshot[ix].has(crate::model::Flags::SCROLLS) => snapshot[ix].name.to_string(),
        _ => crate::model::text::clip(&snapshot.text(snapshot.span(ix), 400), 100).into_owned(),
    }
}

/// Each enclosing frame, outermost first, by its name or else its path.
pub(super) fn frames_of(snapshot: &Snapshot, ix: NodeIx) -> Vec<String> {
    let frames = snapshot.ancestors(ix).map(|above| &snapshot[above]).filter(|node| node.kind == Kind::Frame);
    let path = |frame: &Node| url::Url::parse(&frame.extra().url).map(|url| url.path().to_owned()).unwrap_or_default();
    let mut names: Vec<String> =
        frames.map(|frame| if frame.name.is_empty() { path(frame) } else { frame.name.to_string() }).collect();
    names.reverse();
    names
}

pub(super) fn key_of(snapshot: &Snapshot, ix: NodeIx) -> GroupKey {
    (frames_of(snapshot, ix), snapshot[ix].shown_role().to_owned(), shape(&name_of(snapshot, ix)))
}
