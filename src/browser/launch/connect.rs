//! Reaches a browser that runs already: the person's own, a CDP endpoint, or a Playwright server.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

use serde_json::{Value, json};
use url::{Host, Url};

use super::local::{Browser, BrowserInfo};
use crate::browser::wire::engine::Engine;
use crate::config::{Lane, Settings};
use crate::driver::{CallError, Connection, Driver, FIREFOX_PATH, Guid, debugging_endpoints, socket_of};
use crate::error::{Code, Error, Result};
use crate::packages::setup_error;

/// Long enough for a person to allow the connection in their browser, or for a server to launch one.
const CONNECT_TIMEOUT: Duration = Duration::from_secs(30);

pub(in crate::browser) struct Connected {
    pub browser: Browser,
    /// The profile that a CDP browser was started with.
    pub default_context: Option<Guid>,
    /// Whether it is a Playwright server's, so that its connection is its alone.
    pub is_tunnelled: bool,
    /// Where it listens, if that is on this machine.
    pub loopback: Option<SocketAddr>,
}

/// The addresses to try. Only the settings name them: an agent cannot reach for a browser that nobody offered.
pub(in crate::browser) fn endpoints(lane: Lane, settings: &Settings) -> Result<Vec<Url>> {
    match (lane, &settings.attach, &settings.connect) {
        (Lane::Attach, Some(endpoint), _) | (Lane::Remote, _, Some(endpoint)) => Ok(vec![endpoint.clone()]),
        (Lane::Attach, None, _) if settings.lane == Lane::Attach => {
            Some(debugging_endpoints()).filter(|found| !found.is_empty()).ok_or_else(|| {
                setup_error(
                    "No browser has left a debugging port in its usual profile. A person can turn on remote debugging at \
                     chrome://inspect/#remote-debugging, start Firefox with --remote-debugging-port, or name an endpoint \
                     with ATTACH.",
                )
            })
        }
        _ => {
            let flag = if lane == Lane::Attach { "--extension, --lane attach or --attach PORT" } else { "--connect URL" };
            let message = format!("The lane {lane} was not offered at launch. A person can relaunch with {flag}.");
            Err(Error::new(Code::LaneUnsupported, message))
        }
    }
}

pub(in crate::browser) async fn connect(
    driver: &Arc<Driver>,
    lane: Lane,
    headed: bool,
    endpoints: &[Url],
) -> Result<Connected> {
    let mut failures = Vec::new();
    for endpoint in endpoints {
        if lane == Lane::Remote && !endpoint.path().starts_with("/devtools/") {
            match to_server(driver, endpoint, headed).await {
                Ok(connected) => return Ok(connected),
                Err(error) => failures.push(error),
            }
        }
        if failures.contains(&CallError::Timeout) {
            break;
        }
        let connecting = async {
            match lane {
                Lane::Attach => to_persons_browser(driver, endpoint).await,
                _ => over_cdp(driver, endpoint.as_str(), loopback_address(endpoint)).await,
            }
        };
        match connecting.await {
            Ok(connected) => return Ok(connected),
            Err(error) => failures.push(error),
        }
    }
    Err(explain(lane, &failures))
}

/// Through a relay, for the reasons that `driver-js/bridge/relay` gives.
async fn to_persons_browser(driver: &Arc<Driver>, endpoint: &Url) -> Result<Connected, CallError> {
    let socket = in_time(socket_of(endpoint)).await?;
    let loopback = loopback_address(endpoint);
    if socket.path() != FIREFOX_PATH {
        return over_cdp(driver, &in_time(driver.relay("chromium", &socket)).await?, loopback).await;
    }
    let arguments = driver.relay_arguments("firefox", &socket).map_err(|why| CallError::Failed(why.to_string()))?;
    let params = json!({
        "channel": "moz-firefox",
        "executablePath": driver.installation.node.to_string_lossy(),
        "ignoreAllDefaultArgs": true,
        "args": arguments.map(|argument| argument.to_string_lossy().into_owned()),
        "userDataDir": "",
        "noDefaultViewport": true,
        "acceptDownloads": "internal-browser-default",
    });
    let firefox = member(&driver.connection, &driver.playwright, "firefox")?;
    let answer: Value = driver.connection.call(&firefox, "launchPersistentContext", params, CONNECT_TIMEOUT).await?;
    let browser = describe(driver, driver.connection.clone(), guid_of(&answer["browser"])?);
    Ok(Connected { browser, default_context: guid_of(&answer["context"]).ok(), is_tunnelled: false, loopback })
}

pub(super) async fn in_time<T>(work: impl Future<Output = std::io::Result<T>>) -> Result<T, CallError> {
    let outcome = tokio::time::timeout(CONNECT_TIMEOUT, work).await.map_err(|_| CallError::Timeout)?;
    outcome.map_err(|why| CallError::Failed(why.to_string()))
}

pub(super) async fn over_cdp(
    driver: &Arc<Driver>,
    endpoint: &str,
    loopback: Option<SocketAddr>,
) -> Result<Connected, CallError> {
    // `noDefaults` leaves the browser's downloads, focus and media as they are.
    let params = json!({ "endpointURL": endpoint, "noDefaults": true, "isLocal": loopback.is_some() });
    let chromium = member(&driver.connection, &driver.playwright, "chromium")?;
    let answer: Value = driver.connection.call(&chromium, "connectOverCDP", params, CONNECT_TIMEOUT).await?;
    let browser = describe(driver, driver.connection.clone(), guid_of(&answer["browser"])?);
    Ok(Connected { browser, default_context: guid_of(&answer["defaultContext"]).ok(), is_tunnelled: false, loopback })
}

async fn to_server(driver: &Arc<Driver>, endpoint: &Url, headed: bool) -> Result<Connected, CallError> {
    // `browser` and `launch-options` in the address's query outrank these.
    let headers = json!({
        "x-playwright-browser": "chromium",
        "x-playwright-launch-options": json!({ "headless": !headed }).to_string(),
    });
    let utils = member(&driver.connection, &driver.playwright, "utils")?;
    let params = json!({ "endpoint": endpoint, "headers": headers });
    let answer: Value = driver.connection.call(&utils, "connect", params, CONNECT_TIMEOUT).await?;
    let connection = driver.connection.tunnel(guid_of(&answer["pipe"])?);
    let greeting = async {
        let params = json!({ "sdkLanguage": "javascript" });
        let root: Value = connection.call("", "initialize", params, CONNECT_TIMEOUT).await?;
        member(&connection, &guid_of(&root["playwright"])?, "preLaunchedBrowser")
    };
    // It has taken the connection, so it is a Playwright server whatever comes of this.
    let hung_up = |error| if error == CallError::Timeout { error } else { CallError::DriverExited };
    let guid = greeting.await.inspect_err(|_| connection.hang_up()).map_err(hung_up)?;
    let browser = describe(driver, connection, guid);
    Ok(Connected { browser, default_context: None, is_tunnelled: true, loopback: loopback_address(endpoint) })
}

fn describe(driver: &Arc<Driver>, connection: Connection, guid: Guid) -> Browser {
    let initializer: Value = connection.objects(|objects| objects.initializer(&guid)).unwrap_or_default();
    let (engine, name) = match initializer["browserName"].as_str().or(initializer["name"].as_str()) {
        Some("firefox") => (Engine::Firefox, "Firefox"),
        Some("webkit") => (Engine::Webkit, "WebKit"),
        _ => (Engine::Chromium, "Chromium"),
    };
    // It goes into the server's own words, and another machine wrote it.
    let version = initializer["version"].as_str().unwrap_or_default();
    let version = version.chars().filter(|c| c.is_ascii_digit() || *c == '.').take(30).collect();
    let info = BrowserInfo { engine, name, version, path: None, note: None };
    Browser { driver: driver.clone(), connection, guid, info, _dead_end: None }
}

fn member(connection: &Connection, owner: &str, name: &str) -> Result<Guid, CallError> {
    guid_of(&connection.objects(|objects| objects.initializer::<Value>(owner)).unwrap_or_default()[name])
}

fn guid_of(handle: &Value) -> Result<Guid, CallError> {
    handle["guid"].as_str().map(Guid::from).ok_or_else(|| CallError::Failed("it offers no browser".to_owned()))
}

fn loopback_address(endpoint: &Url) -> Option<SocketAddr> {
    let address: IpAddr = match endpoint.host()? {
        Host::Domain(name) => (name == "localhost").then_some(Ipv4Addr::LOCALHOST)?.into(),
        Host::Ipv4(address) => address.into(),
        Host::Ipv6(address) => address.into(),
    };
    Some(SocketAddr::new(address, endpoint.port_or_known_default()?)).filter(|_| address.is_loopback())
}

/// The driver's words are left out: they quote the address, which often holds a key.
fn explain(lane: Lane, failures: &[CallError]) -> Error {
    if failures.contains(&CallError::Timeout) {
        let message =
            "The browser did not accept the connection within 30 s. It may be waiting for its person to allow that.";
        return Error::new(Code::Timeout, message).retryable().hint(r#"manage_tabs(action="list")"#);
    }
    let log: String = failures.iter().map(ToString::to_string).collect();
    let mentions = |signs: &[&str]| signs.iter().any(|sign| log.contains(sign));
    let cause = if mentions(&["ECONNREFUSED", "Connection refused", "actively refused"]) {
        "nothing listens at its address"
    } else if mentions(&["ENOTFOUND", "EAI_AGAIN", "lookup address", "No such host"]) {
        "its host name does not resolve"
    } else if mentions(&["session not created"]) {
        "Firefox takes one connection at a time, and has one (restarting it ends one that was left behind)"
    } else if mentions(&["version mismatch", "428 Precondition"]) {
        "the server runs another version of Playwright than this driver (`porthole doctor` shows ours)"
    } else if mentions(&[" 401", " 403"]) {
        "it refused the connection"
    } else if failures.contains(&CallError::DriverExited) {
        "the server hung up, as it does when it cannot launch its browser (`playwright-core install` there fetches it)"
    } else {
        "what answers there is not a browser's debugging endpoint or a Playwright server"
    };
    let setting = if lane == Lane::Attach { "ATTACH" } else { "CONNECT" };
    setup_error(format!(
        "The browser of the lane {lane} cannot be reached: {cause}. A person can start it, or correct {setting}."
    ))
}
