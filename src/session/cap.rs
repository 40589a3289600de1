//! Holds all clients' sessions together under MAX_SESSIONS.

use std::sync::{Arc, Weak};

use parking_lot::Mutex;

use super::Session;
use crate::error::{Code, Error, Result};

#[derive(Default)]
pub struct SessionCap {
    open: Mutex<Vec<Weak<Session>>>,
    /// Each session that is still opening holds a clone.
    opening: Arc<()>,
}

impl SessionCap {
    /// Runs `open` if there is room for its session.
    pub(super) async fn admit(
        &self,
        limit: usize,
        open: impl Future<Output = Result<Arc<Session>>>,
    ) -> Result<Arc<Session>> {
        let _place = {
            let mut sessions = self.open.lock();
            sessions.retain(|session| session.upgrade().is_some_and(|session| session.context.loss().is_none()));
            if sessions.len() + Arc::strong_count(&self.opening) > limit {
                let message = format!("{limit} sessions are open on this server, which is MAX_SESSIONS.");
                return Err(Error::new(Code::BudgetExhausted, message).hint(r#"manage_session(action="close")"#));
            }
            self.opening.clone()
        };
        let session = open.await?;
        self.open.lock().push(Arc::downgrade(&session));
        Ok(session)
    }
}
