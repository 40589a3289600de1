//! A developer's loop: what an action broke, logs since a moment, source maps, labels, styles and speed.

use axum::Router;
use axum::http::StatusCode;
use axum::routing::get;

use crate::support::*;

/// Line 1 of the script is line 42 of its source, from column 5.
const SCRIPT: &str = "function crash() { throw new TypeError('no cart') }\n//# sourceMappingURL=src/maps/app.js.map";
const MAP: &str = r#"{"version":3,"sources":["../cart.ts"],"names":[],"mappings":"AAyCI"}"#;
const PAGE: &str = r#"<script src=/app.js></script><script>console.error('at load')</script><h1>A shop with a long title</h1>
    <button onclick="console.error('at load'); fetch('/gone'); crash()">Crash</button>
    <button onclick="Promise.reject({ code: 7, why: 'sold out' })">Reject</button>
    <button style="position: absolute; left: 300px; top: 200px; width: 80px; height: 40px; color: #010203">Calm</button>
    <button style="position: absolute; left: 500px; top: 200px">Under</button>
    <div style="position: absolute; left: 480px; top: 180px; width: 200px; height: 80px; background: white"></div>"#;

#[tokio::test]
async fn an_action_says_what_it_broke_and_the_page_can_be_inspected() {
    let routes = Router::new()
        .route("/app.js", get(async || ([("content-type", "text/javascript")], SCRIPT)))
        .route("/src/maps/app.js.map", get(async || MAP))
        .route("/gone", get(async || (StatusCode::GONE, "gone")));
    let (porthole, site) = (Porthole::with_packs(&[]).await, Site::with_routes(routes).await);
    porthole
        .call("navigate", json!({ "url": site.page("/first", "<script>console.error('earlier')</script>") }))
        .await
        .ok();
    porthole.call("navigate", json!({ "url": site.page("/", PAGE) })).await.has("page errors: console error: at load");
    let token = porthole.view().await.header["read_token"].clone();
    let click = async |name: &str| porthole.call("click", json!({ "location": { "name": name } })).await.ok();
    click("Crash").await.has("page errors: console error: at load; uncaught TypeError: no cart; GET /gone → 410");
    click("Reject").await.has(r#"uncaught {"code":7,"why":"sold out"}"#);
    click("Calm").await.lacks("page errors");

    let list = async |tool: &str, since: &Value| porthole.call(tool, json!({ "since": since })).await;
    list("list_console", &Value::Null).await.has("earlier");
    list("list_console", &json!("navigation")).await.has("[error ×2] at load").lacks("earlier");
    list("list_console", &token).await.has("[error] at load");
    list("list_console", &json!("rt99")).await.refused("BAD_PARAMS");
    list("list_requests", &json!("navigation")).await.has("document").has("/app.js").lacks("/first");
    list("list_requests", &token).await.has("/gone").lacks("/app.js");
    list("get_page_errors", &token).await.has("src/cart.ts:42:5").has("sold out");

    let calm = json!({ "name": "Calm" });
    let styles = porthole.call("get_styles", json!({ "location": calm, "properties": ["color", "zIndex"] })).await;
    assert_eq!(styles.header["box"], json!({ "x": 300, "y": 200, "width": 80, "height": 40 }));
    styles.has("color: rgb(1, 2, 3)\nz-index: auto");
    porthole.call("get_styles", json!({ "location": calm, "properties": "colour" })).await.refused("BAD_PARAMS");

    let speed = porthole.call("get_performance", json!({})).await.has("/app.js");
    if Porthole::lane() == "chromium" {
        assert!(speed.header["lcp_ms"].as_u64() > Some(0) && speed.header["cls"] == 0, "{}", speed.text);
        assert!(speed.header["inp_ms"].is_u64(), "{}", speed.text);
    }

    let shot = porthole.call("take_screenshot", json!({ "labels": true, "path": "labels.png" })).await;
    let shot = shot.has("\"labels\":3").has("button \"Calm\"").lacks("Under");
    let picture = image::load_from_memory(&shot.file()).unwrap().into_rgb8();
    let tag: Vec<[u8; 3]> = (282..300).map(|x| picture.get_pixel(x, 207).0).collect();
    assert!(tag.contains(&[255; 3]) && tag.contains(&picture.get_pixel(340, 200).0) && tag[0] != [255; 3], "{tag:?}");

    for (path, kept) in [("team.json", "team.json"), ("team.json", "team.json"), ("labels.png", "labels (1).png")] {
        let saved = porthole.call("save_auth_state", json!({ "path": path })).await;
        assert!(saved.header["path"].as_str().is_some_and(|path| path.ends_with(kept)), "{}", saved.text);
    }
}
