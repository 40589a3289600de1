//! The vault of secret values, and the redactor that all text passes on its way out.

mod credentials;
mod escapes;
mod matcher;
mod named;
mod page_text;
#[cfg(test)]
mod tests;
mod traffic;

use std::{borrow::Cow, collections::HashMap, sync::Arc, time::SystemTime};

use parking_lot::Mutex;
use secrecy::{ExposeSecret, SecretString};
use serde_json::Value;

use self::matcher::Matcher;
pub(crate) use self::named::{http_login, name_of_secret};
pub use self::{named::named_secret, page_text::PageText};
use crate::config::{OneTimeCode, Settings};
pub use credentials::is_credential_name;

/// What stands in a secret's place.
pub const MASK: &str = "[redacted]";

const MOST_VALUES_PER_SHELF: usize = 1024;
const MOST_BYTES_PER_SHELF: usize = 512 * 1024;
/// A longer value is kept in pieces of this size.
const LONGEST_VALUE: usize = 16 * 1024;

/// Shared by all sessions. When a shelf is full, the value that was offered longest ago leaves it.
#[derive(Default)]
pub struct Vault(Mutex<Contents>);

/// Values are shelved by where they came from, so that a page that floods its storage cannot push out a password.
#[derive(Clone, Copy)]
enum Source {
    Launch,
    Known,
    Network,
    /// Addresses, bodies and the console.
    Traffic,
    Storage,
    Records,
    /// What only looks like a credential.
    Guesses,
}

#[derive(Default)]
struct Contents {
    shelves: [Shelf; 7],
    clock: u64,
    /// Built on first use after a change.
    matcher: Option<Arc<Matcher>>,
}

#[derive(Default)]
struct Shelf {
    last_offered: HashMap<String, u64>,
    bytes: usize,
}

impl Vault {
    /// Starts with the secrets among the settings.
    pub fn new(settings: &Settings) -> Self {
        let proxies = [&settings.proxy.http, &settings.proxy.https].into_iter().flatten();
        let passwords = proxies.filter_map(|proxy| proxy.login.as_ref()).map(|(_, password)| password);
        let secrets = settings.secrets.iter().map(|secret| &secret.value).chain(&settings.http_token).chain(passwords);
        let mut values: Vec<_> = secrets.map(|secret| secret.expose_secret().trim().to_owned()).collect();
        for url in [&settings.connect, &settings.driver_url].into_iter().flatten() {
            values.extend(url.password().map(str::to_owned));
            values.extend(url.query_pairs().flat_map(|(name, value)| credentials::in_storage(&name, &value)));
        }
        let vault = Self::default();
        // A field may cut a named secret short, and a page may log it as it grows. Longer parts match by their head.
        for secret in &settings.secrets {
            let value = secret.value.expose_secret().trim();
            if let Some(Ok(OneTimeCode { seed, .. })) = OneTimeCode::parse(value) {
                values.extend([seed.to_uppercase(), seed.to_lowercase(), seed]);
                continue;
            }
            let parts = value.char_indices().take(matcher::HEAD).map(|(at, _)| value[..at].to_owned());
            // The "Password" of "Password1" would blank every label of that name.
            values.extend(parts.filter(|part| part.contains(|c: char| !c.is_alphabetic() && c != ' ')));
        }
        vault.keep(Source::Launch, values);
        vault
    }

    /// For a value that is known to be secret, such as the content of a password or card field.
    pub fn insert(&self, secret: &str) {
        let mut values = vec![secret.trim().to_owned()];
        // Sites print a card number with and without its gaps.
        let digits = secret.replace([' ', '-'], "");
        if (13..=19).contains(&digits.len()) && digits.bytes().all(|b| b.is_ascii_digit()) {
            let groups: Vec<_> = digits.as_bytes().chunks(4).map(String::from_utf8_lossy).collect();
            values.extend([groups.join(" "), groups.join("-"), digits.clone()]);
        }
        self.keep(Source::Known, values);
    }

    /// What a named secret types at this time: itself, or the code that it stands for and the seconds that are left of it.
    pub(crate) fn text_of(&self, secret: &SecretString, now: SystemTime) -> (String, Option<u64>) {
        let Some(Ok(source)) = OneTimeCode::parse(secret.expose_secret()) else {
            return (secret.expose_secret().to_owned(), None);
        };
        let (code, left) = source.at(now.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default().as_secs());
        let (head, tail) = code.split_at(code.len() / 2);
        let apart = code.chars().map(String::from).collect::<Vec<_>>().join(" ");
        self.keep(Source::Known, vec![format!("{head} {tail}"), format!("{head}-{tail}"), apart, code.clone()]);
        (code, Some(left))
    }

    pub fn offer_cookie(&self, name: &str, value: &str, http_only: bool) {
        self.keep(Source::Network, credentials::in_cookie(name, value, http_only));
    }

    /// For local storage, session storage and the like. JSON values are searched to their leaves.
    pub fn offer_storage(&self, key: &str, value: &str) {
        let credentials::Stored { credentials, guesses } = credentials::sort_stored(key, value);
        self.keep(Source::Storage, credentials);
        self.keep(Source::Guesses, guesses);
    }

    /// For one field of a database's record, which is no secret by its look alone.
    pub fn offer_record(&self, field: &str, value: &str) {
        self.keep(Source::Records, credentials::sort_stored(field, value).credentials);
    }

    /// For any request or response header, `Cookie` and `Set-Cookie` included.
    pub fn offer_header(&self, name: &str, value: &str) {
        self.keep(Source::Network, credentials::in_header(name, value));
    }

    /// For any text that may hold addresses with a password in them.
    pub fn offer_urls(&self, text: &str) {
        self.keep(Source::Traffic, credentials::in_urls(text));
    }

    /// For an address that was opened or asked for, a body, or a line of the console.
    pub fn offer_text(&self, text: &str) {
        self.keep(Source::Traffic, [credentials::in_urls(text), credentials::in_text(text)].concat());
    }

    fn keep(&self, source: Source, values: Vec<String>) {
        let mut contents = self.0.lock();
        for value in values.iter().filter(|value| !credentials::is_short_or_ordinary(value)) {
            let mut rest = value.as_str();
            while !rest.is_empty() {
                // The last piece is never a stub that would match ordinary text.
                let cut =
                    if rest.len() < 2 * LONGEST_VALUE { rest.len() } else { boundary_before(rest, LONGEST_VALUE) };
                contents.clock += 1;
                let now = contents.clock;
                if contents.shelves[source as usize].put(&rest[..cut], now) {
                    contents.matcher = None;
                }
                rest = &rest[cut..];
            }
        }
    }

    /// Masks every vaulted value, also when it is URL-, JSON-, HTML- or base64-encoded, or cut short.
    pub fn redact<'t>(&self, text: &'t str) -> Cow<'t, str> {
        self.matcher().mask(text)
    }

    /// For the texts of a page in their order, where markup may split a secret.
    pub fn redact_pieces(&self, pieces: &mut [String]) {
        self.matcher().mask_pieces(pieces);
    }

    /// Redacts every string and key in place, so that the result is still JSON.
    pub fn redact_json(&self, value: &mut Value) {
        match value {
            Value::String(text) => *text = self.redact(text).into_owned(),
            Value::Number(number) if self.redact(&number.to_string()).contains(MASK) => *value = MASK.into(),
            Value::Array(items) => items.iter_mut().for_each(|item| self.redact_json(item)),
            Value::Object(object) => {
                object.values_mut().for_each(|item| self.redact_json(item));
                *object = std::mem::take(object)
                    .into_iter()
                    .map(|(key, item)| (self.redact(&key).into_owned(), item))
                    .collect();
            }
            _ => {}
        }
    }

    fn matcher(&self) -> Arc<Matcher> {
        let Contents { shelves, matcher, .. } = &mut *self.0.lock();
        let values = shelves.iter().flat_map(|shelf| shelf.last_offered.keys().map(String::as_str));
        matcher.get_or_insert_with(|| Arc::new(Matcher::new(values))).clone()
    }
}

impl Shelf {
    /// Returns whether the value is new.
    fn put(&mut self, value: &str, now: u64) -> bool {
        if let Some(last) = self.last_offered.get_mut(value) {
            *last = now;
            return false;
        }
        self.last_offered.insert(value.to_owned(), now);
        self.bytes += value.len();
        if self.last_offered.len() > MOST_VALUES_PER_SHELF || self.bytes > MOST_BYTES_PER_SHELF {
            // The oldest quarter goes at once, which keeps a flood cheap.
            let mut times: Vec<_> = self.last_offered.values().copied().collect();
            let quarter = times.len() / 4;
            let oldest_kept = *times.select_nth_unstable(quarter).1;
            self.last_offered.retain(|_, last| *last >= oldest_kept);
            self.bytes = self.last_offered.keys().map(String::len).sum();
        }
        true
    }
}

impl std::fmt::Debug for Vault {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Vault").finish_non_exhaustive()
    }
}

fn boundary_before(text: &str, index: usize) -> usize {
    (0..=index).rev().find(|at| text.is_char_boundary(*at)).unwrap_or(0)
}
