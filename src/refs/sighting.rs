//! Where an element was last seen, and what stood around it. Unlike an anchor, this is never stored.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;

use super::context::{self, Group, Surroundings};
use super::phrase::Phrase;
use super::subject;
use crate::model::{Kind, NodeIx, Snapshot};

const MAX_FORM_NODES: usize = 300;
const MAX_FORM_DEPTH: usize = 4;

#[derive(Debug, Clone)]
pub(super) struct Sighting {
    pub element: u32,
    pub frame_document: u32,
    route: String,
    heading: String,
    pub twins: u64,
    /// Its place among its twins, and how many they were with it.
    pub position: usize,
    pub count: usize,
    /// What the fields of its row held, or without a row those of its form. `None` if all were empty.
    pub values: Option<u64>,
    pub is_blank: bool,
    pub dialog: Option<Dialog>,
    /// The title of the record that a toolbar button stood above.
    pub subject: Option<String>,
}

#[derive(Debug, Clone)]
pub(super) struct Dialog {
    pub element: u32,
    title: String,
    values: Option<u64>,
}

impl Sighting {
    pub fn of(snapshot: &Snapshot, surroundings: &Surroundings, ix: NodeIx) -> Self {
        let group = surroundings.group(snapshot, &context::key_of(snapshot, ix));
        let row = group.member(snapshot, ix).and_then(|member| member.row());
        Self {
            element: snapshot[ix].id,
            frame_document: frame_document(snapshot, ix),
            route: route(&snapshot.url).to_owned(),
            heading: heading(snapshot, ix),
            twins: twins_digest(snapshot, &group, ix),
            position: group.position(ix),
            count: group.nodes.len(),
            values: values_around(snapshot, &group, ix),
            is_blank: row.is_some_and(|row| row.text.is_empty()),
            dialog: Dialog::around(snapshot, ix),
            subject: row.is_none().then(|| subject::of(snapshot, surroundings, ix)).flatten(),
        }
    }

    /// A single-page application can show a look-alike page without loading a new document.
    pub fn is_same_view(&self, snapshot: &Snapshot, ix: NodeIx) -> bool {
        let now = route(&snapshot.url);
        if now == self.route || snapshot.enclosing(ix, |above| above.is_furniture()).is_some() {
            return true;
        }
        let is_live = snapshot[ix].id == self.element;
        let same_path = now.split('?').next() == self.route.split('?').next();
        let same_heading = heading(snapshot, ix) == self.heading;
        if same_path { same_heading || is_live && snapshot[ix].is_field() } else { is_live && same_heading }
    }

    /// For an element that comes back with no row to go by: a form that opens again may be another record's.
    pub fn is_same_form(&self, now: &Self) -> bool {
        self.values == now.values && Phrase::names_the_same(&self.heading, &now.heading)
    }
}

impl Dialog {
    pub fn around(snapshot: &Snapshot, ix: NodeIx) -> Option<Self> {
        let dialog = [ix].into_iter().chain(snapshot.ancestors(ix)).find(|&at| snapshot[at].is_dialog())?;
        let heading = snapshot.inside(dialog).take(MAX_FORM_NODES).find(|&at| snapshot[at].kind == Kind::Heading);
        let title = heading.filter(|_| snapshot[dialog].name.is_empty()).unwrap_or(dialog);
        Some(Self {
            element: snapshot[dialog].id,
            title: snapshot[title].name.to_string(),
            values: values_in(snapshot, snapshot.span(dialog)),
        })
    }

    /// Whether another record's dialog has taken its place at once. A click on the page behind is what does that.
    pub fn was_replaced_by(&self, now: &Self, input_was_outside: bool) -> bool {
        !Phrase::names_the_same(&self.title, &now.title)
            || input_was_outside && self.element != now.element && self.values != now.values
    }
}

pub(super) fn values_around(snapshot: &Snapshot, group: &Group, ix: NodeIx) -> Option<u64> {
    if snapshot[ix].kind != Kind::Control {
        return None;
    }
    let holder = match group.member(snapshot, ix)?.row() {
        Some(row) => row.node.unwrap_or(ix),
        None if snapshot[ix].is_link() => return None,
        None => {
            let near = snapshot.ancestors(ix).take(MAX_FORM_DEPTH);
            let mut small = near.take_while(|&above| snapshot.span(above).len() <= MAX_FORM_NODES);
            small.find(|&above| snapshot.span(above).any(|at| snapshot[at].is_field())).unwrap_or(ix)
        }
    };
    values_in(snapshot, snapshot.span(holder))
}

fn values_in(snapshot: &Snapshot, range: Range<NodeIx>) -> Option<u64> {
    let fields = range.take(MAX_FORM_NODES).map(|at| &snapshot[at]).filter(|node| node.is_field());
    let mut values = fields.filter_map(|field| field.value.as_deref()).filter(|value| !value.is_empty()).peekable();
    values.peek()?;
    let mut hasher = DefaultHasher::new();
    values.for_each(|value| value.hash(&mut hasher));
    Some(hasher.finish())
}

pub(super) fn frame_document(snapshot: &Snapshot, ix: NodeIx) -> u32 {
    snapshot.enclosing(ix, |above| above.kind == Kind::Frame).map_or(0, |frame| snapshot[frame].extra().document)
}

fn heading(snapshot: &Snapshot, ix: NodeIx) -> String {
    snapshot.heading_over(ix).map(|heading| snapshot[heading].name.to_string()).unwrap_or_default()
}

/// The address without a fragment, unless the fragment is a route.
fn route(url: &str) -> &str {
    match url.split_once('#') {
        Some((page, fragment)) if !fragment.starts_with(['/', '!']) => page,
        _ => url,
    }
}

/// Sums up the nodes and words of an element's nearest twins. Recycling a list changes it; editing one row does not.
pub(super) fn twins_digest(snapshot: &Snapshot, group: &Group, ix: NodeIx) -> u64 {
    let position = group.position(ix);
    let mut hasher = DefaultHasher::new();
    group.nodes.len().hash(&mut hasher);
    for &twin in
        group.nodes[position.saturating_sub(8)..group.nodes.len().min(position + 9)].iter().filter(|&&twin| twin != ix)
    {
        snapshot[twin].id.hash(&mut hasher);
        let row = group.member(snapshot, twin).and_then(|member| member.row());
        row.into_iter()
            .flat_map(|row| &row.text)
            .flat_map(|piece| piece.fixed())
            .for_each(|word| word.hash(&mut hasher));
    }
    hasher.finish()
}
