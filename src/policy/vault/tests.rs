use base64::{
    Engine,
    engine::general_purpose::{STANDARD, URL_SAFE_NO_PAD},
};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use proptest::{prelude::*, test_runner::RngSeed};

use super::*;

fn holding(secrets: &[&str]) -> Vault {
    let vault = Vault::default();
    secrets.iter().for_each(|secret| vault.insert(secret));
    vault
}

#[test]
fn credentials_enter_and_preferences_do_not() {
    let vault = Vault::default();
    vault.offer_cookie("sessionid", "canary-session-value", false);
    vault.offer_cookie("connect.sid", "s%3AaB3dE5fG7hI9jK1lM2.Zx9Yw8Vu7Ts6Rq5Po4", true);
    vault.offer_cookie("_app", "9f8e7d6c5b4a39281706", false);
    vault.offer_header("Authorization", &format!("Basic {}", STANDARD.encode("ann:open sesame")));
    vault.offer_header("Set-Cookie", "lang=en-US; Path=/\nx=opaque123; HttpOnly");
    vault.offer_header("X-Api-Key", "live-key-value");
    vault.offer_header("ETag", "a1b2c3d4e5f6a7b8c9d0");
    vault.offer_header("WWW-Authenticate", "Basic realm=shop");
    vault.offer_storage(
        "persist:root",
        r#"{"auth":"{\"refreshToken\":\"refresh-me-now\",\"token_type\":\"Bearer\",\"user\":{\"name\":\"Jonathan\"}}",
            "author":"Margaret Atwood","productId":"64b7f0c2e4b0a1d2c3e4f5a6","x":"eyJhbGciOi.eyJzdWIiOi.sig"}"#,
    );
    let ordinary = [
        ("theme", "high-contrast-dark"),
        ("session_start", "1735689600000"),
        ("auth_provider", "microsoft"),
        ("auth", "authenticated"),
        ("last", "iphone-15-pro-max-256gb"),
        ("tz", "America/New_York"),
        ("logged_in", "true"),
        ("login", "ann@shop.example"),
        ("tab", "recentlyViewedProducts"),
    ];
    for (name, value) in ordinary {
        vault.offer_cookie(name, value, false);
        vault.offer_storage(name, value);
        assert_eq!(vault.redact(value), value);
    }
    let secret = "canary-session-value|aB3dE5fG7hI9jK1lM2|s%3AaB3dE5fG7hI9jK1lM2.Zx9Yw8Vu7Ts6Rq5Po4|9f8e7d6c5b4a39281706|\
        open sesame|opaque123|live-key-value|refresh-me-now|eyJhbGciOi.eyJzdWIiOi.sig";
    secret.split('|').for_each(|value| assert_eq!(vault.redact(value), MASK, "{value}"));
    let public = "en-US a1b2c3d4e5f6a7b8c9d0 Basic realm=shop Bearer Jonathan Margaret Atwood 64b7f0c2e4b0a1d2c3e4f5a6";
    assert!(matches!(vault.redact(public), Cow::Borrowed(_)), "{}", vault.redact(public));
}

#[test]
fn masks_whole_overlapping_and_cut_secrets_but_no_ref() {
    let vault = holding(&[
        "abcdef12",
        "ef12ghij",
        "123456",
        "e12",
        "password",
        "pass-e12",
        "4111111111111111",
        "0123456789abcdefghijklmnopqrstuv",
    ]);
    let cases = [
        ("<abcdef12ghij>", "<[redacted]>"),
        ("e12 e123456 code 123456 password", "e12 e123456 code [redacted] password"),
        ("pass-e12 4111 1111 1111 1111", "[redacted] [redacted]"),
        ("e7 link \"0123456789abcdefghijklm…\"", "e7 link \"[redacted]…\""),
    ];
    for (text, expected) in cases {
        assert_eq!(vault.reveal(&text.into()), expected);
    }
    let mut json = serde_json::json!({"abcdef12": [123456, "x abcdef12", 7]});
    vault.redact_json(&mut json);
    assert_eq!(json, serde_json::json!({MASK: [MASK, "x [redacted]", 7]}));
}

#[test]
fn a_flood_is_bounded_and_pushes_out_no_other_kind_of_secret() {
    let vault = holding(&["typed-password"]);
    vault.offer_cookie("sid", "cookie-value", true);
    (0..3000).for_each(|n| vault.offer_storage("token", &format!("flood-{n:05}")));
    assert!(vault.0.lock().shelves.iter().all(|shelf| shelf.last_offered.len() <= MOST_VALUES_PER_SHELF));
    assert_eq!(vault.redact("typed-password cookie-value flood-02999"), [MASK; 3].join(" "));
}

#[test]
fn a_cache_is_shown_and_pushes_out_no_credential() {
    let (vault, code) = (Vault::default(), |n: usize| format!("k3Jq9Z{n:05}xP0aLm7Qw"));
    vault.offer_storage("access_token", "rEaL9x8Y7z6W5v4U");
    vault.offer_storage("state", r#"{"t":"p0O9i8U7y6T5r4E3w2"}"#);
    let rows: Vec<_> =
        (0..5000).map(|n| serde_json::json!({ "tracking": code(n), "ticket": code(n + 5000) })).collect();
    vault.offer_storage("cache", &Value::from(rows).to_string());
    vault.offer_storage("parcel:7", &serde_json::json!({ "tracking": code(7) }).to_string());
    vault.offer_record("tracking", &code(8));
    let shown = [7, 8, 4999, 9999].map(code).join(" ");
    assert_eq!(vault.redact(&format!("{shown} p0O9i8U7y6T5r4E3w2")), format!("{shown} {MASK}"));
    (0..5000).for_each(|n| vault.offer_storage(&format!("item{n}"), &code(n)));
    assert_eq!(vault.redact(&format!("rEaL9x8Y7z6W5v4U {}", code(4999))), format!("{MASK} {MASK}"));
}

#[test]
fn a_named_secret_stays_on_its_origin() {
    let mut settings = Settings::from_pairs(&[
        ("CREDENTIAL_INJECTION", "on"),
        ("SECRET_SHOP", "hunter2!"),
        ("SECRET_SHOP_ORIGIN", "shop.example, localhost:8000"),
    ])
    .unwrap();
    let refusal = |settings: &Settings, name, url: &str| {
        named_secret(settings, name, &url.parse().unwrap()).err().and_then(|e| e.reason_name())
    };
    assert_eq!(refusal(&settings, "shop", "https://shop.example/login"), None);
    assert_eq!(refusal(&settings, "SECRET_SHOP", "http://localhost:8000"), None);
    for url in ["http://shop.example", "https://shop.example.evil.example", "https://a.shop.example", "about:blank"] {
        assert_eq!(refusal(&settings, "shop", url), Some("wrong_origin"));
    }
    assert_eq!(refusal(&settings, "bank", "https://shop.example"), Some("unknown_secret"));
    assert_eq!(Vault::new(&settings).redact("hunter2%21"), MASK);
    settings.credential_injection = false;
    assert_eq!(refusal(&settings, "shop", "https://shop.example"), Some("injection_off"));
}

const SECRET: &str = r#"[A-Z][a-z0-9 "'&<>/\\+=%é😀_-]{6,40}[A-Z]"#;

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn every_escaped_form_is_masked_whole(secret in SECRET, around in "[éa%&\\\\ ]{0,6}") {
        let url = |text: &str| utf8_percent_encode(text, NON_ALPHANUMERIC).to_string();
        let json = serde_json::to_string(&secret).unwrap();
        let json = &json[1..json.len() - 1];
        let forms = [
            secret.clone(), url(&secret), url(&url(&secret)), json.to_owned(), json.replace('/', "\\/"), url(json),
            url::form_urlencoded::byte_serialize(secret.as_bytes()).collect(),
            secret.encode_utf16().map(|unit| format!("\\u{unit:04x}")).collect(),
            secret.replace('&', "&amp;").replace('<', "&lt;").replace('"', "&quot;").replace('\'', "&#x27;"),
            STANDARD.encode(&secret), url(&STANDARD.encode(&secret)),
        ];
        let vault = holding(&[&secret]);
        for form in forms {
            prop_assert_eq!(vault.redact(&format!("{around} {form} {around}")).into_owned(), format!("{around} {MASK} {around}"));
        }
    }

    #[test]
    fn base64_is_masked_at_any_alignment(secret in SECRET, before in "[a-z]{0,5}", after in "[a-z]{0,5}") {
        for engine in [STANDARD, URL_SAFE_NO_PAD] {
            let encoded = engine.encode(format!("{before}{secret}{after}"));
            let left = holding(&[&secret]).redact(&encoded).replace(MASK, "");
            prop_assert!(left.trim_end_matches('=').len() <= (before.len() + after.len()) * 4 / 3 + 3, "{left}");
        }
    }

    #[test]
    fn no_secret_survives_among_others(secrets in prop::collection::vec("[abé%2]{6,30}", 1..5), noise in "[abé%25\\\\&#;]{0,30}") {
        let vault = holding(&secrets.iter().map(String::as_str).collect::<Vec<_>>());
        let masked = vault.redact(&format!("{} e12 {}", secrets.join(&noise), secrets.concat())).into_owned();
        prop_assert!(masked.contains(" e12 ") && secrets.iter().all(|secret| !masked.contains(secret)), "{masked}");
    }
}
