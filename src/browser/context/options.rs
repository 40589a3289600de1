//! What a new context is asked to be, and the driver's parameters for it.

use std::net::SocketAddr;
use std::sync::Arc;

use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::browser::launch::local::{Browser, proxy_params};
use crate::browser::page::Viewport;
use crate::browser::wire::engine::Engine;
use crate::browser::wire::injected;
use crate::browser::wire::mode::ConnectionMode;
use crate::browser::wire::storage::StorageState;
use crate::config::{Lane, Settings};
use crate::driver::{Driver, Handle};
use crate::error::{Code, Error, Result};
use crate::policy::Vault;

#[derive(Debug, Clone)]
pub struct ContextOptions {
    pub lane: Lane,
    pub headed: bool,
    /// The HTTP proxy that takes all of this context's traffic, loopback included, if we launch its browser.
    pub proxy: SocketAddr,
    /// Otherwise the device's, or 1280 by 720.
    pub viewport: Option<Viewport>,
    /// One of Playwright's device names, in any letter case.
    pub device: Option<String>,
    pub locale: Option<String>,
    pub timezone: Option<String>,
    pub storage_state: Option<StorageState>,
    pub accept_downloads: bool,
    /// Is offered every cookie, header and stored value that the context is seen to have.
    pub vault: Arc<Vault>,
}

impl ContextOptions {
    /// Headless, refusing downloads, and with the browser's own defaults.
    pub fn new(lane: Lane, proxy: SocketAddr) -> Self {
        let (viewport, device, locale, timezone, storage_state, vault) = Default::default();
        Self {
            lane,
            headed: false,
            proxy,
            viewport,
            device,
            locale,
            timezone,
            storage_state,
            accept_downloads: false,
            vault,
        }
    }

    /// The names of the given options that change a profile.
    pub(in crate::browser) fn profile_options(&self) -> impl Iterator<Item = &'static str> {
        let options = [
            ("device", self.device.is_some()),
            ("viewport", self.viewport.is_some()),
            ("locale", self.locale.is_some()),
            ("timezone", self.timezone.is_some()),
            ("auth_state", self.storage_state.is_some()),
        ];
        options.into_iter().filter_map(|(name, is_given)| is_given.then_some(name))
    }

    pub(in crate::browser) fn has_touch(&self, browser: &Browser) -> bool {
        let device = self.device.as_ref().and_then(|name| device(&browser.driver, name).ok());
        device.is_some_and(|device| device.get("hasTouch") == Some(&true.into()))
    }

    pub(in crate::browser) fn params(&self, browser: &Browser, settings: &Settings) -> Result<Value> {
        let mut params = json!({
            "proxy": proxy_params(self.proxy),
            "locale": self.locale,
            "timezoneId": self.timezone,
            "storageState": self.storage_state,
            "acceptDownloads": if self.accept_downloads { "accept" } else { "deny" },
            "selectorEngines": [injected::selector_engine()],
        });
        if ConnectionMode::of(self.lane) == ConnectionMode::Remote {
            // Routing stands in for the proxy, and it does not see what a service worker answers.
            (params["proxy"], params["serviceWorkers"]) = (Value::Null, "block".into());
        }
        if ConnectionMode::of(self.lane) == ConnectionMode::Launched
            && !settings.dev_server.ignore_https_errors.is_empty()
        {
            // No browser can do this for some origins only, so the proxy checks the certificates of all others.
            params["ignoreHTTPSErrors"] = true.into();
        }
        if browser.info.engine == Engine::Firefox {
            // There a service worker's requests would pass the write gate unseen.
            params["serviceWorkers"] = "block".into();
        }
        if let Some(name) = &self.device {
            for (key, value) in device(&browser.driver, name)? {
                params[key] = value;
            }
            if params["isMobile"] == true && browser.info.engine == Engine::Firefox {
                let message = "Firefox cannot emulate a mobile device. Give a viewport, or use the chromium lane.";
                return Err(Error::new(Code::LaneUnsupported, message));
            }
        }
        if let Some(viewport) = self.viewport {
            params["viewport"] = json!(viewport);
        }
        if let Some(factor) = settings.device_scale_factor {
            params["deviceScaleFactor"] = factor.into();
        }
        if !settings.test_id_attributes.is_empty() {
            params["testIdAttributeName"] = settings.test_id_attributes.join(",").into();
        }
        Ok(params)
    }
}

fn device(driver: &Driver, name: &str) -> Result<Map<String, Value>> {
    #[derive(Deserialize)]
    struct Playwright {
        utils: Handle,
    }
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Utils {
        device_descriptors: Vec<Device>,
    }
    #[derive(Deserialize)]
    struct Device {
        name: String,
        descriptor: Map<String, Value>,
    }
    let utils = driver.connection.objects(|objects| {
        objects.initializer::<Utils>(&objects.initializer::<Playwright>(&driver.playwright)?.utils.guid)
    });
    let mut devices = utils.map(|utils| utils.device_descriptors).unwrap_or_default();
    let wanted = name.trim().to_lowercase();
    devices.sort_by_cached_key(|device| strsim::levenshtein(&device.name.to_lowercase(), &wanted));
    if let Some(device) = devices.first().filter(|device| device.name.to_lowercase() == wanted) {
        return Ok(device.descriptor.clone());
    }
    let nearest: Vec<_> = devices.iter().take(5).map(|device| device.name.as_str()).collect();
    Err(Error::bad_params(format!("There is no such device. The nearest names are: {}.", nearest.join(", "))))
}
