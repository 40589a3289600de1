//! A browser context: one profile with its pages, cookies and network switches.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use serde::Deserialize;
use serde_json::json;

use super::event::{self, Events};
use super::failure::{self, Loss};
use super::lanes::Engine;
use super::launch::{Browser, BrowserInfo};
use super::network::Headers;
use super::options::ContextOptions;
use super::page::Page;
use super::remote::{Link, Remote};
use super::translator::{OpenPages, Translator};
use super::{reader, secrets};
use crate::driver::Handle;
use crate::error::Result;

/// A new context or page may have to wait for a busy machine to start a process.
const OPEN_TIMEOUT: Duration = Duration::from_secs(45);
/// The driver never answers for a new page whose renderer dies while it opens.
const SECOND_TRY_AFTER: Duration = Duration::from_secs(10);
/// How long a page that hangs, or shows a dialog, may hold up routing for the others.
const SWITCH_TIMEOUT: Duration = Duration::from_secs(1);
const SUBSCRIPTIONS: [&str; 7] =
    ["console", "dialog", "dialogClosed", "request", "response", "requestFinished", "requestFailed"];

/// Cheap to clone. The context closes when the last clone is dropped.
#[derive(Clone)]
pub struct Context(Arc<Owned>);

struct Owned {
    remote: Remote,
    pages: OpenPages,
    browser: BrowserInfo,
}

impl Context {
    pub(super) async fn open(browser: &Browser, options: &ContextOptions) -> Result<(Self, Events)> {
        #[derive(Deserialize)]
        struct Opened {
            context: Handle,
        }
        let connection = browser.driver.connection.clone();
        let opened =
            connection.call::<Opened>(&browser.guid, "newContext", options.params(browser)?, OPEN_TIMEOUT).await;
        if opened.is_err() {
            // So that the caller can tell whether the browser is still alive.
            connection.catch_up().await;
        }
        let guid = opened.map_err(|error| failure::translate(error, OPEN_TIMEOUT))?.context.guid;

        let vault = options.vault.clone();
        options.storage_state.iter().for_each(|state| secrets::offer_state(&vault, state));
        let link =
            Link { connection, engine: browser.info.engine, context: guid.clone(), vault, ended: OnceLock::new() };
        let (remote, pages) = (Remote { link: Arc::new(link), guid: guid.clone() }, OpenPages::default());
        let (outbox, events) = event::channel();
        remote.link.connection.listen(guid, Translator::new(remote.clone(), pages.clone(), outbox));
        for event in SUBSCRIPTIONS {
            remote.fire("updateSubscription", json!({ "event": event, "enabled": true }));
        }
        let context = Self(Arc::new(Owned { remote, pages, browser: browser.info.clone() }));
        context.remote().run("addInitScript", json!({ "source": reader::hooks() })).await?;
        Ok((context, events))
    }

    pub(super) fn remote(&self) -> &Remote {
        &self.0.remote
    }

    pub fn engine(&self) -> Engine {
        self.0.browser.engine
    }

    /// The browser's name and version, and a note if it stands in for another.
    pub fn browser(&self) -> &BrowserInfo {
        &self.0.browser
    }

    /// Why the context can no longer be used, once that is so.
    pub fn loss(&self) -> Option<Loss> {
        self.remote().link.ended.get().copied()
    }

    /// Its `PageOpened` event is queued before this returns.
    pub async fn new_page(&self) -> Result<Page> {
        #[derive(Deserialize)]
        struct Opened {
            page: Handle,
        }
        let open = || self.remote().call::<Opened>("newPage", json!({}), OPEN_TIMEOUT);
        let second_try = async {
            tokio::time::sleep(SECOND_TRY_AFTER).await;
            open().await
        };
        let opened = tokio::select! {
            opened = open() => opened?,
            opened = second_try => opened?,
        };
        let page = self.0.pages.lock().get(&opened.page.guid).cloned();
        page.ok_or_else(|| self.loss().unwrap_or(Loss::PageClosed).into())
    }

    /// Closing what is already gone succeeds.
    pub async fn close(&self) -> Result<()> {
        self.end(Loss::PageClosed).await
    }

    /// Later calls are told why.
    pub async fn close_as_idle(&self) -> Result<()> {
        self.end(Loss::Idle).await
    }

    async fn end(&self, loss: Loss) -> Result<()> {
        if self.remote().link.ended.set(loss).is_err() {
            return Ok(());
        }
        self.remote().run("close", json!({})).await.or_else(|error| Loss::of(&error).map(drop).ok_or(error))
    }

    /// While on, every request waits as an [`Event::Route`](super::Event::Route), and the HTTP cache is off.
    pub async fn set_routing(&self, on: bool) -> Result<()> {
        let patterns = if on { json!([{ "glob": "**/*" }]) } else { json!([]) };
        self.remote().run("setNetworkInterceptionPatterns", json!({ "patterns": patterns })).await?;
        if on && self.engine() == Engine::Chromium {
            // Chromium confirms before its renderers have switched over, and a click can overtake the switch.
            let pages: Vec<_> = self.0.pages.lock().values().cloned().collect();
            futures::future::join_all(pages.iter().map(|page| page.ping(SWITCH_TIMEOUT))).await;
        }
        Ok(())
    }

    pub async fn set_offline(&self, offline: bool) -> Result<()> {
        self.remote().run("setOffline", json!({ "offline": offline })).await
    }

    /// Replaces the headers that are added to every request, to every origin.
    pub async fn set_extra_headers(&self, headers: &Headers) -> Result<()> {
        secrets::offer_headers(&self.remote().link.vault, headers);
        self.remote().run("setExtraHTTPHeaders", json!({ "headers": headers })).await
    }
}

impl Drop for Owned {
    fn drop(&mut self) {
        if self.remote.link.ended.set(Loss::PageClosed).is_ok() {
            self.remote.fire("close", json!({}));
        }
    }
}
