//! What counts as one site, and the address that says nothing but its name.

use url::{Host, Origin, Url};

use super::zone::{is_local_name, names_loopback};
use crate::config::normal_host;

/// The registrable domain of a host or of a cookie's domain. An IP address stands for itself.
pub fn domain_of(host: &str) -> String {
    let host = host.trim_matches('.').to_lowercase();
    let is_name = matches!(Host::parse(&host), Ok(Host::Domain(_)));
    psl::domain_str(&host).filter(|_| is_name).unwrap_or(&host).to_owned()
}

/// A registrable domain; host and port for an IP address or localhost. `None` for a page that has no origin.
pub fn site_of(url: &Url) -> Option<String> {
    let Origin::Tuple(_, host, port) = url.origin() else { return None };
    Some(match normal_host(&host) {
        Host::Domain(name) if !names_loopback(&Host::Domain(name.clone())) => domain_of(&name),
        host => format!("{host}:{port}"),
    })
}

/// Whether no part of it is the agent's to choose, beyond which site it is.
pub fn is_bare(url: &Url) -> bool {
    let Some(host) = url.host().map(|host| normal_host(&host)) else { return true };
    let is_plain_name = match &host {
        Host::Domain(name) => {
            let name = name.strip_prefix("www.").unwrap_or(name);
            // Whoever runs a suffix such as a dynamic DNS service sees every label before it.
            let is_sublet = psl::suffix(name.as_bytes()).is_some_and(|it| it.typ() == Some(psl::Type::Private));
            name == "localhost" || !names_loopback(&host) && domain_of(name) == name && !is_sublet
        }
        _ => true,
    };
    is_plain_name
        && (url.port().is_none() || is_local_name(&host))
        && &url[url::Position::BeforePath..] == "/"
        && url.username().is_empty()
        && url.password().is_none()
}
