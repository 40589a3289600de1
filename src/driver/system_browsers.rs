//! Finds the browsers that the user has installed, where each system keeps them.

use std::path::{Path, PathBuf};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Brand {
    Chrome,
    Chromium,
    Edge,
    Firefox,
}

struct Places {
    commands: &'static [&'static str],
    linux: &'static [&'static str],
    /// Below an Applications folder.
    macos: &'static str,
    /// Below a Program Files folder, or the user's local application data.
    windows: &'static str,
}

impl Brand {
    pub fn title(self) -> &'static str {
        match self {
            Self::Chrome => "Chrome",
            Self::Chromium => "Chromium",
            Self::Edge => "Edge",
            Self::Firefox => "Firefox",
        }
    }

    fn places(self) -> Places {
        match self {
            Self::Chrome => Places {
                commands: &["google-chrome-stable", "google-chrome"],
                linux: &["/opt/google/chrome/chrome"],
                macos: "Google Chrome.app/Contents/MacOS/Google Chrome",
                windows: r"Google\Chrome\Application\chrome.exe",
            },
            Self::Chromium => Places {
                commands: &["chromium", "chromium-browser"],
                linux: &["/usr/bin/chromium", "/usr/bin/chromium-browser", "/snap/bin/chromium"],
                macos: "Chromium.app/Contents/MacOS/Chromium",
                windows: r"Chromium\Application\chrome.exe",
            },
            Self::Edge => Places {
                commands: &["microsoft-edge-stable", "microsoft-edge"],
                linux: &["/opt/microsoft/msedge/msedge"],
                macos: "Microsoft Edge.app/Contents/MacOS/Microsoft Edge",
                windows: r"Microsoft\Edge\Application\msedge.exe",
            },
            Self::Firefox => Places {
                commands: &["firefox", "firefox-esr"],
                linux: &["/usr/bin/firefox", "/usr/bin/firefox-esr", "/opt/firefox/firefox", "/snap/bin/firefox"],
                macos: "Firefox.app/Contents/MacOS/firefox",
                windows: r"Mozilla Firefox\firefox.exe",
            },
        }
    }
}

/// A pre-release of a browser, by Playwright's name for it.
#[derive(Clone, Copy)]
pub struct Channel(&'static Places);

#[rustfmt::skip]
static CHANNELS: [(&str, Places); 8] = [
    ("chrome-beta", Places { commands: &["google-chrome-beta"], linux: &["/opt/google/chrome-beta/chrome"], macos: "Google Chrome Beta.app/Contents/MacOS/Google Chrome Beta", windows: r"Google\Chrome Beta\Application\chrome.exe" }),
    ("chrome-dev", Places { commands: &["google-chrome-unstable"], linux: &["/opt/google/chrome-unstable/chrome"], macos: "Google Chrome Dev.app/Contents/MacOS/Google Chrome Dev", windows: r"Google\Chrome Dev\Application\chrome.exe" }),
    ("chrome-canary", Places { commands: &["google-chrome-canary"], linux: &["/opt/google/chrome-canary/chrome"], macos: "Google Chrome Canary.app/Contents/MacOS/Google Chrome Canary", windows: r"Google\Chrome SxS\Application\chrome.exe" }),
    ("msedge-beta", Places { commands: &["microsoft-edge-beta"], linux: &["/opt/microsoft/msedge-beta/msedge"], macos: "Microsoft Edge Beta.app/Contents/MacOS/Microsoft Edge Beta", windows: r"Microsoft\Edge Beta\Application\msedge.exe" }),
    ("msedge-dev", Places { commands: &["microsoft-edge-dev"], linux: &["/opt/microsoft/msedge-dev/msedge"], macos: "Microsoft Edge Dev.app/Contents/MacOS/Microsoft Edge Dev", windows: r"Microsoft\Edge Dev\Application\msedge.exe" }),
    ("msedge-canary", Places { commands: &["microsoft-edge-canary"], linux: &[], macos: "Microsoft Edge Canary.app/Contents/MacOS/Microsoft Edge Canary", windows: r"Microsoft\Edge SxS\Application\msedge.exe" }),
    // Only on Linux is the beta installed beside the release.
    ("moz-firefox-beta", Places { commands: &["firefox-beta"], linux: &["/opt/firefox-beta/firefox"], macos: "Firefox.app/Contents/MacOS/firefox", windows: r"Mozilla Firefox\firefox.exe" }),
    ("moz-firefox-nightly", Places { commands: &["firefox-nightly"], linux: &["/opt/firefox-nightly/firefox"], macos: "Firefox Nightly.app/Contents/MacOS/firefox", windows: r"Firefox Nightly\firefox.exe" }),
];

impl Channel {
    pub fn named(name: &str) -> Option<Self> {
        CHANNELS.iter().find(|(own, _)| *own == name).map(|(_, places)| Self(places))
    }

    pub fn find(self) -> Option<PathBuf> {
        find_in(self.0)
    }
}

pub fn find_browser(brand: Brand) -> Option<PathBuf> {
    find_in(&brand.places())
}

/// The usual places are tried besides PATH, because some clients start their servers with a bare one.
fn find_in(places: &Places) -> Option<PathBuf> {
    let user = directories::BaseDirs::new();
    let usual: Vec<PathBuf> = if cfg!(target_os = "macos") {
        let roots = [Some("/Applications".into()), user.map(|user| user.home_dir().join("Applications"))];
        roots.into_iter().flatten().map(|root: PathBuf| root.join(places.macos)).collect()
    } else if cfg!(windows) {
        let local = user.map(|user| user.data_local_dir().to_owned());
        let drive = local.as_deref().and_then(|path| path.ancestors().last()).unwrap_or(Path::new(r"C:\"));
        let shared = ["Program Files", "Program Files (x86)"].map(|name| drive.join(name));
        shared.into_iter().chain(local).map(|root| root.join(places.windows)).collect()
    } else {
        places.linux.iter().map(PathBuf::from).collect()
    };
    let on_path = places.commands.iter().filter_map(|name| which::which(name).ok());
    on_path.chain(usual).find(|path| path.is_file())
}
