//! Closes a session that no call has used for IDLE_CLOSE_S.

use std::sync::Weak;
use std::time::Duration;

use tokio::sync::watch;

use super::session::Session;

/// Keeps its session open for as long as it lives.
pub struct InUse(watch::Sender<usize>);

impl Session {
    pub fn in_use(&self) -> InUse {
        self.users.send_modify(|users| *users += 1);
        InUse(self.users.clone())
    }
}

impl Drop for InUse {
    fn drop(&mut self) {
        self.0.send_modify(|users| *users -= 1);
    }
}

pub(super) async fn close_when_idle(session: Weak<Session>, mut users: watch::Receiver<usize>, limit: Duration) {
    loop {
        let is_unused = *users.borrow_and_update() == 0;
        tokio::select! {
            biased;
            change = users.changed() => if change.is_err() { return },
            () = tokio::time::sleep(limit), if is_unused => break,
        }
    }
    if let Some(session) = session.upgrade() {
        for tab in session.tabs() {
            tab.marked.lock().clear();
            tab.latest.lock().take();
        }
        session.context.close_as_idle().await.ok();
    }
}
