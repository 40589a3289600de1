//! A page: its identity, its tracked state, and calls that end as soon as it is lost.

pub(super) mod camera;
pub(super) mod capture;
pub(super) mod cdp;
pub(super) mod documents;
mod film;
mod hangs;
pub(super) mod input;
pub(super) mod input_log;
pub(super) mod navigation;
pub(super) mod storage;
pub(super) mod webmcp;

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::sync::watch;

use self::camera::Camera;
use self::documents::{Document, EnteredFrames, floor_of};
use self::input_log::{InputLog, sends_input};
use super::wire::engine::Engine;
use super::wire::failure::Loss;
use super::wire::remote::{PROMPT_ANSWER, Remote};
use crate::driver::Guid;
use crate::error::{Error, Result};

/// Never reused within the process.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct PageId(u64);

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum LoadState {
    Commit,
    DomContentLoaded,
    Load,
    NetworkIdle,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Viewport {
    pub width: u32,
    pub height: u32,
}

pub(super) type OpenPages = Arc<parking_lot::Mutex<HashMap<Guid, Page>>>;

/// What we have added to a page of the person's browser.
#[derive(Debug, Default)]
pub(super) struct Instrumentation {
    /// The hooks' init script, while it is installed.
    pub hooks: tokio::sync::Mutex<Option<Remote>>,
    pub target: tokio::sync::OnceCell<String>,
    pub watches_input: tokio::sync::OnceCell<()>,
}

/// What the page's events have said so far.
#[derive(Debug, Default)]
pub(super) struct Status {
    pub url: String,
    pub reached: Vec<LoadState>,
    /// Committed navigations of the main frame, within a document too.
    pub navigations: u64,
    /// Those of them that brought a new document.
    pub documents: u64,
    pub loss: Option<Loss>,
    /// Our reader has said that it is at work, and has not answered yet.
    pub is_being_read: bool,
    pub input: InputLog,
    /// The address of each frame but the main one.
    pub frames: HashMap<Guid, String>,
    pub frame_changes: u64,
    /// It is ours, for reaching an origin's storage, and no tab.
    pub is_helper: bool,
    /// The address of a window that the page asked for, and when the browser refused it. Until the page leaves.
    pub blocked_popup: Option<(String, std::time::Instant)>,
    /// No window has opened since.
    pub awaits_popup: bool,
}

/// Cheap to clone.
#[derive(Debug, Clone)]
pub struct Page {
    id: PageId,
    pub(super) remote: Remote,
    pub(super) main_frame: Remote,
    pub(super) status: Arc<watch::Sender<Status>>,
    pub(super) devtools_session: Arc<tokio::sync::OnceCell<Remote>>,
    pub(super) instrumentation: Arc<Instrumentation>,
    pub(super) entered: Arc<parking_lot::Mutex<EnteredFrames>>,
    pub(super) camera: Arc<Camera>,
    calls: Arc<AtomicU64>,
}

impl Page {
    pub(super) fn new(remote: Remote, main_frame: Remote, status: Status) -> Self {
        static LAST_ID: AtomicU64 = AtomicU64::new(0);
        let id = PageId(LAST_ID.fetch_add(1, Ordering::Relaxed));
        Self {
            id,
            remote,
            main_frame,
            status: Arc::new(watch::Sender::new(status)),
            devtools_session: Arc::default(),
            instrumentation: Arc::default(),
            entered: Arc::default(),
            camera: Arc::default(),
            calls: Arc::default(),
        }
    }

    pub fn id(&self) -> PageId {
        self.id
    }

    pub fn engine(&self) -> Engine {
        self.remote.link.engine
    }

    /// As of the last event; no round trip.
    pub fn url(&self) -> String {
        self.status.borrow().url.clone()
    }

    /// Of the frames inside it that have an origin.
    pub fn frame_urls(&self) -> Vec<url::Url> {
        let urls: Vec<url::Url> = self.status.borrow().frames.values().filter_map(|url| url.parse().ok()).collect();
        urls.into_iter().filter(|url| url.origin().is_tuple()).collect()
    }

    /// Why the page can no longer be used, once that is so.
    pub fn loss(&self) -> Option<Loss> {
        let loss = self.status.borrow().loss?;
        Some(self.remote.link.ended.get().copied().unwrap_or(loss))
    }

    /// Ends when the page is lost.
    pub(crate) async fn until_lost(&self) -> Error {
        self.until(|status| status.loss.is_some()).await;
        self.lost().await
    }

    /// Rises with each call to the page, and with each navigation.
    pub(crate) fn times_touched(&self) -> u64 {
        self.calls.load(Ordering::Relaxed) + self.status.borrow().navigations
    }

    /// Rises with each document that the page shows.
    pub(crate) fn document_number(&self) -> u64 {
        self.status.borrow().documents
    }

    pub(crate) async fn until_document_is_left(&self, number: u64) {
        self.until(|status| status.documents != number).await;
    }

    /// Runs no `beforeunload` handler, and works on a page that hangs or has crashed. Closing twice succeeds.
    pub async fn close(&self) -> Result<()> {
        self.remote.run("close", json!({})).await.or_else(|error| Loss::of(&error).map(drop).ok_or(error))
    }

    pub async fn bring_to_front(&self) -> Result<()> {
        self.run("bringToFront", json!({})).await
    }

    pub async fn set_viewport(&self, viewport: Viewport) -> Result<()> {
        self.run("setViewportSize", json!({ "viewportSize": viewport })).await
    }

    pub(crate) fn is_helper(&self) -> bool {
        self.status.borrow().is_helper
    }

    pub(crate) fn awaits_popup(&self) -> bool {
        self.status.borrow().awaits_popup
    }

    pub(crate) fn blocked_popup(&self) -> Option<(String, std::time::Instant)> {
        self.status.borrow().blocked_popup.clone()
    }

    /// The main one first.
    pub(super) fn documents(&self) -> Vec<Document> {
        Some(self.entered.lock().documents.clone()).filter(|all| !all.is_empty()).unwrap_or_else(|| vec![self.main()])
    }

    pub(super) fn main(&self) -> Document {
        Document { frame: self.main_frame.clone(), floor: 0, holder: 0, url: None, version: String::new() }
    }

    /// The main one for an element whose frame is gone: its reader then says that the element is.
    pub(super) fn document_of(&self, id: u32) -> Document {
        self.documents().into_iter().find(|it| it.floor == floor_of(id)).unwrap_or_else(|| self.main())
    }

    /// A prompt call to the page that has no result.
    pub(super) async fn run(&self, method: &str, params: Value) -> Result<()> {
        self.call(&self.remote, method, params, PROMPT_ANSWER).await.map(|IgnoredAny| ())
    }

    /// A call to the page or to one of its objects.
    pub(super) async fn call<T: DeserializeOwned>(
        &self,
        target: &Remote,
        method: &str,
        params: Value,
        timeout: Duration,
    ) -> Result<T> {
        if self.loss().is_some() {
            return Err(self.lost().await);
        }
        self.calls.fetch_add(1, Ordering::Relaxed);
        let _own_input = sends_input(method).then(|| self.own_input());
        let crashed = self.until(|status| status.loss == Some(Loss::RendererCrashed));
        // A closed page's calls are answered by the driver, and a click that closes its page has succeeded.
        tokio::select! {
            biased;
            outcome = target.call(method, params, timeout) => outcome.map_err(|error| self.loss().map_or(error, Error::from)),
            () = crashed => Err(self.lost().await),
        }
    }

    pub(super) async fn until(&self, holds: impl FnMut(&Status) -> bool) {
        // It cannot fail while `self` holds the sender.
        self.status.subscribe().wait_for(holds).await.ok();
    }

    /// The error of a page that is known to be lost.
    pub(super) async fn lost(&self) -> Error {
        self.remote.context_loss().await.or(self.loss()).unwrap_or(Loss::PageClosed).into()
    }
}
