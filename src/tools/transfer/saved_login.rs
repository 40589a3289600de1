//! A saved login, which is Playwright's storage state with three more fields.

use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use chrono::{DateTime, SecondsFormat};
use serde::Serialize;
use url::Url;

use crate::browser::{StorageState, offer_state};
use crate::config::GateClass;
use crate::policy::{Activity, Permit, Request, is_credential_name, parse_url};
use crate::store::Roots;
use crate::tools::prelude::*;

const VERSION: u32 = 1;
const WARNING_SECONDS: f64 = 86_400.0;

#[derive(Serialize)]
pub struct SavedLogin {
    /// The format's version.
    porthole_auth_state: u32,
    /// When the first cookie that looks like a sign-in expires.
    auth_expires: Option<String>,
    /// The origins that were open, since a cookie records no scheme or port.
    sites: Vec<String>,
    #[serde(flatten)]
    pub state: StorageState,
}

impl SavedLogin {
    pub fn new(sites: Vec<String>, state: StorageState) -> Self {
        let login = Self { porthole_auth_state: VERSION, auth_expires: None, sites, state };
        Self { auth_expires: login.first_expiry().and_then(timestamp), ..login }
    }

    /// Reads a file, vaults what it holds, and passes the `storage_load` gate for its sites.
    pub async fn admit(call: &Call, path: &str) -> Result<(Self, Arc<Permit>)> {
        let login = Self::read(&Roots::new(call.settings()).readable(path)?)?;
        offer_state(call.vault(), &login.state);
        let sites = login.sites(call);
        let request = |site: &Url| Request::new(Activity::StorageAccess, site).with([GateClass::StorageLoad]);
        // Standing consent for one site does not let in another's cookies.
        let site = sites.iter().find(|site| call.would_ask(&request(site))).or(sites.first()).cloned();
        let origins: Vec<String> = sites.iter().map(|site| site.origin().ascii_serialization()).collect();
        let intent = Intent::new(request(&site.map_or_else(|| parse_url("about:blank"), Ok)?), "load a saved login");
        let permit = call.authorise(intent.values(format!("path = {path}\nsites = {}", origins.join(", ")))).await?;
        Ok((login, permit))
    }

    /// Whether a file is one that `save_auth_state` wrote.
    pub fn is_at(path: &Path) -> bool {
        let mut opening = String::new();
        std::fs::File::open(path).and_then(|file| file.take(32).read_to_string(&mut opening)).is_ok()
            && (opening.contains("porthole_auth_state") || opening.starts_with("{\n  \"cookies\": ["))
    }

    fn read(path: &Path) -> Result<Self> {
        let (state, mut whole) = StorageState::read(path)?;
        Ok(Self::new(serde_json::from_value(whole["sites"].take()).unwrap_or_default(), state))
    }

    fn sites(&self, call: &Call) -> Vec<Url> {
        let open = call.client().sessions().into_iter().flat_map(|session| session.tabs()).map(|tab| tab.url());
        let mut sites: Vec<Url> = self.state.origins.iter().filter_map(|it| it.origin.parse().ok()).collect();
        let known: Vec<Url> = self.sites.iter().filter_map(|site| site.parse().ok()).chain(open).collect();
        for domain in self.state.cookies.iter().map(|cookie| cookie.domain.trim_start_matches('.')) {
            let receives = |site: &&Url| {
                site.host_str().is_some_and(|host| host == domain || host.ends_with(&format!(".{domain}")))
            };
            if sites.iter().find(receives).is_none() {
                sites.extend(known.iter().find(receives).cloned().or_else(|| format!("https://{domain}").parse().ok()));
            }
        }
        sites
    }

    fn first_expiry(&self) -> Option<f64> {
        let expiry = |named: bool| {
            let cookies =
                self.state.cookies.iter().filter(|it| if named { is_credential_name(&it.name) } else { it.http_only });
            cookies.filter_map(|cookie| cookie.expires).filter(|at| *at > 0.0).min_by(f64::total_cmp)
        };
        expiry(true).or_else(|| expiry(false))
    }

    pub fn warning(&self) -> Option<String> {
        let expiry = self.first_expiry()?;
        let (left, at) = (expiry - chrono::Utc::now().timestamp() as f64, timestamp(expiry)?);
        match left {
            ..=0.0 => {
                Some(format!("This login's first auth cookie expired at {at}; a new sign-in is probably needed."))
            }
            ..=WARNING_SECONDS => Some(format!("This login's first auth cookie expires within a day, at {at}.")),
            _ => None,
        }
    }

    pub fn reply(&self, reply: Reply) -> Reply {
        let reply = reply.with("cookies", self.state.cookies.len()).with("origins", self.state.origins.len());
        reply.with("auth_expires", self.first_expiry().and_then(timestamp)).with("warning", self.warning())
    }
}

/// `None` for a session cookie's -1.
pub fn timestamp(seconds: f64) -> Option<String> {
    DateTime::from_timestamp(seconds as i64, 0)
        .filter(|_| seconds > 0.0)
        .map(|at| at.to_rfc3339_opts(SecondsFormat::Secs, true))
}
