//! The reader's commands for a developer's questions: where elements are, how they are styled, and how fast the page was.

use serde::Deserialize;
use serde_json::json;

use crate::browser::page::Page;
use crate::browser::page::capture::Rect;
use crate::browser::wire::remote::PROMPT_ANSWER;
use crate::error::Result;

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) struct Styles {
    /// From the viewport's top left.
    pub rect: Rect,
    /// Each property with its computed value, or null if the browser has no such property.
    pub values: Vec<(String, Option<String>)>,
}

/// Times are in milliseconds. What the browser does not measure, or has not yet, is null.
#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) struct Vitals {
    pub ttfb: Option<f64>,
    pub fcp: Option<f64>,
    pub lcp: Option<f64>,
    pub lcp_element: String,
    pub cls: Option<f64>,
    pub inp: Option<f64>,
    pub requests: usize,
    /// The slowest first.
    pub slowest: Vec<Timing>,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) struct Timing {
    pub url: String,
    pub kind: String,
    pub milliseconds: f64,
    /// 0 from the cache, and for another origin that does not tell.
    pub bytes: u64,
}

impl Page {
    pub(crate) async fn styles(&self, element: u32, properties: &[String]) -> Result<Styles> {
        let command = json!({ "op": "styles", "id": element, "properties": properties });
        let styles: Styles = self.reader(&command, PROMPT_ANSWER).await?;
        Ok(Styles { rect: self.box_in_entered_frame(element).await.unwrap_or(styles.rect), ..styles })
    }

    /// Each element's box from the viewport's top left; `None` for one that something else covers.
    pub(crate) async fn uncovered_boxes(&self, elements: &[u32]) -> Result<Vec<Option<Rect>>> {
        let command = json!({ "op": "uncoveredBoxes", "ids": elements });
        let mut boxes: Vec<Option<Rect>> = self.reader(&command, PROMPT_ANSWER).await?;
        for (rect, &element) in boxes.iter_mut().zip(elements) {
            *rect = self.box_in_entered_frame(element).await.or(*rect);
        }
        Ok(boxes)
    }

    /// The reader of another origin's frame does not know where that frame is.
    async fn box_in_entered_frame(&self, element: u32) -> Option<Rect> {
        self.frame_of_element(element)?;
        let areas = self.areas(Some(element)).await.ok()?;
        areas.element.map(|rect| Rect { x: rect.x - areas.screen.x, y: rect.y - areas.screen.y, ..rect })
    }

    pub(crate) async fn vitals(&self) -> Result<Vitals> {
        self.reader(&json!({ "op": "vitals" }), PROMPT_ANSWER).await
    }
}
