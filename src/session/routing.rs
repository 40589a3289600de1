//! The rules that block, mock or add headers to a session's requests, once the gates have let them go.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use regex::{Regex, RegexBuilder};
use url::{Origin, Url};

use super::Session;
use crate::browser::{Headers, PageId, Request, Route, Throttle};
use crate::error::{Code, Error, Result};

const MAX_RELAYED_BYTES: usize = 32 << 20;
const RELAY_TIMEOUT: Duration = Duration::from_secs(60);

#[derive(Default)]
pub struct Rules {
    /// Of the blocks and mocks that fit a request, the last wins.
    pub list: Vec<Rule>,
    pub offline: bool,
    pub throttles: HashMap<PageId, Throttle>,
}

pub struct Rule {
    /// None means every address.
    pub patterns: Vec<Pattern>,
    /// None means every type.
    pub resource_types: &'static [&'static str],
    pub origin: Option<Origin>,
    pub handling: Handling,
    pub hits: u64,
}

pub enum Handling {
    Block,
    Mock {
        status: u16,
        headers: Headers,
        body: String,
    },
    /// Secret ones never follow a redirect.
    AddHeaders {
        headers: Headers,
        secret: bool,
    },
}

/// Text that an address must contain, or with `*` a glob for the whole of it, with or without its query.
pub struct Pattern {
    pub text: String,
    regex: Regex,
}

impl Pattern {
    pub fn parse(text: &str) -> Result<Self> {
        let literal: Vec<String> = text.trim().split('*').map(regex::escape).collect();
        let ending = if literal.len() > 1 { "([?#].*)?$" } else { "" };
        match RegexBuilder::new(&(literal.join(".*") + ending)).case_insensitive(true).build() {
            Ok(regex) if !text.trim().is_empty() => Ok(Self { text: text.to_owned(), regex }),
            _ => Err(Error::bad_params("A pattern is a part of an address, or a glob such as \"*/api/*.json\".")),
        }
    }

    pub fn matches(&self, text: &str) -> bool {
        self.regex.is_match(text)
    }
}

impl Rules {
    pub(super) fn blocks_page(&self, url: &Url) -> bool {
        let fits =
            |rule: &Rule| rule.resource_types.is_empty() && rule.patterns.iter().any(|it| it.matches(url.as_str()));
        self.list.iter().any(|rule| matches!(rule.handling, Handling::Block) && fits(rule))
    }
}

impl Rule {
    fn fits(&self, request: &Request) -> bool {
        (self.patterns.is_empty() || self.patterns.iter().any(|pattern| pattern.matches(&request.url)))
            && (self.resource_types.is_empty() || self.resource_types.contains(&request.resource_type.as_str()))
            && self
                .origin
                .as_ref()
                .is_none_or(|origin| Url::parse(&request.url).is_ok_and(|url| url.origin() == *origin))
    }
}

impl Session {
    /// Gives the route back if no rule has anything to say about it.
    pub(super) fn apply_rules(self: &Arc<Self>, route: Route) -> Option<Route> {
        let request = route.request.clone();
        let note = |ruled| self.traffic.lock().update(request.id, |exchange| exchange.ruled = Some(ruled));
        let (mut added, mut has_secret) = (Headers::default(), false);
        for rule in self.rules.lock().list.iter_mut().rev().filter(|rule| rule.fits(&request)) {
            rule.hits += 1;
            match &rule.handling {
                Handling::Block => {
                    note("blocked");
                    route.abort();
                    return None;
                }
                Handling::Mock { status, headers, body } => {
                    note("mocked");
                    route.fulfill(*status, headers, body.as_bytes());
                    return None;
                }
                Handling::AddHeaders { headers, secret } => {
                    added = with_defaults(added, headers);
                    has_secret |= secret;
                }
            }
        }
        if added.0.is_empty() {
            return Some(route);
        }
        let headers = with_defaults(added, &request.headers);
        if has_secret {
            let session = self.clone();
            tokio::spawn(tokio::time::timeout(RELAY_TIMEOUT, async move { session.relay(route, headers).await }));
        } else {
            route.resume_with_headers(&headers);
        }
        None
    }

    /// The driver would repeat a request's headers to wherever it is redirected, so one with a secret is made from here.
    async fn relay(&self, route: Route, headers: Headers) -> Result<()> {
        let request = &route.request;
        let url = crate::policy::parse_url(&request.url)?;
        let mut fetched = self.fetch(&request.method, &url, &headers, request.post_data.clone()).await?;
        let mut body = Vec::new();
        while let Some(chunk) = fetched.chunk().await? {
            body.extend_from_slice(&chunk);
            if body.len() > MAX_RELAYED_BYTES {
                return Err(Error::new(Code::UnsupportedContent, "The response is too large to relay."));
            }
        }
        let headers = fetched.headers.iter().filter(|(name, _)| *name != "transfer-encoding").collect();
        route.fulfill(fetched.status, &headers, &body);
        Ok(())
    }
}

fn with_defaults(own: Headers, defaults: &Headers) -> Headers {
    own.iter().chain(defaults.iter().filter(|(name, _)| own.get(name).is_none())).collect()
}
