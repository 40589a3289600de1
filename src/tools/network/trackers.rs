//! Leaves the requests of advertising and analytics out of a listing.

use crate::policy::classify::TRACKERS;
use crate::session::Exchange;

/// Takes their requests out if `include_analytics` is false, and gives how many those were.
pub(super) fn leave_out(exchanges: &mut Vec<Exchange>, include_analytics: Option<bool>) -> Option<usize> {
    let all = exchanges.len();
    let is_tracker = |exchange: &Exchange| {
        let host = url::Url::parse(&exchange.request.url).ok().and_then(|url| Some(format!(".{}", url.host_str()?)));
        host.is_some_and(|host| TRACKERS.split_whitespace().any(|tracker| host.ends_with(&format!(".{tracker}"))))
    };
    exchanges.retain(|exchange| include_analytics != Some(false) || !is_tracker(exchange));
    Some(all - exchanges.len()).filter(|count| *count > 0)
}
