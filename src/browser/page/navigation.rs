//! Moving a page between documents, and waiting for them to load.

use std::time::Duration;

use serde::Deserialize;
use serde_json::{Value, json};

use super::{LoadState, Page};
use crate::browser::wire::engine::Engine;
use crate::browser::wire::failure::{Loss, timed_out};
use crate::browser::wire::headers::ResponseHead;
use crate::browser::wire::remote::PROMPT_ANSWER;
use crate::driver::Handle;
use crate::error::{Code, Error, Reason, Result};

const ERROR_PAGE_TIMEOUT: Duration = Duration::from_secs(3);

#[derive(Debug, Clone)]
pub struct Navigation {
    /// `None` without a response: `about:blank`, or a move within the document.
    pub status: Option<u16>,
}

impl Page {
    /// After a TIMEOUT the load goes on; [`Self::stop`] ends it.
    pub async fn goto(&self, url: &str, wait_until: LoadState, timeout: Duration) -> Result<Navigation> {
        self.navigate("goto", json!({ "url": url, "waitUntil": wait_until }), timeout).await
    }

    pub async fn reload(&self, wait_until: LoadState, timeout: Duration) -> Result<Navigation> {
        self.navigate("reload", json!({ "waitUntil": wait_until }), timeout).await
    }

    /// `None` at the start of the history.
    pub async fn back(&self, wait_until: LoadState, timeout: Duration) -> Result<Option<Navigation>> {
        self.traverse("goBack", wait_until, timeout).await
    }

    /// `None` at the end of the history.
    pub async fn forward(&self, wait_until: LoadState, timeout: Duration) -> Result<Option<Navigation>> {
        self.traverse("goForward", wait_until, timeout).await
    }

    /// Stops loading, as the browser's button does.
    pub async fn stop(&self) -> Result<()> {
        if self.engine() != Engine::Chromium {
            return self.stop_from_inside().await;
        }
        // Chromium runs none of our script in a page while its next document is awaited.
        self.send_to_devtools("Page.stopLoading", PROMPT_ANSWER).await
    }

    /// Whether the current document has come this far; no round trip.
    pub fn has_reached(&self, state: LoadState) -> bool {
        state == LoadState::Commit || self.status.borrow().reached.contains(&state)
    }

    pub async fn wait_for_load(&self, state: LoadState, timeout: Duration) -> Result<()> {
        let is_over =
            self.until(|status| state == LoadState::Commit || status.reached.contains(&state) || status.loss.is_some());
        tokio::time::timeout(timeout, is_over).await.map_err(|_| still_loading(timeout))?;
        if self.loss().is_some() { Err(self.lost().await) } else { Ok(()) }
    }

    async fn traverse(&self, method: &str, wait_until: LoadState, timeout: Duration) -> Result<Option<Navigation>> {
        let before = self.status.borrow().navigations;
        let navigation = self.navigate(method, json!({ "waitUntil": wait_until }), timeout).await?;
        Ok((self.status.borrow().navigations != before).then_some(navigation))
    }

    async fn navigate(&self, method: &str, params: Value, timeout: Duration) -> Result<Navigation> {
        #[derive(Deserialize)]
        struct Arrived {
            response: Option<Handle>,
        }
        let target = if method == "goto" { &self.main_frame } else { &self.remote };
        let before = self.status.borrow().navigations;
        let arrived: Arrived = match self.call(target, method, params, timeout).await {
            Ok(arrived) => arrived,
            Err(error) if error.code == Code::Timeout => return Err(still_loading(timeout)),
            Err(error) => {
                // Chromium's error page commits after the failure is reported, and would cut into the next navigation.
                if self.engine() == Engine::Chromium && brings_error_page(&error) {
                    let shown = self.until(|status| status.navigations != before || status.loss.is_some());
                    tokio::time::timeout(ERROR_PAGE_TIMEOUT, shown).await.ok();
                }
                return Err(error);
            }
        };
        let connection = &self.remote.link.connection;
        let head: Option<ResponseHead> =
            arrived.response.and_then(|response| connection.objects(|objects| objects.initializer(&response.guid)));
        Ok(Navigation { status: head.map(|head| head.status) })
    }
}

fn still_loading(timeout: Duration) -> Error {
    timed_out("The page did not finish loading", timeout)
}

fn brings_error_page(error: &Error) -> bool {
    error.code == Code::PageUnreachable && !error.is(Reason::Aborted) && Loss::of(error).is_none()
}
