//! Lets a running call see what its page does meanwhile.

use std::sync::Arc;

use parking_lot::Mutex;
use tokio::sync::mpsc;

use super::Tab;
use crate::browser::{Download, FileChooser, PageId, Request, Response};

pub enum Happening {
    Started(Arc<Request>),
    Answered(Response),
    Ended { request: Arc<Request>, failed: bool },
    Navigated { new_document: bool },
    Opened(Arc<Tab>),
    Download(Arc<Download>),
    FileChooser(Arc<FileChooser>),
}

pub struct Watch(pub(in crate::session) mpsc::Receiver<Happening>);

#[derive(Default)]
pub(in crate::session) struct Watchers(pub Mutex<Vec<(PageId, mpsc::Sender<Happening>)>>);

impl Watch {
    pub async fn next(&mut self) -> Option<Happening> {
        self.0.recv().await
    }

    pub fn waiting(&mut self) -> Option<Happening> {
        self.0.try_recv().ok()
    }
}
