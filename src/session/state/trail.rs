//! A client's recent calls, for `get_audit` and for saving as a workflow. The whole trail is on disk.

use std::collections::VecDeque;
use std::sync::Arc;

use parking_lot::Mutex;

use crate::refs::Anchor;
use crate::store::Record;

const MAX_STEPS: usize = 2000;

pub struct Step {
    /// Counts the client's calls from 0.
    pub index: usize,
    /// Redacted, as it is on disk.
    pub record: Record,
    /// Has its writes, the late ones too.
    pub cause: Arc<crate::session::cause::Cause>,
    /// Each element that the call named, in the order of its arguments.
    pub anchors: Vec<Anchor>,
    pub(crate) completions: Vec<Completion>,
    /// Of a form that failed part of the way: how many of its fields were filled, and all of them as they were given.
    pub(crate) filled: Option<(usize, serde_json::Value)>,
    /// How many errors its session's pages had thrown by its end.
    pub(crate) uncaught_errors: Option<u64>,
    /// The method, address and status of a write that the site answered with a 4xx.
    pub(crate) refused_write: Option<(String, String, u16)>,
    /// Whether those elements were there before anything was done on their page.
    pub was_there_at_first: bool,
    /// Whether it acted, and the page then showed another document or address.
    pub left_page: bool,
    pub url_after: Option<String>,
    /// Whether a value was too long to be kept whole.
    pub is_cut: bool,
}

impl Step {
    /// For what was done outside any call.
    pub(crate) fn of(record: Record) -> Self {
        Self {
            index: 0,
            cause: crate::session::cause::Cause::new(&record.tool, 0, &Default::default()),
            record,
            anchors: Vec::new(),
            completions: Vec::new(),
            filled: None,
            uncaught_errors: None,
            refused_write: None,
            was_there_at_first: false,
            left_page: false,
            url_after: None,
            is_cut: false,
        }
    }
}

/// An option that was chosen by a part of its text.
#[derive(Clone)]
pub(crate) struct Completion {
    /// Its field's place among the anchors.
    pub field: usize,
    pub value: String,
    pub label: String,
}

#[derive(Default)]
pub struct Trail(Mutex<VecDeque<Arc<Step>>>);

impl Trail {
    /// Gives the step its index.
    pub fn push(&self, step: Step) {
        let mut steps = self.0.lock();
        let index = steps.back().map_or(0, |last| last.index + 1);
        steps.push_back(Arc::new(Step { index, ..step }));
        if steps.len() > MAX_STEPS {
            steps.pop_front();
        }
    }

    pub fn steps(&self) -> Vec<Arc<Step>> {
        self.0.lock().iter().cloned().collect()
    }
}
