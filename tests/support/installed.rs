//! Where the driver and the browsers are, as `porthole doctor` says.

use std::path::PathBuf;
use std::sync::LazyLock;

use super::Porthole;

pub struct Driver {
    pub node: PathBuf,
    /// The `playwright-core` package.
    pub package: PathBuf,
}

fn doctor(settings: &[(&str, &str)]) -> String {
    let home = tempfile::tempdir().unwrap();
    let output = Porthole::command(home.path(), settings).arg("doctor").as_std_mut().output().unwrap();
    String::from_utf8(output.stdout).unwrap()
}

fn found(report: &str, pattern: &str) -> Option<PathBuf> {
    Some(regex::Regex::new(pattern).unwrap().captures(report)?[1].into())
}

pub fn driver() -> Driver {
    let report = doctor(&[]);
    let path = |pattern| found(&report, pattern).unwrap_or_else(|| panic!("{report}"));
    Driver { node: path(r"ok +node +(.+)"), package: path(r"ok +driver +Playwright \S+ in (.+)") }
}

fn browser(variable: &str, names: &[&str]) -> PathBuf {
    // Without a driver it starts no browser.
    static REPORT: LazyLock<String> = LazyLock::new(|| doctor(&[("DRIVER_DIR", "none")]));
    let listed = || names.iter().find_map(|name| found(&REPORT, &format!(r"{name} \((.+?)\)[,;]")));
    std::env::var_os(variable).map(Into::into).or_else(listed).unwrap_or_else(|| panic!("no {names:?}: {}", *REPORT))
}

pub fn chromium() -> PathBuf {
    browser("PORTHOLE_CHROMIUM_PATH", &["Chromium", "Chrome"])
}

pub fn firefox() -> PathBuf {
    browser("PORTHOLE_FIREFOX_PATH", &["Firefox"])
}
