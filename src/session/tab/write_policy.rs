//! What an action may send: its permits, and the secrets by which a sign-in or a payment is recognised.

use std::sync::Arc;

use url::Url;

use crate::browser::{HeldMessage, Request};
use crate::config::GateClass;
use crate::model::text::clip;
use crate::policy::Permit;
use crate::policy::classify::{self, Finding, RequestFacts};

#[derive(Clone, Default)]
pub(crate) struct WritePolicy {
    pub permits: Vec<Arc<Permit>>,
    /// What the page's password, code and card fields hold.
    pub secrets: Vec<String>,
    /// A reload can send a form again, and the page's other writes are its own.
    pub only_page_loads: bool,
    /// What the label says of a control that was let through as a mere opener.
    pub deferred: Option<Finding>,
}

impl WritePolicy {
    pub fn covers(&self, class: GateClass, destination: &Url) -> bool {
        self.permits.iter().any(|permit| permit.covers(class) && permit.reaches(destination))
    }

    /// If an opener sends a write after all, that is what its label says.
    pub fn raised(&self, finding: Finding) -> Finding {
        self.deferred.filter(|deferred| deferred.class > finding.class).unwrap_or(finding)
    }

    /// `None` for a request that may go without a word.
    pub fn classify(&self, request: &Request, page_url: &Url) -> Option<Finding> {
        let judge = if request.has_unseen_body() { classify::unseen_request } else { classify::request };
        let finding =
            self.with_facts(request, page_url, judge).filter(|_| !self.only_page_loads || request.is_navigation)?;
        finding.map(|finding| self.raised(finding))
    }

    /// `None` for a request whose address does not parse.
    pub fn with_facts<T>(&self, request: &Request, page_url: &Url, make: impl FnOnce(&RequestFacts) -> T) -> Option<T> {
        let headers: Vec<(String, String)> =
            request.headers.iter().map(|(name, value)| (name.to_owned(), value.to_owned())).collect();
        let (cards, passwords) = self.cards_and_passwords();
        Some(make(&RequestFacts {
            method: &request.method,
            url: &request.url.parse().ok()?,
            resource_type: &request.resource_type,
            headers: &headers,
            body: request.post_data.as_deref().unwrap_or_default(),
            page_url,
            passwords: &passwords,
            cards: &cards,
        }))
    }

    pub fn with_message<T>(
        &self,
        message: &HeldMessage,
        url: &Url,
        page_url: &Url,
        make: impl FnOnce(&RequestFacts) -> T,
    ) -> T {
        let (cards, passwords) = self.cards_and_passwords();
        make(&RequestFacts {
            method: "POST",
            url,
            resource_type: "websocket",
            headers: &[],
            body: message.text.as_bytes(),
            page_url,
            passwords: &passwords,
            cards: &cards,
        })
    }

    fn cards_and_passwords(&self) -> (Vec<String>, Vec<String>) {
        let is_card = |secret: &String| {
            secret.chars().filter(char::is_ascii_digit).count() >= 13 && !secret.contains(char::is_alphabetic)
        };
        self.secrets.iter().cloned().partition(is_card)
    }
}

pub(in crate::session) fn is_write(request: &Request) -> bool {
    !matches!(request.method.as_str(), "GET" | "HEAD" | "OPTIONS")
}

/// `POST /save`
pub(crate) fn describe_write(request: &Request, page_url: &Url) -> String {
    let own = Url::parse(&request.url).ok().filter(|url| url.origin() == page_url.origin());
    let address = own.as_ref().map_or(&*request.url, |url| &url[url::Position::BeforePath..]);
    format!("{} {}", request.method, clip(address, 150))
}

/// What is known of an action that has ended, by which its late writes are judged.
#[derive(Clone)]
pub(crate) struct Trailing {
    pub policy: Arc<WritePolicy>,
    pub until: std::time::Instant,
    /// The tab's count of documents; a later document's writes are its own.
    pub document: u32,
    /// Until then nothing goes, because the action was cancelled after its input.
    pub stops_all_until: std::time::Instant,
}
