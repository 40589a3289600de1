//! Hands the writes that wait to whoever can ask a person, and takes the answer.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Instant;

use tokio::sync::watch;

use super::Hold;
use crate::policy::Approval;
use crate::policy::writes::{Held, Write};
use crate::session::cause::Cause;
use crate::session::session::Session;
use crate::session::tab::Tab;
use crate::store::Fate;

/// Writes of one cause and one origin, for one question. If it is dropped unanswered, they go on waiting.
pub struct Claim {
    /// Oldest first, each with the state that it would replace.
    pub writes: Vec<(Arc<Write>, Option<Arc<Write>>)>,
    pub cause: Option<Arc<Cause>>,
    pub tab: Option<Arc<Tab>>,
    token: Option<Arc<()>>,
    changes: watch::Sender<()>,
}

impl Drop for Claim {
    fn drop(&mut self) {
        if self.token.take().is_some() {
            self.changes.send_replace(());
        }
    }
}

impl Hold {
    fn is_free(&self) -> bool {
        self.claim.strong_count() == 0
    }

    /// A running call asks about its own writes. Any call on their page asks about those of a call that has ended.
    fn is_for(&self, tab: &Tab, asker: &Cause) -> bool {
        let is_near = self.tab.as_ref().is_none_or(|own| self.is_on(tab) || own.opener == Some(tab.page.id()));
        self.is_free()
            && self.cause.as_ref().map_or(is_near, |cause| cause.id == asker.id || is_near && cause.has_ended())
    }

    fn is_late(&self) -> bool {
        self.is_free() && self.cause.as_ref().is_none_or(|cause| cause.has_ended())
    }
}

impl Session {
    /// Fires when the answer of any of the methods below may have changed.
    pub fn watch_writes(&self) -> watch::Receiver<()> {
        self.writes.changes.subscribe()
    }

    /// The writes that it left waiting are now for others to ask about.
    pub fn note_call_ended(&self) {
        self.writes.changes.send_replace(());
    }

    /// How many writes wait for this call to ask, and whether the page waits to leave, and answers nothing meanwhile.
    pub fn waiting_writes(&self, tab: &Tab, asker: &Cause) -> (usize, bool) {
        let mut ledger = self.writes.ledger.lock();
        let count = ledger.waiting().iter().filter(|held| held.hold.is_for(tab, asker)).count();
        (count, tab.document().awaits_its_server())
    }

    pub fn claim_writes(&self, tab: &Tab, asker: &Cause) -> Option<Claim> {
        self.gather(|hold| hold.is_for(tab, asker), Some(Arc::default()))
    }

    /// Those that no call is asking about. A call may still claim them.
    pub fn late_writes(&self) -> Option<Claim> {
        self.gather(Hold::is_late, None)
    }

    /// Ends once no write is left that a call is asking about.
    pub(crate) async fn until_claims_are_gone(&self) {
        let mut changes = self.watch_writes();
        while self.writes.ledger.lock().waiting().iter().any(|held| !held.hold.is_free()) {
            changes.changed().await.ok();
        }
    }

    pub fn are_still_late(&self, claim: &Claim) -> bool {
        let (first, mut ledger) = (&claim.writes[0].0, self.writes.ledger.lock());
        ledger.waiting().iter().any(|held| Arc::ptr_eq(&held.write, first) && held.hold.is_late())
    }

    fn gather(&self, test: impl Fn(&Hold) -> bool, token: Option<Arc<()>>) -> Option<Claim> {
        let mut ledger = self.writes.ledger.lock();
        let first = ledger.waiting().iter().find(|held| test(&held.hold))?;
        let (cause, tab) = (first.hold.cause.clone(), first.hold.tab.clone());
        let (holder, origin) = (first.sender.holder.clone(), first.write.page_url.origin());
        let mut writes = Vec::new();
        for held in ledger.waiting() {
            if test(&held.hold) && held.sender.holder == holder && held.write.page_url.origin() == origin {
                held.hold.claim = token.as_ref().map(Arc::downgrade).unwrap_or_default();
                writes.push(held.write.clone());
            }
        }
        let writes = writes.into_iter().map(|write| (write.clone(), ledger.earlier_state(&write))).collect();
        if token.is_some() {
            self.writes.changes.send_replace(());
        }
        Some(Claim { writes, cause, tab, token, changes: self.writes.changes.clone() })
    }

    /// A no says what became of them, and where it was given if anyone answered.
    pub fn answer_writes(self: &Arc<Self>, claim: Claim, answer: Result<Approval, (Fate, Option<Approval>)>) {
        let shown: HashSet<*const Write> = claim.writes.iter().map(|(write, _)| Arc::as_ptr(write)).collect();
        let is_shown = |held: &Held<Hold>| shown.contains(&Arc::as_ptr(&held.write));
        let decided = match answer {
            Err((Fate::NoChannel, _)) => self.writes.ledger.lock().stop(is_shown, &self.consent, Instant::now()),
            _ => self.writes.ledger.lock().answer(is_shown, answer.ok(), &self.consent, Instant::now()),
        };
        for (held, verdict) in decided {
            let no = answer.err().filter(|_| is_shown(&held));
            self.carry_out(held, verdict, no);
        }
        self.writes.changes.send_replace(());
    }

    /// After a no to an action, or its cancelling: nothing that it caused goes, nor what was entered for it.
    pub fn refuse_action(self: &Arc<Self>, tab: &Tab, cause: &Cause, with_entered: bool) {
        let entered: Vec<String> = tab.document().unsent().filter(|_| with_entered).collect();
        let decided = {
            let mut ledger = self.writes.ledger.lock();
            ledger.refuse(cause.id, &tab.url(), &entered);
            ledger.answer(|_| false, None, &self.consent, Instant::now())
        };
        decided.into_iter().for_each(|(held, verdict)| self.carry_out(held, verdict, None));
        self.writes.changes.send_replace(());
    }
}
