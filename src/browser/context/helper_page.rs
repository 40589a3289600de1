//! A page of our own that reaches an origin's storage without a request to it, and without its scripts.

use serde_json::json;

use super::Context;
use crate::browser::page::{LoadState, Page};
use crate::browser::wire::engine::Engine;
use crate::browser::wire::remote::PROMPT_ANSWER;
use crate::error::Result;

/// Closes when dropped. The translator answers its requests.
pub(super) struct HelperPage(Page);

impl Context {
    pub(super) async fn open_helper(&self) -> Result<HelperPage> {
        // A call that is cancelled meanwhile must not leave the page behind as a tab.
        let context = self.clone();
        let opening = tokio::spawn(async move {
            let _opening = context.0.opening_helper.lock().await;
            let page = context.new_page().await?;
            page.status.send_modify(|status| status.is_helper = true);
            Result::<_>::Ok(HelperPage(page))
        });
        let helper = opening.await.map_err(|_| crate::browser::wire::failure::Loss::PageClosed)??;
        let page = &helper.0;
        page.run("setNetworkInterceptionPatterns", json!({ "patterns": [{ "glob": "**/*" }] })).await?;
        if page.engine() == Engine::Chromium {
            page.ask_devtools("Network.enable", json!({})).await?;
            page.ask_devtools("Network.setBypassServiceWorker", json!({ "bypass": true })).await?;
        }
        Ok(helper)
    }

    /// Whether a page that opens now may yet turn out to be a helper.
    pub(crate) fn is_opening_helper(&self) -> bool {
        self.0.opening_helper.try_lock().is_err()
    }

    pub(crate) async fn helper_has_opened(&self) {
        drop(self.0.opening_helper.lock().await);
    }
}

impl HelperPage {
    pub async fn at(&self, origin: &str) -> Result<&Page> {
        // An address that no cache holds.
        let url = format!("{origin}/porthole-{:016x}", rand::random::<u64>());
        self.0.goto(&url, LoadState::Load, PROMPT_ANSWER).await.map(|_| &self.0)
    }
}

impl Drop for HelperPage {
    fn drop(&mut self) {
        self.0.remote.fire("close", json!({}));
    }
}
