//! Patterns that name origins: `https://example.com`, `example.com`, `*.example.com`, `localhost:3000`, `10.0.0.0/8`, `*`.

use std::{fmt, net::IpAddr, str::FromStr};

use ipnet::IpNet;
use url::{Host, Url};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct OriginPattern {
    /// Whether the scheme is https (or wss); `None` matches both.
    secure: Option<bool>,
    hosts: Hosts,
    port: Option<u16>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
enum Hosts {
    Any,
    Name(String),
    /// A name and everything under it.
    Tree(String),
    Addresses(IpNet),
}

/// The one spelling of a host: no trailing dot, and an IPv4-mapped address as IPv4.
pub fn normal_host(host: &Host<impl AsRef<str>>) -> Host {
    match host {
        Host::Domain(name) => Host::Domain(name.as_ref().trim_end_matches('.').to_ascii_lowercase()),
        Host::Ipv4(address) => Host::Ipv4(*address),
        Host::Ipv6(address) => address.to_ipv4_mapped().map_or(Host::Ipv6(*address), Host::Ipv4),
    }
}

impl OriginPattern {
    pub fn matches(&self, url: &Url) -> bool {
        let secure = matches!(url.scheme(), "https" | "wss");
        match (url.host(), url.port_or_known_default()) {
            (Some(host), Some(port)) => {
                self.secure.is_none_or(|wanted| wanted == secure) && self.matches_endpoint(&normal_host(&host), port)
            }
            _ => false,
        }
    }

    /// Matches without the scheme, which a tunnel does not reveal. `host` is a [`normal_host`].
    pub fn matches_endpoint(&self, host: &Host, port: u16) -> bool {
        self.port.is_none_or(|wanted| wanted == port)
            && match (&self.hosts, host) {
                (Hosts::Any, _) => true,
                (Hosts::Name(wanted), Host::Domain(name)) => wanted == name,
                (Hosts::Tree(root), Host::Domain(name)) => {
                    name.strip_suffix(root.as_str()).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
                }
                (Hosts::Addresses(net), Host::Ipv4(address)) => net.contains(&IpAddr::V4(*address)),
                (Hosts::Addresses(net), Host::Ipv6(address)) => net.contains(&IpAddr::V6(*address)),
                _ => false,
            }
    }

    /// Whether the pattern names no host in particular.
    pub fn is_any_host(&self) -> bool {
        self.hosts == Hosts::Any
    }

    /// The one origin that it matches, if it is only one.
    pub(crate) fn exact(&self) -> Option<Url> {
        self.to_string().parse::<ExactOrigin>().ok().map(|ExactOrigin(url)| url)
    }

    pub fn names_scheme(&self) -> bool {
        self.secure.is_some()
    }

    /// The reading for lists that restrict: whoever denies `example.com` means `www.example.com` too.
    pub(super) fn with_subdomains(mut self) -> Self {
        if let (None, Hosts::Name(name)) = (self.secure, &self.hosts) {
            self.hosts = Hosts::Tree(name.clone());
        }
        self
    }
}

/// One scheme, host and port.
pub(super) struct ExactOrigin(pub Url);

impl FromStr for ExactOrigin {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let is_origin = |url: &Url| {
            matches!(url.scheme(), "http" | "https")
                && url.as_str() == format!("{}/", url.origin().ascii_serialization())
        };
        let url = Url::parse(text.trim()).ok().filter(is_origin).filter(|_| !text.contains('*'));
        url.map(Self).ok_or_else(|| {
            format!("{text:?} is not one exact origin such as http://localhost:3000, with no * and no path")
        })
    }
}

impl FromStr for OriginPattern {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.trim();
        parse(&text.to_lowercase()).map_err(|why| {
            format!("{text:?} is not an origin such as https://example.com, *.example.com or localhost:3000: {why}")
        })
    }
}

fn parse(text: &str) -> Result<OriginPattern, &'static str> {
    let (secure, rest) = match text.split_once("://") {
        None => (None, text),
        Some(("*", rest)) => (None, rest),
        Some(("http" | "ws", rest)) => (Some(false), rest),
        Some(("https" | "wss", rest)) => (Some(true), rest),
        Some(_) => return Err("the scheme must be http or https"),
    };
    let rest = rest.strip_suffix('/').unwrap_or(rest);
    let (host, port) = match rest.rsplit_once(':') {
        Some((host, port)) if !host.contains(':') || host.ends_with(']') => (host, Some(port)),
        _ => (rest, None),
    };
    let port = match port {
        None => secure.map(|secure| if secure { 443 } else { 80 }),
        Some("*") => None,
        Some(port) if port.contains('/') => return Err("it has a path"),
        Some(port) => {
            Some(port.parse().ok().filter(|port| *port > 0).ok_or("the port is not a number from 1 to 65535")?)
        }
    };
    Ok(OriginPattern { secure, hosts: parse_hosts(host)?, port })
}

fn parse_hosts(text: &str) -> Result<Hosts, &'static str> {
    if text == "*" {
        return Ok(Hosts::Any);
    }
    let unbracketed = text.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')).unwrap_or(text);
    if let Ok(net) = unbracketed.parse::<IpNet>() {
        return Ok(Hosts::Addresses(net.trunc()));
    }
    if let Ok(address) = unbracketed.parse::<IpAddr>() {
        return Ok(Hosts::Addresses(address.to_canonical().into()));
    }
    if text.contains('/') {
        return Err("it has a path");
    }
    let root = text.strip_prefix("*.").or_else(|| text.strip_prefix('.'));
    let host = Host::parse(root.unwrap_or(text)).map_err(|_| "the host is not valid")?;
    let is_label =
        |label: &str| !label.is_empty() && label.bytes().all(|b| b.is_ascii_alphanumeric() || b"-_".contains(&b));
    match (normal_host(&host), root) {
        (Host::Domain(name), _) if name.contains('*') => Err("* stands only at the front, as in *.example.com"),
        (Host::Domain(name), _) if !name.split('.').all(is_label) => Err("the host is not valid"),
        (Host::Domain(name), Some(_)) => Ok(Hosts::Tree(name)),
        (Host::Domain(name), None) => Ok(Hosts::Name(name)),
        (Host::Ipv4(address), None) => Ok(Hosts::Addresses(IpAddr::V4(address).into())),
        _ => Err("an address has no subdomains"),
    }
}

impl fmt::Display for OriginPattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let scheme = self.secure.map(|secure| if secure { ("https://", 443) } else { ("http://", 80) });
        f.write_str(scheme.map_or("", |(prefix, _)| prefix))?;
        match &self.hosts {
            Hosts::Any => f.write_str("*")?,
            Hosts::Name(name) => f.write_str(name)?,
            Hosts::Tree(root) => write!(f, "*.{root}")?,
            Hosts::Addresses(net) => {
                let text =
                    if net.prefix_len() == net.max_prefix_len() { net.addr().to_string() } else { net.to_string() };
                if net.addr().is_ipv6() { write!(f, "[{text}]")? } else { f.write_str(&text)? }
            }
        }
        match self.port {
            port if port == scheme.map(|(_, default)| default) => Ok(()),
            Some(port) => write!(f, ":{port}"),
            None => f.write_str(":*"),
        }
    }
}
