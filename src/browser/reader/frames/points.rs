//! Carries points between an entered frame's viewport and the page's, where the pointer moves.

use std::time::Duration;

use serde_json::{Value, json};

use crate::browser::page::Page;
use crate::browser::page::documents::Document;
use crate::browser::wire::remote::PROMPT_ANSWER;
use crate::error::Result;

/// The browser routes input to a frame by where it was last drawn.
const DRAWING_TIME: Duration = Duration::from_millis(100);
const MAX_MOVES: usize = 8;

impl Page {
    /// Runs a command that takes or gives places in the viewport.
    pub(super) async fn placed(&self, document: &Document, op: &str, mut command: Value) -> Result<Value> {
        let asked = command["point"].clone();
        if op == "prepare" {
            return self.aim(document, command).await;
        } else if op == "prepareAt" {
            let under;
            (under, command["point"]) = self.descend(asked.clone()).await?;
            if under.floor != document.floor {
                return Ok(json!({ "problem": "covered" }));
            }
        }
        let mut answer: Value = self.reader_in(document, command, PROMPT_ANSWER).await?;
        match op {
            "prepareAt" => answer["point"] = asked,
            "dropPoint" => answer["point"] = self.ascend(document, answer["point"].take()).await?,
            _ => return self.area_on_page(document, &answer).await,
        }
        Ok(answer)
    }

    /// Aims within the frame and then through each frame around it, until the frame lies still.
    async fn aim(&self, document: &Document, command: Value) -> Result<Value> {
        for _ in 0..MAX_MOVES {
            let mut prepared: Value = self.reader_in(document, command.clone(), PROMPT_ANSWER).await?;
            if prepared["point"].is_null() {
                return Ok(prepared);
            }
            for (above, holder) in self.holders(document) {
                let command = json!({ "op": "aimThroughFrame", "id": holder, "point": prepared["point"] });
                let mut through: Value = self.reader_in(&above, command, PROMPT_ANSWER).await?;
                if through["point"].is_null() {
                    return self
                        .reader_in::<Value>(document, json!({ "op": "release" }), PROMPT_ANSWER)
                        .await
                        .and(Ok(through));
                }
                prepared["point"] = through["point"].take();
            }
            let corner = self.ascend(document, json!({ "x": 0, "y": 0 })).await?;
            let corner = (number(&corner["x"]) as i64, number(&corner["y"]) as i64);
            if self.entered.lock().corners.insert(document.floor, corner) == Some(corner) {
                return Ok(prepared);
            }
            tokio::time::sleep(DRAWING_TIME).await;
        }
        Ok(json!({ "problem": "changed" }))
    }

    async fn area_on_page(&self, document: &Document, within: &Value) -> Result<Value> {
        // A frame that scrolls an element into view has the page around it follow a moment later.
        tokio::time::sleep(DRAWING_TIME).await;
        let (element, screen) = (&within["element"], &within["screen"]);
        let [x, y] = ["x", "y"].map(|axis| number(&element[axis]) - number(&screen[axis]));
        let near = self.ascend(document, json!({ "x": x, "y": y })).await?;
        let far = json!({ "x": x + number(&element["width"]), "y": y + number(&element["height"]) });
        let far = self.ascend(document, far).await?;
        let mut areas: Value = self.reader_in(&self.main(), json!({ "op": "area" }), PROMPT_ANSWER).await?;
        for (axis, size) in [("x", "width"), ("y", "height")] {
            areas["element"][axis] = json!(number(&near[axis]) + number(&areas["screen"][axis]));
            areas["element"][size] = json!(number(&far[axis]) - number(&near[axis]));
        }
        Ok(areas)
    }

    /// Each `iframe` around a document with the document that holds it, innermost first.
    fn holders(&self, document: &Document) -> Vec<(Document, u32)> {
        let step = |inner: &Document| (inner.floor != 0).then(|| (self.document_of(inner.holder), inner.holder));
        std::iter::successors(step(document), |(above, _)| step(above)).collect()
    }

    async fn ascend(&self, document: &Document, mut point: Value) -> Result<Value> {
        for (above, holder) in self.holders(document) {
            let command = json!({ "op": "outOfFrame", "id": holder, "point": point });
            point = self.reader_in(&above, command, PROMPT_ANSWER).await?;
        }
        Ok(point)
    }

    /// The innermost entered document at a point of the page, and that point in its viewport.
    pub(super) async fn descend(&self, mut point: Value) -> Result<(Document, Value)> {
        let mut document = self.main();
        loop {
            let command = json!({ "op": "intoFrame", "point": point });
            let hit: Option<(u32, Value)> = self.reader_in(&document, command, PROMPT_ANSWER).await?;
            match hit.and_then(|(id, local)| Some((self.document_in(id)?, local))) {
                Some(inner) => (document, point) = inner,
                None => return Ok((document, point)),
            }
        }
    }
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap_or_default()
}
