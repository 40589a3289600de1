//! The secrets that must be asked for: `Set-Cookie` headers, the cookie jar, and the storage of a person's tabs.

use std::time::{Duration, Instant};

use super::session::Session;
use super::state::harvest::{Harvest, MAX_HEADER_WAIT};
use crate::error::Result;

const MAX_JAR_WAIT: Duration = Duration::from_secs(2);
/// A socket or a worker can set a cookie without any event.
const JAR_FRESH_FOR: Duration = Duration::from_secs(1);

impl Session {
    /// Returns once the vault has what the browser has. Costs nothing if no response came since the last time.
    pub async fn gather_secrets(&self) {
        self.vault_typed_secrets();
        let headers = tokio::time::timeout(MAX_HEADER_WAIT, self.harvest.headers_due.closed());
        let _ = tokio::join!(self.vault_jar(), self.vault_unhooked_tabs(), headers);
    }

    pub(super) async fn vault_jar(&self) {
        let Harvest { headers_due, jar_read } = &self.harvest;
        if jar_read.lock().is_none_or(|read| read.elapsed() > JAR_FRESH_FOR) && self.context.loss().is_none() {
            let asked = Instant::now();
            if let Ok(Ok(())) = tokio::time::timeout(MAX_JAR_WAIT, self.vault_cookies()).await {
                *jar_read.lock() = headers_due.is_closed().then_some(asked);
            }
        }
    }

    pub async fn vault_cookies(&self) -> Result<()> {
        self.context.cookies(&[]).await.map(drop)
    }
}
