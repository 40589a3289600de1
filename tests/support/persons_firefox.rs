use std::process::Stdio;

use serde_json::Value;
use tempfile::TempDir;
use tokio::process::{Child, Command};

use super::eventually;

/// So that it reaches nothing but the test's own addresses.
const PREFERENCES: &str = r#"user_pref("network.dns.disabled", true);"#;

/// A Firefox of the test's own, started as a person would start it for Porthole to attach.
pub struct PersonsFirefox {
    pub port: String,
    _browser: Child,
    _profile: TempDir,
}

impl PersonsFirefox {
    pub async fn showing(url: &str) -> Self {
        let profile = TempDir::new().unwrap();
        std::fs::write(profile.path().join("user.js"), PREFERENCES).unwrap();
        let browser = Command::new(super::installed::firefox())
            .args(["--headless", "--no-remote", "--remote-debugging-port=0", "--profile"])
            .arg(profile.path())
            .arg(url)
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .kill_on_drop(true)
            .spawn()
            .unwrap();
        let file = profile.path().join("WebDriverBiDiServer.json");
        let port = || serde_json::from_slice::<Value>(&std::fs::read(&file).ok()?).ok()?["ws_port"].as_u64();
        eventually("Firefox listens", || port().is_some()).await;
        Self { port: port().unwrap().to_string(), _browser: browser, _profile: profile }
    }
}
