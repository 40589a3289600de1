//! Writes that come late, again, or from a page that is leaving, judged by what the site received.

use std::sync::Arc;

use axum::Router;
use axum::routing::get;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::sync::Semaphore;

use crate::support::*;

const NOTHING: [&str; 0] = [];

async fn click(porthole: &Porthole, name: &str) -> Reply {
    porthole.call("click", json!({ "location": { "name": name } })).await
}

async fn wait_for(porthole: &Porthole, text: &str) -> Reply {
    porthole.call("wait_for", json!({ "condition": "text", "value": text })).await.ok()
}

fn prompts(porthole: &Porthole) -> Vec<String> {
    porthole.take_prompts().iter().map(|it| it["message"].as_str().unwrap().into()).collect()
}

/// Its `/due` answers once for each permit, so that a page can act when the test says so.
async fn site_with_cue() -> (Site, Arc<Semaphore>) {
    let cue = Arc::new(Semaphore::new(0));
    let waiting = cue.clone();
    (
        Site::with_routes(Router::new().route("/due", get(async move || waiting.acquire().await.unwrap().forget())))
            .await,
        cue,
    )
}

#[tokio::test]
async fn a_late_write_waits_for_the_next_call_and_is_audited_under_its_action() {
    let (porthole, (site, cue)) = (Porthole::acting().await, site_with_cue().await);
    let page = "<p id=out></p><input id=field aria-label=Title><button>Other</button><script>const due = fetch('/due');
        const save = (path, title) => fetch(path, { method: 'POST', body: JSON.stringify({ title }) });
        field.oninput = () => window.saving ??= due.then(() => save('/draft', field.value)).then(() => 'Saved', () => 'Failed').then((it) => out.textContent = it)</script>";
    for (choice, outcome, writes) in [("Don't allow", "Failed", 0), ("Allow", "Saved", 1)] {
        porthole.open(&site, page).await;
        porthole.decide(choice);
        porthole.call("type_text", json!({ "location": { "name": "Title" }, "text": "Opening day" })).await.ok();
        cue.add_permits(1);
        wait_for(&porthole, outcome).await.has("after the action, the page").has("POST /draft");
        let asked = prompts(&porthole);
        assert!(
            matches!(&asked[..], [only] if only.contains("Title = Opening day") && only.contains("some time after")),
            "{asked:?}"
        );
        assert_eq!(site.writes().len(), writes);
    }
    let audit = porthole.call("get_audit", json!({ "tool": "type_text" })).await;
    audit.has(r#""fate":"declined","manner":"elicitation","late":true"#).has(r#""fate":"sent","manner":"elicitation""#);
    let log =
        Porthole::command(porthole.home.path(), &[]).args(["audit", "--tool", "type_text"]).output().await.unwrap();
    assert!(String::from_utf8_lossy(&log.stdout).contains("later, POST /draft: declined by elicitation"), "{log:?}");
}

#[tokio::test]
async fn the_control_page_shows_a_late_write_with_no_call_running() {
    let (porthole, (site, cue)) =
        (Porthole::start(Asking::Never, &[("ALLOW_ACTING", "1"), ("CONTROL_PAGE", "1")]).await, site_with_cue().await);
    let page = "<button onclick=\"due.then(() => fetch('/orders/3', { method: 'DELETE' }))\">Tidy</button><script>const due = fetch('/due')</script>";
    porthole.open(&site, page).await;
    click(&porthole, "Tidy").await.ok();
    cue.add_permits(1);
    let person = Person::new().await;
    let control = person.open(&porthole.control_address().await).await;
    control.until("questions.innerText.includes('DELETE')").await;
    assert_eq!(site.writes(), NOTHING);
    control.press("Allow").await;
    eventually("the deletion", || site.writes() == ["DELETE /orders/3"]).await;
    control.until("calls.innerText.includes('later, DELETE /orders/3: sent')").await;
}

#[tokio::test]
async fn a_no_holds_through_retries_leaving_and_the_next_load() {
    let (porthole, site) = (Porthole::acting().await, Site::new().await);
    let page = "<p id=out></p><button onclick='localStorage.outbox = 1; flush(3)'>Apply</button><script>
        const flush = (tries) => fetch('/save', { method: 'POST', body: 'a' }).catch(() => tries ? flush(tries - 1) : out.textContent = 'Gave up');
        if (localStorage.outbox) flush(1);
        onpagehide = () => { navigator.sendBeacon('/flush', 'a'); fetch('/keep', { method: 'PUT', body: 'a', keepalive: true }) }</script>";
    porthole.open(&site, page).await;
    click(&porthole, "Apply").await.refused("CONFIRMATION_REQUIRED");
    wait_for(&porthole, "Gave up").await;
    porthole.open(&site, page).await;
    wait_for(&porthole, "Gave up").await;
    assert_eq!((site.writes(), prompts(&porthole).len()), (vec![], 1));
    porthole
        .call("get_audit", json!({ "tool": "click" }))
        .await
        .has(r#""reason":"declined""#)
        .has(r#""fate":"stopped""#);

    porthole.decide("Allow");
    click(&porthole, "Apply").await.has("sent POST /save");
    assert_eq!((site.writes(), prompts(&porthole).len()), (vec!["POST /save a".to_owned()], 1));
}

#[tokio::test]
async fn what_a_leaving_page_sends_is_asked_about() {
    let (porthole, site) = (Porthole::acting().await, Site::new().await);
    let page = "<button onclick=\"onpagehide = () => navigator.sendBeacon('/settings', 'limit=9')\">Raise</button>";
    for choice in ["Don't allow", "Allow"] {
        porthole.open(&site, page).await;
        porthole.decide(choice);
        click(&porthole, "Raise").await.ok();
        let mut said = porthole.open(&site, "<h1>Next</h1>").await.text;
        while !said.contains("POST /settings") {
            assert_eq!(site.writes(), NOTHING);
            said = porthole.view().await.text;
        }
        assert_eq!(prompts(&porthole).len(), 1);
    }
    // Firefox ends what is held when its page goes.
    if Porthole::lane() != "firefox" {
        eventually("the allowed beacon", || site.writes() == ["POST /settings limit=9"]).await;
    }
}

#[tokio::test]
async fn leaving_waits_for_the_save_that_typing_began() {
    let (porthole, site) = (Porthole::with_packs(&[]).await, Site::new().await);
    let page = "<a href=/next>Next</a><input aria-label=Note
        oninput=\"clearTimeout(window.timer); timer = setTimeout(() => fetch('/note', { method: 'PUT', body: value }), 1500)\">";
    let ways = [
        ("navigate", json!({ "url": site.url("/next") })),
        ("click", json!({ "location": { "name": "Next" } })),
        ("manage_tabs", json!({ "action": "close" })),
        ("manage_session", json!({ "action": "close" })),
    ];
    for (count, (tool, arguments)) in (1..).zip(ways) {
        porthole.open(&site, page).await;
        porthole.call("type_text", json!({ "location": { "label": "Note" }, "text": "ab" })).await.ok();
        porthole.call(tool, arguments).await.ok();
        assert_eq!(site.writes(), vec!["PUT /note ab"; count], "{tool}");
    }
}

#[tokio::test]
async fn a_link_that_acts_is_gated_however_it_is_opened() {
    let (porthole, site) = (Porthole::acting().await, Site::new().await);
    let address = "/wiki?action=rollback&token=9f8a7c6e";
    let page = format!("<a href='{address}'>Back out</a><button onclick=\"location = '{address}'\">Go</button>");
    let opened = || site.received().iter().filter(|request| request.path == address).count();
    let ways = [
        ("navigate", json!({ "url": site.url(address) })),
        ("click", json!({ "location": { "name": "Back out" } })),
        ("click", json!({ "location": { "name": "Go" } })),
    ];
    porthole.decide("Allow");
    for (count, (tool, arguments)) in (1..).zip(ways.clone()) {
        porthole.open(&site, &page).await;
        porthole.call(tool, arguments).await.ok();
        assert_eq!((opened(), prompts(&porthole).len()), (count, 1), "{tool}");
    }
    porthole.decide("Don't allow");
    for (tool, arguments) in ways {
        porthole.open(&site, &page).await;
        porthole.call(tool, arguments).await.refused("CONFIRMATION_REQUIRED");
    }
    Porthole::read_only().await.call("navigate", json!({ "url": site.url(address) })).await.refused("READ_ONLY_MODE");
    assert_eq!(opened(), 3);
}

#[tokio::test]
async fn a_write_whose_connection_breaks_is_sent_once_and_said_to_be_unsure() {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let (address, posts) = (format!("http://{}/", listener.local_addr().unwrap()), Arc::new(Semaphore::new(0)));
    let count = posts.clone();
    let _server = tokio_util::task::AbortOnDropHandle::new(tokio::spawn(async move {
        while let Ok((mut stream, _)) = listener.accept().await {
            let mut head = [0; 4096];
            if stream.read(&mut head).await.is_ok() && head.starts_with(b"POST") {
                count.add_permits(1);
                continue;
            }
            let page = "<form method=post><button>Save</button></form><button onclick=\"fetch('/', { method: 'POST' })\">Sync</button>";
            drop(
                stream.write_all(format!("HTTP/1.0 200 OK\r\nContent-Type: text/html\r\n\r\n{page}").as_bytes()).await,
            );
        }
    }));
    let porthole = Porthole::with_packs(&[]).await;
    porthole.call("navigate", json!({ "url": address })).await.ok();
    click(&porthole, "Sync").await.has("sent POST / → no answer; it may have arrived");
    click(&porthole, "Save").await.refused("PAGE_UNREACHABLE").has("may have arrived").lacks("retryable");
    assert_eq!(posts.available_permits(), 2);
}

#[tokio::test]
async fn a_slow_server_is_no_hung_script() {
    let slow = async || tokio::time::sleep(std::time::Duration::from_secs(13)).await;
    let site = Site::with_routes(Router::new().route("/save", axum::routing::post(slow))).await;
    let porthole = Porthole::with_packs(&[]).await;
    porthole.open(&site, "<form method=post action=/save><button>Save</button></form>").await;
    click(&porthole, "Save").await.ok().has("sent POST /save → 200");
}
