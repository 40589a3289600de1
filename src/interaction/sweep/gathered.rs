//! Joins what a virtual grid drew at each place into one table, with each row and cell once.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use crate::browser::{RowPlace, SweepFrame};
use crate::model::{Flags, Kind, Node, NodeIx, Snapshot};

/// Cells of one column may begin this many pixels apart.
const COLUMN_SLACK: i64 = 4;
/// Before any place in pixels, which is negative from right to left.
const FIRST_STUCK_COLUMN: i64 = i64::MIN / 2;

pub(super) struct Gathered {
    holder: Node,
    goes_across: bool,
    /// Whether rows say which they are. If not, they are told by where they lie.
    is_numbered: Option<bool>,
    rows: BTreeMap<Key, Row>,
    edges: BTreeSet<i64>,
    stuck: HashSet<String>,
    secrets: Vec<String>,
    nodes: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Key {
    Head(i64),
    Body(i64),
}

struct Row {
    node: Node,
    top: f64,
    picture: String,
    /// By column. A list's item is one cell. Depths count from the cell.
    cells: BTreeMap<i64, Vec<Node>>,
}

impl Gathered {
    pub fn new(holder: &Node, goes_across: bool) -> Self {
        Self {
            holder: holder.clone(),
            goes_across,
            is_numbered: None,
            rows: BTreeMap::new(),
            edges: BTreeSet::new(),
            stuck: HashSet::new(),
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

    pub fn rows_with_gaps(&self) -> usize {
        let width = |row: &Row| row.cells.values().map(|cell| cell[0].extra().colspan.max(1)).sum::<u32>();
        let body = self.rows.range(Key::Body(i64::MIN)..).map(|(_, row)| row);
        let widest = body.clone().map(width).max().unwrap_or(0);
        // A group's heading is one cell.
        body.filter(|row| self.goes_across && row.cells.len() > 1 && width(row) < widest).count()
    }

    pub fn nodes(&self) -> usize {
        self.nodes
    }

    /// The cells whose column only their place can tell.
    pub fn cells_to_place(&self, snapshot: &Snapshot, rows: &[NodeIx]) -> Vec<NodeIx> {
        let cells = rows.iter().filter(|_| self.goes_across).flat_map(|&row| snapshot.cells(row));
        let cells: Vec<NodeIx> = cells.collect();
        if cells.iter().any(|&cell| snapshot[cell].extra().column > 0) { Vec::new() } else { cells }
    }

    pub fn add(
        &mut self,
        snapshot: &Snapshot,
        rows: &[NodeIx],
        placed: &[NodeIx],
        frame: &SweepFrame,
        pictures: Vec<String>,
    ) {
        self.secrets.extend(snapshot.secrets.iter().cloned());
        let edges: HashMap<NodeIx, Option<f64>> = placed.iter().copied().zip(frame.cells.iter().copied()).collect();
        let is_head = |row: NodeIx| {
            snapshot[row].has(Flags::HEADER) || snapshot.cells(row).any(|cell| &*snapshot[cell].role == "columnheader")
        };
        let drawn =
            || rows.iter().zip(&frame.rows).enumerate().filter_map(|(at, (&row, place))| Some((at, row, (*place)?)));
        if self.is_numbered.is_none() {
            let body: Vec<RowPlace> = drawn().filter(|(_, row, _)| !is_head(*row)).map(|(.., place)| place).collect();
            self.is_numbered =
                (!body.is_empty()).then(|| body.iter().filter(|it| it.index.is_some()).count() * 2 > body.len());
        }
        for (at, row, place) in drawn() {
            let key = match place.index {
                _ if is_head(row) => Key::Head(place.index.map_or(at as i64, i64::from)),
                Some(index) if self.is_numbered == Some(true) => Key::Body(index.into()),
                // A spacer or a placeholder.
                None if self.is_numbered == Some(true) => continue,
                _ if place.is_stuck && !self.stuck.insert(snapshot.text(snapshot.span(row), 200)) => continue,
                _ => self.key_by_place(place),
            };
            let cells: Vec<(i64, NodeIx)> = match self.holder.kind {
                Kind::Table => snapshot
                    .cells(row)
                    .zip(0..)
                    .map(|(cell, nth)| (self.column(&snapshot[cell], nth, edges.get(&cell)), cell))
                    .collect(),
                _ => vec![(0, row)],
            };
            let picture = pictures.get(at).cloned().unwrap_or_default();
            let node = snapshot[row].clone();
            let kept =
                self.rows.entry(key).or_insert_with(|| Row { node, top: place.top, picture, cells: BTreeMap::new() });
            for (column, cell) in cells {
                let held = kept.cells.entry(column).or_default();
                // What was drawn off the screen may have been empty until it came near.
                if held.iter().filter(|node| node.kind != Kind::Hidden).count() < 2 {
                    let nodes = &snapshot.nodes[snapshot.span(cell)];
                    *held =
                        nodes.iter().map(|node| Node { depth: node.depth - nodes[0].depth, ..node.clone() }).collect();
                    self.nodes += held.len();
                }
            }
        }
    }

    fn key_by_place(&self, place: RowPlace) -> Key {
        let (top, slack) = (place.top.round() as i64, ((place.bottom - place.top) / 2.0) as i64);
        let near = self.rows.range(Key::Body(top - slack.min(8))..=Key::Body(top + slack.min(8))).next();
        near.map_or(Key::Body(top), |(key, _)| *key)
    }

    fn column(&mut self, cell: &Node, nth: i64, edge: Option<&Option<f64>>) -> i64 {
        match edge {
            None if cell.extra().column > 0 => cell.extra().column.into(),
            None | Some(None) => FIRST_STUCK_COLUMN + nth,
            Some(Some(left)) => {
                let left = left.round() as i64;
                let known = self.edges.range(left - COLUMN_SLACK..=left + COLUMN_SLACK).next().copied().unwrap_or(left);
                self.edges.insert(known);
                known
            }
        }
    }

    /// With each row's place and picture.
    pub fn into_snapshot(self, page: &Snapshot) -> (Snapshot, Vec<(f64, String)>) {
        let mut whole = Snapshot::default();
        (whole.url, whole.base, whole.secrets) = (page.url.clone(), page.base.clone(), self.secrets);
        let is_table = self.holder.kind == Kind::Table;
        let columns: BTreeSet<i64> = self.rows.values().flat_map(|row| row.cells.keys().copied()).collect();
        let numbers: HashMap<i64, u32> = columns.into_iter().zip(1..).collect();
        let kind = if is_table { Kind::Table } else { Kind::List };
        whole.nodes.push(Node { kind, depth: 0, flags: Flags::default(), ..self.holder });
        let mut places = Vec::new();
        for row in self.rows.into_values() {
            places.push((row.top, row.picture));
            let node = if is_table { row.node } else { Node { kind: Kind::Item, ..Node::default() } };
            whole.nodes.push(Node { depth: 1, ..node });
            for (column, mut nodes) in row.cells {
                if !self.edges.is_empty() {
                    nodes[0].extra.get_or_insert_default().column = numbers[&column];
                }
                whole.nodes.extend(nodes.into_iter().map(|node| Node { depth: node.depth + 2, ..node }));
            }
        }
        (whole, places)
    }
}
