//! A client's one list of grants: what adds to it, and when each leaves it.

use std::time::{Duration, Instant};

use url::Url;

use super::grants::{Grant, Holder, Origins, Until};
use super::{Approval, Consent, Pending};
use crate::config::GateClass::{self, *};
use crate::config::{Choice, Scope, Settings, Tier};
use crate::policy::classify::Shape;

pub const REMEMBER_FOR: Duration = Duration::from_secs(30 * 60);
/// Those of the oldest actions go first, which only makes their writes ask.
const MAX_FOR_ACTIONS: usize = 256;
/// A yes to one of these is a yes to sending something.
pub(super) const SENDS: [GateClass; 8] = [
    FormSubmit,
    FileUpload,
    DialogAccept,
    LegalAssent,
    BroadcastSubmit,
    DestructiveSubmit,
    CredentialSubmit,
    PaymentForm,
];
pub(super) const BEYOND_TEST_ORIGINS: [GateClass; 4] = [CrossSiteData, SensitiveOrigin, HostCode, BudgetReset];

pub(super) fn at_launch(settings: &Settings, started: Instant) -> Vec<Grant> {
    let grant = |class, origin, until, source| Grant { classes: vec![class], origin, shape: None, until, source };
    let full = (settings.scope == Scope::Full).then(|| grant(FormSubmit, Origins::Any, Until::Exit, Approval::Scope));
    let ahead = settings.preauth.iter().map(|entry| {
        let until = entry.ttl.map_or(Until::Exit, |ttl| Until::Time(started + ttl));
        grant(entry.class, Origins::Matching(entry.origin.clone()), until, Approval::Preauth)
    });
    full.into_iter().chain(ahead).collect()
}

impl Consent {
    /// Those by which a page's writes may go. An action's own follow it to the pages that it leads to.
    pub fn grants_of(&self, holder: &Holder, page: &Url, now: Instant) -> Vec<Grant> {
        let always_asks = self.scope() == Scope::Strict || self.is_sensitive(page);
        let applies = |grant: &&Grant| {
            grant.is_held_by(holder, now) && (grant.until.action().is_some() || !always_asks && grant.is_for(page))
        };
        let kept = self.kept_grants();
        self.grants.lock().iter().chain(&kept).filter(applies).cloned().collect()
    }

    /// Lets an action send what it was allowed to. A yes to telling a site lasts longer, and is no yes to a write.
    pub fn grant_action(&self, pending: &Pending, source: Approval) {
        let mut classes = pending.classes.clone();
        let is_answer = source.is_persons() || source == Approval::Token;
        if let Some(site) =
            pending.site.clone().filter(|_| !pending.at_stake.is_empty() && !pending.strict && is_answer)
        {
            let (origin, until) = (Origins::Site(site), Until::MoreIsRead(pending.at_stake.len()));
            self.push(Grant { classes: vec![CrossSiteData], origin, shape: None, until, source });
            classes.retain(|class| *class != CrossSiteData);
            if classes.is_empty() {
                return;
            }
        }
        if let Some(action) = pending.holder.action {
            self.add(pending, classes, None, Until::ActionEnds { action, is_spent: false }, source);
        }
    }

    /// Lets a call's steps send their ordinary writes.
    pub fn grant_call(&self, pending: &Pending, source: Approval) {
        if let Some(call) = pending.holder.call {
            self.add(pending, vec![FormSubmit], None, Until::CallReturns(call), source);
        }
    }

    /// Lets a script's steps send more ordinary writes of these shapes.
    pub fn grant_shapes(&self, pending: &Pending, shapes: Vec<Shape>, source: Approval) {
        for (call, shape) in shapes.into_iter().filter_map(|shape| Some((pending.holder.call?, shape))) {
            self.add(pending, vec![FormSubmit], Some(shape), Until::CallReturns(call), source);
        }
    }

    /// Lets a script make `more` deletions of this shape.
    pub fn grant_count(&self, pending: &Pending, more: u32, source: Approval) {
        if let Some(call) = pending.holder.call.filter(|_| pending.can_count() && more > 0) {
            let until = Until::Counted { call, left: more };
            self.add(pending, pending.classes.clone(), pending.shape.clone(), until, source);
        }
    }

    /// Takes `deletions` off the count that a person gave, if it covers them all.
    pub fn count_off(&self, pending: &Pending, deletions: u32) -> Option<Approval> {
        let is_alike = |grant: &&mut Grant| grant.classes == pending.classes && grant.shape == pending.shape;
        self.grants.lock().iter_mut().filter(is_alike).find_map(|grant| match &mut grant.until {
            Until::Counted { call, left } if Some(*call) == pending.holder.call && pending.can_count() => {
                *left = left.checked_sub(deletions)?;
                Some(grant.source)
            }
            _ => None,
        })
    }

    pub(super) fn call_holds_shape(&self, pending: &Pending) -> bool {
        let until = pending.holder.call.map(Until::CallReturns);
        let is_it = |grant: &Grant| Some(&grant.until) == until.as_ref() && grant.shape == pending.shape;
        pending.is_ordinary() && self.grants.lock().iter().any(is_it)
    }

    /// For a script that pauses. They hold for nothing until [`Self::give_to_call`].
    pub fn take_from_call(&self, call: u64) -> Vec<Grant> {
        self.grants.lock().extract_if(.., |grant| grant.until.call().is_some_and(|own| *own == call)).collect()
    }

    pub fn give_to_call(&self, call: u64, mut grants: Vec<Grant>) {
        grants.iter_mut().filter_map(|grant| grant.until.call()).for_each(|own| *own = call);
        self.grants.lock().extend(grants);
    }

    /// Lets the same pass on the same origin for [`REMEMBER_FOR`], if it can be remembered at all.
    pub fn remember(&self, pending: &Pending, now: Instant) {
        if pending.can_remember {
            self.grants.lock().retain(|grant| !matches!(grant.until, Until::Time(end) if end <= now));
            let until = Until::Time(now + REMEMBER_FOR);
            self.add(pending, pending.classes.clone(), pending.shape.clone(), until, Approval::Remembered);
        }
    }

    pub fn grant_test_origin(&self, session: &str, origin: String) {
        let classes = GateClass::all().filter(|class| !BEYOND_TEST_ORIGINS.contains(class)).collect();
        let (origin, until) = (Origins::Within(origin), Until::SessionEnds(session.to_owned()));
        self.grants.lock().push(Grant { classes, origin, shape: None, until, source: Approval::TestOrigin });
    }

    fn add(&self, pending: &Pending, classes: Vec<GateClass>, shape: Option<Shape>, until: Until, source: Approval) {
        self.push(Grant { classes, origin: Origins::From(pending.origin.clone()), shape, until, source });
    }

    fn push(&self, grant: Grant) {
        let mut grants = self.grants.lock();
        grants.push(grant);
        let mut excess = grants.iter().filter(|it| it.until.action().is_some()).count().saturating_sub(MAX_FOR_ACTIONS);
        grants.retain(|it| it.until.action().is_none() || excess.checked_sub(1).map(|left| excess = left).is_none());
    }

    /// A write went. Once its action is over, only ordinary writes of the same shape may follow it.
    pub(in crate::policy) fn spend(&self, holder: &Holder, class: GateClass, shape: &Shape, source: Approval) {
        let Some(action) = holder.action else { return };
        let mut grants = self.grants.lock();
        grants.retain(|grant| grant.until != Until::FirstWrite(action));
        for grant in grants.iter_mut().filter(|grant| grant.until == Until::ActionEnds { action, is_spent: false }) {
            grant.until = Until::ActionEnds { action, is_spent: true };
        }
        let (until, shape) = (Until::NextAction(action), Some(shape.clone()));
        let is_known = grants.iter().any(|grant| grant.until == until && grant.shape == shape);
        drop(grants);
        if class == FormSubmit && !is_known && (source.is_persons() || source == Approval::Token) {
            self.push(Grant { classes: vec![FormSubmit], origin: Origins::Any, shape, until, source });
        }
    }

    /// The action has returned, and with it its call if that has the same number.
    pub fn end_action(&self, action: u64) {
        self.grants.lock().retain_mut(|grant| match grant.until {
            Until::ActionEnds { action: own, is_spent } if own == action => {
                grant.until = Until::FirstWrite(action);
                !is_spent && grant.classes.iter().any(|class| SENDS.contains(class))
            }
            _ => grant.until.call().is_none_or(|call| *call != action),
        });
    }

    /// A yes that only led to a dialog holds for the action that answers it. `as_yes` makes a deletion's that answer too.
    pub fn hand_on(&self, from: u64, to: u64, as_yes: bool) {
        for grant in self.grants.lock().iter_mut().filter(|grant| grant.until == Until::FirstWrite(from)) {
            let deletes = grant.classes == [DestructiveSubmit];
            grant.until = if as_yes && deletes {
                Until::ActionEnds { action: to, is_spent: false }
            } else {
                Until::FirstWrite(to)
            };
            grant.classes.extend((as_yes && deletes).then_some(DialogAccept));
        }
    }

    /// Whether a person has agreed to something of tier 2 in this action, which a repeat must not do again.
    pub fn has_grave_yes(&self, action: u64) -> bool {
        let is_grave = |grant: &Grant| grant.classes.iter().any(|class| class.tier() == Tier::Two);
        self.grants
            .lock()
            .iter()
            .any(|grant| grant.until.action() == Some(action) && grant.is_a_yes() && is_grave(grant))
    }
}
