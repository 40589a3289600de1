//! The commonest hosts of advertising and analytics.

use crate::session::Exchange;

pub(super) const TRACKERS: &str = "doubleclick.net googlesyndication.com google-analytics.com googletagmanager.com googleadservices.com \
    adnxs.com criteo.com taboola.com outbrain.com amazon-adsystem.com scorecardresearch.com hotjar.com connect.facebook.net";

/// Takes their requests out if `include_analytics` is false, and gives how many those were.
pub(super) fn leave_out(exchanges: &mut Vec<Exchange>, include_analytics: Option<bool>) -> Option<usize> {
    let all = exchanges.len();
    let is_tracker = |exchange: &Exchange| {
        let host = url::Url::parse(&exchange.request.url).ok().and_then(|url| Some(format!(".{}", url.host_str()?)));
        host.is_some_and(|host| TRACKERS.split(' ').any(|tracker| host.ends_with(&format!(".{tracker}"))))
    };
    exchanges.retain(|exchange| include_analytics != Some(false) || !is_tracker(exchange));
    Some(all - exchanges.len()).filter(|count| *count > 0)
}
