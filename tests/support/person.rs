use std::path::Path;
use std::process::Stdio;
use std::time::{Duration, Instant};

use base64::prelude::{BASE64_STANDARD, Engine as _};
use futures::{SinkExt, StreamExt};
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::net::TcpStream;
use tokio::process::{Child, Command};
use tokio::sync::Mutex;
use tokio_tungstenite::{MaybeTlsStream, WebSocketStream};

use super::eventually;

/// A Chromium of the test's own with the extension loaded, used over CDP as its person would use it.
pub struct Person {
    /// Holds the profile, in `chromium/`, as a user's configuration folder would.
    pub config: TempDir,
    pub port: String,
    socket: Mutex<(u64, WebSocketStream<MaybeTlsStream<TcpStream>>)>,
    _browser: Child,
}

pub struct PersonsTab<'a> {
    person: &'a Person,
    session: Value,
}

impl Person {
    pub async fn new() -> Self {
        Self::with_extensions(&[&Path::new(env!("CARGO_MANIFEST_DIR")).join("extension")]).await
    }

    pub async fn with_extensions(folders: &[&Path]) -> Self {
        let folders: Vec<_> = folders.iter().map(|folder| folder.display().to_string()).collect();
        let config = TempDir::new().unwrap();
        let profile = config.path().join("chromium");
        let browser = Command::new(super::chromium())
            .args(["--headless", "--no-sandbox", "--no-first-run", "--disable-dev-shm-usage", "--disable-gpu"])
            .args(["--remote-debugging-port=0", "--disable-background-networking", "--window-size=1100,1000"])
            .arg("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
            .arg(format!("--load-extension={}", folders.join(",")))
            .arg(format!("--user-data-dir={}", profile.display()))
            .arg("about:blank")
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .kill_on_drop(true)
            .spawn()
            .unwrap();
        let read = || std::fs::read_to_string(profile.join("DevToolsActivePort")).unwrap_or_default();
        eventually("Chromium listens", || read().contains("/devtools/")).await;
        let text = read();
        let (port, path) = text.trim().split_once('\n').unwrap();
        let (socket, _) = tokio_tungstenite::connect_async(format!("ws://127.0.0.1:{port}{path}")).await.unwrap();
        Self { config, port: port.to_owned(), socket: Mutex::new((0, socket)), _browser: browser }
    }

    async fn send(&self, session: &Value, method: &str, params: Value) -> Value {
        let (id, socket) = &mut *self.socket.lock().await;
        *id += 1;
        let mut message = json!({ "id": id, "method": method, "params": params });
        if !session.is_null() {
            message["sessionId"] = session.clone();
        }
        socket.send(message.to_string().into()).await.unwrap();
        loop {
            let frame = tokio::time::timeout(Duration::from_secs(60), socket.next()).await;
            let frame = frame.unwrap_or_else(|_| panic!("no answer to {message}")).unwrap().unwrap();
            let answer: Value = serde_json::from_str(frame.to_text().unwrap()).unwrap();
            if answer["id"] == *id {
                return answer["result"].clone();
            }
        }
    }

    /// The sorted addresses of the browser's targets of one type, such as `page`.
    pub async fn addresses(&self, kind: &str) -> Vec<String> {
        let targets = self.send(&Value::Null, "Target.getTargets", json!({})).await;
        let wanted = targets["targetInfos"].as_array().unwrap().iter().filter(|target| target["type"] == kind);
        let mut addresses: Vec<_> = wanted.map(|target| target["url"].as_str().unwrap().to_owned()).collect();
        addresses.sort();
        addresses
    }

    pub async fn open(&self, url: &str) -> PersonsTab<'_> {
        let target = self.send(&Value::Null, "Target.createTarget", json!({ "url": url })).await;
        let params = json!({ "targetId": target["targetId"], "flatten": true });
        let session = self.send(&Value::Null, "Target.attachToTarget", params).await["sessionId"].clone();
        let tab = PersonsTab { person: self, session };
        tab.until("location.href != 'about:blank' && document.readyState == 'complete'").await;
        tab
    }

    /// As the browser does to an extension's worker that it thinks idle.
    pub async fn stop_worker(&self) {
        let targets = self.send(&Value::Null, "Target.getTargets", json!({})).await;
        let is_worker = |target: &&Value| target["url"].as_str().unwrap().ends_with("dist/background.js");
        let worker = &targets["targetInfos"].as_array().unwrap().iter().find(is_worker).expect("it runs")["targetId"];
        self.send(&Value::Null, "Target.closeTarget", json!({ "targetId": worker })).await;
    }

    pub async fn open_popup(&self) -> PersonsTab<'_> {
        self.open(&format!("{}popup.html", self.extension_with("dist/background.js").await)).await
    }

    /// The root address of the extension whose worker has this path.
    pub async fn extension_with(&self, path: &str) -> String {
        let deadline = Instant::now() + Duration::from_secs(60);
        loop {
            let workers = self.addresses("service_worker").await;
            if let Some(root) = workers.iter().find_map(|worker| worker.strip_suffix(path)) {
                return root.to_owned();
            }
            assert!(Instant::now() < deadline, "the extension did not start");
            tokio::time::sleep(Duration::from_millis(50)).await;
        }
    }
}

impl PersonsTab<'_> {
    pub async fn send(&self, method: &str, params: Value) -> Value {
        self.person.send(&self.session, method, params).await
    }

    pub async fn value(&self, expression: &str) -> Value {
        let params = json!({ "expression": expression, "returnByValue": true, "awaitPromise": true });
        self.send("Runtime.evaluate", params).await["result"]["value"].clone()
    }

    /// The expression's first value that is neither false nor missing.
    pub async fn until(&self, expression: &str) -> Value {
        let deadline = Instant::now() + Duration::from_secs(60);
        loop {
            let value = self.value(expression).await;
            if !value.is_null() && value != false {
                return value;
            }
            assert!(
                Instant::now() < deadline,
                "never true: {expression}\n{}",
                self.value("document.body.innerText").await
            );
            tokio::time::sleep(Duration::from_millis(50)).await;
        }
    }

    /// A real click on the button with this label, once it can be pressed.
    pub async fn press(&self, label: &str) {
        self.send("Page.bringToFront", json!({})).await;
        self.press_behind(label).await;
    }

    /// Leaves the tab that is in front there, as the toolbar's popup does.
    pub async fn press_behind(&self, label: &str) {
        let find = format!(
            "[...document.querySelectorAll('button:enabled:not([aria-disabled=true])')].filter(it => it.textContent == {label:?} && it.offsetWidth)
               .slice(0, 1).map(it => (it.scrollIntoView({{ block: 'center' }}), it.getBoundingClientRect())).map(box => [box.x + box.width / 2, box.y + box.height / 2])[0]"
        );
        self.click_at(&self.until(&find).await, 1).await;
    }

    /// For the extension's popup, opened as a tab: pairs with the control page at this address.
    pub async fn pair(&self, address: &str) -> PersonsTab<'_> {
        self.send("Emulation.setFocusEmulationEnabled", json!({ "enabled": true })).await;
        let control = self.person.open(address).await;
        self.press_behind("Pair").await;
        self.until("offer.hidden && !paired.hidden").await;
        control
    }

    /// Saves a picture into the folder that `PORTHOLE_TEST_SCREENSHOTS` names, if it names one.
    pub async fn photograph(&self, name: &str) {
        let Some(folder) = std::env::var_os("PORTHOLE_TEST_SCREENSHOTS") else { return };
        self.send("Page.bringToFront", json!({})).await;
        self.until("!document.querySelector('[aria-disabled=true]')").await;
        let picture = self.send("Page.captureScreenshot", json!({ "captureBeyondViewport": true })).await;
        let bytes = BASE64_STANDARD.decode(picture["data"].as_str().unwrap()).unwrap();
        std::fs::write(Path::new(&folder).join(format!("{name}.png")), bytes).unwrap();
    }
}
