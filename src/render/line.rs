//! One line of a read: what it describes, its words and its cost.

use std::sync::OnceLock;

use super::describe::{self, Detail};
use super::{imitation, meter};
use crate::model::{Kind, NodeIx, Snapshot};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum LineKind {
    /// A region, form, table, frame or scrolling box.
    Container,
    Heading(u8),
    Control,
    /// A link whose words are already in the line before it.
    EchoLink,
    ProseLink,
    /// The name of a group of controls.
    Group,
    Text,
    Code,
    Row,
    Picture,
}

#[derive(Debug)]
pub(super) struct Line {
    pub kind: LineKind,
    /// The node that the line describes; for text, the first node in it.
    pub node: NodeIx,
    /// The words of a text line or a heading, or a card's title. Other lines are described on demand.
    pub text: String,
    /// For a row that can be clicked, its control.
    pub control: Option<NodeIx>,
    /// For a row that shows its fields' values, its words without them.
    pub bare: Option<Box<str>>,
    /// A field whose value its row shows.
    pub is_in_row: bool,
    /// A list's bullet or a quotation's mark.
    pub marker: Box<str>,
    /// The line of the enclosing container.
    pub parent: Option<u32>,
    pub depth: u16,
    pub on_screen: bool,
    /// Goes on from the line before, which grew too long.
    pub continues: bool,
    /// The heading level of a link that is a whole heading.
    pub headline: u8,
    /// A label that the control beside it repeats as its name.
    pub redundant: bool,
    cost: OnceLock<u32>,
}

impl Line {
    pub fn new(kind: LineKind, node: NodeIx) -> Self {
        Self {
            kind,
            node,
            text: String::new(),
            control: None,
            bare: None,
            is_in_row: false,
            marker: Box::default(),
            parent: None,
            depth: 0,
            on_screen: false,
            continues: false,
            headline: 0,
            redundant: false,
            cost: OnceLock::new(),
        }
    }

    /// The node whose ref the line carries.
    pub fn named(&self) -> Option<NodeIx> {
        self.control.or((!self.is_text() && self.kind != LineKind::Picture).then_some(self.node))
    }

    pub fn has_handle(&self) -> bool {
        self.named().is_some()
    }

    /// Whether a plain read has it.
    pub fn is_read(&self) -> bool {
        !self.redundant && self.kind != LineKind::ProseLink
    }

    pub fn is_text(&self) -> bool {
        matches!(self.kind, LineKind::Text | LineKind::Code | LineKind::Row)
    }

    pub fn is_control(&self) -> bool {
        matches!(self.kind, LineKind::Control | LineKind::EchoLink | LineKind::ProseLink)
    }

    /// Opens a part that has a price.
    pub fn is_part(&self) -> bool {
        matches!(self.kind, LineKind::Container | LineKind::Heading(_))
    }

    /// The line without its indent, handle and price.
    pub fn body(&self, snapshot: &Snapshot) -> String {
        self.body_in(snapshot, Detail::Usual)
    }

    pub fn body_in(&self, snapshot: &Snapshot, detail: Detail) -> String {
        if let Some(control) = self.control.map(|control| &snapshot[control]) {
            let states = describe::states(control);
            let is_said = self.text.ends_with(&states);
            return format!("{} {}{}", control.role, self.text, if is_said { "" } else { &states });
        }
        match self.kind {
            LineKind::Container | LineKind::Group => describe::container(snapshot, self.node),
            LineKind::Heading(level) => {
                format!("{} {}", "#".repeat(level.into()), crate::model::text::clip(&self.text, 300))
            }
            LineKind::Picture => describe::node(snapshot, self.node),
            _ if self.headline > 0 => {
                format!("{} {}", "#".repeat(self.headline.into()), describe::control(snapshot, self.node, false))
            }
            _ if self.is_control() => describe::titled_control(snapshot, self.node, &self.text, detail),
            _ => format!("{}{}", self.marker, imitation::escape(&self.text, self.kind == LineKind::Code)),
        }
    }

    /// Tokens for the line with its handle and line break, at an indent of one space.
    pub fn cost(&self, snapshot: &Snapshot) -> usize {
        let lead = if self.has_handle() { " e99 " } else { " " };
        *self.cost.get_or_init(|| meter::count(&format!("{lead}{}\n", self.body(snapshot))) as u32) as usize
    }

    /// A cheap stand-in for the cost, to scale a sample by.
    pub fn weight(&self, snapshot: &Snapshot) -> usize {
        if self.is_text() { self.text.len() + 4 } else { snapshot[self.node].name.len().min(125) + 24 }
    }

    /// The element that holds a text line.
    pub fn holder(&self, snapshot: &Snapshot) -> Option<NodeIx> {
        match snapshot[self.node].kind {
            _ if self.kind != LineKind::Text => Some(self.node),
            _ => snapshot.enclosing(self.node, |node| node.kind != Kind::Span),
        }
    }
}
