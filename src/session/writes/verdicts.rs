//! Sends or stops a write that was judged, and records that for the result and the audit.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::{Held, Hold, describe_write};
use crate::browser::{Request, RequestId, Route};
use crate::config::GateClass;
use crate::error::Reason;
use crate::model::text::clip;
use crate::policy::Approval;
use crate::policy::writes::{self, Channel, Verdict, Write};
use crate::session::cause::LedgerEntry;
use crate::session::session::Session;
use crate::session::tab::Tab;
use crate::store::{Fate, Record, WriteRecord};

/// For the writes that a page's leaving would cut short.
const MAX_SEND_WAIT: Duration = Duration::from_secs(1);
const MAX_UNDER_WAY: usize = 1024;
/// Of an action that has ended. The log has all.
const MAX_LATE_ENTRIES: usize = 200;

impl Session {
    /// `no` says why a write that a person was shown is stopped.
    pub(super) fn carry_out(
        self: &Arc<Self>,
        held: writes::Held<Hold>,
        verdict: Verdict,
        no: Option<(Fate, Option<Approval>)>,
    ) {
        let writes::Held { write, hold, .. } = held;
        match verdict {
            Verdict::Pass => {}
            Verdict::Send(source) => self.note_sent(&write, &hold, source),
            Verdict::Ask | Verdict::Stop => {
                let (fate, manner) = no.unwrap_or((Fate::Stopped, None));
                return drop(self.enter(&write, &hold, fate, manner));
            }
        }
        match hold.held {
            Held::Request(route) => self.release_after_writes(route),
            Held::Message(message) => message.send(),
        }
    }

    fn note_sent(&self, write: &Arc<Write>, hold: &Hold, source: Approval) {
        let entry = self.enter(write, hold, Fate::Sent, Some(source));
        if let Some(mut document) = hold.tab.as_ref().map(|tab| tab.document()) {
            write.url.path().clone_into(&mut document.last_write);
            // Text that it leaves out is still to be sent.
            let takes_all = write.is_state() || write.channel != Channel::Request;
            document.entered.retain(|it| !takes_all && !it.is_choice && !write.has_value(&it.value));
            if write.finding().class == GateClass::BroadcastSubmit {
                document.attached.clear();
            }
        }
        let Some(request) = hold.request() else { return };
        if !entry.record.late {
            self.traffic.lock().note_own_write(request.id);
        }
        let mut under_way = self.writes.under_way.lock();
        under_way.push_back((write.clone(), entry));
        if under_way.len() > MAX_UNDER_WAY {
            under_way.pop_front();
        }
    }

    /// A running call tells of its own writes. A late one gets a notice, and a record of its own.
    fn enter(&self, write: &Write, hold: &Hold, fate: Fate, manner: Option<Approval>) -> Arc<LedgerEntry> {
        let request = hold.request().map_or_else(
            || format!("a {} message to {}", write.method, clip(write.url.path(), 100)),
            |request| describe_write(request, &hold.tab.as_ref().map_or(write.page_url.clone(), |tab| tab.url())),
        );
        let mut progress = hold.cause.as_ref().map(|cause| cause.progress());
        let late = progress.as_ref().is_none_or(|progress| progress.ended.is_some());
        let request = self.host.vault.redact(&request).into_owned();
        let (class, grant) = (write.finding().class, manner.and_then(Approval::grant));
        let record = WriteRecord { request, class, fate, manner, grant, answer: None, late };
        let request = hold.request().map(|request| request.id);
        let entry = Arc::new(LedgerEntry { request, channel: write.channel, record, answer: Default::default() });
        let last = progress.as_ref().and_then(|progress| progress.entries.last());
        let is_retry = fate == Fate::Stopped && last.is_some_and(|last| last.record == entry.record);
        let action = progress.as_ref().and_then(|progress| progress.ended.as_ref()).map(|(_, record)| record.clone());
        if let Some(progress) =
            progress.as_mut().filter(|it| !is_retry && (!late || it.entries.len() < MAX_LATE_ENTRIES))
        {
            progress.entries.push(entry.clone());
        }
        drop(progress);
        if late && !is_retry {
            hold.tab
                .clone()
                .filter(|tab| tab.page.loss().is_none())
                .or_else(|| self.tabs().pop())
                .inspect(|tab| tab.notify(entry.line()));
            let own = || Record {
                session: Some(self.name.clone()),
                url: Some(write.page_url.to_string()),
                ..Record::new("page", Default::default())
            };
            let action = action.unwrap_or_else(own);
            let (time, caused_at) = (chrono::Utc::now(), hold.cause.as_ref().map(|_| action.time));
            self.host.record(Record { time, caused_at, ..action }, vec![entry.clone()]);
        }
        entry
    }

    /// For writes that wait, and whose page has given them up.
    fn withdraw(&self, test: impl Fn(&Hold) -> bool) {
        let gone = self.writes.ledger.lock().withdraw(|held| test(&held.hold));
        gone.iter().for_each(|held| drop(self.enter(&held.write, &held.hold, Fate::Dropped, None)));
        if !gone.is_empty() {
            self.writes.changes.send_replace(());
        }
    }

    /// The tab's document is gone, or is the person's again.
    pub(in crate::session) fn withdraw_writes_of(&self, tab: &Tab) {
        self.withdraw(|hold| {
            hold.is_on(tab)
                && hold.request().is_none_or(|request| {
                    request.resource_type != "ping" || tab.page.loss().is_some() || !tab.is_governed()
                })
        });
    }

    pub(in crate::session) fn withdraw_all_writes(&self) {
        self.withdraw(|_| true);
    }

    pub(in crate::session) fn write_failed(&self, request: &Request) {
        self.withdraw(|hold| hold.request().is_some_and(|own| own.id == request.id));
        // The proxy knows if it never reached the server.
        let cause = request.url.parse().ok().and_then(|url| self.failure_for(&url));
        let never_left = cause.is_some_and(|error| !error.is(Reason::Broken));
        self.write_ended(request.id, if never_left { "failed" } else { LedgerEntry::MAY_HAVE_ARRIVED }, false);
    }

    pub(in crate::session) fn write_ended(&self, request: RequestId, answer: &str, was_accepted: bool) {
        let mut under_way = self.writes.under_way.lock();
        let place = under_way.iter().position(|(_, entry)| entry.request == Some(request));
        let Some((write, entry)) = place.and_then(|place| under_way.remove(place)) else { return };
        drop(under_way);
        entry.answer.get_or_init(|| answer.to_owned());
        if !was_accepted {
            self.writes.ledger.lock().retract(&write);
        }
    }

    /// A new document would end the writes of this one that are still held, so its request waits behind them.
    pub(in crate::session) fn release_after_writes(self: &Arc<Self>, route: Route) {
        let tab = route.request.page.filter(|_| route.request.is_page_load()).and_then(|page| self.tab_of(page));
        let Some(tab) = tab.filter(|tab| self.holds_writes_of(tab)) else { return self.release(route) };
        let (session, mut changes) = (Arc::downgrade(self), self.watch_writes());
        tokio::spawn(async move {
            while session.upgrade()?.holds_writes_of(&tab) {
                changes.changed().await.ok()?;
            }
            let (session, began) = (session.upgrade()?, Instant::now());
            let is_sending =
                || tab.requests_under_way().iter().any(|it| it.id != route.request.id && super::is_write(it));
            while is_sending() && began.elapsed() < MAX_SEND_WAIT {
                tokio::time::sleep(Duration::from_millis(10)).await;
            }
            session.release(route);
            Some(())
        });
    }

    fn holds_writes_of(&self, tab: &Tab) -> bool {
        self.writes.ledger.lock().waiting().iter().any(|held| held.hold.is_on(tab))
    }
}
