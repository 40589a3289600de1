//! Films a page for as long as anyone watches. Nothing is masked, so no tool may be given a frame.

use std::sync::Arc;

use serde_json::json;
use tokio::sync::watch;

use super::Page;
use super::camera::Frame;

/// A larger viewport is scaled down to fit.
const MAX_SIDE: u32 = 1600;
const QUALITY: u8 = 70;

pub(crate) struct Film {
    page: Page,
    frames: watch::Receiver<Option<Arc<Frame>>>,
}

impl Page {
    pub(crate) fn film(&self) -> Film {
        let mut viewers = self.camera.viewers.lock();
        if *viewers == 0 {
            self.camera.latest.send_replace(None);
            let size = json!({ "width": MAX_SIDE, "height": MAX_SIDE });
            self.remote.fire("screencastStart", json!({ "sendFrames": true, "size": size, "quality": QUALITY }));
        }
        *viewers += 1;
        let mut frames = self.camera.latest.subscribe();
        frames.mark_changed();
        Film { page: self.clone(), frames }
    }
}

impl Film {
    /// The latest frame that this viewer has not had.
    pub async fn next(&mut self) -> Arc<Frame> {
        loop {
            // It cannot fail while `self` holds the page.
            self.frames.changed().await.ok();
            if let Some(frame) = self.frames.borrow_and_update().clone() {
                return frame;
            }
        }
    }
}

impl Drop for Film {
    fn drop(&mut self) {
        let mut viewers = self.page.camera.viewers.lock();
        *viewers -= 1;
        if *viewers == 0 {
            self.page.remote.fire("screencastStop", json!({}));
        }
    }
}
