//! Decides each write that an action causes, while the browser holds it.

use std::sync::Arc;

use url::Url;

use super::{Actor, Intent};
use crate::browser::{self, RequestId, Route};
use crate::error::Error;
use crate::policy::classify;
use crate::policy::{Activity, Permit, Request};
use crate::session::{WritePolicy, describe_write};

const MAX_REPORTED: usize = 5;

#[derive(Default)]
pub(super) struct WriteReview {
    pub policy: WritePolicy,
    /// How many writes have been reviewed since the latest gesture.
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

impl WriteReview {
    pub fn new(policy: WritePolicy) -> Self {
        Self { policy, ..Self::default() }
    }

    /// Adds the permit of the action's next gesture, and the secrets on the page by then.
    pub fn allow(&mut self, permit: Arc<Permit>, secrets: &[String]) {
        self.held = 0;
        self.policy.permits.push(permit);
        self.policy.secrets.extend_from_slice(secrets);
        self.policy.secrets.dedup();
    }

    /// Whether the request went.
    pub async fn decide(&mut self, actor: &Actor, route: Route) -> bool {
        let goes = self.may_go(actor, &route.request).await;
        if goes {
            actor.session.release(route);
        } else {
            route.abort();
        }
        goes
    }

    async fn may_go(&mut self, actor: &Actor, request: &browser::Request) -> bool {
        self.held += 1;
        let Ok(url) = Url::parse(&request.url) else { return false };
        let page_url = actor.tab.url();
        let Some(finding) = self.policy.classify(request, &page_url) else { return true };
        if self.refused {
            return false;
        }
        if !self.policy.covers(finding.class) {
            let summary = self.policy.with_facts(request, &page_url, |facts| classify::summary(facts, actor.vault()));
            let intent = Intent::new(Request::new(Activity::Other, &page_url).with([finding.class]), "send a request");
            let intent = intent
                .target(format!("{} {url}", request.method))
                .values(summary.unwrap_or_default())
                .found(Some(finding));
            match actor.supervisor.authorise(intent).await {
                Ok(permit) => self.policy.permits.push(permit),
                Err(mut refusal) => {
                    let sent = if self.sent.is_empty() {
                        "nothing was sent"
                    } else {
                        "it was not sent, though earlier ones were"
                    };
                    refusal.message = format!(
                        "The {} happened, but the request that it caused was stopped: {sent}. {}",
                        actor.supervisor.action_name(),
                        refusal.message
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

impl Actor {
    /// Asks about the writes that were parked after an earlier action. Each outcome is a notice for the next result.
    pub async fn decide_parked_writes(&self, parked: Vec<Route>) {
        let secrets = self.tab.latest_reading().map(|reading| reading.snapshot.secrets.clone()).unwrap_or_default();
        let mut review = WriteReview::new(WritePolicy { secrets, ..WritePolicy::default() });
        for route in parked {
            let request = route.request.clone();
            let was_sent = review.decide(self, route).await;
            self.tab.note_late_write(&request, was_sent);
        }
    }
}
