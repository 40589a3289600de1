//! Whose each tab of an attached browser is, which tabs no tool may see, and how a tab is lent and taken back.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Weak};
use std::time::Duration;

use parking_lot::Mutex;
use serde::Serialize;
use tokio::sync::watch;
use url::Url;

use super::{Host, Session, Tab};
use crate::browser::ConnectionMode;
use crate::config::UserTabs;
use crate::error::{Code, Error, Reason, Result};
use crate::policy::Permit;

const TARGET_WAIT: Duration = Duration::from_secs(2);
/// For the calls that a Take back ends to abort the requests that they hold.
const WRITERS_WAIT: Duration = Duration::from_secs(2);

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Owner {
    /// Every tab of a launched or remote browser, and those that the agent opened in the person's.
    Agent,
    Person,
    /// The person's, handed over until they take it back.
    Lent,
    /// Opened by, or lent to, another client of this server.
    OtherClient,
}

/// The tabs that sessions have opened or borrowed, by the names that their browser has for them.
#[derive(Default)]
pub(super) struct Holdings {
    last_id: AtomicU64,
    list: Mutex<Vec<Holding>>,
}

struct Holding {
    id: u64,
    target: String,
    session: Weak<Session>,
    tab: Weak<Tab>,
}

impl Holding {
    fn live(&self) -> Option<(Arc<Session>, Arc<Tab>)> {
        let (session, tab) = (self.session.upgrade()?, self.tab.upgrade()?);
        let holds = session.context.loss().or(tab.page.loss()).is_none() && tab.owner() != Owner::Person;
        holds.then_some((session, tab))
    }
}

pub struct Loan {
    pub id: u64,
    pub tab: Arc<Tab>,
}

/// Lives as long as a call that writes to its tab.
pub struct Writing(watch::Sender<usize>);

impl Drop for Writing {
    fn drop(&mut self) {
        self.0.send_modify(|writers| *writers -= 1);
    }
}

impl Host {
    pub fn loans(&self) -> Vec<Loan> {
        let loan = |holding: &Holding| holding.live().map(|(_, tab)| Loan { id: holding.id, tab });
        self.holdings.list.lock().iter().filter_map(loan).filter(|loan| loan.tab.owner() == Owner::Lent).collect()
    }
}

impl Tab {
    /// As far as its own session knows; see [`Session::owner_of`].
    pub fn owner(&self) -> Owner {
        *self.owner.borrow()
    }

    pub fn begin_writing(&self) -> Writing {
        self.writers.send_modify(|writers| *writers += 1);
        Writing(self.writers.clone())
    }

    /// Whether what the page does now may be the agent's doing.
    pub fn is_driven(&self) -> bool {
        self.owner() == Owner::Agent || *self.writers.borrow() > 0
    }

    /// Whether its requests are subject to the session's rules.
    pub(super) fn is_governed(&self) -> bool {
        self.owner() == Owner::Lent || self.is_driven()
    }

    /// Ends when a lent tab is the person's again.
    pub async fn taken_back(&self) {
        self.owner.subscribe().wait_for(|owner| *owner == Owner::Person).await.ok();
    }

    /// Ends the loan, and with it the calls that are writing.
    pub async fn give_back(&self) {
        self.owner.send_replace(Owner::Person);
        self.armed.lock().take();
        // A request that is still held when routing ends would be sent.
        let mut writers = self.writers.subscribe();
        tokio::time::timeout(WRITERS_WAIT, async { writers.wait_for(|writers| *writers == 0).await.is_ok() })
            .await
            .ok();
        let page = self.page.clone();
        // It goes on behind a dialog.
        tokio::time::timeout(WRITERS_WAIT, tokio::spawn(async move { page.remove_instrumentation().await })).await.ok();
    }
}

impl Session {
    pub fn is_attached(&self) -> bool {
        self.context.connection_mode() == ConnectionMode::Attached
    }

    pub fn may_write_persons_tabs(&self) -> bool {
        self.host.settings.user_tabs == UserTabs::Writable && !self.spares_persons_tabs.load(Ordering::Relaxed)
    }

    pub async fn owner_of(&self, tab: &Tab) -> Owner {
        if tab.owner() != Owner::Person {
            return tab.owner();
        }
        let is_others = |holding: &&Holding| holding.live().is_some_and(|(session, _)| !std::ptr::eq(&*session, self));
        let taken: Vec<String> =
            self.host.holdings.list.lock().iter().filter(is_others).map(|holding| holding.target.clone()).collect();
        if taken.is_empty() {
            return Owner::Person;
        }
        match tokio::time::timeout(TARGET_WAIT, tab.page.target()).await {
            Ok(Ok(target)) if taken.iter().any(|other| other == target) => Owner::OtherClient,
            _ => Owner::Person,
        }
    }

    /// The control page, the browser's and its extensions' own pages, and denied origins do not exist for tools.
    /// An agent's tab at a refused address stays in sight, to be blanked.
    pub fn is_off_limits(&self, tab: &Tab) -> bool {
        self.is_attached()
            && match tab.owner() {
                Owner::Agent => is_browsers_own(&tab.url()),
                _ => self.is_off_limits_address(&tab.url()),
            }
    }

    pub(super) fn is_off_limits_address(&self, url: &Url) -> bool {
        is_browsers_own(url)
            || self
                .reach
                .check_url(url)
                .is_err_and(|error| [Reason::OwnPort, Reason::DeniedOrigin].into_iter().any(|reason| error.is(reason)))
    }

    /// The person has agreed. The tab's own site opens with it, or a page on a private host could not work.
    pub async fn borrow(self: &Arc<Self>, tab: &Arc<Tab>, permit: &Permit) -> Result<()> {
        self.reach.open(&tab.url(), permit);
        tab.page.forget_persons_input();
        let outcome = self.hold(tab, Owner::Lent).await;
        if outcome.is_err() {
            tab.give_back().await;
        }
        outcome
    }

    /// Makes a tab of the person's browser the agent's to write.
    pub(super) async fn hold(self: &Arc<Self>, tab: &Arc<Tab>, owner: Owner) -> Result<()> {
        let target = tab.page.target().await?.to_owned();
        {
            let Holdings { last_id, list } = &self.host.holdings;
            let mut list = list.lock();
            list.retain(|holding| holding.live().is_some());
            if list.iter().any(|holding| holding.target == target && holding.tab.as_ptr() != Arc::as_ptr(tab)) {
                return Err(Tab::not_yours(&tab.name, "borrowing it", Owner::OtherClient));
            }
            list.retain(|holding| holding.target != target);
            tab.owner.send_replace(owner);
            let id = last_id.fetch_add(1, Ordering::Relaxed) + 1;
            list.push(Holding { id, target, session: Arc::downgrade(self), tab: Arc::downgrade(tab) });
        }
        tab.unless_dialog(tab.page.instrument()).await
    }

    /// Why a load of this address failed, if the proxy or the routing that stands in for it was the cause.
    pub fn failure_for(&self, url: &Url) -> Option<Error> {
        if self.rules.lock().blocks_page(url) {
            let blocked = Error::new(Code::NavigationBlocked, "A rule from set_routing blocks that address.");
            return Some(blocked.because(Reason::RoutingRule).hint(r#"set_routing(action="clear")"#));
        }
        match self.context.connection_mode() {
            ConnectionMode::Launched => self.proxy.failure_for(url),
            ConnectionMode::Remote | ConnectionMode::Attached => self.reach.check_url(url).err(),
        }
    }
}

/// Settings, extensions, developer tools and the like.
fn is_browsers_own(url: &Url) -> bool {
    !matches!(url.scheme(), "http" | "https" | "about" | "file" | "data" | "blob" | "chrome-error")
}
