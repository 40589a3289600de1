//! One browser context with its proxy, its budgets and its tabs.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};
use std::sync::{Arc, Weak};

use parking_lot::Mutex;

use super::host::Host;
use super::state::console::Console;
use super::state::harvest::Harvest;
use super::state::held_writes::Writes;
use super::state::offers::Offers;
use super::state::problems::Problems;
use super::state::recording::RecordReplay;
use super::state::rules::Rules;
use super::state::traffic::Traffic;
use super::tab::Tab;
use super::tab::happenings::Watchers;
use super::tab::owner::Owner;
use crate::browser::{Context, Page, PageId, Point, StorageState, UpstreamClient, Viewport};
use crate::config::{Lane, Settings};
use crate::egress::Proxy;
use crate::error::{Code, Error, Result};
use crate::policy::{Budgets, Consent, LoopDetector, OwnPort, Reach};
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
    /// With one, the session neither starts from `STORAGE_STATE` and `PROFILE`, nor is saved to that profile.
    pub storage_state: Option<StorageState>,
}

impl SessionOptions {
    pub fn from_settings(settings: &Settings) -> Self {
        Self {
            lane: settings.lane,
            headed: !settings.headless,
            device: settings.device.clone(),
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
    /// Whether `STORAGE_STATE` and `PROFILE` apply to it.
    pub(crate) uses_profile: bool,
    pub context: Context,
    /// Lives as long as the session, so that the host can track it without keeping it open.
    pub(super) lifetime: Arc<Context>,
    pub reach: Arc<Reach>,
    pub proxy: Proxy,
    pub budgets: Mutex<Budgets>,
    pub loops: Mutex<LoopDetector>,
    pub traffic: Mutex<Traffic>,
    pub console: Mutex<Console>,
    pub(crate) problems: Mutex<Problems>,
    pub rules: Mutex<Rules>,
    pub(super) offers: Arc<Mutex<Offers>>,
    pub recording: RecordReplay,
    pub(super) watchers: Watchers,
    pub(super) harvest: Harvest,
    /// How many calls are using it.
    pub(super) users: tokio::sync::watch::Sender<usize>,
    /// The current one is last.
    pub(super) tabs: Mutex<Vec<Arc<Tab>>>,
    /// The CORS preflights that were granted.
    pub(super) preflights: Mutex<HashSet<String>>,
    pub(crate) consent: Arc<Consent>,
    pub(crate) writes: Writes,
    pub(super) routing: tokio::sync::OnceCell<()>,
    pub(super) bypasses_cache: AtomicBool,
    /// A page that reached the debugging endpoint could list and close the browser's tabs.
    pub(super) _endpoint: Option<OwnPort>,
    pub(super) note_given: AtomicBool,
    /// No agent uses it, so every dialog is the person's to answer.
    pub(super) is_left_to_person: AtomicBool,
    pub(super) pages_opened: Arc<AtomicU32>,
    pub(super) handle_suffix: String,
    pub(super) client_label: String,
    pub(super) spares_persons_tabs: Arc<AtomicBool>,
    pub(super) upstream: tokio::sync::OnceCell<Arc<Upstream>>,
    pub(super) ref_counters: Arc<Counters>,
    pub(super) read_tokens: AtomicU32,
}

/// What a session keeps between calls of Playwright MCP's tools. It shares this with the sessions
/// that `browser_tabs` opened from it as isolated contexts.
pub struct Upstream {
    pub client: UpstreamClient,
    pub isolated: Mutex<HashMap<String, Weak<Session>>>,
    /// Where a call asked for a file that upstream has yet to write.
    pub wanted: Mutex<HashMap<PathBuf, String>>,
    /// The copy of each log that upstream still appends to.
    pub logs: Mutex<HashMap<PathBuf, PathBuf>>,
    pub pointer: Mutex<Point>,
}

impl Session {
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
        let tab = tabs.iter().rfind(|tab| self.can_be_current(tab)).cloned().ok_or_else(|| self.no_current_tab())?;
        let Some(loss) = tab.page.loss() else { return Ok(tab) };
        tabs.sort_by_key(|tab| tab.page.loss().is_none());
        Err(loss.into())
    }

    pub fn is_current(&self, tab: &Arc<Tab>) -> bool {
        self.tabs.lock().iter().rfind(|tab| self.can_be_current(tab)).is_some_and(|last| Arc::ptr_eq(last, tab))
    }

    pub fn make_current(&self, tab: &Arc<Tab>) {
        self.host.note_use(tab);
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
        self.make_own(&tab).await?;
        Ok(tab)
    }

    pub async fn close_tab(&self, tab: &Arc<Tab>) -> Result<()> {
        self.spare_last_tab(tab)?;
        self.tabs.lock().retain(|other| !Arc::ptr_eq(other, tab));
        let closed = tab.page.close().await;
        self.withdraw_writes_of(tab);
        closed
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
        self.make_own(&fresh).await?;
        Ok(fresh)
    }

    /// Registers a page, once, whether its event or the call that opened it comes first. It does not become current.
    pub(super) fn adopt(&self, page: Page, opener: Option<PageId>) -> Arc<Tab> {
        let mut tabs = self.tabs.lock();
        if let Some(known) = tabs.iter().find(|tab| tab.page.id() == page.id()) {
            return known.clone();
        }
        if tabs.iter().filter(|tab| tab.page.loss().is_some()).count() > MAX_LOST_TABS {
            // One that crashed may still be open.
            for lost in tabs.extract_if(.., |tab| tab.page.loss().is_some()).filter(|tab| tab.owner() == Owner::Agent) {
                tokio::spawn(async move { lost.page.close().await });
            }
        }
        let number = self.pages_opened.fetch_add(1, Ordering::Relaxed) + 1;
        let owner = self.first_owner();
        let tab = Arc::new(Tab::new(number, &self.handle_suffix, page, opener, owner, self.ref_counters.clone()));
        tabs.insert(0, tab.clone());
        tab
    }

    pub(crate) fn leave_to_person(&self) {
        self.is_left_to_person.store(true, Ordering::Relaxed);
    }

    /// Says, once, why the browser is not the one that the lane first asks for.
    pub fn take_note(&self) -> Option<String> {
        self.context.browser().note.clone().filter(|_| !self.note_given.swap(true, Ordering::Relaxed))
    }

    /// Routing slows page loads, so it starts only when something needs to hold a request.
    pub async fn ensure_routing(&self) -> Result<()> {
        self.routing.get_or_try_init(|| self.context.set_routing(true)).await.copied()
    }

    pub fn is_routing(&self) -> bool {
        self.routing.initialized()
    }

    /// For rules and recordings, which must see every request, also one that the cache could answer.
    pub(crate) async fn route_everything(&self) -> Result<()> {
        self.ensure_routing().await?;
        if !self.bypasses_cache.swap(true, Ordering::Relaxed) {
            // A page that is closing needs nothing.
            let own = self.tabs().into_iter().filter(|tab| tab.is_driven());
            futures::future::join_all(own.map(|tab| async move { tab.unless_dialog(tab.page.bypass_cache()).await }))
                .await;
        }
        Ok(())
    }
}
