//! A context's cookies and local storage, in the shape of Playwright's storage state files.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::policy::{domain_of, is_credential_name};

/// Ends the partition key of a cookie that a site set in its own frame, inside a frame of another site.
const THROUGH_ANOTHER_SITE: &str = "#cross-site";

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", remote = "Self")]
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

/// A cookie as it is written. Chromium's partitions also go by whether another site stands above the frame.
#[derive(Serialize, Deserialize)]
struct Written {
    #[serde(flatten, with = "Cookie")]
    cookie: Cookie,
    #[serde(default, rename = "_crHasCrossSiteAncestor", skip_serializing_if = "Option::is_none")]
    has_cross_site_ancestor: Option<bool>,
}

impl Cookie {
    /// `None` unless it is partitioned.
    fn is_of_top_site(&self) -> Option<bool> {
        let top = url::Url::parse(self.partition_key.as_deref()?).ok()?;
        Some(format!(".{}", self.domain).ends_with(&format!(".{}", top.host_str()?)))
    }
}

impl Serialize for Cookie {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let marked = self.partition_key.as_deref().and_then(|key| key.strip_suffix(THROUGH_ANOTHER_SITE));
        let has_cross_site_ancestor = self.is_of_top_site().map(|is_own| !is_own || marked.is_some());
        let cookie = Self { partition_key: marked.map(str::to_owned).or(self.partition_key.clone()), ..self.clone() };
        Written { cookie, has_cross_site_ancestor }.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Cookie {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let Written { mut cookie, has_cross_site_ancestor } = Written::deserialize(deserializer)?;
        if has_cross_site_ancestor == Some(true) && cookie.is_of_top_site() == Some(true) {
            cookie.partition_key.iter_mut().for_each(|key| key.push_str(THROUGH_ANOTHER_SITE));
        }
        Ok(cookie)
    }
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
    /// The origin private file system. It is loaded, and never saved.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub opfs: Vec<PrivateFile>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct PrivateFile {
    pub path: String,
    /// `file` or `directory`.
    #[serde(rename = "type")]
    kind: String,
    #[serde(default)]
    pub base64: String,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct StorageState {
    pub cookies: Vec<Cookie>,
    pub origins: Vec<OriginStorage>,
}

impl StorageState {
    /// The registrable domains that it holds anything of.
    pub(in crate::browser) fn domains(&self) -> Vec<String> {
        self.domains_with(|_| true)
    }

    /// For a state that does not say where its person signed in.
    pub(in crate::browser) fn domains_with_credentials(&self) -> Vec<String> {
        self.domains_with(is_credential_name)
    }

    fn domains_with(&self, counts: impl Fn(&str) -> bool) -> Vec<String> {
        let cookies = self.cookies.iter().filter(|it| counts(&it.name)).map(|cookie| domain_of(&cookie.domain));
        let origins = self.origins.iter().filter(|it| {
            (it.indexed_db.is_some() || !it.opfs.is_empty()) && counts("")
                || it.local_storage.iter().any(|item| counts(&item.name))
        });
        cookies.chain(origins.filter_map(|it| Some(domain_of(url::Url::parse(&it.origin).ok()?.host_str()?)))).collect()
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_partitioned_cookie_keeps_both_halves_of_its_key() {
        for (domain, crosses) in [("widget.example", true), (".shop.example", false), ("a.shop.example", true)] {
            let written = json!({ "name": "a", "value": "1", "domain": domain, "path": "/", "httpOnly": false,
                "secure": true, "partitionKey": "https://shop.example", "_crHasCrossSiteAncestor": crosses });
            assert_eq!(json!(serde_json::from_value::<Cookie>(written.clone()).unwrap()), written);
        }
    }
}
