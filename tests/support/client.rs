use std::collections::HashMap;
use std::process::Stdio;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use futures::FutureExt;
use futures::future::BoxFuture;
use parking_lot::Mutex;
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::process::{Child, Command};
use tokio::sync::{mpsc, oneshot};

use super::{Reply, Site};

/// How the client can put a question to its person.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Asking {
    Never,
    Elicitation,
    Mrtr,
}

type Person = Arc<dyn Fn() -> BoxFuture<'static, Value> + Send + Sync>;

struct State {
    root: url::Url,
    waiting: Mutex<HashMap<u64, oneshot::Sender<Value>>>,
    person: Mutex<Person>,
    prompts: Mutex<Vec<Value>>,
    notifications: Mutex<Vec<Value>>,
    stderr: Mutex<String>,
}

/// An MCP client of the real binary. `PORTHOLE_TEST_LANE` picks the browser.
pub struct Porthole {
    pub child: Child,
    /// Holds `state/` and `downloads/`. A client that can ask also has a root, which is `project/` there.
    pub home: TempDir,
    /// Dropping it closes the server's input, and the server then ends with its browser.
    input: Option<mpsc::UnboundedSender<String>>,
    asking: Asking,
    next_id: AtomicU64,
    state: Arc<State>,
}

impl Porthole {
    pub async fn read_only() -> Self {
        Self::start(Asking::Never, &[]).await
    }

    /// Its person refuses everything until told otherwise.
    pub async fn acting() -> Self {
        Self::start(Asking::Elicitation, &[("ALLOW_ACTING", "1")]).await
    }

    /// Acting, with every pack, and a person who allows everything.
    pub async fn with_packs(settings: &[(&str, &str)]) -> Self {
        let porthole =
            Self::start(Asking::Elicitation, &[&[("ALLOW_ACTING", "1"), ("ALL_PACKS", "1")], settings].concat()).await;
        porthole.decide("Allow");
        porthole
    }

    pub fn lane() -> String {
        std::env::var("PORTHOLE_TEST_LANE").unwrap_or("chromium".into())
    }

    /// The binary with downloads off and its files under `home`. Settings are named without their prefix.
    pub fn command(home: &std::path::Path, settings: &[(&str, &str)]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_porthole"));
        command.env("PORTHOLE_AUTO_INSTALL", "off").env("PORTHOLE_LANE", Self::lane()).env("PORTHOLE_PROXY", "off");
        command.env("PORTHOLE_STATE_DIR", home.join("state")).env("PORTHOLE_DOWNLOAD_DIR", home.join("downloads"));
        command.envs(settings.iter().map(|(name, value)| (format!("PORTHOLE_{name}"), value)));
        command
    }

    pub async fn start(asking: Asking, settings: &[(&str, &str)]) -> Self {
        let home = TempDir::new().unwrap();
        Self::spawn(Self::command(home.path(), settings), home, asking).await
    }

    pub async fn spawn(mut command: Command, home: TempDir, asking: Asking) -> Self {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let (input, mut lines) = mpsc::unbounded_channel::<String>();
        let mut stdin = child.stdin.take().unwrap();
        tokio::spawn(async move {
            while let Some(line) = lines.recv().await {
                let _ = stdin.write_all(format!("{line}\n").as_bytes()).await;
            }
        });
        let person: Person = Arc::new(|| async { json!({ "action": "decline" }) }.boxed());
        let state = Arc::new(State {
            root: url::Url::from_file_path(home.path().join("project")).unwrap(),
            waiting: Mutex::default(),
            person: Mutex::new(person),
            prompts: Mutex::default(),
            notifications: Mutex::default(),
            stderr: Mutex::default(),
        });
        tokio::spawn(listen(child.stdout.take().unwrap(), state.clone(), input.downgrade()));
        let (mut stderr, log) = (BufReader::new(child.stderr.take().unwrap()).lines(), state.clone());
        tokio::spawn(async move {
            while let Ok(Some(line)) = stderr.next_line().await {
                eprintln!("{line}");
                log.stderr.lock().push_str(&format!("{line}\n"));
            }
        });
        let client = Self { child, home, input: Some(input), asking, next_id: AtomicU64::new(1), state };
        if asking != Asking::Mrtr {
            let hello = json!({ "protocolVersion": "2025-06-18", "capabilities": client.capabilities(), "clientInfo": { "name": "tests", "version": "1" } });
            client.request("initialize", hello).await;
            client.send(json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }).to_string());
        }
        client
    }

    fn capabilities(&self) -> Value {
        if self.asking == Asking::Never { json!({}) } else { json!({ "elicitation": { "form": {} }, "roots": {} }) }
    }

    pub fn send(&self, line: String) {
        self.input.as_ref().unwrap().send(line).unwrap();
    }

    pub fn close_input(&mut self) {
        self.input = None;
    }

    /// Sends a request now, and gives its id and its whole response.
    pub fn begin(&self, method: &str, mut params: Value) -> (u64, impl Future<Output = Value> + use<>) {
        let id = self.next_id.fetch_add(1, Ordering::Relaxed);
        if self.asking == Asking::Mrtr {
            params["_meta"]["io.modelcontextprotocol/protocolVersion"] = json!("2026-07-28");
            params["_meta"]["io.modelcontextprotocol/clientCapabilities"] = self.capabilities();
            params["_meta"]["io.modelcontextprotocol/clientInfo"] = json!({ "name": "tests", "version": "1" });
        }
        let (sender, response) = oneshot::channel();
        self.state.waiting.lock().insert(id, sender);
        let request = json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": params }).to_string();
        self.send(request.clone());
        (id, async move {
            tokio::time::timeout(Duration::from_secs(150), response)
                .await
                .unwrap_or_else(|_| panic!("no answer to {request}"))
                .unwrap()
        })
    }

    pub async fn request(&self, method: &str, params: Value) -> Value {
        let response = self.begin(method, params).1.await;
        assert!(response["error"].is_null(), "{response}");
        response["result"].clone()
    }

    pub async fn tools(&self) -> Vec<Value> {
        self.request("tools/list", json!({})).await["tools"].as_array().unwrap().clone()
    }

    /// Calls a tool, and answers its prompts as the person would. Every refusal's hint is checked.
    pub async fn call(&self, tool: &str, arguments: Value) -> Reply {
        let mut params = json!({ "name": tool, "arguments": arguments });
        loop {
            let result = self.request("tools/call", params.clone()).await;
            let Some(requests) = result["inputRequests"].as_object() else { return checked(Reply::new(result)) };
            for (key, request) in requests {
                params["inputResponses"][key] = self.state.answer(request["params"].clone()).await;
            }
            params["requestState"] = result["requestState"].clone();
        }
    }

    /// Serves a page and navigates to it.
    pub async fn open(&self, site: &Site, html: &str) -> Reply {
        let url = site.page(&format!("/page{}", self.next_id.load(Ordering::Relaxed)), html);
        self.call("navigate", json!({ "url": url })).await.ok()
    }

    pub async fn view(&self) -> Reply {
        self.call("get_page_view", json!({})).await.ok()
    }

    /// The value of a script, for a client that has the diagnostics pack.
    pub async fn evaluate(&self, script: &str) -> Value {
        self.call("evaluate_script", json!({ "script": script })).await.ok().json()
    }

    /// The person picks this choice at every later prompt.
    pub fn decide(&self, choice: &str) {
        let response = json!({ "action": "accept", "content": { "decision": choice } });
        self.respond(move || std::future::ready(response.clone()));
    }

    pub fn respond<F: Future<Output = Value> + Send + 'static>(&self, person: impl Fn() -> F + Send + Sync + 'static) {
        *self.state.person.lock() = Arc::new(move || person().boxed());
    }

    /// The prompts since the last look.
    pub fn take_prompts(&self) -> Vec<Value> {
        std::mem::take(&mut self.state.prompts.lock())
    }

    pub fn notifications(&self) -> Vec<Value> {
        self.state.notifications.lock().clone()
    }

    pub async fn control_address(&self) -> String {
        super::eventually("the address is printed", || self.stderr().contains("#porthole-")).await;
        self.stderr().split_whitespace().find(|word| word.contains("#porthole-")).unwrap().to_owned()
    }

    pub fn stderr(&self) -> String {
        self.state.stderr.lock().clone()
    }
}

impl State {
    async fn answer(&self, prompt: Value) -> Value {
        self.prompts.lock().push(prompt);
        let person = self.person.lock().clone();
        person().await
    }
}

async fn listen(stdout: tokio::process::ChildStdout, state: Arc<State>, input: mpsc::WeakUnboundedSender<String>) {
    let mut lines = BufReader::new(stdout).lines();
    while let Ok(Some(line)) = lines.next_line().await {
        let message: Value = serde_json::from_str(&line).expect("only protocol goes to stdout");
        if message["method"] == "elicitation/create" {
            let (state, input) = (state.clone(), input.clone());
            tokio::spawn(async move {
                let result = state.answer(message["params"].clone()).await;
                input.upgrade().map(|input| {
                    input.send(json!({ "jsonrpc": "2.0", "id": message["id"], "result": result }).to_string())
                })
            });
        } else if message["method"] == "roots/list" {
            let reply =
                json!({ "jsonrpc": "2.0", "id": message["id"], "result": { "roots": [{ "uri": state.root }] } });
            input.upgrade().map(|input| input.send(reply.to_string()));
        } else if let Some(waiting) = message["id"].as_u64().and_then(|id| state.waiting.lock().remove(&id)) {
            let _ = waiting.send(message);
        } else {
            state.notifications.lock().push(message);
        }
    }
    state.waiting.lock().clear();
}

/// A hint opens with a call, and each call in it must be one that the tools accept.
fn checked(reply: Reply) -> Reply {
    use std::sync::LazyLock;
    static CALL: LazyLock<regex::Regex> = LazyLock::new(|| regex::Regex::new(r"\b([a-z_]+)\(([^()]*)\)").unwrap());
    static ARGUMENT: LazyLock<regex::Regex> = LazyLock::new(|| regex::Regex::new(r"(^|, )(\w+)=").unwrap());
    static TOOLS: LazyLock<porthole::tools::Toolbox> = LazyLock::new(|| {
        let settings = porthole::config::Settings::from_pairs(&[("ALLOW_ACTING", "1"), ("ALL_PACKS", "1")]).unwrap();
        porthole::tools::Toolbox::new(porthole::session::Client::new(porthole::session::Host::new(settings)))
    });
    if let Some(hint) = reply.header["error"]["hint"].as_str() {
        assert!(CALL.is_match(hint), "the hint holds no call: {}", reply.text);
        for call in CALL.captures_iter(hint) {
            let arguments = format!("{{{}}}", ARGUMENT.replace_all(&call[2], "$1\"$2\":"));
            let arguments =
                serde_json::from_str(&arguments).unwrap_or_else(|_| panic!("the hint does not parse: {}", reply.text));
            TOOLS.check(&call[1], arguments).unwrap_or_else(|error| panic!("{error} in the hint of {}", reply.text));
        }
    }
    reply
}
