//! Decides whether an action passes or a person must be asked: tiers, scopes, `PREAUTH` and what was remembered.

mod keys;
mod permit;
#[cfg(test)]
mod tests;
mod tokens;

use std::{
    collections::HashMap,
    time::{Duration, Instant},
};

use parking_lot::Mutex;
use url::Url;

pub use self::{
    permit::{Approval, Permit},
    tokens::{APPROVAL_LIFE, CallDigest, SingleUse},
};
use crate::{
    config::{GateClass, OriginPattern, Preauth, Scope, Settings, Tier},
    error::{Code, Error, Reason, Result},
};

pub const REMEMBER_FOR: Duration = Duration::from_secs(30 * 60);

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
}

impl Request {
    pub fn new(activity: Activity, url: &Url) -> Self {
        Self { activity, url: url.clone(), classes: Vec::new() }
    }

    /// Takes an `Option` too.
    pub fn with(mut self, classes: impl IntoIterator<Item = GateClass>) -> Self {
        self.classes.extend(classes);
        self
    }
}

#[derive(Debug)]
pub enum Decision {
    Pass(Permit, Approval),
    Ask(Pending),
}

impl Decision {
    /// For callers that have nobody to ask.
    #[cfg(test)]
    pub fn permit(self) -> Result<Permit> {
        match self {
            Self::Pass(permit, _) => Ok(permit),
            Self::Ask(pending) => Err(pending.no_channel()),
        }
    }
}

/// A question that waits for its answer. Two are equal when they ask the same thing of the same origin.
#[derive(Debug, PartialEq, Eq)]
pub struct Pending {
    classes: Vec<GateClass>,
    origin: String,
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

    /// Whether the prompt may offer to remember the answer.
    pub fn can_remember(&self) -> bool {
        self.can_remember
    }

    /// Call this only once the answer was yes.
    pub fn allow(self, how: Approval) -> (Permit, Approval) {
        (Permit::new(self.classes, true), how)
    }

    /// For what a person allowed earlier without seeing this action, so it covers its own classes only.
    pub(crate) fn pass(self, how: Approval) -> (Permit, Approval) {
        match how {
            Approval::TestOrigin => (Permit::at(self.origin, self.classes), how),
            _ => (Permit::new(self.classes, false), how),
        }
    }

    /// Whether it is about an ordinary write and nothing else.
    pub(crate) fn is_ordinary(&self) -> bool {
        !self.strict && self.classes == [GateClass::FormSubmit]
    }

    /// The refusal when there is no way to ask. It says what a person can do.
    pub fn no_channel(&self) -> Error {
        let mut remedy =
            "use a client that shows prompts, launch with --control-page, or do this step by hand".to_owned();
        if let ([class], true) = (self.classes.as_slice(), self.is_tier_one()) {
            remedy = format!("relaunch with --preauth {class}@ORIGIN, {remedy}");
        } else if self.classes.is_empty() {
            remedy = format!("relaunch with another --consent (after `porthole unlock`, if it is locked), {remedy}");
        }
        let message =
            format!("{} needs a person's yes, and this client cannot ask. A person can {remedy}.", self.subject());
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
#[derive(Debug)]
pub struct Consent {
    scope: Mutex<Scope>,
    started: Instant,
    preauth: Vec<Preauth>,
    sensitive: Vec<OriginPattern>,
    test_origins: Vec<Url>,
    may_remember: bool,
    remembered: Mutex<HashMap<(GateClass, String), Instant>>,
    tokens: Option<SingleUse<Pending>>,
}

impl Consent {
    /// `started` is when the server started: `PREAUTH` times count from it.
    pub fn new(settings: &Settings, started: Instant) -> Self {
        Self {
            scope: Mutex::new(settings.scope),
            started,
            preauth: settings.preauth.clone(),
            sensitive: settings.sensitive_origins.clone(),
            test_origins: settings.test_origins.clone(),
            may_remember: settings.remember,
            remembered: Mutex::default(),
            tokens: settings.confirm_tokens.then(SingleUse::default),
        }
    }

    pub fn decide(&self, request: &Request, now: Instant) -> Decision {
        let scope = self.scope();
        let mut classes = request.classes.clone();
        if request.activity != Activity::Read && self.sensitive.iter().any(|pattern| pattern.matches(&request.url)) {
            classes.push(GateClass::SensitiveOrigin);
        }
        classes.sort_by(|a, b| b.cmp(a));
        classes.dedup();

        let strict = scope == Scope::Strict && (request.activity != Activity::Read || !classes.is_empty());
        let passed = classes.iter().try_fold(Approval::Free, |so_far, class| {
            self.standing_approval(*class, &request.url, scope, now).map(|approval| approval.max(so_far))
        });
        if let (Some(approval), false) = (passed, strict) {
            return Decision::Pass(Permit::new(classes, false), approval);
        }
        let origin = request.url.origin();
        let mut pending = Pending { classes, origin: origin.ascii_serialization(), strict, can_remember: false };
        // Opaque origins all print alike, so a yes for one would serve every other.
        pending.can_remember = self.may_remember && pending.is_tier_one() && origin.is_tuple();
        Decision::Ask(pending)
    }

    /// Whether `TEST_ORIGINS` can answer this question. `destination` is where its write or its link goes.
    pub(crate) fn is_for_test_origin(&self, pending: &Pending, destination: Option<&Url>) -> bool {
        let is_there = |url: &Url| url.origin().ascii_serialization() == pending.origin;
        let beyond = [GateClass::SensitiveOrigin, GateClass::HostCode, GateClass::BudgetReset];
        self.test_origins.iter().any(is_there)
            && destination.is_none_or(is_there)
            && !pending.strict
            && !pending.classes.iter().any(|class| beyond.contains(class))
    }

    fn standing_approval(&self, class: GateClass, url: &Url, scope: Scope, now: Instant) -> Option<Approval> {
        let allows = |entry: &Preauth| {
            let alive = entry.ttl.is_none_or(|ttl| now.duration_since(self.started) < ttl);
            entry.class == class && entry.origin.matches(url) && alive
        };
        if class.tier() == Tier::Two {
            None
        } else if class == GateClass::FormSubmit && scope == Scope::Full {
            Some(Approval::Scope)
        } else if self.preauth.iter().any(allows) {
            Some(Approval::Preauth)
        } else {
            let until = self.remembered.lock().get(&(class, url.origin().ascii_serialization())).copied();
            until.filter(|until| now < *until).map(|_| Approval::Remembered)
        }
    }

    /// Lets the same classes pass on the same origin for [`REMEMBER_FOR`], if they can be remembered at all.
    pub fn remember(&self, pending: &Pending, now: Instant) {
        if pending.can_remember {
            let mut remembered = self.remembered.lock();
            remembered.retain(|_, until| now < *until);
            remembered
                .extend(pending.classes.iter().map(|class| ((*class, pending.origin.clone()), now + REMEMBER_FOR)));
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
        self.remembered.lock().clear();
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
            Some(asked) if asked == pending => Decision::Pass(Permit::new(pending.classes, false), Approval::Token),
            _ => Decision::Ask(pending),
        }
    }
}
