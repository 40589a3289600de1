//! Playwright MCP's tools and page tools behind the gates. `benches/parity.ts` compares them with upstream.

use axum::http::header;
use axum::response::Redirect;
use axum::{Router, routing::get};
use serde_json::{Value, json};

use crate::support::{Asking, Porthole, Reply, Site};

const TOKEN: &str = "tok9f8e7d6c5b4a39281706f5e4d3c2b1a0";

/// Hints on this surface name upstream's tools, which the harness's check of hints does not know.
async fn call(porthole: &Porthole, tool: &str, arguments: Value) -> Reply {
    Reply::new(
        porthole.request("tools/call", json!({ "name": format!("browser_{tool}"), "arguments": arguments })).await,
    )
}

async fn upstream(settings: &[(&str, &str)]) -> Porthole {
    Porthole::start(Asking::Elicitation, &[&[("SURFACE", "playwright"), ("ALLOW_ACTING", "1")], settings].concat())
        .await
}

async fn names(porthole: &Porthole, prefix: &str) -> Vec<String> {
    let names = porthole.tools().await.into_iter().map(|tool| tool["name"].as_str().unwrap().to_owned());
    names.filter(|name| name.starts_with(prefix)).collect()
}

#[track_caller]
fn asked(porthole: &Porthole, class: &str) {
    let prompts = porthole.take_prompts();
    assert!(prompts.len() == 1 && prompts[0].to_string().contains(class), "{class}: {prompts:?}");
}

fn text_under(path: &std::path::Path) -> String {
    match std::fs::read_dir(path) {
        Ok(entries) => entries.map(|entry| text_under(&entry.unwrap().path())).collect(),
        Err(_) => String::from_utf8_lossy(&std::fs::read(path).unwrap()).into_owned(),
    }
}

#[tokio::test]
async fn both_nets_stand_before_upstreams_input() {
    let (site, other) = (Site::new().await, Site::new().await);
    let secret = [("CREDENTIAL_INJECTION", "1"), ("SECRET_PW", "correct horse"), ("SECRET_PW_ORIGIN", &site.origin)];
    let porthole = upstream(
        &[&secret[..], &[("PLAYWRIGHT_MCP_CAPS", "vision,network"), ("PREAUTH", "cross_site_data@*")]].concat(),
    )
    .await;
    let removal = "<button style='position:fixed;inset:0;width:200px;height:50px' onclick=\"fetch('/gone')\">Delete account</button>";
    let (near, far) = (site.page("/near", removal), other.page("/far", &format!("{removal}<input type=password>")));
    let html = format!(
        "{removal}<form method=post action=/save style=margin-top:60px><input id=note name=note><button>Save</button></form>
        <input id=pw type=password aria-label=Password><button id=quiet onclick=\"fetch('/quiet',{{method:'POST'}})\">Next</button>
        <button id=warn onclick=\"alert('Careful')\">Warn</button><iframe id=near src={near}></iframe><iframe id=far src={far}></iframe>"
    );
    call(&porthole, "navigate", json!({ "url": far })).await.ok();
    call(&porthole, "navigate", json!({ "url": site.page("/", &html) })).await.ok();
    let inside = |frame: &str, what: &str| format!("#{frame} >> internal:control=enter-frame >> {what}");
    let snapshot = call(&porthole, "snapshot", json!({})).await.ok().text;
    let refs = regex::Regex::new(r#""Delete account" \[ref=(\w+)"#).unwrap();
    let removals: Vec<_> =
        refs.captures_iter(&snapshot).map(|it| ("click", json!({ "target": it[1] }), "destructive")).collect();
    assert_eq!(removals.len(), 3, "{snapshot}");
    call(&porthole, "route", json!({ "pattern": "**/quiet", "headers": ["X-Trial: 1"] })).await.ok();
    let gated = [
        ("mouse_click_xy", json!({ "x": 20, "y": 20 }), "destructive"),
        ("type", json!({ "target": "#note", "text": "hi", "submit": true }), "form_submit"),
        ("click", json!({ "target": "#quiet" }), "form_submit"),
        ("evaluate", json!({ "function": "() => 1" }), "evaluate_script"),
        ("run_code_unsafe", json!({ "code": "async () => 1" }), "host_code"),
        ("type", json!({ "target": "#pw", "text": "PW" }), "credential_injection"),
    ];
    for (tool, arguments, class) in removals.into_iter().chain(gated) {
        call(&porthole, tool, arguments).await.refused("CONFIRMATION_REQUIRED");
        asked(&porthole, class);
    }
    call(&porthole, "click", json!({ "target": "#pw" })).await.ok();
    for (tool, arguments) in [
        ("type", json!({ "target": "#pw", "text": "hunter22" })),
        ("type", json!({ "target": inside("far", "input"), "text": "hunter22" })),
        (
            "fill_form",
            json!({ "fields": [{ "name": "Note", "type": "textbox", "target": "#pw", "value": "hunter22" }] }),
        ),
        ("press_key", json!({ "key": "h" })),
    ] {
        call(&porthole, tool, arguments).await.refused("CREDENTIAL_REFUSED");
    }
    call(&porthole, "type", json!({ "target": "#note", "text": "hi" })).await.ok();
    call(&porthole, "press_key", json!({ "key": "Enter" }))
        .await
        .refused("CONFIRMATION_REQUIRED")
        .has("browser_snapshot()");
    asked(&porthole, "note");
    assert!(
        site.writes().is_empty()
            && [&site, &other].iter().all(|site| site.received().iter().all(|it| it.path != "/gone"))
    );

    call(&porthole, "click", json!({ "target": "#warn" })).await.ok().has(r#""alert" dialog with message "Careful""#);
    call(&porthole, "handle_dialog", json!({ "accept": true })).await.ok();
    porthole.decide("Allow");
    call(&porthole, "click", json!({ "target": "text=Save" })).await.ok().has("Page Title: Done");
    asked(&porthole, "form_submit");
    assert_eq!(site.writes(), ["POST /save note=hi"]);
    call(&porthole, "navigate_back", json!({})).await.ok();
    call(&porthole, "type", json!({ "target": "#pw", "text": "PW" })).await.ok().lacks("horse");
    call(&porthole, "evaluate", json!({ "function": "() => pw.value.length" })).await.ok().has("\n13\n");
    let audit = text_under(&porthole.home.path().join("state"));
    assert!(audit.contains("browser_run_code_unsafe") && !audit.contains("hunter22") && !audit.contains("horse"));
}

#[tokio::test]
async fn secrets_addresses_and_files_stay_within_bounds() {
    let denied = Site::new().await;
    let away = denied.url("/");
    let routes = Router::new().route("/away", get(move || std::future::ready(Redirect::to(&away)))).route(
        "/report",
        get(async || ([(header::CONTENT_DISPOSITION, "attachment; filename=report.txt")], "Figures")),
    );
    let site = Site::with_routes(routes).await;
    let porthole = upstream(&[("DENY_ORIGINS", &denied.origin), ("PLAYWRIGHT_MCP_CAPS", "devtools,storage")]).await;
    let html = format!(
        "<input type=password value=swordfish99><input autocomplete=cc-csc aria-label=Code value=737><a href=/report>Report</a><p></p>
        <script>document.cookie = 'session={TOKEN}'; localStorage.plain = 'an ordinary value';
        document.querySelector('p').append('Key {TOKEN}'); console.log('key {TOKEN}'); fetch('/api')</script>"
    );
    let page = site.page("/", &html);
    call(&porthole, "start_tracing", json!({})).await.ok();
    call(&porthole, "navigate", json!({ "url": page })).await.ok();
    call(&porthole, "snapshot", json!({})).await.ok().has("Code").lacks("swordfish").lacks(": \"737\"").lacks(TOKEN);
    call(&porthole, "console_messages", json!({ "level": "debug" })).await.has("key").lacks("porthole:").lacks(TOKEN);
    call(&porthole, "cookie_list", json!({})).await.has("session").lacks(TOKEN);
    call(&porthole, "network_request", json!({ "index": 2 })).await.ok().lacks(TOKEN);
    call(&porthole, "snapshot", json!({ "filename": "kept/page.yml" })).await.ok().has("downloads/kept/page.yml)");
    call(&porthole, "stop_tracing", json!({})).await.ok();
    assert_eq!(call(&porthole, "take_screenshot", json!({})).await.ok().raw["content"][1]["mimeType"], "image/png");

    let outside = porthole.home.path().join("outside.txt");
    std::fs::write(&outside, "private").unwrap();
    for (tool, arguments) in
        [("snapshot", json!({ "filename": outside })), ("file_upload", json!({ "paths": [outside] }))]
    {
        call(&porthole, tool, arguments).await.refused("BAD_PARAMS").has("outside_roots");
    }
    for (choice, outcome) in [("Don't allow", "not saved"), ("Allow", "downloads/report.txt")] {
        porthole.decide(choice);
        let mut said = call(&porthole, "click", json!({ "target": "text=Report" })).await.ok().text;
        while !said.contains("Downloaded file") {
            said = call(&porthole, "snapshot", json!({})).await.text;
        }
        assert!(said.contains(outcome), "{said}");
        asked(&porthole, "download_to_disk");
    }
    let written = text_under(&porthole.home.path().join("downloads"));
    assert!(["Figures", "[LOG] key", "frame-snapshot"].iter().all(|part| written.contains(part)));
    for secret in [TOKEN, "swordfish", "porthole:keeps"] {
        assert!(!written.contains(secret), "{secret}");
    }

    for url in ["javascript:alert(1)", "file:///etc/hostname", &denied.url("/"), &site.url("/away")] {
        call(&porthole, "navigate", json!({ "url": url })).await.refused("NAVIGATION_BLOCKED");
        call(&porthole, "tabs", json!({ "action": "new", "url": url })).await.refused("NAVIGATION_BLOCKED");
    }
    let isolated = json!({ "action": "new", "url": site.url("/apart"), "isolatedContext": "guest" });
    call(&porthole, "tabs", isolated).await.ok().has("1: (current) [Done]");
    call(&porthole, "cookie_list", json!({})).await.ok().lacks("session");
    call(&porthole, "navigate", json!({ "url": site.url("/away") })).await.refused("NAVIGATION_BLOCKED");
    assert!(denied.received().is_empty());
}

#[tokio::test]
async fn options_paths_and_crashes_are_as_upstream_has_them() {
    let (site, home) = (Site::new().await, tempfile::TempDir::new().unwrap());
    let project = home.path().join("project");
    let settings = [
        ("PACKS", "playwright"),
        ("ALLOW_ACTING", "1"),
        ("LANE", "chromium"),
        ("CONSOLE_LEVEL", "error"),
        ("TEST_ID_ATTRIBUTE", "data-qa"),
        ("ALLOWED_ROOTS", project.to_str().unwrap()),
    ];
    let porthole = Porthole::spawn(Porthole::command(home.path(), &settings), home, Asking::Elicitation).await;
    porthole.decide("Allow");
    call(&porthole, "pdf_save", json!({})).await.refused("NOT_IMPLEMENTED").has("--caps pdf");
    porthole.call("webmcp_any", json!({})).await.refused("NOT_IMPLEMENTED").has("--packs webmcp");

    let page =
        "<title>First</title><button data-qa=go onclick=\"console.log('chatter'); console.error('broke')\">Go</button>";
    let opened = call(&porthole, "navigate", json!({ "url": site.page("/", page) })).await.ok();
    assert!(opened.raw.get("isError").is_none(), "{}", opened.raw);
    let snapshot = call(&porthole, "snapshot", json!({})).await.text;
    let button = &regex::Regex::new(r#""Go" \[ref=(\w+)"#).unwrap().captures(&snapshot).unwrap()[1];
    call(&porthole, "click", json!({ "target": button })).await.ok().has("getByTestId('go')");
    let logged = text_under(&porthole.home.path().join("downloads"));
    assert!(logged.contains("broke") && !logged.contains("chatter"), "{logged}");
    porthole.call("get_text", json!({ "location": { "testid": "go" } })).await.ok().has("Go");
    porthole.call("run_script", json!({ "code": "return page.getByTestId('go').innerText()" })).await.ok().has("Go");
    call(&porthole, "snapshot", json!({ "filename": "page.yml" })).await.ok().has("(./page.yml)");
    assert!(project.join("page.yml").is_file());

    let crash_first = json!({ "code": "async (page) => {
        const [first] = page.context().pages();
        const crashed = first.waitForEvent('crash');
        (await page.context().newCDPSession(first)).send('Page.crash').catch(() => {});
        await crashed;
    }" });
    call(&porthole, "tabs", json!({ "action": "new", "url": site.page("/second", "<title>Second</title>") }))
        .await
        .ok();
    call(&porthole, "run_code_unsafe", crash_first.clone()).await.ok();
    call(&porthole, "tabs", json!({ "action": "list" })).await.has("[crashed]").has("1: (current) [Second]");
    call(&porthole, "tabs", json!({ "action": "close", "index": 0 })).await.ok().has("0: (current) [Second]");
    call(&porthole, "tabs", json!({ "action": "new", "url": site.page("/third", "<title>Third</title>") })).await.ok();
    call(&porthole, "tabs", json!({ "action": "select", "index": 0 })).await.ok();
    call(&porthole, "run_code_unsafe", crash_first).await;
    call(&porthole, "snapshot", json!({})).await.ok().has("Page URL: about:blank").has("0: [Third]").lacks("[crashed]");
    assert!(text_under(&porthole.home.path().join("downloads")).contains("Page crashed"));
}

#[tokio::test]
async fn read_only_keeps_what_reads_or_navigates() {
    let (site, porthole) = (Site::new().await, upstream(&[("ALLOW_ACTING", "0"), ("MAX_NAVIGATIONS", "1")]).await);
    let kept = "close console_messages find navigate navigate_back network_requests network_request take_screenshot snapshot tabs wait_for";
    assert_eq!(names(&porthole, "browser_").await.join(" ").replace("browser_", ""), kept);
    let url = site.page("/", "<h1>News</h1><script>confirm('Subscribe?')</script>");
    call(&porthole, "navigate", json!({ "url": url })).await.ok();
    call(&porthole, "snapshot", json!({})).await.ok().has("heading \"News\"");
    call(&porthole, "click", json!({ "target": "h1" })).await.refused("READ_ONLY_MODE");
    call(&porthole, "navigate", json!({ "url": url })).await.refused("BUDGET_EXHAUSTED");
    porthole.call("bridge_info", json!({})).await.ok().has(r#""upstream":11"#).has(r#""cdp":{"enabled":false}"#);
    porthole.call("binary_info", json!({})).await.ok().has(r#""install_state":"installed""#);
}

#[tokio::test]
async fn page_tools_are_bounded_gated_and_leave_with_their_page() {
    let site = Site::new().await;
    let settings = [("ALLOW_ACTING", "1"), ("PACKS", "webmcp"), ("LANE", "chromium")];
    let porthole = Porthole::start(Asking::Elicitation, &settings).await;
    let html = "<script>const offer = (name, execute, more) =>
          (document.modelContext ?? navigator.modelContext).registerTool({ name, description: 'Does it', execute, ...more });
        offer('a.echo', (input) => input, { annotations: { readOnlyHint: true } });
        offer('b', () => fetch('/item', { method: 'DELETE' }).then(() => 'gone'));
        offer('c', () => { throw new Error('Out of anvils') });
        for (let i = 0; i < 50; i++) offer('z' + i, () => i, { description: 'long '.repeat(9000), inputSchema: { type: 'object', title: 'x'.repeat(9000) } });</script>";
    porthole.open(&site, html).await;
    let tools: Vec<_> = porthole
        .tools()
        .await
        .into_iter()
        .filter(|tool| tool["name"].as_str().unwrap().starts_with("webmcp_"))
        .collect();
    assert_eq!(tools.len(), 32);
    for tool in tools {
        assert!(
            tool.to_string().len() < 1600 && tool["description"].as_str().unwrap().starts_with("[UNTRUSTED"),
            "{tool}"
        );
        assert_eq!(tool["annotations"]["readOnlyHint"], false);
    }
    porthole.call("webmcp_b", json!({})).await.refused("CONFIRMATION_REQUIRED");
    asked(&porthole, "evaluate_script");
    assert!(site.writes().is_empty());
    porthole.decide("Allow");
    let input = json!({ "list": [1, "two", null, { "deep": true }] });
    assert_eq!(porthole.call("webmcp_a_echo", input.clone()).await.ok().json(), input);
    porthole.call("webmcp_b", json!({})).await.ok().has("sent DELETE /item");
    assert!(porthole.take_prompts().last().unwrap().to_string().contains("destructive_submit"));
    porthole.call("webmcp_c", json!({})).await.refused("VALIDATION_FAILED");
    porthole.open(&site, "<h1>Plain</h1>").await;
    assert!(names(&porthole, "webmcp_").await.is_empty());
    porthole.call("webmcp_b", json!({})).await.refused("NOT_FOUND");
    assert!(porthole.notifications().iter().any(|it| it["method"] == "notifications/tools/list_changed"));

    let off = Porthole::start(Asking::Never, &[&settings[..], &[("PLAYWRIGHT_MCP_WEBMCP", "false")]].concat()).await;
    off.open(&site, html).await;
    assert!(names(&off, "webmcp_").await.is_empty());
}
