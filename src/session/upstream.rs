//! Connects a session to Playwright MCP's tools.

use std::sync::Arc;

use super::session::{Session, Upstream};
use crate::browser::{Point, UpstreamClient};
use crate::error::Result;

impl Session {
    pub async fn upstream(&self) -> Result<Arc<Upstream>> {
        let host = &self.host;
        let make = || async {
            let client = UpstreamClient::new(&host.browsers, &self.context, &host.settings.playwright_mcp_caps)?;
            let (isolated, wanted, logs) = Default::default();
            Result::<_>::Ok(Arc::new(Upstream {
                client,
                isolated,
                wanted,
                logs,
                pointer: Point { x: 0.0, y: 0.0 }.into(),
            }))
        };
        let upstream = self.upstream.get_or_try_init(make).await?.clone();
        upstream.client.connect(&host.bridges, &host.browsers, &self.context).await?;
        self.show_tabs();
        Ok(upstream)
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
