//! Asks a person about the writes that wait for one, and says in the result what was sent.

use std::time::Duration;

use crate::error::{Error, Reason, Result};
use crate::interaction::{Actor, Intent};
use crate::model::text::counted;
use crate::policy::writes::Channel;
use crate::session::LedgerEntry;
use crate::store::Fate;

const MAX_REPORTED: usize = 5;
/// Writes that a page sends together reach us one by one, and are one question.
const GATHER_PAUSE: Duration = Duration::from_millis(30);
const MAX_GATHER_ROUNDS: usize = 10;
/// The rest wait for the next call, so that a page cannot hold this one up for ever.
const MAX_LATE_QUESTIONS: usize = 3;

impl Actor {
    /// Fails if a write of this very call is refused. What becomes of an earlier call's is a notice.
    pub async fn decide_writes(&self) -> Result<()> {
        let (session, own) = (&self.session, self.cause());
        let waiting = || session.waiting_writes(&self.tab, own).0;
        let mut late_questions = 0;
        while waiting() > 0 && late_questions < MAX_LATE_QUESTIONS {
            for _ in 0..MAX_GATHER_ROUNDS {
                let before = waiting();
                tokio::time::sleep(GATHER_PAUSE).await;
                if waiting() == before {
                    break;
                }
            }
            let Some(claim) = session.claim_writes(&self.tab, own) else { break };
            let is_own = claim.cause.as_ref().is_some_and(|cause| cause.id == own.id);
            let noun = if claim.writes[0].0.is_message() { "message" } else { "request" };
            let decision = self.supervisor.authorise(Intent::of_writes(session, &claim)).await;
            let answer = decision.as_ref().map(|permit| permit.source()).map_err(|error| match () {
                () if error.is(Reason::Declined) => (Fate::Declined, own.progress().declined_via),
                () if error.is(Reason::Unanswered) => (Fate::Unanswered, None),
                () if error.is(Reason::NoChannel) => (Fate::NoChannel, None),
                () => (Fate::Stopped, None),
            });
            session.answer_writes(claim, answer);
            match decision {
                Err(refusal) if is_own => return Err(self.stopped(refusal, noun)),
                _ => late_questions += usize::from(!is_own),
            }
        }
        Ok(())
    }

    /// For work that only waits, perhaps for the answer to a write that has yet to be allowed.
    pub async fn deciding_writes<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        let (mut work, mut changes) = (std::pin::pin!(work), self.session.watch_writes());
        // One may have come since the last wait.
        changes.mark_changed();
        loop {
            tokio::select! {
                biased;
                outcome = &mut work => return outcome,
                Ok(()) = changes.changed() => self.decide_writes().await?,
            }
        }
    }

    /// It says what was sent before the no, and what was dropped with it.
    fn stopped(&self, mut refusal: Error, noun: &str) -> Error {
        let entries = self.cause().progress().entries.clone();
        let earlier = self.sent_lines();
        let sent = if entries.iter().any(|it| it.was_sent()) {
            "it was not sent, though earlier ones were"
        } else if self.open_channel().is_some() {
            "nothing that could be held was sent"
        } else {
            "nothing was sent"
        };
        let dropped = match entries.iter().filter(|entry| entry.request.is_none() && !entry.was_sent()).count() {
            0 => String::new(),
            count => format!(
                " With {} dropped, the page may be out of step with its server: reload it.",
                counted(count, "message")
            ),
        };
        let (action, why) = (&self.cause().tool, &refusal.message);
        refusal.message =
            format!("The {action} happened, but the {noun} that it caused was stopped: {sent}.{dropped} {why}");
        let about = refusal.page_text.take().map(String::from);
        refusal.page_text(about.into_iter().chain(earlier).chain(self.open_channel()).collect::<Vec<_>>().join("\n"))
    }

    pub(super) fn open_channel(&self) -> Option<String> {
        let line = "the page has a worker, and this browser cannot hold what a worker sends over a socket";
        self.tab.document().has_open_channel.then(|| line.to_owned())
    }

    /// Whether the result has a line for this request already.
    pub(in crate::interaction) fn reports(&self, request: crate::browser::RequestId) -> bool {
        self.cause().progress().entries.iter().any(|entry| entry.request == Some(request))
    }

    /// For each of the call's writes that a person's no does not account for.
    pub fn sent_lines(&self) -> Vec<String> {
        let mut progress = self.cause().progress();
        progress.told = progress.entries.len();
        let is_refused =
            progress.entries.iter().any(|it| ![Fate::Sent, Fate::Dropped, Fate::Stopped].contains(&it.record.fate));
        let entries = progress.entries.iter().map(AsRef::as_ref);
        let (sent, unsent): (Vec<&LedgerEntry>, Vec<&LedgerEntry>) = entries.partition(|entry| entry.was_sent());
        let (mut requests, messages): (Vec<&LedgerEntry>, Vec<&LedgerEntry>) =
            sent.into_iter().partition(|it| it.request.is_some());
        // One that went wrong must not be among the "more".
        if requests.len() > MAX_REPORTED {
            requests.sort_by_key(|entry| entry.answer.get().is_none_or(|answer| answer.starts_with(['2', '3'])));
        }
        let more =
            requests.len().checked_sub(MAX_REPORTED).filter(|more| *more > 0).map(|more| format!("sent {more} more"));
        let by_channel = [(Channel::Socket, "over a WebSocket"), (Channel::SharedWorker, "to a shared worker")].map(
            |(channel, how)| {
                let count = messages.iter().filter(|entry| entry.channel == channel).count();
                (count > 0).then(|| format!("sent {} {how}", counted(count, "message")))
            },
        );
        let unsent = unsent.into_iter().filter(|_| !is_refused).take(MAX_REPORTED).map(LedgerEntry::line);
        let requests = requests.iter().take(MAX_REPORTED).map(|entry| entry.line());
        requests.chain(more).chain(by_channel.into_iter().flatten()).chain(unsent).collect()
    }
}
