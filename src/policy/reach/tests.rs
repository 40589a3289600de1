//! Address rules are tested as pure functions: nothing here opens a socket.

use std::time::Instant;

use super::*;
use crate::policy::{Activity, Approval, Consent, Decision, Request};

fn reach(pairs: &[(&str, &str)]) -> Reach {
    Reach::new(&Settings::from_pairs(pairs).unwrap(), OwnPorts::default())
}

fn navigate(reach: &Reach, url: &str) -> Option<&'static str> {
    let url = url.parse().unwrap();
    let class = match reach.check_navigation(&url) {
        Ok(class) => class,
        Err(error) => return error.reason_name(),
    };
    let consent = Consent::new(&Settings::from_pairs(&[]).unwrap(), Instant::now());
    match consent.decide(&Request::new(Activity::Navigate, &url).with(class), Instant::now()) {
        Decision::Pass(permit) => reach.open(&url, &permit),
        Decision::Ask(pending) => reach.open(&url, &pending.allow(Approval::Terminal)),
    }
    class.map(|_| "asked")
}

fn request(reach: &Reach, url: &str) -> Option<&'static str> {
    reach.check_url(&url.parse().unwrap()).err().and_then(|error| error.reason_name())
}

fn resolved(reach: &Reach, name: &str, address: &str) -> Option<&'static str> {
    reach
        .check_addresses(&Host::Domain(name.into()), 80, &[address.parse().unwrap()])
        .err()
        .and_then(|error| error.reason_name())
}

#[test]
fn link_local_and_own_ports_are_refused_in_every_spelling() {
    let reach = reach(&[("ALLOW_ORIGINS", "169.254.0.0/16, localhost, *")]);
    for host in "169.254.1.1 0xa9fe0101 2851995905 0251.0376.1.1 [::ffff:169.254.1.1] [64:ff9b::a9fe:101] [2002:a9fe:101::] [fe80::1]".split(' ') {
        assert_eq!(navigate(&reach, &format!("http://{host}/")), Some("link_local"), "{host}");
    }
    assert_eq!(resolved(&reach, "a.example", "169.254.1.1"), Some("link_local"));
    let claim = reach.own_ports().claim("127.0.0.1:7000".parse().unwrap());
    for host in "localhost LOCALHOST. a.localhost 127.1 0.0.0.0 [::1] [::ffff:7f00:1]".split(' ') {
        assert_eq!(navigate(&reach, &format!("http://{host}:7000/")), Some("own_port"), "{host}");
    }
    drop(claim);
    assert_eq!(request(&reach, "http://localhost:7000"), None);
}

#[test]
fn private_hosts_open_once_named() {
    let open = reach(&[]);
    assert_eq!(
        (request(&open, "ws://localhost:1"), request(&open, "https://a.example")),
        (Some("private_address"), None)
    );
    for url in ["http://127.0.0.1:3000", "http://10.0.0.1", "http://wiki.corp", "http://a.example"] {
        assert_eq!(navigate(&open, url), None);
    }
    assert_eq!((request(&open, "ws://localhost:1"), request(&open, "http://10.0.0.1:81")), (None, None));
    assert_eq!(request(&open, "http://10.0.0.2"), Some("private_address"));
    assert_eq!(resolved(&open, "wiki.corp", "10.1.1.1"), None);
    assert_eq!(resolved(&open, "stranger.example", "127.0.0.1"), Some("private_address"));
    assert_eq!(resolved(&open, "a.example", "203.0.113.7"), None);
    assert_eq!(resolved(&open, "a.example", "127.0.0.1"), Some("rebinding"));

    let public = reach(&[("EGRESS", "public"), ("ALLOW_ORIGINS", "localhost wiki.corp")]);
    assert_eq!(navigate(&public, "http://localhost"), Some("private_address"));
    assert_eq!(resolved(&public, "wiki.corp", "fd12::1"), Some("private_address"));
}

#[test]
fn deny_beats_allow_and_offlist_asks() {
    let reach =
        reach(&[("ALLOW_ORIGINS", "*.a.example"), ("DENY_ORIGINS", "ads.a.example localhost:9 203.0.113.0/24")]);
    for url in ["https://x.ads.a.example.", "http://127.0.0.1:9", "http://[::1]:9"] {
        assert_eq!(navigate(&reach, url), Some("denied_origin"), "{url}");
    }
    assert_eq!(resolved(&reach, "www.a.example", "203.0.113.7"), Some("denied_origin"));
    assert_eq!(
        (request(&reach, "https://www.a.example"), request(&reach, "https://b.example")),
        (None, Some("offlist"))
    );
    assert_eq!(
        (navigate(&reach, "http://b.example"), navigate(&reach, "https://b.example/next")),
        (Some("asked"), None)
    );
    assert_eq!(request(&reach, "https://b.example:8443"), Some("offlist"));
}

#[test]
fn urls_are_read_leniently_but_only_for_the_web() {
    let cases = [
        (" Example.com/a?b=c:1 ", "https://example.com/a?b=c:1"),
        ("//example.com", "https://example.com/"),
        ("<https://example.com:8443>", "https://example.com:8443/"),
        ("example.com:443", "https://example.com/"),
        ("example.com:8080/x", "http://example.com:8080/x"),
        ("localhost", "http://localhost/"),
        ("app:3000", "http://app:3000/"),
        ("192.168.0.1/admin", "http://192.168.0.1/admin"),
        ("[::1]", "http://[::1]/"),
        ("about:blank", "about:blank"),
    ];
    for (text, expected) in cases {
        assert_eq!(parse_url(text).unwrap().as_str(), expected);
    }
    for text in [
        "javascript:1",
        "Java\tScript:alert(1)",
        "file:///a",
        "data:text/html,x",
        "view-source:https://a.example",
        "about:config",
    ] {
        assert_eq!(parse_url(text).unwrap_err().code, Code::NavigationBlocked, "{text}");
    }
    for text in ["", "/cart", "two words", "http://", "localhost:99999"] {
        assert_eq!(parse_url(text).unwrap_err().code, Code::BadParams, "{text}");
    }
}
