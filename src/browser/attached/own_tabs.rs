//! The tabs that we opened in the person's browser. Leaving closes these, and no others.

use std::time::Duration;

use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::sync::OnceCell;

use crate::browser::page::{OpenPages, Page, PageId};
use crate::browser::wire::engine::Engine;
use crate::browser::wire::failure::timed_out;
use crate::browser::wire::remote::{PROMPT_ANSWER, Remote};
use crate::error::Result;

const NEW_PAGE_POLL: Duration = Duration::from_millis(10);

pub(in crate::browser) struct OwnTabs {
    browser: Remote,
    pages: OpenPages,
    own: Mutex<Vec<Page>>,
    devtools: OnceCell<Remote>,
}

impl OwnTabs {
    /// `None` in a profile of our own, where every tab is ours.
    pub fn of(browser: &Remote, pages: &OpenPages) -> Option<Self> {
        let (browser, pages) = (browser.clone(), pages.clone());
        (!browser.owns_profile()).then(|| Self { browser, pages, own: Mutex::default(), devtools: OnceCell::new() })
    }

    pub fn engine(&self) -> Engine {
        self.browser.link.engine
    }

    /// The driver's own way to open a page in Chromium would put it in front of the one that the person is looking at.
    pub async fn open_behind(&self) -> Result<Page> {
        let earlier = self.page_ids();
        // A browser without a window, as on macOS, has nothing to open a tab behind.
        let params = json!({ "url": "about:blank", "background": !earlier.is_empty() });
        let created = self.ask_browser("Target.createTarget", params).await?;
        let page = self.page_of_target(created["targetId"].as_str().unwrap_or_default(), &earlier).await;
        page.inspect(|page| self.keep(page))
    }

    pub(super) async fn ask_browser(&self, method: &str, params: Value) -> Result<Value> {
        let attach = async || -> Result<Remote> {
            let answer: Value = self.browser.call("newBrowserCDPSession", json!({}), PROMPT_ANSWER).await?;
            Ok(self.browser.sibling(answer["session"]["guid"].as_str().unwrap_or_default().into()))
        };
        let devtools = self.devtools.get_or_try_init(attach).await?;
        let mut answer: Value =
            devtools.call("send", json!({ "method": method, "params": params }), PROMPT_ANSWER).await?;
        Ok(answer["result"].take())
    }

    /// Waits for a page that is not among the `earlier` ones.
    pub(super) async fn page_of_target(&self, wanted: &str, earlier: &[PageId]) -> Result<Page> {
        let appears = async {
            loop {
                for page in self.open_pages().into_iter().filter(|page| !earlier.contains(&page.id())) {
                    if page.target().await.is_ok_and(|target| target == wanted) {
                        return page;
                    }
                }
                tokio::time::sleep(NEW_PAGE_POLL).await;
            }
        };
        tokio::time::timeout(PROMPT_ANSWER, appears).await.map_err(|_| timed_out("The tab did not open", PROMPT_ANSWER))
    }

    pub(super) fn page_ids(&self) -> Vec<PageId> {
        self.open_pages().iter().map(Page::id).collect()
    }

    /// Notes a page as one to close on leaving.
    pub fn keep(&self, page: &Page) {
        let mut own = self.own.lock();
        own.retain(|other| other.status.borrow().loss.is_none() && other.id() != page.id());
        own.push(page.clone());
    }

    pub async fn close(&self) {
        let mut own = std::mem::take(&mut *self.own.lock());
        own.retain(|page| page.status.borrow().loss.is_none());
        // The extension shows only some tabs, and itself sees to it that one is left.
        let sees_all = !self.browser.link.settings.extension;
        if sees_all && own.len() == self.open_pages().len() && self.silent_tabs().await.unwrap_or_default().is_empty() {
            // A browser exits with its last tab.
            own.pop();
        }
        futures::future::join_all(own.iter().map(Page::close)).await;
    }

    fn open_pages(&self) -> Vec<Page> {
        self.pages.lock().values().cloned().collect()
    }
}
