//! Starts one browser process: downloads it if need be, falls back to an installed one, and explains what went wrong.

use std::net::{Ipv4Addr, SocketAddr};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use serde::Deserialize;
use serde_json::{Value, json};
use tokio::net::TcpSocket;

use super::chromium_features;
use super::lanes::{InstalledBrowser, Plan};
use crate::browser::wire::engine::Engine;
use crate::driver::{BrowserBuild, CallError, Connection, Driver, Guid, Handle};
use crate::error::{Error, Result};
use crate::packages::{Reporter, setup_error};

const LAUNCH_TIMEOUT: Duration = Duration::from_secs(90);
const NOT_DOWNLOADED: &str = "Executable doesn't exist";

#[derive(Debug, Clone)]
pub struct BrowserInfo {
    pub engine: Engine,
    /// Such as "Playwright's Chromium" or "Firefox".
    pub name: &'static str,
    pub version: String,
    /// Set for a browser that the user installed.
    pub path: Option<PathBuf>,
    /// Why this is not the browser that the lane first asks for.
    pub note: Option<String>,
}

impl std::fmt::Display for BrowserInfo {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} {}", self.name, self.version)?;
        self.path.iter().try_for_each(|path| write!(f, " ({})", path.display()))
    }
}

pub(in crate::browser) struct Browser {
    pub driver: Arc<Driver>,
    /// The driver's own, or one to a Playwright server.
    pub connection: Connection,
    pub guid: Guid,
    pub info: BrowserInfo,
    /// The proxy of the browser's own background requests: a port that we hold and never listen on.
    pub _dead_end: Option<TcpSocket>,
}

impl Browser {
    pub fn is_alive(&self) -> bool {
        self.connection.objects(|objects| objects.serial(&self.guid).is_some())
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(in crate::browser) enum Downloads {
    Off,
    /// Where an installed browser can stand in, a download that failed is left alone for a day.
    WhenNeeded,
    /// Fails where `WhenNeeded` would download.
    Postponed,
}

pub(in crate::browser) struct Launch {
    pub driver: Arc<Driver>,
    pub headed: bool,
    pub downloads: Downloads,
    pub reporter: Reporter,
    pub webmcp: bool,
    /// For managed CDP.
    pub debugging_port: Option<u16>,
}

impl Launch {
    pub async fn run(&self, plan: Plan) -> Result<Browser> {
        match plan {
            Plan::Installed(browser) => self.installed(browser).await,
            Plan::Build(build, stand_in) => self.build(build, stand_in).await,
        }
    }

    async fn installed(&self, browser: InstalledBrowser) -> Result<Browser> {
        let title = format!("{} ({})", browser.name, browser.path.display());
        if !browser.path.is_file() {
            return Err(setup_error(format!("{title} is not a file. Correct CHROMIUM_PATH or FIREFOX_PATH.")));
        }
        let may_read_profile =
            || directories::BaseDirs::new().is_some_and(|user| self.driver.scratch().starts_with(user.home_dir()));
        if browser.engine() == Engine::Firefox && is_snap(&browser.path) && !may_read_profile() {
            return Err(setup_error(format!(
                "{title} is a snap, which cannot read a profile in the system's temporary folder. Make a folder such as \
                 ~/tmp and set TMPDIR to it, or name Mozilla's own build with FIREFOX_PATH."
            )));
        }
        self.start(browser.engine(), browser.name, Some(browser.path)).await.map_err(|error| explain(&title, &error))
    }

    async fn build(&self, build: BrowserBuild, stand_in: Option<InstalledBrowser>) -> Result<Browser> {
        let (title, installation) = (build.title(), &self.driver.installation);
        let engine = match build {
            BrowserBuild::Chromium | BrowserBuild::HeadlessChromium => Engine::Chromium,
            BrowserBuild::Firefox => Engine::Firefox,
            BrowserBuild::Webkit => Engine::Webkit,
        };
        let start = || async { self.start(engine, title, None).await };
        let problem = match start().await {
            Ok(browser) => return Ok(browser),
            Err(error) if !error.to_string().contains(NOT_DOWNLOADED) => explain(title, &error).message,
            Err(_) if self.downloads == Downloads::Off => format!("{title} is not installed."),
            Err(_) if stand_in.is_some() && build.failed_recently(installation) => {
                format!("{title} could not be downloaded when last tried (`porthole install` tries again).")
            }
            Err(_) if self.downloads == Downloads::Postponed => {
                return Err(setup_error(format!("{title} has not been downloaded yet.")).retryable());
            }
            // The installer also fails for parts that we never use, such as its video encoder.
            Err(_) => match (build.download(installation, &self.reporter).await, start().await) {
                (_, Ok(browser)) => return Ok(browser),
                (Err(cause), Err(_)) => format!("{title} could not be downloaded ({cause})."),
                (Ok(()), Err(error)) => explain(title, &error).message,
            },
        };
        let Some(stand_in) = stand_in else {
            let remedy = match engine {
                Engine::Chromium => "install Chromium or Chrome, or name one with CHROMIUM_PATH",
                Engine::Firefox => "install Firefox, or name one with FIREFOX_PATH",
                Engine::Webkit => "choose another lane",
            };
            return Err(setup_error(format!("{problem} Run `porthole install`, or {remedy}.")));
        };
        let note = format!("{problem} Using the installed {} in a fresh profile.", stand_in.name);
        let mut browser = self.installed(stand_in).await?;
        tracing::info!("{note}");
        browser.info.note = Some(note);
        Ok(browser)
    }

    fn add_features(&self, engine: Engine, params: &mut Value) {
        if let Some(arguments) = params.get_mut("args").and_then(Value::as_array_mut) {
            // Chromium heeds only the last such switch, so the driver's own feature is repeated.
            arguments.extend(self.webmcp.then(|| "--enable-features=CDPScreenshotNewSurface,WebMCP".into()));
            if let Some(port) = self.debugging_port {
                arguments.push(format!("--remote-debugging-port={port}").into());
                // The pages that a CDP client opens are in the browser's own context, and must reach the network.
                params["proxy"] = Value::Null;
            }
        } else if engine == Engine::Firefox && self.webmcp {
            for preference in ["dom.modelcontext.enabled", "dom.modelcontext.testing.enabled"] {
                params["firefoxUserPrefs"][preference] = true.into();
            }
        }
    }

    async fn start(&self, engine: Engine, name: &'static str, path: Option<PathBuf>) -> Result<Browser, CallError> {
        #[derive(Deserialize)]
        struct Types {
            chromium: Handle,
            firefox: Handle,
            webkit: Handle,
        }
        #[derive(Deserialize)]
        struct Launched {
            browser: Handle,
        }
        let connection = &self.driver.connection;
        let types = connection.objects(|objects| objects.initializer::<Types>(&self.driver.playwright));
        let types = types.ok_or(CallError::DriverExited)?;
        let (dead_end, address) = dead_end().map_err(|error| CallError::Failed(error.to_string()))?;
        let (browser_type, mut params) = match engine {
            Engine::Chromium => (types.chromium, chromium_params()),
            Engine::Firefox => (types.firefox, firefox_params(path.is_some(), address)),
            Engine::Webkit => (types.webkit, json!({})),
        };
        params["headless"] = json!(!self.headed);
        params["executablePath"] = json!(path.as_deref().map(|path| path.to_string_lossy()));
        params["proxy"] = proxy_params(address);
        self.add_features(engine, &mut params);

        let guid =
            connection.call::<Launched>(&browser_type.guid, "launch", params, LAUNCH_TIMEOUT).await?.browser.guid;
        let initializer: Value = connection.objects(|objects| objects.initializer(&guid)).unwrap_or_default();
        let version = initializer["version"].as_str().unwrap_or_default().to_owned();
        let info = BrowserInfo { engine, name, version, path, note: None };
        Ok(Browser {
            driver: self.driver.clone(),
            connection: connection.clone(),
            guid,
            info,
            _dead_end: Some(dead_end),
        })
    }
}

/// With no `bypass`, the driver sends loopback through the proxy too.
pub(in crate::browser) fn proxy_params(address: SocketAddr) -> Value {
    json!({ "server": format!("http://{address}") })
}

fn dead_end() -> std::io::Result<(TcpSocket, SocketAddr)> {
    let socket = TcpSocket::new_v4()?;
    socket.bind((Ipv4Addr::LOCALHOST, 0).into())?;
    socket.local_addr().map(|address| (socket, address))
}

fn chromium_params() -> Value {
    json!({
        // Chromium refuses to start with its sandbox as root.
        "chromiumSandbox": !is_root(),
        // WebRTC's UDP would pass the proxy by. The full browser reads the first switch, the headless shell the second.
        "args": [
            "--webrtc-ip-handling-policy=disable_non_proxied_udp",
            "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
            chromium_features::switch(),
        ],
    })
}

fn firefox_params(is_stock: bool, dead_end: SocketAddr) -> Value {
    json!({
        "channel": is_stock.then_some("moz-firefox"),
        "firefoxUserPrefs": {
            "network.proxy.allow_hijacking_localhost": true,
            "network.proxy.failover_direct": false,
            "network.proxy.allow_bypass": false,
            // The driver's `proxy` option covers only the plain HTTP of the browser's own requests.
            "network.proxy.ssl": dead_end.ip(),
            "network.proxy.ssl_port": dead_end.port(),
            "network.dns.disablePrefetch": true,
            "network.trr.mode": 5,
            "media.peerconnection.ice.proxy_only": true,
            // A page that comes back from the back-forward cache reports no load, and the driver would wait for one.
            "browser.sessionhistory.max_total_viewers": 0,
        },
    })
}

/// Ubuntu's `/usr/bin/firefox` is a short script that starts the snap.
fn is_snap(program: &Path) -> bool {
    let is_short = program.metadata().is_ok_and(|file| file.len() < 64 << 10);
    program.starts_with("/snap")
        || is_short && std::fs::read_to_string(program).is_ok_and(|script| script.contains("/snap/bin/"))
}

fn is_root() -> bool {
    #[cfg(unix)]
    return rustix::process::geteuid().is_root();
    #[cfg(not(unix))]
    false
}

fn explain(title: &str, error: &CallError) -> Error {
    let log = error.to_string();
    tracing::debug!("{title} did not start: {log}");
    let mentions = |signs: &[&str]| signs.iter().any(|sign| log.contains(sign));
    let cause = if mentions(&["XServer", "X server", "$DISPLAY", "no DISPLAY"]) {
        "there is no display for its window. Leave it headless, or run under xvfb-run"
    } else if mentions(&["sandboxing failed", "No usable sandbox", "SUID sandbox", "Failed to move to new namespace"]) {
        "its sandbox cannot run here. Install Google Chrome or the system's Chromium, which may use user namespaces, or \
         allow those to all: on Ubuntu 23.10 and later, `sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0`; \
         in a container, a seccomp profile that allows them"
    } else if mentions(&["missing dependencies", "error while loading shared libraries"]) {
        "system libraries are missing. Installing the system's own Chromium brings them"
    } else {
        let last_complaint = log.lines().rev().find_map(|line| Some(line.split_once("][err] ")?.1));
        last_complaint.or(log.lines().next()).unwrap_or_default().trim_end_matches('.')
    };
    setup_error(format!("{title} did not start: {cause}."))
}
