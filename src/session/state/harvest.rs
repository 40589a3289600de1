//! Tracks which responses may hold cookies that the vault has yet to see.

use std::time::{Duration, Instant};

use parking_lot::Mutex;
use tokio::sync::watch;

use crate::browser::Response;

/// The driver has nearly all headers already; one that it lacks must not hold up a result.
pub(in crate::session) const MAX_HEADER_WAIT: Duration = Duration::from_millis(200);

#[derive(Default)]
pub(in crate::session) struct Harvest {
    /// Each response whose headers are on their way holds a receiver.
    pub headers_due: watch::Sender<()>,
    /// `None` once a response may have changed the jar.
    pub jar_read: Mutex<Option<Instant>>,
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
