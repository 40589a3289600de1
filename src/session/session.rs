//! One browser context with its proxy, its budgets and its tabs.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};
use std::time::Instant;

use parking_lot::Mutex;

use super::secrets::Harvest;
use super::watch::Watchers;
use super::{Client, Host, Owner, Tab, events, idle};
use crate::browser::{ConnectionMode, Context, ContextOptions, Page, PageId, StorageState, Viewport};
use crate::config::{Lane, Pack, Settings};
use crate::egress::Proxy;
use crate::error::{Code, Error, Reason, Result};
use crate::policy::{Budgets, LoopDetector, OwnPort, Reach};
use crate::refs::Counters;

const MAX_TABS: usize = 50;
/// Closed tabs are remembered so that a late call learns what became of its page.
const MAX_LOST_TABS: usize = 16;

#[derive(Debug, Clone)]
pub struct SessionOptions {
    pub lane: Lane,
    pub headed: bool,
    pub device: Option<String>,
    pub viewport: Option<Viewport>,
    pub locale: Option<String>,
    pub timezone: Option<String>,
    pub storage_state: Option<StorageState>,
}

impl SessionOptions {
    pub fn from_settings(settings: &Settings) -> Self {
        Self {
            lane: settings.lane,
            headed: !settings.headless,
            device: None,
            viewport: settings.viewport_size.map(|(width, height)| Viewport { width, height }),
            locale: None,
            timezone: None,
            storage_state: None,
        }
    }
}

pub struct Session {
    pub name: String,
    pub host: Arc<Host>,
    pub options: SessionOptions,
    pub context: Context,
    pub reach: Arc<Reach>,
    pub proxy: Proxy,
    pub budgets: Mutex<Budgets>,
    pub loops: Mutex<LoopDetector>,
    pub traffic: Mutex<super::Traffic>,
    pub console: Mutex<super::Console>,
    pub rules: Mutex<super::Rules>,
    pub(super) offers: Arc<Mutex<super::offers::Offers>>,
    pub tape: super::tape::Tape,
    pub(super) watchers: Watchers,
    pub(super) harvest: Harvest,
    /// How many calls are using it.
    pub(super) users: tokio::sync::watch::Sender<usize>,
    /// The current one is last.
    tabs: Mutex<Vec<Arc<Tab>>>,
    routing: tokio::sync::OnceCell<()>,
    /// A page that reached the debugging endpoint could list and close the browser's tabs.
    _endpoint: Option<OwnPort>,
    note_given: AtomicBool,
    pages_opened: Arc<AtomicU32>,
    handle_suffix: String,
    pub(super) spares_persons_tabs: Arc<AtomicBool>,
    pub(super) upstream: tokio::sync::OnceCell<Arc<super::Upstream>>,
    ref_counters: Arc<Counters>,
    pub(super) read_tokens: AtomicU32,
}

impl Session {
    pub(super) async fn open(
        client: &Client,
        name: impl FnOnce() -> String,
        options: SessionOptions,
    ) -> Result<Arc<Self>> {
        let host = client.host.clone();
        let settings = &host.settings;
        let reach = Arc::new(Reach::new(settings, host.own_ports.clone()));
        let proxy = Proxy::start(reach.clone(), settings.proxy.clone())?;
        let SessionOptions { lane, headed, device, viewport, locale, timezone, storage_state } = options.clone();
        let accept_downloads = settings.allow_acting
            && (settings.packs.contains(&Pack::Files) || settings.packs.contains(&Pack::Playwright));
        let wanted = ContextOptions {
            lane,
            headed,
            proxy: proxy.address(),
            viewport,
            device,
            locale,
            timezone,
            storage_state,
            accept_downloads,
            vault: host.vault.clone(),
        };
        let (context, mut events) = host.browsers.new_context(wanted).await?;
        let session = Arc::new(Self {
            name: name(),
            _endpoint: context.endpoint().map(|address| host.own_ports.claim(address)),
            options,
            context,
            reach,
            proxy,
            budgets: Mutex::new(Budgets::new(settings.limits, Instant::now())),
            loops: Mutex::new(LoopDetector::new(settings.limits)),
            traffic: Mutex::default(),
            console: Mutex::default(),
            rules: Mutex::default(),
            offers: Arc::default(),
            tape: Default::default(),
            watchers: Watchers::default(),
            harvest: Harvest::default(),
            users: Default::default(),
            tabs: Mutex::default(),
            routing: tokio::sync::OnceCell::new(),
            note_given: AtomicBool::default(),
            pages_opened: client.pages_opened.clone(),
            handle_suffix: client.handle_suffix.clone(),
            spares_persons_tabs: client.spares_persons_tabs.clone(),
            upstream: Default::default(),
            ref_counters: Arc::default(),
            read_tokens: AtomicU32::default(),
            host,
        });
        // The tabs that were open already are known before the first call looks for them.
        while let Ok(event) = events.try_recv() {
            session.apply(event);
        }
        tokio::spawn(events::run(Arc::downgrade(&session), events));
        if session.context.connection_mode() == ConnectionMode::Remote {
            session.ensure_routing().await?;
        }
        if let Some(limit) = client.host.settings.limits.idle_close {
            tokio::spawn(idle::close_when_idle(Arc::downgrade(&session), session.users.subscribe(), limit));
        }
        Ok(session)
    }

    /// The open tabs, oldest first.
    pub fn tabs(&self) -> Vec<Arc<Tab>> {
        let mut tabs: Vec<_> = self.tabs.lock().iter().filter(|tab| tab.page.loss().is_none()).cloned().collect();
        tabs.retain(|tab| !self.is_off_limits(tab));
        tabs.sort_by_key(|tab| tab.number);
        tabs
    }

    pub fn tab_named(&self, name: &str) -> Option<Arc<Tab>> {
        self.tabs.lock().iter().find(|tab| tab.name.eq_ignore_ascii_case(name) && !self.is_off_limits(tab)).cloned()
    }

    /// The person's tabs do not count.
    pub fn is_full(&self) -> bool {
        self.tabs().iter().filter(|tab| tab.owner() == Owner::Agent).count() >= MAX_TABS
    }

    fn can_be_current(&self, tab: &Tab) -> bool {
        (tab.owner() == Owner::Agent || tab.was_selected.load(Ordering::Relaxed)) && !self.is_off_limits(tab)
    }

    pub fn tab_of(&self, page: PageId) -> Option<Arc<Tab>> {
        self.tabs.lock().iter().find(|tab| tab.page.id() == page).cloned()
    }

    /// If the current tab was lost, says so once; the next call gets the tab used before it, if there is one.
    pub fn current_tab(&self) -> Result<Arc<Tab>> {
        let mut tabs = self.tabs.lock();
        let none_open = || match self.is_attached() {
            true => {
                Error::new(Code::NotFound, "No tab is selected. Name a `page`, or navigate to open one of your own.")
                    .hint(r#"manage_tabs(action="list")"#)
            }
            false => Error::new(Code::NotFound, "No page is open.").hint(r#"navigate(url="https://example.com")"#),
        };
        let tab = tabs.iter().rfind(|tab| self.can_be_current(tab)).cloned().ok_or_else(none_open)?;
        let Some(loss) = tab.page.loss() else { return Ok(tab) };
        tabs.sort_by_key(|tab| tab.page.loss().is_none());
        Err(loss.into())
    }

    pub fn is_current(&self, tab: &Arc<Tab>) -> bool {
        self.tabs.lock().iter().rfind(|tab| self.can_be_current(tab)).is_some_and(|last| Arc::ptr_eq(last, tab))
    }

    pub fn make_current(&self, tab: &Arc<Tab>) {
        tab.was_selected.store(true, Ordering::Relaxed);
        self.tabs.lock().sort_by_key(|other| Arc::ptr_eq(other, tab));
    }

    pub async fn open_tab(self: &Arc<Self>) -> Result<Arc<Tab>> {
        let tab = self.open_background_tab().await?;
        self.make_current(&tab);
        Ok(tab)
    }

    /// Like [`Self::open_tab`], but the current tab stays so.
    pub async fn open_background_tab(self: &Arc<Self>) -> Result<Arc<Tab>> {
        if self.is_full() {
            let message = format!("{MAX_TABS} tabs are open in this session, which is the limit.");
            return Err(Error::new(Code::BudgetExhausted, message).hint(r#"manage_tabs(action="close")"#));
        }
        let _in_use = self.in_use();
        let tab = self.adopt(self.context.new_page().await?, None);
        if self.is_attached() {
            self.hold(&tab, Owner::Agent).await?;
        }
        Ok(tab)
    }

    pub async fn close_tab(&self, tab: &Arc<Tab>) -> Result<()> {
        if self.is_attached()
            && self.tabs.lock().iter().all(|other| Arc::ptr_eq(other, tab) || other.page.loss().is_some())
        {
            let message = "That is the last tab of the person's browser, which would exit with it.";
            return Err(Error::new(Code::Conflict, message)
                .because(Reason::LastTab)
                .hint(r#"navigate(url="about:blank")"#));
        }
        self.tabs.lock().retain(|other| !Arc::ptr_eq(other, tab));
        tab.page.close().await
    }

    /// Closes a tab's page, and gives its handle and its place to a blank one.
    pub async fn replace_tab(self: &Arc<Self>, old: &Arc<Tab>) -> Result<Arc<Tab>> {
        let page = self.context.new_page().await?;
        let fresh =
            Arc::new(Tab::new(old.number, &self.handle_suffix, page, None, Owner::Agent, self.ref_counters.clone()));
        {
            let mut tabs = self.tabs.lock();
            // The page's event may have registered it under a new handle.
            tabs.retain(|tab| tab.page.id() != fresh.page.id());
            tabs.iter_mut().filter(|tab| Arc::ptr_eq(tab, old)).for_each(|tab| *tab = fresh.clone());
        }
        old.page.close().await.ok();
        if self.is_attached() {
            self.hold(&fresh, Owner::Agent).await?;
        }
        Ok(fresh)
    }

    /// Registers a page, once, whether its event or the call that opened it comes first. It does not become current.
    pub(super) fn adopt(&self, page: Page, opener: Option<PageId>) -> Arc<Tab> {
        let mut tabs = self.tabs.lock();
        if let Some(known) = tabs.iter().find(|tab| tab.page.id() == page.id()) {
            return known.clone();
        }
        if tabs.iter().filter(|tab| tab.page.loss().is_some()).count() > MAX_LOST_TABS {
            tabs.retain(|tab| tab.page.loss().is_none());
        }
        let number = self.pages_opened.fetch_add(1, Ordering::Relaxed) + 1;
        let owner = if self.is_attached() { Owner::Person } else { Owner::Agent };
        let tab = Arc::new(Tab::new(number, &self.handle_suffix, page, opener, owner, self.ref_counters.clone()));
        tabs.insert(0, tab.clone());
        tab
    }

    /// Says, once, why the browser is not the one that the lane first asks for.
    pub fn take_note(&self) -> Option<String> {
        self.context.browser().note.clone().filter(|_| !self.note_given.swap(true, Ordering::Relaxed))
    }

    /// Routing slows page loads and turns the cache off, so it starts only when something needs to hold a request.
    pub async fn ensure_routing(&self) -> Result<()> {
        self.routing.get_or_try_init(|| self.context.set_routing(true)).await.copied()
    }
}
