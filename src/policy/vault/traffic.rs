//! Masks secrets in traffic and stored data, where a name can give away a secret that the vault has never seen.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::{MASK, Vault, is_credential_name};
use crate::policy::names::{holds_any, listed, words};

/// Under a credential's name a shorter value is a flag or a setting.
const SHORTEST_TOKEN: usize = 8;

/// A name and its value in JSON, in a query or form, and in a multipart body.
static PAIRS: LazyLock<[Regex; 3]> = LazyLock::new(|| {
    [
        r#""(?<name>[\w.\[\]-]{1,80})"\s*:\s*(?:"(?<value>(?:[^"\\]|\\.)*)"|(?<number>[0-9]+)\b)"#,
        r#"(?:^|[?&#])(?<name>[\w.%\[\]-]{1,80})=(?<value>[^&#\s"'<>\\]*)"#,
        r#"; name="(?<name>[^"]{1,80})"\r\n\r\n(?<value>[^\r]*)"#,
    ]
    .map(|pattern| Regex::new(pattern).expect("a valid pattern"))
});

fn is_secret(name: &str, value: &str) -> bool {
    let words = words(&percent_encoding::percent_decode_str(name).decode_utf8_lossy());
    let typed_by_a_person =
        words.last().is_some_and(|last| listed("password passwd pwd pass pin otp totp cvc cvv csc", last))
            || holds_any("cardnumber ccnumber securitycode onetimecode verificationcode", &words.concat());
    !value.is_empty() && (typed_by_a_person || value.len() >= SHORTEST_TOKEN && is_credential_name(name))
}

impl Vault {
    /// For an address or a body. JSON stays JSON.
    pub fn redact_traffic(&self, text: &str) -> String {
        self.offer_text(text);
        let mask = |pair: &Captures| {
            let whole = pair.get_match();
            match pair.name("value").or(pair.name("number")).filter(|value| is_secret(&pair["name"], value.as_str())) {
                Some(value) => {
                    let quote = if pair.name("number").is_some() { "\"" } else { "" };
                    let (before, after) = (value.start() - whole.start(), value.end() - whole.start());
                    format!("{}{quote}{MASK}{quote}{}", &whole.as_str()[..before], &whole.as_str()[after..])
                }
                None => whole.as_str().to_owned(),
            }
        };
        let masked = PAIRS.iter().fold(text.to_owned(), |text, pairs| pairs.replace_all(&text, mask).into_owned());
        self.redact(&masked).into_owned()
    }

    /// For the value of a cookie, a storage item or a parameter.
    pub fn redact_named(&self, name: &str, value: &str) -> String {
        if is_secret(name, value) && !value.starts_with(['{', '[']) {
            MASK.to_owned()
        } else {
            self.redact_traffic(value)
        }
    }

    /// An address stays one that can be followed, as it does in a snapshot.
    pub fn redact_attribute(&self, name: &str, value: &str) -> String {
        if is_secret(name, value) {
            return MASK.to_owned();
        }
        if value.contains('@') {
            self.offer_urls(value);
        }
        self.redact(value).into_owned()
    }

    /// Cookies keep their names and attributes, and an authorisation its scheme.
    pub fn redact_header(&self, name: &str, value: &str) -> String {
        self.offer_header(name, value);
        let cookie = |pair: &str| format!("{}={MASK}", pair.split('=').next().unwrap_or_default());
        let set_cookie = |line: &str| {
            let (pair, attributes) = line.split_at(line.find(';').unwrap_or(line.len()));
            cookie(pair) + attributes
        };
        let masked = match name.to_ascii_lowercase().as_str() {
            "cookie" => value.split(';').map(cookie).collect::<Vec<_>>().join(";"),
            "set-cookie" => value.lines().map(set_cookie).collect::<Vec<_>>().join("\n"),
            "authorization" | "proxy-authorization" => {
                value.split_once(' ').map_or(MASK.to_owned(), |(scheme, _)| format!("{scheme} {MASK}"))
            }
            name => return self.redact_named(name, value),
        };
        self.redact(&masked).into_owned()
    }

    /// For a file that may be text in any encoding that extends ASCII. Other bytes stay as they are.
    pub fn redact_bytes(&self, bytes: &[u8]) -> Vec<u8> {
        let mut redacted = Vec::with_capacity(bytes.len());
        for chunk in bytes.utf8_chunks() {
            let text = chunk.valid();
            redacted.extend_from_slice(if text.len() < 6 { text.into() } else { self.redact(text) }.as_bytes());
            redacted.extend_from_slice(chunk.invalid());
        }
        redacted
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_token_against_forgery_in_an_address_is_masked_and_a_listings_cursor_is_not() {
        for (name, is_masked) in [
            ("_token", true),
            ("_csrf", true),
            ("csrfToken", true),
            ("authenticity_token", true),
            ("page_token", false),
        ] {
            let (vault, address) =
                (Vault::default(), format!("https://mail.example/?_task=out&{name}=LYDrr9Cb4MrC5uy"));
            vault.offer_text(&address);
            assert_eq!(vault.redact(&address).contains(MASK), is_masked, "{name}");
        }
    }

    #[test]
    fn a_name_gives_away_a_secret_in_each_kind_of_body() {
        let vault = Vault::default();
        for (text, masked) in [
            (
                r#"{"user":"ann","password":"a\"b","cvc":123}"#,
                r#"{"user":"ann","password":"[redacted]","cvc":"[redacted]"}"#,
            ),
            ("user%5Bpassword%5D=abc&page=2", "user%5Bpassword%5D=[redacted]&page=2"),
            ("/cb?access_token=abcdefgh1&token_type=bearer", "/cb?access_token=[redacted]&token_type=bearer"),
            ("x; name=\"pin\"\r\n\r\n1234\r\n--", "x; name=\"pin\"\r\n\r\n[redacted]\r\n--"),
        ] {
            assert_eq!(vault.redact_traffic(text), masked);
        }
    }
}
