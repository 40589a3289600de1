//! Gets a permit for a call: from standing consent, a token, or a person's answer to a prompt.

use std::sync::Arc;
use std::time::Instant;

use futures::FutureExt;
use futures::future::BoxFuture;

use super::wording::{self, Reach};
use crate::config::Tier;
use crate::error::{Code, Error, Result};
use crate::interaction::{Intent, Supervisor};
use crate::pipeline::call::Batch;
use crate::pipeline::{Call, Gate};
use crate::policy::{Activity, Approval, CallDigest, Decision, PageText, Pending, Permit, Request, parse_url};
use crate::refs::Anchor;
use crate::session::{Completion, Topic};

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
                let was_asked = permit.was_confirmed();
                (permit, approval, was_asked)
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

    /// Lets a person answer once for the ordinary writes of the steps that this call is about to make.
    pub fn plan_batch(&self, steps: PageText) {
        *self.shared.batch.lock() = Some(Batch { steps, agreed: None });
    }

    /// What a person has already said that answers this question too.
    async fn earlier_answer(&self, intent: &Intent, pending: &Pending) -> Result<Option<Approval>> {
        let Some(session) = self.notes.lock().session.clone() else { return Ok(None) };
        if self.client().consent.is_for_test_origin(pending, intent.destination.as_ref()) {
            let known = session.test_origins.lock().get(pending.origin()).copied();
            if known == Some(true) {
                return Ok(Some(Approval::TestOrigin));
            }
            if known.is_none()
                && let Some(answer) = self.ask(Topic::Approval, wording::test_origin(pending), CHOICES, false).await?
            {
                session.test_origins.lock().insert(pending.origin().to_owned(), answer.agreed);
                return if answer.agreed { Ok(Some(Approval::TestOrigin)) } else { Err(pending.declined()) };
            }
        }
        let is_allowed = intent.endpoint.as_ref().is_some_and(|it| session.allowed_endpoints.lock().contains(it));
        let in_batch = self.shared.batch.lock().as_ref().and_then(|batch| batch.agreed.clone());
        let in_batch = in_batch.filter(|(origin, _)| origin == pending.origin()).map(|(_, via)| via);
        Ok(is_allowed.then_some(Approval::Remembered).or(in_batch).filter(|_| pending.is_ordinary()))
    }

    async fn ask_permission(&self, intent: &Intent, pending: Pending) -> Result<(Permit, Approval)> {
        if let Some(how) = self.earlier_answer(intent, &pending).await? {
            return Ok(pending.pass(how));
        }
        let (session, tab) = {
            let notes = self.notes.lock();
            (notes.session.clone(), notes.tab.clone())
        };
        let site = tab.as_ref().map(|tab| tab.url().origin().ascii_serialization());
        let about = |error: Error| error.page_text(self.vault().reveal(&intent.target));
        let steps = self.shared.batch.lock().as_ref().map(|batch| batch.steps.clone());
        let reach = match steps {
            _ if !pending.is_ordinary() || intent.control.is_none() => Reach::Action,
            Some(steps) => Reach::Batch(steps),
            None if intent.endpoint.is_some() && pending.can_remember() => Reach::Endpoint,
            None => Reach::Action,
        };
        let prompt = wording::approval(intent, &pending, &reach, self.arguments["repeat"].as_u64().unwrap_or(1));
        let answer = self.ask(Topic::Approval, prompt, CHOICES, pending.can_remember()).await?;
        match answer {
            Some(answer) if answer.agreed => {
                if site != tab.map(|tab| tab.url().origin().ascii_serialization()) {
                    return Err(Error::new(
                        Code::TargetChanged,
                        "The page went to another site while the person was asked, so nothing was done.",
                    ));
                }
                match (&reach, session) {
                    _ if !answer.remember => {}
                    (Reach::Endpoint, Some(session)) => {
                        session.allowed_endpoints.lock().extend(intent.endpoint.clone())
                    }
                    _ => self.client().consent.remember(&pending, Instant::now()),
                }
                if let (Reach::Batch(_), Some(batch)) = (&reach, &mut *self.shared.batch.lock()) {
                    batch.agreed = Some((pending.origin().to_owned(), answer.via));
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
}

impl Supervisor for Call {
    fn authorise(&self, intent: Intent) -> BoxFuture<'_, Result<Arc<Permit>>> {
        Call::authorise(self, intent).boxed()
    }

    fn would_ask(&self, request: &Request) -> bool {
        Call::would_ask(self, request)
    }

    fn has_spent_yes(&self) -> bool {
        let is_grave = |permit: &Permit| permit.classes().iter().any(|class| class.tier() == Tier::Two);
        self.notes.lock().confirmed.as_ref().is_some_and(|(permit, _)| is_grave(permit))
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

    fn showing(&self) -> crate::interaction::Showing {
        Call::showing(self)
    }

    fn envelope(&self) -> usize {
        Call::envelope(self)
    }
}
