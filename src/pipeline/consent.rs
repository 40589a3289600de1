//! Gets a permit for a call: from standing consent, a token, or a person's answer to a prompt.

use std::sync::Arc;
use std::time::Instant;

use futures::FutureExt;
use futures::future::BoxFuture;

use super::{Call, Gate, Prompt};
use crate::error::{Code, Error, Result};
use crate::interaction::{Intent, Supervisor};
use crate::model::text::clip;
use crate::policy::{Activity, Approval, CallDigest, Decision, Pending, Permit, Request, parse_url};
use crate::refs::Anchor;
use crate::session::Completion;
use crate::session::Topic;

const CHOICES: [&str; 2] = ["Don't allow", "Allow"];

impl Call {
    /// The call as the agent made it.
    pub fn intent(&self, request: Request) -> Intent {
        let mut intent = Intent::new(request, format!("call {}", self.name()));
        for (name, value) in self.arguments.as_object().into_iter().flatten() {
            let value = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
            intent.values.push_line(format!("{name} = {value}"));
        }
        intent
    }

    /// The permit for the call as a whole, by the gate that its tool declares.
    pub async fn permit(&self) -> Result<Arc<Permit>> {
        if let Some(permit) = self.notes.lock().permit.clone() {
            return Ok(permit);
        }
        let (activity, class) = match self.tool.spec.gate {
            Gate::Upfront(activity, class) => (activity, class),
            Gate::Free | Gate::ByTarget => (Activity::Other, None),
        };
        let url = self.notes.lock().tab.as_ref().map_or_else(|| parse_url("about:blank"), |tab| Ok(tab.url()))?;
        let permit = self.authorise(self.intent(Request::new(activity, &url).with(class))).await?;
        Ok(self.notes.lock().permit.insert(permit).clone())
    }

    /// While a person is asked the page is unlocked, so whatever was read before must be checked again.
    pub async fn authorise(&self, intent: Intent) -> Result<Arc<Permit>> {
        let consent = &self.client().consent;
        let origin = intent.request.url.origin();
        let mut decision = consent.decide(&intent.request, Instant::now());
        if let Decision::Ask(pending) = decision {
            // One call asks once about one thing.
            let earlier = self.notes.lock().confirmed.clone();
            if let Some((permit, _)) = earlier.filter(|(permit, agreed)| {
                *agreed == origin && pending.classes().iter().all(|class| permit.classes().contains(class))
            }) {
                return Ok(permit);
            }
            decision = match &self.common.confirm_token {
                Some(token) => consent.redeem_token(pending, token, self.digest(), Instant::now()),
                None => Decision::Ask(pending),
            };
        }
        let (permit, approval, asked) = match decision {
            Decision::Pass(permit, approval) => (permit, approval, approval == Approval::Token),
            Decision::Ask(pending) => {
                let (permit, approval) = self.ask_permission(&intent, pending).await?;
                (permit, approval, true)
            }
        };
        let permit = Arc::new(permit);
        let mut notes = self.notes.lock();
        let classes = permit.classes().iter().copied().map(Some).chain(permit.classes().is_empty().then_some(None));
        for entry in classes.map(|class| (class, approval)) {
            if !notes.approvals.contains(&entry) {
                notes.approvals.push(entry);
            }
        }
        if asked {
            notes.confirmed = Some((permit.clone(), origin));
        }
        Ok(permit)
    }

    /// Records in the audit that a person agreed to something that has no gate class.
    pub fn note_approval(&self, via: Approval) {
        self.notes.lock().approvals = vec![(None, via)];
    }

    /// Whether authorising this would put a question to a person.
    pub fn would_ask(&self, request: &Request) -> bool {
        matches!(self.client().consent.decide(request, Instant::now()), Decision::Ask(_))
    }

    async fn ask_permission(&self, intent: &Intent, pending: Pending) -> Result<(Permit, Approval)> {
        let tab = self.notes.lock().tab.clone();
        let site = tab.as_ref().map(|tab| tab.url().origin().ascii_serialization());
        let about = |error: Error| error.page_text(self.vault().reveal(&intent.target));
        let answer = self.ask(Topic::Approval, self.prompt(intent, &pending), CHOICES, pending.can_remember()).await?;
        match answer {
            Some(answer) if answer.agreed => {
                if site != tab.map(|tab| tab.url().origin().ascii_serialization()) {
                    return Err(Error::new(
                        Code::TargetChanged,
                        "The page went to another site while the person was asked, so nothing was done.",
                    ));
                }
                if answer.remember {
                    self.client().consent.remember(&pending, Instant::now());
                }
                Ok(pending.allow(answer.via))
            }
            Some(_) => Err(about(pending.declined().hint("get_page_view()"))),
            None => {
                let mut refusal = about(pending.no_channel());
                let token = (!self.nested)
                    .then(|| self.client().consent.issue_token(pending, self.digest(), Instant::now()))
                    .flatten();
                if token.is_some() {
                    refusal
                        .message
                        .push_str(" Or, once the person has agreed, repeat the call with this confirm_token.");
                }
                self.notes.lock().confirm_token = token;
                Err(refusal)
            }
        }
    }

    fn digest(&self) -> CallDigest {
        let tab = self.notes.lock().tab.as_ref().map(|tab| tab.name.clone());
        CallDigest::of(&self.tool.spec.name, &self.arguments, &tab.unwrap_or_default())
    }

    fn prompt(&self, intent: &Intent, pending: &Pending) -> Prompt {
        let classes: Vec<String> = pending.classes().iter().map(ToString::to_string).collect();
        let why = match (intent.reason, classes.is_empty()) {
            (_, true) => "Porthole was set to ask before every action".to_owned(),
            (Some(reason), _) => format!("{} ({})", reason.trim_end_matches('.'), classes.join(", ")),
            (None, _) => format!("it is gated as {}", classes.join(", ")),
        };
        let site = if pending.origin() == "null" { "this browser".into() } else { clip(pending.origin(), 200) };
        Prompt::new(format!("Allow the agent to {} on {site}?\nYou are asked because {why}.", intent.action))
            .quote("Target, in the page's words:", intent.target.clone())
            .quote("Values, from the page or the agent:", intent.values.clone())
    }
}

impl Supervisor for Call {
    fn authorise(&self, intent: Intent) -> BoxFuture<'_, Result<Arc<Permit>>> {
        Call::authorise(self, intent).boxed()
    }

    fn would_ask(&self, request: &Request) -> bool {
        Call::would_ask(self, request)
    }

    fn has_asked(&self) -> bool {
        self.notes.lock().confirmed.is_some()
    }

    fn action_name(&self) -> &str {
        self.name()
    }

    fn fingerprint(&self) -> String {
        format!("{} {}", self.name(), self.arguments)
    }

    fn record_anchor(&self, anchor: Anchor, came_later: bool) {
        let mut notes = self.notes.lock();
        notes.anchors.push(anchor);
        notes.target_came_later |= came_later;
    }

    fn record_completion(&self, value: &str, label: &str) {
        let mut notes = self.notes.lock();
        let field = notes.anchors.len().saturating_sub(1);
        notes.completions.push(Completion {
            field,
            value: value.to_owned(),
            label: self.vault().redact(label).into_owned(),
        });
    }

    fn withhold_values(&self) {
        Call::withhold_values(self);
    }
}
