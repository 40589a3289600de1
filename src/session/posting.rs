//! A question on the control page as its asker holds it, and the answer.

use serde::Deserialize;
use tokio::sync::oneshot;

/// Dropping it withdraws the question.
pub(crate) struct Posting {
    pub id: u64,
    pub verdict: oneshot::Receiver<Verdict>,
}

#[derive(Debug, Clone, Copy, Default, Deserialize)]
pub(crate) struct Verdict {
    pub agreed: bool,
    #[serde(default)]
    pub remember: bool,
    #[serde(default)]
    pub keep: bool,
    #[serde(default)]
    pub more: u32,
}
