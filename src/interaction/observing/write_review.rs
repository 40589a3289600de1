//! Decides each write that an action causes, while the browser holds it: requests, and messages to sockets and workers.

use std::sync::Arc;

use url::Url;

use crate::browser::{self, HeldMessage, RequestId, Route, Verdict};
use crate::config::GateClass;
use crate::error::Error;
use crate::interaction::intent::Control;
use crate::interaction::{Actor, Intent};
use crate::model::text::{clip, counted};
use crate::policy::classify::{self, Finding, RequestFacts};
use crate::policy::{Activity, Permit, Request};
use crate::session::{WritePolicy, describe_write, endpoint};

const MAX_REPORTED: usize = 5;

#[derive(Default)]
pub(in crate::interaction) struct WriteReview {
    pub policy: WritePolicy,
    /// How many writes have been reviewed since the latest gesture.
    pub held: usize,
    /// What the latest gesture went to.
    pub control: Control,
    /// Whether that gesture only typed.
    pub is_typing: bool,
    /// Whether the page has a socket or a shared worker, whose messages its hooks hold.
    pub has_channels: bool,
    sent: Vec<Sent>,
    /// Messages that may change something, to sockets and to workers.
    messages: [usize; 2],
    dropped_messages: usize,
    refusal: Option<Error>,
    stopped: Option<&'static str>,
    prompts: usize,
}

struct Sent {
    id: RequestId,
    line: String,
    outcome: Option<String>,
}

/// A write that needs consent.
struct Write {
    /// "request" or "message".
    noun: &'static str,
    finding: Finding,
    url: Url,
    /// The page, or the entered frame, that sends it.
    sender: Url,
    line: String,
    values: Vec<String>,
    /// Where a person may allow all that goes there.
    endpoint: Option<String>,
    /// It loads a new page, and the old one answers nothing meanwhile.
    is_page_load: bool,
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
            actor.tab.history.lock().forget(&route.request);
            route.abort();
        }
        goes
    }

    async fn may_go(&mut self, actor: &Actor, request: &browser::Request) -> bool {
        self.held += 1;
        let Ok(url) = Url::parse(&request.url) else { return false };
        let page_url = actor.session.sender_of(request, &actor.tab);
        let Some(finding) = self.policy.classify(request, &page_url) else { return true };
        if self.is_typing && finding.class == GateClass::FormSubmit && classify::is_live_search(&request.method, &url) {
            return true;
        }
        if self.stopped.is_some() {
            return false;
        }
        if !self.policy.covers(finding.class, &url) {
            let earlier = actor.tab.history.lock().before(request);
            let body = earlier.as_ref().and_then(|earlier| earlier.post_data.as_deref());
            let values = self.policy.with_facts(request, &page_url, |facts| values(actor, facts, body));
            let write = Write {
                noun: "request",
                finding,
                line: format!("{} {url}", request.method),
                url,
                sender: page_url,
                values: values.unwrap_or_default(),
                // What the page sends again and again may be its own housekeeping.
                endpoint: earlier.map(|_| endpoint(request)),
                is_page_load: request.is_page_load(),
            };
            if !self.ask(actor, write).await {
                return false;
            }
        }
        actor.tab.history.lock().note_sent();
        actor.session.traffic.lock().note_own_write(request.id);
        self.sent.push(Sent { id: request.id, line: describe_write(request, &actor.tab.url()), outcome: None });
        true
    }

    /// They go together or not at all, since a later one may lean on an earlier.
    /// Returns a verdict whose arrival does not matter to the result, for the caller to pass on.
    pub async fn decide_messages(&mut self, actor: &Actor, messages: &[HeldMessage]) -> Option<Verdict> {
        let page_url = actor.tab.url();
        let mut writes = [0, 0];
        for message in messages {
            let sender = message.frame_url.clone().unwrap_or(page_url.clone());
            let url = web_address(&message.url).unwrap_or(sender.clone());
            let judge =
                |facts: &RequestFacts| (classify::message(facts, message.to_worker), values(actor, facts, None));
            let (Some(finding), values) = self.policy.with_message(message, &url, &sender, judge) else { continue };
            let finding = self.policy.raised(finding);
            writes[usize::from(message.to_worker)] += 1;
            if self.stopped.is_none() && !self.policy.covers(finding.class, &url) {
                let channel = if message.to_worker { "shared worker" } else { "WebSocket" };
                let line = format!("{channel} {}", message.url.split('?').next().unwrap_or_default());
                let endpoint = Some(line.clone());
                let write =
                    Write { noun: "message", finding, url, sender, line, values, endpoint, is_page_load: false };
                self.ask(actor, write).await;
            }
        }
        let verdict = if self.stopped.is_some() { Verdict::Drop } else { Verdict::Send };
        if verdict == Verdict::Send && writes == [0, 0] {
            return Some(verdict);
        }
        let was_told = actor.page().judge_messages(verdict).await.is_ok() && actor.tab.url() == page_url;
        match verdict {
            Verdict::Drop => self.dropped_messages += messages.len(),
            _ if was_told => {
                actor.tab.history.lock().note_sent();
                self.messages = [self.messages[0] + writes[0], self.messages[1] + writes[1]];
            }
            _ => {
                actor.tab.notify("the page moved on while its socket messages were held; they may not have gone".into())
            }
        }
        None
    }

    async fn ask(&mut self, actor: &Actor, write: Write) -> bool {
        let request = Request::new(Activity::Other, &write.sender).with([write.finding.class]);
        let holds_messages = self.has_channels && !write.is_page_load || write.noun == "message";
        let waits = actor.supervisor.would_ask(&request);
        // The page's hooks would take a person's silence for the end of the action.
        if waits {
            let page = actor.page().clone();
            let told = tokio::spawn(async move { page.judge_messages(Verdict::Wait).await });
            if holds_messages {
                drop(told.await);
            }
        }
        let mut intent = Intent::new(request, format!("send a {}", write.noun))
            .on(Control { link: " by ", ..self.control.clone() })
            .target(write.line)
            .listing(write.values)
            .found(Some(write.finding));
        (intent.destination, intent.endpoint) = (Some(write.url), write.endpoint);
        let decision = actor.supervisor.authorise(intent).await;
        self.prompts += usize::from(waits);
        match decision {
            Ok(permit) => self.policy.permits.push(permit),
            Err(refusal) => (self.refusal, self.stopped) = (Some(refusal), Some(write.noun)),
        }
        self.stopped.is_none()
    }

    /// `None` for a request that failed.
    pub fn answered(&mut self, id: RequestId, status: Option<u16>) {
        if let Some(sent) = self.sent.iter_mut().find(|sent| sent.id == id) {
            sent.outcome.get_or_insert(status.map_or("failed".to_owned(), |status| status.to_string()));
        }
    }

    /// Whether the result has a line for this request already.
    pub fn reports(&self, id: RequestId) -> bool {
        self.sent.iter().take(MAX_REPORTED).any(|sent| sent.id == id)
    }

    /// Rises with each decision that may have waited for a person.
    pub fn decisions(&self) -> usize {
        self.sent.len() + self.prompts + usize::from(self.stopped.is_some())
    }

    /// It says what was sent before the no, and what was dropped with it.
    pub fn take_refusal(&mut self, actor: &Actor) -> Option<Error> {
        let (mut refusal, noun) = (self.refusal.take()?, self.stopped?);
        let earlier = self.sent();
        let sent = match () {
            () if !earlier.is_empty() => "it was not sent, though earlier ones were",
            () if self.has_channels => "no request was sent, and no message but those of typing and heartbeats",
            () => "nothing was sent",
        };
        let dropped = match self.dropped_messages {
            0 => String::new(),
            count => format!(
                " With {} dropped, the page may be out of step with its server: reload it.",
                counted(count, "message")
            ),
        };
        let action = actor.supervisor.action_name();
        refusal.message = format!(
            "The {action} happened, but the {noun} that it caused was stopped: {sent}.{dropped} {}",
            refusal.message
        );
        let about = refusal.page_text.take().map(String::from);
        Some(refusal.page_text(about.into_iter().chain(earlier).collect::<Vec<_>>().join("\n")))
    }

    pub fn sent(&self) -> Vec<String> {
        let line = |sent: &Sent| format!("sent {} → {}", sent.line, sent.outcome.as_deref().unwrap_or("no answer yet"));
        let more =
            self.sent.len().checked_sub(MAX_REPORTED).filter(|more| *more > 0).map(|more| format!("sent {more} more"));
        let channels =
            self.messages.iter().zip(["over a WebSocket", "to a shared worker"]).filter(|(count, _)| **count > 0);
        let messages = channels.map(|(count, channel)| format!("sent {} {channel}", counted(*count, "message")));
        self.sent.iter().take(MAX_REPORTED).map(line).chain(more).chain(messages).collect()
    }
}

/// Where the body cannot be read, what the agent entered stands for it.
fn values(actor: &Actor, facts: &RequestFacts, earlier: Option<&[u8]>) -> Vec<String> {
    let texts = actor.tab.history.lock().entered_values();
    match classify::changes(facts, earlier, &texts, actor.vault()) {
        changes if changes.is_empty() => actor
            .tab
            .history
            .lock()
            .entered
            .iter()
            .map(|entry| format!("entered: {}", clip(&entry.shown, 300)))
            .collect(),
        changes => changes,
    }
}

/// A socket belongs to the origin that serves its handshake.
fn web_address(address: &str) -> Option<Url> {
    Url::parse(&address.strip_prefix("ws").map_or(address.to_owned(), |rest| format!("http{rest}"))).ok()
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
