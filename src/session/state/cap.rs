//! Holds all clients' sessions together under MAX_SESSIONS.

use std::sync::{Arc, Weak};

use parking_lot::Mutex;

use crate::browser::Context;
use crate::error::{Code, Error, Result};

#[derive(Default)]
pub struct SessionCap {
    open: Mutex<Vec<Weak<Context>>>,
    /// Each session that is still opening holds a clone.
    opening: Arc<()>,
}

impl SessionCap {
    /// Runs `open` if there is room for its session.
    pub(in crate::session) async fn admit<T>(
        &self,
        limit: usize,
        open: impl Future<Output = Result<T>>,
        lifetime: impl FnOnce(&T) -> &Arc<Context>,
    ) -> Result<T> {
        let _place = {
            let mut sessions = self.open.lock();
            sessions.retain(|context| context.upgrade().is_some_and(|context| context.loss().is_none()));
            if sessions.len() + Arc::strong_count(&self.opening) > limit {
                let message = format!("{limit} sessions are open on this server, which is MAX_SESSIONS.");
                return Err(Error::new(Code::BudgetExhausted, message).hint(r#"manage_session(action="close")"#));
            }
            self.opening.clone()
        };
        let session = open.await?;
        self.open.lock().push(Arc::downgrade(lifetime(&session)));
        Ok(session)
    }
}
