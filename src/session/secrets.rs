//! The secrets that must be asked for: `Set-Cookie` headers, the cookie jar, and the storage of a person's tabs.

use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use tokio::sync::watch;

use super::{Session, Tab};
use crate::browser::Response;
use crate::error::Result;

/// The driver has nearly all headers already; one that it lacks must not hold up a result.
const MAX_HEADER_WAIT: Duration = Duration::from_millis(200);
const MAX_JAR_WAIT: Duration = Duration::from_secs(2);
/// A socket or a worker can set a cookie without any event.
const JAR_FRESH_FOR: Duration = Duration::from_secs(1);

#[derive(Default)]
pub(super) struct Harvest {
    /// Each response whose headers are on their way holds a receiver.
    headers_due: watch::Sender<()>,
    /// `None` once a response may have changed the jar.
    jar_read: Mutex<Option<Instant>>,
}

impl Harvest {
    /// A cookie that one hop sets and the next deletes is never seen in the jar.
    pub fn note(&self, response: &Response) {
        *self.jar_read.lock() = None;
        let (response, due) = (response.clone(), self.headers_due.subscribe());
        tokio::spawn(async move {
            let mut headers = std::pin::pin!(response.all_headers());
            let is_late = tokio::time::timeout(MAX_HEADER_WAIT, &mut headers).await.is_err();
            drop(due);
            if is_late {
                headers.await.ok();
            }
        });
    }
}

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

    /// A person's browser runs no hooks of ours, and the title or address of a tab that was never read may hold a token.
    async fn vault_unhooked_tabs(&self) {
        let tabs = if self.is_attached() { self.tabs() } else { Vec::new() };
        let has_moved = |tab: &&Arc<Tab>| tab.vaulted_at.lock().replace(tab.page.url()) != Some(tab.page.url());
        let asking = tabs.iter().filter(has_moved).map(|tab| tab.unless_dialog(tab.page.vault_storage()));
        drop(tokio::time::timeout(MAX_JAR_WAIT, futures::future::join_all(asking)).await);
    }

    pub async fn vault_cookies(&self) -> Result<()> {
        self.context.cookies(&[]).await.map(drop)
    }
}
