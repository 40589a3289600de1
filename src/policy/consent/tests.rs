use std::time::Duration;

use serde_json::json;

use super::*;
use crate::config::{Choice, GateClass::*};

const SHOP: &str = "https://shop.example/cart";

fn consent(pairs: &[(&str, &str)]) -> (Consent, Instant) {
    let now = Instant::now();
    (Consent::new(&Settings::from_pairs(pairs).unwrap(), now), now)
}

fn click(url: &str, classes: &[GateClass]) -> Request {
    let holder = Holder { action: Some(1), ..Holder::default() };
    let request = Request::new(Activity::Click, &url.parse().unwrap()).with(classes.iter().copied());
    Request { holder: Some(holder), shape: Some(shape("save")), ..request }
}

fn shape(command: &str) -> Shape {
    Shape::new("POST", &SHOP.parse().unwrap(), &[command.into()], [].into_iter())
}

fn passed(decision: Decision) -> Option<Approval> {
    match decision {
        Decision::Pass(permit) => Some(permit.source()),
        Decision::Ask(_) => None,
    }
}

fn asked(decision: Decision) -> Pending {
    match decision {
        Decision::Ask(pending) => pending,
        Decision::Pass(..) => panic!("passed without asking"),
    }
}

#[test]
fn only_tier_one_is_remembered_and_only_for_its_class_origin_and_time() {
    for class in GateClass::all() {
        let (consent, now) = consent(&[]);
        consent.remember(&asked(consent.decide(&click(SHOP, &[class]), now)), now);
        let expected = (class.tier() == Tier::One).then_some(Approval::Remembered);
        assert_eq!(passed(consent.decide(&click("https://shop.example/x", &[class]), now)), expected);
        consent.end_action(1);
        let later =
            |request: Request| Request { holder: Some(Holder { action: Some(2), ..Holder::default() }), ..request };
        let click = |url, classes: &[GateClass]| later(click(url, classes));
        let other_shape = Request { shape: Some(shape("transfer")), ..click(SHOP, &[class]) };
        assert_eq!(passed(consent.decide(&other_shape, now)), expected.filter(|_| class != FormSubmit));
        asked(consent.decide(&click("http://shop.example/", &[class]), now));
        asked(consent.decide(&click(SHOP, &[class, DestructiveSubmit]), now));
        asked(consent.decide(&click(SHOP, &[class]), now + REMEMBER_FOR));
    }
    let (consent, now) = consent(&[("REMEMBER", "off")]);
    assert!(!asked(consent.decide(&click(SHOP, &[FormSubmit]), now)).can_remember());
}

#[test]
fn scopes_preauth_and_sensitive_origins() {
    let (consent, now) = consent(&[
        ("CONSENT", "full"),
        ("PREAUTH", "file_upload@shop.example:1m"),
        ("SENSITIVE_ORIGINS", "bank.example"),
    ]);
    let decide = |url, classes: &[GateClass], seconds| {
        passed(consent.decide(&click(url, classes), now + Duration::from_secs(seconds)))
    };
    assert_eq!(decide(SHOP, &[], 0), Some(Approval::Free));
    assert_eq!(decide(SHOP, &[FormSubmit], 0), Some(Approval::Scope));
    assert_eq!(decide(SHOP, &[FormSubmit, FileUpload], 59), Some(Approval::Preauth));
    assert_eq!(decide(SHOP, &[FileUpload], 60), None);
    assert_eq!(decide("https://other.example", &[FileUpload], 0), None);
    assert_eq!(decide("https://www.bank.example", &[], 0), None);

    consent.tighten(Scope::Strict).unwrap();
    assert!(consent.tighten(Scope::Research).is_err());
    assert_eq!((decide(SHOP, &[], 0), decide(SHOP, &[FileUpload], 0)), (None, None));
    assert_eq!(
        passed(consent.decide(&Request::new(Activity::Read, &SHOP.parse().unwrap()), now)),
        Some(Approval::Free)
    );
    assert!(consent.check_keys("enter").is_ok() && consent.check_keys("Control+Enter").is_err());
}

#[test]
fn a_yes_covers_what_the_person_was_told() {
    let covers = |agreed, sent| {
        let ((consent, now), request) = (consent(&[]), click(SHOP, &[agreed]));
        consent.grant_action(&consent.pending(&request), Approval::Elicitation);
        let grants = consent.grants_of(request.holder.as_ref().unwrap(), &request.url, now);
        grants.iter().any(|grant| grant.covers_write(sent, &request.url, &shape("any")))
    };
    assert!(covers(PaymentForm, PaymentForm) && covers(FileUpload, FormSubmit));
    assert!(!covers(FormSubmit, PaymentForm) && !covers(BroadcastSubmit, DestructiveSubmit));
}

#[test]
fn a_token_serves_once_for_its_own_call() {
    let (consent, now) = consent(&[("CONFIRM_TOKENS", "on")]);
    let ask = |class| consent.pending(&click(SHOP, &[class]));
    let call = CallDigest::of("click", &json!({"a": 1, "b": 2}), "p1");
    let issue = || consent.issue_token(ask(FormSubmit), call, now).unwrap();
    let redeem = |class, token: &str, call, now| passed(consent.redeem_token(ask(class), token, call, now));

    let token = issue();
    let retry = CallDigest::of("click", &json!({"b": 2, "confirm_token": token, "a": 1}), "p1");
    assert_eq!(redeem(FormSubmit, &token, retry, now), Some(Approval::Token));
    assert_eq!(redeem(FormSubmit, &token, retry, now), None);
    assert_eq!(redeem(FormSubmit, &issue(), CallDigest::of("click", &json!({"a": 1, "b": 2}), "p2"), now), None);
    assert_eq!(redeem(FormSubmit, &issue(), call, now + APPROVAL_LIFE + Duration::from_secs(1)), None);
    assert_eq!(redeem(PaymentForm, &issue(), call, now), None);
    assert_eq!(consent.issue_token(ask(PaymentForm), call, now), None);
    assert_eq!(self::consent(&[]).0.issue_token(ask(FormSubmit), call, now), None);
}
