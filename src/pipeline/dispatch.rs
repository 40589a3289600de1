//! The path itself: from a tool's name and arguments to its sealed result.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::Duration;

use futures::FutureExt;
use futures::future::BoxFuture;
use serde_json::{Map, Value};

use super::aliases;
use super::arguments::{self, Common, DEADLINE};
use super::audit::AuditIfCancelled;
use super::call::{Dispatcher, Inner, Shared};
use super::needs::Need;
use super::offering::offer_saved_flows;
use super::seal::seal;
use super::tool::{Prepared, prepared};
use super::{Call, Caller, Catalogue, Dialogs, FORWARDED_PREFIX, Gate, Listing, Outcome, Reply, Tool};
use crate::config::Surface;
use crate::error::{Code, Error, Reason, Result};
use crate::session::{Cause, Client, LedgerEntry, Tab};

const MAX_TIMEOUT_MS: u64 = 600_000;

/// One client's way to its tools. Cheap to clone.
#[derive(Clone)]
pub struct Pipeline {
    pub client: Arc<Client>,
    pub catalogue: Arc<Catalogue>,
}

/// A call that was looked up and whose arguments were read.
struct Parsed {
    tool: Arc<Tool>,
    common: Common,
    arguments: Value,
    prepared: Prepared,
}

impl Pipeline {
    /// Dropping the future cancels the call.
    pub async fn call(&self, tool: &str, arguments: Map<String, Value>, caller: Caller) -> Outcome {
        let shared = Arc::new(Shared { caller, ..Shared::default() });
        let (call, mut outcome) = self.dispatch(tool, arguments, shared, false).await;
        if let Some(call) = &call {
            call.audit(outcome.as_ref().err());
            // The page's lock is not needed to look at its tools.
            drop(call.shared.lock.lock().take());
            self.catalogue.refresh_page_tools(&self.client).await;
            offer_saved_flows(&self.catalogue, call, &mut outcome);
        }
        seal(&self.client.host, call.as_ref(), outcome)
    }

    /// A call of this tool for a caller that wants a value, not text: `work` stands in for the tool's handler.
    /// The audit gets `arguments`, and the failure that `failure_in` finds in the value.
    pub async fn call_for_value<N: Need, T: Send + 'static, F>(
        &self,
        (tool, arguments): (&str, Value),
        _: N,
        caller: Caller,
        work: impl FnOnce(N::Call) -> F + Send + 'static,
        failure_in: fn(&T) -> Option<Error>,
    ) -> Result<T>
    where
        F: Future<Output = Result<T>> + Send + 'static,
    {
        let (sender, mut value) = tokio::sync::oneshot::channel();
        let prepared = prepared::<N, _>(|call| async {
            drop(sender.send(work(call).await?));
            Ok(Reply::new())
        });
        let parsed = Parsed { tool: self.catalogue.find(tool)?, common: Common::default(), arguments, prepared };
        let (call, outcome) = self.run(parsed, Arc::new(Shared { caller, ..Shared::default() }), true).await;
        let outcome = outcome.and_then(|_| value.try_recv().map_err(|_| internal_error()));
        call.audit(outcome.as_ref().map_or_else(|error| Some(error.clone()), failure_in).as_ref());
        outcome
    }

    fn parse(&self, tool: &str, arguments: Map<String, Value>) -> Result<Parsed> {
        let (tool, mut arguments) = aliases::translate(tool, arguments)?;
        let tool = self.catalogue.find(tool)?;
        let jar = if tool.annotations.is_none() { arguments.shift_remove("context") } else { None };
        let (mut common, arguments) = arguments::read(&tool, arguments)?;
        if let Some(jar) = jar.as_ref().and_then(Value::as_str).map(str::trim).filter(|jar| !jar.is_empty()) {
            common.session = self.client.session_of_jar(common.session.as_deref(), jar);
        }
        self.catalogue.check_action(&tool, &arguments)?;
        Ok(Parsed { prepared: tool.prepare(&arguments)?, tool, common, arguments })
    }

    /// The only place where a call is made.
    async fn run(&self, parsed: Parsed, shared: Arc<Shared>, nested: bool) -> (Call, Result<Reply>) {
        let Parsed { tool, common, arguments, prepared } = parsed;
        let (pipeline, tool) = (Arc::new(self.clone()), tool.declaration.clone());
        let fingerprint = BuildHasherDefault::<DefaultHasher>::default().hash_one((&tool.spec.name, &arguments));
        let (cause, notes) = (Cause::new(&tool.spec.name, fingerprint, &shared.first), Default::default());
        let call = Call(Arc::new(Inner { pipeline, tool, arguments, common, cause, nested, shared, notes }));
        let outcome = call.run_to_end(prepared).await;
        (call, outcome)
    }
}

impl Dispatcher for Pipeline {
    fn client(&self) -> &Arc<Client> {
        &self.client
    }

    fn dispatch<'a>(
        &'a self,
        tool: &'a str,
        arguments: Map<String, Value>,
        shared: Arc<Shared>,
        nested: bool,
    ) -> BoxFuture<'a, (Option<Call>, Result<Reply>)> {
        async move {
            arguments.values().for_each(|value| self.client.host.vault.offer_urls(&value.to_string()));
            if tool.starts_with(FORWARDED_PREFIX)
                && let Err(error) = self.catalogue.load_forwarded(&self.client.host).await
            {
                return (None, Err(error));
            }
            match self.parse(tool, arguments) {
                Ok(parsed) => {
                    let (call, outcome) = self.run(parsed, shared, nested).await;
                    (Some(call), outcome)
                }
                Err(error) => (None, Err(error)),
            }
        }
        .boxed()
    }

    fn check(&self, tool: &str, arguments: Map<String, Value>) -> Result<()> {
        self.parse(tool, arguments).map(drop)
    }

    fn acts(&self, tool: &str, arguments: &Value) -> bool {
        self.catalogue.acts(tool, arguments)
    }

    fn tool_count(&self) -> usize {
        self.catalogue.listings().len()
    }

    fn listings(&self) -> BoxFuture<'_, Result<Vec<Listing>>> {
        async {
            match self.catalogue.load_forwarded(&self.client.host).await {
                Err(error) if self.client.host.settings.surface == Surface::Playwright => return Err(error),
                Err(error) => tracing::warn!("Playwright MCP's tools are not listed: {error}"),
                Ok(()) => {}
            }
            Ok(self.catalogue.listings_for(self.client.is_tagged()))
        }
        .boxed()
    }
}

fn internal_error() -> Error {
    Error::new(Code::Conflict, "Porthole hit a fault of its own; the details are on its stderr.")
        .because(Reason::InternalError)
}

impl Call {
    async fn run_to_end(&self, prepared: Prepared) -> Result<Reply> {
        let mut unfinished = AuditIfCancelled(Some(self.clone()));
        let outcome =
            AssertUnwindSafe(self.run(prepared)).catch_unwind().await.unwrap_or_else(|_| Err(internal_error()));
        self.notes.lock().writing = None;
        let outcome = self.check_final_url().await.and(outcome).map_err(|error| self.after_writes(error));
        self.hold_if_unanswered();
        self.page().inspect(|call| call.session().note_read(&call.tab().url(), Some(&call.tab())));
        let session = self.notes.lock().session.clone();
        let _in_use = session.as_ref().map(|session| session.in_use());
        // A tool without a session of its own may list any session's tabs.
        for session in session.map_or_else(|| self.client().sessions(), |session| vec![session]) {
            session.gather_secrets().await;
        }
        unfinished.0 = None;
        outcome
    }

    /// A call that has sent something must not be made again blindly.
    fn after_writes(&self, mut error: Error) -> Error {
        let entries = self.cause.progress().entries.clone();
        let sent =
            entries.iter().filter(|entry| entry.was_sent() && entry.answer.get().is_none_or(|it| it != "failed"));
        let is_unsure =
            |entry: &Arc<LedgerEntry>| entry.answer.get().is_none_or(|answer| answer == LedgerEntry::MAY_HAVE_ARRIVED);
        if sent.clone().any(is_unsure) && matches!(error.code, Code::PageUnreachable | Code::Timeout) {
            error.message.push_str(" What it sent may have arrived: look before sending it again.");
            error.hint = if error.code == Code::Timeout {
                error.hint
            } else {
                r#"navigate(url="…") to a page that would show it"#.into()
            };
        }
        error.retryable &= sent.count() == 0 || error.is(Reason::Unanswered);
        error
    }

    async fn run(&self, prepared: Prepared) -> Result<Reply> {
        let spec = &self.tool.spec;
        let handler = prepared(self.clone()).await?;
        if self.writes() {
            // The agent has moved on.
            self.client().held.lock().take();
        }
        let _in_use = self.notes.lock().session.as_ref().map(|session| session.in_use());
        let _own_input = self.forwarded_input();
        let timeout = self.deadline()?;
        self.cause.progress().timeout =
            self.arguments.get(DEADLINE).and_then(Value::as_u64).filter(|ms| *ms > 0).map(|_| timeout);
        let work = async {
            if let Some(call) = self.page() {
                call.actor().decide_writes().await?;
            }
            self.clear_dialog().await?;
            if let Gate::Upfront(..) = spec.gate {
                self.permit().await?;
            }
            handler.await
        };
        tokio::select! {
            outcome = work => outcome,
            error = self.page_hangs() => Err(error),
            error = self.tab_is_taken_back() => Err(error),
            error = self.tab_is_taken_over() => Err(error),
            () = self.shared.clock.run_for(timeout) => Err(self.timed_out(timeout)),
        }
    }

    fn deadline(&self) -> Result<Duration> {
        let given = self.arguments.get(DEADLINE).and_then(Value::as_i64).unwrap_or(0);
        let asked_for = u64::try_from(given).ok().filter(|ms| *ms <= MAX_TIMEOUT_MS).map(Duration::from_millis);
        let asked_for = asked_for
            .ok_or_else(|| Error::bad_params(format!("`timeout_ms` is at most {MAX_TIMEOUT_MS}, and not negative.")))?;
        let has_its_own =
            || self.tool.annotations.is_some() || self.tool.accepted["properties"].get(DEADLINE).is_some();
        let settings = self.settings();
        let may_wait = settings.timeout_navigation.unwrap_or_default().max(settings.timeout_action);
        // A tool's own limit leaves room for the default waits, and no more.
        let usual = self.tool.spec.timeout + may_wait.saturating_sub(Duration::from_secs(30));
        Ok(if asked_for.is_zero() || has_its_own() { usual + asked_for } else { asked_for })
    }

    fn timed_out(&self, timeout: Duration) -> Error {
        let message = format!("{} did not finish within {} s.", self.name(), timeout.as_secs_f64());
        match self.pipeline.acts(self.name(), &self.arguments) {
            true => Error::new(Code::Timeout, format!("{message} It may have taken effect: look before repeating it.")),
            false => Error::new(Code::Timeout, message).retryable(),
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
