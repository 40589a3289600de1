//! A page's local and session storage.

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::Page;
use crate::browser::wire::remote::PROMPT_ANSWER;
use crate::browser::wire::storage::NameValue;
use crate::error::Result;
use crate::policy::Permit;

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
