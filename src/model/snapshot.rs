//! A page at one moment: its nodes in rendered order, and the ways of moving among them.

use std::collections::HashMap;
use std::ops::{Index, Range};
use std::sync::OnceLock;

use serde::Deserialize;
use url::Url;

use super::text::push_words;
use super::{Flags, Kind, Node, NodeIx, Twins};

#[derive(Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Snapshot {
    /// Changes with each navigation.
    pub document: String,
    pub version: String,
    pub url: String,
    pub base: String,
    pub title: String,
    pub content_type: String,
    pub loading: bool,
    pub scroll: ScrollPosition,
    pub closed_roots: usize,
    pub invisible_characters: usize,
    /// A limit stopped the walk before the end of the page.
    pub cut: bool,
    /// The values of password, card and code fields, for the vault.
    pub secrets: Vec<String>,
    /// Local and session storage, for the vault.
    pub storage: Vec<(String, String)>,
    /// A digest of the addresses of its first pictures.
    pub pictures: i32,
    pub hover_swaps: Vec<HoverSwap>,
    #[serde(deserialize_with = "super::packed::nodes")]
    #[cfg_attr(test, ts(type = "Packed"))]
    pub nodes: Vec<Node>,
    #[serde(skip)]
    tree: OnceLock<Tree>,
    #[serde(skip)]
    by_id: OnceLock<HashMap<u32, u32>>,
    #[serde(skip)]
    twins: OnceLock<Twins>,
}

#[derive(Debug, Clone, Copy, Default, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct ScrollPosition {
    pub above: u64,
    pub below: u64,
    #[expect(dead_code, reason = "it is in the reader's bindings")]
    pub height: u64,
}

/// Words that stand in for others while the pointer is over their row.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct HoverSwap {
    /// The innermost elements that hold both the words and the pointer.
    pub holders: Vec<u32>,
    pub shown: String,
    pub at_rest: String,
}

#[derive(Debug)]
struct Tree {
    parents: Vec<Option<u32>>,
    ends: Vec<u32>,
    headings: Vec<NodeIx>,
}

impl Snapshot {
    fn tree(&self) -> &Tree {
        self.tree.get_or_init(|| {
            let count = self.nodes.len();
            let mut tree =
                Tree { parents: Vec::with_capacity(count), ends: vec![count as u32; count], headings: vec![] };
            let mut open: Vec<u32> = Vec::new();
            for (ix, node) in self.nodes.iter().enumerate() {
                while let Some(closed) = open.pop_if(|top| self.nodes[*top as usize].depth >= node.depth) {
                    tree.ends[closed as usize] = ix as u32;
                }
                tree.parents.push(open.last().copied());
                open.push(ix as u32);
                if node.kind == Kind::Heading {
                    tree.headings.push(ix);
                }
            }
            tree
        })
    }

    pub fn twins(&self) -> &Twins {
        self.twins.get_or_init(|| Twins::new(&self.nodes))
    }

    pub fn all(&self) -> Range<NodeIx> {
        0..self.nodes.len()
    }

    pub fn by_id(&self, id: u32) -> Option<NodeIx> {
        let elements = || self.nodes.iter().zip(0..).filter(|(node, _)| node.id != 0).map(|(node, ix)| (node.id, ix));
        self.by_id.get_or_init(|| elements().collect()).get(&id).map(|&ix| ix as usize)
    }

    pub fn parent(&self, ix: NodeIx) -> Option<NodeIx> {
        self.tree().parents[ix].map(|parent| parent as usize)
    }

    /// Nearest first, without the node itself.
    pub fn ancestors(&self, ix: NodeIx) -> impl Iterator<Item = NodeIx> + '_ {
        std::iter::successors(self.parent(ix), |&above| self.parent(above))
    }

    pub fn enclosing(&self, ix: NodeIx, test: impl Fn(&Node) -> bool) -> Option<NodeIx> {
        self.ancestors(ix).find(|&above| test(&self[above]))
    }

    /// The node and its descendants.
    pub fn span(&self, ix: NodeIx) -> Range<NodeIx> {
        ix..self.tree().ends[ix] as usize
    }

    pub fn inside(&self, ix: NodeIx) -> Range<NodeIx> {
        ix + 1..self.span(ix).end
    }

    pub fn children(&self, ix: NodeIx) -> impl Iterator<Item = NodeIx> + '_ {
        self.outermost(self.inside(ix), |_| true)
    }

    /// The nodes of a range that pass a test, without looking inside those that do.
    pub fn outermost<'a>(
        &'a self,
        mut range: Range<NodeIx>,
        test: impl Fn(&Node) -> bool + 'a,
    ) -> impl Iterator<Item = NodeIx> + 'a {
        std::iter::from_fn(move || {
            let found = range.find(|&ix| test(&self[ix]))?;
            range.start = self.span(found).end;
            Some(found)
        })
    }

    /// What a ref stands for when it is read: a heading's whole section, or any other node's content.
    pub fn part(&self, ix: NodeIx) -> Range<NodeIx> {
        if self[ix].kind != Kind::Heading {
            return self.span(ix);
        }
        let bounds = |node: &Node| matches!(node.kind, Kind::Region | Kind::Frame | Kind::Item | Kind::Control);
        let bound = self.enclosing(ix, |node| bounds(node) || &*node.role == "article");
        let limit = bound.map_or(self.nodes.len(), |bound| self.span(bound).end);
        let headings = &self.tree().headings;
        let level = self[ix].extra().level;
        let later = headings[headings.partition_point(|&heading| heading <= ix)..].iter().copied();
        // A sidebar's or a dialog's heading does not end the section that it interrupts.
        let interrupts =
            |next| self.enclosing(next, |node| node.is_furniture() || node.is_dialog()).is_some_and(|aside| aside > ix);
        let next =
            later.take_while(|&next| next < limit).find(|&next| self[next].extra().level <= level && !interrupts(next));
        let Some(mut end) = next else {
            let trailing = |node: &Node| node.has(Flags::COVER) || matches!(&*node.role, "contentinfo" | "main");
            return ix..self.outermost(self.span(ix).end..limit, trailing).next().unwrap_or(limit);
        };
        while end > ix + 1 && self.parent(end) == Some(end - 1) {
            end -= 1;
        }
        ix..end
    }

    /// The nearest heading above a node, within its own landmark.
    pub fn heading_over(&self, ix: NodeIx) -> Option<NodeIx> {
        let headings = &self.tree().headings;
        let fence = |node: &Node| node.is_furniture() || node.is_dialog() || node.kind == Kind::Frame;
        let home = self.enclosing(ix, fence);
        let earlier = headings[..headings.partition_point(|&heading| heading < ix)].iter().rev().copied();
        earlier.take(50).find(|&heading| self.enclosing(heading, fence) == home && !self.span(heading).contains(&ix))
    }

    /// The words in a range as one line, stopping soon after `limit` bytes.
    pub fn text(&self, range: Range<NodeIx>, limit: usize) -> String {
        let mut text = String::new();
        let mut block_ends: Vec<NodeIx> = Vec::new();
        for ix in range {
            if text.len() > limit {
                break;
            }
            while block_ends.pop_if(|end| *end <= ix).is_some() {
                push_words(&mut text, " ");
            }
            let node = &self[ix];
            let inline = matches!(node.kind, Kind::Text | Kind::Span | Kind::Hidden)
                || node.is_link() && !node.has(Flags::OWN_LINE);
            if !inline {
                push_words(&mut text, " ");
                block_ends.push(self.span(ix).end);
            }
            let words = self.own_words(ix);
            push_words(&mut text, &words[..words.floor_char_boundary(limit.saturating_add(1))]);
        }
        text.truncate(text.trim_end().len());
        text
    }

    /// The text of a range that is one line and keeps its spaces, as a line of a diff does.
    pub(crate) fn line_of_code(&self, range: Range<NodeIx>) -> Option<String> {
        self.nodes[range.clone()].iter().find(|node| node.has(Flags::PREFORMATTED))?;
        let mut line = String::new();
        for ix in range {
            match self[ix].kind {
                Kind::Control if self[ix].is_field() => return None,
                Kind::Control if !self[ix].is_link() => {}
                Kind::Block | Kind::Break | Kind::Item if line.trim().len() > 1 => line.push('\n'),
                _ => line.push_str(self.own_words(ix)),
            }
        }
        let line = line.trim_start_matches('\n').trim_end();
        (!line.contains('\n')).then(|| line.to_owned())
    }

    /// What a node itself adds to running text. A field adds its value: its label is text already.
    pub fn own_words(&self, ix: NodeIx) -> &str {
        let node = &self[ix];
        match node.kind {
            Kind::Text | Kind::Image => &node.name,
            Kind::Control if self.has_content(ix) => "",
            Kind::Control if node.is_field() => node.value.as_deref().unwrap_or(""),
            Kind::Control => &node.name,
            _ => "",
        }
    }

    /// The first heading in a control. One in a field is part of its value.
    pub fn card_heading(&self, ix: NodeIx) -> Option<NodeIx> {
        if self[ix].is_field() { None } else { self.inside(ix).find(|&inner| self[inner].kind == Kind::Heading) }
    }

    /// Whether it holds words beside those of its buttons.
    pub fn has_own_text(&self, ix: NodeIx) -> bool {
        let mut pieces = self.outermost(self.inside(ix), |node| node.kind == Kind::Text || &*node.role == "button");
        pieces.any(|piece| self[piece].kind == Kind::Text && self[piece].name.chars().any(char::is_alphanumeric))
    }

    pub fn has_content(&self, ix: NodeIx) -> bool {
        self.inside(ix).any(|inner| self[inner].kind != Kind::Hidden)
    }

    /// A link's full address.
    pub fn link_url(&self, ix: NodeIx) -> Option<Url> {
        let written = self[ix].value.as_deref().filter(|_| self[ix].is_link())?;
        let frames = self.ancestors(ix).filter(|&above| self[above].kind == Kind::Frame);
        let mut bases = frames.map(|frame| self[frame].extra().url.as_str()).chain([self.base.as_str()]);
        match bases.find(|base| !base.starts_with("about:")).and_then(|base| Url::parse(base).ok()) {
            Some(base) => base.join(written).ok(),
            None => Url::parse(written).ok(),
        }
    }

    /// A node's words as they are when the pointer is elsewhere.
    pub fn at_rest<'a>(&'a self, ix: NodeIx, words: std::borrow::Cow<'a, str>) -> std::borrow::Cow<'a, str> {
        let is_there = |swap: &&HoverSwap| {
            words.contains(&swap.shown)
                && swap
                    .holders
                    .iter()
                    .rev()
                    .find_map(|&id| self.by_id(id))
                    .is_some_and(|row| self.span(row).contains(&ix))
        };
        self.hover_swaps
            .iter()
            .find(is_there)
            .map_or(words.clone(), |swap| words.replacen(&swap.shown, &swap.at_rest, 1).into())
    }

    /// A table's own rows, without those of tables inside it.
    pub fn rows(&self, table: NodeIx) -> impl Iterator<Item = NodeIx> + '_ {
        self.outermost(self.inside(table), |node| node.kind == Kind::Row)
    }

    pub fn cells(&self, row: NodeIx) -> impl Iterator<Item = NodeIx> + '_ {
        self.outermost(self.inside(row), |node| node.kind == Kind::Cell)
    }

    /// Whether a table holds data, rather than arranging a page.
    pub fn is_data_table(&self, table: NodeIx) -> bool {
        let (mut rows, mut columns, mut headed) = (0, 0, false);
        for row in self.rows(table).take(50) {
            rows += 1;
            columns = columns.max(self.cells(row).count());
            headed |= self.cells(row).any(|cell| self[cell].has(Flags::HEADER));
        }
        let arranges = |ix: NodeIx| match self[ix].kind {
            Kind::Heading | Kind::Frame => true,
            Kind::Table => !headed,
            Kind::Region => !headed && !self[ix].is_form(),
            Kind::Cell => !headed && self.inside(ix).filter(|&inner| self[inner].kind == Kind::Block).count() > 6,
            _ => false,
        };
        let shaped = headed || &*self[table].role != "table" || rows > 1 && columns > 1;
        columns > 0 && shaped && !self.inside(table).take(5000).any(arranges)
    }
}

impl Index<NodeIx> for Snapshot {
    type Output = Node;

    fn index(&self, ix: NodeIx) -> &Node {
        &self.nodes[ix]
    }
}
