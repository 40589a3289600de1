//! Messages to sockets and shared workers, which `driver-js/src/page/hooks/messages.ts` holds for a verdict.

use std::sync::Arc;

use serde::Deserialize;
use serde_json::json;

use crate::browser::page::{Page, PageId};
use crate::browser::wire::engine::Engine;
use crate::browser::wire::injected::{self, ENGINE_NAME};
use crate::browser::wire::mode::ConnectionMode;
use crate::browser::wire::remote::{PROMPT_ANSWER, Remote};

/// A message that is held in its page. Dropping it undecided drops the message.
#[derive(Debug)]
pub struct Message {
    pub page: PageId,
    /// The origin of its frame or worker.
    pub sender: String,
    pub url: String,
    /// Binary data is read as text, after a NUL.
    pub text: String,
    pub to_worker: bool,
    id: u64,
    undecided: Option<Arc<Realm>>,
}

/// A frame or a worker, by the name that its hooks gave themselves.
#[derive(Debug)]
struct Realm {
    name: u64,
    worker: Option<Remote>,
    /// A console line does not say which frame wrote it, so each that may have is told.
    frames: Vec<Remote>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Report {
    realm: u64,
    origin: String,
    is_top: bool,
    messages: Vec<(u64, String, String, bool)>,
}

impl Message {
    pub(super) fn all_in(report: &str, page: &Page, worker: Option<Remote>) -> Vec<Self> {
        let Ok(Report { realm, origin, is_top, messages }) = serde_json::from_str(report) else { return Vec::new() };
        let may_be_sender = |url: &str| origin == "null" || url.starts_with(&origin) || !url.starts_with("http");
        let frames = match is_top {
            true => vec![page.main_frame.clone()],
            false => {
                let status = page.status.borrow();
                status
                    .frames
                    .iter()
                    .filter(|(_, url)| may_be_sender(url))
                    .map(|(guid, _)| page.remote.sibling(guid.clone()))
                    .collect()
            }
        };
        let realm = Arc::new(Realm { name: realm, worker, frames });
        let held = |(id, url, text, to_worker)| Self {
            page: page.id(),
            sender: origin.clone(),
            url,
            text,
            to_worker,
            id,
            undecided: Some(realm.clone()),
        };
        messages.into_iter().map(held).collect()
    }

    pub fn send(mut self) {
        self.tell("send");
        self.undecided = None;
    }

    /// Tells a page of the person's, which gives up on a silent server, that a verdict will come.
    pub fn acknowledge(&self) {
        let frames = self.undecided.iter().flat_map(|realm| &realm.frames);
        if frames.take(1).any(|frame| frame.link.mode == ConnectionMode::Attached) {
            self.tell("wait");
        }
    }

    fn tell(&self, verdict: &str) {
        let Some(realm) = &self.undecided else { return };
        let verdict = format!("{}-{}-{verdict}", realm.name, self.id);
        match &realm.worker {
            Some(worker) => {
                let expression = format!("({})({verdict:?})", injected::TELL_VERDICT);
                let argument = json!({ "value": { "v": "undefined" }, "handles": [] });
                worker.fire(
                    "evaluateExpression",
                    json!({ "expression": expression, "isFunction": false, "arg": argument }),
                );
            }
            None => {
                let params = json!({ "selector": format!("{ENGINE_NAME}=verdict-{verdict}"), "name": "answer" });
                realm.frames.iter().for_each(|frame| frame.fire("getAttribute", params.clone()));
            }
        }
    }
}

impl Page {
    /// Hooks from an earlier loan stopped holding messages when their server left.
    pub(in crate::browser) async fn resume_holding_messages(&self) {
        let frames: Vec<_> = self.status.borrow().frames.keys().cloned().collect();
        let params = json!({ "selector": format!("{ENGINE_NAME}=verdict-back"), "name": "answer" });
        frames.into_iter().for_each(|guid| self.remote.sibling(guid).fire("getAttribute", params.clone()));
        self.call::<serde_json::Value>(&self.main_frame, "getAttribute", params, PROMPT_ANSWER).await.ok();
    }

    /// Only the amended driver gets the hooks into a worker, and only into Chromium's.
    pub fn holds_workers_messages(&self) -> bool {
        self.engine() == Engine::Chromium && self.remote.link.mode == ConnectionMode::Launched
    }
}

impl Drop for Message {
    fn drop(&mut self) {
        self.tell("drop");
    }
}
