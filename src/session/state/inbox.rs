//! What lies before the person on the control page: the questions that wait for them, and the latest calls.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::time::Instant;

use parking_lot::Mutex;
use serde::Serialize;
use tokio::sync::oneshot;

use crate::browser::PageId;
use crate::session::cause::LedgerEntry;
use crate::session::posting::{Posting, Verdict};
use crate::store::{AuditLog, Record};

const MAX_RECORDS: usize = 100;

#[derive(Default)]
pub struct Inbox {
    is_open: AtomicBool,
    last_id: AtomicU64,
    waiting: Mutex<Vec<(Posted, oneshot::Sender<Verdict>)>>,
    /// Newest first, each with the entries of its writes, whose answers may come later.
    records: Mutex<VecDeque<(Record, Vec<Arc<LedgerEntry>>)>>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Topic {
    Approval,
    Tab,
    Help,
}

/// What a person can add to a yes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Offer {
    Nothing,
    /// To remember it for a while, or to keep it for good.
    Remember,
    /// A number of further deletions like it.
    Count,
}

impl Offer {
    pub fn of(pending: &crate::policy::Pending) -> Self {
        if pending.can_remember() { Self::Remember } else { Self::Nothing }
    }
}

/// A question as the control page shows it. Its texts are already redacted.
#[derive(Debug, Clone)]
pub(crate) struct Card {
    pub topic: Topic,
    pub message: String,
    /// The message with no value cut or left out.
    pub whole: String,
    /// The refusing choice, then the agreeing one.
    pub choices: [&'static str; 2],
    pub offer: Offer,
    /// The client and its session.
    pub asker: String,
    pub page: Option<PageId>,
    /// The element that it is about.
    pub control: Option<u32>,
}

#[derive(Debug, Clone)]
pub(crate) struct Posted {
    pub id: u64,
    pub card: Card,
    pub deadline: Option<Instant>,
}

impl Inbox {
    /// Says that a control page is being served.
    pub fn open(&self, audit: &AuditLog) {
        *self.records.lock() = audit.latest(MAX_RECORDS).into_iter().map(|record| (record, Vec::new())).collect();
        self.is_open.store(true, Ordering::Relaxed);
    }

    pub fn is_open(&self) -> bool {
        self.is_open.load(Ordering::Relaxed)
    }

    /// `None` without a control page.
    pub(crate) fn post(&self, card: impl FnOnce() -> Card) -> Option<Posting> {
        self.is_open().then(card).map(|card| {
            let id = self.last_id.fetch_add(1, Ordering::Relaxed) + 1;
            let (sender, verdict) = oneshot::channel();
            let mut waiting = self.waiting.lock();
            waiting.retain(|(_, sender)| !sender.is_closed());
            waiting.push((Posted { id, card, deadline: None }, sender));
            Posting { id, verdict }
        })
    }

    /// Only tells the person: it is for the asker to withdraw the question then.
    pub(crate) fn set_deadline(&self, id: u64, deadline: Instant) {
        let mut waiting = self.waiting.lock();
        waiting.iter_mut().filter(|(posted, _)| posted.id == id).for_each(|(it, _)| it.deadline = Some(deadline));
    }

    /// Oldest first.
    pub(crate) fn questions(&self) -> Vec<Posted> {
        self.waiting.lock().iter().filter(|(_, sender)| !sender.is_closed()).map(|(posted, _)| posted.clone()).collect()
    }

    /// Returns whether the question was still waiting.
    pub(crate) fn answer(&self, id: u64, verdict: Verdict) -> bool {
        let found = self.waiting.lock().extract_if(.., |(posted, _)| posted.id == id).next();
        found.is_some_and(|(_, sender)| sender.send(verdict).is_ok())
    }

    /// Takes a record that is already redacted, and the entry of each of its writes.
    pub(crate) fn note(&self, record: &Record, entries: Vec<Arc<LedgerEntry>>) {
        if self.is_open() {
            let mut records = self.records.lock();
            records.push_front((record.clone(), entries));
            records.truncate(MAX_RECORDS);
        }
    }

    pub fn records(&self) -> Vec<Record> {
        let answered = |(record, entries): &(Record, Vec<Arc<LedgerEntry>>)| {
            let mut record = record.clone();
            record.writes.iter_mut().zip(entries).for_each(|(write, entry)| *write = entry.as_it_stands());
            record
        };
        self.records.lock().iter().map(answered).collect()
    }
}
