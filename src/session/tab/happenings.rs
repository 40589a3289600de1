//! Lets a running call see what its page does meanwhile, and hold the writes that it causes.

use std::sync::Arc;

use futures::future::OptionFuture;
use parking_lot::Mutex;
use tokio::sync::mpsc;

use super::Tab;
use super::write_gate::Turn;
use super::write_policy::Trailing;
use crate::browser::{Download, FileChooser, PageId, Request, Response, Route};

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
    pub(in crate::session) happenings: mpsc::Receiver<Happening>,
    /// At the tab's write gate, for a watch that holds writes.
    pub(in crate::session) turn: Option<Turn<Route, Trailing>>,
}

// Each change of the gate's state is one step under its lock, so a panic leaves none half made.
impl std::panic::UnwindSafe for Watch {}
impl std::panic::RefUnwindSafe for Watch {}

#[derive(Default)]
pub(in crate::session) struct Watchers(pub Mutex<Vec<(PageId, mpsc::Sender<Happening>)>>);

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
