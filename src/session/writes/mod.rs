//! Brings the writes of every channel to the session's ledger, and carries out its verdicts.
//!
//! There is one ledger for all tabs, since a no holds for an origin, and a worker's writes have no tab.

mod arrival;
mod questions;
mod verdicts;

use url::Url;

pub use self::questions::Claim;
use super::state::held_writes::{Held, Hold};
use crate::browser::Request;
use crate::model::text::clip;
use crate::policy::classify;

pub(super) fn is_write(request: &Request) -> bool {
    let is_asset = matches!(request.resource_type.as_str(), "script" | "stylesheet" | "font" | "media");
    match request.method.as_str() {
        "OPTIONS" => false,
        "GET" | "HEAD" => !is_asset && request.url.parse().is_ok_and(|url| classify::link(&url).is_some()),
        _ => true,
    }
}

/// `POST /save`
pub fn describe_write(request: &Request, page_url: &Url) -> String {
    let own = Url::parse(&request.url).ok().filter(|url| url.origin() == page_url.origin());
    let address = own.as_ref().map_or(&*request.url, |url| &url[url::Position::BeforePath..]);
    format!("{} {}", request.method, clip(address, 150))
}
