//! The reader's commands for looking at a page, typed.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::browser::page::Page;
use crate::browser::wire::remote::PROMPT_ANSWER;
use crate::error::Result;
use crate::model::{Location, ScrollPosition, Snapshot};

/// The walk stops by itself at the limit and says so; the rest of the timeout is for layout and transfer.
const WALK_LIMIT: Duration = Duration::from_secs(25);
pub(super) const SNAPSHOT_TIMEOUT: Duration = Duration::from_secs(50);

/// Whether the page is still working on something.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct PageActivity {
    pub frames: u64,
    pub mutations: u64,
    /// Short timers that the action started and that have yet to fire.
    pub timers: u32,
    /// Sockets that owe an answer to a message that the action sent.
    pub(crate) sockets: u32,
    /// Whether such an answer was still coming when the wait for it ended.
    pub(crate) streaming: bool,
    pub(crate) polls: Vec<Poll>,
    /// Timers that typing set, and that may yet save it.
    pub(crate) saves: u32,
    /// Whether the page has started a dedicated worker.
    pub(crate) workers: bool,
    /// How many writes and new windows the page has asked for since the action began.
    pub writes: usize,
    pub windows: usize,
    pub animating: bool,
    pub loading: bool,
    pub hidden: bool,
}

/// An address, without its query, that the page's own timers keep asking for.
#[derive(Debug, Clone, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) struct Poll {
    pub address: String,
    /// How often the action has asked for it too.
    pub own: u32,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(test, derive(ts_rs::TS))]
pub enum Scroll {
    By,
    Screen,
    Reveal,
    Top,
    End,
    Left,
    Right,
}

#[derive(Debug, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Scrolled {
    /// After a scroll sideways, `above` is what lies to the left and `below` what lies to the right.
    #[serde(flatten)]
    pub position: ScrollPosition,
    pub moved: i64,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Matches {
    pub ids: Vec<u32>,
    pub total: usize,
    pub(super) invalid: Option<String>,
}

impl Page {
    /// `None` if the page has not changed since the version that the caller holds.
    pub async fn snapshot(&self, known: Option<&str>, hidden_text: bool) -> Result<Option<Snapshot>> {
        let limit = WALK_LIMIT.as_millis() as u64;
        let command = json!({ "op": "snapshot", "known": known, "hiddenText": hidden_text, "timeLimitMs": limit });
        self.snapshot_with_frames(command, SNAPSHOT_TIMEOUT).await
    }

    /// The elements that a location's CSS, XPath, test id or coordinate selects. The next snapshot includes them.
    pub async fn query(&self, location: &Location) -> Result<Matches> {
        let Location { css, xpath, testid, coordinate, .. } = location;
        let mut command = json!({ "op": "query", "css": css, "xpath": xpath, "testid": testid, "point": coordinate });
        command.as_object_mut().into_iter().for_each(|fields| fields.retain(|_, value| !value.is_null()));
        if coordinate.is_some() { self.reader(&command, PROMPT_ANSWER).await } else { self.select_by(command).await }
    }

    /// Makes the next snapshot include the innermost elements that hold these words.
    pub async fn pin_words(&self, words: &str) -> Result<()> {
        self.select_by(json!({ "words": words })).await.map(drop)
    }

    pub async fn scroll(&self, how: Scroll, element: Option<u32>, amount: Option<f64>) -> Result<Scrolled> {
        self.reader(&json!({ "op": "scroll", "how": how, "id": element, "amount": amount }), PROMPT_ANSWER).await
    }

    pub async fn title(&self) -> Result<String> {
        if let Some(title) = self.title_in_persons_browser().await {
            return title;
        }
        self.reader(&json!({ "op": "title" }), Duration::from_secs(1)).await
    }

    /// Puts the credentials in its local and session storage into the vault.
    pub async fn vault_storage(&self) -> Result<()> {
        let stored: Vec<(String, String)> = self.reader(&json!({ "op": "storedValues" }), PROMPT_ANSWER).await?;
        stored.iter().for_each(|(key, value)| self.remote.link.vault.offer_storage(key, value));
        Ok(())
    }

    /// The page's inputs; one that cannot be seen has the type `hidden`.
    pub async fn fields(&self) -> Result<Vec<crate::policy::classify::FieldFacts>> {
        self.reader(&json!({ "op": "fields" }), PROMPT_ANSWER).await
    }

    pub async fn activity(&self) -> Result<PageActivity> {
        self.reader(&json!({ "op": "activity" }), PROMPT_ANSWER).await
    }

    /// Until the next action, the page's alerts, confirms and prompts answer themselves.
    pub(crate) async fn mute_dialogs(&self) -> Result<()> {
        self.reader(&json!({ "op": "muteDialogs" }), PROMPT_ANSWER).await
    }

    /// From now on, the timers that the page starts count as owed.
    pub async fn start_action(&self) -> Result<()> {
        self.reader(&json!({ "op": "startAction" }), PROMPT_ANSWER).await
    }
}
