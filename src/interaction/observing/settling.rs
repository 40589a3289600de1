//! Waits until a page has answered an action.
//!
//! Each wait has a cap, after which the result says `still_loading`. Clocks, polls and heartbeats that ran before the
//! action do not hold it up, and the answer to a worker's message is not waited for.

use std::time::Duration;

use futures::FutureExt;
use tokio::time::Instant;

use super::observation::{MAX_LOAD_WAIT, Observation};
use crate::browser::{LoadState, PageActivity, Request};
use crate::error::{Code, Error, Result};

/// For a write or a window that the page asked for, but that the browser may have refused by itself.
const MAX_DEPARTURE_WAIT: Duration = Duration::from_secs(3);
const MAX_SETTLE: Duration = Duration::from_secs(5);
/// A page that never stops changing is read after this many frames without other work.
const MAX_RESTLESS_ROUNDS: u32 = 3;
const POLL_INTERVAL: Duration = Duration::from_millis(8);
/// While only the next frame is awaited.
const FRAME_POLL_INTERVAL: Duration = Duration::from_millis(2);

impl Observation {
    /// Waits until the requests, socket messages, timers and animations that the action started are over, and the DOM rests for a frame.
    pub async fn settle(&mut self) -> Result<()> {
        self.is_typing = false;
        self.decide_writes().await;
        let outcome = if self.unsettled { self.wait_for_rest(None).await } else { Ok(()) };
        self.unsettled = false;
        outcome
    }

    /// For a step that is no input, such as giving the focus back: no frame is awaited if the page has not stirred.
    pub(in crate::interaction) async fn settle_again(&mut self) -> Result<()> {
        let outcome = self.wait_for_rest(self.mutations_at_rest).await;
        self.unsettled = false;
        outcome
    }

    async fn wait_for_rest(&mut self, mut unstirred: Option<u64>) -> Result<()> {
        self.mutations_at_rest = None;
        let page = self.actor.tab.page.clone();
        let mut since = Instant::now();
        let mut resting: Option<(PageActivity, Instant)> = None;
        let mut restless_rounds = 0;
        loop {
            if self.is_waiting_for(Request::is_page_load) {
                since = Instant::now();
            } else if self.awaited.values().any(|(request, _)| request.is_page_load()) {
                return Err(Error::new(
                    Code::Timeout,
                    "The action began a navigation that the server has not answered.",
                )
                .hint(r#"wait_for(condition="load")"#));
            } else {
                let asked_before = self.questions;
                let activity = self
                    .unless_leaving(page.activity())
                    .await?
                    .unwrap_or(PageActivity { loading: true, ..PageActivity::default() });
                self.actor.tab.document().has_open_channel |= activity.workers && !page.holds_workers_messages();
                self.polls.learn(&activity.polls);
                self.is_streaming = activity.streaming || activity.sockets > 0;
                if asked_before != self.questions {
                    since = Instant::now();
                }
                let awaits_load =
                    self.navigated && !page.has_reached(LoadState::Load) && since.elapsed() < MAX_LOAD_WAIT;
                let seen = self.actor.cause().progress().seen;
                let is_announced =
                    activity.writes > seen || activity.windows > self.opened.len() + self.downloads.len() + seen;
                let awaits_departure = self.gives_input && is_announced && since.elapsed() < MAX_DEPARTURE_WAIT;
                let busy = activity.loading
                    || awaits_departure
                    || activity.timers > 0
                    || activity.sockets > 0
                    || activity.animating
                    || awaits_load
                    || self.is_waiting_for(|_| true);
                match &resting {
                    _ if since.elapsed() > MAX_SETTLE => return Ok(()),
                    _ if busy => (resting, unstirred) = (None, None),
                    _ if unstirred == Some(activity.mutations) => return self.drain().await,
                    // A first frame of a large page takes long, and shows nothing that its load did not.
                    None if self.navigated && page.has_reached(LoadState::Load) => return self.drain().await,
                    // A tab in the background draws no frames.
                    Some((last, at))
                        if last.frames == activity.frames
                            && at.elapsed() < Duration::from_millis(if activity.hidden { 20 } else { 150 }) => {}
                    Some((last, _))
                        if last.mutations == activity.mutations || restless_rounds == MAX_RESTLESS_ROUNDS =>
                    {
                        self.mutations_at_rest = Some(activity.mutations);
                        return self.drain().await;
                    }
                    _ => {
                        restless_rounds += u32::from(resting.is_some());
                        resting = Some((activity, Instant::now()));
                    }
                }
            }
            let asked_before = self.questions;
            let is_frame_due = resting.as_ref().is_some_and(|(_, at)| at.elapsed() < 3 * POLL_INTERVAL);
            let pause = if is_frame_due { FRAME_POLL_INTERVAL } else { POLL_INTERVAL };
            if self.run(tokio::time::sleep(pause).map(Ok)).await?.is_none() || page.loss().is_some() {
                return Ok(());
            }
            if asked_before != self.questions {
                (since, resting) = (Instant::now(), None);
            }
        }
    }
}
