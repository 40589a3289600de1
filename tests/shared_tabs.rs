//! Tabs that the person shares through the extension. Only the test's own hands use the browser's debugging port.

use axum::Router;
use axum::extract::ws::{Message, WebSocketUpgrade};
use axum::routing::get;
use futures::{SinkExt, StreamExt};
use tokio_tungstenite::tungstenite::client::IntoClientRequest;

use crate::support::*;

const MAIL: &str = r#"<title>Mail</title><h1>Inbox</h1><input aria-label="Note" id="note">
    <button onclick="fetch('/save', { method: 'POST', body: note.value })">Keep</button>
    <button onclick="socket.send('update ' + note.value)">Chat</button>
    <a href="/letter" target="_blank">Letter</a> <button onclick="window.open('/private')">Private</button>
    <p id="token"></p><script>window.socket = new WebSocket(`ws://${location.host}/live`)</script>"#;
const SIGN_IN: &str = "document.cookie = 'sid=c4naryJar88'; token.append('Session c4naryJar88')";
const GROUPED: &str = "chrome.tabGroups.query({ title: 'Porthole' })
    .then(([group]) => group ? chrome.tabs.query({ groupId: group.id }) : []).then(tabs => tabs.map(it => it.title).join())";

async fn start(state: &tempfile::TempDir) -> Porthole {
    let state = state.path().to_str().unwrap();
    let settings = [("LANE", "attach"), ("EXTENSION", "1"), ("ALLOW_ACTING", "1"), ("ALL_PACKS", "1")];
    Porthole::start(Asking::Never, &[&settings[..], &[("STATE_DIR", state)]].concat()).await
}

async fn share_mail(popup: &PersonsTab<'_>, mail: &PersonsTab<'_>) {
    mail.send("Page.bringToFront", json!({})).await;
    popup.until("share.title.includes('Mail')").await;
    popup.press_behind("Share this tab").await;
    popup.until("shared.innerText.includes('Mail')").await;
}

/// The list of tabs, once it has this many. A change that the person makes takes a moment to arrive.
async fn tabs(porthole: &Porthole, count: usize) -> Reply {
    let deadline = std::time::Instant::now() + std::time::Duration::from_secs(60);
    loop {
        let list = porthole.call("manage_tabs", json!({})).await;
        if list.header["tabs"] == count {
            return list;
        }
        assert!(std::time::Instant::now() < deadline, "never {count} tabs: {}", list.text);
    }
}

async fn only_page(porthole: &Porthole) -> String {
    let list = tabs(porthole, 1).await;
    list.body().lines().find(|line| line.contains("(lent to you)")).unwrap().split(' ').next().unwrap().to_owned()
}

async fn click(porthole: &Porthole, page: &str, name: &str) -> Reply {
    porthole.call("click", json!({ "page": page, "location": { "name": name } })).await
}

#[tokio::test]
async fn a_job_is_done_in_a_shared_tab_and_no_other_tab_exists() {
    let (person, (site, _), state) =
        (Person::new().await, Site::with_socket(Router::new()).await, tempfile::tempdir().unwrap());
    let bank = Site::new().await;
    let other = person.open(&bank.page("/bank", "<title>Bank</title>Balance")).await;
    other.value("document.cookie = 'bank=1; path=/bank'").await;
    let mail = person.open(&site.page("/mail", MAIL)).await;
    mail.value(SIGN_IN).await;
    let porthole = start(&state).await;
    porthole.call("manage_tabs", json!({})).await.refused("LANE_UNSUPPORTED").has("No browser is paired");
    let popup = person.open_popup().await;
    let control = popup.pair(&porthole.control_address().await).await;
    popup.until("!sharing.hidden && share.disabled").await;
    tabs(&porthole, 0).await.has("Share this tab");

    share_mail(&popup, &mail).await;
    let page = only_page(&porthole).await;
    assert_eq!(popup.value(GROUPED).await, "Mail");
    porthole.call("get_text", json!({})).await.has("Inbox").has("Session").lacks("c4nary");
    porthole.call("get_text", json!({ "page": "p2" })).await.refused("NOT_FOUND");
    porthole.call("manage_cookies", json!({})).await.has("sid").lacks("bank").lacks("c4nary");
    porthole.call("type_text", json!({ "location": { "label": "Note" }, "text": "refused" })).await.ok();
    tokio::join!(click(&porthole, &page, "Keep"), popup.press_behind("Don't allow")).0.refused("CONFIRMATION_REQUIRED");
    popup.until("!questions.children.length").await;
    porthole.call("fill_form", json!({ "fields": { "Note": "agreed" } })).await.ok();
    tokio::join!(click(&porthole, &page, "Keep"), popup.press_behind("Allow")).0.has("sent POST /save");
    assert_eq!(site.writes(), ["POST /save agreed"]);
    assert_eq!(site.received().iter().find(|it| it.method == "POST").unwrap().headers["cookie"], "sid=c4naryJar88");
    porthole.call("take_screenshot", json!({})).await.ok();

    // What the agent opens joins the group, and has the gates. What the person opens from a shared tab does neither.
    site.page("/letter", &MAIL.replace("Mail", "Letter"));
    let letter = click(&porthole, &page, "Letter").await.has("new_page").header["new_page"].clone();
    porthole
        .call("manage_tabs", json!({ "action": "open", "url": site.page("/own", "<title>Own</title>") }))
        .await
        .ok();
    let declined = tokio::join!(click(&porthole, letter.as_str().unwrap(), "Keep"), popup.press_behind("Don't allow"));
    declined.0.refused("CONFIRMATION_REQUIRED");
    site.page("/private", "<title>Diary</title>");
    mail.press("Private").await;
    popup.until("chrome.tabs.query({ title: 'Diary', groupId: -1 }).then(tabs => tabs.length == 1)").await;
    tabs(&porthole, 3).await.lacks("/private").lacks("Bank");
    popup.until(&format!("{GROUPED}.then(it => it.split(',').sort() == 'Letter,Mail,Own')")).await;
    porthole.call("manage_session", json!({ "action": "close" })).await.ok();
    popup.until("chrome.tabs.query({}).then(tabs => !tabs.some(it => /Letter|Own/.test(it.title)))").await;

    // Each way to end access does so while a write waits for its answer, and that write is never sent.
    let drag_out = "chrome.tabs.query({ title: 'Mail' }).then(([tab]) => chrome.tabs.ungroup(tab.id))";
    for way in ["popup", "drag", "control page"] {
        let page = only_page(&porthole).await;
        let ends = async {
            popup.until("questions.innerText.includes('/save')").await;
            match way {
                "popup" => popup.press_behind("Take back").await,
                "drag" => drop(popup.value(drag_out).await),
                _ => control.press("Take back").await,
            }
        };
        let (ended, ()) = tokio::join!(click(&porthole, &page, "Keep"), ends);
        assert_eq!(ended.lacks("unanswered").header["ok"], false, "{way}");
        let refusal = porthole.call("get_text", json!({ "page": page })).await.lacks("Inbox");
        assert_eq!(refusal.header["ok"], false, "{way}");
        tabs(&porthole, 0).await;
        popup
            .until(&format!("{GROUPED}.then(it => !it && !shared.children.length && !questions.children.length)"))
            .await;
        share_mail(&popup, &mail).await;
    }
    porthole.call("manage_tabs", json!({ "action": "release", "page": only_page(&porthole).await })).await.ok();
    tabs(&porthole, 0).await;
    popup.until("!shared.children.length").await;
    mail.value("fetch('/theirs', { method: 'POST' })").await;
    assert_eq!(site.writes(), ["POST /save agreed", "POST /theirs"]);
}

#[tokio::test]
async fn sharing_outlasts_the_worker_and_the_server() {
    let (person, (site, heard), state) =
        (Person::new().await, Site::with_socket(Router::new()).await, tempfile::tempdir().unwrap());
    let mail = person.open(&site.page("/mail", MAIL)).await;
    let mut porthole = start(&state).await;
    let popup = person.open_popup().await;
    popup.pair(&porthole.control_address().await).await;
    share_mail(&popup, &mail).await;

    let page = only_page(&porthole).await;
    let stops = async {
        popup.until("questions.innerText.includes('/save')").await;
        person.stop_worker().await;
    };
    assert_eq!(tokio::join!(click(&porthole, &page, "Keep"), stops).0.header["ok"], false);
    // Any tab wakes it, as its alarm would within 30 seconds.
    person.open(&site.url("/news")).await;
    porthole.call("get_text", json!({ "page": only_page(&porthole).await })).await.has("Inbox");

    let second = start(&state).await;
    second.call("manage_tabs", json!({})).await.refused("CONFLICT").has("Another session");
    porthole.child.kill().await.unwrap();
    let page = only_page(&second).await;
    porthole = second;
    // The popup has learnt the new control page, and the hooks of the first loan hold messages again.
    tokio::join!(click(&porthole, &page, "Chat"), popup.press_behind("Don't allow")).0.refused("CONFIRMATION_REQUIRED");

    popup.press_behind("Unpair").await;
    popup.until(&format!("{GROUPED}.then(it => !it && sharing.hidden)")).await;
    mail.value("socket.send('theirs')").await;
    eventually("the person's own message arrives", || !heard.lock().is_empty()).await;
    assert_eq!((heard.lock().clone(), site.writes()), (vec!["theirs".to_owned()], vec![]));
}

#[tokio::test]
async fn only_a_click_in_the_extension_pairs_and_each_side_checks_the_other() {
    let (state, folders) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let (ours, other) = (folders.path().join("ours"), folders.path().join("other"));
    let write =
        async |folder| Porthole::command(state.path(), &[]).arg("extension").arg(folder).output().await.unwrap();
    assert!(write(ours.as_path()).await.status.success() && !write(folders.path()).await.status.success());
    std::fs::create_dir(&other).unwrap();
    let manifest = json!({
        "manifest_version": 3, "name": "Other", "version": "1", "host_permissions": ["http://127.0.0.1/*"],
        "background": { "service_worker": "other.js" },
    });
    for (name, text) in [("manifest.json", manifest.to_string()), ("other.js", String::new())] {
        std::fs::write(other.join(name), text).unwrap();
    }
    let (person, site) = (Person::with_extensions(&[&ours, &other]).await, Site::new().await);
    let porthole = start(&state).await;
    let (address, file) = (porthole.control_address().await, state.path().join("extension.json"));
    let (origin, key) = address.split_once("/#porthole-").unwrap();

    // Even with the control page's key, neither a page nor another extension is paired.
    let popup = person.open_popup().await;
    let control = person.open(&address).await;
    let asks = format!(
        "fetch('{origin}/api/pairing', {{ method: 'POST', headers: {{ authorization: 'Bearer {key}' }} }})
            .then(it => it.status, () => 'blocked')"
    );
    assert_eq!(control.value(&asks).await, 403);
    assert_eq!(person.open(&site.url("/")).await.value(&asks).await, "blocked");
    let stranger = person.open(&format!("{}other.js", person.extension_with("other.js").await)).await;
    assert_eq!(stranger.value(&asks).await, 403);
    let id = popup.value("chrome.runtime.id").await;
    let wish = format!("chrome.runtime.sendMessage({id}, {{ to: 'unpair' }}).then(() => 'heard', () => 'unheard')");
    assert_eq!(stranger.value(&wish).await, "unheard");
    assert_eq!(popup.value("chrome.storage.session.get('address')").await, json!({}));
    assert!(!file.exists());

    popup.pair(&address).await;
    popup.until("!sharing.hidden").await;
    let pairing: Value = serde_json::from_slice(&std::fs::read(&file).unwrap()).unwrap();
    let socket = format!("ws://127.0.0.1:{}/", pairing["port"]);

    // A program that takes the port is not told of any tab.
    let listener =
        tokio::net::TcpListener::bind(socket.trim_start_matches("ws://").trim_end_matches('/')).await.unwrap();
    let (told, mut heard) = tokio::sync::mpsc::unbounded_channel();
    let poses = async move |upgrade: WebSocketUpgrade| {
        upgrade.on_upgrade(async move |mut line| {
            line.recv().await;
            for text in [r#"{"nonce":"1","proof":"a guess"}"#, "{}", r#"{"id":1,"method":"Browser.getVersion"}"#] {
                line.send(Message::text(text)).await.ok();
            }
            told.send(matches!(line.recv().await, Some(Ok(Message::Text(_))))).ok();
        })
    };
    tokio::select! {
        _ = axum::serve(listener, Router::new().route("/", get(poses))).into_future() => unreachable!(),
        was_answered = heard.recv() => assert_eq!(was_answered, Some(false)),
    }

    // The relay takes no caller but the extension, and none that lacks the key. The real one is away meanwhile.
    popup.value("chrome.storage.local.remove('pairing')").await;
    let callers = async {
        let call = async |origin: String| {
            let mut request = socket.as_str().into_client_request().unwrap();
            request.headers_mut().insert("origin", origin.parse().unwrap());
            tokio_tungstenite::connect_async(request).await
        };
        let mut line = loop {
            match call(format!("chrome-extension://{}", id.as_str().unwrap())).await {
                Ok((line, _)) => break line,
                Err(_) => tokio::time::sleep(std::time::Duration::from_millis(50)).await,
            }
        };
        assert!(call(site.origin.clone()).await.unwrap_err().to_string().contains("401"));
        line.send(r#"{"nonce":"1"}"#.into()).await.unwrap();
        // Its own proof, sent back.
        let greeting = line.next().await.unwrap().unwrap();
        line.send(greeting).await.unwrap();
        assert!(line.next().await.unwrap().unwrap().is_close());
        popup.value(&format!("chrome.storage.local.set({{ pairing: {pairing} }})")).await;
    };
    tokio::join!(tabs(&porthole, 0), callers);
}
