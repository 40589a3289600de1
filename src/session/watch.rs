//! Lets a running call see what its page does meanwhile, and hold the writes that it causes.

use std::sync::Arc;

use futures::future::OptionFuture;
use parking_lot::Mutex;
use tokio::sync::mpsc;

use super::write_gate::Turn;
use super::write_policy::Trailing;
use super::{Session, Tab};
use crate::browser::{Download, FileChooser, PageId, Request, Response, Route};

/// A page that floods a call with more than this loses the excess.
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

pub struct Watch {
    happenings: mpsc::Receiver<Happening>,
    /// At the tab's write gate, for a watch that holds writes.
    pub(super) turn: Option<Turn<Route, Trailing>>,
}

#[derive(Default)]
pub(super) struct Watchers(Mutex<Vec<(PageId, mpsc::Sender<Happening>)>>);

impl Watch {
    pub async fn next(&mut self) -> Happening {
        tokio::select! {
            biased;
            Some(happening) = self.happenings.recv() => happening,
            Some(route) = OptionFuture::from(self.turn.as_ref().map(Turn::next)) => Happening::Held(route),
            else => std::future::pending().await,
        }
    }

    pub fn waiting(&mut self) -> Option<Happening> {
        self.happenings.try_recv().ok().or_else(|| self.turn.as_ref()?.waiting().map(Happening::Held))
    }
}

impl Session {
    /// Watches a tab until the watch is dropped. Holding writes needs [`Self::ensure_routing`].
    pub fn watch(&self, tab: &Tab, holds_writes: bool) -> Watch {
        let (sender, happenings) = mpsc::channel(BACKLOG);
        let mut watchers = self.watchers.0.lock();
        watchers.retain(|(_, sender)| !sender.is_closed());
        watchers.push((tab.page.id(), sender));
        Watch { happenings, turn: holds_writes.then(|| tab.write_gate.take_turn()) }
    }

    /// Holds a tab's writes, and leaves its other happenings to whoever would get them otherwise.
    pub fn watch_writes(&self, tab: &Tab) -> Watch {
        Watch { happenings: mpsc::channel(1).1, turn: Some(tab.write_gate.take_turn()) }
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
