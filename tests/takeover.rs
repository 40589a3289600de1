//! Watching the agent's tab on the control page, taking it over, and recording a flow there.

use crate::support::*;

const PASSWORD: &str = "tr0ub4dor&3-horse";
const SETTINGS: [(&str, &str); 4] =
    [("ALLOW_ACTING", "1"), ("CONTROL_PAGE", "1"), ("ALL_PACKS", "1"), ("VIEWPORT_SIZE", "1280x720")];
/// Each line of a page is 50 pixels high.
const LINES: &str = "<style>body { margin: 0 } input, button, select, p { display: block; margin: 0; width: 300px; height: 50px; box-sizing: border-box }</style>";

fn files_under(folder: &std::path::Path) -> Vec<std::path::PathBuf> {
    match std::fs::read_dir(folder) {
        Ok(entries) => entries.flat_map(|entry| files_under(&entry.unwrap().path())).collect(),
        Err(_) => vec![folder.to_owned()],
    }
}

#[tokio::test]
async fn a_person_watches_signs_in_and_hands_back() {
    let (porthole, site) = (Porthole::start(Asking::Never, &SETTINGS).await, Site::new().await);
    let page = r#"<title>Sign in</title><button onclick="document.documentElement.style.background = 'blue'">Paint</button>
        <form onsubmit="event.preventDefault(); const body = new URLSearchParams(new FormData(this)), typed = this.pass.value;
          this.pass.value = ''; fetch('/login', { method: 'POST', body }).then(() => this.replaceWith('Welcome, you typed ' + typed))">
        <input name=user aria-label=User><input name=pass type=password aria-label=Password oninput="console.log(value)">
        <button>Sign in</button></form>"#;
    porthole.call("navigate", json!({ "url": site.page("/", &format!("{LINES}{page}")) })).await;
    let paint = porthole.view().await.find("Paint");
    let person = Person::new().await;
    let control = person.open(&porthole.control_address().await).await;
    control.until_pictured("#frame", (800, 400), [255, 255, 255]).await;
    control
        .until(&format!(
            "document.querySelector('#location').value == '{}/' && tabs.innerText.includes('agent 1 · s1 · p1')",
            site.origin
        ))
        .await;
    let keyless =
        "new Promise((done) => Object.assign(new WebSocket(`ws://${location.host}/api/live`, ['porthole', 'guess']),
        { onopen: () => done('open'), onerror: () => done('refused') }))";
    assert_eq!(control.value(keyless).await, "refused");
    porthole.call("click", json!({ "location": paint })).await.ok();
    control.until_pictured("#frame", (800, 400), [0, 0, 255]).await;
    control.until_marked("#mark", (100, 25)).await;

    control.resize(390, 800).await;
    let (asked, ()) = tokio::join!(porthole.call("ask_user", json!({ "message": "Please sign in" })), async {
        control.until("questions.innerText.includes('Please sign in')").await;
        control.press("Take over").await;
        control.click_in_view(100, 75).await;
        for (tool, arguments) in [
            ("click", json!({ "location": paint })),
            ("navigate", json!({ "url": site.url("/other") })),
            ("manage_tabs", json!({ "action": "close" })),
            ("manage_session", json!({ "action": "close" })),
            ("manage_cookies", json!({ "action": "clear" })),
        ] {
            porthole.call(tool, arguments).await.refused("CONFLICT").has("\"retryable\":true").has("taken tab p1 over");
        }
        control.type_keys("kimx").await;
        control.press_key("Backspace").await;
        control.press_key("Tab").await;
        control.type_keys(&PASSWORD[..9]).await;
        control.paste(&PASSWORD[9..]).await;
        control.press_key("Enter").await;
        eventually("the sign-in, unasked", || site.writes() == ["POST /login user=kim&pass=tr0ub4dor%263-horse"]).await;
        porthole.call("wait_for", json!({ "value": "Welcome" })).await.ok();
        control.photograph("taken-over-narrow").await;
        control.press("Hand back").await;
        control.until("questions.innerText.includes('You handed the tab back')").await;
    });
    asked
        .ok()
        .has("\"answer\":\"done\"")
        .has("the person took this tab over and acted")
        .has("Welcome, you typed [redacted]");

    // The page and its refs were kept.
    porthole.call("click", json!({ "location": paint })).await.ok();
    // Done, on the card, hands the tab back too.
    let (asked, ()) = tokio::join!(porthole.call("ask_user", json!({ "message": "Look again" })), async {
        control.until("questions.children.length == 1 && questions.innerText.includes('Look again')").await;
        control.press("Take over").await;
        control.until("!surface.hidden").await;
        control.press("Done").await;
    });
    asked.has("\"answer\":\"done\"");
    porthole.call("hover", json!({ "location": paint })).await.ok();
    for tool in ["get_text", "get_page_view", "list_console", "list_requests", "get_audit"] {
        porthole.call(tool, json!({})).await.ok().lacks("tr0ub").lacks("kim");
    }
    control.until("calls.innerText.includes('take over') && calls.innerText.includes('hand back')").await;
    let files = files_under(porthole.home.path());
    let texts = files.iter().map(|file| String::from_utf8_lossy(&std::fs::read(file).unwrap_or_default()).into_owned());
    let kept: Vec<String> = texts.chain([porthole.stderr()]).collect();
    assert!(kept.iter().any(|text| text.contains("take_over")), "{files:?}");
    assert!(!kept.iter().any(|text| text.contains("tr0ub") || text.contains("kimx")));
}

#[tokio::test]
async fn taking_over_lets_nothing_of_the_agents_through() {
    let cue = std::sync::Arc::new(tokio::sync::Notify::new());
    let due = cue.clone();
    let site =
        Site::with_routes(axum::Router::new().route("/due", axum::routing::get(async move || due.notified().await)))
            .await;
    let porthole = Porthole::start(Asking::Never, &SETTINGS).await;
    let page = "<button onclick=\"due.then(() => fetch('/orders/3', { method: 'DELETE' }))\">Tidy</button><button onclick=\"channel.postMessage(1)\">Pass on</button><script>const due = fetch('/due'), channel = new BroadcastChannel('work');
        channel.onmessage = () => fetch('/orders/4', { method: 'DELETE' }); onkeydown = () => document.body.append('Pressed')</script>";
    porthole.call("navigate", json!({ "url": site.page("/tidy", page) })).await.ok();
    porthole.call("click", json!({ "location": { "name": "Tidy" } })).await.ok();
    let person = Person::new().await;
    let control = person.open(&porthole.control_address().await).await;
    control.press("Take over").await;
    control.until("!surface.hidden").await;
    porthole.call("resume", json!({ "timeout_ms": 50 })).await.refused("CONFLICT");
    cue.notify_one();
    control.until("questions.innerText.includes('DELETE')").await;
    let (opened, ()) =
        tokio::join!(porthole.call("manage_tabs", json!({ "action": "open" })), control.press("Don't allow"));
    opened.ok();
    control.until("calls.innerText.includes('DELETE /orders/3: not sent')").await;

    // Nor what the agent has another tab pass to theirs.
    control.click_in_view(900, 500).await;
    control.press_key("Escape").await;
    porthole.call("wait_for", json!({ "value": "Pressed", "page": "p1" })).await.ok();
    porthole.call("navigate", json!({ "url": site.url("/tidy") })).await.ok();
    porthole.call("click", json!({ "location": { "name": "Pass on" } })).await.ok();
    control.until("calls.innerText.includes('DELETE /orders/4: not sent')").await;
    assert!(site.writes().is_empty());
}

#[tokio::test]
async fn a_paused_script_goes_on_while_another_tab_is_taken_over() {
    let (porthole, site) = (Porthole::start(Asking::Never, &SETTINGS).await, Site::new().await);
    let url = site.page("/", "<button onclick='this.append(1)'>Count</button>");
    porthole.call("navigate", json!({ "url": url })).await.ok();
    let person = Person::new().await;
    let control = person.open(&porthole.control_address().await).await;
    control.press("Take over").await;
    control.until("!surface.hidden").await;
    porthole.call("manage_tabs", json!({ "action": "open", "url": url })).await.ok();

    let code = "for (const _ of [1, 2, 3]) await page.getByRole('button').click(); return 'all done'";
    let mut reply = porthole.call("run_script", json!({ "code": code, "timeout_ms": 1 })).await.has("resume() goes on");
    while reply.header["paused"] == true {
        reply = porthole.call("resume", json!({ "timeout_ms": 1 })).await.ok();
    }
    reply.has("returned all done");
    porthole.call("resume", json!({ "timeout_ms": 1 })).await.refused("CONFLICT").has("taken tab p1 over");
}

#[tokio::test]
async fn taking_over_ends_a_screenshot_that_restyles_the_tab() {
    let never = axum::Router::new().route("/font", axum::routing::get(std::future::pending::<()>));
    let (porthole, site) = (Porthole::start(Asking::Never, &SETTINGS).await, Site::with_routes(never).await);
    // A screenshot waits for fonts.
    let page = "<button style='margin-top: 3000px'>Far</button><script>
        onload = () => { const font = new FontFace('slow', 'url(/font)'); document.fonts.add(font); font.load() };
        onscroll = () => fetch('/scrolled')</script>";
    porthole.call("navigate", json!({ "url": site.page("/", page) })).await.ok();
    let person = Person::new().await;
    let control = person.open(&porthole.control_address().await).await;
    control.until_pictured("#frame", (800, 400), [255, 255, 255]).await;
    let (shot, ()) = tokio::join!(porthole.call("take_screenshot", json!({ "location": { "name": "Far" } })), async {
        eventually("the scroll", || site.received().iter().any(|request| request.path == "/scrolled")).await;
        control.press("Take over").await;
    });
    shot.refused("CONFLICT").has("while the call ran");
}

#[tokio::test]
async fn what_a_person_records_replays_by_anchors_and_without_their_password() {
    let (porthole, site) = (Porthole::start(Asking::Never, &SETTINGS).await, Site::new().await);
    let door = "<form method=post action=/people><input name=user aria-label=User><input name=pass type=password aria-label=Password><button>Go</button></form>";
    let people = |names: [&str; 2]| {
        let row = |name| {
            format!(
                "<li style='height: 50px; display: flex'><p>{name}</p><button onclick=\"confirm('Sure?') && fetch('/move/{name}', {{ method: 'POST', body: city.value }})\">Move</button></li>"
            )
        };
        let list = names.map(row).concat();
        let select = "<select id=city aria-label=City><option>Oslo<option>Bergen</select>";
        site.page("/people", &format!("{LINES}{select}<ul style='margin: 0; padding: 0'>{list}</ul><h1>People</h1>"));
    };
    people(["Ann", "Bob"]);
    porthole.call("navigate", json!({ "url": site.page("/", &format!("{LINES}{door}")) })).await;
    let person = Person::new().await;
    let control = person.open(&porthole.control_address().await).await;
    control.press("Take over").await;
    control.press("Record").await;
    control.until("!recording.hidden").await;
    control.click_in_view(900, 500).await;
    control.click_in_view(100, 25).await;
    control.type_keys("kim").await;
    control.click_in_view(100, 75).await;
    control.type_keys(PASSWORD).await;
    control.press_key("Enter").await;
    control.until("document.querySelector('#location').value.endsWith('/people')").await;
    porthole.call("wait_for", json!({ "value": "People" })).await.ok();
    control.click_in_view(100, 25).await;
    control.press("Bergen").await;
    control.click_in_view(400, 125).await;
    control.until("overlay.innerText.includes('Sure?')").await;
    control.photograph("recording").await;
    control.press("OK").await;
    eventually("the move", || site.writes().len() == 2).await;
    control.press("Hand back").await;
    control
        .until("recording.innerText.includes('not saved yet') && (document.querySelector('#flow-name').value = 'move')")
        .await;
    control.press("Save").await;
    control.until("news.innerText.includes('PORTHOLE_SECRET_PASSWORD')").await;

    let path = porthole.home.path().join("state/workflows/move.json");
    let file = std::fs::read_to_string(&path).unwrap();
    let flow: Value = serde_json::from_str(&file).unwrap();
    let tools: Vec<&str> =
        flow["steps"].as_array().unwrap().iter().map(|step| step["tool"].as_str().unwrap()).collect();
    assert_eq!(
        tools,
        ["navigate", "type_text", "type_text", "press_keys", "fill_form", "click", "handle_dialog"],
        "{file}"
    );
    assert!(
        !file.contains("tr0ub") && !file.contains("coordinate") && flow["steps"][3]["expect"]["path"] == "/people",
        "{file}"
    );

    people(["Bob", "Ann"]);
    let launch = [
        ("ALLOW_ACTING", "1"),
        ("TEST_ORIGINS", &site.origin),
        ("CREDENTIAL_INJECTION", "1"),
        ("SECRET_PASSWORD", PASSWORD),
        ("SECRET_PASSWORD_ORIGIN", &site.origin),
    ];
    let home = tempfile::TempDir::new().unwrap();
    let replay = Porthole::command(home.path(), &launch).arg("replay").arg(path).output().await.unwrap();
    assert!(replay.status.success(), "{replay:?}\n{file}");
    let once = ["POST /people user=kim&pass=tr0ub4dor%263-horse", "POST /move/Bob Bergen"];
    assert_eq!(site.writes(), [once, once].concat());
}
