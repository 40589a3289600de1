//! One running call: its tool, its arguments, and what it gathers for its result and its audit record.

use std::sync::Arc;
use std::time::Duration;

use futures::future::BoxFuture;
use parking_lot::Mutex;
use serde_json::{Map, Value};
use tokio::sync::OwnedMutexGuard;

use super::arguments::Common;
use super::clock::Clock;
use super::declaration::Declaration;
use super::{Caller, Effect, Listing, Progress, Reply};
use crate::config::Settings;
use crate::error::{Code, Error, Reason, Result};
use crate::policy::{Permit, Vault};
use crate::refs::Anchor;
use crate::session::{Cause, Client, Session, Tab, Writing};
use crate::store::Granted;

const MAX_QUEUE_WAIT: Duration = Duration::from_secs(55);

/// Clients give a call about a minute. An install goes on after this, and the next call picks it up.
const MAX_START_WAIT: Duration = Duration::from_secs(50);

/// The pipeline, as a call that is in it sees it.
pub trait Dispatcher: Send + Sync {
    fn client(&self) -> &Arc<Client>;

    /// The call is `None` if it was refused before it began.
    fn dispatch<'a>(
        &'a self,
        tool: &'a str,
        arguments: Map<String, Value>,
        shared: Arc<Shared>,
        nested: bool,
    ) -> BoxFuture<'a, (Option<Call>, Result<Reply>)>;

    /// Whether a call is well formed, without running it.
    fn check(&self, tool: &str, arguments: Map<String, Value>) -> Result<()>;

    /// Whether a call of this tool, with these arguments, acts.
    fn acts(&self, tool: &str, arguments: &Value) -> bool;

    /// How many tools are offered, without starting anything to find out.
    fn tool_count(&self) -> usize;

    /// What `tools/list` answers.
    fn listings(&self) -> BoxFuture<'_, Result<Vec<Listing>>>;
}

/// Cheap to clone.
#[derive(Clone)]
pub struct Call(pub(super) Arc<Inner>);

pub struct Inner {
    pub pipeline: Arc<dyn Dispatcher>,
    pub(super) tool: Arc<Declaration>,
    /// Normalised, without the common ones.
    pub arguments: Value,
    pub common: Common,
    pub cause: Arc<Cause>,
    pub(super) nested: bool,
    pub(super) shared: Arc<Shared>,
    pub(super) notes: Mutex<Notes>,
}

/// What a call shares with the calls that it makes.
#[derive(Default)]
pub struct Shared {
    pub(super) caller: Caller,
    pub(super) clock: Clock,
    pub(super) lock: Mutex<Option<(Arc<Tab>, OwnedMutexGuard<()>)>>,
    /// Steps whose ordinary writes one yes covers.
    pub(super) batch: Mutex<Option<crate::policy::PageText>>,
    /// The number of the client's own call.
    pub(super) first: std::sync::OnceLock<u64>,
    /// Which of the person's tabs a write was refused for, and what that was.
    pub(super) refused_tab: Mutex<Option<Value>>,
    pub(super) has_brief_steps: std::sync::atomic::AtomicBool,
    pub(super) is_script: std::sync::atomic::AtomicBool,
    /// What the latest question that got no yes came to.
    pub(super) no: Mutex<Option<Error>>,
}

/// What a call gathers on its way, for its result and its audit record.
#[derive(Default)]
pub(super) struct Notes {
    pub session: Option<Arc<Session>>,
    pub tab: Option<Arc<Tab>>,
    /// Where the page was when the call began.
    pub url: Option<String>,
    pub anchors: Vec<Anchor>,
    pub completions: Vec<crate::session::Completion>,
    /// How many of a form's fields took their values.
    pub fields_filled: usize,
    /// Whether a target was not on the page until something was done there.
    pub target_came_later: bool,
    pub approvals: Vec<Granted>,
    pub declined: Vec<Granted>,
    pub permit: Option<Arc<Permit>>,
    pub confirm_token: Option<String>,
    pub budget: Option<usize>,
    /// Values that were refused as secrets, and must not reach the audit.
    pub withheld: bool,
    /// Its question went unanswered.
    pub is_held: bool,
    /// A nested call is running.
    pub is_relaying: bool,
    pub writing: Option<Writing>,
    /// Its tab was on loan when it was let in. The person may take that back before the handler starts.
    pub was_lent: bool,
    /// It writes to its tab, though its tool need not.
    pub steers: bool,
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

    /// Whether another call made it, and goes on if it succeeds.
    pub fn is_step(&self) -> bool {
        self.nested
    }

    pub fn effect(&self) -> Effect {
        self.tool.spec.effect
    }

    pub fn client(&self) -> &Arc<Client> {
        self.pipeline.client()
    }

    pub fn settings(&self) -> &Settings {
        &self.client().host.settings
    }

    pub fn vault(&self) -> &Vault {
        &self.client().host.vault
    }

    /// The page that the call's arguments name, or the current one.
    pub fn named_tab(&self) -> Result<(Arc<Session>, Arc<Tab>)> {
        self.client().tab(self.common.page.as_deref(), self.common.session.as_deref())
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

    pub fn progress(&self, message: impl Into<String>, done: f64, total: Option<f64>) {
        if let Some(progress) = &self.shared.caller.progress {
            drop(progress.try_send(Progress { message: message.into(), done, total }));
        }
    }

    /// A saved workflow keeps these fields, even if the call goes on to fail.
    pub(crate) fn note_filled(&self, fields: usize) {
        self.notes.lock().fields_filled = fields;
    }

    /// Keeps this call's typed values out of the audit.
    pub fn withhold_values(&self) {
        self.notes.lock().withheld = true;
    }

    /// Waits for work that may have to install and start a browser, and reports its progress.
    pub async fn starting<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        let _starting = self.shared.clock.pause();
        let mut install = self.client().host.browsers.progress();
        let report = async {
            let mut done = 0.0;
            while install.changed().await.is_ok() {
                if let Some(step) = install.borrow_and_update().clone() {
                    done += 1.0;
                    self.progress(
                        step.percent.map_or(step.step.clone(), |percent| format!("{} ({percent}%)", step.step)),
                        done,
                        None,
                    );
                }
            }
            std::future::pending().await
        };
        tokio::select! {
            outcome = work => outcome,
            () = report => unreachable!("reporting never ends"),
            () = tokio::time::sleep(MAX_START_WAIT) => {
                let message = "The browser is still being installed or started, and that goes on. Make the same call again.";
                Err(Error::new(Code::Timeout, message).because(Reason::Installing).retryable().hint(r#"manage_session(action="status")"#))
            }
        }
    }
}
