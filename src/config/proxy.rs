//! The user's own proxy: `PROXY`, or else the standard variables.

use std::collections::BTreeMap;

use base64::{Engine, engine::general_purpose::STANDARD};
use percent_encoding::percent_decode_str;
use secrecy::{ExposeSecret, SecretString};
use url::{Host, Url};

use super::OriginPattern;

/// Where traffic goes after our own proxy. The default is straight to the site.
#[derive(Debug, Clone, Default)]
pub struct Upstream {
    /// For plain HTTP.
    pub http: Option<ProxyServer>,
    /// For tunnels: HTTPS and WebSockets.
    pub https: Option<ProxyServer>,
    /// `NO_PROXY`.
    pub bypass: Vec<OriginPattern>,
}

#[derive(Debug, Clone)]
pub struct ProxyServer {
    pub socks: bool,
    pub host: Host,
    pub port: u16,
    /// User name and password.
    pub login: Option<(String, SecretString)>,
}

impl ProxyServer {
    /// Messages never repeat the text: it may hold a password.
    pub fn parse(text: &str) -> Result<Self, String> {
        let (scheme, rest) = text.trim().split_once("://").unwrap_or(("http", text.trim()));
        let socks = match scheme.to_ascii_lowercase().as_str() {
            "http" => false,
            "socks" | "socks5" | "socks5h" => true,
            _ => return Err("only http:// and socks5:// proxies are supported".into()),
        };
        let invalid = || "it is not a proxy address such as http://user:password@host:3128".to_owned();
        let url = Url::parse(&format!("http://{rest}")).map_err(|_| invalid())?;
        let decode = |part: &str| percent_decode_str(part).decode_utf8_lossy().into_owned();
        let login = (!url.username().is_empty() || url.password().is_some())
            .then(|| (decode(url.username()), decode(url.password().unwrap_or_default()).into()));
        let default_port = if socks && !rest.trim_end_matches('/').ends_with(":80") { 1080 } else { 80 };
        Ok(Self {
            socks,
            host: url.host().ok_or_else(invalid)?.to_owned(),
            port: url.port().unwrap_or(default_port),
            login,
        })
    }

    /// The value of a `Proxy-Authorization` header.
    pub fn basic_authorization(&self) -> Option<String> {
        let (user, password) = self.login.as_ref()?;
        Some(format!("Basic {}", STANDARD.encode(format!("{user}:{}", password.expose_secret()))))
    }
}

impl Upstream {
    pub(super) fn load(setting: Option<&str>, env: &BTreeMap<String, String>) -> Result<Self, String> {
        let variable = |name: &str| {
            let spellings = [name.to_ascii_lowercase(), name.to_owned()];
            spellings.into_iter().find_map(|name| env.get(&name).map(|value| (name, value)))
        };
        let standard = |name: &str| {
            let found = variable(name).or_else(|| variable("ALL_PROXY"));
            let parsed = found.map(|(name, value)| {
                ProxyServer::parse(value).map_err(|why| format!("{name}: {why}; PORTHOLE_PROXY=off ignores it"))
            });
            parsed.transpose()
        };
        let (http, https) = match setting {
            Some(word) if ["off", "none", "direct"].iter().any(|off| word.eq_ignore_ascii_case(off)) => (None, None),
            Some(address) => {
                let server = ProxyServer::parse(address)?;
                (Some(server.clone()), Some(server))
            }
            None => (standard("HTTP_PROXY")?, standard("HTTPS_PROXY")?),
        };
        // Other programs share NO_PROXY, so an entry in a dialect that we do not know is skipped.
        let entries = variable("NO_PROXY").map_or("", |(_, value)| value).split([',', ' ']);
        // A machine-wide proxy cannot reach this machine's loopback; one named for Porthole is taken at its word.
        let loopback = ["localhost", "127.0.0.0/8", "::1"].into_iter().filter(|_| setting.is_none());
        let bypass = entries
            .chain(loopback)
            .filter_map(|entry| entry.parse().ok())
            .map(OriginPattern::with_subdomains)
            .collect();
        Ok(Self { http, https, bypass })
    }
}
