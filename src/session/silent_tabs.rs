//! The person's tabs that are discarded, or that have not answered since we attached.

use std::sync::Arc;

use super::session::Session;
use super::tab::Tab;
use crate::browser::SilentTab;
use crate::error::Result;
use crate::policy::Permit;

impl Session {
    /// Each with its handle, which only `manage_tabs` takes.
    pub(crate) async fn silent_tabs(&self) -> Vec<(String, SilentTab)> {
        let mut tabs = self.context.silent_tabs().await;
        tabs.retain(|tab| tab.url.parse().is_ok_and(|url| !self.is_off_limits_address(&url)));
        let named = |tab: SilentTab| {
            self.host.vault.offer_text(&tab.url);
            let start: String = tab.target_id.chars().filter(char::is_ascii_alphanumeric).take(6).collect();
            (format!("z{}{}", start.to_lowercase(), self.handle_suffix), tab)
        };
        tabs.into_iter().map(named).collect()
    }

    pub(crate) async fn reload_discarded(&self, permit: &Permit, tab: &SilentTab) -> Result<Arc<Tab>> {
        Ok(self.adopt(self.context.reload_discarded(permit, tab).await?, None))
    }
}
