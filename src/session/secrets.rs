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
        let Harvest { headers_due, jar_read } = &self.harvest;
        let jar = async {
            if jar_read.lock().is_none_or(|read| read.elapsed() > JAR_FRESH_FOR) && self.context.loss().is_none() {
                let asked = Instant::now();
                if let Ok(Ok(())) = tokio::time::timeout(MAX_JAR_WAIT, self.vault_cookies()).await {
                    *jar_read.lock() = headers_due.is_closed().then_some(asked);
                }
            }
        };
        let _ =
            tokio::join!(jar, self.vault_unhooked_tabs(), tokio::time::timeout(MAX_HEADER_WAIT, headers_due.closed()));
    }

    pub async fn vault_cookies(&self) -> Result<()> {
        self.context.cookies(&[]).await.map(drop)
    }
}
