use std::time::Duration;

use proptest::{prelude::*, test_runner::RngSeed};
use secrecy::ExposeSecret;
use url::Url;

use super::*;

fn load(flags: &[(&str, &str)], env: &[(&str, &str)]) -> Result<Settings, String> {
    let own = |pairs: &[(&str, &str)]| pairs.iter().map(|(a, b)| (a.to_string(), b.to_string())).collect::<Vec<_>>();
    Settings::load(&own(flags), &own(env), &Directories::under(&std::env::temp_dir())).map_err(|error| error.message)
}

fn another_value(setting: &Setting) -> String {
    match (setting.name, setting.kind) {
        ("PACKS", _) => "extract".into(),
        ("PLAYWRIGHT_MCP_CAPS", _) => "pdf".into(),
        ("PREAUTH", _) => "form_submit@a.example".into(),
        ("TEST_ORIGINS", _) => "http://a.example".into(),
        ("GEOLOCATION", _) => "1,2".into(),
        ("GRANT_PERMISSIONS", _) => "camera".into(),
        ("HTTP_AUTH", _) => "kim:SITE".into(),
        ("DEVICE_SCALE_FACTOR", _) => "1.5".into(),
        ("TEST_ID_ATTRIBUTE", _) => "data-qa".into(),
        ("VIEWPORT_SIZE", _) => "800x600".into(),
        (_, Kind::Switch) => (setting.default != "true").to_string(),
        (_, Kind::Number { .. }) => (setting.default.parse::<u32>().unwrap() + 1).to_string(),
        (_, Kind::Word(words)) => words().into_iter().find(|word| *word != setting.default).unwrap().into(),
        _ => "9222".into(),
    }
}

#[test]
fn every_row_reaches_the_settings_under_every_spelling() {
    let page = include_str!("../../docs/settings.md");
    // SECRETS names a file that is read at once, and has a test of its own.
    for setting in TABLE.iter().filter(|setting| setting.name != "SECRETS") {
        let base = match setting.name {
            "CDP" => vec![("PORTHOLE_ALLOW_ACTING", "1")],
            "HTTP_AUTH" => vec![("PORTHOLE_SECRET_SITE", "x"), ("PORTHOLE_SECRET_SITE_ORIGIN", "a.example")],
            _ => vec![],
        };
        let with = |flags: &[(&str, &str)], name: &str, value: &str| {
            format!("{:?}", load(flags, &[base.clone(), vec![(name, value)]].concat()).unwrap())
        };
        let (variable, value) = (setting.variable(), another_value(setting));
        let changed = with(&[], &variable, &format!(" {value} "));
        assert_ne!(changed, with(&[], &variable, ""), "{variable} changes nothing");
        assert_eq!(changed, with(&[], &format!("KS4WEB_{}", setting.name), &value));
        match setting.flag() {
            Some(flag) => assert_eq!(changed, with(&[(&flag, &value)], &variable, setting.default)),
            None => assert!(load(&[(setting.name, &value)], &[]).is_err() && is_secret_variable(&variable)),
        }
        if matches!(setting.kind, Kind::Switch | Kind::Number { .. } | Kind::Word(_)) {
            assert_eq!(changed, with(&[], &variable, &value.to_uppercase()));
            assert!(load(&[], &[(&variable, "perhaps")]).unwrap_err().starts_with(&variable));
        }
        assert_eq!(page.matches(&format!("`{variable}`")).count(), 1);
    }
}

#[test]
fn a_bad_start_names_its_cause() {
    let cases: &[(&[(&str, &str)], &str)] = &[
        (
            &[("PORTHOLE_ALLOW_ACTING", "1"), ("KS4WEB_ALLOW_ACTING", "no")],
            "KS4WEB_ALLOW_ACTING and PORTHOLE_ALLOW_ACTING",
        ),
        (&[("PORTHOLE_PACKS", "files"), ("PORTHOLE_MODE", "lite")], "disagree"),
        (&[("PORTHOLE_PACKS", "extrakt")], "PORTHOLE_PACKS: \"extrakt\" is not one of lite, extract"),
        (&[("PORTHOLE_BUDGET_TOKENS", "199")], "from 200"),
        (&[("PORTHOLE_PREAUTH", "payment_form@shop.example")], "payment_form always asks"),
        (&[("PORTHOLE_PREAUTH", "form_submit@a.example:5x")], "not a time"),
        (&[("PORTHOLE_DENY_ORIGINS", "https://a.example/admin")], "it has a path"),
        (&[("PORTHOLE_SECRET_A", "hunter2")], "PORTHOLE_SECRET_A_ORIGIN must name"),
        (&[("PORTHOLE_SECRET_A", "hunter2"), ("PORTHOLE_SECRET_A_ORIGIN", "*")], "must name"),
        (&[("PORTHOLE_PROXY", "ftp://me:hunter2@proxy.example")], "PORTHOLE_PROXY: only http"),
        (&[("PORTHOLE_CDP", "on")], "needs ALLOW_ACTING"),
        (&[("PORTHOLE_LANE", "remote")], "needs CONNECT"),
    ];
    for (env, expected) in cases {
        let message = load(&[], env).unwrap_err();
        assert!(message.contains(expected) && !message.contains("hunter2"), "{message}");
    }
    assert!(load(&[], &[("PORTHOLE_ALLOW_ACTING", "1"), ("KS4WEB_ALLOW_ACTING", "Yes")]).unwrap().allow_acting);
    assert!(load(&[], &[("PORTHOLE_DENY_ORIGIN", "a.example")]).unwrap().warnings[0].contains("PORTHOLE_DENY_ORIGINS"));
}

#[test]
fn settings_combine() {
    let env = [
        ("PORTHOLE_MODE", "all"),
        ("PORTHOLE_PACK_FILES", "off"),
        ("PORTHOLE_CONSENT", "full"),
        ("PORTHOLE_PREAUTH", "form_submit@*"),
        ("PORTHOLE_SECRET_Shop", " hunter2 "),
        ("KS4WEB_SECRET_SHOP_ORIGIN", "https://shop.example"),
        ("PORTHOLE_ALLOWED_ROOTS", "~/My Files, out"),
        ("https_proxy", "me:p%40ss@proxy.example:3128"),
    ];
    let settings = load(&[("--deny-origins", "a.example"), ("--deny-origins", "b.example")], &env).unwrap();
    assert_eq!(settings.packs.len(), Pack::all().count() - 3);
    assert_eq!(
        settings.deny_origins.iter().map(ToString::to_string).collect::<Vec<_>>(),
        ["*.a.example", "*.b.example"]
    );
    assert_eq!((settings.secrets[0].name.as_str(), settings.secrets[0].value.expose_secret()), ("SHOP", " hunter2 "));
    assert_eq!(settings.download_dir, std::env::temp_dir().join("My Files"));
    assert_eq!(settings.proxy.https.as_ref().unwrap().basic_authorization().unwrap(), "Basic bWU6cEBzcw==");
    assert!(settings.proxy.http.is_none() && !format!("{settings:?}").contains("hunter2"));
    let locked = settings.lock();
    assert!(locked.scope == Scope::Strict && locked.preauth.is_empty());
}

#[test]
fn patterns_match_what_they_name() {
    let cases = [
        (
            "https://A.example/",
            "https://a.example./x wss://a.example",
            "http://a.example https://a.example:8443 https://w.a.example",
        ),
        (
            "*.a.example",
            "http://a.example https://x.y.a.example:1",
            "https://nota.example https://a.example.evil.example",
        ),
        ("localhost:3000", "http://localhost:3000", "http://localhost:3001 about:blank"),
        ("http://127.0.0.1:*", "http://0x7f.1:9 http://[::ffff:127.0.0.1]", "https://127.0.0.1"),
        ("10.0.0.0/8", "http://10.9.8.7:1", "http://11.0.0.1"),
        ("::1", "http://[::1]:5", "http://[::2]"),
        ("bücher.example", "https://xn--bcher-kva.example", "https://bucher.example"),
    ];
    for (pattern, hits, misses) in cases {
        let parsed: OriginPattern = pattern.parse().unwrap();
        for (urls, expected) in [(hits, true), (misses, false)] {
            for url in urls.split(' ') {
                assert_eq!(parsed.matches(&Url::parse(url).unwrap()), expected, "{pattern} on {url}");
            }
        }
    }
}

const ORIGIN: &str = r"(https?://)?((\*\.)?[a-w]{1,6}(\.[a-w]{2,4}){0,2}|10\.[1-9]\.0\.[1-9](/16)?|\[fd00::[1-9]\]|\*)(:[1-9][0-9]{0,3}|:\*)?";

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn whatever_parses_as_an_origin_prints_as_itself(text in prop_oneof![ORIGIN, r"[htps:/*.\[\]a1é@% -]{0,14}", ".{0,12}"]) {
        if let Ok(pattern) = text.parse::<OriginPattern>() {
            prop_assert_eq!(pattern.to_string().parse(), Ok(pattern));
        }
        prop_assert_eq!(format!("form_submit@{text}").parse::<Preauth>().is_ok() || text.parse::<OriginPattern>().is_err(), true);
    }

    #[test]
    fn preauth_keeps_port_and_ttl_apart(class in 0..GateClass::WORDS.len(), origin in ORIGIN, minutes in proptest::option::of(1..999u64)) {
        let class = GateClass::WORDS[class].0;
        let ttl = minutes.map(|minutes| format!(":{minutes}m")).unwrap_or_default();
        let expected = Preauth { class, origin: origin.parse().unwrap(), ttl: minutes.map(|m| Duration::from_secs(m * 60)) };
        prop_assert_eq!(format!("{class}@{origin}{ttl}").parse().ok(), (class.tier() == Tier::One).then_some(expected));
    }
}
