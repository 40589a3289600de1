//! What only Chromium's own protocol can do: MHTML, throttling, the cache, and keys of any alphabet.

use std::time::Duration;

use serde::Deserialize;
use serde_json::{Value, json};

use super::Page;
use crate::browser::wire::engine::Engine;
use crate::browser::wire::remote::{PROMPT_ANSWER, Remote};
use crate::driver::Handle;
use crate::error::{Code, Error, Result};
use crate::policy::Permit;

/// Detaches when dropped.
struct Cdp(Remote);

impl Cdp {
    pub async fn send(&self, method: &str, params: Value) -> Result<Value> {
        let mut answer: Value =
            self.0.call("send", json!({ "method": method, "params": params }), 2 * PROMPT_ANSWER).await?;
        Ok(answer["result"].take())
    }
}

impl Drop for Cdp {
    fn drop(&mut self) {
        self.0.fire("detach", json!({}));
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Conditions {
    pub latency_ms: u32,
    pub down_kbit: u32,
    pub up_kbit: u32,
}

/// Slows one page's network until it is dropped.
pub struct Throttle {
    pub conditions: Conditions,
    _session: Cdp,
}

impl Page {
    /// `what` opens a sentence: "Throttling".
    pub(in crate::browser) fn require_chromium(&self, what: &str) -> Result<()> {
        if self.engine() == Engine::Chromium {
            return Ok(());
        }
        Err(Error::new(Code::LaneUnsupported, format!("{what} needs a Chromium browser."))
            .hint(r#"manage_session(action="open", lane="chromium")"#))
    }

    async fn cdp(&self, what: &str) -> Result<Cdp> {
        self.require_chromium(what)?;
        self.attach_devtools().await.map(Cdp)
    }

    pub(in crate::browser) async fn attach_devtools(&self) -> Result<Remote> {
        #[derive(Deserialize)]
        struct Attached {
            session: Handle,
        }
        let context = self.remote.sibling(self.remote.link.context.clone());
        let page = json!({ "page": { "guid": self.remote.guid } });
        let attached: Attached = self.call(&context, "newCDPSession", page, PROMPT_ANSWER).await?;
        Ok(self.remote.sibling(attached.session.guid))
    }

    pub(in crate::browser) async fn mhtml(&self) -> Result<String> {
        let answer = self.cdp("MHTML").await?.send("Page.captureSnapshot", json!({ "format": "mhtml" })).await?;
        Ok(answer["data"].as_str().unwrap_or_default().to_owned())
    }

    /// Presses a key for each character. False, with nothing sent, where the browser has no way to.
    pub(in crate::browser) async fn type_foreign_keys(&self, _: &Permit, text: &str, delay: Duration) -> Result<bool> {
        let Ok(session) = self.cdp("Typing").await else { return Ok(false) };
        for key in text.chars() {
            session.send("Input.dispatchKeyEvent", json!({ "type": "keyDown", "key": key, "text": key })).await?;
            session.send("Input.dispatchKeyEvent", json!({ "type": "keyUp", "key": key })).await?;
            tokio::time::sleep(delay).await;
        }
        Ok(true)
    }

    /// What the renderer has in memory is not routed. The other engines have no cache while they route.
    pub(crate) async fn bypass_cache(&self) -> Result<()> {
        if self.engine() != Engine::Chromium {
            return Ok(());
        }
        let session = self.devtools().await?;
        let keeps_no_bodies = json!({ "maxTotalBufferSize": 1, "maxResourceBufferSize": 1, "maxPostDataSize": 1 });
        session.run("send", json!({ "method": "Network.enable", "params": keeps_no_bodies })).await?;
        session.run("send", json!({ "method": "Network.setCacheDisabled", "params": { "cacheDisabled": true } })).await
    }

    pub async fn throttle(&self, _: &Permit, conditions: Conditions) -> Result<Throttle> {
        let session = self.cdp("Throttling").await?;
        let bytes = |kbit: u32| kbit * 125;
        let params = json!({
            "offline": false,
            "latency": conditions.latency_ms,
            "downloadThroughput": bytes(conditions.down_kbit),
            "uploadThroughput": bytes(conditions.up_kbit),
        });
        session.send("Network.enable", json!({})).await?;
        session.send("Network.emulateNetworkConditions", params).await?;
        Ok(Throttle { conditions, _session: session })
    }
}
