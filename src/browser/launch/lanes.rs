//! Which browser a lane means on this machine.

use std::path::PathBuf;

use serde::Serialize;

use crate::browser::wire::engine::Engine;
use crate::config::{Lane, Settings};
use crate::driver::{Brand, BrowserBuild, find_browser};
use crate::error::{Code, Error, Result};

#[derive(Debug, Clone, Serialize)]
pub struct InstalledBrowser {
    pub name: &'static str,
    /// The lane that launches it.
    pub lane: Lane,
    pub path: PathBuf,
}

impl InstalledBrowser {
    pub(in crate::browser) fn engine(&self) -> Engine {
        if self.lane == Lane::Firefox { Engine::Firefox } else { Engine::Chromium }
    }
}

/// The browsers on this machine, best first, besides Playwright's own builds.
#[derive(Debug, Clone, Serialize)]
pub struct Installed {
    pub browsers: Vec<InstalledBrowser>,
    /// Advice only.
    pub recommended: Lane,
}

impl Installed {
    pub(in crate::browser) fn find(settings: &Settings) -> Self {
        let brands = [Brand::Chrome, Brand::Chromium, Brand::Edge, Brand::Firefox];
        let browsers: Vec<_> = brands.into_iter().filter_map(|brand| installed(brand, settings)).collect();
        Self { recommended: browsers.first().map_or(Lane::Chromium, |best| best.lane), browsers }
    }
}

pub(in crate::browser) enum Plan {
    Installed(InstalledBrowser),
    /// Playwright's build, and what stands in when that cannot be had.
    Build(BrowserBuild, Option<InstalledBrowser>),
}

impl Plan {
    pub fn of(lane: Lane, headed: bool, settings: &Settings) -> Result<Self> {
        let find = |brand| installed(brand, settings);
        let missing = |what: &str| {
            Error::new(Code::LaneUnsupported, format!("The lane {lane} needs {what}, and none was found."))
                .hint(r#"manage_session(action="open", lane="chromium")"#)
        };
        let only = |brand: Brand| {
            find(brand).map(Self::Installed).ok_or_else(|| missing(&format!("an installed {}", brand.title())))
        };
        match lane {
            Lane::Chromium if settings.chromium_path.is_some() => only(Brand::Chromium),
            Lane::Chromium => {
                let build = if headed { BrowserBuild::Chromium } else { BrowserBuild::HeadlessChromium };
                Ok(Self::Build(build, [Brand::Chromium, Brand::Chrome, Brand::Edge].into_iter().find_map(find)))
            }
            Lane::Chrome => only(Brand::Chrome),
            Lane::Edge => only(Brand::Edge),
            Lane::Firefox => Ok(find(Brand::Firefox).map_or(Self::Build(BrowserBuild::Firefox, None), Self::Installed)),
            Lane::Webkit => Ok(Self::Build(BrowserBuild::Webkit, None)),
            Lane::Installed => {
                let best = Installed::find(settings).browsers.into_iter().next();
                best.map(Self::Installed).ok_or_else(|| missing("an installed Chrome, Chromium, Edge or Firefox"))
            }
            Lane::Attach | Lane::Remote => {
                Err(Error::new(Code::LaneUnsupported, format!("The lane {lane} has no browser to launch.")))
            }
        }
    }
}

fn installed(brand: Brand, settings: &Settings) -> Option<InstalledBrowser> {
    let (lane, chosen) = match brand {
        Brand::Chrome => (Lane::Chrome, None),
        Brand::Chromium => (Lane::Chromium, settings.chromium_path.clone()),
        Brand::Edge => (Lane::Edge, None),
        Brand::Firefox => (Lane::Firefox, settings.firefox_path.clone()),
    };
    Some(InstalledBrowser { name: brand.title(), lane, path: chosen.or_else(|| find_browser(brand))? })
}
