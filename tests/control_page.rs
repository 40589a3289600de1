//! The control page's cards, lists and trail, in a real browser.

use axum::http::StatusCode;

use crate::support::*;

const SETTINGS: [(&str, &str); 3] = [("ALLOW_ACTING", "1"), ("CONTROL_PAGE", "1"), ("VIEWPORT_SIZE", "1280x720")];
const WAITING: &str = "document.querySelectorAll('.question:not(.ended)')";

/// The person never answers in the client, so a question has two minutes.
async fn start() -> Porthole {
    let porthole = Porthole::start(Asking::Elicitation, &SETTINGS).await;
    porthole.respond(std::future::pending);
    porthole
}

fn click(name: &str, page: &str) -> Value {
    json!({ "location": { "name": name }, "page": page })
}

#[tokio::test]
async fn cards_are_told_apart_and_take_only_the_answer_that_was_meant() {
    let (porthole, site) = (start().await, Site::new().await);
    let account = |name: &str| {
        let html = format!(
            "<title>{name}'s account</title><form method=post action=/delete/{name}><button>Delete account</button></form>"
        );
        json!({ "url": site.page(&format!("/{name}"), &html) })
    };
    porthole.call("navigate", account("ann")).await.ok();
    porthole.call("manage_session", json!({ "action": "open" })).await.ok();
    porthole.call("navigate", account("bob")).await.ok();
    let person = Person::new().await;
    let control = person.open(&porthole.control_address().await).await;
    control.resize(390, 700).await;
    control.value("window.told = []; document.hasFocus = () => false;
        window.Notification = class extends EventTarget { static permission = 'granted'; static requestPermission = async () => 'granted';
          constructor(title, { body }) { super(); told.push(`${title}: ${body}`) } close() {} };
        notify.click()").await;

    let anns = porthole.call("click", click("Delete account", "p1"));
    let (anns, bobs) = tokio::join!(anns, async {
        control
            .until(&format!("{WAITING}.length == 1 && (document.querySelector('.question .agree').focus(), true)"))
            .await;
        let (bobs, ()) = tokio::join!(porthole.call("click", click("Delete account", "p2")), async {
            let cards =
                control.until(&format!("{WAITING}.length == 2 && [...{WAITING}].map(it => it.innerText)")).await;
            for (card, place) in [(&cards[0], "s1 · p1 · ann's account"), (&cards[1], "s2 · p2 · bob's account")] {
                assert!(card.as_str().is_some_and(|text| text.contains(place) && text.contains(" left")), "{card}");
            }
            assert_eq!(control.value(&format!("{WAITING}[0].contains(document.activeElement)")).await, true);
            assert_eq!(control.value("document.title").await, "(2) Porthole");
            assert!(control.value("told[1]").await.as_str().unwrap().contains("s2: Allow the agent to"));
            // A card that is off screen is pointed to.
            control.value("scrollTo(0, 0); document.querySelector('.question').style.height = '900px'").await;
            control.press("2 waiting").await;
            control.until(&format!("{WAITING}[1].getBoundingClientRect().top < 400")).await;
            control.value("document.querySelector('.question').style.height = ''").await;

            control.until("!document.querySelector('[aria-disabled=true]')").await;
            control.press("Don't allow").await;
            control.until("questions.innerText.includes('You answered')").await;
            let next = format!(
                "(it => (it.scrollIntoView({{ block: 'center' }}), [it.getBoundingClientRect().x + 9, it.getBoundingClientRect().y + 9]))({WAITING}[0].querySelector('.choices button'))"
            );
            control.click_at(&control.value(&next).await, 2).await;
            control.until("document.title == '(1) Porthole' && questions.children.length == 1").await;

            // The page hears of nothing for a while, as over a slow link.
            control.value("window.online = fetch; fetch = (url, how) => how.method == 'GET' ? new Promise((go) => (window.goOn = () => go(online(url, how)))) : online(url, how)").await;
            control.until("'goOn' in window").await;
            porthole.call("manage_session", json!({ "action": "close", "session": "s2" })).await.ok();
        });
        bobs
    });
    anns.refused("CONFIRMATION_REQUIRED").has("declined");
    assert_eq!(bobs.header["ok"], false, "{}", bobs.text);
    control.press("Allow").await;
    control.until("questions.innerText.includes('Too late')").await;
    control.value("fetch = online; goOn()").await;
    control.until("document.title == 'Porthole'").await;

    // A card goes with its document.
    let leaving = "<form method=post action=/delete><button>Delete account</button></form>
        <script>setInterval(async () => (await (await fetch('/state')).text()).includes('gone') && location.assign('/away'), 100)</script>";
    porthole.open(&site, leaving).await;
    let (moved, ()) = tokio::join!(porthole.call("click", click("Delete account", "p1")), async {
        control.until(&format!("{WAITING}.length == 1")).await;
        site.page("/state", "gone");
        control.until(&format!("{WAITING}.length == 0")).await;
    });
    moved.refused("TARGET_CHANGED");
    assert!(site.writes().is_empty());
}

#[tokio::test]
async fn an_order_is_pictured_and_listed_whole_and_the_trail_says_how_it_ended() {
    let failing = axum::routing::post(async || (StatusCode::INTERNAL_SERVER_ERROR, "Out of order"));
    let (mut porthole, site) = (start().await, Site::with_routes(axum::Router::new().route("/orders", failing)).await);
    let items: String =
        (1..=30).map(|n| format!("<li>Wrought iron garden gate hinge, model {n}, boxed: ${n}.00")).collect();
    let page = format!(
        "<title>Checkout</title><style>body {{ margin: 0 }} form > * {{ display: block; width: 300px; height: 50px; box-sizing: border-box }}</style>
        <form method=post action=/orders><input autocomplete=cc-number aria-label='Card number' value=4242424242424242><button>Place order</button></form>
        <table><tr><td>Ann Moe<td><button onclick=\"fetch('/star/1', {{ method: 'POST' }})\">Star</button>
        <tr><td>Bob Lie<td><button onclick=\"fetch('/star/2', {{ method: 'POST' }})\">Star</button></table><ul>{items}</ul>"
    );
    porthole.open(&site, &page).await;
    let star = json!({ "location": porthole.view().await.find("\"Star\"") });
    let person = Person::new().await;
    let control = person.open(&porthole.control_address().await).await;

    let remember = async {
        control.until("questions.querySelector('[type=checkbox]') && (questions.querySelector('[type=checkbox]').checked = true)").await;
        control.press("Allow").await;
    };
    tokio::join!(porthole.call("click", star.clone()), remember).0.ok();
    control
        .until("remembered.innerText.includes('only POST /star/*') && remembered.innerText.includes('30 min left')")
        .await;
    porthole.call("click", star.clone()).await.ok();
    control.press("Revoke").await;
    control.until("!remembered.children.length").await;
    tokio::join!(porthole.call("click", star), control.press("Don't allow")).0.refused("CONFIRMATION_REQUIRED");

    tokio::join!(porthole.call("click", click("Place order", "p1")), async {
        control.until_pictured(".question:not(.ended) img", (60, 25), [0x44; 3]).await;
        control.until_marked(".question:not(.ended) .mark", (150, 75)).await;
        assert_eq!(control.value("questions.innerText.includes('model 30,')").await, false);
        control.until("questions.children.length == 1").await;
        control.press("Show all values").await;
        control.until("questions.innerText.includes('model 30,') && !questions.innerText.includes('4242')").await;
        control.press("Allow").await;
    });
    assert_eq!(site.writes(), ["POST /star/1", "POST /star/1", "POST /orders"]);
    let line = |words: &[&str]| {
        format!("[...calls.children].some(line => {words:?}.every(it => line.innerText.includes(it)))")
    };
    let order = line(&["button \"Place order\"", "POST /orders: sent → 500", "site said 500", "Allowed by you, here"]);
    control.until(&order).await;
    control.until(&line(&["button \"Star\" (Ann Moe", "POST /star/1: not sent", "Declined by you, here"])).await;
    control.resize(390, 700).await;
    let fits = "document.documentElement.scrollWidth <= 390 && [...calls.children].every(line => {
        const [deed, outcome] = ['.deed', '.outcome'].map(it => line.querySelector(it).getBoundingClientRect());
        return outcome.right <= 390 && outcome.top == deed.top }) && !calls.querySelector('.outcome').matches('.ok')";
    control.until(fits).await;

    porthole.close_input();
    porthole.child.wait().await.unwrap();
    control.until("/disconnected.*porthole control/.test(getComputedStyle(questions, '::before').content)").await;
    let again = Porthole::spawn(
        Porthole::command(porthole.home.path(), &SETTINGS),
        tempfile::TempDir::new().unwrap(),
        Asking::Never,
    )
    .await;
    let address = again.control_address().await;

    // As through a port forward.
    let (forward, target) =
        (tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap(), address.split('/').nth(2).unwrap().to_owned());
    let forwarded = address.replace(&target, &forward.local_addr().unwrap().to_string());
    let _forward = tokio_util::task::AbortOnDropHandle::new(tokio::spawn(async move {
        while let Ok((mut near, _)) = forward.accept().await {
            let mut far = tokio::net::TcpStream::connect(&target).await.unwrap();
            tokio::spawn(async move { tokio::io::copy_bidirectional(&mut near, &mut far).await });
        }
    }));
    let control = person.open(&forwarded).await;
    control.until(&order).await;
    control.until("stage.innerText.includes('no tab open')").await;
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn porthole_control_opens_the_page_by_a_file_that_a_confined_browser_can_read() {
    use std::os::unix::fs::PermissionsExt;

    let (home, desktop) = (tempfile::TempDir::new().unwrap(), tempfile::TempDir::new().unwrap());
    let (opener, opened) = (desktop.path().join("xdg-open"), desktop.path().join("opened"));
    std::fs::write(&opener, format!("#!/bin/sh\necho \"$1\" > {}", opened.display())).unwrap();
    std::fs::set_permissions(&opener, std::fs::Permissions::from_mode(0o700)).unwrap();
    let state = home.path().to_owned();
    let command = || {
        let mut command = Porthole::command(&state, &[("CONTROL_PAGE", "1")]);
        command.env("HOME", desktop.path()).env("PATH", desktop.path());
        command
    };
    let alone = command().arg("control").output().await.unwrap();
    assert!(!alone.status.success() && String::from_utf8_lossy(&alone.stderr).contains("--control-page"), "{alone:?}");

    let porthole = Porthole::spawn(command(), home, Asking::Never).await;
    porthole.control_address().await;
    let ran = command().arg("control").output().await.unwrap();
    assert!(ran.status.success() && !format!("{ran:?}").contains("#porthole-"), "{ran:?}");
    let link = || std::fs::read_to_string(&opened).unwrap_or_default();
    eventually("the opener runs", || link().ends_with('\n')).await;
    let link = std::path::PathBuf::from(link().trim());
    assert!(link.strip_prefix(desktop.path()).unwrap().iter().all(|name| !name.to_string_lossy().starts_with('.')));
    assert_eq!(link.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    let person = Person::new().await;
    let control = person.open(&format!("file://{}", link.display())).await;
    control.until("document.querySelector('#status')?.innerText.startsWith('Connected')").await;
    assert!(!link.exists());
}
