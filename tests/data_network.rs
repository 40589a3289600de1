//! The network pack.

use axum::Router;
use axum::response::Redirect;
use axum::routing::get;

use crate::support::*;

#[tokio::test]
async fn requests_are_logged_ruled_and_exported() {
    let other = Site::new().await;
    let away = other.url("/landed");
    let site = Site::with_routes(Router::new().route("/away", get(move || async move { Redirect::to(&away) }))).await;
    let secret =
        [("CREDENTIAL_INJECTION", "1"), ("SECRET_API", "Zq81-named-token"), ("SECRET_API_ORIGIN", &site.origin)];
    let porthole = Porthole::with_packs(&secret).await;
    let is_chromium = Porthole::lane() == "chromium";
    let route = async |arguments: Value| porthole.call("set_routing", arguments).await;
    let fetch = async |path: &str| {
        let script = "fetch(arg).then(response => response.text(), () => 'no answer')";
        porthole.call("evaluate_script", json!({ "script": script, "arg": path })).await.ok()
    };
    porthole.call("navigate", json!({ "url": other.url("/") })).await.ok();
    let html = "<script>document.cookie='session=Kp39'+'xxQ7cookie'; fetch('/api?a[]=1%', {method:'POST', body:'user=ann&pass'+'word=ab1'}).then(r => r.text())</script>";
    porthole.open(&site, html).await;
    let listed = porthole.call("list_requests", json!({ "filter": "POST" })).await.has("POST 200");
    let id = listed.body().split(' ').next().unwrap();
    porthole.call("get_request", json!({ "request_id": id })).await.has("session=[redacted]").has("<title>Done");
    let posted = porthole.call("get_request", json!({ "request_id": id, "include_request_body": true })).await;
    if is_chromium {
        posted.has("user=ann&password=[redacted]")
    } else {
        posted.refused("LANE_UNSUPPORTED")
    };
    porthole.call("get_request", json!({ "request_id": "n999" })).await.refused("NOT_FOUND");
    porthole.call("list_requests", json!({ "resource_type": "odd" })).await.refused("BAD_PARAMS");

    route(json!({ "action": "mock", "patterns": ["/mocked"], "body": "made up" })).await.ok();
    route(json!({ "action": "block", "patterns": ["*.gif"] })).await.ok();
    route(json!({ "action": "headers", "headers": { "X-Test": "7" } })).await.ok();
    fetch("/mocked").await.has("made up");
    fetch("/a.gif?v=1").await.has("no answer");
    fetch("/plain").await.has("Done");
    assert_eq!(site.received().iter().find(|it| it.path == "/plain").unwrap().headers["x-test"], "7");
    assert!(!site.received().iter().any(|it| it.path.contains("mocked") || it.path.contains("gif")));
    porthole.call("list_requests", json!({ "filter": "failed" })).await.has("blocked");
    route(json!({ "action": "offline" })).await.ok();
    fetch("/offline").await.has("no answer");
    route(json!({ "action": "clear" })).await.has(r#""rules":0"#);
    fetch("/mocked").await.has("Done");
    route(json!({ "action": "mock" })).await.refused("BAD_PARAMS");

    let saved = porthole.call("export_har", json!({})).await.ok();
    assert!(saved.file_text().contains("/plain") && !saved.file_text().contains("Kp39xxQ7cookie"));
    let har: Value = serde_json::from_str(&saved.file_text()).unwrap();
    let is_plain = |entry: &&Value| entry["request"]["url"].as_str().unwrap().ends_with("/plain");
    let plain = &har["log"]["entries"].as_array().unwrap().iter().find(is_plain).unwrap()["response"];
    assert!(
        plain["httpVersion"] == "HTTP/1.1"
            && plain["bodySize"] == plain["content"]["size"]
            && plain["bodySize"].as_u64() > Some(0),
        "{plain}"
    );
    let validate = "require('har-validator').har(JSON.parse(fs.readFileSync(process.argv[1]))).catch(e => { console.error(e.errors); process.exit(1) })";
    let node =
        std::process::Command::new("node").args(["-e", validate, saved.header["path"].as_str().unwrap()]).status();
    assert!(node.unwrap().success());
    porthole.call("export_har", json!({ "path": "../a.har" })).await.refused("BAD_PARAMS");

    let throttled = route(json!({ "action": "throttle", "preset": "4g" })).await;
    let injected = route(json!({ "action": "headers", "secret_ref": "API" })).await;
    if !is_chromium {
        return drop((throttled.refused("LANE_UNSUPPORTED"), injected.refused("LANE_UNSUPPORTED")));
    }
    throttled.has("165 ms");
    porthole.call("navigate", json!({ "url": site.url("/away") })).await.has("/landed");
    assert_eq!(
        site.received().iter().find(|it| it.path == "/away").unwrap().headers["authorization"],
        "Bearer Zq81-named-token"
    );
    assert!(other.received().iter().all(|it| !it.headers.contains_key("authorization")));
}
