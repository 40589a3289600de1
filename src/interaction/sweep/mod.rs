//! Reads all of a grid or a list that draws only the rows near its screen, by scrolling through it.

mod drawing;
mod gathered;

use std::time::{Duration, Instant};

use self::gathered::Gathered;
use super::Actor;
use crate::browser::{Page, Sweep, SweepFrame};
use crate::error::Result;
use crate::extract::lists;
use crate::model::{Kind, NodeIx, Snapshot};
use crate::session::Owner;

/// About 200 MB of nodes.
const MAX_NODES: usize = 2_000_000;
/// Rows further apart than this are not one drawn stretch: a grid keeps its focused row wherever that is.
const MAX_ROW_GAP: f64 = 200.0;
const MAX_LOOKS: u32 = 4;
const LOOK_AGAIN: Duration = Duration::from_millis(150);

pub(crate) struct Limits<'a> {
    pub time: Duration,
    /// Stops once it has this many rows.
    pub rows: usize,
    pub with_pictures: bool,
    /// Told of the rows so far, and of the share of the way.
    pub progress: &'a (dyn Fn(usize, f64) + Sync),
}

pub(crate) struct Swept {
    /// The table or the list is its first node. No ref means any of its nodes.
    pub snapshot: Snapshot,
    /// For each row: how far down it lies, and its first picture.
    pub places: Vec<(f64, String)>,
    pub scroller: Option<u32>,
    pub end: End,
    /// Rows of which some cells were never drawn.
    pub rows_with_gaps: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum End {
    Reached,
    Enough,
    /// With the cause.
    Short(&'static str),
}

/// Puts the page back if the call is cancelled.
struct Unfinished(Option<Page>);

impl Drop for Unfinished {
    fn drop(&mut self) {
        if let Some(page) = self.0.take() {
            tokio::spawn(async move { page.end_sweep().await });
        }
    }
}

impl Actor {
    /// `None` if the snapshot has all that there is to draw. A person's own tab is never scrolled.
    pub(crate) async fn sweep(&self, snapshot: &Snapshot, holder: NodeIx, limits: Limits<'_>) -> Result<Option<Swept>> {
        let rows = rows_of(snapshot, holder);
        if self.tab.owner() != Owner::Agent || rows.is_empty() || snapshot[holder].id == 0 || snapshot.cut {
            return Ok(None);
        }
        let samples = [rows.len() / 2, rows.len() * 3 / 4, rows.len() - 1].map(|at| snapshot[rows[at]].id);
        let has_more = snapshot[holder].extra().rows as usize > rows.len();
        let start = self.page().start_sweep(snapshot[holder].id, &samples, has_more);
        let Some(sweep) = self.tab.unless_dialog(start).await? else { return Ok(None) };
        let mut unfinished = Unfinished(Some(self.page().clone()));
        let mut gathered = Gathered::new(&snapshot[holder], sweep.goes_across);
        let end = self.scroll_through(&sweep, &mut gathered, &limits).await?;
        self.settled(self.page().end_sweep()).await?;
        unfinished.0 = None;
        let rows_with_gaps = gathered.rows_with_gaps();
        let (mut whole, places) = gathered.into_snapshot(snapshot);
        self.session.mask(&mut whole);
        Ok(Some(Swept { snapshot: whole, places, scroller: sweep.scroller, end, rows_with_gaps }))
    }

    async fn scroll_through(&self, sweep: &Sweep, gathered: &mut Gathered, limits: &Limits<'_>) -> Result<End> {
        let (began, page) = (Instant::now(), self.page());
        let (mut top, mut left, mut drawn_to, mut looks) = (0.0, 0.0, f64::MAX, 0);
        let mut early_misses = 0;
        loop {
            let snapshot = self.read_at(top, left, &mut early_misses).await?;
            let Some(holder) = find_again(&snapshot, gathered.holder(), sweep.scroller) else {
                return Ok(End::Short("it left the page"));
            };
            let rows = rows_of(&snapshot, holder);
            let ids: Vec<u32> = rows.iter().map(|&row| snapshot[row].id).collect();
            let cells = gathered.cells_to_place(&snapshot, &rows);
            let frame =
                page.sweep_frame(&ids, &cells.iter().map(|&cell| snapshot[cell].id).collect::<Vec<_>>()).await?;
            // Rows may come later, from a timer or a request that began before.
            if end_of_drawn(&frame) < frame.top + sweep.screen / 2.0 && sweep.scroller.is_some() && looks < MAX_LOOKS {
                looks += 1;
                tokio::time::sleep(LOOK_AGAIN).await;
                continue;
            }
            looks = 0;
            let sample = ids.get(ids.len() / 2).filter(|_| gathered.rows() == 0);
            if let Some(&row) = sample
                && page.shrink_unless_filled(row, end_of_drawn(&frame)).await?
            {
                continue;
            }
            let pictures = if limits.with_pictures { page.pictures(&ids).await? } else { Vec::new() };
            gathered.add(&snapshot, &rows, &cells, &frame, pictures);
            drawn_to = drawn_to.min(end_of_drawn(&frame));
            if frame.right > 1.0 && frame.left + 1.0 >= left {
                left = frame.left + frame.width * 0.9;
                continue;
            }
            (limits.progress)(gathered.rows(), frame.top / (frame.top + frame.below).max(1.0));
            match () {
                () if frame.below <= 1.0 => return Ok(End::Reached),
                () if gathered.rows() >= limits.rows => return Ok(End::Enough),
                () if frame.top + sweep.screen / 2.0 < top => return Ok(End::Short("the page kept it from scrolling")),
                () if began.elapsed() > limits.time => return Ok(End::Short("the time ran out")),
                () if gathered.nodes() > MAX_NODES => return Ok(End::Short("it is over the size limit")),
                () => {}
            }
            top = (drawn_to - sweep.screen * 0.2).max(frame.top + sweep.screen * 0.8).min(frame.top + frame.below);
            (left, drawn_to) = (0.0, f64::MAX);
        }
    }
}

fn rows_of(snapshot: &Snapshot, holder: NodeIx) -> Vec<NodeIx> {
    let rows: Vec<NodeIx> = match snapshot[holder].kind {
        Kind::Table => snapshot.rows(holder).collect(),
        Kind::List => snapshot.outermost(snapshot.inside(holder), |node| node.kind == Kind::Item).collect(),
        _ => snapshot.children(holder).collect(),
    };
    rows.into_iter().filter(|&row| snapshot[row].id != 0).collect()
}

/// A page may draw the whole of it anew.
fn find_again(snapshot: &Snapshot, holder: &crate::model::Node, scroller: Option<u32>) -> Option<NodeIx> {
    snapshot.by_id(holder.id).or_else(|| {
        let mut within = snapshot.span(snapshot.by_id(scroller?)?);
        match holder.kind {
            Kind::Table => within.find(|&ix| snapshot[ix].kind == Kind::Table),
            _ => lists::lists(snapshot, within).first().map(|list| list.container),
        }
    })
}

/// Where the unbroken stretch of rows from the top of the screen ends.
fn end_of_drawn(frame: &SweepFrame) -> f64 {
    let mut rows: Vec<_> = frame.rows.iter().flatten().collect();
    rows.sort_by(|one, other| one.top.total_cmp(&other.top));
    rows.into_iter().fold(frame.top, |end, row| if row.top <= end + MAX_ROW_GAP { end.max(row.bottom) } else { end })
}
