//! Records a session's traffic, or answers all of it from a recording.

mod player;
mod recorder;

use parking_lot::Mutex;

use self::player::Player;
use self::recorder::Recorder;
use super::Session;
use crate::browser::{Event, Route};
use crate::error::Result;
use crate::store::Recording;

#[derive(Default)]
pub struct Tape {
    recorder: Mutex<Option<Recorder>>,
    player: Mutex<Option<Player>>,
}

impl Tape {
    /// Whether the page asked for something that it needs and that the recording lacks.
    pub fn has_missed(&self) -> bool {
        self.player.lock().as_ref().is_some_and(|player| player.has_missed)
    }

    pub fn unrecorded(&self) -> Vec<String> {
        self.player.lock().as_ref().map(|player| player.unrecorded.clone()).unwrap_or_default()
    }

    pub(super) fn note(&self, event: &Event) {
        if let Some(recorder) = &mut *self.recorder.lock() {
            recorder.note(event);
        }
    }
}

impl Session {
    pub async fn start_recording(&self) -> Result<()> {
        *self.tape.recorder.lock() = Some(Recorder::default());
        // With routing on there is no cache, so every response is seen whole.
        self.ensure_routing().await
    }

    pub async fn finish_recording(&self, origin: String) -> Recording {
        let recorder = self.tape.recorder.lock().take().unwrap_or_default();
        let exchanges = recorder.finish().await;
        self.gather_secrets().await;
        Recording::new(origin, recorder::redact(exchanges, &self.host.vault))
    }

    /// Seals the proxy first, so that what routing misses cannot leave either.
    pub async fn play(&self, recording: Recording, origin: &str) -> Result<()> {
        self.proxy.set_sealed(true);
        *self.tape.player.lock() = Some(Player::new(recording, origin));
        self.ensure_routing().await
    }

    /// Gives the route back if no recording is playing.
    pub(super) fn answer_from_tape(&self, route: Route) -> Option<Route> {
        let Some(player) = &mut *self.tape.player.lock() else { return Some(route) };
        player.answer(route, &self.host.vault);
        None
    }
}
