//! Joins what a virtual grid drew at each place into one table, with each row and cell once.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::ops::Range;

use super::view::{DrawnRow, MAX_ROW_GAP, View};
use crate::browser::{Pin, Placement};
use crate::model::{Flags, Kind, Node, NodeIx, Snapshot};

/// Cells of one column may begin this many pixels apart.
pub(super) const COLUMN_SLACK: i64 = 4;

pub(super) struct Gathered {
    holder: Node,
    pub goes_across: bool,
    /// Whether rows say which they are. If not, they are told by where they lie.
    pub is_numbered: Option<bool>,
    pub rows: BTreeMap<Key, Row>,
    /// Where the cells of the body that scroll begin and end.
    pub extents: BTreeSet<(i64, i64)>,
    /// The height of all that its own box scrolls through.
    pub length: Option<f64>,
    /// Where columns begin, if cells do not say which they are in.
    edges: BTreeSet<i64>,
    /// A row that sticks to the top is met again and again. By its words, and by where it was last seen.
    stuck_by_words: HashMap<String, Key>,
    stuck_by_place: HashMap<i64, Key>,
    secrets: Vec<String>,
    nodes: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Key {
    Head(i64),
    /// Its number or its place, and for cards that lie side by side, their place across.
    Body(i64, i64),
    Foot(i64),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Column {
    /// Counted from the first cell.
    Leading(i64),
    Numbered(i64),
    At(i64),
    /// Counted back from the last cell.
    Trailing(i64),
}

pub(super) struct Row {
    node: Node,
    pub place: Placement,
    /// It was seen on the screen right under the row before, so the room between them is the page's own.
    pub follows_on: bool,
    picture: String,
    pub cells: BTreeMap<Column, Cell>,
}

pub(super) struct Cell {
    /// Depths count from the cell.
    pub nodes: Vec<Node>,
    pub place: Option<Placement>,
}

impl Gathered {
    pub fn new(holder: &Node, goes_across: bool) -> Self {
        Self {
            holder: holder.clone(),
            goes_across,
            is_numbered: None,
            rows: BTreeMap::new(),
            extents: BTreeSet::new(),
            length: None,
            edges: BTreeSet::new(),
            stuck_by_words: HashMap::new(),
            stuck_by_place: HashMap::new(),
            secrets: Vec::new(),
            nodes: 0,
        }
    }

    pub fn holder(&self) -> &Node {
        &self.holder
    }

    pub fn rows(&self) -> usize {
        self.rows.len() - self.rows.keys().take_while(|key| matches!(key, Key::Head(_))).count()
    }

    pub fn nodes(&self) -> usize {
        self.nodes
    }

    pub fn add(&mut self, view: &View, pictures: &[String], has_own_box: bool) {
        let View { snapshot, frame, rows } = view;
        self.secrets.extend(snapshot.secrets.iter().cloned());
        self.extents.extend(view.moving_cells().map(|place| (place.start as i64, place.end as i64)));
        self.length = has_own_box.then_some(frame.top + frame.height + frame.below);
        self.is_numbered = self.is_numbered.or_else(|| are_numbered(rows));
        let has_numbers = rows.iter().flat_map(|row| &row.cells).any(|(cell, _)| snapshot[*cell].extra().column > 0);
        let on_screen = frame.top..frame.top + frame.height;
        let mut last_end = None;
        for (at, drawn) in rows.iter().enumerate() {
            let Some(key) = self.key_of(view, at) else { continue };
            let columns = self.columns_of(view, drawn, key, has_numbers);
            let (node, place) = (snapshot[drawn.ix].clone(), drawn.place);
            let picture = pictures.get(at).cloned().unwrap_or_default();
            let fresh = || Row { node, place, follows_on: false, picture, cells: BTreeMap::new() };
            let row = self.rows.entry(key).or_insert_with(fresh);
            if place.pin.is_none() && !drawn.is_head {
                row.place = place;
                let is_near = |end: f64| on_screen.contains(&end) && place.start - end <= MAX_ROW_GAP;
                row.follows_on |= last_end.replace(place.end).is_some_and(is_near) && on_screen.contains(&place.start);
            }
            // Cells that only their order tells apart are taken from one drawing. One cell alone may say "Loading".
            if !has_numbers && !self.goes_across && row.cells.len() != drawn.cells.len() {
                if row.cells.len() > 1 {
                    continue;
                }
                row.cells.clear();
            }
            for (column, &(cell, place)) in columns.into_iter().zip(&drawn.cells) {
                let Some(column) = column else { continue };
                let held = row.cells.entry(column).or_insert(Cell { nodes: Vec::new(), place });
                // What was drawn off the screen may have been empty until it came near.
                if held.is_empty() {
                    let nodes = &snapshot.nodes[snapshot.span(cell)];
                    let lifted = |node: &Node| Node { depth: node.depth - nodes[0].depth, ..node.clone() };
                    *held = Cell { nodes: nodes.iter().map(lifted).collect(), place };
                    self.nodes += nodes.len();
                }
            }
        }
    }

    /// `None` for a placeholder.
    fn key_of(&mut self, view: &View, at: usize) -> Option<Key> {
        let DrawnRow { ix, place, is_head, .. } = view.rows[at];
        let top = place.start.round() as i64;
        match (place.index, place.pin) {
            (index, _) if is_head => Some(Key::Head(index.map_or(at as i64, i64::from))),
            (Some(index), _) if self.is_numbered == Some(true) => Some(Key::Body(index.into(), 0)),
            (_, Some(Pin::End)) => {
                Some(Key::Foot(view.rows[..at].iter().filter(|row| row.place.pin == place.pin).count() as i64))
            }
            (None, _) if self.is_numbered == Some(true) => None,
            (_, Some(Pin::Start)) if view.frame.left > 0.0 => self.stuck_by_place.get(&top).copied(),
            (_, Some(Pin::Start)) => {
                let (words, here) = (view.snapshot.text(view.snapshot.span(ix), 200), self.key_by_place(place));
                let key = *self.stuck_by_words.entry(words).or_insert(here);
                self.stuck_by_place.insert(top, key);
                Some(key)
            }
            _ => Some(self.key_by_place(place)),
        }
    }

    fn key_by_place(&self, place: Placement) -> Key {
        let (top, slack) = (place.start.round() as i64, ((place.size() / 2.0) as i64).clamp(0, 8));
        let aside = if self.holder.kind == Kind::Table { 0 } else { place.aside as i64 };
        let level = self.rows.range(Key::Body(top - slack, i64::MIN)..=Key::Body(top + slack, i64::MAX));
        let is_same = |key: &Key| matches!(key, Key::Body(_, other) if (other - aside).abs() <= 24);
        level.map(|(key, _)| *key).find(is_same).unwrap_or(Key::Body(top, aside))
    }

    /// `None` for a cell that is known already, and that a script has moved along with the screen.
    fn columns_of(&mut self, view: &View, drawn: &DrawnRow, key: Key, has_numbers: bool) -> Vec<Option<Column>> {
        let pinned_at = |pin: Pin, cells: &[(NodeIx, Option<Placement>)]| {
            cells.iter().filter(|(_, place)| place.is_some_and(|place| place.pin == Some(pin))).count() as i64
        };
        let column = |(at, &(cell, place)): (usize, &(NodeIx, Option<Placement>))| {
            let Some(place) = place.filter(|_| !has_numbers) else {
                let number = view.snapshot[cell].extra().column;
                return Some(if number > 0 { Column::Numbered(number.into()) } else { Column::Leading(at as i64) });
            };
            match place.pin {
                Some(Pin::Start) => return Some(Column::Leading(pinned_at(Pin::Start, &drawn.cells[..at]))),
                Some(Pin::End) => return Some(Column::Trailing(-pinned_at(Pin::End, &drawn.cells[at..]))),
                None => {}
            }
            if let Some(edge) = self.edge_near(place.start) {
                return Some(Column::At(edge));
            }
            let unscrolled = self.edge_near(place.start - view.frame.left).map(Column::At);
            let earlier = unscrolled.and_then(|column| self.rows.get(&key)?.cells.get(&column));
            if earlier.is_some_and(|earlier| earlier.is_like(&view.snapshot.nodes[view.snapshot.span(cell)])) {
                return None;
            }
            self.edges.insert(place.start.round() as i64);
            Some(Column::At(place.start.round() as i64))
        };
        drawn.cells.iter().enumerate().map(column).collect()
    }

    fn edge_near(&self, start: f64) -> Option<i64> {
        let start = start.round() as i64;
        self.edges.range(start - COLUMN_SLACK..=start + COLUMN_SLACK).next().copied()
    }

    pub fn columns(&self) -> Vec<Column> {
        let all: BTreeSet<Column> = self.rows.values().flat_map(|row| row.cells.keys().copied()).collect();
        all.into_iter().collect()
    }

    /// With each row's place and picture.
    pub fn into_snapshot(self, page: &Snapshot) -> (Snapshot, Vec<(f64, String)>) {
        let (columns, is_by_place) = (self.columns(), !self.edges.is_empty());
        let mut whole = Snapshot::default();
        (whole.url, whole.base, whole.secrets) = (page.url.clone(), page.base.clone(), self.secrets);
        let is_table = self.holder.kind == Kind::Table;
        let kind = if is_table { Kind::Table } else { Kind::List };
        whole.nodes.push(Node { kind, depth: 0, flags: Flags::default(), ..self.holder });
        let mut places = Vec::new();
        for row in self.rows.into_values() {
            let spans = row.spans(&columns);
            places.push((row.place.start, row.picture));
            let node = if is_table { row.node } else { Node { kind: Kind::Item, ..Node::default() } };
            whole.nodes.push(Node { depth: 1, ..node });
            for (Cell { mut nodes, .. }, span) in row.cells.into_values().zip(spans) {
                if is_by_place {
                    let extra = nodes[0].extra.get_or_insert_default();
                    (extra.column, extra.colspan) = (span.start as u32 + 1, span.len() as u32);
                }
                whole.nodes.extend(nodes.into_iter().map(|node| Node { depth: node.depth + 2, ..node }));
            }
        }
        (whole, places)
    }
}

/// A tree numbers the items of each branch from 1, which tells no row from another.
fn are_numbered(rows: &[DrawnRow]) -> Option<bool> {
    let body = || rows.iter().filter(|row| !row.is_head);
    let numbers: Vec<u32> = body().filter_map(|row| row.place.index).collect();
    let are_distinct = numbers.iter().collect::<HashSet<_>>().len() * 10 >= numbers.len() * 9;
    body().next().map(|_| numbers.len() * 2 > body().count() && are_distinct)
}

impl Row {
    /// For each of its cells, the places among `columns` that it covers.
    pub fn spans(&self, columns: &[Column]) -> Vec<Range<usize>> {
        let place_of = |column: Column| columns.partition_point(|other| *other < column);
        let nexts = self.cells.keys().skip(1).map(|next| place_of(*next)).chain([columns.len()]);
        let span = |((column, cell), next): ((&Column, &Cell), usize)| {
            let (start, declared) = (place_of(*column), cell.nodes[0].extra().colspan.max(1));
            let end = match (*column, cell.place) {
                (Column::Numbered(number), _) => place_of(Column::Numbered(number + i64::from(declared))),
                (Column::At(_), Some(place)) => place_of(Column::At(place.end as i64 - 2 * COLUMN_SLACK)),
                _ => start + declared as usize,
            };
            start..end.clamp(start + 1, next)
        };
        self.cells.iter().zip(nexts).map(span).collect()
    }
}

impl Cell {
    pub fn is_empty(&self) -> bool {
        self.nodes.iter().filter(|node| node.kind != Kind::Hidden).count() < 2
    }

    fn is_like(&self, nodes: &[Node]) -> bool {
        !self.is_empty() && self.nodes.iter().map(|node| &node.name).eq(nodes.iter().map(|node| &node.name))
    }
}
