//! A browser context: one profile with its pages, cookies and network switches.

pub(super) mod connection;
mod dev_server;
mod helper_page;
pub(super) mod options;
mod profile;
mod storage;
mod trace;

use std::net::SocketAddr;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use serde::Deserialize;
use serde_json::{Value, json};

use self::connection::BrowserConnection;
use self::options::ContextOptions;
use super::attached::own_tabs::OwnTabs;
use super::attached::silent_tabs::SilentTab;
use super::events::Events;
use super::events::translator::Translator;
use super::launch::connect::Connected;
use super::launch::local::{Browser, BrowserInfo};
use super::page::{OpenPages, Page};
use super::wire::engine::Engine;
use super::wire::entries::Entries;
use super::wire::failure::Loss;
use super::wire::mode::ConnectionMode;
use super::wire::remote::{Link, Remote};
use super::wire::{failure, secrets};
use super::{attached, events};
use crate::config::Settings;
use crate::driver::{Guid, Handle};
use crate::error::Result;
use crate::policy::Permit;
use crate::store::Profile;

/// A new context or page may have to wait for a busy machine to start a process.
const OPEN_TIMEOUT: Duration = Duration::from_secs(45);
/// The driver never answers for a new page whose renderer dies while it opens.
const SECOND_TRY_AFTER: Duration = Duration::from_secs(10);
/// How long a page that hangs, or shows a dialog, may hold up routing for the others.
const SWITCH_TIMEOUT: Duration = Duration::from_secs(1);
const LONGEST_QUEUE: Duration = Duration::from_secs(20);
const SUBSCRIPTIONS: [&str; 7] =
    ["console", "dialog", "dialogClosed", "request", "response", "requestFinished", "requestFailed"];

/// Cheap to clone. The context closes when the last clone is dropped.
#[derive(Clone)]
pub struct Context(Arc<Owned>);

struct Owned {
    remote: Remote,
    pages: OpenPages,
    browser: BrowserInfo,
    connection: Option<Arc<BrowserConnection>>,
    endpoint: Option<SocketAddr>,
    /// What the driver was told to answer HTTP authentication with.
    http_logins: tokio::sync::Mutex<Vec<Value>>,
    /// Held while a helper page opens, since its event does not say that it is one.
    opening_helper: tokio::sync::Mutex<()>,
    profile: tokio::sync::Mutex<Option<Saving>>,
    unsaved: parking_lot::Mutex<Option<String>>,
}

/// The profile that a context is saved to.
struct Saving {
    profile: Arc<Profile>,
    /// What the context held when it last was.
    saved: Entries,
    /// What it held at a later try that failed.
    wanted: Option<Entries>,
    /// How many sign-ins it knew of then. One may be seen only after its cookie was saved.
    sign_ins: usize,
}

impl Context {
    pub(super) async fn open(
        browser: &Browser,
        options: &ContextOptions,
        settings: &Arc<Settings>,
    ) -> Result<(Self, Events)> {
        Self::listen_to(Self::create(browser, options, settings).await?, browser, options, settings, None).await
    }

    /// The person's own profile for the attach lane, and a fresh one for the remote lane.
    pub(super) async fn join(
        connected: &Connected,
        options: &ContextOptions,
        settings: &Arc<Settings>,
    ) -> Result<(Self, Events)> {
        let browser = &connected.browser;
        let guid = match connected.default_context.clone().filter(|_| attached::uses_persons_profile(options.lane)) {
            Some(guid) => guid,
            None => Self::create(browser, options, settings).await.inspect_err(|_| match connected.is_tunnelled {
                true => browser.connection.hang_up(),
                false => browser.connection.fire(&browser.guid, "close", json!({})),
            })?,
        };
        Self::listen_to(guid, browser, options, settings, Some(connected)).await
    }

    async fn create(browser: &Browser, options: &ContextOptions, settings: &Settings) -> Result<Guid> {
        #[derive(Deserialize)]
        struct Opened {
            context: Handle,
        }
        let connection = browser.connection.clone();
        let opened = connection
            .call::<Opened>(&browser.guid, "newContext", options.params(browser, settings)?, OPEN_TIMEOUT)
            .await;
        if opened.is_err() {
            // So that the caller can tell whether the browser is still alive.
            connection.catch_up().await;
        }
        Ok(opened.map_err(|error| failure::translate(error, OPEN_TIMEOUT))?.context.guid)
    }

    /// `existing` is for a browser that we did not launch.
    async fn listen_to(
        guid: Guid,
        browser: &Browser,
        options: &ContextOptions,
        settings: &Arc<Settings>,
        existing: Option<&Connected>,
    ) -> Result<(Self, Events)> {
        let (wire, mode) = (browser.connection.clone(), ConnectionMode::of(options.lane));
        let vault = options.vault.clone();
        options.storage_state.iter().for_each(|state| secrets::offer_state(&vault, state));
        let link = Link {
            connection: wire,
            engine: browser.info.engine,
            mode,
            context: guid.clone(),
            has_touch: options.has_touch(browser),
            vault,
            settings: settings.clone(),
            visited: Default::default(),
            sign_ins: parking_lot::Mutex::new(options.storage_state.iter().flat_map(|state| state.domains()).collect()),
            ended: OnceLock::new(),
        };
        let (remote, pages) = (Remote { link: Arc::new(link), guid: guid.clone() }, OpenPages::default());
        let (outbox, events) = events::channel();
        remote.link.connection.listen(guid, Translator::new(remote.clone(), pages.clone(), outbox));
        for event in SUBSCRIPTIONS {
            remote.fire("updateSubscription", json!({ "event": event, "enabled": true }));
        }
        let connection = existing.map(|connected| {
            Arc::new(BrowserConnection::new(remote.sibling(browser.guid.clone()), connected.is_tunnelled, &pages))
        });
        let endpoint = existing.and_then(|connected| connected.loopback);
        let (http_logins, opening_helper, profile, unsaved) = Default::default();
        let browser = browser.info.clone();
        let context = Self(Arc::new(Owned {
            remote,
            pages,
            connection,
            endpoint,
            browser,
            http_logins,
            opening_helper,
            profile,
            unsaved,
        }));
        attached::install_scripts(context.remote()).await?;
        if context.remote().owns_profile() {
            context.apply_dev_settings().await?;
        }
        Ok((context, events))
    }

    pub(super) fn remote(&self) -> &Remote {
        &self.0.remote
    }

    pub(super) fn connection(&self) -> Option<&Arc<BrowserConnection>> {
        self.0.connection.as_ref()
    }

    fn own_tabs(&self) -> Option<&OwnTabs> {
        self.connection()?.own_tabs.as_ref()
    }

    pub fn connection_mode(&self) -> ConnectionMode {
        self.remote().link.mode
    }

    /// Where a browser that we did not launch takes commands, if that is on this machine.
    pub fn endpoint(&self) -> Option<SocketAddr> {
        self.0.endpoint
    }

    /// Makes a popup in the person's browser one of the pages that close with this context.
    pub fn keep(&self, page: &Page) {
        self.own_tabs().iter().for_each(|tabs| tabs.keep(page));
    }

    pub(crate) async fn silent_tabs(&self) -> Vec<SilentTab> {
        let Some(tabs) = self.own_tabs() else { return Vec::new() };
        tabs.silent_tabs().await.unwrap_or_default()
    }

    pub(crate) async fn reload_discarded(&self, _: &Permit, tab: &SilentTab) -> Result<Page> {
        self.own_tabs().ok_or(Loss::PageClosed)?.reload(tab).await
    }

    pub fn engine(&self) -> Engine {
        self.0.browser.engine
    }

    /// The browser's name and version, and a note if it stands in for another.
    pub fn browser(&self) -> &BrowserInfo {
        &self.0.browser
    }

    /// Why the context can no longer be used, once that is so.
    pub fn loss(&self) -> Option<Loss> {
        self.remote().link.ended.get().copied()
    }

    /// Its `PageOpened` event is queued before this returns.
    pub async fn new_page(&self) -> Result<Page> {
        #[derive(Deserialize)]
        struct Opened {
            page: Handle,
        }
        // The relay to a person's Firefox has it open a tab behind theirs.
        if let Some(tabs) = self.own_tabs().filter(|tabs| tabs.engine() == Engine::Chromium) {
            return tabs.open_behind().await;
        }
        // A crowd of renderers that start together starves the pages that are already at work.
        static STARTING: tokio::sync::Semaphore = tokio::sync::Semaphore::const_new(4);
        let _turn = tokio::time::timeout(LONGEST_QUEUE, STARTING.acquire()).await;
        let open = || self.remote().call::<Opened>("newPage", json!({}), OPEN_TIMEOUT);
        let second_try = async {
            tokio::time::sleep(SECOND_TRY_AFTER).await;
            open().await
        };
        let opened = tokio::select! {
            opened = open() => opened?,
            opened = second_try => opened?,
        };
        let page = self.0.pages.lock().get(&opened.page.guid).cloned();
        page.inspect(|page| self.keep(page)).ok_or_else(|| self.loss().unwrap_or(Loss::PageClosed).into())
    }

    /// Closing what is already gone succeeds.
    pub async fn close(&self) -> Result<()> {
        self.end(Loss::PageClosed).await
    }

    /// Later calls are told why.
    pub async fn close_as_idle(&self) -> Result<()> {
        self.end(Loss::Idle).await
    }

    async fn end(&self, loss: Loss) -> Result<()> {
        self.leave_profile().await;
        if self.remote().link.ended.set(loss).is_err() {
            return Ok(());
        }
        if let Some(connection) = self.connection() {
            connection.leave().await;
            return Ok(());
        }
        self.remote().run("close", json!({})).await.or_else(|error| Loss::of(&error).map(drop).ok_or(error))
    }

    /// While on, every request waits as an [`Event::Route`](crate::browser::Event::Route). Only Chromium keeps its cache.
    pub async fn set_routing(&self, on: bool) -> Result<()> {
        if !self.remote().owns_profile() {
            // The person's pages are routed one by one, by `Page::instrument`.
            return Ok(());
        }
        let patterns = if on { json!([{ "glob": "**/*" }]) } else { json!([]) };
        self.remote().run("setNetworkInterceptionPatterns", json!({ "patterns": patterns })).await?;
        if on && self.engine() == Engine::Chromium {
            // Chromium confirms before its renderers have switched over, and a click can overtake the switch.
            let pages: Vec<_> = self.0.pages.lock().values().cloned().collect();
            futures::future::join_all(pages.iter().map(|page| page.ping(SWITCH_TIMEOUT))).await;
        }
        Ok(())
    }

    pub async fn set_offline(&self, offline: bool) -> Result<()> {
        self.remote().require_own_profile("Going offline")?;
        self.remote().run("setOffline", json!({ "offline": offline })).await
    }
}

impl Drop for Owned {
    fn drop(&mut self) {
        if let Some(connection) = self.connection.take() {
            if let Ok(runtime) = tokio::runtime::Handle::try_current() {
                runtime.spawn(async move { connection.leave().await });
            }
        } else if self.remote.link.ended.set(Loss::PageClosed).is_ok() {
            self.remote.fire("close", json!({}));
        }
    }
}
