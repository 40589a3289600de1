//! Lets a call ask about the writes that were parked after an earlier action on its page.

use crate::pipeline::Call;

impl Call {
    /// The outcome is a notice, and never fails the call.
    pub async fn decide_parked_writes(&self) {
        let Some(call) = self.page() else { return };
        let parked = std::mem::take(&mut *call.tab().parked_writes.lock());
        if parked.is_empty() {
            return;
        }
        // A yes to these is no yes to what the call itself does, nor the other way round.
        let confirmed = self.notes.lock().confirmed.take();
        call.actor().decide_parked_writes(parked).await;
        let mut notes = self.notes.lock();
        (notes.confirmed, notes.is_held) = (confirmed, false);
    }
}
