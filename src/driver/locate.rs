//! Finds a driver that can run here, and installs one when there is none.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use url::Url;

use crate::config::Settings;
use crate::error::Result;
use crate::packages::Reporter;
use crate::packages::cache::{Cache, Install};
use crate::packages::command;
use crate::packages::pins::{Package, VERSION, WHEEL_DRIVER_VERSION};
use crate::packages::{bundled, fetch, setup_error};

const OLDEST_NODE: u32 = 20;

/// A driver on disk and the Node that runs it.
#[derive(Debug, Clone)]
pub struct Installation {
    pub node: PathBuf,
    /// The `playwright-core` package.
    pub package: PathBuf,
    pub(super) cache_dir: PathBuf,
}

impl Installation {
    /// Looks in `DRIVER_DIR`, beside the binary, in the binary's Python environment and in the cache. Fetches nothing.
    pub async fn find(settings: &Settings) -> Result<Option<Self>> {
        if let Some(folder) = &settings.driver_dir {
            return Self::open(folder, settings).await.map(Some).map_err(|problem| {
                setup_error(format!(
                    "DRIVER_DIR ({}) {problem}. Unset it to have the driver fetched.",
                    folder.display()
                ))
            });
        }
        let cache = Cache { root: settings.cache_dir.clone() };
        let cached = Package::wheel().into_iter().chain([Package::NPM]).filter_map(|package| cache.intact(package));
        for folder in bundled::places("driver", "playwright/driver").into_iter().chain(cached) {
            if let Ok(installation) = Self::open(&folder, settings).await {
                return Ok(Some(installation));
            }
        }
        Ok(None)
    }

    /// Finds the driver, or else fetches it into the cache.
    pub async fn ensure(settings: &Settings, reporter: &Reporter) -> Result<Self> {
        if let Some(installation) = Self::find(settings).await? {
            return Ok(installation);
        }
        let cache = Cache { root: settings.cache_dir.clone() };
        let waiting = reporter.step("Preparing to install the Playwright driver");
        let install = cache.lock().await.map_err(|error| {
            setup_error(format!("The driver cannot be installed in {}: {error}.", cache.root.display()))
        })?;
        drop(waiting);
        // Another process may have installed it while we waited.
        if let Some(installation) = Self::find(settings).await? {
            return Ok(installation);
        }
        let folder = fetch_into(Arc::new(install), settings.driver_url.as_ref(), reporter).await?;
        Self::open(&folder, settings).await.map_err(|problem| setup_error(format!("The fetched driver {problem}.")))
    }

    /// Accepts a wheel's `driver` folder, an unpacked npm tarball, or the `playwright-core` package itself.
    async fn open(folder: &Path, settings: &Settings) -> Result<Self, String> {
        let package = [folder.join("package"), folder.to_owned()].into_iter().find(|it| it.join("cli.js").is_file());
        let package = package.ok_or("holds neither package/cli.js nor cli.js")?;
        let version = package_version(&package).ok_or("has no readable package.json")?;
        if version != VERSION && version != WHEEL_DRIVER_VERSION {
            return Err(format!("holds Playwright {version}, and Porthole needs {VERSION}"));
        }
        let mut node = folder.join(if cfg!(windows) { "node.exe" } else { "node" });
        if !node.is_file() {
            let needs_node = || format!("needs Node {OLDEST_NODE} or later on PATH");
            node = system_node().await.ok_or_else(needs_node)?;
        }
        Ok(Self { node, package, cache_dir: settings.cache_dir.clone() })
    }

    /// The driver's command line, before its subcommand.
    pub(super) fn cli(&self) -> tokio::process::Command {
        self.node(&self.package.join("cli.js"))
    }

    /// Like [`Self::cli`], through a launcher that amends the driver, and gives older Nodes a compile cache too.
    pub(super) fn cached_cli(&self) -> tokio::process::Command {
        let mut node = self.node(Path::new("-e"));
        node.arg(include_str!("../../driver-js/dist/launcher.js"));
        node.arg(self.cache_dir.join("node-compile-cache")).arg(self.package.join("cli.js"));
        node
    }

    pub(super) fn node(&self, script: &Path) -> tokio::process::Command {
        let mut node = command(&self.node);
        node.arg(script);
        // Node 22 and later then skip compiling the driver at each start.
        node.env("NODE_COMPILE_CACHE", self.cache_dir.join("node-compile-cache"));
        // These would open an inspector window, or make Node load other code.
        node.env_remove("PWDEBUG").env_remove("NODE_OPTIONS");
        node
    }
}

async fn fetch_into(install: Arc<Install>, source: Option<&Url>, reporter: &Reporter) -> Result<PathBuf> {
    // The tarball is a fifteenth of a wheel's size, so it comes first where it can run.
    let usable: Vec<_> = system_node().await.map(|_| Package::NPM).into_iter().chain(Package::wheel()).collect();
    let mut failures = Vec::new();
    for &package in &usable {
        let attempt = async {
            let archive = match source {
                Some(source) => fetch::from_source(source, package, reporter).await?,
                None => fetch::from_registry(package, &install.staging, reporter).await?,
            };
            let _step = reporter.step("Unpacking the Playwright driver");
            let (install, usable) = (install.clone(), usable.clone());
            tokio::task::spawn_blocking(move || install.unpack(&archive, &usable)).await.map_err(io::Error::other)?
        };
        match attempt.await {
            Ok(folder) => return Ok(folder),
            Err(error) => failures.push(error.to_string()),
        }
    }
    failures.dedup();
    let from = if source.is_some() { " from DRIVER_URL" } else { "" };
    let causes = if usable.is_empty() { "this platform has no wheel".to_owned() } else { failures.join("; ") };
    Err(setup_error(format!(
        "The Playwright driver {VERSION} could not be fetched{from}: {causes}. It comes through npm (with Node \
         {OLDEST_NODE} or later) or pip, or from a copy of either package named by DRIVER_URL."
    )))
}

/// The Node on PATH, if it is new enough for the driver.
pub async fn system_node() -> Option<PathBuf> {
    let node = which::which("node").ok()?;
    let output = tokio::time::timeout(Duration::from_secs(20), command(&node).arg("--version").output()).await;
    let version = String::from_utf8(output.ok()?.ok()?.stdout).ok()?;
    let major: u32 = version.trim().trim_start_matches('v').split('.').next()?.parse().ok()?;
    (major >= OLDEST_NODE).then_some(node)
}

fn package_version(package: &Path) -> Option<String> {
    let manifest: serde_json::Value =
        serde_json::from_slice(&std::fs::read(package.join("package.json")).ok()?).ok()?;
    manifest["version"].as_str().map(str::to_owned)
}
