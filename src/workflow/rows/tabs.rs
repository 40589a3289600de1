//! Keeps what one row leaves in the browser out of the next row's way.

use serde_json::{Map, Value};

use crate::browser::DialogKind;
use crate::config::GateClass;
use crate::pipeline::PageCall;
use crate::policy::{Activity, Request};

pub struct Tabs {
    /// Where each row begins.
    pub home: PageCall,
    /// Those that no row opened.
    known: Vec<String>,
    /// Whether what is typed into the page is a row's own.
    has_run: bool,
}

impl Tabs {
    pub fn new(call: &PageCall) -> Self {
        let known = call.session().tabs().iter().map(|tab| tab.name.clone()).collect();
        Self { home: call.clone(), known, has_run: false }
    }

    /// Closes the tabs that the row's page opened, or a session would soon be full.
    pub async fn end_row(&mut self) {
        self.has_run = true;
        let home = self.home.tab();
        for tab in self.home.session().tabs() {
            if tab.opener == Some(home.page.id()) && !self.known.contains(&tab.name) {
                self.make("manage_tabs", "close", &tab.name).await;
            }
        }
    }

    /// The form of a row that failed may ask before it is left. Whether it did, and is out of the way.
    pub async fn leave_unsaved_page(&mut self) -> bool {
        let tab = self.home.tab();
        if tab.open_dialog().is_none_or(|dialog| dialog.kind != DialogKind::BeforeUnload) {
            return false;
        }
        let accepting = Request::new(Activity::Other, &tab.url()).with([GateClass::DialogAccept]);
        if !self.has_run || self.home.session().is_attached() || !self.home.would_ask(&accepting) {
            return self.make("handle_dialog", "accept", &tab.name).await;
        }
        // Nobody need be asked to give up a row's own typing. A new tab loses the session storage, so it comes second.
        if !self.make("manage_tabs", "open", &tab.name).await {
            return false;
        }
        self.home = self.home.current();
        self.make("manage_tabs", "close", &tab.name).await;
        true
    }

    /// Whether the call succeeded.
    async fn make(&self, tool: &str, action: &str, page: &str) -> bool {
        let arguments = [("action", action), ("page", page)].map(|(name, value)| (name.to_owned(), Value::from(value)));
        self.home.nested(tool, Map::from_iter(arguments)).await.is_ok()
    }
}
