//! Who may write to a tab, and where a tab may end up in a browser that we did not launch.

use std::sync::Arc;
use std::time::Duration;

use super::Call;
use crate::browser::{ConnectionMode, LoadState};
use crate::config::{Lane, Pack};
use crate::error::{Code, Error, Reason, Result};
use crate::interaction::Intent;
use crate::policy::{Activity, Request};
use crate::session::{Owner, Session, Tab};

/// Writes wait until the person has left a tab alone for this long.
const QUIET: Duration = Duration::from_secs(10);
const BLANK_TIMEOUT: Duration = Duration::from_secs(5);

impl Call {
    pub(super) fn writes(&self) -> bool {
        self.tool.spec.effect.writes(self.arguments["action"].as_str()) || self.notes.lock().steers
    }

    /// For a tool that reads, but does better where it may scroll and restyle its tab. Refused as a write would be.
    pub(crate) async fn begin_steering(&self, session: &Arc<Session>, tab: &Arc<Tab>) -> Result<()> {
        self.notes.lock().steers = true;
        self.begin_writing(session, tab).await.inspect_err(|_| self.notes.lock().steers = false)
    }

    /// The person's tabs can be listed and read without a `navigate` first.
    pub(super) async fn attach_if_wanted(&self) -> Result<()> {
        let client = self.client();
        if self.settings().lane == Lane::Attach && client.sessions().is_empty() {
            self.starting(client.session_or_new(None)).await?;
        }
        Ok(())
    }

    /// For a call that names no page while the person has only one.
    pub(super) fn only_tab(&self) -> Option<(Arc<Session>, Arc<Tab>)> {
        let session = self.client().session(self.common.session.as_deref()).ok()?;
        let [tab] = <[_; 1]>::try_from(session.tabs()).ok()?;
        (self.common.page.is_none() && tab.owner() != Owner::Agent).then_some((session, tab))
    }

    /// Refuses a call that would write to a tab that is not the agent's, or that the person is using.
    pub(super) async fn check_owner(&self, session: &Session, tab: &Tab) -> Result<()> {
        self.check_takeover(tab)?;
        if !session.is_attached() || !self.writes() {
            return Ok(());
        }
        let owner = session.owner_of(tab).await;
        self.notes.lock().was_lent = owner == Owner::Lent;
        match owner {
            Owner::Agent | Owner::Lent => {}
            Owner::Person if session.may_write_persons_tabs() && !session.is_off_limits(tab) => {}
            owner => return Err(self.not_yours(session, tab, owner)),
        }
        let Some(since) = tab.page.since_persons_input().filter(|since| *since < QUIET) else { return Ok(()) };
        let left = QUIET - since;
        let message = format!(
            "The person is using tab {}, so {} must wait: {} more quiet seconds. Reading goes on.",
            tab.name,
            self.deed(),
            left.as_secs() + 1
        );
        let hint = format!(r#"wait_for(condition="time", value="{}")"#, left.as_millis() + 1);
        Err(Error::new(Code::Conflict, message).because(Reason::UserActive).retryable().hint(hint))
    }

    fn check_takeover(&self, tab: &Tab) -> Result<()> {
        if self.writes() && tab.is_taken_over() { Err(tab.in_persons_hands()) } else { Ok(()) }
    }

    /// Ends only if the person takes over the tab that the call is writing to.
    pub(super) async fn tab_is_taken_over(&self) -> Error {
        let Some(tab) = self.notes.lock().tab.clone() else { return std::future::pending().await };
        tab.until_taken_over().await;
        // Asked only now, since a call that began as a read may have begun to steer.
        while !self.writes() {
            tab.until_handed_back().await;
            tab.until_taken_over().await;
        }
        let mut error = tab.in_persons_hands();
        error.message.push_str(" They did so while the call ran, so a part of it may have been done.");
        error
    }

    fn not_yours(&self, session: &Session, tab: &Tab, owner: Owner) -> Error {
        let mut tabs = session.tabs();
        // Playwright MCP's tools list the agent's own tabs first.
        tabs.sort_by_key(|tab| self.tool.spec.pack == Pack::Playwright && tab.owner() == Owner::Person);
        let index = tabs.iter().position(|other| other.name == tab.name).unwrap_or_default();
        let state = serde_json::json!({ "tabId": tab.name, "index": index, "action": self.deed() });
        *self.shared.refused_tab.lock() = Some(state);
        Tab::not_yours(&tab.name, &self.deed(), owner)
    }

    /// Readies the call's tab for its write, once the call has the lock.
    pub(super) async fn begin_writing(&self, session: &Arc<Session>, tab: &Arc<Tab>) -> Result<()> {
        self.check_takeover(tab)?;
        // The agent has gone on without the help that it asked for.
        tab.plea.lock().take_if(|_| self.writes());
        if !session.is_attached() || !self.writes() {
            return Ok(());
        }
        self.check_owner(session, tab).await?;
        self.notes.lock().writing = Some(tab.begin_writing());
        // Work on a page gives way to its dialog, which the call's own declaration deals with.
        let unless_dialog = |error| tab.open_dialog().map(drop).ok_or(error);
        if tab.owner() == Owner::Person {
            let permit = self.authorise(Intent::new(Request::new(Activity::Read, &tab.url()), "use a tab")).await?;
            // A shared tab gets our hooks and rules only once the agent writes to it.
            if tab.page.is_shared() && tab.open_dialog().is_none() {
                return session.borrow(tab, &permit).await.or_else(unless_dialog);
            }
            session.reach.open(&tab.url(), &permit);
        }
        tab.unless_dialog(tab.page.instrument()).await.or_else(unless_dialog)
    }

    /// Playwright's tools send their input past us, so all that arrives while one of them writes is taken for theirs.
    pub(super) fn forwarded_input(&self) -> Option<impl Drop + Send + use<>> {
        let tab = self.notes.lock().tab.clone();
        tab.filter(|_| self.tool.spec.pack == Pack::Playwright && self.writes()).map(|tab| tab.page.own_input())
    }

    /// Ends only if the person takes back the tab that the call is writing to.
    pub(super) async fn tab_is_taken_back(&self) -> Error {
        let place = Some(self.notes.lock()).and_then(|notes| notes.session.clone().zip(notes.tab.clone()));
        let place = place.filter(|(_, tab)| self.notes.lock().was_lent || tab.owner() == Owner::Lent);
        let Some((session, tab)) = place else { return std::future::pending().await };
        tab.taken_back().await;
        if !self.writes() {
            return std::future::pending().await;
        }
        let mut error = self.not_yours(&session, &tab, Owner::Person);
        error.message.push_str(" They took it back while the call ran, so a part of it may have been done.");
        error
    }

    /// Without the proxy a redirect cannot be stopped, so the address where the call's tab stands is judged.
    pub(crate) async fn check_final_url(&self) -> Result<()> {
        let (session, tab, began_at) = {
            let notes = self.notes.lock();
            let (Some(session), Some(tab)) = (notes.session.clone(), notes.tab.clone()) else { return Ok(()) };
            (session, tab, notes.url.as_ref().and_then(|url| url.parse::<url::Url>().ok()))
        };
        if session.context.connection_mode() == ConnectionMode::Launched || tab.page.loss().is_some() {
            return Ok(());
        }
        if session.is_off_limits(&tab) {
            self.notes.lock().tab = None;
            let message = "The tab went to a page that no tool may see.";
            return Err(Error::new(Code::NotFound, message).hint(r#"manage_tabs(action="list")"#));
        }
        let (url, is_agents) = (tab.url(), tab.owner() == Owner::Agent);
        let was_moved = self.writes() && began_at.is_some_and(|began| began.origin() != url.origin());
        let Some(mut error) = session.failure_for(&url).filter(|_| is_agents || was_moved) else { return Ok(()) };
        if is_agents {
            tab.page.goto("about:blank", LoadState::Commit, BLANK_TIMEOUT).await.ok();
        }
        error.message =
            "The tab was taken to an address that this session may not reach. This lane has no proxy, so the \
                         request may have been made; its page is withheld."
                .to_owned();
        Err(error.page_text(url.origin().ascii_serialization()))
    }

    /// `navigate(reload)`. An action that the schema does not list is the agent's text, and is left out.
    fn deed(&self) -> String {
        let listed = self
            .tool
            .schema
            .get("properties")
            .and_then(|own| own.get("action"))
            .and_then(|action| action["enum"].as_array());
        let action = self.arguments["action"]
            .as_str()
            .filter(|action| listed.is_some_and(|all| all.iter().any(|it| it == action)));
        action.map_or(self.name().to_owned(), |action| format!("{}({action})", self.name()))
    }
}
