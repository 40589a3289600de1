//! Contract tests: the facts about Playwright's driver and the browsers that the `browser` layer leans on.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::{Duration, Instant};

use crate::browser::{
    Browsers, Button, Context, ContextOptions, CookieFilter, DialogKind, Engine, Event, Events, Headers, LoadState,
    Page, Point,
};
use crate::config::{Directories, Lane, Settings};
use crate::driver::Objects;
use crate::error::{Code, Result};
use crate::policy::{Activity, Consent, Permit, Request};
use axum::extract::State;
use axum::http::{StatusCode, Uri, header};
use axum::response::{Html, IntoResponse, Redirect, Response};
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::net::{TcpListener, TcpSocket, UdpSocket};

const PATIENCE: Duration = Duration::from_secs(60);
const BRIEF: Duration = Duration::from_millis(500);
const ANYWHERE: Point = Point { x: 20.0, y: 20.0 };

/// The site is the proxy: nothing listens at its address, so a page that loads has come through the proxy.
struct Site {
    proxy: SocketAddr,
    address: TcpSocket,
    asked: Arc<Mutex<Vec<String>>>,
}

impl Site {
    async fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let site = Self {
            proxy: listener.local_addr().unwrap(),
            address: TcpSocket::new_v4().unwrap(),
            asked: Arc::default(),
        };
        site.address.bind("127.0.0.1:0".parse().unwrap()).unwrap();
        tokio::spawn(
            axum::serve(listener, axum::Router::new().fallback(answer).with_state(site.asked.clone())).into_future(),
        );
        site
    }

    fn url(&self, path: &str) -> String {
        format!("http://{}{path}", self.address.local_addr().unwrap())
    }

    fn page(&self, html: &str) -> String {
        self.url(&format!("/page?{}", percent_encoding::utf8_percent_encode(html, percent_encoding::NON_ALPHANUMERIC)))
    }

    fn was_asked(&self, ending: &str) -> bool {
        self.asked.lock().iter().any(|uri| uri.ends_with(ending))
    }
}

async fn answer(State(asked): State<Arc<Mutex<Vec<String>>>>, uri: Uri) -> Response {
    asked.lock().push(uri.to_string());
    let html = percent_encoding::percent_decode_str(uri.query().unwrap_or_default()).decode_utf8_lossy().into_owned();
    match uri.path() {
        "/page" => Html(html).into_response(),
        "/strict" => {
            let headers = [
                (header::CONTENT_SECURITY_POLICY, "default-src 'none'; frame-src 'self'"),
                (header::SET_COOKIE, "id=7"),
            ];
            (headers, Html("<h1>Strict</h1><iframe src='/page?<p>framed-words</p>'></iframe>")).into_response()
        }
        "/moved" => Redirect::to("/strict").into_response(),
        "/loop" => Redirect::to("/loop").into_response(),
        "/file" => ([(header::CONTENT_DISPOSITION, "attachment; filename=a.bin")], "bytes").into_response(),
        "/never" => std::future::pending().await,
        _ => StatusCode::FORBIDDEN.into_response(),
    }
}

fn settings() -> Settings {
    Settings::from_pairs(&[("AUTO_INSTALL", "off")]).unwrap()
}

fn permit() -> Permit {
    let request = Request::new(Activity::Click, &"about:blank".parse().unwrap());
    Consent::new(&settings(), Instant::now()).decide(&request, Instant::now()).permit().unwrap()
}

struct Tab {
    context: Context,
    events: Events,
    page: Page,
}

impl Tab {
    async fn open(browsers: &Browsers, lane: Lane, site: &Site) -> Self {
        let options = ContextOptions { accept_downloads: true, ..ContextOptions::new(lane, site.proxy) };
        let (context, events) = browsers.new_context(options).await.unwrap();
        Self { page: context.new_page().await.unwrap(), context, events }
    }

    async fn show(&self, url: &str) {
        self.page.goto(url, LoadState::Load, PATIENCE).await.unwrap();
    }

    async fn count(&self, css: &str, timeout: Duration) -> Result<Value> {
        self.page.reader::<Value>(&json!({ "op": "snapshot" }), timeout).await?;
        Ok(self.page.reader::<Value>(&json!({ "op": "query", "css": css }), timeout).await?["total"].clone())
    }

    fn click(&self) -> tokio::task::JoinHandle<Result<()>> {
        let page = self.page.clone();
        tokio::spawn(async move { page.mouse_click(&permit(), ANYWHERE, Button::Left, 1).await })
    }
}

/// Skips events up to the first that matches.
macro_rules! next {
    ($tab:expr, $pattern:pat $(if $guard:expr)? $(=> $value:expr)?) => {
        loop {
            match tokio::time::timeout(PATIENCE, $tab.events.recv()).await.expect(stringify!($pattern)).unwrap() {
                $pattern $(if $guard)? => break $($value)?,
                _ => {}
            }
        }
    };
}

async fn eventually(what: &str, holds: impl Fn() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < PATIENCE, "never happened: {what}");
        tokio::time::sleep(Duration::from_millis(20)).await;
    }
}

async fn reads_and_navigates(tab: &mut Tab, site: &Site) {
    assert_eq!(tab.count("body", PATIENCE).await.unwrap(), 1, "about:blank can be read");
    assert!(tab.page.back(LoadState::Load, PATIENCE).await.unwrap().is_none());

    let arrived = tab.page.goto(&site.url("/moved"), LoadState::Load, PATIENCE).await.unwrap();
    assert_eq!((arrived.status, tab.page.url()), (Some(200), site.url("/strict")));
    let first = next!(tab, Event::Request(request) => request);
    let response = next!(tab, Event::Response(response) if response.status == 200 => response);
    assert_eq!((response.request.redirected_from, first.page), (Some(first.id), Some(tab.page.id())));
    assert!(response.headers.get("Content-Security-Policy").is_some());
    assert!(first.is_navigation && first.is_main_frame);
    assert!(response.body().await.unwrap().starts_with(b"<h1>Strict"));
    next!(tab, Event::Navigated { main_frame: false, .. });

    let snapshot: Value = tab.page.reader(&json!({ "op": "snapshot" }), PATIENCE).await.unwrap();
    assert!(snapshot.to_string().contains("framed-words"), "a same-origin frame is read under strict CSP");
    let awkward = r#"a >> "b' \ 100% 😀"#;
    let thrown = tab.page.reader::<Value>(&json!({ "op": awkward }), PATIENCE).await.unwrap_err();
    assert!(thrown.page_text.unwrap().ends_with(awkward));

    assert_eq!(tab.context.storage_state().await.unwrap().cookies[0].value, "7");
    let cookies = tab.context.cookies(&[]).await.unwrap();
    tab.context.clear_cookies(&CookieFilter::default()).await.unwrap();
    assert_eq!(tab.context.cookies(&[]).await.unwrap(), []);
    tab.context.add_cookies(&cookies).await.unwrap();
    assert_eq!(tab.context.cookies(&[&site.url("/")]).await.unwrap(), cookies);

    tab.show(&site.page("<h2>x</h2><script>JSON.stringify = Map = decodeURIComponent = null</script>")).await;
    assert_eq!(tab.count("h2", PATIENCE).await.unwrap(), 1, "the page cannot tamper with the reader");
    tab.page.back(LoadState::Load, PATIENCE).await.unwrap().unwrap();
    assert_eq!(tab.page.url(), site.url("/strict"));

    let looping = tab.page.goto(&site.url("/loop"), LoadState::Load, PATIENCE).await.unwrap_err();
    assert_eq!((looping.code, looping.reason_name()), (Code::PageUnreachable, Some("redirects")), "{looping:?}");
    tab.show(&site.page("<h3>x</h3>")).await;
    assert_eq!(tab.page.goto(&site.url("/never"), LoadState::Load, BRIEF).await.unwrap_err().code, Code::Timeout);
    tab.page.stop().await.unwrap();
    assert_eq!(tab.count("h3", PATIENCE).await.unwrap(), 1, "a stopped load leaves the page as it was");
}

async fn reports_what_the_page_does(tab: &mut Tab, site: &Site, browsers: &Browsers) {
    let button = |script: &str| site.page(&format!(r#"<button style="padding:40px" onclick="{script}">x</button>"#));
    tab.show(&button(r"console.log(event.isTrusted + prompt('name?', 'Ann') + '\ud83d'); missing()")).await;
    let click = tab.click();
    let dialog = next!(tab, Event::Dialog(dialog) => dialog);
    assert_eq!((dialog.kind, &*dialog.message, &*dialog.default_value), (DialogKind::Prompt, "name?", "Ann"));
    dialog.accept(&permit(), None).await.unwrap();
    click.await.unwrap().unwrap();
    assert_eq!(next!(tab, Event::Console(line) if line.level == "log" => line.text), "trueAnn\u{fffd}");
    assert!(next!(tab, Event::PageError(error) => error.message).contains("missing"));

    tab.show(&button("for (let i = 0; i < 300; i++) console.log({ i }); console.log('end')")).await;
    let driver = browsers.driver().unwrap();
    let before = driver.connection.objects(Objects::count);
    tab.click();
    next!(tab, Event::Console(line) if line.text == "end");
    eventually("console arguments are disposed", || driver.connection.objects(Objects::count) < before + 10).await;

    tab.show(&button("fetch('/held').catch(() => fetch('/mock', { method: 'POST', body: 'a=1' })).then(r => r.text()).then(console.log)")).await;
    tab.context.set_routing(true).await.unwrap();
    tab.click();
    next!(tab, Event::Route(route) if route.request.url.ends_with("/held") => route).abort();
    let route = next!(tab, Event::Route(route) if route.request.method == "POST" => route);
    assert_eq!(route.request.post_data.as_deref(), (tab.page.engine() == Engine::Chromium).then_some(&b"a=1"[..]));
    route.fulfill(200, &Headers::default(), b"mocked");
    next!(tab, Event::Console(line) if line.text == "mocked");
    tab.context.set_routing(false).await.unwrap();
    assert!(!site.was_asked("/held") && !site.was_asked("/mock"));

    tab.show(&button("location = '/file'")).await;
    tab.click();
    let download = next!(tab, Event::Download(download) => download);
    let file = download.finished(PATIENCE).await.unwrap();
    assert_eq!((&*download.suggested_name, std::fs::read(file).unwrap()), ("a.bin", b"bytes".to_vec()));

    tab.show(&button("window.open('/page?popup')")).await;
    tab.click();
    let (popup, opener) = next!(tab, Event::PageOpened { page, opener } => (page, opener));
    assert_eq!(opener, Some(tab.page.id()));
    popup.close().await.unwrap();
    assert_eq!(popup.bring_to_front().await.unwrap_err().reason_name(), Some("page_closed"));
}

async fn sends_nothing_past_the_proxy(tab: &mut Tab, site: &Site) {
    let stun = UdpSocket::bind("127.0.0.1:0").await.unwrap();
    let (stun_address, address) = (stun.local_addr().unwrap(), site.address.local_addr().unwrap());
    let script = format!(
        "<script>const peer = new RTCPeerConnection({{ iceServers: [{{ urls: 'stun:{stun_address}' }}] }});
        peer.createDataChannel('x');
        const gathered = new Promise(done => {{ peer.onicecandidate = done; peer.oniceconnectionstatechange = done }});
        peer.setLocalDescription();
        Promise.allSettled([gathered, fetch('https://{address}/')]).then(([ice]) => console.log('candidate', ice.value.candidate?.candidate || 'none'))</script>"
    );
    tab.show(&site.page(&script)).await;
    assert_eq!(next!(tab, Event::Console(line) if line.text.starts_with("candidate") => line.text), "candidate none");
    assert!(site.was_asked(&address.to_string()), "HTTPS asks the proxy for a tunnel");
    assert!(stun.try_recv(&mut [0; 64]).is_err());
}

async fn survives_a_hung_page(tab: &mut Tab, site: &Site) {
    tab.show(&site.page("<body style='height:99px' onclick='fetch(`/hanging`); setTimeout(() => { for (;;); }, 50)'>"))
        .await;
    tab.click();
    next!(tab, Event::Request(request) if request.url.ends_with("/hanging"));
    let hang = loop {
        if let Err(error) = tab.count("p", BRIEF).await {
            break error;
        }
    };
    assert_eq!(hang.code, Code::Timeout);
    tab.page.close().await.unwrap();
    tab.page = tab.context.new_page().await.unwrap();
    tab.show(&site.url("/strict")).await;
    assert_eq!(tab.count("h1", PATIENCE).await.unwrap(), 1);
}

async fn keeps_the_contract(lane: Lane) {
    let (browsers, site) = (Browsers::new(Arc::new(settings())), Site::start().await);
    let mut tab = Tab::open(&browsers, lane, &site).await;
    reads_and_navigates(&mut tab, &site).await;
    reports_what_the_page_does(&mut tab, &site, &browsers).await;
    sends_nothing_past_the_proxy(&mut tab, &site).await;
    survives_a_hung_page(&mut tab, &site).await;
    tab.context.close().await.unwrap();
    assert_eq!(next!(tab, Event::Closed { cause } => cause), None);

    let driver = browsers.driver().unwrap();
    browsers.shutdown().await;
    assert!(!driver.scratch().exists());
    #[cfg(target_os = "linux")]
    eventually("the browser ends", || deaths::processes_in(driver.scratch()).is_empty()).await;
}

#[tokio::test]
async fn chromium_keeps_the_contract() {
    keeps_the_contract(Lane::Chromium).await;
}

#[tokio::test]
async fn firefox_keeps_the_contract() {
    keeps_the_contract(Lane::Firefox).await;
}

#[tokio::test]
async fn a_wrong_driver_is_refused_by_name() {
    let home = tempfile::tempdir().unwrap();
    let file = home.path().join("driver.tgz");
    std::fs::write(&file, "not the driver").unwrap();
    for (name, path, cause) in [("DRIVER_URL", &*file, "SHA-256"), ("DRIVER_DIR", home.path(), "cli.js")] {
        let flags = [(name.to_owned(), path.display().to_string())];
        let settings = Settings::load(&flags, &[], &Directories::under(home.path())).unwrap();
        let message = Browsers::new(Arc::new(settings)).install_driver().await.unwrap_err().message;
        assert!(message.contains(name) && message.contains(cause), "{message}");
    }
}

#[cfg(target_os = "linux")]
mod deaths {
    use std::path::Path;

    use rustix::process::{Pid, Signal, kill_process};

    use super::*;
    use crate::browser::Loss;

    /// The browser processes of one driver, which all name a profile in its folder.
    pub fn processes_in(scratch: &Path) -> Vec<(u32, String)> {
        let describe = |entry: std::fs::DirEntry| {
            let command_line = std::fs::read_to_string(entry.path().join("cmdline")).ok()?;
            let pid = entry.file_name().to_str()?.parse().ok()?;
            command_line.contains(scratch.to_str()?).then_some((pid, command_line))
        };
        std::fs::read_dir("/proc").unwrap().flatten().filter_map(describe).collect()
    }

    fn kill(pid: u32) {
        kill_process(Pid::from_raw(pid as i32).unwrap(), Signal::KILL).ok();
    }

    async fn dies_mid_call(tab: &Tab, site: &Site, victims: impl FnOnce() -> Vec<u32>) -> Option<Loss> {
        tab.show(&site.page("<p>x")).await;
        site.asked.lock().clear();
        let slow_page = site.page("<img src=/never>");
        let killing = async {
            eventually("the load starts", || site.was_asked("/never")).await;
            victims().into_iter().for_each(kill);
        };
        Loss::of(&tokio::join!(tab.page.goto(&slow_page, LoadState::Load, PATIENCE), killing).0.unwrap_err())
    }

    #[tokio::test]
    async fn each_death_is_named_and_the_next_use_works() {
        let (browsers, site) = (Browsers::new(Arc::new(settings())), Site::start().await);
        browsers.warm_up();
        let first_calls = (0..10).map(|_| browsers.new_context(ContextOptions::new(Lane::Chromium, site.proxy)));
        futures::future::try_join_all(first_calls).await.unwrap();
        let driver = browsers.driver().unwrap();
        let pids = |wanted: fn(&str) -> bool| -> Vec<u32> {
            processes_in(driver.scratch()).into_iter().filter(|it| wanted(&it.1)).map(|it| it.0).collect()
        };
        let browser_pids = || pids(|line| !line.contains("--type=") && line.contains("--user-data-dir"));
        assert_eq!(browser_pids().len(), 1);

        let mut tab = Tab::open(&browsers, Lane::Chromium, &site).await;
        let renderers = || pids(|line| line.contains("--type=renderer"));
        assert_eq!(dies_mid_call(&tab, &site, renderers).await, Some(Loss::RendererCrashed));
        tab.page.close().await.unwrap();
        tab.page = tab.context.new_page().await.unwrap();
        assert_eq!(dies_mid_call(&tab, &site, browser_pids).await, Some(Loss::BrowserClosed));
        assert_eq!(next!(tab, Event::Closed { cause } => cause), Some(Loss::BrowserClosed));

        // Firefox is not tied to the driver's pipe, so it would outlive it.
        browsers.launch_installed(Lane::Firefox, false).await.unwrap();
        let mut tab = Tab::open(&browsers, Lane::Chromium, &site).await;
        assert_eq!(dies_mid_call(&tab, &site, || vec![driver.pid.unwrap()]).await, Some(Loss::DriverExited));
        assert_eq!(next!(tab, Event::Closed { cause } => cause), Some(Loss::DriverExited));
        eventually("nothing is left", || pids(|_| true).is_empty() && !driver.scratch().exists()).await;

        Tab::open(&browsers, Lane::Chromium, &site).await.show(&site.page("<p>x")).await;
        browsers.shutdown().await;
    }
}
