//! Keeps offered downloads and file choosers a while, for the tool that takes them up.

use std::sync::Arc;
use std::time::Duration;

use super::session::Session;
use crate::browser::{Download, FileChooser, PageId};

const MAX_DOWNLOADS: usize = 8;
/// After this an unclaimed download is cancelled and its temporary file deleted.
const DOWNLOAD_LIFE: Duration = Duration::from_secs(180);

impl Session {
    pub(super) fn keep_download(&self, download: Download) -> Arc<Download> {
        let download = Arc::new(download);
        self.put_back_download(download.clone());
        download
    }

    /// Offers a download again, for one that was not finished when its call ran out of time.
    pub fn put_back_download(&self, download: Arc<Download>) {
        let (offers, kept) = (Arc::downgrade(&self.offers), Arc::downgrade(&download));
        let downloads = &mut self.offers.lock().downloads;
        downloads.push(download);
        downloads.drain(..downloads.len().saturating_sub(MAX_DOWNLOADS));
        tokio::spawn(async move {
            tokio::time::sleep(DOWNLOAD_LIFE).await;
            if let Some(offers) = offers.upgrade() {
                offers.lock().downloads.retain(|other| Arc::as_ptr(other) != kept.as_ptr());
            }
        });
    }

    /// Oldest first.
    pub fn offered_downloads(&self) -> Vec<Arc<Download>> {
        self.offers.lock().downloads.clone()
    }

    pub(crate) fn note_saved_download(&self, path: &std::path::Path) {
        self.offers.lock().saved.push(path.display().to_string());
    }

    pub(crate) fn saved_downloads(&self) -> Vec<String> {
        self.offers.lock().saved.clone()
    }

    pub fn claim_download(&self, download: &Arc<Download>) {
        self.offers.lock().downloads.retain(|other| !Arc::ptr_eq(other, download));
    }

    pub(super) fn keep_chooser(&self, chooser: FileChooser) -> Arc<FileChooser> {
        self.offers.lock().chooser.insert(Arc::new(chooser)).clone()
    }

    pub fn claim_chooser(&self, page: PageId) -> Option<Arc<FileChooser>> {
        self.offers.lock().chooser.take_if(|chooser| chooser.page == page)
    }
}
