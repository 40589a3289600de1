//! The reader's commands for typing into fields and reading them back.

use std::ops::Range;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::browser::page::Page;
use crate::browser::wire::remote::PROMPT_ANSWER;
use crate::error::{Reason, Result};
use crate::policy::Permit;

const MAX_TYPED_LINES: usize = 100;

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) struct FieldContent {
    pub text: String,
    /// False if it is only what a code editor draws.
    pub is_exact: bool,
    /// Its end is selected, as a page's guess at the rest is.
    pub ends_in_completion: bool,
    /// "heading", "list", "link" or "bold", for each part of a rich text that is one.
    pub formats: Vec<String>,
}

/// A part of a field's text, in UTF-16 code units.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Span {
    start: usize,
    end: usize,
}

impl Span {
    pub fn of(text: &str, bytes: &Range<usize>) -> Self {
        let [start, end] = [bytes.start, bytes.end].map(|at| text[..at].encode_utf16().count());
        Self { start, end }
    }

    pub fn bytes_in(self, text: &str) -> Range<usize> {
        let byte = |units: usize| {
            let mut starts = text.char_indices().flat_map(|(at, c)| std::iter::repeat_n(at, c.len_utf16()));
            starts.nth(units).unwrap_or(text.len())
        };
        byte(self.start)..byte(self.end)
    }
}

/// How a field is left, so that the page takes in its text.
#[derive(Debug, Clone, Copy, Serialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) enum Commit {
    /// If it was the page that gave it the focus, it gets that back at once.
    Always,
    /// Not if it was the page that gave it the focus.
    IfEntered,
    /// The field that one of those two left gets the focus back, if nothing else has it.
    Return,
    Leave,
    /// It is left, and what it opened is closed.
    Dismiss,
}

/// A run of text that is sent in one way.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Stroke<'a> {
    Keys(&'a str),
    /// Letters that the driver's keyboard lacks.
    ForeignKeys(&'a str),
    /// At once, as an input method does.
    Inserted(&'a str),
}

impl<'a> Stroke<'a> {
    pub fn text(self) -> &'a str {
        let (Self::Keys(text) | Self::ForeignKeys(text) | Self::Inserted(text)) = self;
        text
    }
}

impl Page {
    pub(crate) async fn content_of(&self, id: u32) -> Result<FieldContent> {
        self.about("fieldContent", id).await
    }

    /// All the editable text in the element's document.
    pub(crate) async fn editors_content(&self, id: u32) -> Result<FieldContent> {
        self.about("editorsContent", id).await
    }

    /// False if the field has no selection. Where two formats meet, a caret takes the one before it if `leans_back`.
    pub(crate) async fn select_span(&self, _: &Permit, id: u32, span: Span, leans_back: bool) -> Result<bool> {
        let command =
            json!({ "start": span.start, "end": span.end, "side": if leans_back { "before" } else { "after" } });
        self.command("selectSpan", command, ("id", json!(id))).await
    }

    /// `None` if the field lacks the focus, or does not tell.
    pub(crate) async fn selected_span(&self, id: u32) -> Result<Option<Span>> {
        self.about("selectedSpan", id).await
    }

    /// Until it is called with `None`, the pointer goes to those words of an editor.
    pub(crate) async fn aim_at_span(&self, id: u32, span: Option<Span>) -> Result<()> {
        self.command("aimAtSpan", json!({ "span": span }), ("id", json!(id))).await
    }

    /// From now on the field's value is never shown.
    pub(crate) async fn mark_secret(&self, id: u32) -> Result<()> {
        self.about("markSecret", id).await
    }

    /// `None` if the element has no language.
    pub(crate) async fn puts_day_first(&self, id: u32) -> Result<Option<bool>> {
        self.about("putsDayFirst", id).await
    }

    pub(crate) async fn editor_markup(&self, id: u32) -> Result<String> {
        self.about("editorMarkup", id).await
    }

    pub(crate) async fn chips(&self, id: u32) -> Result<Vec<String>> {
        self.about("chips", id).await
    }

    /// The default first.
    pub(crate) async fn submit_buttons(&self, field: u32) -> Result<Vec<u32>> {
        self.about("submitButtons", field).await
    }

    pub(crate) async fn commit(&self, how: Commit) -> Result<()> {
        self.reader(&json!({ "op": "commit", "how": how }), PROMPT_ANSWER).await
    }

    /// Whether the field had the focus, and so took it. Without `formatted`, bare HTML gets the plain text.
    pub(crate) async fn paste(&self, _: &Permit, id: u32, text: &str, html: &str, formatted: bool) -> Result<bool> {
        self.command("paste", json!({ "text": text, "html": html, "formatted": formatted }), ("id", json!(id))).await
    }

    pub(crate) async fn reset_block(&self, _: &Permit, id: u32) -> Result<()> {
        self.about("resetBlock", id).await
    }

    /// Sends a stroke to one field, and swallows what would reach anything else. Returns how many of its bytes
    /// arrived, or `None` if the document was replaced meanwhile.
    pub(crate) async fn strike(
        &self,
        permit: &Permit,
        id: u32,
        stroke: Stroke<'_>,
        delay: Duration,
    ) -> Result<Option<usize>> {
        match self.about("watchKeys", id).await {
            Ok(true) => {}
            Err(error) if !error.is(Reason::Detached) => return Err(error),
            _ => return Ok(Some(0)),
        }
        let lines = json!({ "text": stroke.text() });
        let is_in = stroke.text().lines().count() > MAX_TYPED_LINES
            && self.command::<bool>("insertLines", lines, ("id", json!(id))).await?;
        let were_keys = !is_in && self.strike_anywhere(permit, stroke, delay).await?;
        let landed: Option<usize> = self.reader(&json!({ "op": "landedKeys" }), PROMPT_ANSWER).await?;
        let text = stroke.text();
        Ok(landed.map(|keys| text.char_indices().nth(keys).filter(|_| were_keys).map_or(text.len(), |(at, _)| at)))
    }

    /// Sends a stroke to whatever has the focus. Returns whether it went as keys.
    pub(crate) async fn strike_anywhere(&self, permit: &Permit, stroke: Stroke<'_>, delay: Duration) -> Result<bool> {
        match stroke {
            Stroke::Keys(text) => self.type_text(permit, text, delay).await.map(|()| true),
            Stroke::ForeignKeys(text) if self.type_foreign_keys(permit, text, delay).await? => Ok(true),
            other => self.insert_text(permit, other.text()).await.map(|()| false),
        }
    }
}
