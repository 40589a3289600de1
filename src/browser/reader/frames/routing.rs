//! Sends each command of the reader to the documents that it concerns, and joins their answers.

use std::time::Duration;

use futures::future::join_all;
use serde_json::{Value, json};
use url::Url;

use crate::browser::page::Page;
use crate::browser::page::documents::{Document, floor_of};
use crate::browser::wire::remote::PROMPT_ANSWER;
use crate::error::Result;

/// A frame that hangs, or awaits its next document, is left out after this.
const FRAME_TIMEOUT: Duration = Duration::from_secs(3);

impl Page {
    pub(in crate::browser) async fn across_frames(&self, mut command: Value, timeout: Duration) -> Result<Value> {
        let op = command["op"].as_str().unwrap_or_default().to_owned();
        if let Some(id) = command["id"].as_u64().and_then(|id| u32::try_from(id).ok()) {
            return self.about_element(&op, id, command, timeout).await;
        }
        match op.as_str() {
            "startAction" => self.everywhere(json!({ "op": "startActionInFrames" }), timeout).await,
            "release" | "landedKeys" => {
                let lowering = self.everywhere(json!({ "op": "lowerShield" }), timeout);
                let (answer, swallowed) = tokio::try_join!(self.everywhere(command, timeout), lowering)?;
                Ok(if op == "release" { joined(answer, swallowed) } else { answer })
            }
            _ if op.to_lowercase().contains("sweep") => {
                if let Some(holder) = command["holder"].as_u64().and_then(|id| u32::try_from(id).ok()) {
                    self.entered.lock().swept = floor_of(holder);
                }
                let floor = self.entered.lock().swept;
                self.reader_in(&self.document_of(floor), command, timeout).await
            }
            "commit" if command["how"] == "return" => self.everywhere(command, timeout).await,
            "commit" | "focused" | "insertText" => {
                self.reader_in(&self.focused_document().await?, command, timeout).await
            }
            "query" | "dropDownAt" if command["point"].is_object() => {
                let document;
                (document, command["point"]) = self.descend(command["point"].take()).await?;
                self.reader_in(&document, command, timeout).await
            }
            "liftDrag" | "carryDrag" | "dropDrag" | "expectDoubleClick" => {
                let (document, mut local) = self.descend(command).await?;
                local["op"] = op.into();
                self.reader_in(&document, local, timeout).await
            }
            "activity" | "cancelDrag" | "fields" | "muteDialogs" | "unmask" => self.everywhere(command, timeout).await,
            _ => self.reader_in(&self.main(), command, timeout).await,
        }
    }

    async fn about_element(&self, op: &str, id: u32, mut command: Value, timeout: Duration) -> Result<Value> {
        let mut document = self.document_of(id);
        self.entered.lock().last_addressed = document.floor;
        let starts_action = matches!(op, "prepare" | "prepareAt") || op == "scroll" && command["amount"] != 0.0;
        if starts_action {
            self.everywhere(json!({ "op": "startActionInFrames" }), timeout).await?;
        }
        if op == "scroll"
            && command["how"] != "reveal"
            && let Some(inner) = self.document_in(id)
        {
            (document, command["id"]) = (inner, Value::Null);
        }
        let is_click = command["how"] == "click";
        let answer = match op {
            _ if document.floor == 0 => self.reader_in(&document, command, timeout).await?,
            "prepare" | "prepareAt" | "dropPoint" | "area" => self.placed(&document, op, command).await?,
            _ => self.reader_in(&document, command, timeout).await?,
        };
        let guarded = match op {
            "prepare" | "prepareAt" if is_click && answer["problem"].is_null() => "pointer",
            "focus" | "watchKeys" if answer == true => "keys",
            _ => return Ok(answer),
        };
        let others: Vec<Document> = self.documents().into_iter().filter(|it| it.floor != floor_of(id)).collect();
        self.in_each(&others, json!({ "op": "shield", "input": guarded }), timeout).await.and(Ok(answer))
    }

    async fn everywhere(&self, command: Value, timeout: Duration) -> Result<Value> {
        self.in_each(&self.documents(), command, timeout).await
    }

    /// Only the main document must answer.
    async fn in_each(&self, documents: &[Document], command: Value, timeout: Duration) -> Result<Value> {
        let patience = |document: &Document| if document.floor == 0 { timeout } else { timeout.min(FRAME_TIMEOUT) };
        let asking = documents.iter().map(|it| self.reader_in::<Value>(it, command.clone(), patience(it)));
        let mut all = Value::Null;
        for (document, answer) in documents.iter().zip(join_all(asking).await) {
            all = joined(all, if document.floor == 0 { answer? } else { answer.unwrap_or_default() });
        }
        Ok(all)
    }

    /// The entered document that an `iframe` holds.
    pub(super) fn document_in(&self, holder: u32) -> Option<Document> {
        self.documents().into_iter().find(|it| it.floor != 0 && it.holder == holder)
    }

    async fn focused_document(&self) -> Result<Document> {
        let mut document = self.main();
        loop {
            match self
                .reader_in(&document, json!({ "op": "focusHolder" }), PROMPT_ANSWER)
                .await
                .map(|id| self.document_in(id))
            {
                Ok(Some(inner)) if self.is_still_there(&inner).await => document = inner,
                outcome => return outcome.map(|_| document),
            }
        }
    }

    async fn is_still_there(&self, document: &Document) -> bool {
        self.reader_in::<Value>(document, json!({ "op": "focusHolder" }), FRAME_TIMEOUT).await.is_ok()
    }

    /// The address of the entered frame that an element is in, if it is in one.
    pub(crate) fn frame_of_element(&self, id: u32) -> Option<Url> {
        self.document_of(id).url
    }

    /// The address of the entered frame that has the keyboard's focus, if one has.
    pub(crate) async fn focused_frame(&self) -> Result<Option<Url>> {
        if self.documents().len() < 2 { Ok(None) } else { Ok(self.focused_document().await?.url) }
    }
}

/// Flags are joined by "or", counts are added, and lists follow each other.
fn joined(first: Value, second: Value) -> Value {
    match (first, second) {
        (Value::Null, other) => other,
        (Value::Bool(first), Value::Bool(second)) => (first || second).into(),
        (Value::Number(first), Value::Number(second)) => {
            [first, second].iter().filter_map(|it| it.as_u64()).sum::<u64>().into()
        }
        (Value::Array(first), Value::Array(second)) => [first, second].concat().into(),
        (Value::Object(mut first), Value::Object(second)) => {
            for (key, value) in second {
                let own = first.entry(key).or_insert(Value::Null);
                *own = joined(own.take(), value);
            }
            first.into()
        }
        (first, _) => first,
    }
}
