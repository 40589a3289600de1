//! Waits until a virtual grid has drawn the place that it was scrolled to, and reads it.

use std::time::{Duration, Instant};

use crate::error::Result;
use crate::interaction::{Actor, Observation};
use crate::model::Snapshot;

const MAX_DRAWING: Duration = Duration::from_secs(5);
/// A tab in the background draws no frames.
const MAX_FRAME: Duration = Duration::from_millis(150);
const POLL_INTERVAL: Duration = Duration::from_millis(8);
const STILL_FRAMES: u32 = 2;
/// A grid that changes after so many early reads in a row is no longer read early.
const MAX_EARLY_MISSES: u32 = 3;

impl Actor {
    /// A grid's timers often outlast its drawing. So it is read while they run, and again if it has changed by their end.
    pub(super) async fn read_at(&self, top: f64, left: f64, early_misses: &mut u32) -> Result<Snapshot> {
        let page = self.page();
        let mut watching = Observation::passive(self, None);
        watching.run(page.sweep_to(top, left)).await?;
        let read_early = async { Ok((self.until_still().await?, page.snapshot(None, false).await?)) };
        let early = if *early_misses < MAX_EARLY_MISSES { watching.run(read_early).await? } else { None };
        watching.settle().await?;
        drop(watching);
        if let Some((changes, snapshot)) = early {
            if page.sweep_drawing().await?.changes == changes {
                *early_misses = 0;
                return Ok(snapshot.unwrap_or_default());
            }
            *early_misses += 1;
        }
        self.until_drawn().await?;
        Ok(self.tab.unless_dialog(page.snapshot(None, false)).await?.unwrap_or_default())
    }

    pub(super) async fn settled(&self, scroll: impl Future<Output = Result<()>>) -> Result<()> {
        let mut watching = Observation::passive(self, None);
        watching.run(scroll).await?;
        watching.settle().await
    }

    /// Returns the count of its changes.
    async fn until_still(&self) -> Result<u32> {
        let began = Instant::now();
        let (mut last, mut since) = (self.page().sweep_drawing().await?, began);
        loop {
            tokio::time::sleep(POLL_INTERVAL).await;
            let now = self.page().sweep_drawing().await?;
            if now.elements != last.elements && began.elapsed() < MAX_DRAWING {
                (last, since) = (now, Instant::now());
            } else if now.frames >= last.frames + STILL_FRAMES || since.elapsed() > MAX_FRAME * STILL_FRAMES {
                return Ok(now.changes);
            }
        }
    }

    /// Settling gives up on a page that keeps changing, as a grid does that draws a few cells in each frame.
    async fn until_drawn(&self) -> Result<()> {
        let began = Instant::now();
        let mut drawn = self.page().sweep_drawing().await?.elements;
        loop {
            self.settled(async { Ok(()) }).await?;
            let now = self.page().sweep_drawing().await?.elements;
            if std::mem::replace(&mut drawn, now) == now || began.elapsed() > MAX_DRAWING {
                return Ok(());
            }
        }
    }
}
