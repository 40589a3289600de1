//! Staying signed in: profiles, `STORAGE_STATE`, and loading a login into a session that has its own.

use std::path::Path;

use axum::Router;
use axum::http::header;
use axum::routing::get;
use tempfile::TempDir;

use crate::support::*;

const DATABASE: &str = "const open = () => new Promise((done) => {
    const opening = indexedDB.open('app', 2);
    opening.onupgradeneeded = () => opening.result.createObjectStore('keys');
    opening.onsuccess = () => done(opening.result);
});";
const SIGN_IN: &str = "localStorage.theme = 'ochre';
    const user = { name: 'Kim', since: new Date('2020-01-02'), bytes: new Uint8Array([1, 2, 3]), note: new Blob(['hi']) };
    open().then((it) => it.transaction('keys', 'readwrite').objectStore('keys').put(user, 'user'));";
const SHOW: &str = "open().then((it) => {
    it.transaction('keys').objectStore('keys').get('user').onsuccess = async ({ target: { result: user } }) => {
        const held = user && [user.name, user.since.getUTCFullYear(), user.bytes.join(''), await user.note.text()];
        document.body.append(`Holds ${localStorage.theme} ${localStorage.draft} ${held}.`);
    };
});";
const SIGNED_IN: &str = "Holds ochre undefined Kim,2020,123,hi.";

async fn site() -> Site {
    let cookie = |line: &'static str| get(move || async move { ([(header::SET_COOKIE, line)], "Done") });
    let routes =
        Router::new().route("/in", cookie("sid=fixture-Qw71xx; HttpOnly")).route("/out", cookie("sid=; Max-Age=0"));
    let site = Site::with_routes(routes).await;
    site.page("/store", &format!("<script>{DATABASE}{SIGN_IN}</script>"));
    site.page("/show", &format!("<body><script>{DATABASE}{SHOW}</script>"));
    site
}

async fn go(porthole: &Porthole, url: String) {
    porthole.call("navigate", json!({ "url": url })).await.ok();
}

/// What the page finds in its storage, and the cookie that its server was sent.
async fn held(porthole: &Porthole, site: &Site) -> (String, Option<String>) {
    go(porthole, site.url("/show")).await;
    porthole.call("wait_for", json!({ "condition": "text", "value": "Holds" })).await.ok();
    let text = porthole.call("get_text", json!({})).await.ok();
    let request = site.received().into_iter().rfind(|request| request.path == "/show").unwrap();
    let cookie = request.headers.get(header::COOKIE).map(|value| value.to_str().unwrap().to_owned());
    (text.body().lines().find(|line| line.starts_with("Holds")).unwrap().to_owned(), cookie)
}

async fn profiles(state: &Path, words: &[&str]) -> (bool, String) {
    let settings = [("STATE_DIR", state.to_str().unwrap())];
    let output = Porthole::command(state, &settings).arg("profiles").args(words).output().await.unwrap();
    (output.status.success(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

#[tokio::test]
async fn a_profile_outlives_a_kill_and_is_shared_by_two_servers() {
    let (site, other, state) = (site().await, site().await, TempDir::new().unwrap());
    let file = state.path().join("profiles/work/state.json");
    let saved = || std::fs::read_to_string(&file).unwrap_or_default();
    let settings =
        [("PROFILE", "Work"), ("STATE_DIR", state.path().to_str().unwrap()), ("PREAUTH", "cross_site_data@*")];
    let mut first = Porthole::start(Asking::Never, &settings).await;
    // The origin is left as soon as it has stored something, as a sign-in service is.
    let passing = format!("<script>localStorage.draft = 'passed'; location = '{}'</script>", site.url("/in"));
    go(&first, other.page("/passing", &passing)).await;
    go(&first, site.url("/store")).await;
    eventually("all is saved", || ["fixture-Qw71xx", "Kim", "passed"].iter().all(|part| saved().contains(part))).await;
    first.call("manage_tabs", json!({})).await.has(r#""tabs":1"#);
    first.child.kill().await.unwrap();

    let (mut second, mut third) =
        tokio::join!(Porthole::start(Asking::Never, &settings), Porthole::start(Asking::Never, &settings));
    let (of_second, of_third) = tokio::join!(held(&second, &site), held(&third, &other));
    assert_eq!(of_second, (SIGNED_IN.into(), Some("sid=fixture-Qw71xx".into())));
    assert_eq!(of_third.0, "Holds undefined passed undefined.");
    second.open(&site, "<title>Token fixture-Qw71xx</title>").await.has("Token [redacted]");
    assert!(site.received().iter().all(|request| !request.path.contains("porthole")));
    let (was_removed, why) = profiles(state.path(), &["remove", "work"]).await;
    assert!(!was_removed && why.contains("in use"), "{why}");

    // Each writes only its own changes, the last of them as it ends.
    go(&second, site.url("/out")).await;
    third.open(&other, "<script>localStorage.draft = 'later'</script>").await;
    for server in [&mut second, &mut third] {
        server.close_input();
        server.child.wait().await.unwrap();
    }
    assert!(!saved().contains("fixture-Qw71xx") && saved().contains("later") && saved().contains("Kim"), "{}", saved());
    #[cfg(unix)]
    for (path, mode) in [(file.as_path(), 0o600), (file.parent().unwrap(), 0o700)] {
        assert_eq!(std::os::unix::fs::MetadataExt::mode(&path.metadata().unwrap()) & 0o777, mode);
    }
    assert!(profiles(state.path(), &[]).await.1.starts_with("work: 127.0.0.1 (saved "));

    std::fs::write(&file, "{\"cookies\": [").unwrap();
    assert!(profiles(state.path(), &[]).await.1.contains("its JSON breaks at line 1"));
    assert!(!profiles(state.path(), &["remove", ".."]).await.0);
    assert_eq!(profiles(state.path(), &["remove", "WORK"]).await, (true, "Removed work.\n".into()));
    assert!(!file.parent().unwrap().exists());
}

#[tokio::test]
async fn a_login_is_added_whole_or_not_at_all() {
    let (site, other, folder) = (site().await, site().await, TempDir::new().unwrap());
    let write = |name: &str, text: String| {
        std::fs::write(folder.path().join(name), text).unwrap();
        folder.path().join(name).to_str().unwrap().to_owned()
    };
    let fixture = |site: &Site| include_str!("../fixtures/profiles/version-1.json").replace("ORIGIN", &site.origin);
    let start = write("start.json", format!("\u{feff}{}", fixture(&site).replace(',', ",\r\n").replace("Lax", "lax")));
    let porthole =
        Porthole::with_packs(&[("STORAGE_STATE", &start), ("ALLOWED_ROOTS", folder.path().to_str().unwrap())]).await;
    assert_eq!(held(&porthole, &site).await, (SIGNED_IN.into(), Some("sid=fixture-Qw71xx".into())));

    porthole.open(&other, "<script>localStorage.draft = 'mine'</script>").await;
    let mut login: Value = serde_json::from_str(&fixture(&other)).unwrap();
    login["cookies"][0]["value"] = "second-Qw71xx".into();
    let huge = json!({ "origin": site.origin, "localStorage": [{ "name": "big", "value": "x".repeat(6 << 20) }] });
    login["origins"].as_array_mut().unwrap().push(huge);
    let load = async |login: &Value| {
        porthole.call("load_auth_state", json!({ "path": write("login.json", login.to_string()) })).await
    };
    load(&login).await.refused("VALIDATION_FAILED").has("quota").has(&site.origin);
    assert_eq!(
        held(&porthole, &other).await,
        ("Holds undefined mine undefined.".into(), Some("sid=fixture-Qw71xx".into()))
    );

    login["origins"].as_array_mut().unwrap().pop();
    let partitioned = json!({ "name": "chip", "value": "1", "domain": "widget.example", "path": "/", "secure": true,
        "sameSite": "None", "partitionKey": "https://shop.example", "_crHasCrossSiteAncestor": true });
    login["cookies"].as_array_mut().unwrap().push(partitioned);
    load(&login).await.ok();
    assert_eq!(
        held(&porthole, &other).await,
        ("Holds ochre mine Kim,2020,123,hi.".into(), Some("sid=second-Qw71xx".into()))
    );
    if Porthole::lane() == "chromium" {
        assert!(porthole.call("save_auth_state", json!({})).await.ok().file_text().contains("https://shop.example"));
    }
}

#[tokio::test]
async fn a_later_playwrights_state_loads_by_every_way() {
    let (site, folder) = (Site::new().await, TempDir::new().unwrap());
    let file = folder.path().join("state.json");
    std::fs::write(&file, include_str!("../fixtures/profiles/playwright-1.66.json").replace("ORIGIN", &site.origin))
        .unwrap();
    let show = "open().then((it) => it.transaction('keys').objectStore('keys').getAll().onsuccess = async (event) => {
        const [nothing, user] = event.target.result;
        const folder = await (await navigator.storage.getDirectory()).getDirectoryHandle('notes');
        const note = await (await (await folder.getFileHandle('a.txt')).getFile()).text();
        const held = [user.since.getUTCFullYear(), user.roles.get('shop').has('admin'), user.again === user.roles, note];
        document.body.append(`Holds ${nothing} ${localStorage.theme} ${held}.`);
    })";
    site.page("/show", &format!("<body><script>{DATABASE}{show}</script>"));
    let (path, roots) = (file.to_str().unwrap(), folder.path().to_str().unwrap());
    let settings = [
        ("STORAGE_STATE", path),
        ("ALLOWED_ROOTS", roots),
        ("PACKS", "playwright"),
        ("PLAYWRIGHT_MCP_CAPS", "storage"),
    ];
    let porthole = Porthole::with_packs(&settings).await;
    let whole = ("Holds null ochre 2020,true,true,hi.".to_owned(), Some("sid=fixture-Qw71xx".to_owned()));
    assert_eq!(held(&porthole, &site).await, whole);
    porthole.call("manage_session", json!({ "action": "open", "auth_state": path })).await.ok();
    assert_eq!(held(&porthole, &site).await, whole);
    porthole.call("browser_set_storage_state", json!({ "filename": path })).await.ok().has(path);
    assert_eq!(held(&porthole, &site).await, whole);
}

#[tokio::test]
async fn a_sign_in_outlives_a_database_too_large_to_keep() {
    let (site, state) = (site().await, TempDir::new().unwrap());
    let cache = "open().then((it) => {
        const writing = it.transaction('keys', 'readwrite');
        for (let n = 0; n < 10; n++) writing.objectStore('keys').put('mail '.repeat(200_000), n);
        writing.oncomplete = () => document.body.append('Cached');
    });";
    site.page("/cache", &format!("<body><script>{DATABASE}{SIGN_IN}{cache}</script>"));
    let settings = [("STATE_DIR", state.path().to_str().unwrap()), ("PROFILE", "work")];
    let first = Porthole::start(Asking::Never, &settings).await;
    go(&first, site.url("/cache")).await;
    first.call("wait_for", json!({ "condition": "text", "value": "Cached" })).await.ok();
    first.call("manage_session", json!({ "action": "close" })).await.ok();
    assert_eq!(held(&Porthole::start(Asking::Never, &settings).await, &site).await.0, SIGNED_IN);
}
