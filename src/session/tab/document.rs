//! What a tab knows of the document that it shows. A navigation replaces all of it.

use std::collections::VecDeque;
use std::sync::{Arc, Weak};
use std::time::Instant;

use crate::browser::{Request, RequestId};
use crate::policy::writes::Entered;
use crate::session::cause::Cause;

const MAX_ENTERED: usize = 200;

#[derive(Default)]
pub struct Document {
    /// The last call that gave it input, or that led to it. Its writes are that call's.
    pub cause: Option<Arc<Cause>>,
    /// While `navigate` holds this, the next document has no cause.
    pub(in crate::session) is_being_left: Weak<()>,
    /// When `navigate` opened it, or the document that led to it.
    pub(in crate::session) opened_by_agent: Option<Instant>,
    /// Whether anything was typed or clicked here, which leaving could lose.
    pub has_input: bool,
    /// The field in which the agent has placed the caret, by keys or by words.
    pub caret_in: Option<u32>,
    /// The call that last aimed at an element, and that element.
    pub(crate) acted_on: Option<(u64, u32)>,
    /// Since the page last sent anything.
    pub entered: Vec<Entered>,
    /// What was entered in the document before, and was not seen to be sent.
    left_behind: Vec<String>,
    /// The address of the last write that was allowed. A write to another is progress.
    pub last_write: String,
    /// The names of the files that the agent gave it.
    pub attached: Vec<String>,
    /// What its password, code and card fields have held.
    pub(in crate::session) secrets: Vec<String>,
    /// Held by a call that is typing a secret, which the page may log key by key.
    pub(super) secret_typist: Weak<()>,
    /// Whether it has a worker whose socket messages this browser cannot hold.
    pub has_open_channel: bool,
    /// Whether a script has held the page.
    pub has_hung: bool,
    pub dialogs_opened: u32,
    /// Requests that await their answer, to tell a long poll from what an action started.
    pub(in crate::session) in_flight: VecDeque<Arc<Request>>,
    /// The request for the next document, until its server answers.
    pub(in crate::session) awaited_load: Option<RequestId>,
}

impl Document {
    pub(in crate::session) fn next(&self) -> Self {
        let is_agents = self.is_being_left.strong_count() > 0;
        let cause = self.cause.clone().filter(|_| !is_agents);
        let opened_by_agent = is_agents.then(Instant::now).or(self.opened_by_agent);
        let left_behind = self.entered.iter().map(|entry| entry.value.clone()).collect();
        Self { cause, opened_by_agent, left_behind, is_being_left: self.is_being_left.clone(), ..Self::default() }
    }

    pub fn note_entry(&mut self, mut entry: Entered) {
        let earlier = self.entered.iter().position(|it| it.label == entry.label && it.value == entry.was);
        if let Some(earlier) =
            earlier.or((self.entered.len() == MAX_ENTERED).then_some(0)).map(|at| self.entered.remove(at))
        {
            entry.was = if earlier.label == entry.label { earlier.was } else { entry.was };
        }
        self.entered.push(entry);
    }

    pub fn note_secrets(&mut self, secrets: &[String]) {
        self.secrets.extend_from_slice(secrets);
        self.secrets.sort();
        self.secrets.dedup();
    }

    pub(in crate::session) fn unsent(&self) -> impl Iterator<Item = String> {
        self.entered.iter().map(|entry| entry.value.clone()).chain(self.left_behind.iter().cloned())
    }

    /// The element that a call aimed at, unless a later one has aimed at another.
    pub(crate) fn target_of(&self, cause: &Cause) -> Option<u32> {
        self.acted_on.filter(|(by, _)| *by == cause.id).map(|(_, element)| element)
    }

    pub fn awaits_its_server(&self) -> bool {
        self.awaited_load.is_some()
    }
}
