//! Reads and changes a context's cookies and storage.

use std::collections::BTreeSet;

use serde_json::json;
use url::Url;

use super::Context;
use crate::browser::wire::failure::Loss;
use crate::browser::wire::mode::ConnectionMode;
use crate::browser::wire::remote::PROMPT_ANSWER;
use crate::browser::wire::secrets;
use crate::browser::wire::storage::{Cookie, CookieFilter, StorageState};
use crate::error::{Code, Error, Result};
use crate::policy::{Permit, domain_of};

impl Context {
    /// The cookies that would be sent to any of these URLs; all of them when there is none.
    pub async fn cookies(&self, urls: &[&str]) -> Result<Vec<Cookie>> {
        let state: StorageState = self.remote().call("cookies", json!({ "urls": urls }), PROMPT_ANSWER).await?;
        let link = &self.remote().link;
        secrets::offer_state(&link.vault, &state);
        // A person's own sign-ins are not seen.
        if link.mode == ConnectionMode::Attached {
            link.sign_ins.lock().extend(state.domains_with_credentials());
        }
        Ok(state.cookies)
    }

    pub fn note_sign_in(&self, url: &Url) {
        self.remote().link.sign_ins.lock().extend(url.host_str().map(domain_of));
    }

    pub fn has_sign_in(&self, url: &Url) -> bool {
        url.host_str().is_some_and(|host| self.remote().link.sign_ins.lock().contains(&domain_of(host)))
    }

    /// For a context that stands in for another, and began with all of its cookies.
    pub fn take_sign_ins_of(&self, other: &Self) {
        *self.remote().link.sign_ins.lock() = other.sign_ins();
    }

    pub(super) fn sign_ins(&self) -> BTreeSet<String> {
        self.remote().link.sign_ins.lock().clone()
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

    /// Adds a state's cookies, items and records to those that are there. If any cannot be added, none is.
    pub async fn merge_storage_state(&self, _: &Permit, state: &StorageState) -> Result<()> {
        self.add_state(state).await
    }

    /// The browser takes all or none, and does not say which it minds. Each is tried under another name, already expired.
    async fn refused_cookies(&self, cookies: &[Cookie]) -> Vec<String> {
        let trial = async |cookie: Cookie| {
            let expired = Cookie { name: format!("{}-trial", cookie.name), expires: Some(1.0), ..cookie.clone() };
            self.add_cookies(&[expired]).await.err().map(|_| format!("{} of {}", cookie.name, cookie.domain))
        };
        futures::future::join_all(settable(cookies).into_iter().map(trial))
            .await
            .into_iter()
            .flatten()
            .take(10)
            .collect()
    }

    pub(in crate::browser) async fn add_state(&self, state: &StorageState) -> Result<()> {
        self.remote().require_own_profile("Loading a login")?;
        secrets::offer_state(&self.remote().link.vault, state);
        self.remote().link.sign_ins.lock().extend(state.domains());
        let refused = |what: &str, error: Error| match Loss::of(&error) {
            Some(_) => error,
            None => Error::new(
                Code::ValidationFailed,
                format!("The browser refuses the login's {what}, so nothing was loaded."),
            )
            .page_text(error.page_text.unwrap_or(error.message.into())),
        };
        let helper = if state.origins.is_empty() { None } else { Some(self.open_helper().await?) };
        let storages: Vec<_> = state.origins.iter().filter_map(|storage| Some((helper.as_ref()?, storage))).collect();
        for (helper, storage) in &storages {
            let trial = async { helper.at(&storage.origin).await?.add_to_stores(storage, true).await };
            trial.await.map_err(|error| refused("storage", error))?;
        }
        if let Err(error) = self.add_cookies(&settable(&state.cookies)).await {
            let names = self.refused_cookies(&state.cookies).await;
            let error = refused("cookies", error);
            return Err(if names.is_empty() {
                error
            } else {
                error.page_text(format!("refused: {}", names.join(", ")))
            });
        }
        for (helper, storage) in &storages {
            helper.at(&storage.origin).await?.add_to_stores(storage, false).await?;
            if self.remote().link.settings.profile.is_some() {
                self.remote().link.visited.lock().insert(storage.origin.clone());
            }
        }
        Ok(())
    }
}

/// Firefox reports a cookie without `SameSite` as `None`, which browsers take only for a secure one.
pub(super) fn settable(cookies: &[Cookie]) -> Vec<Cookie> {
    let same_site = |cookie: &Cookie| cookie.same_site.clone().filter(|it| it != "None" || cookie.secure);
    cookies.iter().map(|cookie| Cookie { same_site: same_site(cookie), ..cookie.clone() }).collect()
}
