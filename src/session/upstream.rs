//! What a session keeps between calls of Playwright MCP's tools.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;

use super::{Owner, Session, Tab};
use crate::browser::{Point, UpstreamClient};
use crate::error::Result;

/// A session shares it with those that `browser_tabs` opened from it as isolated contexts.
pub struct Upstream {
    pub desk: UpstreamClient,
    pub isolated: Mutex<HashMap<String, Weak<Session>>>,
    /// Where a call asked for a file that upstream has yet to write.
    pub wanted: Mutex<HashMap<PathBuf, String>>,
    /// The copy of each log that upstream still appends to.
    pub logs: Mutex<HashMap<PathBuf, PathBuf>>,
    pub pointer: Mutex<Point>,
}

impl Session {
    pub async fn upstream(&self) -> Result<Arc<Upstream>> {
        let host = &self.host;
        let make = || async {
            let desk = UpstreamClient::new(&host.browsers, &self.context, &host.settings.playwright_mcp_caps)?;
            let (isolated, wanted, logs) = Default::default();
            Result::<_>::Ok(Arc::new(Upstream {
                desk,
                isolated,
                wanted,
                logs,
                pointer: Point { x: 0.0, y: 0.0 }.into(),
            }))
        };
        let upstream = self.upstream.get_or_try_init(make).await?.clone();
        upstream.desk.connect(&host.bridges, &host.browsers, &self.context).await?;
        self.show_tabs();
        Ok(upstream)
    }

    /// Makes a tab that upstream opened the agent's own.
    pub async fn claim(self: &Arc<Self>, tab: &Arc<Tab>) -> Result<()> {
        if self.is_attached() {
            self.hold(tab, Owner::Agent).await?;
            self.show_tabs();
        }
        Ok(())
    }

    fn show_tabs(&self) {
        if let Some(upstream) = self.upstream.get().filter(|_| self.is_attached()) {
            let (seen, own): (Vec<_>, Vec<_>) = self.tabs().into_iter().partition(|tab| tab.owner() == Owner::Person);
            let pages = |tabs: Vec<Arc<Tab>>| tabs.iter().map(|tab| tab.page.clone()).collect::<Vec<_>>();
            upstream.desk.keep_to(&pages(own), &pages(seen));
        }
    }

    /// Makes a new session one of upstream's isolated contexts.
    pub fn join(self: &Arc<Self>, upstream: &Arc<Upstream>, name: &str) {
        self.upstream.set(upstream.clone()).ok();
        upstream.isolated.lock().insert(name.to_owned(), Arc::downgrade(self));
    }

    pub fn shares(&self, upstream: &Arc<Upstream>) -> bool {
        self.upstream.get().is_some_and(|own| Arc::ptr_eq(own, upstream))
    }

    /// Whether every dialog, an alert too, waits for `browser_handle_dialog`.
    pub(super) fn leaves_dialogs_open(&self) -> bool {
        self.upstream.initialized() && self.host.settings.allow_acting
    }
}
