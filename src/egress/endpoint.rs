//! The host and port that a hop leads to.

use std::fmt;

use url::{Host, Url};

use crate::config::normal_host;

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Endpoint {
    pub host: Host,
    pub port: u16,
}

impl Endpoint {
    pub fn of_url(url: &Url) -> Option<Self> {
        Some(Self { host: normal_host(&url.host()?), port: url.port_or_known_default()? })
    }

    pub fn of_uri(uri: &hyper::Uri) -> Option<Self> {
        Some(Self { host: normal_host(&Host::parse(uri.host()?).ok()?), port: uri.port_u16().unwrap_or(80) })
    }
}

impl fmt::Display for Endpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.host, self.port)
    }
}
