//! A session's ledger, and the writes that it holds in the browser.

use std::collections::VecDeque;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use tokio::sync::watch;
use url::Url;

use crate::browser::{Message, Request, Route};
use crate::policy::writes::{Ledger, Write};
use crate::session::cause::{Cause, LedgerEntry};
use crate::session::tab::Tab;

#[derive(Default)]
pub struct Writes {
    pub(in crate::session) ledger: Mutex<Ledger<Hold>>,
    /// Fires when a write begins or ceases to wait for a person, or for a call to ask about it.
    pub(in crate::session) changes: watch::Sender<()>,
    /// Those that were allowed, until their server answers.
    pub(in crate::session) under_way: Mutex<VecDeque<(Arc<Write>, Arc<LedgerEntry>)>>,
    /// For each origin, the page that last had input and the call that gave it. The newest is last.
    pub(in crate::session) touched: Mutex<Vec<(Url, Arc<Cause>)>>,
    /// Whether a task puts the waiting ones on the control page.
    pub has_poster: AtomicBool,
}

/// A write in the browser, which is stopped if this is dropped.
pub(in crate::session) struct Hold {
    pub held: Held,
    /// `None` for a worker's request, or one that outlived its page.
    pub tab: Option<Arc<Tab>>,
    pub cause: Option<Arc<Cause>>,
    /// Lives while a call asks about it.
    pub claim: Weak<()>,
}

pub(in crate::session) enum Held {
    Request(Route),
    Message(Message),
}

impl Hold {
    pub fn request(&self) -> Option<&Arc<Request>> {
        if let Held::Request(route) = &self.held { Some(&route.request) } else { None }
    }

    pub fn is_on(&self, tab: &Tab) -> bool {
        self.tab.as_ref().is_some_and(|own| own.page.id() == tab.page.id())
    }
}
