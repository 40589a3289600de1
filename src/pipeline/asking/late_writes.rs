//! Puts the writes that wait after their call on the control page, without waiting for the next call.

use std::sync::atomic::Ordering;
use std::sync::{Arc, Weak};

use super::consent::{CHOICES, extend_yes};
use super::wording;
use crate::interaction::Intent;
use crate::policy::Approval;
use crate::session::{Card, Offer, Session, Topic};
use crate::store::Fate;

/// Does nothing the second time, or without a control page.
pub(in crate::pipeline) fn post_late_writes(session: &Arc<Session>) {
    if session.host.inbox.is_open() && !session.writes.has_poster.swap(true, Ordering::Relaxed) {
        tokio::spawn(post_each(Arc::downgrade(session)));
    }
}

/// Ends with the session, which it must not keep open.
async fn post_each(session: Weak<Session>) -> Option<()> {
    let mut changes = session.upgrade()?.watch_writes();
    loop {
        changes.mark_unchanged();
        let Some(claim) = session.upgrade()?.late_writes() else {
            changes.changed().await.ok()?;
            continue;
        };
        let (pending, mut posted) = {
            let session = session.upgrade()?;
            let intent = Intent::of_writes(&session, &claim);
            let pending = session.consent.pending(&intent.request);
            let prompt = wording::approval(&intent, &pending, wording::Covers::Itself, 1);
            let posted = session.host.inbox.post(|| Card {
                topic: Topic::Approval,
                message: prompt.write(&session.host.vault),
                whole: prompt.write_whole(&session.host.vault),
                choices: CHOICES,
                offer: Offer::of(&pending),
                asker: session.label(),
                page: claim.tab.as_ref().filter(|tab| tab.page.loss().is_none()).map(|tab| tab.page.id()),
                control: claim.tab.as_ref().and_then(|tab| tab.document().target_of(claim.cause.as_ref()?)),
            })?;
            (pending, posted)
        };
        let verdict = loop {
            tokio::select! {
                verdict = &mut posted.verdict => break verdict.ok(),
                // A call that takes the question over asks in both places.
                _ = changes.changed() => if !session.upgrade()?.are_still_late(&claim) { break None },
            }
        };
        let (Some(verdict), session) = (verdict, session.upgrade()?) else { continue };
        if verdict.agreed {
            extend_yes(&session.host, &session.consent, &pending, verdict.into(), claim.tab.as_deref());
        }
        let via = Approval::ControlPage;
        session.answer_writes(claim, if verdict.agreed { Ok(via) } else { Err((Fate::Declined, Some(via))) });
    }
}
