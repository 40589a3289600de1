//! Watches what crosses between private pages and the rest: which were read, and whose each request is.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Instant;

use url::Url;

use super::session::Session;
use super::tab::Tab;
use super::tab::owner::Owner;
use crate::browser::{ConnectionMode, LoadState, Request, Response, Route};
use crate::error::{Code, Error, Reason};
use crate::model::text::clip;
use crate::policy::{Way, from_public_page, http_login};

fn web_address(text: &str) -> Option<Url> {
    Url::parse(text).ok().filter(|url| url.origin().is_tuple())
}

fn way_of(request: &Request) -> Way {
    match () {
        () if !request.is_navigation => Way::Subresource,
        () if request.method == "GET" && request.redirected_from.is_none() => Way::Link,
        () => Way::Handover,
    }
}

/// The return from a provider of single sign-on, which signs a site in without a password of its own.
fn completes_sign_in(request: &Request, url: &Url) -> bool {
    let body = url::form_urlencoded::parse(request.post_data.as_deref().unwrap_or_default());
    let names: Vec<_> = url.query_pairs().chain(body).map(|(name, _)| name).collect();
    let has = |name: &str| names.iter().any(|it| it == name);
    has("code") && has("state") || ["id_token", "SAMLResponse", "wresult", "oauth_verifier"].into_iter().any(has)
}

impl Session {
    /// Any result may tell of a page that a tab is at, so being there counts as reading it.
    pub fn note_read(&self, url: &Url, tab: Option<&Tab>) {
        let is_private = tab.is_some_and(|tab| tab.owner() != Owner::Agent)
            || self.reach.is_private(url)
            || self.context.has_sign_in(url)
            || http_login(&self.host.settings, url).is_some();
        if is_private && !self.consent.is_test_origin(url) {
            self.consent.exposure.note_read(url);
        }
    }

    pub(super) fn note_arrival(&self, tab: &Tab, address: &str, is_main_frame: bool) {
        let Some(url) = web_address(address).filter(|_| tab.is_governed()) else { return };
        self.reach.note_page(&url);
        if is_main_frame && self.is_left_to_person.load(Ordering::Relaxed) {
            self.context.note_sign_in(&url);
        }
        if is_main_frame || self.host.settings.enters_frame(&url) {
            self.note_read(&url, Some(tab));
            self.consent.exposure.note_address(&url);
        }
    }

    /// The page that makes a request, or the address that redirects to it.
    fn requester(&self, request: &Request, tab: Option<&Tab>) -> Option<Url> {
        if request.redirected_from.is_some() {
            return web_address(request.redirector.as_deref()?);
        }
        let named = ["referer", "origin"].into_iter().find_map(|name| web_address(request.headers.get(name)?));
        if named.is_some() || request.document_url.is_some() {
            return named.or_else(|| web_address(request.document_url.as_deref()?));
        }
        match tab {
            Some(tab) => web_address(&self.tab_of(tab.opener?)?.page.url()),
            // A popup asks for its page before it is a tab.
            None => {
                let (page, cause) = self.writes.touched.lock().last().cloned()?;
                (request.is_navigation && !cause.has_ended()).then_some(page)
            }
        }
    }

    /// Tells the proxy whether a request may go to a private address. Returns the refusal of one that must not leave.
    pub(super) fn check_borders(&self, request: &Request) -> Option<Error> {
        let (url, tab) = (web_address(&request.url)?, request.page.and_then(|page| self.tab_of(page)));
        if tab.as_ref().is_some_and(|tab| !tab.is_governed()) {
            return None;
        }
        let is_opening = |tab: &Arc<Tab>| tab.is_being_left() || request.document_url.is_none() && tab.opener.is_none();
        let is_agents =
            request.is_page_load() && request.redirected_from.is_none() && tab.as_ref().is_some_and(is_opening);
        let (from, way) = (self.requester(request, tab.as_deref()), way_of(request));
        if request.is_navigation && completes_sign_in(request, &url) {
            self.context.note_sign_in(&url);
        }
        from.iter()
            .filter(|_| request.is_navigation && !is_agents)
            .for_each(|from| self.reach.note_navigation(from, &url, way));
        if self.reach.is_private(&url) {
            let is_trusted = is_agents && self.reach.knows_page(&url) || self.is_left_to_person.load(Ordering::Relaxed);
            let may_go = is_trusted.then_some(true).or(from.as_ref().map(|from| self.reach.may_cross(from, &url, way)));
            may_go.inspect(|may_go| self.reach.announce(request.id.0, &url, *may_go));
            // The proxy can judge the rest by their headers.
            let is_proxys = url.scheme() == "http" && self.context.connection_mode() == ConnectionMode::Launched;
            if !may_go.unwrap_or(is_proxys || !self.reach.has_public_page()) {
                return Some(from_public_page());
            }
        }
        let is_planted = from.is_some_and(|from| self.consent.exposure.is_planted(&from, &url));
        (is_planted && !self.consent.may_tell(&url, Instant::now())).then(|| {
            let message = "That address may be one that you wrote into a private page, so the page may not ask for it. \
                           navigate asks the person.";
            Error::new(Code::NavigationBlocked, message).because(Reason::PrivateData)
        })
    }

    pub(super) fn stop_at_border(&self, route: Route, refusal: &Error) {
        let request = &route.request;
        Url::parse(&request.url).iter().for_each(|url| self.proxy.note_refusal(url, refusal));
        let Some(tab) = request.page.and_then(|page| self.tab_of(page)) else { return };
        let why = if refusal.is(Reason::PrivateData) {
            "it may be an address that you wrote into a private page; navigate asks the person"
        } else {
            "a public page may not reach a private address"
        };
        tab.notify(format!("{} was not requested: {why}", clip(&request.url, 100)));
        if request.is_page_load() && !tab.page.has_reached(LoadState::DomContentLoaded) {
            route.fail();
        }
    }

    /// Once a private host has an encrypted connection, the proxy cannot keep other pages out of it.
    pub(super) fn route_if_tunnelled(self: &Arc<Self>, response: &Response) {
        let url = &response.request.url;
        let is_launched = self.context.connection_mode() == ConnectionMode::Launched;
        if is_launched
            && !self.is_routing()
            && url.starts_with("https")
            && url.parse().is_ok_and(|url| self.reach.is_private(&url))
        {
            let session = self.clone();
            tokio::spawn(async move { session.ensure_routing().await });
        }
    }
}
