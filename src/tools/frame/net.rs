//! The second net: decides each write that an action causes, while the browser holds it.

use std::sync::Arc;

use url::Url;

use super::{Call, Intent};
use crate::browser::{self, RequestId, Route};
use crate::config::GateClass;
use crate::error::Error;
use crate::model::text::clip;
use crate::policy::classify::{self, Finding, RequestFacts};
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

    /// For writes that no running action caused.
    pub fn for_late_writes(secrets: Option<Vec<String>>) -> Self {
        Self { secrets: secrets.unwrap_or_default(), ..Self::default() }
    }

    pub fn permits(&self) -> &[Arc<Permit>] {
        &self.permits
    }

    pub fn covers(&self, class: GateClass) -> bool {
        self.permits.iter().any(|permit| permit.covers(class))
    }

    /// `None` for a request that may go without a word.
    pub fn class_of(&self, request: &browser::Request, page_url: &Url) -> Option<GateClass> {
        self.with_facts(request, &request.url.parse().ok()?, page_url, |_, finding| finding.class)
    }

    fn with_facts<T>(
        &self,
        request: &browser::Request,
        url: &Url,
        page_url: &Url,
        make: impl FnOnce(&RequestFacts, Finding) -> T,
    ) -> Option<T> {
        let headers: Vec<(String, String)> =
            request.headers.iter().map(|(name, value)| (name.to_owned(), value.to_owned())).collect();
        let is_card = |secret: &String| {
            secret.chars().filter(char::is_ascii_digit).count() >= 13 && !secret.contains(char::is_alphabetic)
        };
        let (cards, passwords): (Vec<String>, Vec<String>) = self.secrets.iter().cloned().partition(is_card);
        let facts = RequestFacts {
            method: &request.method,
            url,
            resource_type: &request.resource_type,
            headers: &headers,
            body: request.post_data.as_deref().unwrap_or_default(),
            page_url,
            passwords: &passwords,
            cards: &cards,
        };
        let judge = if request.has_unseen_body() { classify::unseen_request } else { classify::request };
        judge(&facts).map(|finding| make(&facts, finding))
    }

    /// Whether the request went.
    pub async fn decide(&mut self, call: &Call, route: Route) -> bool {
        let goes = self.may_go(call, &route.request).await;
        if goes {
            call.session().release(route);
        } else {
            route.abort();
        }
        goes
    }

    async fn may_go(&mut self, call: &Call, request: &browser::Request) -> bool {
        self.held += 1;
        if self.only_page_loads && !request.is_navigation {
            return true;
        }
        let Ok(url) = Url::parse(&request.url) else { return false };
        let page_url = call.tab().url();
        let summed_up = |facts: &RequestFacts, finding| (classify::summary(facts, call.vault()), finding);
        let Some((summary, finding)) = self.with_facts(request, &url, &page_url, summed_up) else { return true };
        if self.refused {
            return false;
        }
        if !self.covers(finding.class) {
            let intent = Intent::new(Request::new(Activity::Other, &page_url).with([finding.class]), "send a request");
            let intent = Intent {
                reason: Some(finding.reason),
                ..intent.target(format!("{} {url}", request.method)).values(summary)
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
                    return false;
                }
            }
        }
        self.sent.push(Sent { id: request.id, line: describe(request, &page_url), outcome: None });
        true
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

/// `POST /save`
pub(super) fn describe(request: &browser::Request, page_url: &Url) -> String {
    let own = Url::parse(&request.url).ok().filter(|url| url.origin() == page_url.origin());
    let address = own.as_ref().map_or(&*request.url, |url| &url[url::Position::BeforePath..]);
    format!("{} {}", request.method, clip(address, 150))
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
