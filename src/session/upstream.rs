//! Connects a session to Playwright MCP's tools.

use std::sync::Arc;

use super::session::{Session, Upstream};
use super::tab::Tab;
use super::tab::owner::Owner;
use crate::browser::{Loss, Point, UpstreamClient};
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

    /// The agent's tabs that crashed, which upstream still lists.
    pub fn crashed_tabs(&self) -> Vec<Arc<Tab>> {
        let has_crashed =
            |tab: &&Arc<Tab>| tab.page.loss() == Some(Loss::RendererCrashed) && tab.owner() == Owner::Agent;
        self.tabs.lock().iter().filter(has_crashed).filter(|_| self.upstream.initialized()).cloned().collect()
    }

    pub fn crashed_current_tab(&self) -> Option<Arc<Tab>> {
        self.crashed_tabs().into_iter().find(|tab| self.is_current(tab))
    }

    /// As upstream does, a blank tab takes over from a current one that crashed. The call must not reach another page.
    pub async fn reset_crashed_tab(self: &Arc<Self>) -> Result<()> {
        let Some(crashed) = self.crashed_current_tab() else { return Ok(()) };
        let fresh = self.open_tab().await?;
        self.close_tab(&crashed).await?;
        self.upstream().await?.client.note_reset(&fresh.page).await
    }

    pub fn shares(&self, upstream: &Arc<Upstream>) -> bool {
        self.upstream.get().is_some_and(|own| Arc::ptr_eq(own, upstream))
    }

    /// Whether every dialog, an alert too, waits for `browser_handle_dialog`.
    pub(super) fn leaves_dialogs_open(&self) -> bool {
        self.upstream.initialized() && self.host.settings.allow_acting
    }
}
