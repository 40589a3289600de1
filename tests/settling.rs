//! Settling: answers over sockets, routes drawn late, polls, and pages that never stop opening dialogs.

use std::time::Duration;

use axum::Router;
use axum::extract::ws::{Message, WebSocket, WebSocketUpgrade};
use axum::routing::get;

use crate::support::*;

async fn click(porthole: &Porthole, name: &str) -> Reply {
    porthole.call("click", json!({ "location": { "name": name } })).await.ok()
}

/// Plays each message as a script: "300=text" sends the text after 300 ms. A heartbeat goes on all the while.
async fn play(mut socket: WebSocket) {
    let (later, mut due) = tokio::sync::mpsc::unbounded_channel::<String>();
    let mut heartbeat = tokio::time::interval(Duration::from_millis(150));
    for beat in 0.. {
        let text = tokio::select! {
            _ = heartbeat.tick() => format!("beat {beat}"),
            Some(text) = due.recv() => text,
            message = socket.recv() => {
                let Some(Ok(Message::Text(script))) = message else { return };
                let later = later.clone();
                tokio::spawn(async move {
                    for (delay, text) in script.split(',').filter_map(|step| step.split_once('=')) {
                        tokio::time::sleep(Duration::from_millis(delay.parse().unwrap())).await;
                        drop(later.send(text.to_owned()));
                    }
                });
                continue;
            }
        };
        if socket.send(text.into()).await.is_err() {
            return;
        }
    }
}

#[tokio::test]
async fn an_action_waits_for_the_answer_to_its_socket_message() {
    let routes = Router::new().route("/socket", get(async |upgrade: WebSocketUpgrade| upgrade.on_upgrade(play)));
    let (porthole, site) = (Porthole::acting().await, Site::with_routes(routes).await);
    porthole.decide("Allow");
    let scripts = [
        ("Slow", "700=Total 42"),
        ("Acknowledged", "0=ack,900=Total 43"),
        ("Piecemeal", "0=One,150=Two,150=Total 44"),
        ("Worked on", "0=state running,0=Started,1500=Total 45,0=state idle"),
        ("Unanswered", "note"),
        ("Endless", "0=state running"),
    ];
    let buttons: String = scripts
        .iter()
        .map(|(name, script)| format!("<button onclick=\"socket.send('{script}')\">{name}</button>"))
        .collect();
    let page = format!(
        "{buttons}<button>Local</button><p id=out></p><p id=live></p><script>
        const socket = new WebSocket(`ws://${{location.host}}/socket`);
        socket.onopen = () => {{ socket.send('200=Welcome'); setInterval(() => socket.send('ping'), 100) }};
        socket.onmessage = ({{ data }}) => {{
          if (data.startsWith('beat')) {{ socket.send('pong'); if (data.slice(5) > 20) live.textContent ||= 'Beating' }}
          else if (data.startsWith('state')) out.dataset.state = data.slice(6);
          else if (data != 'ack') out.textContent = data }}</script>"
    );
    porthole.open(&site, &page).await;
    porthole.view().await.has("Welcome");
    porthole.call("wait_for", json!({ "condition": "text", "value": "Beating" })).await.ok();
    for (index, (name, _)) in scripts.iter().take(4).enumerate() {
        click(&porthole, name).await.has(&format!("Total {}", 42 + index)).lacks("still_loading");
    }
    click(&porthole, "Local").await.lacks("still_loading");
    click(&porthole, "Unanswered").await.lacks("still_loading");
    click(&porthole, "Endless").await.has("\"still_loading\":true");
}

#[tokio::test]
async fn a_navigation_waits_for_a_route_that_is_drawn_after_a_timer() {
    let (porthole, site) = (Porthole::acting().await, Site::new().await);
    let url = site.page(
        "/app",
        "<a href=#/sent>Sent</a><main id=view></main><script>
        (onhashchange = () => setTimeout(() => view.textContent = `Folder ${location.hash.slice(2) || 'inbox'}`, 400))()</script>",
    );
    for (arguments, folder) in [
        (json!({ "url": url }), "inbox"),
        (json!({ "url": format!("{url}#/drafts") }), "drafts"),
        (json!({ "action": "back" }), "inbox"),
        (json!({ "action": "forward" }), "drafts"),
        (json!({ "action": "reload" }), "drafts"),
    ] {
        // Firefox's automation never reports a step back within a document.
        if arguments["action"].is_string() && Porthole::lane() == "firefox" {
            continue;
        }
        porthole.call("navigate", arguments).await.ok();
        porthole.view().await.has(&format!("Folder {folder}"));
    }
    click(&porthole, "Sent").await.has("Folder sent");
}

#[tokio::test]
async fn a_poll_holds_no_click_up() {
    let after = |ms, text: &'static str| {
        get(async move || {
            tokio::time::sleep(Duration::from_millis(ms)).await;
            text
        })
    };
    let routes = Router::new().route("/quick", after(0, "ok")).route("/slow", after(120, "ok"));
    let (porthole, site) = (Porthole::acting().await, Site::with_routes(routes).await);
    // Firefox's automation takes longer over a request than the quickest pace allows.
    let pace = if Porthole::lane() == "firefox" { 200 } else { 25 };
    let polls = [
        ("/quick", "setInterval(() => fetch('/quick?' + Date.now()), pace)"),
        (
            "/slow",
            "(async () => { for (;;) { await fetch('/slow'); await new Promise((go) => setTimeout(go, 25)) } })()",
        ),
    ];
    for (address, poll) in polls {
        // A click that is held up ends among unfinished polls, and says `still_loading`.
        let page = format!(
            "<p id=out></p><button onclick=\"out.textContent = 'Count ' + ++count\">Add</button>
            <button onclick=\"fetch('{address}?own').then((answer) => answer.text()).then((text) => out.textContent = 'Got ' + text)\">Refresh</button>
            <script>count = 0; pace = {pace}; {poll}</script>"
        );
        porthole.open(&site, &page).await;
        for _ in 0..8 {
            click(&porthole, "Add").await.has("Count").lacks("still_loading");
        }
        click(&porthole, "Refresh").await.has("Got ok").lacks("still_loading");
    }
}

#[tokio::test]
async fn a_page_that_opens_dialogs_without_pause_can_be_left() {
    let (porthole, site) = (Porthole::acting().await, Site::new().await);
    for (script, keeps_history) in
        [("setInterval(() => alert(1))", true), ("setInterval(() => confirm(1))", true), ("for (;;) confirm(1)", false)]
    {
        porthole.open(&site, &format!("<button onclick='{script}'>Start</button>")).await;
        click(&porthole, "Start").await;
        let left = porthole.open(&site, "<title>Away</title>").await.has("# Away");
        assert_eq!(!left.text.contains("was replaced"), keeps_history, "{}", left.text);
    }
}
