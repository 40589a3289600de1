//! The person's seat: the tab that they have taken over, and their recording. Both outlast a reload of the page.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};
use std::time::Duration;

use serde::Deserialize;
use serde_json::{Value, json};

use crate::browser::PageId;
use crate::error::{Code, Error, Result};
use crate::interaction::person::{Deed, Input, Takeover};
use crate::session::Host;
use crate::store::write_private;
use crate::workflow::demonstration::workflow_of;
use crate::workflow::library;

/// A person may be fetching a code from their phone. One who has left must not hold the agent up for ever.
const ABANDONED_AFTER: Duration = Duration::from_secs(600);

#[derive(Deserialize)]
#[serde(tag = "do", rename_all = "snake_case")]
pub(super) enum Order {
    TakeOver { tab: PageId },
    HandBack,
    Input { tab: PageId, input: Input },
    Record,
    Save { name: String },
    Discard,
}

pub(super) struct Desk {
    pub host: Arc<Host>,
    seat: tokio::sync::Mutex<Seat>,
    /// For the view, which must not wait for input to land.
    pub recording: parking_lot::Mutex<Value>,
    viewers: AtomicUsize,
    visits: AtomicU64,
}

#[derive(Default)]
struct Seat {
    takeover: Option<Takeover>,
    /// A recording that has ended and is not saved yet, with the address that it ended at.
    recorded: Option<(Vec<Deed>, Option<String>)>,
}

/// Lives while a page shows the live view.
pub(super) struct Viewer(Arc<Desk>);

impl Drop for Viewer {
    fn drop(&mut self) {
        let (desk, visits) = (Arc::downgrade(&self.0), self.0.visits.load(Ordering::Relaxed));
        if self.0.viewers.fetch_sub(1, Ordering::Relaxed) == 1 {
            tokio::spawn(async move {
                tokio::time::sleep(ABANDONED_AFTER).await;
                desk.upgrade()
                    .filter(|desk| desk.visits.load(Ordering::Relaxed) == visits)?
                    .obey(Order::HandBack)
                    .await
                    .ok()
            });
        }
    }
}

impl Desk {
    pub fn new(host: Arc<Host>) -> Arc<Self> {
        let (seat, recording, viewers, visits) = Default::default();
        Arc::new(Self { host, seat, recording, viewers, visits })
    }

    pub fn arrive(self: &Arc<Self>) -> Viewer {
        self.visits.fetch_add(1, Ordering::Relaxed);
        self.viewers.fetch_add(1, Ordering::Relaxed);
        Viewer(self.clone())
    }

    /// Returns what the person should be shown, if anything.
    pub async fn obey(&self, order: Order) -> Result<Option<Value>> {
        let seat = &mut *self.seat.lock().await;
        let is_step = !matches!(order, Order::Input { input: Input::Move { .. } | Input::Wheel { .. }, .. });
        let outcome = self.carry_out(seat, order).await;
        if seat.takeover.as_ref().is_some_and(|takeover| takeover.tabs().is_empty()) {
            seat.hand_back().await;
        }
        if is_step {
            *self.recording.lock() = self.describe_recording(seat);
        }
        outcome
    }

    async fn carry_out(&self, seat: &mut Seat, order: Order) -> Result<Option<Value>> {
        match order {
            Order::TakeOver { tab } => {
                let found = self.host.agents_tabs().into_iter().find(|(_, it)| it.page.id() == tab);
                let (session, tab) = found.ok_or_else(|| Error::new(Code::NotFound, "That tab has gone."))?;
                if !tab.is_taken_over() {
                    seat.hand_back().await;
                    seat.takeover = Some(Takeover::begin(session, &tab).await);
                }
            }
            Order::HandBack => seat.hand_back().await,
            Order::Input { tab, input } => {
                // It was on its way when the tab was handed back.
                let Some(takeover) = &mut seat.takeover else { return Ok(None) };
                let Some(tab) = takeover.tabs().into_iter().find(|it| it.page.id() == tab) else { return Ok(None) };
                let is_press = matches!(input, Input::Down(_));
                takeover.send(&tab, input).await?;
                return Ok(takeover.options().filter(|_| is_press).map(|options| json!({ "options": options })));
            }
            Order::Record => {
                let free = seat.takeover.as_mut().filter(|it| it.deeds().is_none() && seat.recorded.is_none());
                futures::future::OptionFuture::from(free.map(Takeover::start_recording)).await;
            }
            Order::Save { name } => return self.save(seat, &name).await.map(Some),
            Order::Discard => {
                seat.stop_recording().await;
                seat.recorded = None;
            }
        }
        Ok(None)
    }

    async fn save(&self, seat: &mut Seat, name: &str) -> Result<Value> {
        let path = library::path_of(&self.host.settings, name)?;
        if path.exists() {
            return Err(Error::new(Code::Conflict, "A workflow has that name already. Choose another."));
        }
        seat.stop_recording().await;
        let (deeds, ended_at) = seat.recorded.clone().unwrap_or_default();
        let workflow = workflow_of(name, &deeds, ended_at.as_deref(), &self.host.vault)?;
        write_private(&path, workflow.to_json().as_bytes())?;
        seat.recorded = None;
        let secrets: std::collections::BTreeSet<_> = workflow.secrets().into_iter().collect();
        Ok(json!({ "saved": { "path": path, "secrets": secrets } }))
    }

    fn describe_recording(&self, seat: &Seat) -> Value {
        let running = seat.takeover.as_ref().and_then(Takeover::deeds);
        let Some(deeds) = running.or(seat.recorded.as_ref().map(|(deeds, _)| &deeds[..])) else { return Value::Null };
        let (steps, problem) = match workflow_of("", deeds, None, &self.host.vault) {
            Ok(workflow) => (workflow.steps.iter().map(|step| step.summary()).collect(), None),
            Err(error) => (Vec::new(), (!deeds.is_empty()).then_some(error.message)),
        };
        json!({ "running": running.is_some(), "steps": steps, "problem": problem })
    }
}

impl Seat {
    async fn stop_recording(&mut self) {
        let Some(takeover) = &mut self.takeover else { return };
        if let Some(deeds) = takeover.stop_recording().await {
            let last = takeover.tabs().into_iter().find(|tab| deeds.last().is_some_and(|deed| deed.page == tab.name));
            self.recorded = Some((deeds, last.map(|tab| tab.page.url())));
        }
    }

    async fn hand_back(&mut self) {
        self.stop_recording().await;
        if let Some(takeover) = self.takeover.take() {
            takeover.hand_back().await;
        }
    }
}
