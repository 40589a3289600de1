//! A context's cookies and local storage, in the shape of Playwright's storage state files.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::context::Context;
use super::page::Page;
use super::remote::PROMPT_ANSWER;
use super::secrets;
use crate::error::Result;
use crate::policy::Permit;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Cookie {
    pub name: String,
    pub value: String,
    pub domain: String,
    pub path: String,
    /// Seconds since 1970; absent or -1 for a session cookie.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub expires: Option<f64>,
    #[serde(default)]
    pub http_only: bool,
    #[serde(default)]
    pub secure: bool,
    /// `Strict`, `Lax` or `None`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub same_site: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub partition_key: Option<String>,
}

/// Selects the cookies that match every field that is set.
#[derive(Debug, Clone, Default, Serialize)]
pub struct CookieFilter {
    pub name: Option<String>,
    pub domain: Option<String>,
    pub path: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct NameValue {
    pub name: String,
    pub value: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct OriginStorage {
    pub origin: String,
    #[serde(default)]
    pub local_storage: Vec<NameValue>,
    #[serde(default, rename = "indexedDB", skip_serializing_if = "Option::is_none")]
    pub indexed_db: Option<Value>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct StorageState {
    pub cookies: Vec<Cookie>,
    pub origins: Vec<OriginStorage>,
}

impl Context {
    /// The cookies that would be sent to any of these URLs; all of them when there is none.
    pub async fn cookies(&self, urls: &[&str]) -> Result<Vec<Cookie>> {
        let state: StorageState = self.remote().call("cookies", json!({ "urls": urls }), PROMPT_ANSWER).await?;
        secrets::offer_state(&self.remote().link.vault, &state);
        Ok(state.cookies)
    }

    pub async fn add_cookies(&self, cookies: &[Cookie]) -> Result<()> {
        self.require_own_profile("Setting cookies")?;
        secrets::offer_cookies(&self.remote().link.vault, cookies);
        self.remote().run("addCookies", json!({ "cookies": cookies })).await
    }

    pub async fn clear_cookies(&self, filter: &CookieFilter) -> Result<()> {
        self.require_own_profile("Deleting cookies")?;
        self.remote().run("clearCookies", json!(filter)).await
    }

    /// Cookies, and the local storage of every origin that was visited.
    pub async fn storage_state(&self) -> Result<StorageState> {
        self.require_own_profile("Saving every sign-in")?;
        let state = self.remote().call("storageState", json!({}), 2 * PROMPT_ANSWER).await?;
        secrets::offer_state(&self.remote().link.vault, &state);
        Ok(state)
    }

    /// With IndexedDB too, where some sign-ins live, if the browser can give it.
    pub async fn full_storage_state(&self) -> Result<StorageState> {
        self.require_own_profile("Saving every sign-in")?;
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

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum StorageKind {
    #[default]
    Local,
    Session,
}

impl Page {
    pub async fn storage_items(&self, kind: StorageKind) -> Result<Vec<NameValue>> {
        #[derive(Deserialize)]
        struct Stored {
            items: Vec<NameValue>,
        }
        self.call(&self.remote, "webStorageItems", json!({ "kind": kind }), PROMPT_ANSWER)
            .await
            .map(|it: Stored| it.items)
    }

    pub async fn set_storage_item(&self, _: &Permit, kind: StorageKind, key: &str, value: &str) -> Result<()> {
        self.run("webStorageSetItem", json!({ "kind": kind, "name": key, "value": value })).await
    }

    /// One item, or without a key all of them.
    pub async fn remove_storage_items(&self, _: &Permit, kind: StorageKind, key: Option<&str>) -> Result<()> {
        let method = if key.is_some() { "webStorageRemoveItem" } else { "webStorageClear" };
        self.run(method, json!({ "kind": kind, "name": key })).await
    }
}
