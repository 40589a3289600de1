//! Judges which values in cookies, storage and headers are credentials: by their name, or else by their shape.

use std::collections::HashMap;
use std::sync::LazyLock;

use base64::{Engine, engine::general_purpose::STANDARD};
use percent_encoding::percent_decode_str;
use regex::Regex;
use serde_json::Value;

use crate::policy::names::{holds_any, listed, words};

const SHORTEST_SECRET: usize = 6;
const SHORTEST_BY_NAME: usize = 8;
const SHORTEST_BY_SHAPE: usize = 16;
const DEEPEST_NESTING: usize = 12;
/// More values under one name are a column of cached records, and not a person's own credentials.
const LONGEST_OWN_LIST: usize = 8;
const MOST_LOOSE_PARTS: usize = 4;
/// A column of these is masked all the same.
const PLAIN_STEMS: &str = "token secret passw apikey api_key jwt";

const CREDENTIAL_STEMS: &str = "sess token jwt csrf xsrf secret passw passphrase credential apikey accesskey privatekey \
    bearer remember login loggedin authoriz authoris authent oauth cookie";
const FALSE_FRIENDS: &str = "assess possess obsess secretar";
const CREDENTIAL_WORDS: &str = "auth sid ssid sso otp pwd pass ticket aspxauth";
/// A name that ends in one of these describes a credential and does not hold one: `token_type`, `auth_provider`.
const DESCRIPTIONS: &str = "type provider name username user email status time timestamp expires expiry expiration at in count \
    locale lang language theme url uri path method mode scope scopes role label title message text version consent domain \
    authenticate credentials hint page view";
/// Identifiers and digests look random, and pages need them in links.
const IDENTIFIERS: &str = "id ids uuid guid hash sha etag slug sku version commit checksum image src href url cursor \
    order invoice ref reference";
const ORDINARY_WORDS: &str = "password secret redacted undefined default enabled disabled anonymous authenticated unauthenticated \
    accepted rejected declined dismissed required optional unknown deleted expired active inactive pending success \
    loggedin loggedout logged_in logged_out logged-in logged-out signed_in signed_out standard necessary bearer";

static PLAIN_DATA: LazyLock<Regex> = LazyLock::new(|| {
    let shapes = [
        r"1[0-9]{9}([0-9]{3})?(\.[0-9]+)?",              // a Unix time
        r"[0-9]{4}-[0-9]{2}-[0-9]{2}([T ][0-9:.+Z-]+)?", // a date
        r"[a-z]{2,3}([-_][A-Z][a-z]{3})?[-_][A-Z]{2}",   // a locale
        r"[A-Z][a-z]+/[A-Z][a-z]+(_[A-Z][a-z]+)*",       // a time zone
        r"[a-zA-Z0-9._+-]+@[a-z0-9.-]+\.[a-z]{2,}",      // an address
        r"https?://[^ ]+|/[a-z0-9/_.-]*",                // a link
    ];
    Regex::new(&format!("^({})$", shapes.join("|"))).expect("a valid pattern")
});

/// Never vaulted, whoever offers it: masking it would ruin pages, and so give it away.
pub(super) fn is_short_or_ordinary(value: &str) -> bool {
    value.chars().nth(SHORTEST_SECRET - 1).is_none()
        || value.len() < 16 && listed(ORDINARY_WORDS, &value.to_lowercase())
}

pub fn is_credential_name(name: &str) -> bool {
    let words = words(name);
    let describes = words.len() > 1 && words.last().is_some_and(|last| listed(DESCRIPTIONS, last));
    let joined: String = words.iter().filter(|word| !holds_any(FALSE_FRIENDS, word)).map(String::as_str).collect();
    !describes
        && (holds_any(CREDENTIAL_STEMS, &joined)
            || words.last().is_some_and(|last| last.ends_with("sid"))
            || words.iter().any(|word| listed(CREDENTIAL_WORDS, word)))
}

pub(super) fn in_cookie(name: &str, value: &str, http_only: bool) -> Vec<String> {
    let value = value.trim().trim_matches('"');
    let decoded = percent_decode_str(value).decode_utf8_lossy();
    // The server hides a cookie from scripts for a reason; but a plain word there is still a preference.
    let guarded = http_only && (value.len() >= SHORTEST_BY_SHAPE || value.contains(|c: char| c.is_ascii_digit()));
    let mut search = Search { identifiers_count: true, ..Search::default() };
    search.text(name, is_credential_name(name) || guarded, &decoded, 0);
    let undecoded = (!search.found.is_empty() && decoded.contains('\u{fffd}')).then(|| value.to_owned());
    search.found.into_iter().flat_map(|found| found.values).chain(undecoded).collect()
}

/// What a stored value holds.
#[derive(Default)]
pub(super) struct Stored {
    pub credentials: Vec<String>,
    /// These only look like credentials, or come by the hundred.
    pub guesses: Vec<String>,
}

/// A cache is full of codes that look random, and pages need them shown.
pub(super) fn sort_stored(key: &str, value: &str) -> Stored {
    let mut search = Search::default();
    search.text(key, is_credential_name(key), value, 0);
    let mut counts = HashMap::<String, usize>::new();
    search.found.iter().for_each(|found| *counts.entry(found.name.clone()).or_default() += 1);
    let is_loose_part = |found: &&Found| found.is_part && !found.is_sure && !found.is_in_list;
    let is_record = key.contains(|c: char| c.is_ascii_digit())
        || search.found.iter().filter(is_loose_part).count() > MOST_LOOSE_PARTS;
    let mut stored = Stored::default();
    for Found { name, values, is_sure, is_part, is_in_list } in search.found {
        let is_column = counts[&name] > LONGEST_OWN_LIST;
        if is_sure && !is_column {
            stored.credentials.extend(values);
        } else if !is_part
            || is_sure && holds_any(PLAIN_STEMS, &name.to_lowercase())
            || !(is_column || is_in_list || is_record)
        {
            stored.guesses.extend(values);
        }
    }
    stored
}

pub(super) fn in_storage(key: &str, value: &str) -> Vec<String> {
    let Stored { credentials, guesses } = sort_stored(key, value);
    [credentials, guesses].concat()
}

pub(super) fn in_header(name: &str, value: &str) -> Vec<String> {
    let cookie = |pair: &str, http_only| {
        pair.split_once('=').map(|(name, value)| in_cookie(name.trim(), value, http_only)).unwrap_or_default()
    };
    match name.to_ascii_lowercase().as_str() {
        "cookie" => value.split(';').flat_map(|pair| cookie(pair, false)).collect(),
        "set-cookie" => value
            .lines()
            .flat_map(|line| {
                cookie(line.split(';').next().unwrap_or(line), line.to_ascii_lowercase().contains("httponly"))
            })
            .collect(),
        "authorization" | "proxy-authorization" => {
            let (scheme, token) = value.trim().split_once(' ').unwrap_or(("", value));
            let login = STANDARD.decode(token.trim()).ok().filter(|_| scheme.eq_ignore_ascii_case("basic"));
            let password = login.and_then(|login| Some(String::from_utf8(login).ok()?.split_once(':')?.1.to_owned()));
            password.into_iter().chain([token.trim().to_owned()]).collect()
        }
        name if is_credential_name(name) && !name.starts_with("access-control-") => in_storage(name, value),
        _ => Vec::new(),
    }
}

pub(super) fn in_urls(text: &str) -> Vec<String> {
    static LOGIN: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"://([^\s/?#:@"]*)(?::([^\s/?#"]*))?@"#).expect("a valid pattern"));
    let decoded = |part: regex::Match| percent_decode_str(part.as_str()).decode_utf8_lossy().into_owned();
    // Some services take a token in the user's place.
    let secrets = |login: regex::Captures| in_storage("", &login[1]).into_iter().chain(login.get(2).map(decoded));
    if text.contains('@') { LOGIN.captures_iter(text).flat_map(secrets).collect() } else { Vec::new() }
}

/// Values that an address or a line of a log gives under the very name of a credential. Looser names would take in
/// the tokens by which listings are paged.
pub(super) fn in_text(text: &str) -> Vec<String> {
    static NAMED: LazyLock<Regex> = LazyLock::new(|| {
        let name = r"(?:access|refresh|id|auth|api|session|bearer|private)[-_]?token|(?:api|access|secret)[-_]?key|(?:client[-_]?)?secret|password|passwd|jwt|session[-_]?id|_?token";
        let against_forgery = r"_?[cx]srf(?:[-_]?token|middlewaretoken)?|authenticity_token|sesskey";
        let pair =
            format!(r#"(?i-u)(?:^|[?&#\s{{,;"'])(?:{name}|{against_forgery})["']?(?:=|: ?)["']?([\w.~+/%=-]{{8,}})"#);
        Regex::new(&pair).expect("a valid pattern")
    });
    let values = NAMED.captures_iter(text).map(|pair| percent_decode_str(&pair[1]).decode_utf8_lossy().into_owned());
    let is_word = |value: &str| value.len() < SHORTEST_BY_SHAPE && value.bytes().all(|byte| byte.is_ascii_alphabetic());
    values.filter(|value| !is_word(value) && !PLAIN_DATA.is_match(value)).take(20).collect()
}

struct Found {
    name: String,
    values: Vec<String>,
    /// Its name says so, or it is a JWT.
    is_sure: bool,
    /// It is inside the value that was stored.
    is_part: bool,
    is_in_list: bool,
}

#[derive(Default)]
struct Search {
    found: Vec<Found>,
    lists_entered: usize,
    objects_entered: usize,
    /// A random identifier in a cookie may well be a session; in storage it is mostly the key of some record.
    identifiers_count: bool,
}

impl Search {
    fn text(&mut self, name: &str, named: bool, value: &str, depth: usize) {
        let value = value.trim();
        if depth > DEEPEST_NESTING || value.len() < SHORTEST_SECRET {
            return;
        }
        if let Some(json) = value.starts_with(['{', '[', '"']).then(|| serde_json::from_str(value).ok()).flatten() {
            return self.json(name, named, &json, depth + 1);
        }
        if value.trim_end_matches('=').contains('=') && !value.contains(' ') {
            let query = value.split_once('?').map_or(value, |(_, query)| query);
            for (key, item) in query.split('&').filter_map(|pair| pair.split_once('=')) {
                self.text(key, is_credential_name(key), item, depth + 4);
            }
        }
        let is_password = holds_any("passw passphrase pwd secret", &name.to_lowercase());
        // Under a name such as `session_notes`, a sentence is only a sentence.
        let plausible =
            is_password || value.len() >= SHORTEST_BY_NAME && (!value.contains(' ') || value.starts_with("Bearer "));
        // And under `session_city`, a word is only a word.
        let is_described = value.len() < SHORTEST_BY_SHAPE
            && value.chars().all(char::is_alphabetic)
            && words(name).len() > 1
            && words(name).last().is_some_and(|last| !is_credential_name(last) && !listed("id key code value", last));
        let is_sure = named && plausible && !is_described;
        if (is_sure || self.has_secret_shape(name, value)) && !PLAIN_DATA.is_match(value) {
            let value = value.strip_prefix("Bearer ").unwrap_or(value);
            // A signed value is often shown without its signature, and a signature without its value.
            let parts =
                value.split(['.', ':', '|']).filter(|part| part.len() >= SHORTEST_BY_SHAPE && looks_random(part));
            self.found.push(Found {
                name: name.to_owned(),
                values: parts.take(8).chain([value]).map(str::to_owned).collect(),
                is_sure: is_sure || is_jwt(value),
                is_part: self.objects_entered + self.lists_entered > 0,
                is_in_list: self.lists_entered > 0,
            });
        }
    }

    fn json(&mut self, name: &str, named: bool, json: &Value, depth: usize) {
        match json {
            Value::String(text) => self.text(name, named, text, depth),
            Value::Array(items) => {
                self.lists_entered += 1;
                items.iter().for_each(|item| self.json(name, named, item, depth));
                self.lists_entered -= 1;
            }
            Value::Object(object) => {
                self.objects_entered += 1;
                for (key, item) in object {
                    let inherits = named && listed("value val data key id access refresh current", key);
                    self.json(key, inherits || is_credential_name(key), item, depth);
                }
                self.objects_entered -= 1;
            }
            _ => {}
        }
    }

    fn has_secret_shape(&self, name: &str, value: &str) -> bool {
        let is_token_byte = |byte: u8| byte.is_ascii_alphanumeric() || b"-_.~+/=:|!*$".contains(&byte);
        if value.len() < SHORTEST_BY_SHAPE || value.starts_with("data:") || !value.bytes().all(is_token_byte) {
            return false;
        }
        let is_uuid = value.split('-').map(str::len).eq([8, 4, 4, 4, 12]);
        let names_identifier = words(name).last().is_some_and(|last| listed(IDENTIFIERS, last));
        if self.identifiers_count {
            is_jwt(value) || is_uuid || looks_random(value)
        } else {
            is_jwt(value) || !is_uuid && !names_identifier && value.len() <= 4096 && looks_random(value)
        }
    }
}

fn is_jwt(value: &str) -> bool {
    value.starts_with("eyJ") && value.contains('.')
}

/// Whether some run of letters and digits changes its kind of character more often than words and slugs do.
fn looks_random(value: &str) -> bool {
    value.split(|c: char| !c.is_ascii_alphanumeric()).any(|run| {
        let changes =
            |kind: fn(&u8) -> bool| run.as_bytes().windows(2).filter(|pair| kind(&pair[0]) != kind(&pair[1])).count();
        run.len() >= 8 && changes(u8::is_ascii_digit) >= 3
            || run.len() >= SHORTEST_BY_SHAPE && changes(u8::is_ascii_uppercase) * 5 >= run.len() * 2
            || run.len() >= 24 && run.bytes().all(|byte| byte.is_ascii_hexdigit())
    })
}
