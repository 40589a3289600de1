//! Where one session's browser may connect: the origin lists, and the addresses that stay closed until they are named.

mod isolation;
mod own_ports;
mod parse;
#[cfg(test)]
mod tests;

use std::{
    collections::{HashMap, HashSet},
    net::{IpAddr, Ipv4Addr},
};

use parking_lot::Mutex;
use url::{Host, Url};

use self::isolation::Isolation;
pub use self::{
    isolation::{Way, from_public_page},
    own_ports::{OwnPort, OwnPorts},
    parse::parse_url,
};
use super::Permit;
use super::address::zone::{self, Zone, is_local_name, names_loopback};
use crate::{
    config::{Egress, GateClass, OriginPattern, Settings, normal_host},
    error::{Code, Error, Reason, Result},
};

/// Navigations are budgeted, so only a session with very large budgets comes near this.
const MOST_NAMED: usize = 10_000;

#[derive(Debug)]
pub struct Reach {
    allow: Vec<OriginPattern>,
    deny: Vec<OriginPattern>,
    egress: Egress,
    own_ports: OwnPorts,
    opened: Mutex<Opened>,
    isolation: Mutex<Isolation>,
}

#[derive(Debug, Default, Clone)]
struct Opened {
    loopback: bool,
    /// Hosts that a navigation named, and whether each has been seen to be public.
    named: HashMap<Host, bool>,
    /// Endpoints off the allow list that a person allowed.
    approved: HashSet<(Host, u16)>,
}

impl Reach {
    pub fn new(settings: &Settings, own_ports: OwnPorts) -> Self {
        let (allow, deny) = (settings.allow_origins.clone(), settings.deny_origins.clone());
        Self { allow, deny, egress: settings.egress, own_ports, opened: Mutex::default(), isolation: Mutex::default() }
    }

    /// Opens what was opened in the session that this one replaces.
    pub fn inherit(&self, earlier: &Self) {
        *self.opened.lock() = earlier.opened.lock().clone();
        *self.isolation.lock() = earlier.isolation.lock().clone();
    }

    pub fn own_ports(&self) -> &OwnPorts {
        &self.own_ports
    }

    /// Judges a URL that a tool was asked to go to: refused, behind a gate, or free. Then call [`Self::open`].
    pub fn check_navigation(&self, url: &Url) -> Result<Option<GateClass>> {
        parse::check_scheme(url)?;
        let Some((host, port)) = endpoint(url) else { return Ok(None) };
        self.check_always(&host, port, zone::literal_address(&host))?;
        Ok((!self.is_listed(&host, port)).then_some(GateClass::NavigationOfflist))
    }

    /// Records that a permitted navigation names this URL.
    pub fn open(&self, url: &Url, permit: &Permit) {
        let Some((host, port)) = endpoint(url) else { return };
        let mut opened = self.opened.lock();
        if opened.named.len().max(opened.approved.len()) >= MOST_NAMED {
            *opened = Opened::default();
        }
        if permit.classes().contains(&GateClass::NavigationOfflist) {
            // Nearly every site sends http on to https.
            opened.approved.extend([(host.clone(), port), (host.clone(), if port == 80 { 443 } else { port })]);
        }
        opened.loopback |= names_loopback(&host);
        opened.named.entry(host).or_default();
    }

    /// Judges any request by its URL alone, for browsers that cannot use the proxy.
    pub fn check_url(&self, url: &Url) -> Result<()> {
        endpoint(url).map_or(Ok(()), |(host, port)| self.check_host(&host, port))
    }

    /// Judges a connection before its name is resolved, so that a refused name causes no lookup.
    pub fn check_host(&self, host: &Host, port: u16) -> Result<()> {
        let host = normal_host(host);
        let address = zone::literal_address(&host);
        self.check_always(&host, port, address)?;
        if !self.is_listed(&host, port) {
            return Err(blocked(
                Reason::Offlist,
                "The origin is not in ALLOW_ORIGINS; a navigate call to it asks a person.",
            ));
        }
        if !self.is_private_host(&host) {
            self.isolation.lock().has_met_public = true;
        }
        address.map_or(Ok(()), |address| self.check_opened(&host, port, address))
    }

    /// Judges what a name resolved to. One refused address refuses the name.
    pub fn check_addresses(&self, host: &Host, port: u16, addresses: &[IpAddr]) -> Result<()> {
        let host = normal_host(host);
        for address in addresses {
            self.check_always(&host, port, Some(*address))?;
            self.check_opened(&host, port, *address)?;
        }
        let is_public = addresses.iter().all(|address| Zone::of(*address) == Zone::Public);
        if let Some(seen_public) = self.opened.lock().named.get_mut(&host) {
            *seen_public |= is_public && !addresses.is_empty();
        }
        if !is_public {
            self.isolation.lock().private_names.insert(host);
        }
        Ok(())
    }

    /// The rules that no navigation and no person lifts.
    fn check_always(&self, host: &Host, port: u16, address: Option<IpAddr>) -> Result<()> {
        if self.deny.iter().any(|pattern| denies(pattern, host, port, address)) {
            return Err(blocked(Reason::DeniedOrigin, "The origin is in DENY_ORIGINS, so it got no request."));
        }
        let Some(address) = address else { return Ok(()) };
        match Zone::of(address) {
            Zone::Forbidden => Err(blocked(
                Reason::LinkLocal,
                "Link-local, multicast and cloud metadata addresses are always refused.",
            )),
            _ if self.own_ports.holds(address, port) => {
                Err(blocked(Reason::OwnPort, "That port is Porthole's own, and is always refused."))
            }
            Zone::Loopback | Zone::Private if self.egress == Egress::Public => Err(blocked(
                Reason::PrivateAddress,
                "The address is loopback or private, and EGRESS=public never opens those.",
            )),
            _ => Ok(()),
        }
    }

    fn check_opened(&self, host: &Host, port: u16, address: IpAddr) -> Result<()> {
        let names = |pattern: &OriginPattern| !pattern.is_any_host() && pattern.matches_endpoint(host, port);
        if Zone::of(address) == Zone::Public || self.allow.iter().any(names) {
            return Ok(());
        }
        let opened = self.opened.lock();
        match opened.named.get(host) {
            Some(false) => Ok(()),
            Some(true) => Err(blocked(
                Reason::Rebinding,
                "The name was public and now points at a private address, so it was refused.",
            )),
            // Loopback is one machine under many names, but a stranger's name that points at it is not one of them.
            None if opened.loopback && names_loopback(host) => Ok(()),
            None => Err(blocked(
                Reason::PrivateAddress,
                "A loopback or private host opens only once a navigate call or ALLOW_ORIGINS names it.",
            )),
        }
    }

    fn is_listed(&self, host: &Host, port: u16) -> bool {
        self.allow.is_empty()
            || self.allow.iter().any(|pattern| pattern.matches_endpoint(host, port))
            || self.opened.lock().approved.contains(&(host.clone(), port))
    }
}

/// A denied server stays denied under its other names.
fn denies(pattern: &OriginPattern, host: &Host, port: u16, address: Option<IpAddr>) -> bool {
    let by_address = |address: IpAddr| match zone::unwrapped(address) {
        IpAddr::V4(address) if address.is_unspecified() => {
            pattern.matches_endpoint(&Host::Ipv4(Ipv4Addr::LOCALHOST), port)
        }
        IpAddr::V4(address) => pattern.matches_endpoint(&Host::Ipv4(address), port),
        IpAddr::V6(address) => pattern.matches_endpoint(&Host::Ipv6(address), port),
    };
    // `localhost:3000` names one server, however loopback is spelt; a bare `localhost` only names a name.
    let by_local_port = |address: IpAddr| {
        let aliases = [Host::Domain("localhost".to_owned()), Host::Ipv4(Ipv4Addr::LOCALHOST)];
        let names_port = |alias: &Host| pattern.matches_endpoint(alias, port) && !pattern.matches_endpoint(alias, 0);
        Zone::of(address) == Zone::Loopback && aliases.iter().any(names_port)
    };
    pattern.matches_endpoint(host, port) || address.is_some_and(|address| by_address(address) || by_local_port(address))
}

fn endpoint(url: &Url) -> Option<(Host, u16)> {
    Some((normal_host(&url.host()?), url.port_or_known_default()?))
}

/// The message never names the host: a page may have chosen it.
fn blocked(reason: Reason, message: &str) -> Error {
    Error::new(Code::NavigationBlocked, message).because(reason)
}
