//! The server's browsers: one driver, and one browser process for each lane, headed or not, started on first use and
//! replaced when they die.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use parking_lot::Mutex;
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use super::attached;
use super::context::Context;
use super::context::connection::BrowserConnection;
use super::context::options::ContextOptions;
use super::events::Events;
use super::launch::lanes::{Installed, Plan};
use super::launch::lazy::{Background, Lazy};
use super::launch::local::{Browser, BrowserInfo, Downloads, Launch};
use super::launch::managed_cdp::{CdpStatus, DebuggingPort, ManagedCdp};
use super::launch::{connect, extension};
use super::wire::engine::Engine;
use super::wire::mode::ConnectionMode;
use super::wire::storage::StorageState;
use crate::config::{Cdp, Lane, Pack, Settings};
use crate::driver::{Driver, Installation};
use crate::error::{Error, Result};
use crate::packages::{Progress, Reporter, setup_error};
use crate::policy::OwnPorts;
use crate::store::Profile;

#[derive(Clone)]
pub struct Browsers(Arc<Pool>, Owner);

/// Under `CDP_PER_CLIENT`, the client whose browsers these are.
type Owner = Option<u64>;

/// Closes a client's own browsers when it is dropped.
pub(crate) struct ClientsBrowsers(pub Browsers);

struct Pool {
    settings: Arc<Settings>,
    reporter: Reporter,
    background: Background,
    driver: Lazy<Driver>,
    own_ports: OwnPorts,
    /// Its address, for the extension.
    control_page: Mutex<Option<String>>,
    cdp: Mutex<HashMap<Owner, Arc<tokio::sync::OnceCell<Arc<ManagedCdp>>>>>,
    browsers: Mutex<HashMap<Key, Arc<Lazy<Browser>>>>,
    connections: Mutex<Vec<Arc<BrowserConnection>>>,
    /// Each task that keeps a context saved to its profile. They end with a last save.
    savers: TaskTracker,
    stopping: CancellationToken,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Key {
    lane: Lane,
    headed: bool,
    owner: Owner,
}

impl Drop for ClientsBrowsers {
    fn drop(&mut self) {
        let Browsers(pool, owner @ Some(_)) = &self.0 else { return };
        pool.cdp.lock().remove(owner);
        let own: Vec<_> = pool.browsers.lock().extract_if(|key, _| key.owner == *owner).collect();
        for browser in own.iter().filter_map(|(_, slot)| slot.started()) {
            browser.connection.fire(&browser.guid, "close", serde_json::json!({}));
        }
    }
}

impl Browsers {
    /// Starts nothing.
    pub fn new(settings: Arc<Settings>) -> Self {
        let (reporter, background, driver, browsers, connections, own_ports, cdp, savers, stopping) =
            Default::default();
        Self(
            Arc::new(Pool {
                settings,
                reporter,
                background,
                driver,
                browsers,
                connections,
                own_ports,
                control_page: Mutex::default(),
                cdp,
                savers,
                stopping,
            }),
            None,
        )
    }

    /// The shared ones, unless each client is to have its own.
    pub(crate) fn for_a_client(&self) -> ClientsBrowsers {
        ClientsBrowsers(Self(self.0.clone(), self.0.settings.cdp_per_client.then(rand::random)))
    }

    /// Opens a context with a fresh profile. An install or launch that this begins goes on if the future is dropped.
    pub async fn new_context(&self, options: ContextOptions) -> Result<(Context, Events)> {
        let pool = self.clone();
        let open = async move {
            if ConnectionMode::of(options.lane) != ConnectionMode::Launched {
                return pool.connect(&options).await;
            }
            let key = Key { lane: options.lane, headed: options.headed, owner: pool.1 };
            let browser = pool.browser(key).await?;
            match Context::open(&browser, &options, &pool.0.settings).await {
                // It had died, and the news was still on its way.
                Err(_) if !browser.is_alive() => {
                    Context::open(&*pool.browser(key).await?, &options, &pool.0.settings).await
                }
                outcome => outcome,
            }
        };
        self.0.background.run(open).await
    }

    /// Signs a new context in from `STORAGE_STATE` and `PROFILE`, and from then on saves it to that profile.
    pub(crate) async fn sign_in(&self, context: &Context, headed: bool) -> Result<()> {
        let settings = &self.0.settings;
        if let Some(file) = &settings.storage_state {
            let loading = async { context.add_state(&StorageState::read(file)?.0).await };
            loading.await.map_err(|error| Error { message: format!("STORAGE_STATE: {}", error.message), ..error })?;
        }
        if let Some(name) = &settings.profile {
            context.load_profile(Profile::open(&settings.profile_home, name)?).await?;
            self.0.savers.spawn(context.clone().keep_saving(headed, self.0.stopping.clone()));
        }
        Ok(())
    }

    /// Each context has a connection of its own, so that closing it leaves nothing of ours in that browser.
    async fn connect(&self, options: &ContextOptions) -> Result<(Context, Events)> {
        let settings = &self.0.settings;
        attached::check_options(options.lane, options.profile_options())?;
        let connected = if options.lane == Lane::Attach && settings.extension {
            let pairing = extension::pairing(settings)?;
            options.vault.insert(&pairing.key);
            let control_page = self.0.control_page.lock().clone();
            extension::connect(&self.running_driver().await?, &pairing, control_page).await?
        } else {
            let endpoints = connect::endpoints(options.lane, settings)?;
            connect::connect(&self.running_driver().await?, options.lane, options.headed, &endpoints).await?
        };
        let (context, events) = Context::join(&connected, options, &self.0.settings).await?;
        let mut connections = self.0.connections.lock();
        connections.retain(|connection| !connection.has_left());
        connections.extend(context.connection().cloned());
        Ok((context, events))
    }

    /// Starts a lane's browser without opening a context or downloading a browser.
    pub async fn launch_installed(&self, lane: Lane, headed: bool) -> Result<BrowserInfo> {
        Ok(self.browser_with(Key { lane, headed, owner: self.1 }, Downloads::Off).await?.info.clone())
    }

    /// Starts the default browser in the background, unless that would take a download or show a window.
    pub fn warm_up(&self) {
        let pool = self.clone();
        drop(self.0.background.run(async move {
            let settings = &pool.0.settings;
            if settings.headless && !settings.cdp_per_client && Installation::find(settings).await?.is_some() {
                let downloads = if settings.auto_install { Downloads::Postponed } else { Downloads::Off };
                pool.browser_with(Key { lane: settings.lane, headed: false, owner: None }, downloads).await?;
            }
            Ok(())
        }));
    }

    /// Downloads Playwright's build for a lane that uses one, whatever AUTO_INSTALL says and however an earlier try
    /// ended.
    pub async fn download(&self, lane: Lane, headed: bool) -> Result<()> {
        let Plan::Build(build, _) = Plan::of(lane, headed, &self.0.settings)? else { return Ok(()) };
        let outcome = build.download(&self.install_driver().await?, &self.0.reporter).await;
        outcome.map_err(|cause| setup_error(format!("{} could not be downloaded ({cause}).", build.title())))
    }

    /// Finds or fetches the driver without starting it.
    pub async fn install_driver(&self) -> Result<Installation> {
        Installation::ensure(&self.0.settings, &self.0.reporter).await
    }

    /// The step of an install that is under way.
    pub fn progress(&self) -> watch::Receiver<Option<Progress>> {
        self.0.reporter.subscribe()
    }

    pub fn installed(&self) -> Installed {
        Installed::find(&self.0.settings)
    }

    /// The server's ports, those of its browsers among them.
    pub fn own_ports(&self) -> OwnPorts {
        self.0.own_ports.clone()
    }

    /// The paired extension is told this address whenever a session reaches it.
    pub(crate) fn note_control_page(&self, address: &str) {
        *self.0.control_page.lock() = Some(address.to_owned());
    }

    fn default_key(&self) -> Key {
        Key { lane: self.0.settings.lane, headed: !self.0.settings.headless, owner: self.1 }
    }

    /// Listens from the first time that it is asked for.
    async fn managed_cdp(&self) -> Result<Option<Arc<ManagedCdp>>> {
        let Cdp::On { port } = self.0.settings.cdp else { return Ok(None) };
        let cell = {
            let (mut all, limit) = (self.0.cdp.lock(), self.0.settings.limits.max_sessions);
            if all.len() >= limit && !all.contains_key(&self.1) {
                let message = format!("{limit} clients have a browser of their own, which is MAX_SESSIONS.");
                return Err(Error::new(crate::error::Code::BudgetExhausted, message));
            }
            all.entry(self.1).or_default().clone()
        };
        cell.get_or_try_init(|| ManagedCdp::start(port, &self.0.own_ports)).await.cloned().map(Some)
    }

    /// `None` if CDP is off. Starts the first browser, but does not replace one that has died.
    pub async fn cdp_status(&self) -> Result<Option<CdpStatus>> {
        let Some(cdp) = self.managed_cdp().await? else { return Ok(None) };
        if !cdp.has_begun() && ConnectionMode::of(self.0.settings.lane) == ConnectionMode::Launched {
            self.browser(self.default_key()).await?;
        }
        Ok(Some(cdp.status()))
    }

    /// Where the default lane first looks for its browser, and the one that it would launch now.
    pub async fn executables(&self) -> Result<(Option<PathBuf>, Option<PathBuf>)> {
        let Key { lane, headed, .. } = self.default_key();
        let (expected, stand_in) = match Plan::of(lane, headed, &self.0.settings) {
            Ok(Plan::Installed(browser)) => (Some(browser.path), None),
            Ok(Plan::Build(build, stand_in)) => {
                let is_there = Installation::find(&self.0.settings).await?.is_some();
                let driver = if is_there { Some(self.running_driver().await?) } else { None };
                (driver.and_then(|driver| build.executable(&driver)), stand_in.map(|browser| browser.path))
            }
            Err(_) => (None, None),
        };
        let resolved = expected.clone().filter(|path| path.is_file()).or(stand_in);
        Ok((expected, resolved))
    }

    /// The driver that was started last.
    pub fn driver(&self) -> Option<Arc<Driver>> {
        self.0.driver.started()
    }

    /// Returns once no process or profile is left. Nothing starts afterwards.
    pub async fn shutdown(&self) {
        self.0.stopping.cancel();
        self.0.savers.close();
        tokio::join!(self.0.savers.wait(), self.0.background.stop());
        let connections = std::mem::take(&mut *self.0.connections.lock());
        futures::future::join_all(connections.iter().map(|connection| connection.leave())).await;
        if let Some(driver) = self.driver() {
            driver.shutdown().await;
        }
    }

    async fn browser(&self, key: Key) -> Result<Arc<Browser>> {
        let downloads = if self.0.settings.auto_install { Downloads::WhenNeeded } else { Downloads::Off };
        match self.browser_with(key, downloads).await {
            // This call joined a warm-up, which stops short of a download.
            Err(error) if error.retryable => self.browser_with(key, downloads).await,
            outcome => outcome,
        }
    }

    async fn browser_with(&self, key: Key, downloads: Downloads) -> Result<Arc<Browser>> {
        let pool = self.clone();
        let start = async move {
            let plan = Plan::of(key.lane, key.headed, &pool.0.settings)?;
            let (driver, reporter) = (pool.running_driver().await?, pool.0.reporter.clone());
            let settings = &pool.0.settings;
            let webmcp = settings.packs.contains(&Pack::Webmcp) && settings.playwright_mcp_webmcp;
            let cdp = if key == pool.default_key() { pool.managed_cdp().await? } else { None };
            let port = cdp.as_ref().map(|_| DebuggingPort::choose(&pool.0.own_ports)).transpose()?;
            let debugging_port = port.as_ref().map(|port| port.address.port());
            let launch = Launch { driver, headed: key.headed, downloads, reporter, webmcp, debugging_port };
            let browser = launch.run(plan).await?;
            if let Some((cdp, port)) = cdp.zip(port).filter(|_| browser.info.engine == Engine::Chromium) {
                cdp.point_at(&browser, port);
            }
            Ok(browser)
        };
        let slot = self.0.browsers.lock().entry(key).or_default().clone();
        slot.get(&self.0.background, Browser::is_alive, start).await
    }

    pub(super) async fn running_driver(&self) -> Result<Arc<Driver>> {
        let pool = self.clone();
        let previous = self.driver();
        let start = async move {
            if let Some(dead) = previous {
                dead.shutdown().await;
            }
            Driver::start(pool.install_driver().await?).await
        };
        self.0.driver.get(&self.0.background, |driver| !driver.connection.has_ended(), start).await
    }
}
