//! Lets a running call see what its page does meanwhile, and hold the writes that it causes.

use std::sync::Arc;

use parking_lot::Mutex;
use tokio::sync::mpsc;

use super::{Session, Tab};
use crate::browser::{Download, FileChooser, PageId, Request, Response, Route};

/// A page that floods a call with more than this loses the excess; a held request that is lost is aborted.
const BACKLOG: usize = 4096;

pub enum Happening {
    /// A write that waits in the browser for a decision.
    Held(Route),
    Started(Arc<Request>),
    Answered(Response),
    Ended {
        request: Arc<Request>,
        failed: bool,
    },
    Navigated {
        new_document: bool,
    },
    Opened(Arc<Tab>),
    Download(Arc<Download>),
    FileChooser(Arc<FileChooser>),
}

pub struct Watch(mpsc::Receiver<Happening>);

#[derive(Default)]
pub(super) struct Watchers(Mutex<Vec<Watcher>>);

struct Watcher {
    page: PageId,
    holds_writes: bool,
    sender: mpsc::Sender<Happening>,
}

impl Watch {
    pub async fn next(&mut self) -> Happening {
        match self.0.recv().await {
            Some(happening) => happening,
            None => std::future::pending().await,
        }
    }

    pub fn waiting(&mut self) -> Option<Happening> {
        self.0.try_recv().ok()
    }
}

impl Session {
    /// Watches a tab until the watch is dropped. Holding writes needs [`Self::ensure_routing`].
    pub fn watch(&self, tab: &Tab, holds_writes: bool) -> Watch {
        let (sender, receiver) = mpsc::channel(BACKLOG);
        let mut watchers = self.watchers.0.lock();
        watchers.retain(|watcher| !watcher.sender.is_closed());
        watchers.push(Watcher { page: tab.page.id(), holds_writes, sender });
        Watch(receiver)
    }

    /// Passes a happening to the newest watch of its page, or gives it back.
    pub(super) fn report(&self, page: Option<PageId>, happening: Happening) -> Option<Happening> {
        let is_write = matches!(happening, Happening::Held(_));
        // A popup's writes, and a worker's, belong to the action that may have caused them.
        let opener = page.filter(|_| is_write).and_then(|page| self.tab_of(page)?.opener);
        let watchers = self.watchers.0.lock();
        let mut open =
            watchers.iter().rev().filter(|watcher| !watcher.sender.is_closed() && (watcher.holds_writes || !is_write));
        let own = open.clone().find(|watcher| Some(watcher.page) == page);
        match own.or_else(|| {
            open.find(|watcher| {
                page.is_none() && !matches!(happening, Happening::Started(_)) || Some(watcher.page) == opener
            })
        }) {
            Some(watcher) => {
                drop(watcher.sender.try_send(happening));
                None
            }
            None => Some(happening),
        }
    }
}
