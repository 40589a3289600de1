//! A session's recorder and player of network traffic.

pub(in crate::session) mod player;
pub(in crate::session) mod recorder;
pub(in crate::session) mod steadying;

use parking_lot::Mutex;

use self::player::Player;
use self::recorder::Recorder;
use crate::browser::Event;

#[derive(Default)]
pub struct RecordReplay {
    pub(in crate::session) recorder: Mutex<Option<Recorder>>,
    pub(in crate::session) player: Mutex<Option<Player>>,
}

impl RecordReplay {
    /// Whether the page asked for something that it needs and that the recording lacks.
    pub fn has_missed(&self) -> bool {
        self.player.lock().as_ref().is_some_and(|player| player.has_missed)
    }

    pub(crate) fn is_playing(&self) -> bool {
        self.player.lock().is_some()
    }

    pub fn unrecorded(&self) -> Vec<String> {
        self.player.lock().as_ref().map(|player| player.unrecorded.clone()).unwrap_or_default()
    }

    pub(in crate::session) fn note(&self, event: &Event) {
        if let Some(recorder) = &mut *self.recorder.lock() {
            recorder.note(event);
        }
    }
}
