//! The one path of every call: look up, parse, lock the page, authorise, run, audit, redact and meter.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::Duration;

use futures::FutureExt;
use futures::future::BoxFuture;
use serde_json::{Map, Value};

use super::audit::AuditIfCancelled;
use super::call::{Inner, Shared};
use super::tool::Prepared;
use super::{Call, Caller, Catalogue, Dialogs, Gate, Intent, Needs, Outcome, Reply, arguments, reply};
use crate::config::Surface;
use crate::error::{Code, Error, Reason, Result};
use crate::policy::Request;
use crate::session::{Client, Tab};
use crate::tools::workflows::Monitors;
use crate::tools::{playwright, webmcp};

/// Clients give a call about a minute. An install goes on after this, and the next call picks it up.
const MAX_START_WAIT: Duration = Duration::from_secs(50);
const MAX_TIMEOUT_MS: u64 = 600_000;

/// One client's tools. Cheap to clone.
#[derive(Clone)]
pub struct Toolbox {
    pub client: Arc<Client>,
    pub catalogue: Arc<Catalogue>,
    pub monitors: Arc<Monitors>,
}

impl Toolbox {
    pub fn new(client: Arc<Client>) -> Self {
        Self { catalogue: Arc::new(Catalogue::new(client.host.settings.clone())), client, monitors: Arc::default() }
    }

    /// Dropping the future cancels the call.
    pub async fn call(&self, tool: &str, arguments: Map<String, Value>, caller: Caller) -> Outcome {
        let shared = Arc::new(Shared { caller, ..Shared::default() });
        let (call, outcome) = self.dispatch(tool, arguments, shared, false).await;
        if let Some(call) = &call {
            call.audit(outcome.as_ref().err());
        }
        if let Some(call) = &call {
            // The page's lock is not needed to look at its tools.
            drop(call.shared.lock.lock().take());
            webmcp::collect(&self.client, &self.catalogue).await;
        }
        reply::seal(&self.client.host, call.as_ref(), outcome)
    }

    /// What `tools/list` answers.
    pub async fn listings(&self) -> Result<Vec<super::Listing>> {
        match self.catalogue.load_forwarded(&self.client.host).await {
            Err(error) if self.client.host.settings.surface == Surface::Playwright => return Err(error),
            Err(error) => tracing::warn!("Playwright MCP's tools are not listed: {error}"),
            Ok(()) => {}
        }
        Ok(self.catalogue.listings_for(self.client.is_tagged()))
    }

    /// Whether a call or a subscription holds another clone.
    pub fn is_in_use(&self) -> bool {
        Arc::strong_count(&self.catalogue) > 1
    }

    /// A call of this tool for work that no client asked for in so many words. Its nested calls take the usual path.
    pub(in crate::tools) fn open_call(&self, tool: &str, caller: Caller) -> Result<Call> {
        let (tool, shared) = (self.catalogue.find(tool)?, Arc::new(Shared { caller, ..Shared::default() }));
        let (arguments, common, notes) = Default::default();
        Ok(Call(Arc::new(Inner { toolbox: self.clone(), tool, arguments, common, nested: true, shared, notes })))
    }

    /// A refusal that no tool had a part in.
    pub fn refuse(host: &crate::session::Host, error: Error) -> Outcome {
        reply::seal(host, None, Err(error))
    }

    /// Whether a call is well formed, without running it.
    pub fn check(&self, tool: &str, arguments: Map<String, Value>) -> Result<()> {
        let tool = self.catalogue.find(tool)?;
        let (_, arguments) = arguments::read(&tool, arguments)?;
        self.catalogue.check_action(&tool, &arguments)?;
        tool.prepare(&arguments).map(drop)
    }

    pub(super) fn dispatch<'a>(
        &'a self,
        tool: &'a str,
        arguments: Map<String, Value>,
        shared: Arc<Shared>,
        nested: bool,
    ) -> BoxFuture<'a, (Option<Call>, Result<Reply>)> {
        async move {
            arguments.values().for_each(|value| self.client.host.vault.offer_urls(&value.to_string()));
            if tool.starts_with(playwright::PREFIX)
                && let Err(error) = self.catalogue.load_forwarded(&self.client.host).await
            {
                return (None, Err(error));
            }
            let parsed = self.catalogue.find(tool).and_then(|tool| Ok((arguments::read(&tool, arguments)?, tool)));
            let ((common, arguments), tool) = match parsed {
                Ok(parsed) => parsed,
                Err(error) => return (None, Err(error)),
            };
            let prepared = match self.catalogue.check_action(&tool, &arguments).and_then(|()| tool.prepare(&arguments))
            {
                Ok(prepared) => prepared,
                Err(error) => return (None, Err(error)),
            };
            let call = Call(Arc::new(Inner {
                toolbox: self.clone(),
                tool,
                arguments,
                common,
                nested,
                shared,
                notes: Default::default(),
            }));
            let mut unfinished = AuditIfCancelled(Some(call.clone()));
            let outcome = AssertUnwindSafe(call.run(prepared)).catch_unwind().await.unwrap_or_else(|_| {
                Err(Error::new(Code::Conflict, "Porthole hit a fault of its own; the details are on its stderr.")
                    .because(Reason::InternalError))
            });
            call.notes.lock().writing = None;
            let outcome = call.check_final_url().await.and(outcome);
            call.hold_if_unanswered();
            let session = call.notes.lock().session.clone();
            let _in_use = session.as_ref().map(|session| session.in_use());
            // A tool without a session of its own may list any session's tabs.
            for session in session.map_or_else(|| self.client.sessions(), |session| vec![session]) {
                session.gather_secrets().await;
            }
            unfinished.0 = None;
            (Some(call), outcome)
        }
        .boxed()
    }
}

impl Call {
    async fn run(&self, handler: Prepared) -> Result<Reply> {
        let spec = &self.tool.spec;
        self.find_page().await?;
        if self.writes() {
            // The agent has moved on.
            self.client().held.lock().take();
        }
        let _in_use = self.notes.lock().session.as_ref().map(|session| session.in_use());
        let _own_input = self.forwarded_input();
        let asked_for = self.arguments["timeout_ms"].as_u64().unwrap_or(0);
        if asked_for > MAX_TIMEOUT_MS {
            return Err(Error::bad_params(format!("`timeout_ms` is at most {MAX_TIMEOUT_MS}.")));
        }
        let timeout = spec.timeout + Duration::from_millis(asked_for);
        let work = async {
            self.decide_parked_writes().await;
            self.clear_dialog().await?;
            if let Gate::Upfront(activity, class) = spec.gate {
                let url = self.notes.lock().tab.as_ref().map(|tab| tab.url());
                let request = Request::new(
                    activity,
                    &url.unwrap_or_else(|| url::Url::parse("about:blank").expect("a valid URL")),
                );
                let permit = self.authorise(Intent::of_call(self, request.with(class))).await?;
                self.notes.lock().permit = Some(permit);
            }
            handler(self.clone()).await
        };
        tokio::select! {
            outcome = work => outcome,
            error = self.page_hangs() => Err(error),
            error = self.tab_is_taken_back() => Err(error),
            () = self.shared.clock.run_for(timeout) => {
                Err(Error::new(Code::Timeout, format!("{} did not finish within {} s.", spec.name, timeout.as_secs())).retryable())
            }
        }
    }

    async fn find_page(&self) -> Result<()> {
        let (page, session) = (self.common.page.as_deref(), self.common.session.as_deref());
        let client = self.client();
        self.attach_if_wanted().await?;
        let (session, tab) = match self.tool.spec.needs {
            Needs::Nothing | Needs::SessionName => return Ok(()),
            Needs::PageName => {
                // Looking up a lost page would use up the one report of its loss.
                let is_at_stake = self.writes() && client.sessions().iter().any(|session| session.is_attached());
                let Some(Ok((session, tab))) = is_at_stake.then(|| client.tab(page, session)) else { return Ok(()) };
                return self.check_owner(&session, &tab).await;
            }
            Needs::Session => {
                let session = if page.is_some() { client.tab(page, None)?.0 } else { client.session(session)? };
                self.notes.lock().session = Some(session);
                return Ok(());
            }
            Needs::Page => client.tab(page, session).or_else(|error| self.only_tab().ok_or(error))?,
            Needs::PageOrNew => self.starting(client.tab_or_new(page, session)).await?,
        };
        self.enter(session, tab).await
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

    async fn clear_dialog(&self) -> Result<()> {
        let tab = self.notes.lock().tab.clone();
        let Some((tab, dialog)) = tab.and_then(|tab| tab.open_dialog().map(|dialog| (tab, dialog))) else {
            return Ok(());
        };
        match self.tool.spec.dialogs {
            Dialogs::DoNotMatter => Ok(()),
            Dialogs::Block => Err(Tab::blocked_by(&dialog)),
            Dialogs::AreDismissed if !tab.is_driven() => Err(Tab::blocked_by(&dialog)),
            Dialogs::AreDismissed => {
                tab.dialog.send_replace(None);
                tab.notify(format!("{} was dismissed", Tab::describe(&dialog)));
                dialog.dismiss().await
            }
        }
    }
}
