//! What a tab remembers of its input and its writes, for the next prompt.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Instant;

use crate::browser::Request;
use crate::policy::Permit;

const MAX_WRITES: usize = 12;
const MAX_BODY_BYTES: usize = 4 << 20;
const MAX_ENTERED: usize = 100;

#[derive(Default)]
pub(crate) struct History {
    writes: VecDeque<Arc<Request>>,
    /// Since the page last sent anything. Never a secret.
    pub entered: VecDeque<Entered>,
    /// A yes that has sent nothing yet: its control may only have opened the real question.
    pub unspent: Option<Unspent>,
}

#[derive(Clone)]
pub(crate) struct Entered {
    pub value: String,
    /// With its field's name.
    pub shown: String,
    pub at: Instant,
}

pub(crate) struct Unspent {
    pub permit: Arc<Permit>,
    pub at: Instant,
}

impl History {
    pub(in crate::session) fn note_write(&mut self, request: &Arc<Request>) {
        if request.post_data.as_ref().is_none_or(|body| body.len() <= MAX_BODY_BYTES) {
            self.writes.push_back(request.clone());
        }
        if self.writes.len() > MAX_WRITES {
            self.writes.pop_front();
        }
    }

    /// A write that was stopped changed nothing, so the next is not compared with it.
    pub fn forget(&mut self, request: &Request) {
        self.writes.retain(|other| other.id != request.id);
    }

    /// The last write before this one that went to the same endpoint.
    pub fn before(&self, request: &Request) -> Option<Arc<Request>> {
        self.writes.iter().rfind(|other| other.id < request.id && endpoint(other) == endpoint(request)).cloned()
    }

    pub fn note_entry(&mut self, value: String, shown: String) {
        if self.entered.len() == MAX_ENTERED {
            self.entered.pop_front();
        }
        self.entered.push_back(Entered { value, shown, at: Instant::now() });
    }

    pub fn entered_values(&self) -> Vec<String> {
        self.entered.iter().map(|entry| entry.value.clone()).collect()
    }

    pub fn note_sent(&mut self) {
        self.entered.clear();
        self.unspent = None;
    }
}

/// `PUT https://example.com/layout`
pub(crate) fn endpoint(request: &Request) -> String {
    format!("{} {}", request.method, request.url.split('?').next().unwrap_or_default())
}
