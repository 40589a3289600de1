//! What a context reports, in wire order, and the queue that never makes the wire wait.

mod console;
pub(super) mod messages;
pub(super) mod network;
pub(super) mod prompts;
pub(super) mod translator;

use std::sync::Arc;

use tokio::sync::mpsc;

use self::messages::Message;
use self::network::{Request, Response, Route};
use self::prompts::{Dialog, Download, FileChooser};
use super::page::{Page, PageId};
use super::wire::failure::Loss;

const QUEUE_CAPACITY: usize = 1 << 16;
/// The part of the queue that a flood of console lines and requests cannot take from the other events.
const RESERVED: usize = QUEUE_CAPACITY / 2;

pub type Events = mpsc::Receiver<Event>;

#[derive(Debug)]
pub enum Event {
    /// Comes before any other event of that page, for `new_page` too.
    PageOpened {
        page: Page,
        opener: Option<PageId>,
    },
    PageClosed(PageId),
    PageCrashed(PageId),
    Navigated {
        page: PageId,
        url: String,
        main_frame: bool,
        new_document: bool,
    },
    Dialog(Dialog),
    /// The page's dialog was answered, by us or by a person, or it went with its document.
    DialogClosed(PageId),
    Request(Arc<Request>),
    Response(Response),
    RequestFinished(Arc<Request>),
    RequestFailed {
        request: Arc<Request>,
        error: String,
    },
    Console(ConsoleMessage),
    PageError(PageError),
    Download(Download),
    FileChooser(FileChooser),
    Route(Route),
    Messages(Vec<Message>),
    /// The last event. `cause` is `None` when we closed the context. A dying browser closes its pages first.
    Closed {
        #[cfg_attr(not(test), expect(dead_code, reason = "the contract tests read it"))]
        cause: Option<Loss>,
    },
}

#[derive(Debug, Clone)]
pub struct ConsoleMessage {
    /// `None` for a service worker's.
    pub page: Option<PageId>,
    /// The console method, such as `log`, `warning` or `error`.
    pub level: String,
    pub text: String,
    pub url: String,
    /// From 0.
    pub line: i64,
    pub(crate) column: i64,
}

impl ConsoleMessage {
    pub(crate) fn is_error(&self) -> bool {
        matches!(self.level.as_str(), "error" | "assert")
    }

    /// As a stack's frame has it: `url:line:column`, from 1.
    pub(crate) fn place(&self) -> String {
        if self.url.is_empty() { String::new() } else { format!("{}:{}:{}", self.url, self.line + 1, self.column + 1) }
    }
}

/// An exception that the page did not catch.
#[derive(Debug, Clone)]
pub struct PageError {
    pub page: PageId,
    pub name: String,
    pub message: String,
    pub stack: String,
}

impl PageError {
    pub(crate) fn text(&self) -> String {
        if self.name.is_empty() { self.message.clone() } else { format!("{}: {}", self.name, self.message) }
    }
}

pub(super) struct Outbox(mpsc::Sender<Event>);

pub(super) fn channel() -> (Outbox, Events) {
    let (sender, events) = mpsc::channel(QUEUE_CAPACITY);
    (Outbox(sender), events)
}

impl Outbox {
    pub fn send(&self, event: Event) {
        let is_chatter =
            matches!(event, Event::Console(_) | Event::PageError(_) | Event::Request(_) | Event::Response(_));
        if !is_chatter || self.0.capacity() > RESERVED {
            // With nobody listening, or nobody reading, there is nobody to tell.
            self.0.try_send(event).ok();
        }
    }
}
