//! What lies before the person on the control page: the questions that wait for them, and the latest calls.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use tokio::sync::oneshot;

use crate::store::Record;

const MAX_RECORDS: usize = 100;

#[derive(Default)]
pub struct Inbox {
    is_open: AtomicBool,
    last_id: AtomicU64,
    waiting: Mutex<Vec<(Posted, oneshot::Sender<Verdict>)>>,
    /// Newest first.
    records: Mutex<VecDeque<Record>>,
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

#[derive(Debug, Clone, Serialize)]
pub struct Posted {
    pub id: u64,
    pub topic: Topic,
    /// Already redacted.
    pub message: String,
    /// The refusing choice, then the agreeing one.
    pub choices: [&'static str; 2],
    pub offer: Offer,
}

#[derive(Debug, Clone, Copy, Deserialize)]
pub(crate) struct Verdict {
    pub agreed: bool,
    #[serde(default)]
    pub remember: bool,
    #[serde(default)]
    pub keep: bool,
    #[serde(default)]
    pub more: u32,
}

impl Inbox {
    /// Says that a control page is being served.
    pub fn open(&self) {
        self.is_open.store(true, Ordering::Relaxed);
    }

    pub fn is_open(&self) -> bool {
        self.is_open.load(Ordering::Relaxed)
    }

    /// `None` without a control page. Dropping the receiver withdraws the question.
    pub(crate) fn post(
        &self,
        topic: Topic,
        message: &str,
        choices: [&'static str; 2],
        offer: Offer,
    ) -> Option<oneshot::Receiver<Verdict>> {
        self.is_open.load(Ordering::Relaxed).then(|| {
            let id = self.last_id.fetch_add(1, Ordering::Relaxed) + 1;
            let (sender, verdict) = oneshot::channel();
            let mut waiting = self.waiting.lock();
            waiting.retain(|(_, sender)| !sender.is_closed());
            waiting.push((Posted { id, topic, message: message.to_owned(), choices, offer }, sender));
            verdict
        })
    }

    /// Oldest first.
    pub fn questions(&self) -> Vec<Posted> {
        self.waiting.lock().iter().filter(|(_, sender)| !sender.is_closed()).map(|(posted, _)| posted.clone()).collect()
    }

    /// Returns whether the question was still waiting.
    pub(crate) fn answer(&self, id: u64, verdict: Verdict) -> bool {
        let found = self.waiting.lock().extract_if(.., |(posted, _)| posted.id == id).next();
        found.is_some_and(|(_, sender)| sender.send(verdict).is_ok())
    }

    /// Takes a record that is already redacted.
    pub fn note(&self, record: &Record) {
        if self.is_open.load(Ordering::Relaxed) {
            let mut records = self.records.lock();
            records.push_front(record.clone());
            records.truncate(MAX_RECORDS);
        }
    }

    pub fn records(&self) -> Vec<Record> {
        self.records.lock().iter().cloned().collect()
    }
}
