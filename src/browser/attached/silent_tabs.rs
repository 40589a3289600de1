//! The person's tabs that did not answer as we attached. Each becomes a page by itself once it does.

use serde::Deserialize;
use serde_json::json;

use super::own_tabs::OwnTabs;
use crate::browser::page::Page;
use crate::browser::wire::engine::Engine;
use crate::error::Result;

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct SilentTab {
    pub target_id: String,
    pub url: String,
    pub title: String,
    /// The browser has unloaded it, or it has crashed. Otherwise it shows a dialog or is suspended.
    pub is_discarded: bool,
}

impl OwnTabs {
    pub async fn silent_tabs(&self) -> Result<Vec<SilentTab>> {
        if self.engine() != Engine::Chromium {
            return Ok(Vec::new());
        }
        let answer = self.ask_browser("Porthole.silentTabs", json!({})).await?;
        let mut tabs = Vec::<SilentTab>::deserialize(&answer["tabs"]).unwrap_or_default();
        tabs.iter_mut().for_each(|tab| tab.title = super::instrumentation::without_invisible(&tab.title));
        Ok(tabs)
    }

    pub async fn reload(&self, tab: &SilentTab) -> Result<Page> {
        let earlier = self.page_ids();
        self.ask_browser("Porthole.reloadTab", json!({ "targetId": tab.target_id })).await?;
        self.page_of_target(&tab.target_id, &earlier).await
    }
}
