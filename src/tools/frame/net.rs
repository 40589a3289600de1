//! The second net: decides each write that an action causes, while the browser holds it.

use std::sync::Arc;

use url::Url;

use super::{Call, Intent};
use crate::browser::{RequestId, Route};
use crate::error::Error;
use crate::model::text::clip;
use crate::policy::classify::{self, RequestFacts};
use crate::policy::{Activity, Permit, Request};

const MAX_REPORTED: usize = 5;

#[derive(Default)]
pub(super) struct Net {
    only_page_loads: bool,
    /// How many writes have reached the net since the latest gesture.
    pub held: usize,
    permits: Vec<Arc<Permit>>,
    /// What the page's password, code and card fields hold.
    secrets: Vec<String>,
    sent: Vec<Sent>,
    refusal: Option<Error>,
    refused: bool,
}

struct Sent {
    id: RequestId,
    line: String,
    outcome: Option<String>,
}

impl Net {
    pub fn new(permit: Arc<Permit>, secrets: Vec<String>) -> Self {
        Self { permits: vec![permit], secrets, ..Self::default() }
    }

    pub fn for_resubmission() -> Self {
        Self { only_page_loads: true, ..Self::default() }
    }

    pub async fn decide(&mut self, call: &Call, route: Route) {
        let request = route.request.clone();
        self.held += 1;
        if self.only_page_loads && !request.is_navigation {
            return call.session().release(route);
        }
        let Ok(url) = Url::parse(&request.url) else { return route.abort() };
        let page_url = call.tab().url();
        let headers: Vec<(String, String)> =
            request.headers.iter().map(|(name, value)| (name.to_owned(), value.to_owned())).collect();
        let is_card = |secret: &&String| {
            secret.chars().filter(char::is_ascii_digit).count() >= 13 && !secret.contains(char::is_alphabetic)
        };
        let (cards, passwords): (Vec<String>, Vec<String>) = (
            self.secrets.iter().filter(is_card).cloned().collect(),
            self.secrets.iter().filter(|secret| !is_card(secret)).cloned().collect(),
        );
        let facts = RequestFacts {
            method: &request.method,
            url: &url,
            resource_type: &request.resource_type,
            headers: &headers,
            body: request.post_data.as_deref().unwrap_or_default(),
            page_url: &page_url,
            passwords: &passwords,
            cards: &cards,
        };
        let judge = if request.has_unseen_body() { classify::unseen_request } else { classify::request };
        let Some(finding) = judge(&facts) else { return call.session().release(route) };
        if self.refused {
            return route.abort();
        }
        let address = if url.origin() == page_url.origin() { &url[url::Position::BeforePath..] } else { url.as_str() };
        let line = format!("{} {}", request.method, clip(address, 150));
        if !self.permits.iter().any(|permit| permit.covers(finding.class)) {
            let intent = Intent::new(Request::new(Activity::Other, &page_url).with([finding.class]), "send a request");
            let intent = Intent {
                reason: Some(finding.reason),
                ..intent.target(format!("{} {url}", request.method)).values(classify::summary(&facts, call.vault()))
            };
            match call.authorise(intent).await {
                Ok(permit) => self.permits.push(permit),
                Err(mut refusal) => {
                    let sent = if self.sent.is_empty() {
                        "nothing was sent"
                    } else {
                        "it was not sent, though earlier ones were"
                    };
                    refusal.message = format!(
                        "The {} happened, but the request that it caused was stopped: {sent}. {}",
                        call.tool.spec.name, refusal.message
                    );
                    (self.refusal, self.refused) = (Some(refusal), true);
                    return route.abort();
                }
            }
        }
        self.sent.push(Sent { id: request.id, line, outcome: None });
        call.session().release(route);
    }

    /// `None` for a request that failed.
    pub fn answered(&mut self, id: RequestId, status: Option<u16>) {
        if let Some(sent) = self.sent.iter_mut().find(|sent| sent.id == id) {
            sent.outcome.get_or_insert(status.map_or("failed".to_owned(), |status| status.to_string()));
        }
    }

    /// Rises with each decision that may have waited for a person.
    pub fn decisions(&self) -> usize {
        self.sent.len() + usize::from(self.refused)
    }

    pub fn take_refusal(&mut self) -> Option<Error> {
        self.refusal.take()
    }

    pub fn sent(&self) -> Vec<String> {
        let line = |sent: &Sent| format!("sent {} → {}", sent.line, sent.outcome.as_deref().unwrap_or("no answer yet"));
        let more =
            self.sent.len().checked_sub(MAX_REPORTED).filter(|more| *more > 0).map(|more| format!("sent {more} more"));
        self.sent.iter().take(MAX_REPORTED).map(line).chain(more).collect()
    }
}

impl super::Action {
    /// Adds a permit that a later step of the same action obtained, and the secrets on the page by then.
    pub fn extend(&mut self, permit: Arc<Permit>, secrets: &[String]) {
        if let Some(net) = &mut self.net {
            net.held = 0;
            net.permits.push(permit);
            net.secrets.extend_from_slice(secrets);
            net.secrets.dedup();
        }
    }
}
