//! The frames of a page's screencast, of which only the latest is kept.

use std::sync::Arc;

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use tokio::sync::watch;

#[derive(Debug, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Frame {
    /// A JPEG, in base64.
    data: String,
    viewport_width: u32,
    viewport_height: u32,
}

#[derive(Debug, Default)]
pub(in crate::browser) struct Camera {
    pub latest: watch::Sender<Option<Arc<Frame>>>,
    pub viewers: Mutex<usize>,
}
