//! `porthole doctor`: checks each thing that a first read needs, and says how to fix what fails. It downloads nothing.

use std::net::Ipv4Addr;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use serde_json::{Value, json};
use tokio::net::TcpListener;

use crate::browser::{Browsers, ContextOptions, LoadState};
use crate::config::{Lane, Settings};
use crate::driver::{Installation, system_node};
use crate::error::Error;
use crate::packages::VERSION;

const PAGE_TIMEOUT: Duration = Duration::from_secs(30);

/// What was found, or what is wrong and its fix.
type Finding = Result<String, String>;

/// Prints one line for each check, and returns whether all passed.
pub async fn doctor(settings: Arc<Settings>) -> bool {
    let mut healthy = true;
    let mut report = |check: &str, finding: Finding| {
        healthy &= finding.is_ok();
        let (verdict, text) = finding.map_or_else(|problem| ("FAIL", problem), |found| ("ok", found));
        super::print(&format!("{verdict:<5}{check:<10}{text}"));
    };
    let browsers = Browsers::new(settings.clone());
    let driver = Installation::find(&settings).await.map_err(|error| error.message).and_then(|found| {
        found.ok_or_else(|| "The Playwright driver is not installed. Run `porthole install`.".to_owned())
    });

    report("driver", driver.clone().map(|driver| format!("Playwright {VERSION} in {}", driver.package.display())));
    let node = match &driver {
        Ok(driver) => Some(driver.node.clone()),
        Err(_) => system_node().await,
    };
    let from_wheel = || "no Node 20 or later on PATH; the driver will come through pip, with its own".to_owned();
    report("node", Ok(node.map_or_else(from_wheel, |node| node.display().to_string())));
    report("state", writable(&settings.state_dir, "STATE_DIR"));
    report("downloads", writable(&settings.download_dir, "DOWNLOAD_DIR"));
    if let Some(file) = settings.lock_in_force() {
        report("lock", Ok(format!("{} makes every action ask; `porthole unlock` ends that", file.display())));
    }
    report("browsers", Ok(installed(&browsers)));
    if driver.is_ok() && !matches!(settings.lane, Lane::Attach | Lane::Remote) {
        report("launch", trial_read(&browsers, &settings).await);
    }
    browsers.shutdown().await;
    healthy
}

/// A folder that is not there yet is judged by the nearest one above it.
fn writable(folder: &Path, setting: &str) -> Finding {
    let nearest = folder.ancestors().find(|folder| folder.exists()).unwrap_or(folder);
    let folder = folder.display();
    let trial = tempfile::tempfile_in(nearest).map(|_| folder.to_string());
    trial.map_err(|error| format!("{folder} cannot be written: {error}. Set {setting} to a folder that can."))
}

fn installed(browsers: &Browsers) -> String {
    let installed = browsers.installed();
    let names: Vec<_> = installed.browsers.iter().map(|it| format!("{} ({})", it.name, it.path.display())).collect();
    let names = if names.is_empty() { "none besides Playwright's own".to_owned() } else { names.join(", ") };
    format!("{names}; recommended lane: {}", installed.recommended)
}

async fn trial_read(browsers: &Browsers, settings: &Settings) -> Finding {
    let no_loopback =
        |error| format!("No loopback port can be opened for the proxy: {error}. Allow that in the firewall.");
    // The blank page asks nothing of its proxy.
    let proxy = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await.map_err(no_loopback)?;
    let headed = !settings.headless;
    let options =
        ContextOptions { headed, ..ContextOptions::new(settings.lane, proxy.local_addr().map_err(no_loopback)?) };
    let browser = browsers.launch_installed(settings.lane, headed).await.map_err(|error| error.message)?;
    let read = async {
        let (context, _events) = browsers.new_context(options).await?;
        let page = context.new_page().await?;
        page.goto("about:blank", LoadState::Load, PAGE_TIMEOUT).await?;
        page.reader::<Value>(&json!({ "op": "snapshot" }), PAGE_TIMEOUT).await
    };
    read.await.map_err(|error: Error| {
        let detail = error.page_text.unwrap_or_default();
        format!("{browser} started, but read no page: {} {detail} Update it, or set another LANE.", error.message)
    })?;
    Ok(format!("{browser} started and read a page. {}", browser.note.as_deref().unwrap_or_default()).trim_end().into())
}
