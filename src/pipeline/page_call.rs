//! A call with its session, and a call with its page: what handlers are given that need them.

use std::ops::Deref;
use std::sync::Arc;

use super::Call;
use crate::error::Result;
use crate::interaction::{Actor, Element};
use crate::model::{Location, NodeIx};
use crate::policy::Spend;
use crate::refs::Purpose;
use crate::session::{Reading, Session, Tab};

#[derive(Clone)]
pub struct SessionCall {
    call: Call,
    session: Arc<Session>,
}

/// The call holds the page's lock.
#[derive(Clone)]
pub struct PageCall {
    call: SessionCall,
    actor: Actor,
}

impl Call {
    pub(super) fn join(&self, session: Arc<Session>) -> SessionCall {
        self.notes.lock().session = Some(session.clone());
        SessionCall { call: self.clone(), session }
    }

    /// Makes a page the call's own: waits for its lock, and names it in the result. A tool that writes is refused
    /// a tab that is not the agent's.
    pub async fn enter(&self, session: Arc<Session>, tab: Arc<Tab>) -> Result<PageCall> {
        {
            let mut notes = self.notes.lock();
            notes.url = Some(tab.page.url());
            (notes.session, notes.tab) = (Some(session.clone()), Some(tab.clone()));
        }
        session.host.note_use(&tab);
        self.check_owner(&session, &tab).await?;
        self.take_lock(&tab).await?;
        self.notes.lock().url = Some(tab.page.url());
        self.check_final_url().await?;
        self.begin_writing(&session, &tab).await?;
        Ok(self.on(session, tab))
    }

    /// Before a tab closes: waits for the save that typing began, unless a call or a dialog holds the tab.
    /// Returns what the tab had yet to tell.
    pub async fn finish_saving(&self, session: &Arc<Session>, tab: &Arc<Tab>) -> Result<String> {
        let may_save = {
            let document = tab.document();
            !document.entered.is_empty() && document.cause.is_some()
        };
        let is_held = tab.lock.try_lock().is_err() || tab.open_dialog().is_some();
        if (may_save || session.waiting_writes(tab, &self.cause).0 > 0) && !is_held {
            self.take_lock(tab).await?;
            let actor = self.on(session.clone(), tab.clone()).actor;
            actor.finish_saving().await?;
        }
        Ok(tab.take_notices().join("\n"))
    }

    /// The page that this call, or one that it made, entered last.
    pub fn page(&self) -> Option<PageCall> {
        let notes = self.notes.lock();
        Some(self.on(notes.session.clone()?, notes.tab.clone()?))
    }

    fn on(&self, session: Arc<Session>, tab: Arc<Tab>) -> PageCall {
        let actor = Actor { session: session.clone(), tab, supervisor: Arc::new(self.clone()) };
        PageCall { call: SessionCall { call: self.clone(), session }, actor }
    }
}

impl SessionCall {
    pub fn session(&self) -> Arc<Session> {
        self.session.clone()
    }

    pub fn spend(&self, spend: Spend) -> Result<()> {
        self.session.budgets.lock().spend(spend, std::time::Instant::now())
    }
}

impl PageCall {
    pub fn tab(&self) -> Arc<Tab> {
        self.actor.tab.clone()
    }

    pub fn actor(&self) -> &Actor {
        &self.actor
    }

    /// A nested call may have moved on to another page, or replaced one that hung.
    pub fn current(&self) -> Self {
        self.page().unwrap_or_else(|| self.clone())
    }

    pub async fn read(&self) -> Result<Arc<Reading>> {
        self.actor.read().await
    }

    pub async fn locate(&self, location: &Location, purpose: Purpose) -> Result<Element> {
        self.actor.locate(location, purpose).await
    }

    pub async fn scope(&self, location: Option<&Location>) -> Result<(Arc<Reading>, Option<NodeIx>)> {
        self.actor.scope(location).await
    }
}

impl Deref for SessionCall {
    type Target = Call;

    fn deref(&self) -> &Call {
        &self.call
    }
}

impl Deref for PageCall {
    type Target = SessionCall;

    fn deref(&self) -> &SessionCall {
        &self.call
    }
}

impl std::borrow::Borrow<Call> for PageCall {
    fn borrow(&self) -> &Call {
        self
    }
}
