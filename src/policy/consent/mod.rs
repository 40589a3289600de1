//! Decides whether an action passes or a person must be asked: tiers, scopes and grants.

mod grants;
mod kept;
mod keys;
mod permit;
mod remembered;
mod standing;
mod telling;
#[cfg(test)]
mod tests;
mod tokens;

use std::{
    collections::HashSet,
    sync::{Arc, atomic::AtomicBool},
    time::Instant,
};

use parking_lot::Mutex;
use url::Url;

use self::grants::Until;
pub use self::{
    grants::{Grant, Holder},
    kept::KeptGrant,
    permit::{Approval, Permit},
    standing::REMEMBER_FOR,
    tokens::{APPROVAL_LIFE, CallDigest, SingleUse},
};
use crate::{
    config::{GateClass, OriginPattern, Scope, Settings, Tier},
    error::{Code, Error, Reason, Result},
    policy::{Exposure, classify::Shape, site_of},
};

/// What a call does, whatever its target.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Activity {
    /// Reading, scrolling, waiting, and housekeeping of tabs and sessions.
    Read,
    Navigate,
    /// Also hovering and dragging.
    Click,
    Fill,
    Key,
    Screenshot,
    /// Reading or writing cookies, storage or the clipboard.
    StorageAccess,
    /// Anything whose classes say it all, such as a held request or a script.
    Other,
}

/// One action that wants a permit.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Request {
    pub activity: Activity,
    /// The page acted on, or the destination of a navigation.
    pub url: Url,
    pub classes: Vec<GateClass>,
    /// Where its write or its link goes, if that may not be the page's origin.
    pub destination: Option<Url>,
    /// Of its write, or of its form and button. "Remember" needs one for an ordinary write.
    pub shape: Option<Shape>,
    /// The pipeline fills it in, but for writes, which know their action.
    pub holder: Option<Holder>,
    /// It is for writes that the ledger has judged, and found no grant for.
    pub is_judged: bool,
    /// What the agent wrote, and `url` is about to get.
    pub text: Option<String>,
}

impl Request {
    pub fn new(activity: Activity, url: &Url) -> Self {
        Self {
            activity,
            url: url.clone(),
            classes: Vec::new(),
            destination: None,
            shape: None,
            holder: None,
            is_judged: false,
            text: None,
        }
    }

    pub fn carrying(self, text: Option<String>) -> Self {
        Self { text, ..self }
    }

    /// Takes an `Option` too.
    pub fn with(mut self, classes: impl IntoIterator<Item = GateClass>) -> Self {
        self.classes.extend(classes);
        self
    }
}

#[derive(Debug)]
pub enum Decision {
    Pass(Permit),
    Ask(Pending),
}

impl Decision {
    /// For callers that have nobody to ask.
    #[cfg(test)]
    pub fn permit(self) -> Result<Permit> {
        match self {
            Self::Pass(permit) => Ok(permit),
            Self::Ask(pending) => Err(pending.no_channel()),
        }
    }
}

/// A question that waits for its answer.
#[derive(Debug, Clone)]
pub struct Pending {
    classes: Vec<GateClass>,
    origin: String,
    site: Option<String>,
    /// The private sites whose data it could carry.
    at_stake: Vec<String>,
    shape: Option<Shape>,
    holder: Holder,
    strict: bool,
    can_remember: bool,
}

impl Pending {
    /// Gravest first. Empty when only the strict scope asks.
    pub fn classes(&self) -> &[GateClass] {
        &self.classes
    }

    pub fn origin(&self) -> &str {
        &self.origin
    }

    pub fn site(&self) -> Option<&str> {
        self.site.as_deref()
    }

    pub fn at_stake(&self) -> &[String] {
        &self.at_stake
    }

    /// Whether the prompt may offer to remember the answer.
    pub fn can_remember(&self) -> bool {
        self.can_remember
    }

    /// What "remember" is for, if not for all of its classes.
    pub fn shape(&self) -> Option<&Shape> {
        self.shape.as_ref().filter(|_| self.classes.contains(&GateClass::FormSubmit))
    }

    /// Call this only once the answer was yes.
    pub fn allow(self, how: Approval) -> Permit {
        Permit::new(self.classes, how)
    }

    /// Whether it is about one kind of deletion, of which a person can allow a script a number.
    pub fn can_count(&self) -> bool {
        !self.strict && self.classes == [GateClass::DestructiveSubmit] && self.shape.is_some()
    }

    /// Whether it is about an ordinary write and nothing else.
    pub(crate) fn is_ordinary(&self) -> bool {
        !self.strict && self.classes == [GateClass::FormSubmit]
    }

    /// The refusal when there is no way to ask. It says what a person can do.
    pub fn no_channel(&self) -> Error {
        let mut remedy =
            "use a client that shows prompts, launch with --control-page, or do this step by hand".to_owned();
        if let ([class], true) = (self.classes.as_slice(), self.is_tier_one() && self.site.is_some()) {
            remedy = format!("relaunch with --preauth {class}@ORIGIN, {remedy}");
        } else if self.classes.is_empty() {
            remedy = format!("relaunch with another --consent (after `porthole unlock`, if it is locked), {remedy}");
        }
        let mut message =
            format!("{} needs a person's yes, and this client cannot ask. A person can {remedy}.", self.subject());
        if !self.at_stake.is_empty() {
            message.push_str(
                " Private pages were read, so your own text may not go to another site. A link as a page gave it, a \
                 site's bare address and any site in --allow-origins need no yes.",
            );
        }
        Error::new(Code::ConfirmationRequired, message).because(Reason::NoChannel)
    }

    /// The refusal when the answer was not yes.
    pub fn declined(&self) -> Error {
        let message =
            format!("{} was not allowed. Do not try it another way; ask what the person wants.", self.subject());
        Error::new(Code::ConfirmationRequired, message).because(Reason::Declined)
    }

    fn subject(&self) -> String {
        let names: Vec<_> = self.classes.iter().map(ToString::to_string).collect();
        format!("This action ({})", if names.is_empty() { "strict scope".to_owned() } else { names.join(", ") })
    }

    fn is_tier_one(&self) -> bool {
        !self.strict && self.classes.iter().all(|class| class.tier() == Tier::One)
    }
}

/// The consent state of one client. Its methods take `&self`, so that calls on different pages share it.
pub struct Consent {
    scope: Mutex<Scope>,
    sensitive: Vec<OriginPattern>,
    test_origins: Vec<Url>,
    /// The sessions and test origins that a person has been asked about.
    offered: Mutex<HashSet<(String, String)>>,
    may_remember: bool,
    grants: Mutex<Vec<Grant>>,
    /// Gives those that are in force at this moment, so that a revocation needs no restart.
    kept: Box<dyn Fn() -> Vec<KeptGrant> + Send + Sync>,
    tokens: Option<SingleUse<Pending>>,
    pub exposure: Arc<Exposure>,
    allowed: Vec<OriginPattern>,
    trusts_text: AtomicBool,
}

impl Consent {
    /// `started` is when the server started: `PREAUTH` times count from it.
    pub fn new(settings: &Settings, started: Instant) -> Self {
        Self {
            scope: Mutex::new(settings.scope),
            sensitive: settings.sensitive_origins.clone(),
            test_origins: settings.test_origins.clone(),
            offered: Mutex::default(),
            may_remember: settings.remember,
            grants: Mutex::new(standing::at_launch(settings, started)),
            tokens: settings.confirm_tokens.then(SingleUse::default),
            kept: Box::new(Vec::new),
            exposure: Arc::default(),
            allowed: settings.allow_origins.clone(),
            trusts_text: AtomicBool::default(),
        }
    }

    /// Adds what outlasts the client, or is shared with others.
    pub fn sharing(self, exposure: Arc<Exposure>, kept: impl Fn() -> Vec<KeptGrant> + Send + Sync + 'static) -> Self {
        Self { exposure, kept: Box::new(kept), ..self }
    }

    fn kept_grants(&self) -> Vec<Grant> {
        let kept = if self.may_remember { (self.kept)() } else { Vec::new() };
        kept.into_iter().filter_map(KeptGrant::grant).collect()
    }

    /// An action that passes by its shape may then send its writes, whatever their shape.
    pub fn decide(&self, request: &Request, now: Instant) -> Decision {
        let pending = self.pending(request);
        match self.granted(request, &pending, now) {
            Some(source) => {
                let was_shown = matches!(source, Approval::Remembered | Approval::Kept(_));
                if (was_shown || self.call_holds_shape(&pending)) && pending.shape().is_some() {
                    self.grant_action(&pending, source);
                }
                Decision::Pass(pending.allow(source))
            }
            None => Decision::Ask(pending),
        }
    }

    pub fn would_ask(&self, request: &Request, now: Instant) -> bool {
        self.granted(request, &self.pending(request), now).is_none()
    }

    /// The question that a request comes to, if no grant answers it.
    pub fn pending(&self, request: &Request) -> Pending {
        let mut classes = request.classes.clone();
        if request.activity != Activity::Read && self.is_sensitive(&request.url) {
            classes.push(GateClass::SensitiveOrigin);
        }
        let at_stake = request.text.as_ref().map(|_| self.at_stake(&request.url)).unwrap_or_default();
        classes.extend((!at_stake.is_empty()).then_some(GateClass::CrossSiteData));
        classes.sort_by(|a, b| b.cmp(a));
        classes.dedup();
        let strict = self.scope() == Scope::Strict && (request.activity != Activity::Read || !classes.is_empty());
        let (origin, shape) = (request.url.origin(), request.shape.clone());
        let holder = request.holder.clone().unwrap_or_default();
        let mut pending = Pending {
            classes,
            origin: origin.ascii_serialization(),
            site: site_of(&request.url),
            at_stake,
            shape,
            holder,
            strict,
            can_remember: false,
        };
        let is_bounded = pending.shape.is_some() || !pending.classes.contains(&GateClass::FormSubmit);
        // Opaque origins all print alike, so a yes for one would serve every other.
        pending.can_remember = self.may_remember && pending.is_tier_one() && origin.is_tuple() && is_bounded;
        pending
    }

    fn granted(&self, request: &Request, pending: &Pending, now: Instant) -> Option<Approval> {
        let kept = if pending.classes.is_empty() { Vec::new() } else { self.kept_grants() };
        let grants = self.grants.lock();
        let held = grants.iter().chain(&kept).filter(|grant| {
            let applies = match grant.until {
                Until::ActionEnds { .. } => !pending.strict || grant.is_a_yes(),
                // These are for what the page still sends, and not for more input.
                Until::FirstWrite(_) | Until::NextAction(_) => false,
                Until::MoreIsRead(shown) => !pending.strict && pending.at_stake.len() <= shown,
                _ => !pending.strict,
            };
            applies && !request.is_judged && grant.is_held_by(&pending.holder, now) && grant.is_for(&request.url)
        });
        let source_of = |class: GateClass| {
            // A yes to a deletion or a payment serves once.
            let is_used_up = |grant: &Grant| {
                class.tier() == Tier::Two
                    && standing::SENDS.contains(&class)
                    && matches!(grant.until, Until::ActionEnds { is_spent: true, .. })
            };
            let covers = |grant: &&Grant| grant.covers(class, request.destination.as_ref(), request.shape.as_ref());
            held.clone().filter(|grant| !is_used_up(grant)).find(covers).map(|grant| grant.source)
        };
        let least = if pending.strict { held.clone().next()?.source } else { Approval::Free };
        pending.classes.iter().try_fold(least, |so_far, class| source_of(*class).map(|source| source.max(so_far)))
    }

    fn is_sensitive(&self, url: &Url) -> bool {
        self.sensitive.iter().any(|pattern| pattern.matches(url))
    }

    /// Whether a yes to `TEST_ORIGINS` would answer this question, and has not been asked for yet.
    pub fn offers_test_origin(&self, pending: &Pending, destination: Option<&Url>) -> bool {
        let is_there = |url: &Url| url.origin().ascii_serialization() == pending.origin;
        self.test_origins.iter().any(is_there)
            && destination.is_none_or(is_there)
            && !pending.strict
            && !pending.classes.iter().any(|class| standing::BEYOND_TEST_ORIGINS.contains(class))
            && !self.offered.lock().contains(&(pending.holder.session.clone(), pending.origin.clone()))
    }

    pub fn answer_test_origin(&self, pending: &Pending, agreed: bool) {
        self.offered.lock().insert((pending.holder.session.clone(), pending.origin.clone()));
        if agreed {
            self.grant_test_origin(&pending.holder.session, pending.origin.clone());
        }
    }

    pub fn scope(&self) -> Scope {
        *self.scope.lock()
    }

    /// Also forgets what was remembered.
    pub fn tighten(&self, wanted: Scope) -> Result<()> {
        let mut scope = self.scope.lock();
        if wanted > *scope {
            return Err(Error::bad_params(format!("The scope is {scope}; only a relaunch can loosen it to {wanted}.")));
        }
        *scope = wanted;
        self.grants.lock().retain(|grant| {
            !matches!(grant.source, Approval::Remembered | Approval::Scope)
                || grant.source == Approval::Scope && wanted == Scope::Full
        });
        Ok(())
    }

    /// Under strict a person approves what they can foresee, so only single keys from a fixed list are pressed.
    pub fn check_keys(&self, keys: &str) -> Result<()> {
        if self.scope() == Scope::Strict { keys::check_strict(keys) } else { Ok(()) }
    }

    /// A `confirm_token` for this call, if tokens are on and the question is of tier 1.
    pub fn issue_token(&self, pending: Pending, call: CallDigest, now: Instant) -> Option<String> {
        self.tokens.as_ref().filter(|_| pending.is_tier_one()).map(|tokens| tokens.issue(call, pending, now))
    }

    /// Spends the token. It answers only the question that it was issued for.
    pub fn redeem_token(&self, pending: Pending, token: &str, call: CallDigest, now: Instant) -> Decision {
        match self.tokens.as_ref().and_then(|tokens| tokens.take(token, call, now)) {
            Some(asked)
                if (&asked.classes, &asked.origin, asked.strict)
                    == (&pending.classes, &pending.origin, pending.strict) =>
            {
                self.grant_action(&pending, Approval::Token);
                Decision::Pass(pending.allow(Approval::Token))
            }
            _ => Decision::Ask(pending),
        }
    }
}
