//! Starts a call's watch of a tab, and passes on what happens there.

use tokio::sync::mpsc;

use super::session::Session;
use super::tab::Tab;
use super::tab::happenings::{Happening, Watch};
use crate::browser::PageId;

/// A page that floods a call with more than this loses the excess.
const BACKLOG: usize = 4096;

impl Session {
    /// Watches a tab until the watch is dropped.
    pub fn watch(&self, tab: &Tab) -> Watch {
        let (sender, happenings) = mpsc::channel(BACKLOG);
        let mut watchers = self.watchers.0.lock();
        watchers.retain(|(_, sender)| !sender.is_closed());
        watchers.push((tab.page.id(), sender));
        Watch(happenings)
    }

    /// Passes a happening to the newest watch of its page, or gives it back.
    pub(super) fn report(&self, page: Option<PageId>, happening: Happening) -> Option<Happening> {
        // The end of a worker's request matters to the action that let it go.
        let goes_to_any = page.is_none() && !matches!(happening, Happening::Started(_));
        let watchers = self.watchers.0.lock();
        let watcher = watchers.iter().rfind(|(own, sender)| !sender.is_closed() && (goes_to_any || Some(*own) == page));
        let Some((_, sender)) = watcher else { return Some(happening) };
        drop(sender.try_send(happening));
        None
    }
}
