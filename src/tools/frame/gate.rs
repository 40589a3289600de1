//! Gets a permit for a call: from standing consent, a token, or a person's answer to a prompt.

use std::sync::Arc;
use std::time::Instant;

use super::{Call, quote};
use crate::error::{Code, Error, Result};
use crate::model::text::clip;
use crate::policy::{Approval, CallDigest, Decision, PageText, Pending, Permit, Request};
use crate::session::Topic;

const CHOICES: [&str; 2] = ["Don't allow", "Allow"];

/// What a call is about to do, in terms that a person can judge.
pub struct Intent {
    pub request: Request,
    /// The server's own words: "click", "send a POST request".
    pub action: String,
    /// The server's own words.
    pub reason: Option<&'static str>,
    /// From the page.
    pub target: PageText,
    /// From the page or the agent, one to a line.
    pub values: PageText,
}

impl Intent {
    pub fn new(request: Request, action: impl Into<String>) -> Self {
        Self { request, action: action.into(), reason: None, target: PageText::default(), values: PageText::default() }
    }

    /// The call as the agent made it.
    pub fn of_call(call: &Call, request: Request) -> Self {
        let mut intent = Self::new(request, format!("call {}", call.tool.spec.name));
        for (name, value) in call.arguments.as_object().into_iter().flatten() {
            intent
                .values
                .push_line(format!("{name} = {}", value.as_str().map_or_else(|| value.to_string(), str::to_owned)));
        }
        intent
    }

    pub fn target(mut self, target: impl Into<PageText>) -> Self {
        self.target = target.into();
        self
    }

    pub fn values(mut self, values: impl Into<PageText>) -> Self {
        self.values = values.into();
        self
    }
}

impl Call {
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

    /// Every line that is not the server's own is quoted and says so, so that it cannot pose as the prompt.
    fn prompt(&self, intent: &Intent, pending: &Pending) -> String {
        let classes: Vec<String> = pending.classes().iter().map(ToString::to_string).collect();
        let why = match (intent.reason, classes.is_empty()) {
            (_, true) => "Porthole was set to ask before every action".to_owned(),
            (Some(reason), _) => format!("{} ({})", reason.trim_end_matches('.'), classes.join(", ")),
            (None, _) => format!("it is gated as {}", classes.join(", ")),
        };
        let site = if pending.origin() == "null" { "this browser".into() } else { clip(pending.origin(), 200) };
        let mut prompt = format!("Allow the agent to {} on {site}?\nYou are asked because {why}.", intent.action);
        for (title, text) in
            [("Target, in the page's words:", &intent.target), ("Values, from the page or the agent:", &intent.values)]
        {
            prompt.push_str(&quote(title, &self.vault().reveal(text)));
        }
        self.vault().redact(&prompt).into_owned()
    }
}
