//! A running call's ways back to whoever made it: questions for a person, and progress.

use tokio::sync::{mpsc, oneshot};

use crate::policy::Approval;
use crate::session::Verdict;

#[derive(Clone, Default)]
pub struct Caller {
    /// `None` when there is nobody to ask.
    pub questions: Option<mpsc::Sender<Question>>,
    pub progress: Option<mpsc::Sender<Progress>>,
}

pub struct Question {
    /// Already redacted.
    pub message: String,
    /// The refusing choice, then the agreeing one. Neither is a default.
    pub choices: [&'static str; 2],
    pub can_remember: bool,
    pub(crate) can_count: bool,
    /// Dropping it says that the question could not be put.
    pub answer: oneshot::Sender<Answer>,
}

#[derive(Debug, Clone, Copy)]
pub struct Answer {
    pub agreed: bool,
    pub remember: bool,
    /// For good. Only the control page and an MCP client's prompt offer it.
    pub(crate) keep: bool,
    /// How many more deletions like it a script may make.
    pub(crate) more: u32,
    pub(crate) via: Approval,
}

impl From<Verdict> for Answer {
    fn from(Verdict { agreed, remember, keep, more }: Verdict) -> Self {
        Self { agreed, remember, keep, more, via: Approval::ControlPage }
    }
}

impl Answer {
    /// A person's answer. The audit trail records it as an elicitation.
    pub fn new(agreed: bool, remember: bool) -> Self {
        Self { agreed, remember, keep: false, more: 0, via: Approval::Elicitation }
    }

    /// Nobody answered while the client still waited for the call.
    pub(crate) const SILENCE: Self = Self { agreed: false, remember: false, keep: false, more: 0, via: Approval::Free };

    pub(super) fn is_silence(&self) -> bool {
        !self.agreed && self.via == Approval::Free
    }
}

pub struct Progress {
    /// The server's own words.
    pub message: String,
    pub done: f64,
    pub total: Option<f64>,
}
