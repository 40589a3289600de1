//! Feeds the vault from the wire's own task, so that a secret is in it before any later reply or event is seen.

use base64::prelude::{BASE64_STANDARD, Engine as _};
use serde::Deserialize;

use super::headers::Headers;
use super::storage::{Cookie, StorageState};
use crate::driver::repair_surrogates;
use crate::policy::Vault;

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Place {
    Cookie,
    Storage,
    /// A part of a database's record.
    Record,
    Field,
}

/// A page can forge such a line, and gains nothing that storing the value would not give it.
/// Returns whether a password, a code or a card was among the values.
pub(in crate::browser) fn offer_kept(vault: &Vault, report: &str) -> bool {
    let mut json = report.as_bytes().to_vec();
    repair_surrogates(&mut json);
    let kept = serde_json::from_slice::<Vec<(Place, String, String)>>(&json).unwrap_or_default();
    let has_field = kept.iter().any(|(place, ..)| matches!(place, Place::Field));
    for (place, name, value) in kept {
        match place {
            Place::Cookie => vault.offer_header("set-cookie", &value),
            Place::Storage => vault.offer_storage(&name, &value),
            Place::Record => vault.offer_record(&name, &value),
            Place::Field => vault.insert(&value),
        }
    }
    has_field
}

pub(in crate::browser) fn offer_headers(vault: &Vault, headers: &Headers) {
    headers.iter().for_each(|(name, value)| vault.offer_header(name, value));
}

pub(in crate::browser) fn offer_cookies(vault: &Vault, cookies: &[Cookie]) {
    cookies.iter().for_each(|cookie| vault.offer_cookie(&cookie.name, &cookie.value, cookie.http_only));
}

pub fn offer_state(vault: &Vault, state: &StorageState) {
    offer_cookies(vault, &state.cookies);
    for origin in &state.origins {
        origin.local_storage.iter().for_each(|item| vault.offer_storage(&item.name, &item.value));
        origin.indexed_db.iter().for_each(|databases| vault.offer_storage("", &databases.to_string()));
        for file in &origin.opfs {
            let text = BASE64_STANDARD.decode(&file.base64).ok().and_then(|bytes| String::from_utf8(bytes).ok());
            text.iter().for_each(|text| vault.offer_storage(&file.path, text.trim()));
        }
    }
}
