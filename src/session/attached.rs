//! What is special about a session in the person's own browser: whose each tab is, which tabs no tool may see, and
//! how a tab is lent and taken back. The rest of `session` asks here, and never tests the mode for it.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use tokio::sync::watch;
use url::Url;

use super::client::Client;
use super::host::Host;
use super::session::Session;
use super::state::holdings::{Holding, Holdings};
use super::tab::Tab;
use super::tab::owner::Owner;
use crate::browser::{ConnectionMode, Event, Page, PageId};
use crate::config::{Lane, UserTabs};
use crate::error::{Code, Error, Reason, Result};
use crate::policy::Permit;

const STORAGE_WAIT: Duration = Duration::from_secs(2);
const TARGET_WAIT: Duration = Duration::from_secs(2);
/// For the calls that a Take back ends to abort the requests that they hold.
const WRITERS_WAIT: Duration = Duration::from_secs(2);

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
    pub(crate) fn loans(&self) -> Vec<Loan> {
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

    /// Ends the loan, and with it the calls that are writing. A shared tab is then out of reach altogether.
    pub async fn give_back(&self) {
        let is_shared = self.page.is_shared();
        self.is_unshared.store(is_shared, Ordering::Relaxed);
        self.end_loan().await;
        if is_shared {
            self.page.unshare().await;
        }
    }

    /// To us, a tab that is taken back in the extension has closed. That ends the calls that are writing.
    pub(super) fn note_closed(&self) {
        if self.page.is_shared() && self.owner() == Owner::Lent {
            self.owner.send_replace(Owner::Person);
        }
    }

    async fn end_loan(&self) {
        self.owner.send_replace(Owner::Person);
        self.armed.lock().take();
        // A request that is still held when routing ends would be sent.
        let mut writers = self.writers.subscribe();
        tokio::time::timeout(WRITERS_WAIT, async { writers.wait_for(|writers| *writers == 0).await.is_ok() })
            .await
            .ok();
        self.document().cause = None;
        self.stop_writes.get().inspect(|stop| stop(self));
        let page = self.page.clone();
        // It goes on behind a dialog.
        tokio::time::timeout(WRITERS_WAIT, tokio::spawn(async move { page.remove_instrumentation().await })).await.ok();
    }
}

impl Session {
    pub fn is_attached(&self) -> bool {
        self.context.connection_mode() == ConnectionMode::Attached
    }

    /// Through the extension, the only tabs of the person's that are seen are those that they lent by sharing them.
    pub fn may_write_persons_tabs(&self) -> bool {
        let settings = &self.host.settings;
        (settings.user_tabs == UserTabs::Writable || settings.extension)
            && !self.spares_persons_tabs.load(Ordering::Relaxed)
    }

    pub async fn owner_of(&self, tab: &Tab) -> Owner {
        if tab.owner() != Owner::Person {
            return tab.owner();
        }
        let is_others =
            |holding: &&Holding| holding.live().is_some_and(|(context, _)| !Arc::ptr_eq(&context, &self.lifetime));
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
    /// An agent's tab at a refused address stays visible, to be blanked.
    pub fn is_off_limits(&self, tab: &Tab) -> bool {
        self.is_attached()
            && match tab.owner() {
                _ if tab.is_unshared.load(Ordering::Relaxed) => true,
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
        let session = Arc::downgrade(self);
        tab.stop_writes
            .get_or_init(|| Box::new(move |tab| session.upgrade().iter().for_each(|it| it.withdraw_writes_of(tab))));
        let outcome = self.hold(tab, Owner::Lent).await;
        if outcome.is_err() {
            tab.end_loan().await;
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
            list.push(Holding { id, target, context: Arc::downgrade(&self.lifetime), tab: Arc::downgrade(tab) });
        }
        tab.unless_dialog(tab.page.instrument()).await
    }
}

/// Steps of opening, using and closing tabs that differ in the person's browser.
impl Session {
    /// Whose a page is until a call or its opener claims it.
    pub(super) fn first_owner(&self) -> Owner {
        if self.is_attached() { Owner::Person } else { Owner::Agent }
    }

    pub(super) fn no_current_tab(&self) -> Error {
        if !self.is_attached() {
            return Error::new(Code::NotFound, "No page is open.").hint(r#"navigate(url="https://example.com")"#);
        }
        Error::new(Code::NotFound, "No tab is selected. Name a `page`, or navigate to open one of your own.")
            .hint(r#"manage_tabs(action="list")"#)
    }

    /// For a tab that a call opened.
    pub(super) async fn make_own(self: &Arc<Self>, tab: &Arc<Tab>) -> Result<()> {
        if self.is_attached() { self.hold(tab, Owner::Agent).await } else { Ok(()) }
    }

    pub(super) fn is_persons_page(&self, opener: Option<PageId>) -> bool {
        self.is_attached() && !opener.and_then(|opener| self.tab_of(opener)).is_some_and(|tab| tab.is_driven())
    }

    pub(super) fn adopt_persons_page(&self, page: Page, opener: Option<PageId>) {
        let tab = self.adopt(page.clone(), opener);
        if page.is_shared() && opener.is_some() {
            // The person opened it from a shared tab, which does not share it.
            tab.is_unshared.store(true, Ordering::Relaxed);
            tokio::spawn(async move { page.unshare().await });
        } else if self.may_write_persons_tabs() {
            tokio::spawn(async move { page.watch_input().await });
        }
    }

    /// A popup that the agent's doing opened is the agent's, and closes with the session.
    pub(super) fn keep_popup(self: &Arc<Self>, tab: &Arc<Tab>) {
        if self.is_attached() {
            tab.owner.send_replace(Owner::Agent);
            self.context.keep(&tab.page);
            let (session, tab) = (self.clone(), tab.clone());
            tokio::spawn(async move { session.hold(&tab, Owner::Agent).await });
        }
    }

    pub(super) fn spare_last_tab(&self, tab: &Arc<Tab>) -> Result<()> {
        if self.is_attached()
            && !tab.page.is_shared()
            && self.tabs.lock().iter().all(|other| Arc::ptr_eq(other, tab) || other.page.loss().is_some())
        {
            let message = "That is the last tab of the person's browser, which would exit with it.";
            return Err(Error::new(Code::Conflict, message)
                .because(Reason::LastTab)
                .hint(r#"navigate(url="about:blank")"#));
        }
        Ok(())
    }

    /// What happens in a tab that is off limits, or between the control page and an extension, is not recorded.
    pub(super) fn is_private(&self, event: &Event) -> bool {
        if !self.is_attached() {
            return false;
        }
        let (page, address) = match event {
            Event::Request(request) => (request.page, Some(&request.url)),
            Event::Response(response) => (response.request.page, Some(&response.request.url)),
            Event::Console(message) => (message.page, Some(&message.url)),
            Event::PageError(error) => (Some(error.page), None),
            _ => return false,
        };
        let tab = page.and_then(|page| self.tab_of(page));
        let url = address.and_then(|address| address.parse().ok());
        tab.as_ref().is_some_and(|tab| self.is_off_limits(tab))
            || !tab.is_some_and(|tab| tab.is_governed()) && url.is_some_and(|url| self.is_off_limits_address(&url))
    }

    /// A person's browser runs no hooks of ours, and the title or address of a tab that was never read may hold a token.
    pub(super) async fn vault_unhooked_tabs(&self) {
        let tabs = if self.is_attached() { self.tabs() } else { Vec::new() };
        let has_moved = |tab: &&Arc<Tab>| tab.vaulted_at.lock().replace(tab.page.url()) != Some(tab.page.url());
        let asking = tabs.iter().filter(has_moved).map(|tab| tab.unless_dialog(tab.page.vault_storage()));
        drop(tokio::time::timeout(STORAGE_WAIT, futures::future::join_all(asking)).await);
    }

    /// Makes a tab that upstream opened the agent's own.
    pub async fn claim(self: &Arc<Self>, tab: &Arc<Tab>) -> Result<()> {
        if self.is_attached() {
            self.hold(tab, Owner::Agent).await?;
            self.show_tabs();
        }
        Ok(())
    }

    pub(super) fn show_tabs(&self) {
        if let Some(upstream) = self.upstream.get().filter(|_| self.is_attached()) {
            let (seen, own): (Vec<_>, Vec<_>) = self.tabs().into_iter().partition(|tab| tab.owner() == Owner::Person);
            let pages = |tabs: Vec<Arc<Tab>>| tabs.iter().map(|tab| tab.page.clone()).collect::<Vec<_>>();
            upstream.client.keep_to(&pages(own), &pages(seen));
        }
    }
}

impl Client {
    pub(super) fn refuse_second_attachment(&self, lane: Lane) -> Result<()> {
        if lane == Lane::Attach && self.sessions().iter().any(|session| session.is_attached()) {
            let message = "A session in the person's browser is open already.";
            return Err(Error::new(Code::Conflict, message).hint(r#"manage_tabs(action="list")"#));
        }
        Ok(())
    }
}

/// Settings, extensions, developer tools and the like.
fn is_browsers_own(url: &Url) -> bool {
    !matches!(url.scheme(), "http" | "https" | "about" | "file" | "data" | "blob" | "chrome-error")
}
