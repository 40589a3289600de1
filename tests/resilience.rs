//! Pages that hang or close, sessions that idle, and lines that are no message.

use axum::Router;
use axum::routing::get;

use crate::support::*;

#[tokio::test]
async fn an_endless_script_times_out_and_its_handle_can_navigate_again() {
    let (porthole, site) = (Porthole::read_only().await, Site::new().await);
    let endless = site.page("/endless", "<p>Before</p><script>setInterval(() => { for (;;); }); for (;;);</script>");
    porthole.call("navigate", json!({ "url": endless })).await.refused("TIMEOUT").has("page_hung");
    let next = porthole.call("navigate", json!({ "page": "p1", "url": site.url("/next") })).await.ok();
    assert_eq!(next.header["page"], "p1");
    porthole.call("get_text", json!({ "page": "p1" })).await.ok().has("Done");
}

#[tokio::test]
async fn a_script_that_begins_to_spin_later_ends_a_read() {
    let (porthole, site) = (Porthole::read_only().await, Site::new().await);
    let page = "<p style='height: 9000px'>Calm</p><script>onscroll = () => { onscroll = null; console.debug('porthole:reading'); for (;;); }</script>";
    porthole.open(&site, page).await;
    porthole.call("scroll", json!({ "action": "end" })).await.refused("TIMEOUT").has("page_hung");
    if Porthole::lane() != "chromium" {
        porthole.call("navigate", json!({ "action": "reload" })).await.ok();
    }
    porthole.view().await.has("Calm");
}

#[tokio::test]
async fn an_endless_load_or_font_holds_up_nothing() {
    let site = Site::with_routes(Router::new().route("/never", get(std::future::pending::<()>))).await;
    let porthole = Porthole::read_only().await;
    let font =
        site.page("/font", "<style>@font-face{font-family:f;src:url(/never)}</style><p style='font-family:f'>Words");
    let script = site.page("/script", "<p>Words</p><script src=/never></script>");
    for (url, until) in [(site.url("/never"), "commit"), (script, "domcontentloaded"), (font.clone(), "networkidle")] {
        let arguments = json!({ "url": url, "wait_until": until, "timeout_ms": 1000 });
        porthole.call("navigate", arguments).await.refused("TIMEOUT");
        porthole.view().await;
    }
    porthole.call("navigate", json!({ "url": font })).await.ok();
    porthole.view().await.has("Words");
}

#[tokio::test]
async fn an_idle_session_closes_but_not_under_a_call() {
    let (porthole, site) = (Porthole::start(Asking::Never, &[("IDLE_CLOSE_S", "2")]).await, Site::new().await);
    porthole.open(&site, "<body><script>setTimeout(() => document.body.append('Late'), 3500)</script>").await;
    porthole.call("wait_for", json!({ "condition": "text", "value": "Late" })).await.ok();
    let closed = async {
        while porthole.call("manage_session", json!({ "action": "status" })).await.header["sessions"] != json!([]) {
            tokio::time::sleep(std::time::Duration::from_millis(200)).await;
        }
    };
    tokio::time::timeout(std::time::Duration::from_secs(60), closed).await.expect("the session closes");
    porthole.call("get_page_view", json!({})).await.refused("PAGE_UNREACHABLE").has("idle_closed");
    porthole.open(&site, "Again").await;
}

#[tokio::test]
async fn a_bad_line_gets_an_error_and_the_server_goes_on() {
    // This client sends no handshake, so the bad lines are the first that the server sees.
    let porthole = Porthole::start(Asking::Mrtr, &[]).await;
    let huge = "x".repeat(17 << 20);
    let deep = format!("{}{}", "[".repeat(500), "]".repeat(500));
    let cases = [
        ("not json".to_owned(), Value::Null, -32700),
        (r#"{"jsonrpc":"2.0","id":"cut","method":"#.to_owned(), json!("cut"), -32700),
        ("[]".to_owned(), Value::Null, -32600),
        (r#"{"jsonrpc":"2.0","id":"bare"}"#.to_owned(), json!("bare"), -32600),
        (r#"{"jsonrpc":"2.0","id":{},"method":"ping"}"#.to_owned(), Value::Null, -32600),
        (format!(r#"{{"id":"deep","method":"ping","params":{deep}}}"#), json!("deep"), -32700),
        (
            format!(r#"{{"jsonrpc":"2.0","id":"first","method":"ping","params":{{"x":"{huge}"}}}}"#),
            json!("first"),
            -32600,
        ),
        (
            format!(r#"{{"method":"ping","params":{{"id":1,"x":"{huge}"}},"jsonrpc":"2.0","id":"last"}}"#),
            json!("last"),
            -32600,
        ),
    ];
    porthole.send(r#"{"jsonrpc":"2.0","id":77,"result":{}}"#.to_owned());
    cases.iter().for_each(|(line, ..)| porthole.send(line.clone()));
    porthole.call("get_server_info", json!({})).await.ok();
    let errors: Vec<_> =
        porthole.notifications().iter().map(|it| (it["id"].clone(), it["error"]["code"].clone())).collect();
    assert_eq!(errors, cases.map(|(_, id, code)| (id, json!(code))));

    let porthole = Porthole::read_only().await;
    let half = r#"{"name":"get_workflows","arguments":{"topic":"\ud83d"}}"#;
    porthole.send(format!(r#"{{"jsonrpc":"2.0","id":"half","method":"tools/call","params":{half}}}"#));
    eventually("an answer", || {
        porthole.notifications().iter().any(|it| it["id"] == "half" && it["result"].is_object())
    })
    .await;
}
