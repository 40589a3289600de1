//! Canary secrets in every place that a browser keeps them, against every tool that the server lists.

use std::path::Path;

use axum::Router;
use axum::http::{StatusCode, header};
use axum::routing::get;
use base64::prelude::{BASE64_STANDARD, Engine};

use crate::support::*;

/// The start of every canary, plain and in base64.
const TRACES: [&str; 2] = ["CANARY-", "Q0FOQVJZ"];
/// These end the page or the session that the other calls need.
const DESTROYING: [&str; 6] = ["close", "clear", "delete", "tighten", "back", "open"];

fn page_routes() -> Router {
    let hop = |cookie: &'static str, to: &'static str| {
        get(move || async move { (StatusCode::FOUND, [(header::SET_COOKIE, cookie), (header::LOCATION, to)]) })
    };
    Router::new()
        .route("/enter", hop("sid=CANARY-hop-Zx81; HttpOnly", "/forget"))
        .route("/forget", hop("sid=; Max-Age=0", "/start"))
        .route("/pixel", get(|| async { [(header::SET_COOKIE, "ticket=CANARY-picture-Zx81; HttpOnly")] }))
}

/// Arguments that a schema cannot suggest.
fn overrides(tool: &str, site: &Site) -> Value {
    match tool {
        "click" | "hover" => json!({ "location": { "name": "Show" } }),
        "type_text" => json!({ "location": { "name": "Note" }, "text": "hello" }),
        "fill_form" => json!({ "fields": [{ "label": "Note", "value": "hello" }] }),
        "press_keys" => json!({ "keys": "Tab" }),
        "find_and_act" => json!({ "query": "Show" }),
        "find_elements" => json!({ "query": "a" }),
        "batch" => json!({ "steps": [{ "tool": "get_text" }] }),
        // In capitals, which the redactor at the exit would not know.
        "run_script" => {
            json!({ "code": "page.$$eval('body *', all => all.map(it => [it.innerText, it.value, it.title, it.href].join().toUpperCase()))" })
        }
        "wait_for" => json!({ "value": "Planted", "timeout_ms": 200 }),
        "get_text" => json!({ "include_hidden": true }),
        "evaluate_script" => json!({ "script": "[everything, document.cookie, btoa(everything)]" }),
        "extract_fields" => json!({ "fields": ["description", "title"] }),
        "extract_page" => json!({ "schema": { "title": "string" } }),
        "aggregate" => json!({ "urls": [site.url("/start")], "schema": { "title": "string" } }),
        "set_routing" => json!({ "offline": false }),
        "get_request" => json!({ "request_id": "1", "include_request_body": true }),
        _ => json!({}),
    }
}

fn example(name: &str, schema: &Value, site: &Site) -> Value {
    match (name, schema["type"].as_str()) {
        _ if schema["enum"].is_array() => schema["enum"][0].clone(),
        ("location" | "to", _) => json!({ "css": "table" }),
        ("url", _) => site.url("/start").into(),
        (_, Some("integer" | "number")) => 1.into(),
        (_, Some("boolean")) => true.into(),
        (_, Some("array")) => json!([example(name, &schema["items"], site)]),
        (_, Some("object")) => json!({}),
        _ => "Value".into(),
    }
}

/// One call with the required arguments, and one more for each choice of each enum.
fn calls_of(tool: &Value, site: &Site) -> Vec<Value> {
    let (name, schema) = (tool["name"].as_str().unwrap(), &tool["inputSchema"]);
    let properties = schema["properties"].as_object().cloned().unwrap_or_default();
    let mut base = overrides(name, site);
    for required in schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str) {
        base.as_object_mut().unwrap().entry(required).or_insert(example(required, &properties[required], site));
    }
    if properties.contains_key("timeout_ms") && name != "navigate" {
        base["timeout_ms"] = 200.into();
    }
    let mut calls = vec![base.clone()];
    for (argument, property) in &properties {
        let choices = property["enum"].as_array().into_iter().flatten();
        for choice in choices.filter(|choice| !DESTROYING.iter().any(|word| *choice == word)) {
            calls.push(base.clone());
            calls.last_mut().unwrap()[argument] = choice.clone();
        }
    }
    for (index, call) in calls.iter_mut().enumerate().filter(|_| properties.contains_key("path")) {
        call["path"] = format!("{name}-{index}").into();
    }
    calls
}

#[track_caller]
fn assert_clean(what: &str, text: &str) {
    for trace in TRACES {
        let found = text.find(trace).map(|at| text[at..].chars().take(80).collect::<String>());
        assert!(found.is_none(), "{what} holds {found:?}");
    }
}

fn assert_files_clean(folder: &Path) {
    for path in std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if path.ends_with("profiles") {
            assert!(std::fs::read_to_string(path.join("canaries/state.json")).unwrap().contains("CANARY-"));
        } else if path.is_dir() {
            assert_files_clean(&path);
        } else if !path.file_name().unwrap().to_string_lossy().starts_with("save_auth_state") {
            assert_clean(&path.display().to_string(), &String::from_utf8_lossy(&std::fs::read(&path).unwrap()));
        }
    }
}

#[tokio::test]
async fn no_tool_lets_a_canary_out() {
    let (site, other) = (Site::with_routes(page_routes()).await, Site::new().await);
    let framed = "<body><input type=password aria-label=Inner value=CANARY-inner-Zx81><script>
        parent.postMessage(localStorage.jwt = 'CANARY-frame-Zx81', '*');
        document.body.append(`Framed ${localStorage.jwt}`)</script>";
    let frame = other.page("/frame", framed);
    let told = "hop=CANARY-hop-Zx81&picture=CANARY-picture-Zx81&userinfo=CANARY-userinfo-Zx81&named=CANARY-named-Zx81";
    let account = site.page("/account", include_str!("../fixtures/secrets.html"));
    // Split, so that the page's source holds no encoded secret of its own making.
    let hash: Vec<String> = BASE64_STANDARD.encode(told).chars().map(String::from).collect();
    site.page("/start", &format!("<script>location.replace('{account}?frame={frame}#' + {hash:?}.join(''))</script>"));

    let home = tempfile::TempDir::new().unwrap();
    let settings = [
        ("ALLOW_ACTING", "1"),
        ("ALL_PACKS", "1"),
        ("LOOP_REPEATS", "20"),
        ("PROFILE", "canaries"),
        ("FRAME_ORIGINS", &other.origin),
        ("CREDENTIAL_INJECTION", "1"),
        ("SECRET_SHOP", "CANARY-named-Zx81"),
        ("SECRET_SHOP_ORIGIN", &site.origin),
    ];
    let mut command = Porthole::command(home.path(), &settings);
    command.env("RUST_LOG", "trace,hyper=off");
    let porthole = Porthole::spawn(command, home, Asking::Elicitation).await;
    porthole.decide("Allow");
    let call = async |tool: &str, arguments: Value| {
        let reply = porthole.call(tool, arguments.clone()).await;
        assert_clean(&format!("{tool} {arguments}"), &reply.text);
        reply
    };
    let with_login = other.url("/").replace("//", "//ann:CANARY-userinfo-Zx81@");
    call("navigate", json!({ "url": with_login })).await.ok();

    porthole.open(&site, "<input type=password aria-label=Password oninput='document.title = value'>").await;
    call("type_text", json!({ "location": { "name": "Password" }, "secret_ref": "SHOP" })).await.ok();
    call("get_page_view", json!({})).await.has("[redacted]");

    for tool in porthole.tools().await {
        // Each tool meets the planted page, whatever the one before it did.
        let is_planted = call("find_elements", json!({ "query": "Planted" })).await.body().contains("Planted 15");
        if !is_planted {
            call("navigate", json!({ "url": site.url("/enter") })).await.ok();
            call("wait_for", json!({ "condition": "text", "value": "Planted 15" })).await.ok();
            call("get_text", json!({})).await.ok().has("database").has("Framed [redacted]");
        }
        let name = tool["name"].as_str().unwrap();
        for arguments in calls_of(&tool, &site) {
            call(name, arguments).await;
        }
    }
    call("get_audit", json!({ "limit": 100 })).await.ok();

    // The page answers nothing while it asks, so only what it pushed beforehand can be masked.
    let asking =
        "<script>const s = sessionStorage; s.token = 'CANARY-blocked-Zx81'; confirm('Send ' + s.token)</script>";
    call("navigate", json!({ "url": other.page("/asking", asking) })).await.has("Send [redacted]");

    assert_clean("a prompt", &json!(porthole.take_prompts()).to_string());
    assert_clean("a notification", &json!(porthole.notifications()).to_string());
    assert_clean("stderr", &porthole.stderr());
    assert_files_clean(porthole.home.path());
}
