//! A call's deadline, which stands still while a person is being asked.

use std::time::Duration;

use tokio::sync::watch;
use tokio::time::Instant;

#[derive(Default)]
pub(super) struct Clock(watch::Sender<Pauses>);

#[derive(Default, Clone, Copy)]
struct Pauses {
    since: Option<Instant>,
    total: Duration,
}

pub(super) struct Paused<'a>(&'a Clock);

impl Clock {
    pub fn pause(&self) -> Paused<'_> {
        self.0.send_modify(|pauses| pauses.since = pauses.since.or(Some(Instant::now())));
        Paused(self)
    }

    /// Ends when the clock has run for this long.
    pub async fn run_for(&self, timeout: Duration) {
        let mut pauses = self.0.subscribe();
        let (start, paused_before) = (Instant::now(), pauses.borrow().total);
        loop {
            let Pauses { since, total } = *pauses.borrow_and_update();
            tokio::select! {
                () = tokio::time::sleep_until(start + timeout + (total - paused_before)), if since.is_none() => return,
                _ = pauses.changed() => {}
            }
        }
    }
}

impl Drop for Paused<'_> {
    fn drop(&mut self) {
        self.0
            .0
            .send_modify(|pauses| pauses.total += pauses.since.take().map_or(Duration::ZERO, |since| since.elapsed()));
    }
}
