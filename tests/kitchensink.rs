//! Calls in KitchenSink4Web's words.

use porthole::session::{Client, Host};
use porthole::tools::Toolbox;

use crate::support::*;

/// Each argument and word of its tool list that Porthole's own lacks. `a|b` stands for a call with each.
const CALLS: &str = r##"
get_page_view {"detail":"lite|standard|full"}
click {"location":{"ref":"e1"},"timeout_ms":15000}
scroll {"timeout_ms":10000}
find_and_act {"role":"button","action":"click|scroll_to","kind":"auto","clear_first":false,"button":"right","timeout_ms":9}
batch {"steps":[{"find":"Go"}],"preflight":"minimal|advisory|strict","timeout_ms":15000,"max_total_ms":180000}
do {"intent":"submit the form","text":null,"within":{"region":"r1"},"timeout_ms":15000}
press_keys {"keys":"a","delay_ms":0}
handle_dialog {"action":"hold|disarm"}
handle_dialog {"dialog_type":"any|alert|confirm|prompt|beforeunload"}
manage_tabs {"session":"s1","context":"c2"}
manage_session {"action":"capabilities|handoff|export_handle|import_handle|lanes","reason":"a","token":"a","note":"a","expires_minutes":60,"contexts":1,"context":"c1","site":"a.example","path":"a"}
manage_session {"action":"lanes","op":"show|export|export_all|import|import_apply|forget"}
monitor {"action":"create|list|delete|pause|resume","condition":"content_hash","monitor":"m1","label":"a","since":"2026-01-01"}
get_table {"max_columns":2}
get_links {"kind":"nav|prose|other"}
get_article {"location":{"ref":"r1"},"links":"inline"}
extract_fields {"fields":{"price":"the cost"}}
extract_page {"schema":["a"],"tiers":"all","max_fields":40}
aggregate {"urls":["a"],"schema":["a"],"page":"p1","wait":{"condition":"load"},"tiers":"all","max_urls":1,"per_url_timeout_ms":9}
take_screenshot {"pad_px":4,"max_bytes":9,"max_pixels":9}
read_image_text {"pad_px":4}
list_requests {"session":"s1","include_analytics":false}
export_har {"include_analytics":true}
set_routing {"action":"status|block_ads|modify|strip_params","preset":"slow-3g","context":"c1","header":"a","value":"b","params":["a"]}
set_routing {"session":"s1"}
manage_cookies {"action":"count","unmask":false,"context":"c1"}
manage_storage {"kind":"indexeddb","unmask":false}
save_auth_state {"context":"c1"}
load_auth_state {"path":"a","context":"c1"}
download {"action":"list|wait"}
download {"action":"fetch","request_id":"n1","timeout_ms":9}
upload_file {"files":["a"],"via":"input|chooser","timeout_ms":9}
manage_clipboard {}
save_workflow {"name":"a","parameters":[{"name":"title","example":"b"}]}
get_accessibility {"include":"violations|violations+review|all","frames":true}"##;

#[tokio::test]
async fn each_of_its_arguments_is_taken_or_refused_with_the_reason() {
    let settings = porthole::config::Settings::from_pairs(&[("ALLOW_ACTING", "1"), ("ALL_PACKS", "1")]).unwrap();
    let tools = Toolbox::new(Client::new(Host::new(settings)));
    let check = |tool: &str, arguments: &str| tools.check(tool, serde_json::from_str(arguments).unwrap());
    for (tool, arguments) in CALLS.lines().filter_map(|line| line.split_once(' ')) {
        let words = arguments.split('"').find(|part| part.contains('|')).unwrap_or("|");
        for arguments in words.split('|').map(|word| arguments.replace(words, word)) {
            check(tool, &arguments).unwrap_or_else(|error| panic!("{tool} {arguments}: {error}"));
        }
    }
    for (tool, arguments, why) in [
        ("manage_cookies", r#"{"unmask":"True"}"#, "no argument shows a credential"),
        ("wait_for", r#"{"condition":"js","value":"1"}"#, "without the prompt"),
        ("manage_session", r#"{"action":"profiles"}"#, "no site profiles"),
        ("extract_fields", "{}", "no site profiles"),
    ] {
        assert!(check(tool, arguments).unwrap_err().message.contains(why));
        assert!(include_str!("../docs/kitchensink.md").to_lowercase().contains(why));
    }
    let unknown = check("press_keys", r#"{"keys":"a","pause":1}"#).unwrap_err().message;
    assert!(unknown.contains("`pause`. This tool takes: keys, location") && !unknown.contains("delay_ms"), "{unknown}");
}

const PAGE: &str = r#"<meta name=author content=Kim><nav><a href=/home>Home</a></nav>
    <p>A sentence that has <a href=/more>a link</a> in the middle of its many other words.</p>
    <table><tr><th>Item<th>Price<tr><td>Anvil<td>9</table><dl><dt>Colour<dd>Ochre</dl>
    <form aria-label=Search action=/find><input aria-label=Words name=q><button>Find</button></form>
    <form method=post action=/join><h2>Newsletter</h2><input aria-label=Email name=mail value=a><input type=image alt=Arrow></form>
    <button id=ask onclick="this.after('Said ' + confirm('Sure?'))">Ask</button>
    <button onclick="fetch('/hit?utm_source=a&id=%41')">Ping</button>"#;

#[tokio::test]
async fn they_do_what_they_mean() {
    let (porthole, site) = (Porthole::with_packs(&[]).await, Site::new().await);
    let call = async |tool: &str, arguments: Value| porthole.call(tool, arguments).await;
    let url = site.page("/shop", PAGE);
    call("manage_session", json!({ "action": "open", "contexts": 2 }))
        .await
        .ok()
        .has(r#""context":"c2","session":"s2""#);
    call("manage_tabs", json!({ "action": "open", "session": "s1", "context": "c2", "url": url })).await.ok();
    call("manage_tabs", json!({ "session": "s2" })).await.has("/shop");
    call("manage_tabs", json!({ "context": "c1" })).await.ok().lacks("/shop");
    call("save_auth_state", json!({ "context": "c3" })).await.refused("NOT_FOUND");
    let exported = call("manage_session", json!({ "action": "export_handle", "note": "Half way" })).await.ok();
    let import = json!({ "action": "import_handle", "token": exported.header["token"] });
    call("manage_session", import.clone()).await.ok().has("s2").has("Half way");
    call("manage_session", import).await.refused("NOT_FOUND");

    call("get_table", json!({ "max_columns": 1 })).await.has("Anvil").has(r#""total_columns":2"#).lacks("Price");
    call("get_links", json!({ "kind": "prose" })).await.has("/more").lacks("/home");
    call("get_links", json!({ "kind": "nav" })).await.has("/home").lacks("/more");
    call("extract_page", json!({ "schema": ["author", "colour"], "tiers": "declared" }))
        .await
        .has("Kim")
        .lacks("Ochre");
    let many = json!({ "urls": [url, url], "schema": ["colour"], "max_urls": 1, "wait": { "value": "Absent", "timeout_ms": 1 } });
    call("aggregate", many).await.has("TIMEOUT").has(r#""over_max_urls":1"#);
    let region = json!({ "rect": { "x": 20, "y": 20, "width": 30, "height": 30 }, "pad_px": 5, "max_pixels": 39 });
    assert!(!call("take_screenshot", region).await.has(r#""width":40"#).file().is_empty());

    call("handle_dialog", json!({ "action": "arm_dismiss", "dialog_type": "prompt" })).await.ok();
    call("find_and_act", json!({ "query": "#ask", "kind": "css" })).await.has(r#""dialog":"confirm""#);
    call("handle_dialog", json!({ "action": "accept" })).await.has("Said true");
    call("set_routing", json!({ "action": "strip_params", "params": ["utm_*"] })).await.ok();
    call("do", json!({ "intent": "Click the Ping button", "timeout_ms": 30000 })).await.ok();
    assert!(site.received().iter().any(|request| request.path == "/hit?id=%41"), "{:?}", site.received());

    let steps = json!([{ "find": { "query": "Email" }, "action": "type", "text": "b", "clear_first": false },
        { "assert": { "condition": "text", "value": "Newsletter" } }, { "location": { "name": "Later" } }]);
    call("batch", json!({ "steps": steps, "preflight": "strict" })).await.refused("NOT_FOUND").has("No step was run");
    call("batch", json!({ "steps": steps, "max_total_ms": 1 })).await.refused("TIMEOUT").has("after 1 had run");
    call("do", json!({ "intent": "type 'anvil' into the words box" })).await.refused("BAD_PARAMS");
    call("do", json!({ "intent": "type 'anvil' into the words box", "text": "rope" })).await.ok().has("rope");
    call("do", json!({ "intent": "submit the form" })).await.refused("AMBIGUOUS_LOCATION");
    call("do", json!({ "intent": "submit the newsletter form" })).await.ok();
    assert!(site.writes()[0].starts_with("POST /join mail=ab&"), "{:?}", site.writes());

    while !call("manage_session", json!({})).await.text.contains("this site last loaded there") {}
    call("manage_session", json!({ "action": "lanes", "op": "export" })).await.ok();
    call("manage_session", json!({ "action": "lanes", "op": "forget", "site": url })).await.has(r#""forgotten":1"#);
    call("manage_session", json!({ "action": "lanes", "op": "import_apply", "path": "lanes.json" }))
        .await
        .has("127.0.0.1");
    call("monitor", json!({ "action": "create", "url": url, "label": "Shop" })).await.ok();
    call("monitor", json!({ "action": "pause", "monitor": "Shop", "since": "2020-01-01" }))
        .await
        .has(r#""paused":true"#);
}
