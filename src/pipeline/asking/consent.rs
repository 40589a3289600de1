//! Gets a permit for a call: from standing consent, a token, or a person's answer to a prompt.

use std::sync::Arc;
use std::time::Instant;

use futures::FutureExt;
use futures::future::BoxFuture;
use url::Url;

use super::wording::{self, Covers};
use crate::config::GateClass;
use crate::error::{Code, Error, Reason, Result};
use crate::interaction::{Intent, Note, Supervisor};
use crate::pipeline::{Answer, Call, Gate};
use crate::policy::{
    Activity, Approval, CallDigest, Consent, Decision, Holder, PageText, Pending, Permit, Request, parse_url,
};
use crate::session::{Cause, Completion, Host, Offer, Tab, Topic};
use crate::store::Granted;

pub(super) const CHOICES: [&str; 2] = ["Don't allow", "Allow"];
const SIGN_INS: [GateClass; 3] = [GateClass::StorageLoad, GateClass::CredentialSubmit, GateClass::CredentialInjection];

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
        let text = (class == Some(GateClass::EvaluateScript)).then(|| self.arguments.to_string());
        let permit = self.authorise(self.intent(Request::new(activity, &url).with(class).carrying(text))).await?;
        Ok(self.notes.lock().permit.insert(permit).clone())
    }

    /// For an address that is opened later, or side by side with others, where no person could be asked just once.
    pub async fn admit_address(&self, url: &Url) -> Result<()> {
        let consent = &self.client().consent;
        if !consent.at_stake(url).is_empty() && consent.exposure.is_composed(url) {
            let request = Request::new(Activity::Read, url).carrying(Some(url.to_string()));
            self.authorise(Intent::new(request, "open a page").values(url.as_str())).await?;
        }
        Ok(())
    }

    /// While a person is asked the page is unlocked, so whatever was read before must be checked again.
    pub async fn authorise(&self, mut intent: Intent) -> Result<Arc<Permit>> {
        let consent = &self.client().consent;
        let is_own = intent.request.holder.get_or_insert_with(|| self.holder()).action == Some(self.cause.id);
        let decision = match (consent.decide(&intent.request, Instant::now()), &self.common.confirm_token) {
            (Decision::Ask(pending), Some(token)) if is_own => {
                consent.redeem_token(pending, token, self.digest(), Instant::now())
            }
            (decision, _) => decision,
        };
        let permit = match decision {
            Decision::Pass(permit) => {
                intent.request.text.iter().for_each(|unseen| consent.exposure.note_text(unseen));
                permit
            }
            Decision::Ask(pending) => {
                let asking = self.ask_permission(&intent, pending, is_own);
                asking.await.inspect_err(|error| self.note_no(error))?
            }
        };
        self.note_sign_in(&intent.request, &permit);
        // An earlier call's write has a record of its own.
        if is_own {
            let mut notes = self.notes.lock();
            for entry in by_class(permit.classes(), permit.source()) {
                if !notes.approvals.contains(&entry) {
                    notes.approvals.push(entry);
                }
            }
        }
        Ok(Arc::new(permit))
    }

    fn note_sign_in(&self, request: &Request, permit: &Permit) {
        let signs_in = permit.classes().iter().any(|class| SIGN_INS.contains(class));
        if let Some(session) = self.notes.lock().session.as_ref().filter(|_| signs_in) {
            session.context.note_sign_in(&request.url);
        }
    }

    fn holder(&self) -> Holder {
        let session = self.notes.lock().session.as_ref().map(|session| session.name.clone()).unwrap_or_default();
        Holder { session, call: Some(self.cause.call), action: Some(self.cause.id) }
    }

    /// Records in the audit that a person agreed to something that has no gate class.
    pub fn note_approval(&self, via: Approval) {
        self.notes.lock().approvals = vec![Granted::new(None, via)];
    }

    /// Whether authorising this would put a question to a person.
    pub fn would_ask(&self, request: &Request) -> bool {
        self.client().consent.would_ask(&Request { holder: Some(self.holder()), ..request.clone() }, Instant::now())
    }

    /// Lets a person answer once for the ordinary writes of the steps that this call is about to make.
    pub fn plan_batch(&self, steps: PageText) {
        *self.shared.batch.lock() = Some(steps);
    }

    /// `is_own` is false for the writes of an earlier call.
    async fn ask_permission(&self, intent: &Intent, pending: Pending, is_own: bool) -> Result<Permit> {
        let (consent, tab) = (&self.client().consent, self.notes.lock().tab.clone());
        let about = |error: Error| error.page_text(self.vault().reveal(&intent.target));
        let has_session = self.notes.lock().session.is_some();
        if has_session
            && consent.offers_test_origin(&pending, intent.request.destination.as_ref())
            && let Some(answer) =
                self.ask(Topic::Approval, wording::test_origin(&pending), CHOICES, Offer::Nothing).await?
        {
            consent.answer_test_origin(&pending, answer.agreed);
            return if answer.agreed {
                Ok(pending.allow(Approval::TestOrigin))
            } else {
                Err(self.declined(&pending, answer.via, is_own))
            };
        }
        let site = || tab.as_ref().map(|tab| tab.url().origin().ascii_serialization());
        let (asked_on, in_call) =
            (site(), intent.request.holder.as_ref().and_then(|it| it.call) == Some(self.cause.call));
        let steps =
            self.shared.batch.lock().clone().filter(|_| in_call && pending.is_ordinary() && intent.control.is_some());
        let times = self.arguments["repeat"].as_u64().filter(|_| is_own).unwrap_or(1);
        let counts = in_call && self.is_script() && pending.can_count();
        if let Some(via) =
            counts.then(|| consent.count_off(&pending, intent.write_shapes.len().max(1) as u32)).flatten()
        {
            if is_own {
                consent.grant_action(&pending, via);
            }
            return Ok(pending.allow(via));
        }
        let shapes = if in_call && self.is_script() && pending.is_ordinary() { intent.shapes() } else { Vec::new() };
        let covers =
            steps.as_ref().map_or(if shapes.is_empty() { Covers::Itself } else { Covers::ItsLike }, Covers::Steps);
        let prompt = wording::approval(intent, &pending, covers, times);
        let offer = if counts { Offer::Count } else { Offer::of(&pending) };
        let answer = self.ask_unless(Topic::Approval, prompt, CHOICES, offer, self.page_moves_on(intent)).await;
        self.notes.lock().is_held &= is_own;
        match answer? {
            // A held write is what was shown, wherever its page has gone.
            Some(answer) if answer.agreed && !intent.request.is_judged && asked_on != site() => Err(Error::new(
                Code::TargetChanged,
                "The page went to another site while the person was asked, so nothing was done.",
            )),
            Some(answer) if answer.agreed => {
                extend_yes(&self.client().host, consent, &pending, answer, tab.as_deref());
                if steps.is_some() {
                    consent.grant_call(&pending, answer.via);
                }
                consent.grant_count(&pending, if counts { answer.more } else { 0 }, answer.via);
                consent.grant_shapes(&pending, shapes, answer.via);
                // A kept grant alone covers its site from here on, so that revoking it ends that.
                if is_own && !(answer.keep && pending.can_remember() && pending.classes() == [GateClass::CrossSiteData])
                {
                    consent.grant_action(&pending, answer.via);
                }
                Ok(pending.allow(answer.via))
            }
            Some(answer) => Err(about(self.declined(&pending, answer.via, is_own))),
            None => {
                let mut refusal = about(pending.no_channel());
                let token = (is_own && !self.nested)
                    .then(|| consent.issue_token(pending, self.digest(), Instant::now()))
                    .flatten();
                if token.is_some() {
                    refusal
                        .message
                        .push_str(" Or, once the person has agreed, repeat the call with this confirm_token.");
                    self.notes.lock().confirm_token = token;
                }
                Err(refusal)
            }
        }
    }

    /// Ends if the document that a question is about is replaced, and nothing of it is left to allow.
    async fn page_moves_on(&self, intent: &Intent) -> Error {
        let Some(call) = self.page().filter(|_| intent.control.is_some()) else { return std::future::pending().await };
        let page = call.tab().page.clone();
        page.until_document_is_left(page.document_number()).await;
        if intent.request.is_judged {
            call.session().until_claims_are_gone().await;
        }
        Error::new(Code::TargetChanged, "The page moved on while the person was asked, so nothing was allowed.")
            .because(Reason::Swapped)
    }

    fn declined(&self, pending: &Pending, via: Approval, is_own: bool) -> Error {
        self.cause.progress().declined_via = Some(via);
        self.notes.lock().declined.extend(by_class(pending.classes(), via).filter(|_| is_own));
        pending.declined().hint("get_page_view()")
    }

    fn digest(&self) -> CallDigest {
        let tab = self.notes.lock().tab.as_ref().map(|tab| tab.name.clone());
        CallDigest::of(&self.tool.spec.name, &self.arguments, &tab.unwrap_or_default())
    }
}

/// Carries out "remember" and "keep". The yes holds even if its grant cannot be stored.
pub(super) fn extend_yes(host: &Host, consent: &Consent, pending: &Pending, answer: Answer, tab: Option<&Tab>) {
    if answer.keep {
        // Remembering it too would outlast a revocation.
        if let Err(error) = host.grants.keep(pending.as_kept(chrono::Utc::now())) {
            tracing::warn!("The grant was not kept: {error}");
            tab.inspect(|tab| tab.notify(format!("the person's grant was not kept: {error}")));
        }
    } else if answer.remember {
        consent.remember(pending, Instant::now());
    }
}

fn by_class(classes: &[GateClass], manner: Approval) -> impl Iterator<Item = Granted> {
    classes
        .iter()
        .copied()
        .map(Some)
        .chain(classes.is_empty().then_some(None))
        .map(move |class| Granted::new(class, manner))
}

impl Supervisor for Call {
    fn authorise(&self, intent: Intent) -> BoxFuture<'_, Result<Arc<Permit>>> {
        Call::authorise(self, intent).boxed()
    }

    fn would_ask(&self, request: &Request) -> bool {
        Call::would_ask(self, request)
    }

    fn cause(&self) -> &Arc<Cause> {
        &self.cause
    }

    fn note(&self, note: Note) {
        let mut notes = self.notes.lock();
        match note {
            Note::Target { anchor, came_later } => {
                notes.anchors.push(anchor);
                notes.target_came_later |= came_later;
            }
            Note::Completion { value, label } => {
                let (field, label) = (notes.anchors.len().saturating_sub(1), self.vault().redact(label).into_owned());
                notes.completions.push(Completion { field, value: value.to_owned(), label });
            }
            Note::Secret => notes.withheld = true,
        }
    }

    fn showing(&self) -> crate::interaction::Showing {
        Call::showing(self)
    }

    fn envelope(&self) -> usize {
        Call::envelope(self)
    }
}
