//! The reader's commands for scrolling through a virtual grid or list.

use serde::Deserialize;
use serde_json::json;

use crate::browser::page::Page;
use crate::browser::wire::remote::PROMPT_ANSWER;
use crate::error::Result;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) struct Sweep {
    /// `None` if the page itself scrolls.
    pub scroller: Option<u32>,
    /// The height that it shows at once.
    pub screen: f64,
    /// Columns too are drawn only near the screen.
    pub goes_across: bool,
}

/// How far it has come in drawing its rows.
#[derive(Deserialize, Clone, Copy)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) struct Drawing {
    pub frames: u32,
    /// Grows while a grid draws its cells, a few in each frame.
    pub elements: u32,
    /// Grows with any change to them.
    pub changes: u32,
}

/// In pixels, from the start of all that can be scrolled through.
#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) struct SweepFrame {
    pub top: f64,
    pub below: f64,
    pub height: f64,
    pub left: f64,
    pub right: f64,
    pub width: f64,
    pub rows: Vec<Option<Placement>>,
    pub cells: Vec<Option<Placement>>,
}

/// Where a row lies on the way down, or a cell on the way across.
#[derive(Deserialize, Clone, Copy)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) struct Placement {
    pub index: Option<u32>,
    pub start: f64,
    pub end: f64,
    /// How far along the other way it begins.
    pub aside: f64,
    pub pin: Option<Pin>,
}

/// The edge at which something stays while the rest scrolls.
#[derive(Deserialize, Clone, Copy, PartialEq)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) enum Pin {
    Start,
    End,
}

impl Placement {
    pub fn size(&self) -> f64 {
        self.end - self.start
    }
}

impl Page {
    /// `None` if scrolling would draw nothing more.
    pub(crate) async fn start_sweep(&self, holder: u32, rows: &[u32], has_more: bool) -> Result<Option<Sweep>> {
        self.reader(&json!({ "op": "startSweep", "holder": holder, "rows": rows, "hasMore": has_more }), PROMPT_ANSWER)
            .await
    }

    pub(crate) async fn sweep_to(&self, top: f64, left: f64) -> Result<()> {
        self.reader(&json!({ "op": "sweepTo", "top": top, "left": left }), PROMPT_ANSWER).await
    }

    /// Gives it its own size again. Whether it had been made larger.
    pub(crate) async fn shrink_sweep(&self) -> Result<bool> {
        self.reader(&json!({ "op": "shrinkSweep" }), PROMPT_ANSWER).await
    }

    pub(crate) async fn sweep_drawing(&self) -> Result<Drawing> {
        self.reader(&json!({ "op": "sweepDrawing" }), PROMPT_ANSWER).await
    }

    pub(crate) async fn sweep_frame(&self, rows: &[u32], cells: &[u32]) -> Result<SweepFrame> {
        self.reader(&json!({ "op": "sweepFrame", "rows": rows, "cells": cells }), PROMPT_ANSWER).await
    }

    /// Puts back every size and scroll position.
    pub(crate) async fn end_sweep(&self) -> Result<()> {
        self.reader(&json!({ "op": "endSweep" }), PROMPT_ANSWER).await
    }
}
