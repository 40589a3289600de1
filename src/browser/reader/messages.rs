//! Messages to WebSockets and shared workers, which the page's hooks hold while an action runs.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::browser::page::Page;
use crate::error::Result;

/// A page that waits for a held request or a new document does not answer at all.
const TIMEOUT: Duration = Duration::from_secs(2);

#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) struct HeldMessage {
    pub url: String,
    /// Binary data is read as text, after a NUL.
    pub text: String,
    pub to_worker: bool,
    /// Of the entered frame that sends it.
    #[cfg_attr(test, ts(skip))]
    pub frame_url: Option<url::Url>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) enum Verdict {
    /// Those that were reported go, and later ones are held.
    Send,
    /// A person is being asked. If no verdict follows, they are dropped.
    Wait,
    /// Those that follow for a moment too.
    Drop,
    /// The action is over.
    End,
}

impl Page {
    pub(crate) async fn judge_messages(&self, verdict: Verdict) -> Result<()> {
        self.reader(&json!({ "op": "judgeMessages", "verdict": verdict }), TIMEOUT).await
    }
}
