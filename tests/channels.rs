//! Writes by socket and by worker, and what holding a request must not change.

use std::sync::Arc;

use axum::Router;
use axum::http::{StatusCode, header};
use axum::routing::{any, get};

use crate::support::*;

async fn click(porthole: &Porthole, name: &str) -> Reply {
    porthole.call("click", json!({ "location": { "name": name } })).await
}

fn script(source: &'static str) -> axum::routing::MethodRouter {
    get(async move || ([(header::CONTENT_TYPE, "text/javascript")], source))
}

#[tokio::test]
async fn a_workers_socket_is_held_from_its_first_message() {
    let source = "const socket = new WebSocket(location.origin.replace('http', 'ws') + '/live');
        socket.onopen = () => { for (let n = 0; n < 250; n++) socket.send(`update ${n}`); socket.send('ping') };
        socket.onmessage = ({ data }) => data === 'ping' && postMessage(0)";
    let (site, heard) = Site::with_socket(Router::new().route("/own.js", script(source))).await;
    let porthole = Porthole::acting().await;
    let page =
        "<button onclick=\"new Worker('/own.js').onmessage = () => document.body.append('Alive')\">Start</button>";
    if Porthole::lane() == "firefox" {
        porthole.open(&site, page).await;
        click(&porthole, "Start").await.has("cannot hold what a worker sends");
        return;
    }
    for (choice, count) in [("Don't allow", 1), ("Allow", 252)] {
        porthole.open(&site, page).await;
        porthole.decide(choice);
        click(&porthole, "Start").await;
        porthole.call("wait_for", json!({ "condition": "text", "value": "Alive" })).await.ok();
        porthole.view().await;
        eventually("the messages", || heard.lock().len() == count).await;
        assert_eq!(porthole.take_prompts().len(), 1);
    }
    let updates: Vec<String> = heard.lock().iter().filter(|it| *it != "ping").cloned().collect();
    assert_eq!(updates, Vec::from_iter((0..250).map(|number| format!("update {number}"))));
}

#[tokio::test]
async fn a_sockets_messages_share_their_actions_decision() {
    let (porthole, (site, heard)) = (Porthole::acting().await, Site::with_socket(Router::new()).await);
    let page = r#"<input aria-label=Note oninput="socket.send('edit ' + value)"><p id=out></p>
        <button onclick="fetch('/layout', { method: 'PUT', body: '{}' }); socket.send('run cell 3')">Run</button>
        <button onclick='socket.send(JSON.stringify({ action: "delete", id: 3 }))'>Tidy</button>
        <button onclick="socket.send('finish'); location = '/next'">Finish</button>
        <button onclick='socket.send(`{"type":"subscribe"}`)'>Prices</button><script>
        const socket = new WebSocket(location.origin.replace('http', 'ws') + '/live');
        socket.onopen = () => out.textContent = 'Connected';
        socket.onmessage = ({ data }) => out.textContent = `Heard ${data}`</script>"#;
    porthole.open(&site, page).await;
    porthole.call("wait_for", json!({ "condition": "text", "value": "Connected" })).await.ok();
    porthole.decide("Allow");
    let sent = click(&porthole, "Run").await.has("sent PUT /layout").has("sent 1 message over a WebSocket");
    sent.has("Heard run cell 3");
    assert_eq!(porthole.take_prompts().len(), 1);
    porthole.decide("Don't allow");
    click(&porthole, "Run").await.refused("CONFIRMATION_REQUIRED").has("1 message dropped").has("out of step");
    click(&porthole, "Tidy").await.refused("CONFIRMATION_REQUIRED").has("destructive_submit");
    assert_eq!(porthole.take_prompts().len(), 2);

    click(&porthole, "Prices").await.has("Heard");
    porthole
        .call("type_text", json!({ "location": { "label": "Note" }, "text": "a" }))
        .await
        .refused("CONFIRMATION_REQUIRED");
    assert!(porthole.take_prompts().len() == 1 && site.writes().len() == 1);
    assert_eq!(*heard.lock(), ["run cell 3", r#"{"type":"subscribe"}"#]);

    porthole.decide("Allow");
    click(&porthole, "Finish").await.has("navigated");
    eventually("the last message", || heard.lock().last().unwrap() == "finish").await;
}

#[tokio::test]
async fn no_kind_of_worker_gets_a_write_past_a_no() {
    let routes = Router::new()
        .route("/own.js", script("onmessage = () => fetch('/orders/1', { method: 'DELETE' })"))
        .route("/shared.js", script("onconnect = ({ ports }) => ports[0].onmessage = () => fetch('/orders/2', { method: 'DELETE' })"))
        .route("/service.js", script("oninstall = () => skipWaiting(); onactivate = (event) => event.waitUntil(clients.claim()); onfetch = (event) => event.respondWith(fetch(event.request))"));
    let (porthole, site) = (Porthole::acting().await, Site::with_routes(routes).await);
    let page = "<button onclick='own.postMessage(1); setTimeout(() => {}, 900)'>Own</button><button onclick='shared.port.postMessage(1)'>Shared</button>
        <button onclick=\"fetch('/orders/3', { method: 'DELETE' })\">Service</button><script>
        const own = new Worker('/own.js'), shared = new SharedWorker('/shared.js');
        Promise.resolve(navigator.serviceWorker?.register('/service.js')).then((it) => it && navigator.serviceWorker.ready).then(() => document.body.append('Ready'))</script>";
    porthole.open(&site, page).await;
    porthole.call("wait_for", json!({ "condition": "text", "value": "Ready" })).await.ok();
    for name in ["Own", "Shared", "Service"] {
        click(&porthole, name).await.refused("CONFIRMATION_REQUIRED");
    }
    assert_eq!(site.writes(), Vec::<String>::new());
}

#[tokio::test]
async fn a_preflight_is_the_servers_own() {
    let granted = [("access-control-allow-origin", "*"), ("access-control-allow-methods", "PUT")];
    let routes = Router::new()
        .route("/closed", any(async || StatusCode::FORBIDDEN))
        .route("/open", any(async move || (granted, "")));
    let (porthole, site, other) = (Porthole::with_packs(&[]).await, Site::new().await, Site::with_routes(routes).await);
    let button = |name: &str| {
        format!(
            "<button onclick=\"fetch('{}', {{ method: 'PUT' }}).catch(() => {{}})\">{name}</button>",
            other.url(&format!("/{name}"))
        )
    };
    porthole.open(&site, &(button("closed") + &button("open"))).await;
    click(&porthole, "closed").await.ok();
    click(&porthole, "open").await.ok();
    eventually("the granted write", || !other.writes().is_empty()).await;
    assert_eq!(other.writes(), ["PUT /open"]);
}

#[tokio::test]
async fn an_approved_write_arrives_though_its_page_moves_on() {
    let (porthole, site) = (Porthole::acting().await, Arc::new(Site::new().await));
    let page = "<button onclick=\"fetch('/note', { method: 'POST', body: 'a' }); setTimeout(() => { fetch('/leaving', { keepalive: true }); location = '/next' }, 50)\">Go</button>";
    porthole.open(&site, page).await;
    let watched = site.clone();
    porthole.respond(move || {
        let site = watched.clone();
        async move {
            eventually("the page's leaving", || site.received().iter().any(|request| request.path == "/leaving")).await;
            json!({ "action": "accept", "content": { "decision": "Allow" } })
        }
    });
    let reply = click(&porthole, "Go").await.has("navigated");
    // Firefox ends a page's requests as it begins to leave.
    if Porthole::lane() == "firefox" {
        reply.has("POST /note → no answer");
        return;
    }
    reply.has("sent POST /note → 200");
    assert_eq!(site.writes(), ["POST /note a"]);
}

#[tokio::test]
async fn the_cache_works_after_an_action_and_hides_nothing_from_a_rule() {
    let headers = [(header::CONTENT_TYPE, "text/javascript"), (header::CACHE_CONTROL, "max-age=600")];
    let routes = Router::new().route("/app.js", get(async move || (headers, "document.write('From the app')")));
    let (porthole, site) = (Porthole::with_packs(&[]).await, Site::with_routes(routes).await);
    let page = "<button>Nothing</button><script src=/app.js></script>";
    for _ in 0..3 {
        porthole.open(&site, page).await;
        porthole.view().await.has("From the app");
        click(&porthole, "Nothing").await.ok();
    }
    if Porthole::lane() == "chromium" {
        assert_eq!(site.received().iter().filter(|request| request.path == "/app.js").count(), 1);
        porthole.call("list_requests", json!({ "since": "navigation" })).await.has("/app.js");
    }
    let mock = json!({ "action": "mock", "patterns": ["/app.js"], "body": "document.write('From the mock')" });
    porthole.call("set_routing", mock).await.ok();
    porthole.open(&site, page).await;
    porthole.view().await.has("From the mock");
}
