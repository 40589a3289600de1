//! The egress rules as a real browser meets them.

use std::convert::Infallible;

use axum::Router;
use axum::extract::WebSocketUpgrade;
use axum::response::Redirect;
use axum::response::sse::{Event, Sse};
use axum::routing::{get, post};
use futures::StreamExt;

use crate::support::*;

fn redirect_to(url: String) -> axum::routing::MethodRouter {
    get(move || async move { Redirect::to(&url) })
}

#[tokio::test]
async fn a_denied_origin_gets_no_request_and_each_failure_has_its_code() {
    let denied = Site::new().await;
    // Bound and not listening: the port stays this test's own, and refuses.
    let socket = tokio::net::TcpSocket::new_v4().unwrap();
    socket.bind("127.0.0.1:0".parse().unwrap()).unwrap();
    let closed = format!("http://{}/", socket.local_addr().unwrap());
    let routes = Router::new()
        .route("/to-denied", redirect_to(denied.url("/hop")))
        .route("/to-closed", redirect_to(closed.clone()));
    let site = Site::with_routes(routes).await;
    let settings = [("DENY_ORIGINS", &*denied.origin), ("PROFILE", "egress"), ("FRAME_ORIGINS", "*")];
    let porthole = Porthole::start(Asking::Never, &settings).await;

    let leaves = site.page("/leaves", &format!("<script>location = '{}'</script>", denied.origin));
    for (url, code, reason) in [
        (denied.url("/"), "NAVIGATION_BLOCKED", "denied_origin"),
        (denied.url("/").replace("127.0.0.1", "localhost"), "NAVIGATION_BLOCKED", "denied_origin"),
        (site.url("/to-denied"), "NAVIGATION_BLOCKED", "denied_origin"),
        (leaves, "NAVIGATION_BLOCKED", "denied_origin"),
        (closed.clone(), "PAGE_UNREACHABLE", "refused"),
        (closed.replace("http:", "https:"), "PAGE_UNREACHABLE", "refused"),
        (site.url("/to-closed"), "PAGE_UNREACHABLE", "refused"),
    ] {
        porthole.call("navigate", json!({ "url": url })).await.refused(code).has(reason);
    }

    let page = r#"<img src="DENIED/image"><iframe src="DENIED/frame"></iframe><link rel=stylesheet href="DENIED/style">
        <img src="/to-denied"><script>
        const ended = (source) => new Promise((done) => { source.onerror = source.onmessage = done });
        const work = (code) => URL.createObjectURL(new Blob([code]));
        navigator.sendBeacon("DENIED/beacon", "x");
        Promise.allSettled([
            fetch("DENIED/fetch", { mode: "no-cors" }), fetch("/to-denied", { mode: "no-cors" }),
            ended(new WebSocket("DENIED/socket".replace("http", "ws"))), ended(new EventSource("DENIED/events")),
            ended(new Worker(work(`fetch("DENIED/worker").catch(() => postMessage(1))`))),
            ended(new SharedWorker(work(`onconnect = (e) => fetch("DENIED/shared").catch(() => e.ports[0].postMessage(1))`)).port),
        ]).then(() => document.body.append("All tried"));
        </script>"#;
    porthole.open(&site, &page.replace("DENIED", &denied.origin)).await;
    porthole.call("wait_for", json!({ "condition": "text", "value": "All tried" })).await.ok();
    let second = Site::new().await;
    let framed = second.page("/framed", &page.replace("DENIED", &denied.origin));
    porthole.open(&site, &format!("<iframe src={framed} height=600></iframe>")).await;
    porthole.call("wait_for", json!({ "condition": "text", "value": "All tried" })).await.ok();
    assert!(denied.received().is_empty(), "{:?}", denied.received());
}

#[tokio::test]
async fn uploads_event_streams_and_sockets_pass_the_proxy() {
    let events = || async {
        let first = futures::stream::iter([Ok::<_, Infallible>(Event::default().data("tick"))]);
        Sse::new(first.chain(futures::stream::pending()))
    };
    let echo = |upgrade: WebSocketUpgrade| async {
        upgrade.on_upgrade(|mut socket| async move {
            while let Some(Ok(message)) = socket.recv().await {
                socket.send(message).await.ok();
            }
        })
    };
    let upload = post(|body: String| async move { body.len().to_string() });
    let routes = Router::new().route("/events", get(events)).route("/echo", get(echo)).route("/upload", upload);
    let (porthole, site) = (Porthole::read_only().await, Site::with_routes(routes).await);
    let page = r#"<body><script>
        const message = (source) => new Promise((done) => { source.onmessage = ({ data }) => done(data) });
        const socket = new WebSocket(`ws://${location.host}/echo`);
        socket.onopen = () => socket.send("echo");
        const upload = fetch("/upload", { method: "POST", body: "x".repeat(1500000) }).then((it) => it.text());
        Promise.all([message(new EventSource("/events")), message(socket), upload]).then((all) => document.body.append(all.join(" ")));
        </script>"#;
    porthole.open(&site, page).await;
    porthole.call("wait_for", json!({ "condition": "text", "value": "tick echo 1500000" })).await.ok();
}
