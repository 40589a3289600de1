//! The files pack.

use std::io::Read;
use std::time::Duration;

use axum::Router;
use axum::body::Body;
use axum::routing::get;
use futures::StreamExt;

use crate::support::*;

fn routes() -> Router {
    let attachment = |name: &str| [("content-disposition", format!("attachment; filename=\"{name}\""))];
    let cut_off = move || async move {
        let failure = async {
            // The browser must have begun the download before it breaks.
            tokio::time::sleep(Duration::from_millis(300)).await;
            Err(std::io::Error::other("cut"))
        };
        let chunks = futures::stream::iter([Ok("x".repeat(5000))]).chain(futures::stream::once(failure));
        (attachment("cut.bin"), [("content-length", "9000")], Body::from_stream(chunks))
    };
    let mut packed = Vec::new();
    flate2::read::GzEncoder::new(&b"id,Zx81kQpLm39vBn27Tt55"[..], flate2::Compression::fast())
        .read_to_end(&mut packed)
        .unwrap();
    Router::new()
        .route("/packed.csv", get(async move || ([("content-encoding", "gzip")], packed)))
        .route("/odd", get(move || async move { (attachment("../../odd.csv"), "a,b") }))
        .route("/paper", get(|| async { ([("content-type", "application/pdf")], "%PDF-1.4 paper") }))
        .route("/cut", get(cut_off))
}

#[tokio::test]
async fn downloads_are_whole_or_absent() {
    let (porthole, site) = (Porthole::with_packs(&[]).await, Site::with_routes(routes()).await);
    porthole.open(&site, "<a href=/odd>Odd</a> <a href=/paper>Paper</a> <a href=/cut>Cut</a>").await;
    let download = async |arguments: Value| porthole.call("download", arguments).await;
    let folder = porthole.home.path().join("downloads");
    download(json!({ "url": site.url("/cut") })).await.refused("PAGE_UNREACHABLE");
    download(json!({ "location": { "name": "Cut" } })).await.refused("PAGE_UNREACHABLE");
    assert_eq!(std::fs::read_dir(&folder).unwrap().count(), 0);
    assert_eq!(download(json!({ "url": site.url("/odd") })).await.has("odd.csv").file(), b"a,b");
    assert!(folder.join("odd.csv").is_file());
    assert_eq!(download(json!({ "action": "goto", "url": site.url("/odd"), "path": "b.csv" })).await.file(), b"a,b");
    porthole.call("click", json!({ "location": { "name": "Odd" } })).await.ok();
    assert_eq!(download(json!({ "action": "wait", "path": "b.csv" })).await.has("b (1).csv").file(), b"a,b");
    assert_eq!(download(json!({ "location": { "name": "Paper" } })).await.has("paper.pdf").file(), b"%PDF-1.4 paper");
    download(json!({ "action": "click" })).await.refused("BAD_PARAMS");
    porthole.decide("Don't allow");
    download(json!({ "url": site.url("/refused") })).await.refused("CONFIRMATION_REQUIRED");
    assert!(!site.received().iter().any(|request| request.path == "/refused"));
}

#[tokio::test]
async fn uploads_and_the_clipboard() {
    let (porthole, site) = (Porthole::with_packs(&[]).await, Site::new().await);
    std::fs::create_dir_all(porthole.home.path().join("downloads")).unwrap();
    std::fs::write(porthole.home.path().join("downloads/note.txt"), "hello").unwrap();
    let html = "<input type=file aria-label=Plain><input type=file id=unseen hidden><button onclick=unseen.click()>Choose</button>
        <script>onchange = event => document.body.append(`got ${event.target.id || 'plain'} ${event.target.files[0].size}.`, event.target.value = '')</script>";
    porthole.open(&site, html).await;
    let upload = async |location: Value, files: Value| {
        porthole.call("upload_file", json!({ "location": location, "files": files })).await
    };
    upload(json!({ "name": "Plain" }), json!(["note.txt"])).await.ok().has("got plain 5");
    for location in [json!({ "css": "#unseen" }), json!({ "name": "Choose", "role": "button" })] {
        upload(location, json!(["note.txt"])).await.ok();
    }
    porthole.call("get_text", json!({})).await.has("got unseen 5. got unseen 5.");
    upload(json!({ "name": "Plain" }), json!(["note.txt", "note.txt"])).await.refused("VALIDATION_FAILED");
    upload(json!({ "name": "Plain" }), json!(["../state"])).await.refused("BAD_PARAMS");

    porthole.call("manage_clipboard", json!({ "action": "write" })).await.refused("BAD_PARAMS");
    let written = porthole.call("manage_clipboard", json!({ "action": "write", "text": "copied words" })).await;
    if Porthole::lane() != "chromium" {
        return drop(written.refused("LANE_UNSUPPORTED"));
    }
    written.ok();
    porthole.take_prompts();
    porthole.call("manage_clipboard", json!({ "action": "read" })).await.has("copied words");
    assert_eq!(porthole.take_prompts().len(), 1);
}

#[tokio::test]
async fn files_go_to_drop_zones_and_pickers_and_come_from_a_pages_own_blob() {
    let (porthole, site) = (Porthole::with_packs(&[]).await, Site::new().await);
    let page = r#"<div role=region aria-label=Zone style=height:100px ondragover=event.preventDefault()
        ondrop='event.preventDefault(); event.dataTransfer.files[0].text().then((text) => this.append(`Dropped ${text}`))'>Drop</div>
        <button onclick='showOpenFilePicker().then(async ([it]) => this.after(`Picked ${await (await it.getFile()).text()}`))'>Pick</button>
        <button onclick=show()>Receipt</button>
        <script>const show = () => open(URL.createObjectURL(new Blob(['%PDF-1.4 receipt'], { type: 'application/pdf' })))</script>"#;
    porthole.open(&site, page).await;
    let saved = porthole.call("download", json!({ "location": { "name": "Receipt" } })).await.ok();
    assert_eq!(saved.file_text(), "%PDF-1.4 receipt");
    let ways = [("Zone", "Dropped %PDF"), ("Pick", "Picked %PDF")];
    for (name, shown) in ways.into_iter().take(if Porthole::lane() == "chromium" { 2 } else { 1 }) {
        let upload = json!({ "page": "p1", "location": { "name": name }, "files": [saved.header["path"]] });
        porthole.call("upload_file", upload).await.ok();
        porthole.call("wait_for", json!({ "page": "p1", "value": shown })).await.ok();
    }
}

#[tokio::test]
async fn a_download_is_the_sites_own_file() {
    let (porthole, site) = (Porthole::with_packs(&[]).await, Site::with_routes(routes()).await);
    porthole.open(&site, "<script>document.cookie = 'sessionid=Zx81kQpLm39vBn27Tt55'</script>Files").await;
    let download =
        async |url: String, path: Option<&str>| porthole.call("download", json!({ "url": url, "path": path })).await;
    let saved = download(site.url("/packed.csv"), None).await.has(r#""holds_secret":true"#);
    assert_eq!(saved.file_text(), "id,Zx81kQpLm39vBn27Tt55");
    #[cfg(unix)]
    {
        let facts = std::fs::metadata(saved.header["path"].as_str().unwrap()).unwrap();
        assert_eq!(std::os::unix::fs::MetadataExt::mode(&facts) & 0o077, 0);
    }
    let sign_in = site.page("/bill", "<form><input type=password></form>");
    download(sign_in.clone(), None).await.refused("AUTH_REQUIRED");
    download(sign_in, Some("form.html")).await.ok();
    download(site.page("/bill.pdf", "<h1>Try again later</h1>"), None).await.refused("UNSUPPORTED_CONTENT");
    download(site.page("/about", "<h1>About</h1>"), None).await.ok().has(r#""web_page":true"#);
}
