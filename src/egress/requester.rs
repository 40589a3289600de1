//! Finds out whether a request to a private address is a public page's, before anything is sent there.

use std::time::Duration;

use hyper::HeaderMap;
use url::Url;

use super::endpoint::Endpoint;
use crate::error::Result;
use crate::policy::{Reach, Way, from_public_page};

/// The browser tells of a request about when it makes it. Of a shared worker's, or an icon's, it never does.
const ANNOUNCEMENT_WAIT: Duration = Duration::from_secs(3);
const LOOK_INTERVAL: Duration = Duration::from_millis(2);

async fn awaited(verdict: impl Fn() -> Option<bool>) -> Option<bool> {
    let looking = async {
        loop {
            match verdict() {
                Some(verdict) => return verdict,
                None => tokio::time::sleep(LOOK_INTERVAL).await,
            }
        }
    };
    tokio::time::timeout(ANNOUNCEMENT_WAIT, looking).await.ok()
}

/// A page can hold back these headers, but cannot forge them.
pub(super) async fn admit_request(reach: &Reach, uri: &hyper::Uri, headers: &HeaderMap) -> Result<()> {
    let header = |name: &str| headers.get(name)?.to_str().ok();
    let url = Url::parse(&uri.to_string()).map_err(|_| from_public_page())?;
    let by_headers = || {
        let page = ["referer", "origin"].into_iter().find_map(|name| Url::parse(header(name)?).ok());
        page.map_or(!reach.has_public_page(), |page| reach.may_cross(&page, &url, Way::Subresource))
    };
    let may_go = header("sec-fetch-site") == Some("same-origin")
        || awaited(|| reach.verdict_on(&url)).await.unwrap_or_else(by_headers);
    may_go.then_some(()).ok_or_else(from_public_page)
}

pub(super) async fn admit_encrypted(reach: &Reach, endpoint: &Endpoint) -> Result<()> {
    let verdict = awaited(|| reach.verdict_on_tunnel(&endpoint.host, endpoint.port)).await;
    verdict.unwrap_or(!reach.has_public_page()).then_some(()).ok_or_else(from_public_page)
}

/// `handshake` is the first that a plain WebSocket sends through its tunnel.
pub(super) fn admit_socket(reach: &Reach, endpoint: &Endpoint, handshake: &[u8]) -> Result<()> {
    let head = String::from_utf8_lossy(handshake).to_ascii_lowercase();
    let page = head.lines().find_map(|line| Url::parse(line.strip_prefix("origin:")?).ok());
    let may_go = match page.zip(Url::parse(&format!("http://{endpoint}")).ok()) {
        Some((page, url)) => reach.may_cross(&page, &url, Way::Subresource),
        None => !reach.has_public_page(),
    };
    may_go.then_some(()).ok_or_else(from_public_page)
}
