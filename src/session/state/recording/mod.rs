//! A session's recorder and player of network traffic.

pub(in crate::session) mod player;
pub(in crate::session) mod recorder;
pub(in crate::session) mod steadying;

use parking_lot::Mutex;

use self::player::Player;
use self::recorder::Recorder;
use self::steadying::is_write;
use crate::browser::{Event, Request, RequestId};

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

    /// Whether it is a script's write that can be sent whole from outside the browser, which does not report a file's bytes.
    pub(in crate::session) fn wants_relayed(&self, request: &Request) -> bool {
        const FILE_PART: &[u8] = b"; filename=\"";
        let has_file = |body: &[u8]| {
            memchr::memmem::find_iter(body, FILE_PART).any(|at| body.get(at + FILE_PART.len()) != Some(&b'"'))
        };
        self.recorder.lock().is_some()
            && is_write(&request.method)
            && matches!(request.resource_type.as_str(), "fetch" | "xhr")
            && !request.has_unseen_body()
            && !request.post_data.as_deref().is_some_and(has_file)
            && !request.headers.get("accept").is_some_and(|kinds| kinds.contains("event-stream"))
    }

    pub(in crate::session) fn note_relayed(&self, id: RequestId, body: &[u8]) {
        self.recorder.lock().iter().for_each(|recorder| recorder.note_body(id, body));
    }

    pub(in crate::session) fn note(&self, event: &Event) {
        if let Some(recorder) = &mut *self.recorder.lock() {
            recorder.note(event);
        }
    }
}
