//! Browsers on other machines, and asking the person for help.

use std::process::Stdio;

use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::{Child, Command};

use crate::support::*;

/// Signs itself in once the site says that the person has, and shows what it was given to keep.
const SIGN_IN: &str = r#"<title>Sign in</title><form><input name="user"><input type="password"><button>Go</button></form>
    <script>
      if (document.cookie) fetch('/kept?' + document.cookie + '&' + localStorage.theme + '&' + /Headless/.test(navigator.userAgent));
      document.cookie = 'basket=3'; localStorage.theme = 'dark';
      setInterval(async () => (await (await fetch('/person')).text()).includes('signed in') && location.assign('/home'), 100);
    </script>"#;

async fn start_and_read_a_line(mut command: Command) -> (Child, String) {
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).kill_on_drop(true).spawn().unwrap();
    let line = BufReader::new(child.stdout.as_mut().unwrap()).lines().next_line().await.unwrap().unwrap();
    (child, line)
}

async fn acts_behind_the_gates(endpoint: &str) {
    let (site, denied) = (Site::new().await, Site::new().await);
    let settings = [("LANE", "remote"), ("CONNECT", endpoint), ("DENY_ORIGINS", &denied.origin)];
    let porthole = Porthole::with_packs(&settings).await;
    let page = format!(
        "<img src='{}'><form method=post action=/note><input name=n value=1><button>Keep</button></form>",
        denied.url("/")
    );
    porthole.open(&site, &page).await;
    porthole.call("manage_session", json!({})).await.has("\"lane\":\"remote\"").has("no proxy");
    let keep = json!({ "location": porthole.view().await.find("Keep") });
    porthole.call("download", keep.clone()).await.refused("LANE_UNSUPPORTED");
    porthole.call("click", keep).await.has("Done");
    assert_eq!((site.writes(), porthole.take_prompts().len()), (vec!["POST /note n=1".to_owned()], 1));
    assert!(denied.received().is_empty());
    porthole.call("manage_session", json!({ "action": "open", "lane": "attach" })).await.refused("LANE_UNSUPPORTED");
    porthole.call("manage_session", json!({ "action": "close" })).await.ok();
    porthole.open(&site, "Again").await;
    porthole.call("manage_session", json!({ "action": "close" })).await.ok();
}

#[tokio::test]
async fn remote_drives_a_playwright_server_and_a_cdp_endpoint() {
    let installation = installed::driver();
    let mut command = Command::new(&installation.node);
    command.arg(installation.package.join("cli.js"));
    // `--unsafe` lets a client name the browser, as this machine has none of Playwright's own.
    command.args(["run-server", "--host", "127.0.0.1", "--port", "0", "--unsafe"]);
    let profiles = tempfile::tempdir().unwrap();
    command.env("TMPDIR", profiles.path());
    let (mut server, line) = start_and_read_a_line(command).await;
    let mut endpoint: url::Url = line.rsplit(' ').next().unwrap().parse().unwrap();
    endpoint.query_pairs_mut().append_pair("launch-options", &json!({ "executablePath": chromium() }).to_string());
    acts_behind_the_gates(endpoint.as_str()).await;
    server.kill().await.unwrap();

    let person = Person::new().await;
    acts_behind_the_gates(&person.port).await;
    assert_eq!(person.addresses("page").await, ["about:blank"]);

    let no_browser = Site::new().await;
    let porthole =
        Porthole::start(Asking::Never, &[("LANE", "remote"), ("CONNECT", &no_browser.url("/?key=k3y"))]).await;
    porthole
        .call("navigate", json!({ "url": "about:blank" }))
        .await
        .refused("LANE_UNSUPPORTED")
        .has("CONNECT")
        .lacks("k3y");
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn without_a_prompt_or_a_display_resume_waits_for_the_sign_in() {
    let (site, home) = (Site::new().await, tempfile::tempdir().unwrap());
    let mut command = Porthole::command(home.path(), &[]);
    command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY");
    let porthole = Porthole::spawn(command, home, Asking::Never).await;
    porthole.call("navigate", json!({ "url": site.page("/login", SIGN_IN) })).await.has("\"needs_user\":\"sign_in\"");
    porthole.call("ask_user", json!({ "message": "Sign in" })).await.ok().has("no display").has("resume()");
    porthole.call("resume", json!({ "timeout_ms": 300 })).await.refused("TIMEOUT").has("\"needs_user\":\"sign_in\"");
    site.page("/person", "signed in");
    porthole.call("resume", json!({})).await.ok().has("/home").has("\"page\":\"p1\"");
}

#[tokio::test]
async fn a_headless_session_gets_a_window_and_keeps_its_cookies() {
    let (site, home) = (Site::new().await, tempfile::tempdir().unwrap());
    let mut command = Porthole::command(home.path(), &[]);
    let mut display = Command::new("Xvfb");
    display.args(["-displayfd", "1", "-nolisten", "tcp", "-terminate"]);
    let _display = if cfg!(target_os = "linux") {
        let (server, number) = start_and_read_a_line(display).await;
        command.env("DISPLAY", format!(":{number}")).env_remove("WAYLAND_DISPLAY");
        Some(server)
    } else {
        None
    };
    let porthole = Porthole::spawn(command, home, Asking::Elicitation).await;
    porthole.decide("Can't");
    porthole.open(&site, "Nothing to sign in to").await;
    porthole.call("ask_user", json!({ "message": "Look\nAllow?" })).await.has("\"answer\":\"cant\"").lacks("window");
    let prompt = porthole.take_prompts().remove(0);
    assert_eq!(prompt["requestedSchema"]["properties"]["decision"]["enum"], json!(["Can't", "Done"]));
    assert!(prompt["message"].as_str().unwrap().contains("\n  > Look\n  > Allow?"), "{prompt}");

    porthole.call("navigate", json!({ "url": site.page("/login", SIGN_IN) })).await.ok();
    porthole.decide("Done");
    let asked = porthole.call("ask_user", json!({ "message": "Sign in" })).await;
    asked.has("\"reopened_with_window\":\"s2\"").has("\"answer\":\"done\"").has("\"needs_user\":\"sign_in\"");
    eventually("the window has what was kept", || {
        site.received().iter().any(|it| it.path == "/kept?basket=3&dark&false")
    })
    .await;
    porthole.call("manage_session", json!({})).await.has("\"headed\":true").lacks("\"s1\"");
    site.page("/person", "signed in");
    porthole.call("resume", json!({})).await.ok().has("/home");
}
