//! The channel to the in-page reader. It runs as a selector engine in an isolated world, where the page cannot tamper
//! with it: a command goes in as a selector, and one JSON string comes back.

use std::time::Duration;

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::page::Page;
use super::remote::{PROMPT_ANSWER, Remote};
use crate::driver::repair_surrogates;
use crate::error::{Code, Error, Reason, Result};

const ENGINE_NAME: &str = "porthole";
/// The console line by which the engine says that a long command has begun, so that its silence is no hang.
pub(super) const READING_MARK: &str = "porthole:reading";
const READER: &str = include_str!("../../driver-js/dist/reader.js");
const HOOKS: &str = include_str!("../../driver-js/dist/hooks.js");

/// Makes a selector engine of a function that loads the reader.
const ENGINE: &str = r#"(readingMark, load) => {
  let reader;
  // The driver calls getAttribute on what a selector finds. A real attribute would cost a copy into the DOM, and
  // another pass when the driver previews the element for its log.
  const carry = (answer) =>
    Object.defineProperty(Document.prototype.createElement.call(document, "i"), "getAttribute", { value: () => answer });
  const query = (root, command) => {
    if (command === "stop") window.stop();
    if (command === "stop" || command === "ping") return carry("null");
    const isLong = command.startsWith("long-");
    if (isLong) console.debug(readingMark);
    reader ??= load();
    const answer = reader.run(decodeURIComponent(isLong ? command.slice(5) : command), root);
    return typeof answer === "string" ? carry(answer) : answer;
  };
  return { query, queryAll: (root, command) => [query(root, command)] };
}"#;

pub(super) fn selector_engine() -> Value {
    let source = format!("({ENGINE})({READING_MARK:?}, () => {{\n{READER}\nreturn porthole;\n}})");
    json!({ "name": ENGINE_NAME, "source": source, "contentScript": true })
}

/// The script that runs in the page's own world before any of the page's.
pub(super) fn hooks() -> &'static str {
    HOOKS
}

/// Selects the element that a command answers with.
pub(super) fn selector(command: &Value) -> String {
    format!("{ENGINE_NAME}={}", utf8_percent_encode(&command.to_string(), NON_ALPHANUMERIC))
}

impl Page {
    /// Runs one command of the reader in the main frame. If the document is replaced meanwhile, the driver runs the
    /// command again in the new one.
    pub async fn reader<T: DeserializeOwned>(&self, command: &impl Serialize, timeout: Duration) -> Result<T> {
        let command = serde_json::to_string(command).map_err(|error| reader_failed(error.to_string()))?;
        // Quotes and `>>` mean something in a selector.
        let command = utf8_percent_encode(&command, NON_ALPHANUMERIC);
        if timeout <= PROMPT_ANSWER {
            return self.ask_engine(&command.to_string(), timeout).await;
        }
        let _reading = LongCommand(self);
        self.ask_engine(&format!("long-{command}"), timeout).await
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
