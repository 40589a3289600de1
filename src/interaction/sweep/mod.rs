//! Reads all of a grid or a list that draws only the rows near its screen, by scrolling through it.

mod drawing;
mod gaps;
mod gathered;
mod scrolling;
mod view;

pub(crate) use self::gaps::Missed;
use self::gathered::Gathered;
use self::scrolling::Scrolling;
pub(crate) use self::scrolling::{End, Limits};
use self::view::rows_of;
use super::Actor;
use crate::browser::Page;
use crate::error::Result;
use crate::model::{NodeIx, Snapshot};
use crate::session::Owner;

pub(crate) struct Swept {
    /// The table or the list is its first node. No ref means any of its nodes.
    pub snapshot: Snapshot,
    /// For each row: how far down it lies, and its first picture.
    pub places: Vec<(f64, String)>,
    pub scroller: Option<u32>,
    pub end: End,
    pub missed: Missed,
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
        let end = Scrolling::new(self, &sweep, &limits).gather(&mut gathered).await?;
        self.settled(self.page().end_sweep()).await?;
        unfinished.0 = None;
        let missed = gathered.missed(end == End::Reached, sweep.screen);
        let (mut whole, places) = gathered.into_snapshot(snapshot);
        self.session.mask(&mut whole);
        Ok(Some(Swept { snapshot: whole, places, scroller: sweep.scroller, end, missed }))
    }
}
