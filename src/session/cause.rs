//! One call, as the cause of the writes that its input leads to, however late they come.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Instant;

use parking_lot::{Mutex, MutexGuard};

use crate::browser::RequestId;
use crate::policy::PageText;
use crate::policy::classify::Finding;
use crate::policy::writes::Channel;
use crate::store::{Fate, Record, WriteRecord};

pub struct Cause {
    /// Rises with each call in the process.
    pub id: u64,
    /// Of the client's call that it is a step of, or else its own.
    pub call: u64,
    pub tool: String,
    /// Equal for two calls that ask for the same.
    pub fingerprint: u64,
    progress: Mutex<Progress>,
}

#[derive(Default)]
pub struct Progress {
    /// What the latest gesture went to.
    pub control: Control,
    /// What that control's label says, if it was let through as a mere opener or link.
    pub deferred: Option<Finding>,
    pub is_typing: bool,
    /// Whether its target lay outside any dialog, so that a dialog may follow and ask the real question.
    pub may_open_dialog: bool,
    /// All that the call is going to do, for a prompt that comes part of the way.
    pub plan: Vec<String>,
    /// The call's own `timeout_ms`, which a slow page may use up.
    pub timeout: Option<std::time::Duration>,
    /// How many requests the ledger has seen since the latest gesture.
    pub seen: usize,
    pub entries: Vec<Arc<LedgerEntry>>,
    /// Where a person last said no to it.
    pub declined_via: Option<crate::policy::Approval>,
    /// How many of the entries a result has told of.
    pub told: usize,
    /// When it returned, with its audit record but for the arguments.
    pub ended: Option<(Instant, Record)>,
}

/// As the first line of a prompt names it.
#[derive(Clone, Default)]
pub struct Control {
    /// The server's words between the action and the name.
    pub link: &'static str,
    pub name: PageText,
    /// Its row or its dialog.
    pub place: PageText,
}

/// A write that needed consent, and what became of it.
pub struct LedgerEntry {
    pub request: Option<RequestId>,
    pub channel: Channel,
    pub record: WriteRecord,
    /// The server's status, or why there is none.
    pub answer: OnceLock<String>,
}

impl Cause {
    pub fn new(tool: &str, fingerprint: u64, call: &OnceLock<u64>) -> Arc<Self> {
        static LAST_ID: AtomicU64 = AtomicU64::new(0);
        let id = LAST_ID.fetch_add(1, Ordering::Relaxed) + 1;
        Arc::new(Self {
            id,
            call: *call.get_or_init(|| id),
            tool: tool.to_owned(),
            fingerprint,
            progress: Mutex::default(),
        })
    }

    pub fn progress(&self) -> MutexGuard<'_, Progress> {
        self.progress.lock()
    }

    pub fn has_ended(&self) -> bool {
        self.progress().ended.is_some()
    }

    pub fn writes(&self) -> Vec<WriteRecord> {
        self.progress().entries.iter().map(|entry| entry.as_it_stands()).collect()
    }
}

impl LedgerEntry {
    pub const MAY_HAVE_ARRIVED: &str = "no answer; it may have arrived";

    /// With the server's answer, if that has come.
    pub fn as_it_stands(&self) -> WriteRecord {
        WriteRecord { answer: self.answer.get().cloned(), ..self.record.clone() }
    }

    pub fn was_sent(&self) -> bool {
        self.record.fate == Fate::Sent
    }

    /// For a result.
    pub fn line(&self) -> String {
        let (write, when) = (&self.record.request, if self.record.late { "after the action, " } else { "" });
        match self.record.fate {
            Fate::Sent if self.record.late => format!("{when}the page sent {write}"),
            Fate::Sent => format!("sent {write} → {}", self.answer.get().map_or("no answer yet", String::as_str)),
            Fate::Dropped => format!("{write} was not sent: the page gave it up before it was allowed"),
            _ => format!("{when}the page tried to send {write}; it was not allowed, and not sent"),
        }
    }
}
