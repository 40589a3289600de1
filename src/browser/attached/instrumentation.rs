//! What a launched context gives all its pages, given to one page of the person's browser and taken away again:
//! hooks, routing and the file chooser. Also tells the person's input from our own.

use std::sync::LazyLock;
use std::time::{Duration, Instant};

use regex::Regex;
use serde_json::{Value, json};

use crate::browser::page::{Page, Status};
use crate::browser::wire::engine::Engine;
use crate::browser::wire::injected;
use crate::browser::wire::remote::PROMPT_ANSWER;
use crate::error::Result;

const PRESENCE: &str = include_str!("../../../driver-js/dist/presence.js");
const TITLE_WAIT: Duration = Duration::from_secs(5);
/// Runs the hooks in a document that loaded without them.
const LATE_HOOKS: &str = r#"(hooks) => {
  let answered = false;
  const note = () => { answered = true; };
  addEventListener("porthole:status", note);
  dispatchEvent(new Event("porthole:ask-status"));
  removeEventListener("porthole:status", note);
  if (!answered) hooks();
}"#;

/// While it lives, the page's input is taken for ours.
struct OwnInput(Page);

impl Drop for OwnInput {
    fn drop(&mut self) {
        self.0.status.send_modify(|Status { input, .. }| {
            input.own_under_way -= 1;
            input.own_ended = Some(Instant::now());
        });
    }
}

impl Page {
    /// Costs nothing the second time.
    pub async fn instrument(&self) -> Result<()> {
        let mut hooks = self.instrumentation.hooks.lock().await;
        if hooks.is_some() {
            return Ok(());
        }
        self.switch_interception(true).await?;
        self.watch_input().await?;
        let source = injected::hooks(&self.remote.link);
        let script: Value =
            self.call(&self.remote, "addInitScript", json!({ "source": source }), PROMPT_ANSWER).await?;
        *hooks = Some(self.remote.sibling(script["disposable"]["guid"].as_str().unwrap_or_default().into()));
        let params = json!({
            "expression": format!("({LATE_HOOKS})(() => {{{source}}})"),
            "isFunction": false,
            "arg": { "value": { "v": "undefined" }, "handles": [] },
        });
        // A document that is replaced meanwhile gets them from the init script.
        self.call::<Value>(&self.main_frame, "evaluateExpression", params, PROMPT_ANSWER).await.ok();
        self.resume_holding_messages().await;
        Ok(())
    }

    /// Hooks that have run stay until the document goes.
    pub async fn remove_instrumentation(&self) -> Result<()> {
        let mut hooks = self.instrumentation.hooks.lock().await;
        if let Some(script) = hooks.take() {
            script.fire("dispose", json!({}));
        }
        self.switch_interception(false).await
    }

    /// Whether it is reached through the extension.
    pub(crate) fn is_shared(&self) -> bool {
        !self.remote.owns_profile() && self.remote.link.settings.extension
    }

    /// Takes a tab out of the extension's group. The page then counts as closed.
    pub(crate) async fn unshare(&self) {
        self.ask_devtools("Porthole.giveBack", json!({})).await.ok();
    }

    async fn switch_interception(&self, on: bool) -> Result<()> {
        let patterns = if on { json!([{ "glob": "**/*" }]) } else { json!([]) };
        tokio::try_join!(
            self.run("setNetworkInterceptionPatterns", json!({ "patterns": patterns })),
            self.run("updateSubscription", json!({ "event": "fileChooser", "enabled": on })),
            self.emulate_focus(on),
        )
        .map(drop)
    }

    /// A tab of Chromium's in the background draws no frames, and input waits for them.
    async fn emulate_focus(&self, on: bool) -> Result<()> {
        if self.engine() != Engine::Chromium {
            return Ok(());
        }
        self.ask_devtools("Emulation.setFocusEmulationEnabled", json!({ "enabled": on })).await.map(drop)
    }

    /// Listens for real input from now on, in a world that the page cannot see.
    pub async fn watch_input(&self) -> Result<()> {
        let start = async || {
            if self.engine() == Engine::Firefox {
                return self
                    .run("addInitScript", json!({ "source": format!("{}{PRESENCE}", injected::ISOLATED_MARK) }))
                    .await;
            }
            self.ask_devtools("Page.enable", json!({})).await?;
            let script = json!({ "source": PRESENCE, "worldName": "porthole", "runImmediately": true });
            self.ask_devtools("Page.addScriptToEvaluateOnNewDocument", script).await.map(drop)
        };
        self.instrumentation.watches_input.get_or_try_init(start).await.copied()
    }

    /// How long ago a person last clicked, typed or scrolled here.
    pub fn since_persons_input(&self) -> Option<Duration> {
        self.status.borrow().input.persons_last.map(|last| last.elapsed())
    }

    /// For when the person has said that they are done.
    pub fn forget_persons_input(&self) {
        self.status.send_modify(|status| status.input.persons_last = None);
    }

    /// Until the result is dropped, input is not taken for the person's.
    pub fn own_input(&self) -> impl Drop + Send + use<> {
        self.status.send_modify(|status| status.input.own_under_way += 1);
        OwnInput(self.clone())
    }

    /// The browser's own name for the tab, which is the same on every connection to it.
    pub async fn target(&self) -> Result<&str> {
        if self.engine() == Engine::Firefox {
            // It takes only one connection.
            return Ok(&self.remote.guid);
        }
        self.instrumentation.target.get_or_try_init(|| self.target_info("targetId")).await.map(String::as_str)
    }

    /// The browser knows it without running anything in the page, so listing a person's tabs wakes none of them.
    pub(in crate::browser) async fn title_in_persons_browser(&self) -> Option<Result<String>> {
        if self.remote.owns_profile() || self.engine() != Engine::Chromium {
            None
        } else {
            Some(self.title_on_tab().await)
        }
    }

    async fn title_on_tab(&self) -> Result<String> {
        let raw = tokio::time::timeout(TITLE_WAIT, self.target_info("title")).await.unwrap_or(Ok(String::new()))?;
        Ok(self.remote.link.vault.redact(&without_invisible(&raw)).into_owned())
    }

    async fn target_info(&self, name: &str) -> Result<String> {
        let answer = self.ask_devtools("Target.getTargetInfo", json!({})).await?;
        Ok(answer["result"]["targetInfo"][name].as_str().unwrap_or_default().to_owned())
    }

    pub(in crate::browser) async fn ask_devtools(&self, method: &str, params: Value) -> Result<Value> {
        self.call(self.devtools().await?, "send", json!({ "method": method, "params": params }), PROMPT_ANSWER).await
    }
}

/// The reader drops these from every other text: they can carry a message that no person sees.
pub(super) fn without_invisible(title: &str) -> String {
    static INVISIBLE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"[[\p{Cf}\u{e0000}-\u{e01ef}]--[\u{200c}\u{200d}]]").expect("a valid pattern"));
    INVISIBLE.replace_all(title, "").into_owned()
}
