//! Asks about the writes that were parked after their action.

use super::Call;
use super::net::Net;

impl Call {
    /// Asks about the writes that wait on the call's page. The outcome is a notice, and never fails the call.
    pub async fn decide_parked_writes(&self) {
        let Some(tab) = self.notes.lock().tab.clone() else { return };
        let parked = std::mem::take(&mut *tab.parked_writes.lock());
        if parked.is_empty() {
            return;
        }
        let mut net = Net::for_late_writes(tab.latest_reading().map(|it| it.snapshot.secrets.clone()));
        // A yes to these is no yes to what the call itself does, nor the other way round.
        let confirmed = self.notes.lock().confirmed.take();
        for route in parked {
            let request = route.request.clone();
            let was_sent = net.decide(self, route).await;
            tab.note_late_write(&request, was_sent);
        }
        let mut notes = self.notes.lock();
        (notes.confirmed, notes.is_held) = (confirmed, false);
    }
}
