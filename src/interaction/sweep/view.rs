//! What a virtual grid has drawn at one place, and where each row and cell of it lies.

use std::collections::HashMap;

use crate::browser::{Page, Placement, Sweep, SweepFrame};
use crate::error::Result;
use crate::extract::lists;
use crate::model::{Flags, Kind, Node, NodeIx, Snapshot};

/// Rows further apart than this are not one drawn stretch: a grid keeps its focused row wherever that is.
pub(super) const MAX_ROW_GAP: f64 = 200.0;
pub(super) const MAX_COLUMN_GAP: f64 = 40.0;

pub(super) struct View {
    pub snapshot: Snapshot,
    pub frame: SweepFrame,
    pub rows: Vec<DrawnRow>,
}

pub(super) struct DrawnRow {
    pub ix: NodeIx,
    pub place: Placement,
    pub is_head: bool,
    /// Placed only where columns too are drawn on demand. A list's item is its own one cell.
    pub cells: Vec<(NodeIx, Option<Placement>)>,
}

impl View {
    /// `None` if the table or the list is no longer in the snapshot.
    pub async fn take(page: &Page, snapshot: Snapshot, holder: &Node, sweep: &Sweep) -> Result<Option<Self>> {
        let Some(found) = find_again(&snapshot, holder, sweep.scroller) else { return Ok(None) };
        let rows = rows_of(&snapshot, found);
        let placed: Vec<NodeIx> =
            rows.iter().filter(|_| sweep.goes_across).flat_map(|&row| snapshot.cells(row)).collect();
        let ids = |nodes: &[NodeIx]| nodes.iter().map(|&ix| snapshot[ix].id).collect::<Vec<_>>();
        let frame = page.sweep_frame(&ids(&rows), &ids(&placed)).await?;
        let places: HashMap<NodeIx, Option<Placement>> = placed.into_iter().zip(frame.cells.iter().copied()).collect();
        let drawn = |(ix, place): (NodeIx, &Option<Placement>)| {
            let mut cells: Vec<_> = match holder.kind {
                Kind::Table => snapshot.cells(ix).map(|cell| (cell, places.get(&cell).copied().flatten())).collect(),
                _ => vec![(ix, None)],
            };
            drop_spacers(&snapshot, &mut cells);
            Some(DrawnRow { ix, place: (*place)?, is_head: is_head(&snapshot, ix), cells })
        };
        let rows = rows.into_iter().zip(&frame.rows).filter_map(drawn).collect();
        Ok(Some(Self { snapshot, frame, rows }))
    }

    pub fn row_ids(&self) -> Vec<u32> {
        self.rows.iter().map(|row| self.snapshot[row.ix].id).collect()
    }

    /// Where the unbroken stretch of rows from the top of the screen ends.
    pub fn drawn_down_to(&self) -> f64 {
        end_of_stretch(self.rows.iter().map(|row| row.place).collect(), self.frame.top, MAX_ROW_GAP)
    }

    /// The same for the columns of its body.
    pub fn drawn_across_to(&self) -> f64 {
        end_of_stretch(self.moving_cells().collect(), self.frame.left, self.pinned_width() + MAX_COLUMN_GAP)
    }

    pub fn is_filled_across(&self) -> bool {
        self.drawn_across_to() + self.pinned_width() + MAX_COLUMN_GAP >= self.frame.left + self.frame.width
    }

    /// Without the head, which may be drawn whole, and without rows of one cell, such as a group's heading.
    pub fn moving_cells(&self) -> impl Iterator<Item = Placement> {
        let body = self.rows.iter().filter(|row| !row.is_head && row.cells.len() > 1);
        body.flat_map(|row| &row.cells).filter_map(|(_, place)| place.filter(|place| place.pin.is_none()))
    }

    pub fn pinned_width(&self) -> f64 {
        let pinned = |row: &DrawnRow| -> f64 {
            row.cells.iter().filter_map(|(_, place)| place.filter(|it| it.pin.is_some())).map(|it| it.size()).sum()
        };
        self.rows.iter().map(pinned).fold(0.0, f64::max)
    }
}

fn end_of_stretch(mut places: Vec<Placement>, from: f64, max_gap: f64) -> f64 {
    places.sort_by(|one, other| one.start.total_cmp(&other.start));
    places.into_iter().fold(from, |end, place| if place.start <= end + max_gap { end.max(place.end) } else { end })
}

fn is_head(snapshot: &Snapshot, row: NodeIx) -> bool {
    let heads = |cell: NodeIx| &*snapshot[cell].role == "columnheader";
    snapshot[row].has(Flags::HEADER)
        || snapshot.cells(row).any(heads) && snapshot.cells(row).all(|cell| heads(cell) || !snapshot.has_content(cell))
}

/// An empty cell may hold the place of all the columns that are not drawn.
fn drop_spacers(snapshot: &Snapshot, cells: &mut Vec<(NodeIx, Option<Placement>)>) {
    let is_real = |cell: NodeIx| snapshot.has_content(cell) || snapshot[cell].extra().column > 0;
    let sizes = cells.iter().filter(|(cell, _)| is_real(*cell)).filter_map(|(_, place)| Some(place.as_ref()?.size()));
    let widest = sizes.reduce(f64::max).unwrap_or(f64::INFINITY);
    cells.retain(|(cell, place)| is_real(*cell) || place.is_none_or(|it| (1.0..=widest * 2.0).contains(&it.size())));
}

/// Without the empty rows that hold the place of all those that are not drawn.
pub(super) fn rows_of(snapshot: &Snapshot, holder: NodeIx) -> Vec<NodeIx> {
    let is_spacer = |row: NodeIx| {
        snapshot.cells(row).nth(1).is_none()
            && snapshot.inside(row).all(|inner| matches!(snapshot[inner].kind, Kind::Cell | Kind::Hidden))
    };
    let rows: Vec<NodeIx> = match snapshot[holder].kind {
        Kind::Table => snapshot.rows(holder).filter(|&row| !is_spacer(row)).collect(),
        Kind::List => snapshot.outermost(snapshot.inside(holder), |node| node.kind == Kind::Item).collect(),
        _ => snapshot.children(holder).collect(),
    };
    rows.into_iter().filter(|&row| snapshot[row].id != 0).collect()
}

/// A page may draw the whole of it anew.
fn find_again(snapshot: &Snapshot, holder: &Node, scroller: Option<u32>) -> Option<NodeIx> {
    snapshot.by_id(holder.id).or_else(|| {
        let mut within = snapshot.span(snapshot.by_id(scroller?)?);
        match holder.kind {
            Kind::Table => within.find(|&ix| snapshot[ix].kind == Kind::Table),
            _ => lists::lists(snapshot, within).first().map(|list| list.container),
        }
    })
}
