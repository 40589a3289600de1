//! What a handler is given: its session and page, its budget, and the way to nested calls.

use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use serde_json::Value;
use tokio::sync::OwnedMutexGuard;

use super::arguments::Common;
use super::clock::Clock;
use super::{Caller, Progress, Reply, Tool, Toolbox, reply};
use crate::config::{GateClass, Settings};
use crate::error::{Code, Error, Reason, Result};
use crate::policy::{Approval, Permit, Spend, Vault};
use crate::refs::Anchor;
use crate::render::meter;
use crate::session::{Client, Reading, Session, Tab, Writing};

pub const MIN_BUDGET: usize = 200;
const MAX_BUDGET: usize = 500_000;
const MAX_QUEUE_WAIT: Duration = Duration::from_secs(55);

/// Cheap to clone.
#[derive(Clone)]
pub struct Call(pub(super) Arc<Inner>);

pub struct Inner {
    pub toolbox: Toolbox,
    pub(super) tool: Arc<Tool>,
    /// Normalised, without the common ones.
    pub arguments: Value,
    pub common: Common,
    pub(super) nested: bool,
    pub(super) shared: Arc<Shared>,
    pub(super) notes: Mutex<Notes>,
}

/// What a call shares with the calls that it makes.
#[derive(Default)]
pub(super) struct Shared {
    pub caller: Caller,
    pub clock: Clock,
    pub lock: Mutex<Option<(Arc<Tab>, OwnedMutexGuard<()>)>>,
}

/// What a call gathers on its way, for its result and its audit record.
#[derive(Default)]
pub(super) struct Notes {
    pub session: Option<Arc<Session>>,
    pub tab: Option<Arc<Tab>>,
    /// Where the page was when the call began.
    pub url: Option<String>,
    pub anchors: Vec<Anchor>,
    /// Whether a target was not on the page until something was done there.
    pub target_came_later: bool,
    pub approvals: Vec<(Option<GateClass>, Approval)>,
    pub permit: Option<Arc<Permit>>,
    /// What a person already agreed to in this call, and on which origin.
    pub confirmed: Option<(Arc<Permit>, url::Origin)>,
    pub confirm_token: Option<String>,
    pub budget: Option<usize>,
    /// Values that were refused as secrets, and must not reach the audit.
    pub withheld: bool,
    /// Its question went unanswered.
    pub is_held: bool,
    pub writing: Option<Writing>,
}

impl std::ops::Deref for Call {
    type Target = Inner;

    fn deref(&self) -> &Inner {
        &self.0
    }
}

impl Call {
    /// The tool's name.
    pub fn name(&self) -> &str {
        &self.tool.spec.name
    }

    pub fn effect(&self) -> super::Effect {
        self.tool.spec.effect
    }

    pub fn client(&self) -> &Arc<Client> {
        &self.toolbox.client
    }

    pub fn settings(&self) -> &Settings {
        &self.client().host.settings
    }

    pub fn vault(&self) -> &Vault {
        &self.client().host.vault
    }

    /// For a tool that needs a session or a page.
    pub fn session(&self) -> Arc<Session> {
        self.notes.lock().session.clone().expect("the tool declares that it needs a session")
    }

    /// For a tool that needs a page. The call holds its lock.
    pub fn tab(&self) -> Arc<Tab> {
        self.notes.lock().tab.clone().expect("the tool declares that it needs a page")
    }

    /// For a tool whose gate is [`Gate::Upfront`](super::Gate::Upfront).
    pub fn permit(&self) -> Arc<Permit> {
        self.notes.lock().permit.clone().expect("the tool declares an upfront gate")
    }

    /// Makes a page the call's own: waits for its lock, and names it in the result. A tool that writes is refused
    /// a tab that is not the agent's.
    pub async fn enter(&self, session: Arc<Session>, tab: Arc<Tab>) -> Result<()> {
        {
            let mut notes = self.notes.lock();
            notes.url = Some(tab.page.url());
            (notes.session, notes.tab) = (Some(session.clone()), Some(tab.clone()));
        }
        self.check_owner(&session, &tab).await?;
        self.take_lock(&tab).await?;
        self.notes.lock().url = Some(tab.page.url());
        self.check_final_url().await?;
        self.begin_writing(&session, &tab).await
    }

    pub(super) async fn take_lock(&self, tab: &Arc<Tab>) -> Result<()> {
        if self.shared.lock.lock().as_ref().is_some_and(|(held, _)| Arc::ptr_eq(held, tab)) {
            return Ok(());
        }
        drop(self.shared.lock.lock().take());
        let _queueing = self.shared.clock.pause();
        let busy = |_| {
            Error::new(Code::Conflict, "Earlier calls on this page are still running.")
                .because(Reason::PageBusy)
                .retryable()
        };
        let guard = tokio::time::timeout(MAX_QUEUE_WAIT, tab.lock.clone().lock_owned()).await.map_err(busy)?;
        *self.shared.lock.lock() = Some((tab.clone(), guard));
        Ok(())
    }

    pub async fn read(&self) -> Result<Arc<Reading>> {
        self.session().read(&self.tab()).await
    }

    /// Sets the budget of the whole result, and returns what is left of it for the body and the footer.
    pub fn room(&self, budget_tokens: Option<usize>) -> Result<usize> {
        let budget = budget_tokens.unwrap_or(self.settings().budget_tokens).min(MAX_BUDGET);
        if budget < MIN_BUDGET {
            let message = format!("`budget_tokens` is at least {MIN_BUDGET}.");
            return Err(Error::bad_params(message).hint(format!("{}(budget_tokens={MIN_BUDGET})", self.tool.spec.name)));
        }
        let tab = {
            let mut notes = self.notes.lock();
            notes.budget = Some(budget);
            notes.tab.clone()
        };
        let notices = tab.map_or(0, |tab| meter::count(&reply::notice_lines(tab.notices(), budget)));
        Ok(budget.saturating_sub(self.envelope() + notices))
    }

    /// Lifts the token budget, for a result that its `max_chars` bounds instead.
    pub fn bound_by_characters(&self) {
        self.notes.lock().budget = Some(usize::MAX);
    }

    /// What a read's header and fence cost.
    pub fn envelope(&self) -> usize {
        reply::envelope(self.notes.lock().tab.as_deref())
    }

    pub fn spend(&self, spend: Spend) -> Result<()> {
        self.session().budgets.lock().spend(spend, Instant::now())
    }

    /// Refuses a call that keeps meeting the same state.
    pub fn check_for_loop(&self, state: impl std::hash::Hash) -> Result<()> {
        self.session().loops.lock().observe((&self.tool.spec.name, self.arguments.to_string(), &self.tab().name), state)
    }

    pub fn progress(&self, message: impl Into<String>, done: f64, total: Option<f64>) {
        if let Some(progress) = &self.shared.caller.progress {
            drop(progress.try_send(Progress { message: message.into(), done, total }));
        }
    }

    /// Keeps this call's typed values out of the audit.
    pub fn withhold_values(&self) {
        self.notes.lock().withheld = true;
    }

    /// Like [`Self::nested`], but under a page lock of its own, so that several can run side by side.
    pub async fn beside(&self, tool: &str, arguments: serde_json::Map<String, Value>) -> Result<Reply> {
        let shared = Arc::new(Shared { caller: self.shared.caller.clone(), ..Shared::default() });
        let (call, outcome) = self.toolbox.dispatch(tool, arguments, shared, true).await;
        call.iter().for_each(|call| call.audit(outcome.as_ref().err()));
        outcome
    }

    /// Runs another tool through the whole pipeline, on this call's page unless its arguments name another.
    pub async fn nested(&self, tool: &str, mut arguments: serde_json::Map<String, Value>) -> Result<Reply> {
        if arguments.contains_key("confirm_token") {
            return Err(Error::bad_params("A step cannot carry a confirm_token; make that call by itself."));
        }
        let tab = self.notes.lock().tab.clone();
        if let Some(tab) = tab.filter(|tab| tab.page.loss().is_none()) {
            arguments.entry("page").or_insert(tab.name.clone().into());
        }
        let (call, outcome) = self.toolbox.dispatch(tool, arguments, self.shared.clone(), true).await;
        if let Some(call) = call {
            call.audit(outcome.as_ref().err());
            let (inner, mut own) = (call.notes.lock(), self.notes.lock());
            if inner.tab.is_some() {
                (own.session, own.tab) = (inner.session.clone(), inner.tab.clone());
            }
            own.withheld |= inner.withheld;
        }
        outcome
    }
}
