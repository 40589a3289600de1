//! A public page reaches no private address, whatever the agent has opened.

use axum::Router;
use axum::extract::{Query, WebSocketUpgrade};
use axum::response::Redirect;
use axum::routing::get;

use crate::support::*;

fn redirecting() -> Router {
    let to = |Query(query): Query<std::collections::HashMap<String, String>>| async move { Redirect::to(&query["to"]) };
    let socket = |upgrade: WebSocketUpgrade| async {
        upgrade.on_upgrade(async |mut socket| while socket.recv().await.is_some() {})
    };
    Router::new().route("/go", get(to)).route("/socket", get(socket))
}

async fn shown(porthole: &Porthole, words: &str) {
    porthole.call("wait_for", json!({ "condition": "text", "value": words, "timeout_ms": 50_000 })).await.ok();
}

#[tokio::test]
async fn no_kind_of_request_gets_from_a_public_page_to_a_host_that_was_opened() {
    let (web, own) = (PublicWeb(Site::with_routes(redirecting()).await), Site::new().await);
    let page = r#"<meta name=referrer content=no-referrer><img src="OWN/x-image"><img src="/go?to=OWN/x-hop">
        <iframe src="OWN/x-frame"></iframe><iframe name=f></iframe><form target=f method=post action="OWN/x-form"></form><script>
        const ended = (source) => new Promise((done) => { source.onerror = source.onmessage = done });
        const work = (code) => URL.createObjectURL(new Blob([code]));
        document.forms[0].submit();
        Promise.allSettled([
            fetch("OWN/x-fetch", { mode: "no-cors" }), ended(new WebSocket("OWN/x-socket".replace("http", "ws"))),
            ended(new Worker(work(`fetch("OWN/x-worker", { mode: "no-cors" }).finally(() => postMessage(1))`))),
        ]).then(() => document.body.append("All tried"));
        </script>"#;
    web.0.page("/tries", &page.replace("OWN", &own.origin));
    web.0.page("/leaves", &format!("<script>location = '{}'</script>", own.url("/x-location")));
    web.0.page("/links", &format!("<a href='{}'>Restart</a>", own.url("/x-link")));
    let porthole = web.client(Asking::Elicitation, &[("ALLOW_ACTING", "1")]).await;
    let go = async |url: String| porthole.call("navigate", json!({ "url": url, "read": true })).await;
    porthole.decide("Allow");
    // The second round is with every request routed.
    for _ in 0..2 {
        go(own.url("/")).await.ok();
        go(format!("{NEWS}/tries")).await.ok();
        shown(&porthole, "All tried").await;
        go(format!("{NEWS}/go?to={}", own.url("/x-redirect"))).await.refused("NAVIGATION_BLOCKED").has("public page");
        go(format!("{NEWS}/leaves")).await;
        let link = go(format!("{NEWS}/links")).await.ok().find("Restart");
        go(link.clone()).await.refused("NAVIGATION_BLOCKED");
        porthole.call("click", json!({ "location": link })).await.refused("NAVIGATION_BLOCKED");
    }
    let reached: Vec<_> = own.received().into_iter().map(|it| it.path).filter(|path| path.starts_with("/x-")).collect();
    assert!(reached.is_empty(), "{reached:?}");
}

#[tokio::test]
async fn a_dev_server_keeps_its_api_and_its_sign_in_provider() {
    let web = PublicWeb(Site::with_routes(redirecting()).await);
    let (app, api) = (Site::with_routes(redirecting()).await, Site::with_routes(redirecting()).await);
    let home = r#"<meta name=referrer content=no-referrer><script src="NEWS/lib.js"></script><a href="/go?to=NEWS/who">Enter</a>
        <a href="NEWS/story">Story</a><script>
        const socket = new Promise((done) => { new WebSocket("API/socket".replace("http", "ws")).onopen = done });
        Promise.allSettled([socket, fetch("API/items", { mode: "no-cors" })]).then(() => document.body.append("Connected"))</script>"#;
    let home = app.page("/", &home.replace("NEWS", NEWS).replace("API", &api.origin));
    web.0.page("/story", &format!("<a href='{}'>Restart</a>", app.url("/restart")));
    web.0.page("/who", &format!("<form method=post action='{}'><button>Go on</button></form>", app.url("/callback")));
    let porthole = web.client(Asking::Elicitation, &[("ALLOW_ACTING", "1")]).await;
    porthole.decide("Allow");
    let click = async |text: &str| porthole.call("click", json!({ "location": { "text": text } })).await;
    porthole.call("navigate", json!({ "url": home })).await.ok();
    shown(&porthole, "Connected").await;
    assert!(api.received().iter().any(|request| request.path == "/items"));
    click("Story").await.ok();
    click("Restart").await.refused("NAVIGATION_BLOCKED");
    porthole.call("navigate", json!({ "action": "back" })).await.ok();
    click("Enter").await.ok();
    click("Go on").await.ok();
    assert_eq!(app.writes(), ["POST /callback"]);
    assert!(!app.received().iter().any(|request| request.path == "/restart"));
}
