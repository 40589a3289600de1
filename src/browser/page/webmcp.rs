//! The tools that a page registers through WebMCP.

use std::time::Duration;

use serde::Deserialize;
use serde_json::{Value, json};

use super::Page;
use crate::browser::wire::injected;
use crate::browser::wire::remote::Remote;
use crate::error::{Code, Error, Reason, Result};
use crate::policy::Permit;

const LIST_TIMEOUT: Duration = Duration::from_secs(2);
const MAX_FRAMES: usize = 16;
/// A result that nests deeper is cut there.
const MAX_DEPTH: usize = 40;

/// Every word of it is the page's.
#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct PageTool {
    pub name: String,
    pub description: String,
    #[serde(default)]
    pub input_schema: Value,
    #[serde(skip)]
    frame: Option<Remote>,
}

impl PartialEq for PageTool {
    fn eq(&self, other: &Self) -> bool {
        let frame = |tool: &Self| tool.frame.as_ref().map(|frame| frame.guid.clone());
        (&self.name, &self.description, &self.input_schema, frame(self))
            == (&other.name, &other.description, &other.input_schema, frame(other))
    }
}

impl Page {
    /// Those of the main frame and of the frames that share its origin. A browser without WebMCP has none.
    pub async fn offered_tools(&self) -> Vec<PageTool> {
        let frames = self.remote.link.connection.objects(|objects| objects.children(&self.remote.guid));
        let inner = frames.into_iter().filter(|guid| guid.starts_with("frame@") && *guid != self.main_frame.guid);
        let inner = inner.take(MAX_FRAMES).map(|guid| self.remote.sibling(guid));
        let frames = [self.main_frame.clone()].into_iter().chain(inner);
        futures::future::join_all(frames.map(|frame| self.tools_of(frame)))
            .await
            .into_iter()
            .flatten()
            .flatten()
            .collect()
    }

    async fn tools_of(&self, frame: Remote) -> Option<Vec<PageTool>> {
        #[derive(Deserialize)]
        struct Listed {
            tools: Vec<PageTool>,
        }
        let Listed { tools } = self.call(&frame, "webmcpTools", json!({}), LIST_TIMEOUT).await.ok()?;
        if !tools.is_empty() && frame.guid != self.main_frame.guid {
            let selector = injected::selector(&json!({ "op": "sharesOrigin" }));
            self.answer_at::<bool>(&frame, &selector, LIST_TIMEOUT).await.ok().filter(|shares| *shares)?;
        }
        Some(tools.into_iter().map(|tool| PageTool { frame: Some(frame.clone()), ..tool }).collect())
    }

    pub async fn call_offered(&self, _: &Permit, tool: &PageTool, input: &Value, timeout: Duration) -> Result<Value> {
        let params = json!({ "name": tool.name, "input": { "value": to_wire(input, &mut 0), "handles": [] } });
        let frame = tool.frame.as_ref().unwrap_or(&self.main_frame);
        match self.call::<Value>(frame, "webmcpCallTool", params, timeout).await {
            Ok(answer) => Ok(from_wire(&answer["result"], MAX_DEPTH)),
            Err(error) if error.code == Code::Conflict && error.page_text.is_some() && self.loss().is_none() => {
                let failed = Error::new(Code::ValidationFailed, "The page's tool failed.").because(Reason::ScriptError);
                Err(if error.is(Reason::Navigated) { error } else { Error { page_text: error.page_text, ..failed } })
            }
            Err(error) => Err(error),
        }
    }
}

/// The driver's form of a JavaScript value, in which each array and object has a number.
fn to_wire(value: &Value, last_id: &mut u32) -> Value {
    *last_id += 1;
    let id = *last_id;
    match value {
        Value::Null => json!({ "v": "null" }),
        Value::Bool(value) => json!({ "b": value }),
        Value::Number(value) => json!({ "n": value }),
        Value::String(value) => json!({ "s": value }),
        Value::Array(items) => {
            json!({ "id": id, "a": items.iter().map(|item| to_wire(item, last_id)).collect::<Value>() })
        }
        Value::Object(fields) => {
            let entries = fields.iter().map(|(key, field)| json!({ "k": key, "v": to_wire(field, last_id) }));
            json!({ "id": id, "o": entries.collect::<Value>() })
        }
    }
}

fn from_wire(value: &Value, depth: usize) -> Value {
    let inner = |value| if depth == 0 { Value::Null } else { from_wire(value, depth - 1) };
    match (value["a"].as_array(), value["o"].as_array()) {
        (Some(items), _) => items.iter().map(inner).collect(),
        (_, Some(entries)) => {
            entries.iter().map(|it| (it["k"].as_str().unwrap_or_default(), inner(&it["v"]))).collect()
        }
        _ => ["s", "n", "b", "d", "u", "bi"].iter().find_map(|kind| value.get(kind)).cloned().unwrap_or_default(),
    }
}
