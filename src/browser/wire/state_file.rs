//! Reads a storage state from a file, as Playwright, Porthole or a person's editor saved it.

use std::path::Path;

use serde_json::Value;
use url::Url;

use super::records::{self, items};
use super::storage::StorageState;
use crate::error::{Code, Error, Reason, Result};
use crate::store::{plain_json, read_limited, text_of_file};

const MAX_FILE_BYTES: u64 = 64 << 20;
/// Of a saved login, whose `porthole_auth_state` says which it has.
const NEWEST_VERSION: u64 = 1;

impl StorageState {
    /// Also gives the file's other fields.
    pub(crate) fn read(path: &Path) -> Result<(Self, Value)> {
        Self::parse(&read_limited(path, MAX_FILE_BYTES)?).map_err(|why| {
            let message = format!("The file is not a saved login or a Playwright storage state: {why}.");
            Error::new(Code::ValidationFailed, message).because(Reason::FileFormat).hint("save_auth_state()")
        })
    }

    /// serde's own messages quote values, which here are secrets.
    pub(crate) fn parse(bytes: &[u8]) -> Result<(Self, Value), String> {
        let text = text_of_file(bytes).map_err(|why| why.trim_end_matches('.').to_owned())?;
        let mut whole: Value = serde_json::from_str(&plain_json(&text))
            .map_err(|why| format!("its JSON breaks at line {}", why.line()))?;
        if whole["porthole_auth_state"].as_u64().is_some_and(|version| version > NEWEST_VERSION) {
            return Err("a later version of Porthole wrote it".into());
        }
        if !whole["cookies"].is_array() && !whole["origins"].is_array() {
            return Err("it has neither `cookies` nor `origins`".into());
        }
        drop_nulls(&mut whole);
        for cookie in items(whole.get_mut("cookies")).filter(|cookie| cookie.is_object()) {
            drop_nulls(cookie);
            place_cookie(cookie);
        }
        for origin in items(whole.get_mut("origins")) {
            drop_nulls(origin);
            origin.get_mut("indexedDB").into_iter().for_each(records::for_pinned_driver);
            // That is how a browser says that it has no such item.
            let stored = origin.get_mut("localStorage").and_then(Value::as_array_mut);
            stored.into_iter().for_each(|stored| stored.retain(|item| item.get("value") != Some(&Value::Null)));
        }
        let mut state: Self = serde_path_to_error::deserialize(&whole).map_err(|why| {
            format!(
                "at `{}`, each cookie needs a name, value, domain and path, and each origin its `origin`",
                why.path()
            )
        })?;
        for (at, cookie) in state.cookies.iter_mut().enumerate() {
            let Some(given) = cookie.same_site.take() else { continue };
            let known = ["Strict", "Lax", "None"].into_iter().find(|it| it.eq_ignore_ascii_case(given.trim()));
            cookie.same_site =
                Some(known.ok_or(format!("`cookies[{at}].sameSite` is not Strict, Lax or None"))?.into());
        }
        for (at, storage) in state.origins.iter_mut().enumerate() {
            let url = Url::parse(storage.origin.trim()).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
            let url = url.ok_or(format!("`origins[{at}].origin` is not an http or https origin"))?;
            storage.origin = url.origin().ascii_serialization();
        }
        Ok((state, whole))
    }
}

/// Playwright's other languages write null for a field that is absent.
fn drop_nulls(object: &mut Value) {
    object.as_object_mut().into_iter().for_each(|fields| fields.retain(|_, value| !value.is_null()));
}

/// Playwright also takes a cookie that has a `url` in place of its domain and path.
fn place_cookie(cookie: &mut Value) {
    if let Some(url) =
        cookie["url"].as_str().and_then(|url| Url::parse(url).ok()).filter(|_| cookie["domain"].is_null())
    {
        cookie["domain"] = url.host_str().into();
        cookie["path"] = url.path()[..url.path().rfind('/').map_or(0, |slash| slash + 1)].into();
        cookie["secure"] = (url.scheme() == "https").into();
    }
}
