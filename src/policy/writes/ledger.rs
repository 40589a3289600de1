//! Owns each write from its arrival to its verdict, so that none is decided twice or not at all.

use std::sync::Arc;
use std::time::Instant;

use url::Url;

use super::changes::{changes, removes_a_record};
use super::history::History;
use super::judge::{Sender, Verdict, judge};
use super::write::Write;
use crate::config::GateClass;
use crate::policy::classify::{Finding, Nature};
use crate::policy::consent::{Approval, Consent};

/// More are stopped.
const MAX_WAITING: usize = 4096;

/// `H` is whatever holds the write back in the browser.
pub struct Held<H> {
    pub write: Arc<Write>,
    pub sender: Sender,
    pub hold: H,
}

pub struct Ledger<H> {
    history: History,
    waiting: Vec<Held<H>>,
}

impl<H> Default for Ledger<H> {
    fn default() -> Self {
        Self { history: History::default(), waiting: Vec::new() }
    }
}

/// Each verdict that it returns is final, and never [`Verdict::Ask`].
impl<H> Ledger<H> {
    /// `None` if the write waits for a person.
    pub fn admit(
        &mut self,
        mut write: Write,
        sender: Sender,
        hold: H,
        consent: &Consent,
        now: Instant,
    ) -> Option<(Held<H>, Verdict)> {
        let earlier = self.earlier_state(&write);
        if earlier.is_some_and(|earlier| removes_a_record(&changes(&earlier.content, &write.content))) {
            write.raise(Finding { class: GateClass::DestructiveSubmit, reason: "it removes a record" });
        }
        self.decide(Held { write: Arc::new(write), sender, hold }, consent, now)
    }

    /// For a write that went before the agent's first input, when nothing was held yet.
    pub fn note_unheld(&mut self, write: Write) {
        if write.nature != Nature::Lookup {
            self.history.accept(&Arc::new(write), true);
        }
    }

    /// What a write would replace, as its server last accepted it.
    pub fn earlier_state(&self, write: &Write) -> Option<Arc<Write>> {
        self.history.last_accepted(write).filter(|_| write.is_state())
    }

    /// Oldest first.
    pub fn waiting(&mut self) -> &mut [Held<H>] {
        &mut self.waiting
    }

    /// Takes out writes that can no longer be sent.
    pub fn withdraw(&mut self, test: impl Fn(&Held<H>) -> bool) -> Vec<Held<H>> {
        self.waiting.extract_if(.., |held| test(held)).collect()
    }

    /// A person's answer about the writes that were `shown`. The others that wait are judged again in its light.
    pub fn answer(
        &mut self,
        shown: impl Fn(&Held<H>) -> bool,
        yes: Option<Approval>,
        consent: &Consent,
        now: Instant,
    ) -> Vec<(Held<H>, Verdict)> {
        for Held { write, sender, .. } in self.waiting.iter().filter(|held| yes.is_none() && shown(held)) {
            self.history.refuse(sender.holder.action, write.page_url.origin(), Some(write), &sender.entered);
        }
        let verdict = yes.map_or(Verdict::Stop, Verdict::Send);
        let mut decided: Vec<_> =
            self.withdraw(shown).into_iter().map(|held| self.enter(held, verdict, consent)).collect();
        let others = std::mem::take(&mut self.waiting);
        decided.extend(others.into_iter().filter_map(|held| self.decide(held, consent, now)));
        decided
    }

    /// For writes that nobody could be asked about.
    pub fn stop(
        &mut self,
        shown: impl Fn(&Held<H>) -> bool,
        consent: &Consent,
        now: Instant,
    ) -> Vec<(Held<H>, Verdict)> {
        let mut decided: Vec<_> =
            self.withdraw(shown).into_iter().map(|held| self.enter(held, Verdict::Stop, consent)).collect();
        decided.extend(self.answer(|_| false, None, consent, now));
        decided
    }

    /// A no to an action, before any write of its own was seen.
    pub fn refuse(&mut self, action: u64, page: &Url, entered: &[String]) {
        self.history.refuse(Some(action), page.origin(), None, entered);
    }

    /// The server did not take a write that was sent.
    pub fn retract(&mut self, write: &Arc<Write>) {
        self.history.retract(write);
    }

    fn decide(&mut self, held: Held<H>, consent: &Consent, now: Instant) -> Option<(Held<H>, Verdict)> {
        let grants = consent.grants_of(&held.sender.holder, &held.write.page_url, now);
        match judge(&held.write, &held.sender, &self.history, &grants) {
            Verdict::Ask if self.waiting.len() == MAX_WAITING => Some((held, Verdict::Stop)),
            Verdict::Ask => {
                self.waiting.push(held);
                None
            }
            verdict => Some(self.enter(held, verdict, consent)),
        }
    }

    fn enter(&mut self, held: Held<H>, verdict: Verdict, consent: &Consent) -> (Held<H>, Verdict) {
        let Held { write, sender, .. } = &held;
        match verdict {
            Verdict::Pass if !matches!(write.nature, Nature::Change(_)) => {}
            Verdict::Pass => self.history.accept(write, sender.holder.action.is_none() && !sender.is_person),
            Verdict::Send(source) => {
                self.history.accept_allowed(write);
                consent.spend(&sender.holder, write.finding().class, &write.shape, source);
            }
            // A page may load its data by a POST. Unless a person said no to that, `navigate` can still open it.
            Verdict::Ask | Verdict::Stop
                if sender.was_only_opened && sender.holder.action.is_some() && sender.entered.is_empty() =>
            {
                self.history.refuse(sender.holder.action, write.page_url.origin(), None, &[])
            }
            Verdict::Ask | Verdict::Stop => {
                self.history.refuse(sender.holder.action, write.page_url.origin(), Some(write), &sender.entered)
            }
        }
        (held, verdict)
    }
}
