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
    sees_the_rest: bool,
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
        self.add_watcher(tab, holds_writes, true)
    }

    /// Holds a tab's writes, and leaves its other happenings to whoever would get them otherwise.
    pub fn watch_writes(&self, tab: &Tab) -> Watch {
        self.add_watcher(tab, true, false)
    }

    fn add_watcher(&self, tab: &Tab, holds_writes: bool, sees_the_rest: bool) -> Watch {
        let (sender, receiver) = mpsc::channel(BACKLOG);
        let mut watchers = self.watchers.0.lock();
        watchers.retain(|watcher| !watcher.sender.is_closed());
        watchers.push(Watcher { page: tab.page.id(), holds_writes, sees_the_rest, sender });
        Watch(receiver)
    }

    /// Passes a happening to the newest watch of its page, or gives it back.
    pub(super) fn report(&self, page: Option<PageId>, happening: Happening) -> Option<Happening> {
        let is_write = matches!(happening, Happening::Held(_));
        // A popup's writes, and a worker's, belong to the action that may have caused them.
        let opener = page.filter(|_| is_write).and_then(|page| self.tab_of(page)?.opener);
        let watchers = self.watchers.0.lock();
        let wants = |watcher: &Watcher| if is_write { watcher.holds_writes } else { watcher.sees_the_rest };
        let mut open: Vec<&Watcher> = watchers.iter().rev().filter(|it| !it.sender.is_closed() && wants(it)).collect();
        // A running action comes before the aftermath of any other.
        open.sort_by_key(|watcher| !watcher.sees_the_rest);
        let is_related = |watcher: &&&Watcher| {
            page.is_none() && !matches!(happening, Happening::Started(_)) || Some(watcher.page) == opener
        };
        let related = open.iter().find(is_related);
        let own = open.iter().find(|watcher| Some(watcher.page) == page);
        match own.filter(|own| own.sees_the_rest).or(related.filter(|it| it.sees_the_rest)).or(own).or(related) {
            Some(watcher) => {
                drop(watcher.sender.try_send(happening));
                None
            }
            None => Some(happening),
        }
    }
}
