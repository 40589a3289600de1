//! Scrolls a virtual grid from end to end, and then back to wherever rows are missing.

use std::ops::Range;
use std::time::{Duration, Instant};

use super::gathered::Gathered;
use super::view::View;
use crate::browser::Sweep;
use crate::error::Result;
use crate::interaction::Actor;

/// About 200 MB of nodes.
const MAX_NODES: usize = 2_000_000;
const MAX_LOOKS: u32 = 4;
const LOOK_AGAIN: Duration = Duration::from_millis(150);
/// The least that is scrolled at once, in screens: on the way down, and where that left a hole.
const BRISK: f64 = 0.8;
const CAREFUL: f64 = 0.3;

pub(crate) struct Limits<'a> {
    pub time: Duration,
    /// Stops once it has this many rows.
    pub rows: usize,
    pub with_pictures: bool,
    /// Told of the rows so far, and of the share of the way.
    pub progress: &'a (dyn Fn(usize, f64) + Sync),
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum End {
    Reached,
    Enough,
    /// With the cause.
    Short(&'static str),
}

pub(super) struct Scrolling<'a> {
    actor: &'a Actor,
    sweep: &'a Sweep,
    limits: &'a Limits<'a>,
    began: Instant,
    early_misses: u32,
}

impl<'a> Scrolling<'a> {
    pub fn new(actor: &'a Actor, sweep: &'a Sweep, limits: &'a Limits<'a>) -> Self {
        Self { actor, sweep, limits, began: Instant::now(), early_misses: 0 }
    }

    pub async fn gather(mut self, gathered: &mut Gathered) -> Result<End> {
        let end = self.pass(gathered, 0.0..f64::MAX, BRISK).await?;
        let mut looked_to = f64::MIN;
        while let Some(hole) = gathered.holes(end == End::Reached).into_iter().find(|hole| hole.start > looked_to) {
            if matches!(end, End::Short(_)) || self.began.elapsed() > self.limits.time {
                break;
            }
            self.actor.page().shrink_sweep().await?;
            looked_to = hole.end - 1.0;
            let from = (hole.start - self.sweep.screen / 2.0).max(0.0);
            if let End::Short(_) = self.pass(gathered, from..hole.end, CAREFUL).await? {
                break;
            }
        }
        Ok(end)
    }

    /// Reads a stretch screen by screen, each from side to side.
    async fn pass(&mut self, gathered: &mut Gathered, stretch: Range<f64>, pace: f64) -> Result<End> {
        let (limits, screen) = (self.limits, self.sweep.screen);
        let (mut top, mut left, mut drawn_to) = (stretch.start, 0.0, f64::MAX);
        loop {
            let Some(view) = self.look(gathered, top, left).await? else { return Ok(End::Short("it left the page")) };
            let frame = &view.frame;
            let pictures = match limits.with_pictures {
                true => self.actor.page().pictures(&view.row_ids()).await?,
                false => Vec::new(),
            };
            gathered.add(&view, &pictures, self.sweep.scroller.is_some());
            drawn_to = drawn_to.min(view.drawn_down_to());
            if frame.right > 1.0 && frame.left + 1.0 >= left {
                // Pinned columns hide a part of the screen, where a grid need not draw.
                let undrawn = view.drawn_across_to() - view.pinned_width() - frame.left;
                left = frame.left + (undrawn - frame.width * 0.1).clamp(frame.width * 0.2, frame.width * 0.9).max(1.0);
                continue;
            }
            if pace == BRISK {
                (limits.progress)(gathered.rows(), frame.top / (frame.top + frame.below).max(1.0));
            }
            match () {
                () if frame.below <= 1.0 || frame.top + screen / 2.0 >= stretch.end => return Ok(End::Reached),
                () if pace == CAREFUL && drawn_to >= stretch.end => return Ok(End::Reached),
                () if pace == BRISK && gathered.rows() >= limits.rows => return Ok(End::Enough),
                () if frame.top + screen / 2.0 < top => return Ok(End::Short("the page kept it from scrolling")),
                () if self.began.elapsed() > limits.time => return Ok(End::Short("the time ran out")),
                () if gathered.nodes() > MAX_NODES => return Ok(End::Short("it is over the size limit")),
                () => {}
            }
            top = (drawn_to - screen * (1.0 - pace)).max(frame.top + screen * pace).min(frame.top + frame.below);
            (left, drawn_to) = (0.0, f64::MAX);
        }
    }

    /// What is drawn at a place, once the grid has filled its box or has had its time to. `None` if it is gone.
    async fn look(&mut self, gathered: &Gathered, top: f64, left: f64) -> Result<Option<View>> {
        let (page, mut looks) = (self.actor.page(), 0);
        loop {
            let snapshot = self.actor.read_at(top, left, &mut self.early_misses).await?;
            let Some(view) = View::take(page, snapshot, gathered.holder(), self.sweep).await? else { return Ok(None) };
            let drawn = view.drawn_down_to() - view.frame.top;
            // Rows may come later, from a timer or a request that began before.
            if drawn < self.sweep.screen / 2.0 && self.sweep.scroller.is_some() && looks < MAX_LOOKS {
                looks += 1;
                tokio::time::sleep(LOOK_AGAIN).await;
                continue;
            }
            // A grid that draws a fixed number of rows or columns must keep its size.
            let is_filled = drawn > view.frame.height * 0.8 && view.is_filled_across();
            if is_filled || !page.shrink_sweep().await? {
                return Ok(Some(view));
            }
        }
    }
}
