//! Finds the socket at which a running browser takes commands.

use std::io;
use std::path::{Path, PathBuf};

use serde_json::Value;
use url::Url;

use crate::http::{explain, http_client};

/// Where Firefox speaks WebDriver BiDi.
pub(crate) const FIREFOX_PATH: &str = "/session";

/// The endpoints that browsers have left in their usual profile folders, latest first. One may be stale.
pub fn debugging_endpoints() -> Vec<Url> {
    let Some(user) = directories::BaseDirs::new() else { return Vec::new() };
    let (local, roaming, home) = (user.config_local_dir(), user.config_dir(), user.home_dir());
    let (chromium, firefox): (&[&str], Vec<PathBuf>) = if cfg!(target_os = "macos") {
        (&["Google/Chrome", "Chromium", "Microsoft Edge"], vec![roaming.join("Firefox/Profiles")])
    } else if cfg!(windows) {
        let folders = &[r"Google\Chrome\User Data", r"Chromium\User Data", r"Microsoft\Edge\User Data"];
        (folders, vec![roaming.join(r"Mozilla\Firefox\Profiles")])
    } else {
        let in_home = [".mozilla/firefox", "snap/firefox/common/.mozilla/firefox"].map(|folder| home.join(folder));
        (&["google-chrome", "chromium", "microsoft-edge"], [&in_home[..], &[local.join("mozilla/firefox")]].concat())
    };
    let profiles = firefox.iter().flat_map(std::fs::read_dir).flatten().flatten();
    let chromium =
        chromium.iter().filter_map(|folder| read(&local.join(folder).join("DevToolsActivePort"), of_chromium));
    let firefox = profiles.filter_map(|profile| read(&profile.path().join("WebDriverBiDiServer.json"), of_firefox));
    let mut found: Vec<_> = chromium.chain(firefox).collect();
    found.sort();
    found.into_iter().rev().map(|(_, endpoint)| endpoint).collect()
}

fn read(file: &Path, parse: fn(&str) -> Option<(u16, &str)>) -> Option<(std::time::SystemTime, Url)> {
    let text = std::fs::read_to_string(file).ok()?;
    let (port, path) = parse(&text)?;
    Some((file.metadata().ok()?.modified().ok()?, format!("ws://127.0.0.1:{port}{path}").parse().ok()?))
}

fn of_chromium(text: &str) -> Option<(u16, &str)> {
    let mut lines = text.lines().map(str::trim);
    Some((lines.next()?.parse().ok()?, lines.next().filter(|path| path.starts_with("/devtools/"))?))
}

fn of_firefox(text: &str) -> Option<(u16, &str)> {
    Some((serde_json::from_str::<Value>(text).ok()?["ws_port"].as_u64()?.try_into().ok()?, FIREFOX_PATH))
}

/// The WebSocket address behind a port or an HTTP address.
pub(crate) async fn socket_of(endpoint: &Url) -> io::Result<Url> {
    let mut socket = endpoint.clone();
    if endpoint.scheme().starts_with("ws") && endpoint.path() != "/" {
        return Ok(socket);
    }
    let is_secure = matches!(endpoint.scheme(), "https" | "wss");
    let mut version = endpoint.clone();
    version.set_scheme(if is_secure { "https" } else { "http" }).ok();
    version.set_path(&format!("{}/json/version", endpoint.path().trim_end_matches('/')));
    let answer = http_client().no_proxy().build().map_err(explain)?.get(version).send().await.map_err(explain)?;
    let is_firefox = answer.headers().get("server").is_some_and(|server| server == "httpd.js");
    let told: Value = serde_json::from_slice(&answer.bytes().await.map_err(explain)?).unwrap_or_default();
    if let Some(address) = told["webSocketDebuggerUrl"].as_str().and_then(|address| address.parse().ok()) {
        return Ok(address);
    }
    if endpoint.scheme().starts_with("ws") && !is_firefox {
        return Ok(socket);
    }
    // Debugging that was turned on at chrome://inspect serves nothing but the socket that its profile names.
    let noted = debugging_endpoints().into_iter().find(|noted| noted.port() == endpoint.port());
    socket.set_scheme(if is_secure { "wss" } else { "ws" }).ok();
    socket.set_path(match &noted {
        _ if is_firefox => FIREFOX_PATH,
        Some(noted) => noted.path(),
        None => "/devtools/browser",
    });
    Ok(socket)
}
