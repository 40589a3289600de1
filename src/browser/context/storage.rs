//! Reads and changes a context's cookies and storage.

use serde_json::json;

use super::Context;
use crate::browser::wire::remote::PROMPT_ANSWER;
use crate::browser::wire::secrets;
use crate::browser::wire::storage::{Cookie, CookieFilter, StorageState};
use crate::error::Result;
use crate::policy::Permit;

impl Context {
    /// The cookies that would be sent to any of these URLs; all of them when there is none.
    pub async fn cookies(&self, urls: &[&str]) -> Result<Vec<Cookie>> {
        let state: StorageState = self.remote().call("cookies", json!({ "urls": urls }), PROMPT_ANSWER).await?;
        secrets::offer_state(&self.remote().link.vault, &state);
        Ok(state.cookies)
    }

    pub async fn add_cookies(&self, cookies: &[Cookie]) -> Result<()> {
        self.remote().require_own_profile("Setting cookies")?;
        secrets::offer_cookies(&self.remote().link.vault, cookies);
        self.remote().run("addCookies", json!({ "cookies": cookies })).await
    }

    pub async fn clear_cookies(&self, filter: &CookieFilter) -> Result<()> {
        self.remote().require_own_profile("Deleting cookies")?;
        self.remote().run("clearCookies", json!(filter)).await
    }

    /// Cookies, and the local storage of every origin that was visited.
    pub async fn storage_state(&self) -> Result<StorageState> {
        self.remote().require_own_profile("Saving every sign-in")?;
        let state = self.remote().call("storageState", json!({}), 2 * PROMPT_ANSWER).await?;
        secrets::offer_state(&self.remote().link.vault, &state);
        Ok(state)
    }

    /// With IndexedDB too, where some sign-ins live, if the browser can give it.
    pub async fn full_storage_state(&self) -> Result<StorageState> {
        self.remote().require_own_profile("Saving every sign-in")?;
        match self.remote().call("storageState", json!({ "indexedDB": true }), 2 * PROMPT_ANSWER).await {
            Ok(state) => Ok(state),
            Err(_) => self.storage_state().await,
        }
    }

    /// Adds a state's cookies, and replaces the storage of its origins. Other sites keep theirs.
    pub async fn merge_storage_state(&self, _: &Permit, state: &StorageState) -> Result<()> {
        // The driver can only replace the whole state, so a cookie that it would refuse must fail before that.
        self.add_cookies(&state.cookies).await?;
        if state.origins.is_empty() {
            return Ok(());
        }
        let mut merged = self.full_storage_state().await?;
        merged.origins.retain(|own| state.origins.iter().all(|new| new.origin != own.origin));
        merged.origins.extend_from_slice(&state.origins);
        let params = json!({ "storageState": merged });
        self.remote().call("setStorageState", params, 2 * PROMPT_ANSWER).await.map(|serde::de::IgnoredAny| ())
    }
}
