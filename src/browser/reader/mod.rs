//! The channel to the in-page reader. It runs as a selector engine in an isolated world, where the page cannot tamper
//! with it: a command goes in as a selector, and one JSON string comes back.

pub(super) mod extraction;
pub(super) mod fields;
pub(super) mod files;
mod frames;
pub(super) mod inspection;
pub(super) mod reading;
pub(super) mod scripts;
pub(super) mod selecting;
pub(super) mod stores;
pub(super) mod sweeping;
pub(super) mod targeting;

use std::time::Duration;

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::page::Page;
use super::page::documents::Document;
use super::wire::injected::{ENGINE_NAME, READING_NONCE};
use super::wire::remote::{PROMPT_ANSWER, Remote};
use crate::driver::repair_surrogates;
use crate::error::{Code, Error, Reason, Result};

impl Page {
    /// Runs one command of the reader in the main frame, or in the entered frames that it concerns. If the main document
    /// is replaced meanwhile, the driver runs the command again in the new one.
    pub async fn reader<T: DeserializeOwned>(&self, command: &impl Serialize, timeout: Duration) -> Result<T> {
        let failed = |error: serde_json::Error| reader_failed(error.to_string());
        let command = serde_json::to_value(command).map_err(failed)?;
        if self.entered.lock().documents.len() < 2 {
            return self.reader_in(&self.main(), command, timeout).await;
        }
        serde_json::from_value(Box::pin(self.across_frames(command, timeout)).await?).map_err(failed)
    }

    /// Runs a command in one document. An entered frame that has gone to another answers "detached".
    pub(super) async fn reader_in<T: DeserializeOwned>(
        &self,
        document: &Document,
        mut command: Value,
        timeout: Duration,
    ) -> Result<T> {
        if document.floor != 0 {
            command["floor"] = document.floor.into();
        }
        let command = command.to_string();
        // Quotes and `>>` mean something in a selector.
        let command = utf8_percent_encode(&command, NON_ALPHANUMERIC);
        let reading = (timeout > PROMPT_ANSWER).then(|| LongCommand(self));
        let length = reading.as_ref().map(|_| format!("long-{}-", *READING_NONCE)).unwrap_or_default();
        let answer = self.answer_at(&document.frame, &format!("{ENGINE_NAME}={length}{command}"), timeout).await;
        answer.map_err(|error| match error.code {
            Code::Conflict if document.floor != 0 => reader_failed("detached"),
            _ => error,
        })
    }

    pub(super) async fn stop_from_inside(&self) -> Result<()> {
        self.ask_engine("stop", PROMPT_ANSWER).await.map(|IgnoredAny| ())
    }

    /// One round trip to the page's main thread, behind whatever the browser has already sent it.
    pub(super) async fn ping(&self, timeout: Duration) -> Result<()> {
        self.ask_engine("ping", timeout).await.map(|IgnoredAny| ())
    }

    async fn ask_engine<T: DeserializeOwned>(&self, body: &str, timeout: Duration) -> Result<T> {
        self.answer_at(&self.main_frame, &format!("{ENGINE_NAME}={body}"), timeout).await
    }

    /// The answer of a selector that ends in a command of the reader.
    pub(super) async fn answer_at<T: DeserializeOwned>(
        &self,
        frame: &Remote,
        selector: &str,
        timeout: Duration,
    ) -> Result<T> {
        #[derive(Deserialize)]
        struct Attribute {
            value: Option<String>,
        }
        let params = json!({ "selector": selector, "name": "data-porthole-answer" });
        let attribute: Attribute = self.call(frame, "getAttribute", params, timeout).await?;
        parse(attribute.value.ok_or_else(|| reader_failed("the command gave an element, not an answer"))?)
    }
}

struct LongCommand<'a>(&'a Page);

impl Drop for LongCommand<'_> {
    fn drop(&mut self) {
        self.0.status.send_modify(|status| status.is_being_read = false);
    }
}

fn parse<T: DeserializeOwned>(answer: String) -> Result<T> {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Thrown {
        error: String,
    }
    let mut json = answer.into_bytes();
    repair_surrogates(&mut json);
    if json.starts_with(br#"{"error":"#)
        && let Ok(Thrown { error }) = serde_json::from_slice(&json)
    {
        return Err(reader_failed(error));
    }
    serde_json::from_slice(&json).map_err(|error| reader_failed(error.to_string()))
}

fn reader_failed(cause: impl Into<String>) -> Error {
    Error::new(Code::UnsupportedContent, "The page could not be read.").because(Reason::ReaderFailed).page_text(cause)
}
