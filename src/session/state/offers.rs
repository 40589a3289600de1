//! Downloads and file choosers that pages have offered.

use std::sync::Arc;

use crate::browser::{Download, FileChooser};

#[derive(Default)]
pub(in crate::session) struct Offers {
    pub downloads: Vec<Arc<Download>>,
    pub chooser: Option<Arc<FileChooser>>,
}
