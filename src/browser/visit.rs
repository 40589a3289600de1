//! Our stay in a browser that we did not launch. Leaving takes away the tabs that we opened, and nothing else.

use std::time::Duration;

use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::sync::OnceCell;

use super::failure::timed_out;
use super::lanes::Tie;
use super::page::{Page, PageId};
use super::remote::{PROMPT_ANSWER, Remote};
use super::translator::OpenPages;
use crate::error::Result;

const LEAVE_TIMEOUT: Duration = Duration::from_secs(2);
const NEW_PAGE_POLL: Duration = Duration::from_millis(10);

pub(super) struct Visit {
    browser: Remote,
    is_tunnelled: bool,
    pages: OpenPages,
    own: Mutex<Vec<Page>>,
    devtools: OnceCell<Remote>,
    left: OnceCell<()>,
}

impl Visit {
    pub fn new(browser: Remote, is_tunnelled: bool, pages: OpenPages) -> Self {
        Self { browser, is_tunnelled, pages, own: Mutex::default(), devtools: OnceCell::new(), left: OnceCell::new() }
    }

    /// The driver's own way to open a page would put it in front of the one that the person is looking at.
    pub async fn open_behind(&self) -> Result<Page> {
        let attach = async || -> Result<Remote> {
            let answer: Value = self.browser.call("newBrowserCDPSession", json!({}), PROMPT_ANSWER).await?;
            Ok(self.browser.sibling(answer["session"]["guid"].as_str().unwrap_or_default().into()))
        };
        let devtools = self.devtools.get_or_try_init(attach).await?;
        let earlier: Vec<PageId> = self.open_pages().iter().map(Page::id).collect();
        // A browser without a window, as on macOS, has nothing to open a tab behind.
        let params = json!({ "url": "about:blank", "background": !earlier.is_empty() });
        let created: Value =
            devtools.call("send", json!({ "method": "Target.createTarget", "params": params }), PROMPT_ANSWER).await?;
        let appears = async {
            loop {
                for page in self.open_pages().into_iter().filter(|page| !earlier.contains(&page.id())) {
                    if page.target().await.is_ok_and(|target| created["result"]["targetId"] == target) {
                        return page;
                    }
                }
                tokio::time::sleep(NEW_PAGE_POLL).await;
            }
        };
        let page = tokio::time::timeout(PROMPT_ANSWER, appears).await;
        page.inspect(|page| self.keep(page)).map_err(|_| timed_out("The new tab did not open", PROMPT_ANSWER))
    }

    /// Notes a page as one to close on leaving.
    pub fn keep(&self, page: &Page) {
        let mut own = self.own.lock();
        own.retain(|other| other.status.borrow().loss.is_none() && other.id() != page.id());
        own.push(page.clone());
    }

    pub fn has_left(&self) -> bool {
        self.left.initialized()
    }

    pub async fn leave(&self) {
        self.left.get_or_init(|| self.tidy_and_disconnect()).await;
    }

    async fn tidy_and_disconnect(&self) {
        let link = &self.browser.link;
        link.ended.set(super::Loss::PageClosed).ok();
        let mut own = std::mem::take(&mut *self.own.lock());
        own.retain(|page| page.status.borrow().loss.is_none());
        if own.len() == self.open_pages().len() {
            // A browser exits with its last tab.
            own.pop();
        }
        let tidy = async {
            match link.tie {
                Tie::Attached => drop(futures::future::join_all(own.iter().map(Page::close)).await),
                _ => drop(self.browser.sibling(link.context.clone()).run("close", json!({})).await),
            }
        };
        tokio::time::timeout(LEAVE_TIMEOUT, tidy).await.ok();
        if self.is_tunnelled {
            return link.connection.hang_up();
        }
        // Over CDP this only disconnects.
        tokio::time::timeout(LEAVE_TIMEOUT, self.browser.run("close", json!({}))).await.ok();
    }

    fn open_pages(&self) -> Vec<Page> {
        self.pages.lock().values().cloned().collect()
    }
}
