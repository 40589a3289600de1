//! Records a session's traffic, or answers all of it from a recording.

use super::session::Session;
use super::state::recording::player::Player;
use super::state::recording::recorder::Recorder;
use crate::browser::Route;
use crate::error::Result;
use crate::store::Recording;

impl Session {
    pub async fn start_recording(&self) -> Result<()> {
        *self.recording.recorder.lock() = Some(Recorder::default());
        self.route_everything().await
    }

    pub async fn finish_recording(&self, origin: String) -> Recording {
        let mut recorder = self.recording.recorder.lock().take().unwrap_or_default();
        recorder.wait_for_bodies().await;
        self.gather_secrets().await;
        Recording::new(origin, recorder.finish(&self.host.vault))
    }

    /// Keeps the pictures and fonts in the recording that is being made.
    pub(crate) fn record_looks(&self) {
        self.recording.recorder.lock().iter_mut().for_each(|recorder| recorder.keeps_looks = true);
    }

    /// Seals the proxy first, so that what routing misses cannot leave either.
    pub async fn play(&self, recording: Recording, origin: &str) -> Result<()> {
        self.proxy.set_sealed(true);
        // A recording's cookies are masked, and must not replace real ones.
        self.context.leave_profile().await;
        *self.recording.player.lock() = Some(Player::new(recording, origin));
        self.route_everything().await
    }

    /// Gives the route back if no recording is playing.
    pub(super) fn answer_from_recording(&self, route: Route) -> Option<Route> {
        let Some(player) = &mut *self.recording.player.lock() else { return Some(route) };
        player.answer(route, &self.host.vault);
        None
    }
}
