//! The person's own browser: whose tabs are whose, handing one over, the control page and the extension.

use axum::Router;
use axum::response::Redirect;
use axum::routing::get;

use crate::support::*;

const MAIL: &str = r#"<title>Mail <img src=x onerror=alert(1)></title><h1>Inbox</h1>
    <button onclick="this.dataset.clicks = 1 + +(this.dataset.clicks ?? 0); this.after('starred')">Star</button>
    <button onclick="fetch('/save', { method: 'POST', body: 'draft' })">Keep</button>
    <input aria-label="Note"> <input name="password" aria-label="Shown" value="hunter2-revealed">
    <div style="height: 4000px"></div><p>The last letter</p>"#;
const WATCH: &str = "window.seen = []; new MutationObserver(() => seen.push('mutation'))
        .observe(document, { subtree: true, childList: true, attributes: true });
    for (const name of ['scroll', 'focusin', 'pointermove', 'pointerdown', 'keydown', 'resize', 'visibilitychange', 'beforeprint'])
        addEventListener(name, () => seen.push(name), true); window.timer = setTimeout";

async fn attach(person: &Person, asking: Asking, settings: &[(&str, &str)]) -> Porthole {
    let base = [("LANE", "attach"), ("ATTACH", person.port.as_str()), ("ALLOW_ACTING", "1"), ("ALL_PACKS", "1")];
    Porthole::start(asking, &[&base, settings].concat()).await
}

async fn tab_titled(porthole: &Porthole, title: &str) -> String {
    let list = porthole.call("manage_tabs", json!({})).await.ok().has(title);
    list.body().lines().find(|line| line.contains(title)).unwrap().split(' ').next().unwrap().to_owned()
}

fn click(page: &str, name: &str) -> Value {
    json!({ "page": page, "location": { "role": "button", "name": name } })
}

fn request(page: &str) -> Value {
    json!({ "action": "request", "page": page, "reason": "To star <b>a letter</b>" })
}

#[tokio::test]
async fn the_persons_tabs_are_read_without_moving_and_never_written() {
    let (person, denied) = (Person::new().await, Site::new().await);
    let away = denied.url("/");
    let site = Site::with_routes(Router::new().route("/away", get(async move || Redirect::to(&away)))).await;
    let behind = person.open(&site.page("/behind", "<title>Be&#xe0041;hind</title>A tab at the back")).await;
    let mail = person.open(&site.page("/mail", MAIL)).await;
    mail.value(WATCH).await;
    behind.value("localStorage.auth_token = 'c4naryKept77'; document.cookie = 'sid=c4naryJar88'; location.hash = 'c4naryKept77-c4naryJar88'").await;
    let before = person.addresses("page").await;

    // Without ATTACH it is found through its profile, where the test can say which folder is the usual one.
    let home = tempfile::tempdir().unwrap();
    let endpoint = if cfg!(target_os = "linux") { "" } else { &person.port };
    let settings = [
        ("LANE", "attach"),
        ("ATTACH", endpoint),
        ("ALLOW_ACTING", "1"),
        ("ALL_PACKS", "1"),
        ("DENY_ORIGINS", &denied.origin),
    ];
    let mut command = Porthole::command(home.path(), &settings);
    command.env("XDG_CONFIG_HOME", person.config.path());
    let mut porthole = Porthole::spawn(command, home, Asking::Elicitation).await;
    porthole.decide("Allow");

    porthole.call("manage_tabs", json!({})).await.has("/behind#").lacks("c4nary");
    let (page, back) = (tab_titled(&porthole, "Mail").await, tab_titled(&porthole, "Behind").await);
    porthole.call("manage_session", json!({})).await.has("no proxy");
    porthole.call("manage_tabs", json!({ "action": "select", "page": back })).await.ok();
    porthole.call("get_text", json!({})).await.has("A tab at the back");
    porthole.call("get_page_view", json!({ "page": page })).await.has("button \"Star\"").lacks("hunter2");
    porthole.call("find_elements", json!({ "page": page, "query": "last letter" })).await.has("The last letter");
    for (tool, mut arguments) in [
        ("click", click(&page, "Star")),
        ("hover", click(&page, "Star")),
        ("type_text", json!({ "location": { "label": "Note" }, "text": "x" })),
        ("press_keys", json!({ "keys": "End" })),
        ("scroll", json!({ "action": "end" })),
        ("navigate", json!({ "url": site.url("/other") })),
        ("navigate", json!({ "action": "reload" })),
        ("manage_tabs", json!({ "action": "close" })),
        ("handle_dialog", json!({ "action": "arm_dismiss" })),
        ("emulate", json!({ "viewport": "400x400" })),
        ("take_screenshot", json!({ "target": "full" })),
        ("evaluate_script", json!({ "script": "1" })),
        ("manage_storage", json!({ "action": "clear" })),
        ("batch", json!({ "steps": [{ "tool": "scroll" }] })),
    ] {
        arguments["page"] = json!(page);
        porthole.call(tool, arguments).await.refused("READ_ONLY_MODE").has("user_tab_read_only").has(tool).has(&page);
    }
    assert_eq!(porthole.take_prompts(), [] as [Value; 0]);
    porthole.call("take_screenshot", json!({ "page": back })).await.refused("READ_ONLY_MODE").has("showing");
    let picture = porthole.call("take_screenshot", json!({ "page": page, "path": "theirs.png" })).await.ok();
    let picture = image::open(picture.header["path"].as_str().unwrap()).unwrap().into_rgb8();
    let corner = mail.value(
        "(({ x, y }) => [x + 9, y + 9].map(Math.round))(document.querySelector('[name]').getBoundingClientRect())",
    );
    let [x, y]: [u32; 2] = serde_json::from_value(corner.await).unwrap();
    assert_eq!((picture.get_pixel(x, y).0, picture.get_pixel(x, y + 100).0), ([0x44; 3], [0xff; 3]));
    porthole.call("save_auth_state", json!({})).await.refused("LANE_UNSUPPORTED");

    // The agent's own tab opens behind theirs, and has the gates and the origin rules.
    porthole.call("manage_tabs", json!({ "action": "open", "url": site.url("/mail") })).await.ok();
    porthole.call("click", json!({ "location": { "name": "Star" } })).await.has("starred");
    porthole.call("take_screenshot", json!({})).await.ok();
    porthole.decide("Don't allow");
    porthole.call("click", json!({ "location": { "name": "Keep" } })).await.refused("CONFIRMATION_REQUIRED");
    porthole.open(&site, &format!("<img src='{0}'><a href='{0}'>Out</a>", denied.url("/x"))).await;
    porthole.call("click", json!({ "location": { "name": "Out" } })).await.refused("NAVIGATION_BLOCKED");
    assert!(denied.received().is_empty() && site.writes().is_empty());
    porthole.call("navigate", json!({ "url": site.url("/away") })).await.refused("NAVIGATION_BLOCKED").lacks("Done");
    let endpoint = format!("http://127.0.0.1:{}/", person.port);
    porthole.call("navigate", json!({ "url": endpoint })).await.refused("NAVIGATION_BLOCKED").has("own_port");
    assert_eq!(mail.value("[seen, scrollY, timer == setTimeout, document.hidden]").await, json!([[], 0, true, false]));
    assert_eq!(behind.value("document.hidden").await, true);

    // Their dialog waits for them.
    mail.send("Page.enable", json!({})).await;
    mail.value("void setTimeout(() => window.answer = confirm('Stay?'))").await;
    while porthole.call("get_text", json!({ "page": page })).await.header["ok"] == true {}
    porthole.call("get_text", json!({ "page": page })).await.refused("MODAL_BLOCKED");
    porthole.call("manage_session", json!({ "action": "close" })).await.ok();
    mail.send("Page.handleJavaScriptDialog", json!({ "accept": true })).await;
    assert_eq!(mail.value("answer").await, true);
    assert_eq!(person.addresses("page").await, before);

    porthole.open(&site, "<a href=/mail target=_blank>More</a>").await;
    let opened = porthole.call("click", json!({ "location": { "name": "More" } })).await.has("new_page");
    porthole
        .call("click", click(opened.header["new_page"].as_str().unwrap(), "Keep"))
        .await
        .refused("CONFIRMATION_REQUIRED");
    porthole.close_input();
    porthole.child.wait().await.unwrap();
    assert_eq!(person.addresses("page").await, before);
}

#[tokio::test]
async fn a_tab_is_handed_over_on_the_control_page_or_in_the_popup_and_taken_back() {
    let (person, site) = (Person::new().await, Site::new().await);
    let mail = person.open(&site.page("/mail", MAIL)).await;
    let porthole = attach(&person, Asking::Never, &[("CONTROL_PAGE", "1")]).await;
    let address = porthole.control_address().await;
    let (origin, key) = address.split_once("/#porthole-").unwrap();
    let page = tab_titled(&porthole, "Mail").await;
    let popup = person.open_popup().await;
    let control = popup.pair(&address).await;

    let file = porthole.home.path().join(format!("state/control-page-{}.url", origin.rsplit(':').next().unwrap()));
    assert_eq!(std::fs::read_to_string(&file).unwrap().trim(), address);
    #[cfg(unix)]
    assert_eq!(std::os::unix::fs::PermissionsExt::mode(&file.metadata().unwrap().permissions()) & 0o077, 0);
    assert_eq!(control.value("fetch('/api/state').then(it => it.status)").await, 401);

    let (kept, ()) = tokio::join!(porthole.call("manage_tabs", request(&page)), control.press("Keep it"));
    kept.refused("CONFIRMATION_REQUIRED").has("declined");
    let hands_over = async {
        control.until("['<img src=x', '<b>a letter</b>'].every(it => questions.innerText.includes(it))").await;
        assert_eq!(control.value("questions.querySelectorAll('img, b').length").await, 0);
        control.press("Hand over").await;
    };
    tokio::join!(porthole.call("manage_tabs", request(&page)), hands_over).0.has("\"owner\":\"lent\"");
    porthole.call("click", click(&page, "Star")).await.has("starred");

    // No tool sees the control page or the popup, by any handle.
    porthole.call("manage_tabs", json!({})).await.has("lent to you").has("\"tabs\":2").lacks(origin).lacks("popup");
    for handle in ["p3", "p4"] {
        porthole.call("get_text", json!({ "page": handle })).await.refused("NOT_FOUND");
        porthole.call("manage_tabs", request(handle)).await.refused("NOT_FOUND");
    }
    porthole.call("navigate", json!({ "url": origin })).await.refused("NAVIGATION_BLOCKED");
    porthole
        .call("export_har", json!({}))
        .await
        .ok()
        .file_text()
        .lines()
        .for_each(|line| assert!(!line.contains("/api/")));
    porthole.call("get_server_info", json!({})).await.lacks(key);

    // The page is a second channel for approvals, and Take back ends a call that waits for one.
    let allows = async {
        control.until("questions.innerText.includes('/save') && loans.innerText.includes('Mail')").await;
        control.photograph("control-page").await;
        control.press("Allow").await;
    };
    tokio::join!(porthole.call("click", click(&page, "Keep")), allows).0.has("sent POST /save");
    porthole.call("get_audit", json!({ "tool": "click" })).await.has("control_page");
    control.until("calls.innerText.includes('you, here (form_submit)')").await;
    let takes_back = async {
        control.until("questions.innerText.includes('/save')").await;
        control.press("Take back").await;
    };
    tokio::join!(porthole.call("click", click(&page, "Keep")), takes_back).0.refused("READ_ONLY_MODE");
    control.until("!loans.children.length && !questions.children.length").await;
    porthole.call("scroll", json!({})).await.refused("READ_ONLY_MODE");
    assert_eq!(site.writes(), ["POST /save draft"]);

    let in_popup = async {
        popup.until("chrome.action.getBadgeText({}).then(count => count == '1')").await;
        popup.send("Page.bringToFront", json!({})).await;
        popup.until("questions.children.length == 1").await;
        popup.photograph("popup").await;
        popup.press("Hand over").await;
    };
    tokio::join!(porthole.call("manage_tabs", request(&page)), in_popup).0.ok();
    popup.until("chrome.action.getBadgeText({}).then(count => count == '')").await;
    porthole.call("click", click(&page, "Star")).await.ok();
    porthole.call("manage_tabs", json!({ "action": "release" })).await.ok();
    porthole.call("click", click(&page, "Star")).await.refused("READ_ONLY_MODE");
    assert_eq!(mail.value("document.querySelector('button').dataset.clicks").await, "2");
}

/// Each part waits out one of the product's own delays, so they share the time.
#[tokio::test]
async fn silence_falls_back_or_holds_the_call_and_real_input_pauses_writes() {
    let (person, site) = (Person::new().await, Site::new().await);
    person.open(&site.page("/asked", "<title>Asked</title><button>Go</button>")).await;
    let mail = person.open(&site.page("/mail", MAIL)).await;

    let falls_back = async {
        let porthole = attach(&person, Asking::Mrtr, &[("CONTROL_PAGE", "1")]).await;
        porthole.decide("Hand over");
        let page = tab_titled(&porthole, "Asked").await;
        porthole.call("manage_tabs", request(&page)).await.ok();
        assert!(porthole.take_prompts()[0]["message"].as_str().unwrap().contains("> To star"));
        porthole.call("click", click(&page, "Go")).await.ok();
        porthole
    };
    let pauses = async {
        let porthole = attach(&person, Asking::Never, &[("USER_TABS", "writable")]).await;
        let page = tab_titled(&porthole, "Mail").await;
        porthole.call("click", click(&page, "Star")).await.ok();
        let scroll = async || porthole.call("scroll", json!({ "page": page, "action": "top" })).await;
        scroll().await.ok();
        let mut paused = scroll().await.ok();
        for _ in 0..100 {
            mail.press("Star").await;
            paused = scroll().await;
            if paused.header["ok"] == false {
                break;
            }
        }
        paused.refused("CONFLICT").has("user_active").has("\"retryable\":true");
        porthole.call("get_text", json!({ "page": page })).await.ok();
        porthole.call("wait_for", json!({ "page": page, "condition": "time", "value": "10001" })).await.ok();
        scroll().await.ok();
    };
    let is_held = async {
        let porthole = Porthole::start(Asking::Never, &[("ALLOW_ACTING", "1"), ("CONTROL_PAGE", "1")]).await;
        porthole.open(&site, MAIL).await;
        porthole.call("click", click("p1", "Keep")).await.refused("CONFIRMATION_REQUIRED").has("resume()");
        porthole
    };
    let (_lender, (), porthole) = tokio::join!(falls_back, pauses, is_held);
    assert!(site.writes().is_empty());
    let control = person.open(&porthole.control_address().await).await;
    tokio::join!(porthole.call("resume", json!({})), control.press("Allow")).0.has("\"resumed\":\"click\"");
    porthole.call("resume", json!({})).await.has("needs no person");
    assert_eq!(site.writes(), ["POST /save draft"]);
}

#[tokio::test]
async fn another_clients_tab_is_read_only_and_cannot_be_handed_over() {
    use porthole::session::{Client, Host};
    use porthole::tools::{Caller, Toolbox};
    let (person, site, home) = (Person::new().await, Site::new().await, tempfile::tempdir().unwrap());
    let settings =
        [("ATTACH", person.port.as_str()), ("USER_TABS", "writable"), ("STATE_DIR", home.path().to_str().unwrap())];
    let host = Host::new(porthole::config::Settings::from_pairs(&settings).unwrap());
    let [first, second] = [(); 2].map(|()| Toolbox::new(Client::new(host.clone())));
    let call = async |toolbox: &Toolbox, tool: &str, arguments: Value| {
        toolbox.call(tool, arguments.as_object().unwrap().clone(), Caller::default()).await.text
    };
    call(&first, "navigate", json!({ "url": site.page("/", "<title>First</title>Theirs") })).await;
    let list = call(&second, "manage_tabs", json!({})).await;
    let line = list.lines().find(|line| line.contains("another client's")).unwrap_or_else(|| panic!("{list}"));
    let page = line.split(' ').next().unwrap();
    assert!(call(&second, "get_text", json!({ "page": page })).await.contains("Theirs"));
    for (tool, arguments) in [("scroll", json!({ "page": page })), ("manage_tabs", request(page))] {
        let refusal = call(&second, tool, arguments).await;
        assert!(refusal.contains("user_tab_read_only") && refusal.contains("cannot be handed over"), "{refusal}");
    }
    host.shutdown().await;
}

#[tokio::test]
async fn playwright_mcps_tools_read_the_persons_tabs_and_write_only_their_own() {
    let (person, site, denied) = (Person::new().await, Site::new().await, Site::new().await);
    let mail = person.open(&site.page("/mail", MAIL)).await;
    person.open(&denied.page("/bank", "<title>Bank</title>")).await;
    let porthole = attach(&person, Asking::Never, &[("PACKS", "playwright"), ("DENY_ORIGINS", &denied.origin)]).await;
    porthole.call("browser_navigate", json!({ "url": site.page("/own", MAIL) })).await.ok().lacks("Bank");
    porthole.call("browser_click", json!({ "target": "text=Star" })).await.ok();
    let list = porthole.call("browser_tabs", json!({ "action": "list" })).await.ok().lacks("Bank");
    let line = list.text.lines().find(|line| line.contains("/mail")).unwrap();
    let index: usize = line[2..].split(':').next().unwrap().parse().unwrap();
    let refusal = porthole.call("browser_tabs", json!({ "action": "close", "index": index })).await;
    let state = &refusal.refused("READ_ONLY_MODE").header["error"]["state"];
    assert!(
        state["index"] == index && state["action"] == "browser_tabs(close)" && state["tabId"].is_string(),
        "{state}"
    );
    porthole.call("browser_tabs", json!({ "action": "select", "index": index })).await.ok();
    porthole.call("browser_snapshot", json!({})).await.ok().has(&site.url("/mail")).has("Inbox");
    let page = porthole
        .call("manage_tabs", json!({}))
        .await
        .body()
        .lines()
        .find(|it| it.contains("/mail"))
        .unwrap()
        .to_owned();
    let page = page.split(' ').next().unwrap();
    porthole.call("browser_snapshot", json!({ "page": page })).await.ok().has("Inbox").lacks("hunter2");
    porthole.call("browser_click", json!({ "page": page, "target": "text=Star" })).await.refused("READ_ONLY_MODE");
    porthole.call("browser_close", json!({})).await.ok();
    assert_eq!(mail.value("document.querySelector('button').dataset.clicks ?? 'none'").await, "none");
}

#[tokio::test]
async fn a_monitor_visits_without_the_persons_cookies() {
    let (person, site) = (Person::new().await, Site::new().await);
    person.open(&site.page("/mail", MAIL)).await.value("document.cookie = 'sid=signed-in'").await;
    let porthole = attach(&person, Asking::Never, &[]).await;
    porthole.call("navigate", json!({ "url": site.url("/browsed") })).await.ok();
    porthole.call("monitor", json!({ "action": "add", "url": site.url("/watched") })).await.has("unchanged");
    let has_cookie = |path: &str| {
        site.received().iter().find(|request| request.path == path).unwrap().headers.contains_key("cookie")
    };
    assert_eq!((has_cookie("/browsed"), has_cookie("/watched")), (true, false));
}

#[tokio::test]
async fn a_tab_that_does_not_answer_holds_up_no_other_and_a_blocked_popup_needs_the_person() {
    let (person, site) = (Person::new().await, Site::new().await);
    let asking = person.open(&site.page("/asking", "<title>Asking</title>Answered")).await;
    asking.send("Page.enable", json!({})).await;
    asking.value("void setTimeout(() => confirm('Stay?'))").await;
    person.open(&site.page("/mail", MAIL)).await;
    let porthole = attach(&person, Asking::Never, &[]).await;
    let silent = tab_titled(&porthole, "not answering").await;
    porthole.call("get_text", json!({ "page": tab_titled(&porthole, "Mail").await })).await.has("Inbox");
    porthole.call("manage_tabs", request(&silent)).await.refused("MODAL_BLOCKED");
    asking.send("Page.handleJavaScriptDialog", json!({ "accept": true })).await;
    while !porthole.call("manage_tabs", json!({})).await.text.contains("read-only) \"Asking") {}
    porthole.call("get_text", json!({ "page": tab_titled(&porthole, "Asking").await })).await.has("Answered");

    // One click pays for one window.
    porthole
        .open(
            &site,
            "<button onclick=\"window.open('/a').close(); window.open('/oauth?client_id=1')\">Continue</button>",
        )
        .await;
    let blocked = porthole.call("click", json!({ "location": { "name": "Continue" } })).await;
    blocked.has(r#""needs_user":"sign_in""#).has("blocked a popup");
}

#[tokio::test]
async fn the_persons_firefox_has_the_same_rules_and_outlives_the_server() {
    let site = Site::new().await;
    let person = PersonsFirefox::showing(&site.page("/mail", MAIL)).await;
    eventually("their tab has loaded", || !site.received().is_empty()).await;
    let settings = [("LANE", "attach"), ("ATTACH", &person.port), ("ALLOW_ACTING", "1"), ("ALL_PACKS", "1")];
    let mut porthole = Porthole::start(Asking::Elicitation, &settings).await;
    let page = tab_titled(&porthole, "/mail").await;
    porthole.call("wait_for", json!({ "page": page, "condition": "text", "value": "last letter" })).await.ok();
    porthole.call("get_page_view", json!({ "page": page })).await.has("button \"Star\"").lacks("hunter2");
    porthole.call("take_screenshot", json!({ "page": page })).await.ok();
    porthole.call("click", click(&page, "Star")).await.refused("READ_ONLY_MODE");
    porthole.decide("Hand over");
    porthole.call("manage_tabs", request(&page)).await.ok();
    porthole.call("click", click(&page, "Star")).await.ok().has("starred");
    porthole.decide("Don't allow");
    porthole.call("click", click(&page, "Keep")).await.refused("CONFIRMATION_REQUIRED");
    porthole.call("manage_tabs", json!({ "action": "release" })).await.ok();
    porthole.call("manage_tabs", json!({ "action": "open", "url": site.page("/own", MAIL) })).await.ok();
    porthole.call("click", json!({ "location": { "name": "Star" } })).await.ok().has("starred");
    porthole.call("click", json!({ "location": { "name": "Keep" } })).await.refused("CONFIRMATION_REQUIRED");
    assert!(site.writes().is_empty());
    porthole.close_input();
    porthole.child.wait().await.unwrap();

    let porthole = Porthole::start(Asking::Never, &settings).await;
    porthole.call("manage_tabs", json!({})).await.has("/mail").lacks("/own");
    porthole.call("get_text", json!({ "page": tab_titled(&porthole, "/mail").await })).await.has("starred");
}
