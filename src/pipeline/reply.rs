//! A handler's result. Its body takes text only as [`PageText`], whose one way out is the redactor.

use serde::Serialize;
use serde_json::{Map, Value, json};

use crate::error::{Error, Reason};
use crate::interaction::{ActionOutcome, PageChange};
use crate::policy::PageText;

#[derive(Default)]
pub struct Reply {
    /// Only what the server wrote.
    pub header: Map<String, Value>,
    /// What a page wrote, or may have; it goes inside the fence.
    pub body: PageText,
    /// The server's own words, after the fence.
    pub footer: String,
    pub images: Vec<Image>,
    /// What the call did to its page, for a call that made it.
    pub outcome: Option<ActionOutcome>,
    pub(super) counted: bool,
    pub(super) verbatim: bool,
}

pub struct Image {
    pub mime_type: &'static str,
    pub bytes: Vec<u8>,
}

impl Reply {
    pub fn new() -> Self {
        Self::default()
    }

    /// A result in another server's format: its body leaves redacted, but without header, fence or cut.
    pub fn verbatim() -> Self {
        Self { verbatim: true, ..Self::default() }
    }

    /// Adds what the action that produced this result did to the page.
    pub fn followed_by(mut self, outcome: ActionOutcome) -> Self {
        let effects = Self::from(outcome);
        self.outcome = effects.outcome;
        self.header.extend(effects.header.into_iter().filter(|(_, value)| *value != 0));
        let reply = self.line(effects.body);
        if reply.footer.is_empty() { reply.footer(effects.footer) } else { reply }
    }

    /// Adds to the header. `None` and `false` are left out.
    pub fn with(mut self, key: &str, value: impl Serialize) -> Self {
        let value = json!(value);
        if !value.is_null() && value != false {
            self.header.insert(key.to_owned(), value);
        }
        self
    }

    /// The status of the document that the call took its page to.
    pub fn status(&self) -> Option<u16> {
        self.outcome.as_ref()?.status
    }

    /// Adds a line or more of page text.
    pub fn line(mut self, text: impl Into<PageText>) -> Self {
        let text = text.into();
        if !text.is_empty() {
            self.body.push_line(text);
        }
        self
    }

    pub fn footer(mut self, text: impl Into<String>) -> Self {
        self.footer = text.into();
        self
    }

    /// Makes the header say how many tokens the whole result has.
    pub fn counted(mut self) -> Self {
        self.counted = true;
        self
    }
}

impl From<ActionOutcome> for Reply {
    fn from(outcome: ActionOutcome) -> Self {
        let mut reply = match &outcome.change {
            PageChange::None => Self::new().with("changes", 0),
            PageChange::Updated { delta, .. } => Self::new().with("changes", delta.changes).footer(
                delta
                    .note
                    .as_ref()
                    .map(|note| format!("not shown: {note}; get_page_view() has the page"))
                    .unwrap_or_default(),
            ),
            PageChange::Navigated(_) => Self::new().with("navigated", true),
            PageChange::Dialog(dialog) => Self::new()
                .with("dialog", dialog.kind)
                .footer(r#"the page waits for handle_dialog(action="accept") or handle_dialog(action="dismiss")"#),
            PageChange::Closed => Self::new().with("page_closed", true),
        };
        if let Some(new) = &outcome.view {
            let is_replaced = matches!(outcome.change, PageChange::Updated { .. });
            reply =
                reply.with("new_view", is_replaced).with("read_token", &new.read_token).footer(new.view.footer.clone());
        }
        reply = reply
            .with("status", outcome.status)
            .with("download", !outcome.downloads.is_empty())
            .with("new_page", outcome.opened.last().map(|tab| &tab.name))
            .with("needs_user", outcome.needs_user)
            .with("file_chooser", outcome.opened_file_chooser)
            .with("unverified", outcome.remarks.is_unverified)
            .with("still_loading", outcome.is_still_loading)
            .line(outcome.describe());
        Self { outcome: Some(outcome), ..reply }
    }
}

/// Another server's refusal, which leaves like a [`Reply::verbatim`].
pub fn foreign_error(text: String) -> Error {
    Error::new(crate::error::Code::ValidationFailed, "Playwright MCP's tool failed.")
        .because(Reason::Upstream)
        .page_text(text)
}
