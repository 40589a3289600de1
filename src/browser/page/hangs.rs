//! Tells a page that hangs from one that is only busy, and on Chromium ends the script that holds it.

use std::time::Duration;

use serde::de::IgnoredAny;
use serde_json::json;

use super::Page;
use crate::browser::wire::engine::Engine;
use crate::browser::wire::remote::Remote;
use crate::error::{Code, Result};

const INTERRUPT_TIMEOUT: Duration = Duration::from_secs(1);

impl Page {
    /// Whether the main thread takes a message in this time. A lost page counts: it does not hang.
    pub async fn answers_within(&self, timeout: Duration) -> bool {
        !self.ping(timeout).await.is_err_and(|error| error.code == Code::Timeout)
    }

    /// For a page that does not answer: whether its own script is the cause, and not our reader, layout, or a
    /// document that is awaited. Only Chromium tells the last two from a script.
    pub async fn is_held_by_script(&self) -> bool {
        if self.status.borrow().is_being_read {
            return false;
        }
        // Chromium answers this from inside a running script, and from nowhere else on a blocked thread.
        self.engine() != Engine::Chromium
            || self.send_to_devtools("Performance.getMetrics", INTERRUPT_TIMEOUT).await.is_ok()
    }

    /// Ends the script that is running, where the browser can. Returns whether it did.
    pub async fn end_script(&self) -> bool {
        self.engine() == Engine::Chromium
            && self.send_to_devtools("Runtime.terminateExecution", INTERRUPT_TIMEOUT).await.is_ok()
    }

    /// A renderer that already hangs accepts no new DevTools session.
    pub async fn prepare_for_hangs(&self) {
        if self.engine() == Engine::Chromium {
            self.devtools().await.ok();
        }
    }

    pub(in crate::browser) async fn send_to_devtools(&self, method: &str, timeout: Duration) -> Result<()> {
        self.call(self.devtools().await?, "send", json!({ "method": method }), timeout).await.map(|IgnoredAny| ())
    }

    pub(in crate::browser) async fn devtools(&self) -> Result<&Remote> {
        self.devtools_session.get_or_try_init(|| self.attach_devtools()).await
    }
}
