//! The sessions and tabs of all clients, as the control page names them.

use std::sync::Arc;

use crate::browser::PageId;
use crate::policy::Consent;
use crate::session::host::Host;
use crate::session::session::Session;
use crate::session::tab::Tab;
use crate::session::tab::owner::Owner;

impl Host {
    /// Of every open session, oldest first.
    pub(crate) fn tabs(&self) -> Vec<(Arc<Session>, Arc<Tab>)> {
        let sessions = self.stage.sessions.lock().clone();
        let sessions = sessions.iter().filter_map(|session| session.upgrade()?.downcast::<Session>().ok());
        let tabs = |session: Arc<Session>| session.tabs().into_iter().map(move |tab| (session.clone(), tab));
        sessions.filter(|session| session.context.loss().is_none()).flat_map(tabs).collect()
    }

    pub(crate) fn tab(&self, page: PageId) -> Option<(Arc<Session>, Arc<Tab>)> {
        self.tabs().into_iter().find(|(_, tab)| tab.page.id() == page)
    }

    /// Not the person's own, which they can see where they are.
    pub(crate) fn agents_tabs(&self) -> Vec<(Arc<Session>, Arc<Tab>)> {
        self.tabs().into_iter().filter(|(_, tab)| tab.owner() != Owner::Person).collect()
    }

    pub(crate) fn note_use(&self, tab: &Tab) {
        if tab.owner() != Owner::Person {
            *self.stage.last_used.lock() = Some(tab.page.id());
        }
    }

    pub(crate) fn last_used(&self) -> Option<PageId> {
        *self.stage.last_used.lock()
    }

    /// Each with its name.
    pub(crate) fn consents(&self) -> Vec<(String, Arc<Consent>)> {
        let clients = self.stage.clients.lock();
        clients.iter().filter_map(|(name, consent)| Some((name.clone(), consent.upgrade()?))).collect()
    }
}

impl Session {
    /// `agent 2 · s1`. Each client has its own `s1`, and a handle may end in a secret tag.
    pub(crate) fn label(&self) -> String {
        format!("{} · {}", self.client_label, self.name.trim_end_matches(&self.handle_suffix))
    }

    pub(crate) fn label_of<'t>(&self, tab: &'t Tab) -> &'t str {
        tab.name.trim_end_matches(&self.handle_suffix)
    }
}
