//! Reads a URL as a model writes it.

use url::{Host, Url};

use super::{blocked, names_loopback};
use crate::{
    config::normal_host,
    error::{Error, Reason, Result},
};

const LONGEST_URL: usize = 2 * 1024 * 1024;
const EXAMPLE: &str = r#"navigate(url="https://example.com")"#;

/// Without a scheme a URL is https, but http for localhost, an IP address or an explicit port.
pub fn parse_url(text: &str) -> Result<Url> {
    let invalid =
        |why: &dyn std::fmt::Display| Error::bad_params(format!("url is not a web address: {why}.")).hint(EXAMPLE);
    let text = text.trim().trim_start_matches(['<', '"', '\'']);
    let text = text.strip_suffix(['>', '"']).unwrap_or(text);
    if text.len() > LONGEST_URL {
        return Err(invalid(&"it is longer than the 2 MB that browsers take"));
    }
    let rest = text.strip_prefix("//").unwrap_or(text);
    if rest.starts_with(['/', '\\', '.', '?', '#']) {
        return Err(invalid(&"it has no host; give the whole address"));
    }
    let authority = rest.split(['/', '?', '#']).next().unwrap_or(rest);
    let port = authority.rsplit_once(':').and_then(|(_, port)| port.parse::<u32>().ok());
    let names_scheme = |(scheme, _): (&str, &str)| match scheme.to_ascii_lowercase().as_str() {
        "javascript" | "data" | "tel" | "about" => true,
        scheme => port.is_none() && !scheme.contains(['.', '[']),
    };
    let url = if authority.split_once(':').is_some_and(names_scheme) {
        Url::parse(rest)
    } else {
        Url::parse(&format!("http://{rest}")).and_then(|plain| {
            let host = plain.host().map(|host| normal_host(&host));
            let local = host.is_some_and(|host| !matches!(host, Host::Domain(_)) || names_loopback(&host));
            if port.map_or(local, |port| port != 443) { Ok(plain) } else { Url::parse(&format!("https://{rest}")) }
        })
    };
    let url = url.map_err(|why| invalid(&why))?;
    check_scheme(&url).map(|()| url)
}

pub(super) fn check_scheme(url: &Url) -> Result<()> {
    if matches!(url.scheme(), "http" | "https") || url.as_str() == "about:blank" {
        return Ok(());
    }
    Err(blocked(Reason::Scheme, "Tools navigate to http, https and about:blank only.").hint(EXAMPLE))
}
