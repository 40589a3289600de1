//! Applies a session's rules to its requests, once the gates have let them go.

use std::sync::Arc;
use std::time::{Duration, Instant};

use url::Url;

use super::session::Session;
use super::state::rules::Handling;
use crate::browser::{ConnectionMode, Headers, Request, Route};
use crate::error::{Code, Error, Reason, Result};
use crate::model::UrlPattern;

const MAX_RELAYED_BYTES: usize = 32 << 20;
const RELAY_TIMEOUT: Duration = Duration::from_secs(60);

impl Session {
    /// Gives the route back if no rule has anything to say about it.
    pub(super) fn apply_rules(self: &Arc<Self>, route: Route) -> Option<Route> {
        let request = route.request.clone();
        let note = |ruled| self.traffic.lock().update(request.id, |exchange| exchange.ruled = Some(ruled));
        let (mut added, mut has_secret, mut address) = (Headers::default(), false, request.url.clone());
        for rule in self.rules.lock().list.iter_mut().rev().filter(|rule| rule.fits(&request)) {
            rule.hits += 1;
            match &rule.handling {
                Handling::Block => {
                    note("blocked");
                    self.write_ended(request.id, "failed", false);
                    route.abort();
                    return None;
                }
                Handling::Mock { is_private: true, .. } if !self.may_tell_its_page(&request) => rule.hits -= 1,
                Handling::Mock { status, headers, body, .. } => {
                    note("mocked");
                    route.fulfill(*status, headers, body.as_bytes());
                    return None;
                }
                Handling::StripParams(names) => match without_params(&address, names) {
                    Some(shorter) => address = shorter,
                    None => rule.hits -= 1,
                },
                Handling::AddHeaders { headers, secret } => {
                    added = with_defaults(added, headers);
                    has_secret |= secret;
                }
            }
        }
        if added.0.is_empty() && address == request.url {
            return Some(route);
        }
        let headers = with_defaults(added, &request.headers);
        if has_secret {
            let session = self.clone();
            tokio::spawn(tokio::time::timeout(
                RELAY_TIMEOUT,
                async move { session.relay(route, &address, headers).await },
            ));
        } else {
            route.resume_as(Some(address).filter(|address| *address != request.url), &headers);
        }
        None
    }

    fn may_tell_its_page(&self, request: &Request) -> bool {
        let page = if request.is_navigation { Some(&request.url) } else { request.document_url.as_ref() };
        page.and_then(|page| page.parse().ok()).is_some_and(|page| self.consent.may_tell(&page, Instant::now()))
    }

    /// A browser drops a response's body when its page leaves, as many do straight after a write. So while a recording is
    /// made, such a write is sent from here. Gives any other route back.
    pub(super) fn relay_for_recording(self: &Arc<Self>, route: Route) -> Option<Route> {
        let request = &route.request;
        let origin = |url: &str| Url::parse(url).ok().map(|url| url.origin().ascii_serialization());
        let own =
            origin(&request.url).filter(|own| request.frame_url.as_deref().and_then(origin).as_ref() == Some(own));
        let Some(own) = own.filter(|_| self.recording.wants_relayed(request)) else { return Some(route) };
        let headers = with_defaults(request.headers.clone(), &Headers::from_iter([("origin", own)]));
        let (session, address) = (self.clone(), request.url.clone());
        tokio::spawn(tokio::time::timeout(RELAY_TIMEOUT, async move { session.relay(route, &address, headers).await }));
        None
    }

    /// Why a load of this address failed, if the proxy or the routing that stands in for it was the cause.
    pub fn failure_for(&self, url: &Url) -> Option<Error> {
        if self.rules.lock().blocks_page(url) {
            let blocked = Error::new(Code::NavigationBlocked, "A rule from set_routing blocks that address.");
            return Some(blocked.because(Reason::RoutingRule).hint(r#"set_routing(action="clear")"#));
        }
        match self.context.connection_mode() {
            ConnectionMode::Launched => self.proxy.failure_for(url),
            ConnectionMode::Remote | ConnectionMode::Attached => self.reach.check_url(url).err(),
        }
    }

    /// A browser may repeat a request's headers to wherever it is redirected, so one with a secret is made from here.
    async fn relay(&self, route: Route, address: &str, headers: Headers) -> Result<()> {
        let request = &route.request;
        let url = crate::policy::parse_url(address)?;
        let mut fetched = self.fetch(&request.method, &url, &headers, request.post_data.clone()).await?;
        let mut body = Vec::new();
        while let Some(chunk) = fetched.chunk().await? {
            body.extend_from_slice(&chunk);
            if body.len() > MAX_RELAYED_BYTES {
                return Err(Error::new(Code::UnsupportedContent, "The response is too large to relay."));
            }
        }
        let headers = fetched.headers.iter().filter(|(name, _)| *name != "transfer-encoding").collect();
        self.recording.note_relayed(request.id, &body);
        route.fulfill(fetched.status, &headers, &body);
        Ok(())
    }
}

fn with_defaults(own: Headers, defaults: &Headers) -> Headers {
    own.iter().chain(defaults.iter().filter(|(name, _)| own.get(name).is_none())).collect()
}

/// `None` if the address has none of them. The rest of its query stays as it was written.
fn without_params(address: &str, names: &[String]) -> Option<String> {
    let (place, query) = address.split_once('?')?;
    let names: Vec<_> = names.iter().map(|name| UrlPattern::whole("", name)).collect();
    let is_named = |pair: &str| {
        let name = url::form_urlencoded::parse(pair.as_bytes()).next().unwrap_or_default().0;
        names.iter().any(|it| it.matches(&name))
    };
    let kept = query.split('&').filter(|pair| !is_named(pair)).collect::<Vec<_>>().join("&");
    (kept != query).then(|| if kept.is_empty() { place.to_owned() } else { format!("{place}?{kept}") })
}
