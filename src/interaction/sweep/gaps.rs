//! Proves that a sweep has every row and column, by their numbers and by the room that they take, or finds what it lacks.

use std::ops::Range;

use super::gathered::{COLUMN_SLACK, Column, Gathered, Key, Row};
use super::view::MAX_COLUMN_GAP;

/// What a grid did not draw, though it was scrolled there.
#[derive(Clone, Copy)]
pub(crate) struct Missed {
    /// By their numbers, or else by the room that is left for them.
    pub rows: usize,
    pub rows_with_gaps: usize,
    pub has_column_gap: bool,
}

/// Room between rows, in pixels from the top.
struct Hole {
    room: Range<f64>,
    rows: usize,
}

impl Gathered {
    /// Where to look again, from the top.
    pub(super) fn holes(&self, is_at_end: bool) -> Vec<Range<f64>> {
        let between = self.holes_between().into_iter().chain(self.hole_at_end().filter(|_| is_at_end));
        let mut holes: Vec<Range<f64>> = between.map(|hole| hole.room).collect();
        // Where many rows lack cells, the grid leaves out its empty ones.
        let partial = self.partial_rows();
        if partial.len() * 5 <= self.rows() {
            holes.extend(partial.iter().map(|row| row.place.start..row.place.end));
        }
        holes.retain(|hole| hole.end > hole.start + 1.0);
        holes.sort_by(|one, other| one.start.total_cmp(&other.start));
        holes
    }

    pub(super) fn missed(&self, is_at_end: bool, screen: f64) -> Missed {
        // Up to a screen after the last row may be padding, or a line that says that there is no more.
        let at_end = self.hole_at_end().filter(|hole| is_at_end && hole.room.end - hole.room.start > screen);
        let mut reached = self.extents.first().map_or(0, |(start, _)| *start);
        let leaves_gap = |&(start, end): &(i64, i64)| {
            let is_apart = (start - reached) as f64 > MAX_COLUMN_GAP;
            reached = reached.max(end);
            is_apart
        };
        Missed {
            rows: self.holes_between().into_iter().chain(at_end).map(|hole| hole.rows).sum(),
            rows_with_gaps: self.partial_rows().len(),
            has_column_gap: self.extents.iter().any(leaves_gap),
        }
    }

    /// With their numbers or places.
    fn body(&self) -> Vec<(i64, &Row)> {
        let in_body = |(key, row)| if let &Key::Body(at, _) = key { Some((at, row)) } else { None };
        self.rows.iter().filter_map(in_body).collect()
    }

    fn holes_between(&self) -> Vec<Hole> {
        let body = self.body();
        let gaps = body.windows(2).map(|pair| (pair[1].1.place.start - pair[0].1.place.end).max(0.0));
        let spacing = median(gaps.collect());
        let least = body.iter().map(|(_, row)| row.place.size()).fold(f64::MAX, f64::min).max(8.0);
        let pitch = self.row_height() + spacing;
        // Cards that lie side by side are of different heights.
        let mut reached = f64::MIN;
        let hole = |pair: &[(i64, &Row)]| {
            let ((before, above), (after, below)) = (pair[0], pair[1]);
            let is_numbered = self.is_numbered == Some(true);
            reached = if is_numbered { above.place.end } else { reached.max(above.place.end) };
            let spare = below.place.start - reached - spacing;
            let rows = match is_numbered {
                true => (after - before - 1) as usize,
                false if below.follows_on => 0,
                false => ((spare / pitch).round() as usize).max(1),
            };
            (rows > 0 && spare > least / 2.0).then_some(Hole { room: reached..below.place.start, rows })
        };
        body.windows(2).filter_map(hole).collect()
    }

    fn hole_at_end(&self) -> Option<Hole> {
        let end = self.body().iter().map(|(_, row)| row.place.end).reduce(f64::max)?;
        let (length, height) = (self.length?, self.row_height());
        (length - end > height / 2.0).then(|| Hole { room: end..length, rows: ((length - end) / height) as usize })
    }

    fn row_height(&self) -> f64 {
        median(self.body().iter().map(|(_, row)| row.place.size()).collect()).max(1.0)
    }

    /// The rows that lack a column, or have two cells in one place.
    fn partial_rows(&self) -> Vec<&Row> {
        let columns = if self.goes_across { self.columns() } else { return Vec::new() };
        // For each column, the row before which it is covered.
        let mut covered_to = vec![0; columns.len()];
        let mut partial = Vec::new();
        for (number, (_, row)) in self.body().into_iter().enumerate() {
            for (cell, span) in row.cells.values().zip(row.spans(&columns)) {
                let end = number + cell.nodes[0].extra().rowspan.max(1) as usize;
                covered_to[span].iter_mut().for_each(|to| *to = end.max(*to));
            }
            // A group's heading is one cell.
            if row.cells.len() > 1 && (covered_to.iter().any(|to| *to <= number) || has_overlap(row)) {
                partial.push(row);
            }
        }
        partial
    }
}

fn has_overlap(row: &Row) -> bool {
    let by_place = row.cells.iter().filter(|(column, cell)| matches!(column, Column::At(_)) && !cell.is_empty());
    let places: Vec<_> = by_place.filter_map(|(_, cell)| cell.place).collect();
    places.windows(2).any(|pair| pair[0].end - pair[1].start > 2.0 * COLUMN_SLACK as f64)
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values.get(values.len() / 2).copied().unwrap_or(0.0)
}
