//! The reader's commands for facts that a snapshot leaves out.

use serde::Deserialize;
use serde_json::json;

use crate::browser::page::Page;
use crate::browser::wire::remote::PROMPT_ANSWER;
use crate::error::Result;
use crate::model::Metadata;

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) struct VisibleHtml {
    pub html: String,
    /// A limit cut it short.
    pub cut: bool,
    /// The page draws next to nothing, and this is its version for browsers without scripts.
    pub noscript: bool,
}

impl Page {
    pub async fn metadata(&self) -> Result<Metadata> {
        self.reader(&json!({ "op": "metadata" }), PROMPT_ANSWER).await
    }

    /// HTML of what a person can see of one element, or else of the page.
    pub(crate) async fn content_html(&self, element: Option<u32>) -> Result<VisibleHtml> {
        self.reader(&json!({ "op": "visibleHtml", "id": element, "orNoscript": element.is_none() }), 2 * PROMPT_ANSWER)
            .await
    }

    /// For each scope (an element, or 0 for the page): class names and ids that hold a word, with their visible text.
    pub async fn named_values(&self, words: &[&str], scopes: &[u32]) -> Result<Vec<Vec<(String, String)>>> {
        self.reader(&json!({ "op": "namedValues", "words": words, "scopes": scopes }), PROMPT_ANSWER).await
    }

    /// The address of each element's first picture; empty if it has none.
    pub async fn pictures(&self, elements: &[u32]) -> Result<Vec<String>> {
        self.reader(&json!({ "op": "pictures", "ids": elements }), PROMPT_ANSWER).await
    }

    pub async fn user_agent(&self) -> Result<String> {
        self.reader(&json!({ "op": "userAgent" }), PROMPT_ANSWER).await
    }
}
