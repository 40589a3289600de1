//! Playwright MCP's own tools on our browsers: one sidecar for each browser, and in it one instance for each client.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::context::Context;
use super::page::Page;
use super::page::capture::secret_fields_style;
use super::page::input::Point;
use super::pool::Browsers;
use super::reader::reading::Matches;
use super::reader::targeting::ElementFacts;
use super::wire::injected;
use super::wire::remote::PROMPT_ANSWER;
use crate::driver::{CallError, Guid, Sidecar};
use crate::error::{Code, Error, Result};
use crate::packages::setup_error;

const START_TIMEOUT: Duration = Duration::from_secs(45);
/// The call's own deadline comes first.
const CALL_TIMEOUT: Duration = Duration::from_secs(600);

/// One of upstream's tools, as upstream lists it.
#[derive(Serialize, Deserialize)]
pub struct UpstreamTool {
    pub name: String,
    pub description: String,
    pub capability: String,
    pub schema: Map<String, Value>,
    pub annotations: Value,
}

/// The sidecars, by their browser.
#[derive(Default)]
pub struct Bridges(tokio::sync::Mutex<HashMap<Guid, Arc<Sidecar>>>);

/// One instance of upstream's tools, with its tab list and logs. It knows only the contexts that it was given.
pub struct UpstreamClient {
    id: String,
    setup: Mutex<Value>,
    browser: Guid,
    /// Where upstream writes its files, inside the driver's private folder.
    folder: PathBuf,
    sidecar: Mutex<Option<Arc<Sidecar>>>,
}

#[derive(Default, Serialize)]
pub struct Forwarded {
    pub name: String,
    pub arguments: Value,
    /// Upstream types the value where the text is the name.
    pub secrets: HashMap<String, String>,
    /// A dialog is open, which upstream must know before it runs the call.
    pub blocked: bool,
    /// No dialog is open, whatever upstream last heard.
    pub dismissed: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct UpstreamResult {
    pub content: Vec<Block>,
    #[serde(default)]
    pub is_error: bool,
    /// Upstream's current tab afterwards.
    pub page: Option<PageKey>,
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "lowercase", rename_all_fields = "camelCase")]
pub enum Block {
    Text { text: String },
    Image { data: String, mime_type: String },
}

/// How upstream names a page.
#[derive(Deserialize)]
pub struct PageKey(Guid);

impl PageKey {
    pub fn is(&self, page: &Page) -> bool {
        self.0 == page.remote.guid
    }
}

/// What the reader says of an element that upstream would act on.
#[derive(Debug, Clone, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Identity {
    /// `None` in a frame of another origin.
    #[cfg_attr(test, ts(type = "unknown"))]
    path: Option<Value>,
    pub role: String,
    pub name: String,
    pub password: bool,
    pub facts: ElementFacts,
}

#[derive(Clone, Copy)]
pub enum Aim<'a> {
    /// A ref of upstream's, or a selector.
    Target(&'a str),
    Focus,
    Point(Point),
}

#[derive(Deserialize)]
struct Finding {
    found: Option<Place>,
    refusal: Option<String>,
}

#[derive(Deserialize)]
struct Place {
    frame: Guid,
    selector: String,
}

/// Every tool of the pinned driver. The list is built in, so that `tools/list` needs no driver.
pub fn upstream_tools() -> Result<Vec<UpstreamTool>> {
    serde_json::from_str(include_str!("../../driver-js/dist/upstream-tools.json")).map_err(not_started)
}

fn not_started(cause: impl std::fmt::Display) -> Error {
    setup_error("Playwright MCP's tools could not be started on this browser.").page_text(cause.to_string())
}

impl UpstreamClient {
    /// Starts nothing.
    pub fn new(browsers: &Browsers, context: &Context, capabilities: &[String]) -> Result<Self> {
        let remote = context.remote();
        let driver = browsers.driver().ok_or_else(|| not_started("the driver is gone"))?;
        let browser = driver.connection.objects(|objects| objects.parent(&remote.guid)).ok_or_else(|| {
            let message = "Playwright MCP's tools cannot run on a Playwright server's browser. Connect over CDP.";
            Error::new(Code::LaneUnsupported, message)
        })?;
        let id = format!("client-{:016x}", rand::random::<u64>());
        let (scratch, style) = (driver.scratch(), secret_fields_style());
        let folder = scratch.join(&id);
        let settings = &remote.link.settings;
        let navigation = settings.timeout_navigation.unwrap_or(Duration::from_secs(60));
        let timeouts = json!({ "action": settings.timeout_action.as_millis(), "navigation": navigation.as_millis() });
        let test_ids = Some(settings.test_id_attributes.join(",")).filter(|names| !names.is_empty());
        let options = json!({ "timeouts": timeouts, "console": { "level": settings.console_level }, "testIdAttribute": test_ids });
        let setup = json!({ "options": options, "context": remote.guid, "folder": folder, "scratch": scratch, "style": style, "capabilities": capabilities });
        Ok(Self { id, setup: setup.into(), browser, folder, sidecar: Mutex::default() })
    }

    /// In a person's browser: upstream keeps only the agent's `own` tabs, and meets those `seen` during a call.
    pub fn keep_to(&self, own: &[Page], seen: &[Page]) {
        let guids = |pages: &[Page]| pages.iter().map(|page| page.remote.guid.clone()).collect::<Vec<_>>();
        self.setup.lock()["attached"] = json!({ "own": guids(own), "seen": guids(seen) });
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Starts the browser's sidecar, or starts it again if it has died.
    pub async fn connect(&self, bridges: &Bridges, browsers: &Browsers, context: &Context) -> Result<()> {
        #[derive(Deserialize)]
        struct Started {
            endpoint: String,
        }
        let mut sidecars = bridges.0.lock().await;
        sidecars.retain(|_, sidecar| !sidecar.0.has_ended());
        if !sidecars.contains_key(&self.browser) {
            let sidecar = Sidecar::start(&*browsers.running_driver().await?)?;
            let browser = context.remote().sibling(self.browser.clone());
            browser.run("stopServer", json!({})).await.ok();
            let started: Started = browser.call("startServer", json!({ "title": "porthole" }), START_TIMEOUT).await?;
            let params = json!({ "engine": context.engine(), "endpoint": started.endpoint });
            sidecar.0.call::<IgnoredAny>("", "connect", params, START_TIMEOUT).await.map_err(not_started)?;
            sidecars.insert(self.browser.clone(), Arc::new(sidecar));
        }
        *self.sidecar.lock() = sidecars.get(&self.browser).cloned();
        Ok(())
    }

    /// Upstream's refusal of the arguments, if they do not fit.
    pub async fn check(&self, call: &Forwarded) -> Result<Option<String>> {
        Ok(self.ask::<Finding>("check", json!(call)).await?.refusal)
    }

    pub async fn call(&self, page: Option<&Page>, call: &Forwarded) -> Result<UpstreamResult> {
        let mut params = json!(call);
        params["page"] = json!(page.map(|page| &page.remote.guid));
        self.ask("call", params).await
    }

    /// Has upstream say, in this page's console log, that it stands in for one that crashed.
    pub async fn note_reset(&self, page: &Page) -> Result<()> {
        self.ask("noteReset", json!({ "page": page.remote.guid })).await.map(|IgnoredAny| ())
    }

    /// In the order of upstream's tab indexes.
    pub async fn pages(&self) -> Result<Vec<PageKey>> {
        self.ask("pages", json!({})).await
    }

    /// Opens a tab in its first context, or in the one that it is to know by a name.
    pub async fn open_tab(&self, isolated: Option<(&str, &Context)>) -> Result<PageKey> {
        let (name, context) = isolated.map(|(name, context)| (name, &context.remote().guid)).unzip();
        self.ask("openTab", json!({ "isolated": name, "context": context })).await
    }

    /// The inner error is upstream's own refusal of the target.
    pub async fn identify(&self, page: &Page, aim: Aim<'_>, by_key: bool) -> Result<Result<Option<Identity>, String>> {
        let (target, point) = match aim {
            Aim::Target(target) => (Some(target), None),
            Aim::Focus => (None, None),
            Aim::Point(point) => (Some(":root"), Some(point)),
        };
        let finding: Finding = self.ask("find", json!({ "page": page.remote.guid, "target": target })).await?;
        let Some(Place { frame, selector }) = finding.found else { return Ok(finding.refusal.map_or(Ok(None), Err)) };
        let command = injected::selector(&json!({ "op": "identify", "byKey": by_key, "point": point }));
        page.answer_at(&page.remote.sibling(frame), &format!("{selector} >> {command}"), PROMPT_ANSWER).await.map(Ok)
    }

    async fn ask<T: DeserializeOwned>(&self, method: &str, mut params: Value) -> Result<T> {
        let sidecar = self.sidecar.lock().clone().ok_or_else(|| not_started("they are not connected"))?;
        params["setup"] = self.setup.lock().clone();
        sidecar.0.call(&self.id, method, params, CALL_TIMEOUT).await.map_err(|error| {
            let cause = match error {
                CallError::DriverExited => "Their process ended; the next call starts it again.".to_owned(),
                other => other.to_string(),
            };
            Error::new(Code::Conflict, "Playwright MCP's tools could not take the call.").retryable().page_text(cause)
        })
    }
}

impl Drop for UpstreamClient {
    fn drop(&mut self) {
        self.sidecar.lock().iter().for_each(|sidecar| sidecar.0.fire(&self.id, "close", json!({})));
        std::fs::remove_dir_all(&self.folder).ok();
    }
}

impl Page {
    /// The reader's id of an element, which the next snapshot includes. `None` where the reader does not go.
    pub async fn pin(&self, identity: &Identity) -> Result<Option<u32>> {
        let Some(path) = &identity.path else { return Ok(None) };
        let matches: Matches = self.reader(&json!({ "op": "query", "path": path }), PROMPT_ANSWER).await?;
        Ok(matches.ids.first().copied())
    }
}
