//! Whoever acts on one tab, and the supervisor that they answer to.

use std::sync::Arc;
use std::time::Instant;

use futures::future::BoxFuture;

use super::Intent;
use crate::browser::Page;
use crate::config::Settings;
use crate::error::Result;
use crate::policy::{Permit, Request, Spend, Vault};
use crate::refs::Anchor;
use crate::session::{Cause, Reading, Session, Tab};

/// What acting needs of the call that it is a part of: consent, and a place in the audit.
pub trait Supervisor: Send + Sync {
    /// While a person is asked the page is unlocked, so whatever was read before must be checked again.
    fn authorise(&self, intent: Intent) -> BoxFuture<'_, Result<Arc<Permit>>>;

    /// Whether authorising this would put a question to a person.
    fn would_ask(&self, request: &Request) -> bool;

    fn cause(&self) -> &Arc<Cause>;

    fn note(&self, note: Note);

    fn showing(&self) -> Showing;

    /// What a read's header and fence cost.
    fn envelope(&self) -> usize;
}

/// For the audit, and for a workflow that is saved from it.
pub enum Note<'a> {
    /// `came_later` says that the element was not on the page until something was done there.
    Target { anchor: Anchor, came_later: bool },
    /// A value was taken for the option with this label.
    Completion { value: &'a str, label: &'a str },
    /// What is typed must stay out of it.
    Secret,
}

/// How much of the page an action's result shows.
#[derive(Clone, Copy, PartialEq)]
pub enum Showing {
    Changes,
    /// A page that is new, within this many tokens.
    Page(usize),
    /// A batch's step. The batch shows the changes once, at its end.
    Messages,
}

/// Cheap to clone.
#[derive(Clone)]
pub struct Actor {
    pub session: Arc<Session>,
    pub tab: Arc<Tab>,
    pub supervisor: Arc<dyn Supervisor>,
}

impl Actor {
    pub fn page(&self) -> &Page {
        &self.tab.page
    }

    pub fn settings(&self) -> &Settings {
        &self.session.host.settings
    }

    pub fn cause(&self) -> &Arc<Cause> {
        self.supervisor.cause()
    }

    /// Whether a person has agreed to something of tier 2 in this call, which a repeat must not do again.
    pub fn has_spent_yes(&self) -> bool {
        self.session.consent.has_grave_yes(self.cause().id)
    }

    pub fn vault(&self) -> &Vault {
        &self.session.host.vault
    }

    pub async fn read(&self) -> Result<Arc<Reading>> {
        self.session.read(&self.tab).await
    }

    pub fn spend(&self, spend: Spend) -> Result<()> {
        self.session.budgets.lock().spend(spend, Instant::now())
    }

    /// Refuses an action that keeps meeting the same state.
    pub(super) fn check_for_loop(&self, state: impl std::hash::Hash) -> Result<()> {
        self.session.loops.lock().observe((self.cause().fingerprint, &self.tab.name), state)
    }
}
