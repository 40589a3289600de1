//! `browser_tabs` and `browser_close`, which name tabs by upstream's indexes and may have none to begin with.

use std::borrow::Borrow;
use std::sync::Arc;

use super::forward::Forward;
use crate::browser::{PageKey, UpstreamResult};
use crate::session::{Owner, Session, Tab};
use crate::tools::prelude::*;

const ADOPTION_ROUNDS: u32 = 500;
const ADOPTION_WAIT: Duration = Duration::from_millis(10);

pub async fn run(call: Call) -> Result<Reply> {
    let session = session(&call).await?;
    let mut forward = Forward::new(call.clone(), &session).await?;
    let result = if call.name().ends_with("tabs") { forward.tabs(&session).await? } else { forward.close().await? };
    forward.reply(result).await
}

async fn session(call: &Call) -> Result<Arc<Session>> {
    let (client, common) = (call.client(), &call.common);
    match common.page.as_deref().and_then(|page| client.tab(Some(page), None).ok()) {
        Some((session, _)) => Ok(session),
        None => call.starting(client.session_or_new(common.session.as_deref())).await,
    }
}

impl<C: Borrow<Call>> Forward<C> {
    fn sessions(&self) -> Vec<Arc<Session>> {
        self.any_call().client().sessions().into_iter().filter(|session| session.shares(&self.upstream)).collect()
    }

    pub fn tab_of(&self, page: &PageKey) -> Option<(Arc<Session>, Arc<Tab>)> {
        self.sessions().into_iter().find_map(|session| {
            let tab = session.tabs().into_iter().chain(session.crashed_tabs()).find(|tab| page.is(&tab.page))?;
            Some((session, tab))
        })
    }
}

impl Forward<Call> {
    async fn tabs(&mut self, session: &Arc<Session>) -> Result<UpstreamResult> {
        let call = self.call.clone();
        let action = call.arguments["action"].as_str().unwrap_or_default();
        if action == "new" {
            return self.new_tab(session).await;
        }
        if action == "list" {
            session.reset_crashed_tab().await?;
        }
        let crashed = session.crashed_current_tab();
        let current = match session.current_tab().or_else(|_| session.current_tab()) {
            Ok(tab) => tab,
            Err(_) => {
                let tab = session.open_tab().await?;
                session.claim(&tab).await?;
                tab
            }
        };
        let theirs = session.tabs().into_iter().filter(|tab| tab.owner() != Owner::Agent);
        theirs.for_each(|tab| session.consent.exposure.note_listed(&tab.url()));
        let pages = self.upstream.client.pages().await?;
        // Without an index it is the crashed tab that closes, not the one that stands in for it in this call.
        if let Some(crashed) = crashed.filter(|_| action == "close" && call.arguments["index"].is_null()) {
            self.message.arguments["index"] =
                pages.iter().position(|page| page.is(&crashed.page)).unwrap_or(pages.len()).into();
        }
        let open_tab =
            |index: f64| self.tab_of(pages.get(index as usize)?).filter(|(_, tab)| tab.page.loss().is_none());
        let indexed = self.message.arguments["index"].as_f64().map(open_tab);
        // Upstream's select would bring the tab to the front, and the person's stays where it is.
        if let (Some(Some((session, tab))), "select") = (&indexed, action)
            && session.is_attached()
            && session.owner_of(tab).await == Owner::Person
        {
            session.make_current(tab);
            self.message.arguments = serde_json::json!({ "action": "list" });
            session.gather_secrets().await;
            return self.upstream.client.call(Some(&tab.page), &self.message).await;
        }
        if let (Some((session, tab)), "close" | "select") =
            (indexed.unwrap_or_else(|| Some((session.clone(), current.clone()))), action)
        {
            call.enter(session, tab).await?;
        } else {
            call.enter(session.clone(), current.clone()).await?;
        }
        self.upstream.client.call(Some(&current.page), &self.message).await
    }

    async fn new_tab(&mut self, session: &Arc<Session>) -> Result<UpstreamResult> {
        let call = self.call.clone();
        let destination = if self.text("url") == Some("") { None } else { self.destination()? };
        if self.sessions().iter().any(|session| session.is_full()) {
            let message = "As many tabs are open as a session may have.";
            return Err(Error::new(Code::BudgetExhausted, message).hint(r#"browser_tabs(action="close")"#));
        }
        let name = call.arguments["isolatedContext"].as_str().filter(|name| !["", "default"].contains(name));
        let isolated = match name {
            Some(name) => Some((name, self.isolated_session(session, name).await?)),
            None => None,
        };
        let page = self.upstream.client.open_tab(isolated.as_ref().map(|(name, it)| (*name, &it.context))).await?;
        let (session, tab) = self.adopted(&page).await?;
        session.claim(&tab).await?;
        let call = call.enter(session.clone(), tab.clone()).await?;
        let mut on_page = Forward { call, upstream: self.upstream.clone(), message: std::mem::take(&mut self.message) };
        if destination.is_none() {
            return on_page.send().await;
        }
        let result = on_page.navigate(destination).await;
        if result.is_err() {
            session.close_tab(&tab).await?;
        }
        result
    }

    async fn isolated_session(&self, from: &Session, name: &str) -> Result<Arc<Session>> {
        if from.is_attached() {
            return Err(Error::new(Code::LaneUnsupported, "No isolated context is made in a person's browser."));
        }
        let known = self.upstream.isolated.lock().get(name).and_then(std::sync::Weak::upgrade);
        if let Some(session) = known.filter(|session| session.context.loss().is_none()) {
            return Ok(session);
        }
        let options =
            crate::session::SessionOptions { storage_state: Some(Default::default()), ..from.options.clone() };
        let session = self.call.client().open_session(options).await?;
        session.join(&self.upstream, name);
        Ok(session)
    }

    /// Our own connection hears of upstream's new page by an event.
    async fn adopted(&self, page: &PageKey) -> Result<(Arc<Session>, Arc<Tab>)> {
        for _ in 0..ADOPTION_ROUNDS {
            if let Some(found) = self.tab_of(page) {
                return Ok(found);
            }
            tokio::time::sleep(ADOPTION_WAIT).await;
        }
        Err(Error::new(Code::Conflict, "The new tab closed at once.").retryable())
    }

    /// Upstream only lets go of its context; closing it, and in a person's browser only our tabs, is the session's job.
    async fn close(&self) -> Result<UpstreamResult> {
        self.sessions().iter().try_for_each(|session| session.refuse_if_taken_over())?;
        let result = self.upstream.client.call(None, &self.message).await?;
        for session in self.sessions() {
            self.call.client().close_session(&session).await?;
        }
        Ok(result)
    }
}
