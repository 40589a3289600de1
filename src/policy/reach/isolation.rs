//! Keeps public pages away from private addresses.
//!
//! The browser says whose a request is, and the proxy sees where it goes. So each request to a private address is
//! announced here with its verdict, and the proxy looks that up.

use std::collections::{HashSet, VecDeque};
use std::sync::LazyLock;

use percent_encoding::percent_decode_str;
use regex::Regex;
use url::{Host, Origin, Position, Url};

use super::{MOST_NAMED, Reach, blocked, endpoint, is_local_name};
use crate::config::normal_host;
use crate::error::{Error, Reason};
use crate::policy::site_of;

/// A request that is forgotten is judged by its headers.
const MAX_ANNOUNCED: usize = 2048;

static SIGN_IN_WORDS: LazyLock<Regex> = LazyLock::new(|| {
    let words = "log.?in|log.?out|sign.?in|sign.?out|oauth|authori[sz]|authenticat|openid|saml|client_id|checkout";
    Regex::new(&format!(r"(?i){words}|\b(auth|sso|idp|cas|oidc|accounts?)\b")).expect("a valid pattern")
});

/// How a page comes to ask for an address.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Way {
    Subresource,
    /// A navigation by GET.
    Link,
    /// A navigation by a redirect or a posted form.
    Handover,
}

#[derive(Debug, Default, Clone)]
pub(super) struct Isolation {
    /// Until then no request can be a public page's.
    pub has_met_public: bool,
    has_public_page: bool,
    /// The names that resolved to private addresses.
    pub private_names: HashSet<Host>,
    /// The requests under way, oldest first, and whether each may go.
    announced: VecDeque<(u64, String, bool)>,
    /// Where private pages have gone by https.
    tunnels: HashSet<(Host, u16)>,
    /// The private pages that the agent has opened, or has been at.
    pages: HashSet<String>,
    /// Public sites, each with a private origin that sent a sign-in there and awaits its return.
    returns: HashSet<(String, Origin)>,
}

/// Browsers escape other characters than we do.
fn key(url: &Url) -> String {
    percent_decode_str(&url[Position::BeforeHost..Position::AfterQuery]).decode_utf8_lossy().into_owned()
}

/// Emptying one of these sets only refuses more.
fn add<T: Eq + std::hash::Hash>(set: &mut HashSet<T>, item: T) {
    if set.len() >= MOST_NAMED {
        set.clear();
    }
    set.insert(item);
}

pub fn from_public_page() -> Error {
    let message = "A public page may not reach a loopback or private address. navigate can open one by its address.";
    blocked(Reason::PrivateAddress, message)
}

impl Reach {
    pub fn is_private(&self, url: &Url) -> bool {
        matches!(url.origin(), Origin::Tuple(_, host, _) if self.is_private_host(&normal_host(&host)))
    }

    pub(super) fn is_private_host(&self, host: &Host) -> bool {
        is_local_name(host) || self.isolation.lock().private_names.contains(host)
    }

    /// `from` is the page that asks, or the address that redirects.
    pub fn may_cross(&self, from: &Url, to: &Url, way: Way) -> bool {
        let is_return = || {
            let awaited = site_of(from).map(|site| (site, to.origin()));
            way != Way::Subresource && awaited.is_some_and(|it| self.isolation.lock().returns.contains(&it))
        };
        // A person who lists both has vouched for the pair.
        let is_listed = |url: &Url| self.allow.iter().any(|pattern| !pattern.is_any_host() && pattern.matches(url));
        !self.is_private(to) || self.is_private(from) || is_return() || is_listed(from) && is_listed(to)
    }

    /// A private page that hands a tab to a sign-in provider lets it come back, also by way of further providers.
    pub fn note_navigation(&self, from: &Url, to: &Url, way: Way) {
        let (Some(source), Some(site)) = (site_of(from), site_of(to).filter(|_| !self.is_private(to))) else { return };
        let mut origins = Vec::from_iter(self.is_private(from).then(|| from.origin()));
        let returns = &mut self.isolation.lock().returns;
        origins.extend(returns.iter().filter(|(holder, _)| *holder == source).map(|(_, origin)| origin.clone()));
        let address = key(to);
        for origin in origins {
            if way == Way::Handover
                || SIGN_IN_WORDS.is_match(&address)
                || address.contains(&origin.ascii_serialization())
            {
                add(returns, (site.clone(), origin));
            }
        }
    }

    /// For a document that has loaded, or that the agent may open.
    pub fn note_page(&self, url: &Url) {
        match self.is_private(url) {
            true => add(&mut self.isolation.lock().pages, key(url)),
            false => self.isolation.lock().has_public_page |= url.origin().is_tuple(),
        }
    }

    pub fn knows_page(&self, url: &Url) -> bool {
        self.isolation.lock().pages.contains(&key(url))
    }

    pub fn announce(&self, request: u64, url: &Url, may_go: bool) {
        let isolation = &mut *self.isolation.lock();
        isolation.announced.retain(|(other, ..)| *other != request);
        isolation.announced.push_back((request, key(url), may_go));
        if isolation.announced.len() > MAX_ANNOUNCED {
            isolation.announced.pop_front();
        }
        if let Some(endpoint) = endpoint(url).filter(|_| may_go && url.scheme() == "https") {
            add(&mut isolation.tunnels, endpoint);
        }
    }

    pub fn note_ended(&self, request: u64) {
        self.isolation.lock().announced.retain(|(other, ..)| *other != request);
    }

    /// Whether the proxy must know whose a request to this host is.
    pub fn isolates(&self, host: &Host) -> bool {
        self.is_private_host(host) && self.isolation.lock().has_met_public
    }

    pub fn has_public_page(&self) -> bool {
        self.isolation.lock().has_public_page
    }

    /// `None` until it is announced. Of two requests for one address, the refused one decides.
    pub fn verdict_on(&self, url: &Url) -> Option<bool> {
        let (wanted, isolation) = (key(url), self.isolation.lock());
        isolation.announced.iter().filter(|(_, address, _)| *address == wanted).map(|(.., may_go)| *may_go).min()
    }

    /// The same for an encrypted connection, in which single requests are not seen.
    pub fn verdict_on_tunnel(&self, host: &Host, port: u16) -> Option<bool> {
        let isolation = self.isolation.lock();
        let authority = if port == 443 { format!("{host}/") } else { format!("{host}:{port}/") };
        let is_refused =
            isolation.announced.iter().any(|(_, address, may_go)| !may_go && address.starts_with(&authority));
        isolation.tunnels.contains(&(host.clone(), port)).then_some(true).or(is_refused.then_some(false))
    }
}
