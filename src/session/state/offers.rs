//! Downloads and file choosers that pages have offered.

use std::sync::Arc;

use crate::browser::{Download, FileChooser};

#[derive(Default)]
pub(in crate::session) struct Offers {
    pub downloads: Vec<Arc<Download>>,
    /// The paths that downloads were saved to. MAX_DOWNLOADS bounds them.
    pub saved: Vec<String>,
    pub chooser: Option<Arc<FileChooser>>,
}
