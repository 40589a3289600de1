//! The second net: decides each write that an action causes, while the browser holds it.

use std::sync::Arc;

use url::Url;

use super::{Call, Intent};
use crate::browser::{self, RequestId, Route};
use crate::error::Error;
use crate::policy::classify;
use crate::policy::{Activity, Permit, Request};
use crate::session::{WritePolicy, describe_write};

const MAX_REPORTED: usize = 5;

#[derive(Default)]
pub(super) struct Net {
    pub policy: WritePolicy,
    /// How many writes have reached the net since the latest gesture.
    pub held: usize,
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
        Self::of(WritePolicy { permits: vec![permit], secrets, only_page_loads: false })
    }

    fn of(policy: WritePolicy) -> Self {
        Self { policy, ..Self::default() }
    }

    pub fn for_resubmission() -> Self {
        Self::of(WritePolicy { only_page_loads: true, ..WritePolicy::default() })
    }

    /// For writes that no running action caused.
    pub fn for_late_writes(secrets: Option<Vec<String>>) -> Self {
        Self::of(WritePolicy { secrets: secrets.unwrap_or_default(), ..WritePolicy::default() })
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
        let Ok(url) = Url::parse(&request.url) else { return false };
        let page_url = call.tab().url();
        let Some(finding) = self.policy.classify(request, &page_url) else { return true };
        if self.refused {
            return false;
        }
        if !self.policy.covers(finding.class) {
            let summary = self.policy.with_facts(request, &page_url, |facts| classify::summary(facts, call.vault()));
            let intent = Intent::new(Request::new(Activity::Other, &page_url).with([finding.class]), "send a request");
            let intent = Intent {
                reason: Some(finding.reason),
                ..intent.target(format!("{} {url}", request.method)).values(summary.unwrap_or_default())
            };
            match call.authorise(intent).await {
                Ok(permit) => self.policy.permits.push(permit),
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
        self.sent.push(Sent { id: request.id, line: describe_write(request, &page_url), outcome: None });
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

impl super::Action {
    /// Adds a permit that a later step of the same action obtained, and the secrets on the page by then.
    pub fn extend(&mut self, permit: Arc<Permit>, secrets: &[String]) {
        if let Some(net) = &mut self.net {
            net.held = 0;
            net.policy.permits.push(permit);
            net.policy.secrets.extend_from_slice(secrets);
            net.policy.secrets.dedup();
        }
    }
}
