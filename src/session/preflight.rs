//! Asks a server for its CORS preflight. While it routes requests, the driver answers each with a yes.

use std::sync::Arc;
use std::time::Duration;

use url::Url;

use super::session::Session;
use super::writes::describe_write;
use crate::browser::{ConnectionMode, Headers, Request, Route};

const TIMEOUT: Duration = Duration::from_secs(20);
const MAX_REMEMBERED: usize = 1000;
/// Those that need no preflight, and those that the browser itself adds.
const PLAIN_HEADERS: &str = "accept accept-language content-language range accept-encoding cache-control pragma connection \
    content-length cookie dnt host origin priority referer user-agent";
const PLAIN_TYPES: [&str; 3] = ["application/x-www-form-urlencoded", "multipart/form-data", "text/plain"];

struct Preflight {
    url: Url,
    origin: String,
    method: String,
    headers: Vec<String>,
}

impl Session {
    /// Gives the route back if it needs no preflight, or has had one.
    pub(super) fn after_preflight(self: &Arc<Self>, route: Route) -> Option<Route> {
        let applies = self.context.connection_mode() == ConnectionMode::Launched;
        let needed = Preflight::of(&route.request).filter(|it| applies && !self.preflights.lock().contains(&it.key()));
        let Some(preflight) = needed else { return Some(route) };
        let session = self.clone();
        tokio::spawn(async move {
            // A server that cannot be reached fails the request itself.
            if tokio::time::timeout(TIMEOUT, session.ask(&preflight, &route.request)).await != Ok(Some(false)) {
                let mut passed = session.preflights.lock();
                if passed.len() < MAX_REMEMBERED {
                    passed.insert(preflight.key());
                }
                return route.resume();
            }
            session.write_ended(route.request.id, "failed", false);
            if let Some(tab) = route.request.page.and_then(|page| session.tab_of(page)) {
                let request = describe_write(&route.request, &tab.url());
                tab.notify(format!("{request} did not leave the browser: its server refused the CORS preflight"));
            }
        });
        None
    }

    async fn ask(&self, preflight: &Preflight, request: &Request) -> Option<bool> {
        let names = preflight.headers.join(",");
        let mut sent = vec![("origin", &*preflight.origin), ("access-control-request-method", &preflight.method)];
        sent.extend([("accept", "*/*"), ("sec-fetch-mode", "cors")]);
        sent.extend((!names.is_empty()).then_some(("access-control-request-headers", &*names)));
        sent.extend(["user-agent", "referer"].into_iter().filter_map(|name| Some((name, request.headers.get(name)?))));
        let response = self.exchange("OPTIONS", &preflight.url, &sent, None).await.ok()?;
        Some((200..300).contains(&response.status()) && preflight.is_granted(&response.headers().collect()))
    }
}

impl Preflight {
    fn of(request: &Request) -> Option<Self> {
        let url = Url::parse(&request.url).ok().filter(|_| matches!(&*request.resource_type, "fetch" | "xhr"))?;
        let origin = request.headers.get("origin").filter(|origin| *origin != url.origin().ascii_serialization())?;
        let is_plain = |name: &str, value: &str| match name {
            "content-type" => PLAIN_TYPES.iter().any(|plain| value.to_lowercase().starts_with(plain)),
            _ => name.starts_with("sec-") || PLAIN_HEADERS.split(' ').any(|plain| plain == name),
        };
        let named = request.headers.iter().map(|(name, value)| (name.to_lowercase(), value));
        let mut headers: Vec<String> =
            named.filter(|(name, value)| !is_plain(name, value)).map(|(name, _)| name).collect();
        headers.sort();
        let preflight = Self { url, origin: origin.to_owned(), method: request.method.clone(), headers };
        (!preflight.has_plain_method() || !preflight.headers.is_empty()).then_some(preflight)
    }

    fn key(&self) -> String {
        format!("{} {} {} {}", self.origin, self.method, self.url, self.headers.join(","))
    }

    fn has_plain_method(&self) -> bool {
        matches!(&*self.method, "GET" | "HEAD" | "POST")
    }

    fn is_granted(&self, answer: &Headers) -> bool {
        let allows = |header: &str, wanted: &str| {
            let values =
                answer.iter().filter(|(name, _)| name.eq_ignore_ascii_case(header)).flat_map(|(_, it)| it.split(','));
            values.map(str::trim).any(|value| value == "*" || value.eq_ignore_ascii_case(wanted))
        };
        allows("access-control-allow-origin", &self.origin)
            && (self.has_plain_method() || allows("access-control-allow-methods", &self.method))
            && self.headers.iter().all(|name| allows("access-control-allow-headers", name))
    }
}
