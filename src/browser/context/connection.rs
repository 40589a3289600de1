//! Our connection to a browser that we did not launch. Leaving takes away the tabs that we opened, and nothing else.

use std::time::Duration;

use serde_json::json;
use tokio::sync::OnceCell;

use crate::browser::attached::own_tabs::OwnTabs;
use crate::browser::page::OpenPages;
use crate::browser::wire::failure::Loss;
use crate::browser::wire::remote::Remote;

const LEAVE_TIMEOUT: Duration = Duration::from_secs(2);

pub(in crate::browser) struct BrowserConnection {
    browser: Remote,
    is_tunnelled: bool,
    pub own_tabs: Option<OwnTabs>,
    left: OnceCell<()>,
}

impl BrowserConnection {
    pub fn new(browser: Remote, is_tunnelled: bool, pages: &OpenPages) -> Self {
        Self { own_tabs: OwnTabs::of(&browser, pages), browser, is_tunnelled, left: OnceCell::new() }
    }

    pub fn has_left(&self) -> bool {
        self.left.initialized()
    }

    pub async fn leave(&self) {
        self.left.get_or_init(|| self.tidy_and_disconnect()).await;
    }

    async fn tidy_and_disconnect(&self) {
        let link = &self.browser.link;
        link.ended.set(Loss::PageClosed).ok();
        let tidy = async {
            match &self.own_tabs {
                Some(tabs) => tabs.close().await,
                None => drop(self.browser.sibling(link.context.clone()).run("close", json!({})).await),
            }
        };
        tokio::time::timeout(LEAVE_TIMEOUT, tidy).await.ok();
        if self.is_tunnelled {
            return link.connection.hang_up();
        }
        // Over CDP this only disconnects.
        tokio::time::timeout(LEAVE_TIMEOUT, self.browser.run("close", json!({}))).await.ok();
    }
}
