//! Bot walls and sign-in walls, and pages that only resemble them.

use axum::Router;
use axum::http::StatusCode;
use axum::response::{Html, Redirect};
use axum::routing::{get, post};

use crate::support::*;

const SIGN_IN: &str = "<title>Sign in</title><form method=post action=/check><input aria-label=User>
    <input type=password aria-label=Password value=not-the-one><button>Go</button></form>";
const WIDGET: &str = "<iframe src='/recaptcha/api2/anchor?k=1'></iframe>";

async fn walled_site() -> Site {
    let routes = Router::new()
        .route("/orders", get(|| async { Redirect::to("/login") }))
        .route("/check", post(|| async { (StatusCode::UNAUTHORIZED, Html(format!("Wrong password {SIGN_IN}"))) }))
        .route("/challenge", get(|| async { (StatusCode::FORBIDDEN, [("cf-mitigated", "challenge")], Html("Wait")) }))
        .route(
            "/turnstile",
            get(|| async {
                (StatusCode::SERVICE_UNAVAILABLE, Html("Wait <input type=hidden name=cf-turnstile-response>"))
            }),
        )
        .route("/limited", get(|| async { (StatusCode::TOO_MANY_REQUESTS, Html("Slow down")) }))
        .route("/forbidden", get(|| async { StatusCode::FORBIDDEN }))
        .route("/basic", get(|| async { (StatusCode::UNAUTHORIZED, [("www-authenticate", "Basic realm=x")], "Who?") }))
        .route("/missing", get(|| async { (StatusCode::NOT_FOUND, Html("No such page")) }));
    let site = Site::with_routes(routes).await;
    site.page("/login", SIGN_IN);
    site
}

#[tokio::test]
async fn a_wall_is_named_and_its_page_stays_readable() {
    let (porthole, site) = (Porthole::read_only().await, walled_site().await);
    let go = async |path: &str| porthole.call("navigate", json!({ "url": site.url(path) })).await;
    site.page("/captcha", &format!("Are you human? {WIDGET}"));
    site.page("/app", "<script>setTimeout(() => location.replace('/login'))</script>");
    for (path, code, need) in [
        ("/challenge", "BLOCKED_BY_SITE", json!("human_check")),
        ("/turnstile", "BLOCKED_BY_SITE", json!("human_check")),
        ("/captcha", "BLOCKED_BY_SITE", json!("human_check")),
        ("/limited", "BLOCKED_BY_SITE", Value::Null),
        ("/forbidden", "BLOCKED_BY_SITE", Value::Null),
        ("/basic", "AUTH_REQUIRED", json!("sign_in")),
        ("/app", "AUTH_REQUIRED", json!("sign_in")),
        ("/orders", "AUTH_REQUIRED", json!("sign_in")),
    ] {
        assert_eq!(go(path).await.refused(code).header["needs_user"], need, "{path}");
    }
    porthole.view().await.has("Password");
    assert_eq!(go("/login").await.ok().header["needs_user"], "sign_in");

    let prose = "<p>A CAPTCHA says: verify you are human, access denied, sign in to continue.</p>".repeat(40);
    site.page("/article", &format!("<title>Just a moment...</title>{prose}{WIDGET}{SIGN_IN}"));
    site.page("/join", "<input type=email><input type=password autocomplete=new-password>");
    site.page("/shop", &format!("Anvils <div hidden>{SIGN_IN}{WIDGET}</div>"));
    for path in ["/article", "/join", "/shop", "/missing"] {
        go(path).await.ok().lacks("needs_user");
    }
}

#[tokio::test]
async fn a_click_can_meet_a_wall_but_a_failed_sign_in_is_no_error() {
    let (porthole, site) = (Porthole::acting().await, walled_site().await);
    porthole.decide("Allow");
    porthole.open(&site, "<a href=/orders>Orders</a>").await;
    porthole.call("click", json!({ "location": { "name": "Orders" } })).await.refused("AUTH_REQUIRED").has("/login");
    porthole.call("type_text", json!({ "location": { "name": "User" }, "text": "ann" })).await.ok();
    let answer = porthole.call("click", json!({ "location": { "name": "Go" } })).await.ok();
    assert_eq!((&answer.header["status"], &answer.header["needs_user"]), (&json!(401), &json!("sign_in")));
}
