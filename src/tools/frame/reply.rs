//! A handler's result, and the one exit by which it becomes text: redacted, fenced and within its budget.

use serde::Serialize;
use serde_json::{Map, Value, json};

use super::Call;
use crate::config::Surface;
use crate::error::{Error, Reason, Result};
use crate::model::text::clip;
use crate::policy::PageText;
use crate::render::{describe, meter};
use crate::session::{Host, Tab};

const CUT_NOTE: &str = "cut to fit the token budget";
const MAX_REFUSAL_TOKENS: usize = 1200;

#[derive(Default)]
pub struct Reply {
    /// Only what the server wrote.
    pub header: Map<String, Value>,
    /// What a page wrote, or may have; it goes inside the fence.
    pub body: PageText,
    /// The server's own words, after the fence.
    pub footer: String,
    pub images: Vec<Image>,
    counted: bool,
    verbatim: bool,
}

pub struct Image {
    pub mime_type: &'static str,
    pub bytes: Vec<u8>,
}

/// A finished result, safe to send.
pub struct Outcome {
    pub text: String,
    pub images: Vec<Image>,
    pub is_error: bool,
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
    pub fn followed_by(mut self, effects: Self) -> Self {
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

/// Another server's refusal, which leaves like a [`Reply::verbatim`].
pub fn foreign_error(text: String) -> Error {
    Error::new(crate::error::Code::ValidationFailed, "Playwright MCP's tool failed.")
        .because(Reason::Upstream)
        .page_text(text)
}

pub(super) fn seal(host: &Host, call: Option<&Call>, outcome: Result<Reply>) -> Outcome {
    let (tab, budget, token) = call.map_or((None, None, None), |call| {
        let notes = call.notes.lock();
        (notes.tab.clone(), notes.budget, notes.confirm_token.clone())
    });
    let is_error = outcome.is_err();
    let asked_for = call
        .and_then(|call| call.arguments["budget_tokens"].as_u64())
        .map(|tokens| (tokens as usize).max(super::call::MIN_BUDGET));
    let budget = budget.or(asked_for).unwrap_or(host.settings.budget_tokens);
    let budget = if is_error { budget.min(MAX_REFUSAL_TOKENS) } else { budget };
    let mut reply = outcome.unwrap_or_else(|mut error| {
        if host.settings.surface == Surface::Playwright {
            error.hint = crate::tools::playwright::hint_for(&error.hint);
        }
        refusal(error, token)
    });
    // Its handle is all that such a client has to come back with.
    let is_tagged = call.is_some_and(|call| call.client().is_tagged());
    if reply.verbatim {
        let handle =
            tab.filter(|_| is_tagged).map(|tab| format!("\n### Handle\nPass page={:?} in each call.", tab.name));
        let text = host.vault.reveal(&reply.body) + &handle.unwrap_or_default();
        return Outcome { text, images: reply.images, is_error };
    }
    let mut header = Map::from_iter([("ok".to_owned(), Value::from(!is_error))]);
    header
        .extend(tab.iter().filter(|_| !is_error || is_tagged).map(|tab| ("page".to_owned(), tab.name.clone().into())));
    header.append(&mut reply.header);
    let mut header = Value::from(header);
    host.vault.redact_json(&mut header);

    let mut body = PageText::from(tab.as_ref().map(|tab| notice_lines(tab.take_notices(), budget)).unwrap_or_default());
    if !reply.body.is_empty() {
        body.push_line(reply.body);
    }
    // The nonce already keeps a page from closing the fence; this keeps it from seeming to.
    let body = host.vault.reveal(&body).replace("<<<end", "<< <end").replace("<<<page_data", "<< <page_data");
    let mut frame = Frame {
        header,
        origin: host.vault.redact(&origin(tab.as_deref())).into_owned(),
        nonce: nonce(),
        counted: reply.counted,
    };
    let footer = host.vault.redact(&reply.footer);
    let mut text = frame.write(&body, &footer);
    let mut room = budget;
    while !meter::fits(&text, budget) && room > 0 {
        let footer = format!(
            "{}{}{CUT_NOTE}",
            meter::shorten(&footer, room / if body.is_empty() { 2 } else { 4 }),
            if footer.is_empty() { "" } else { "; " }
        );
        let kept = meter::take(&body, room.saturating_sub(meter::count(&frame.write("…", &footer))));
        text = frame.write(&if body.is_empty() { String::new() } else { format!("{kept}…") }, &footer);
        room = room * 9 / 10;
    }
    Outcome { text, images: reply.images, is_error }
}

fn refusal(error: Error, confirm_token: Option<String>) -> Reply {
    if error.is(Reason::Upstream) {
        return Reply::verbatim().line(error.page_text.as_deref().unwrap_or_default());
    }
    let details = Reply::new().with("code", error.code).with("message", &error.message).with("hint", &error.hint);
    let details =
        details.with("reason", error.reason).with("retryable", error.retryable).with("confirm_token", confirm_token);
    let needs_user = crate::policy::walls::NeedsUser::of(&error);
    Reply::new()
        .with("error", details.header)
        .with("needs_user", needs_user)
        .line(error.page_text.as_deref().unwrap_or_default())
}

struct Frame {
    header: Value,
    origin: String,
    nonce: String,
    counted: bool,
}

impl Frame {
    fn write(&mut self, body: &str, footer: &str) -> String {
        let Self { origin, nonce, .. } = self;
        let fenced = if body.is_empty() {
            String::new()
        } else {
            format!("\n<<<page_data {nonce}{origin}>>>\n{body}\n<<<end {nonce}>>>")
        };
        let rest = format!("{fenced}{}{footer}", if footer.is_empty() { "" } else { "\n" });
        if self.counted {
            // A count of three digits is one token, and a longer one is two.
            self.header["tokens"] = 100.into();
            let tokens = meter::count(&format!("{}{rest}", self.header));
            self.header["tokens"] = (tokens + usize::from(tokens >= 1000)).into();
        }
        format!("{}{rest}", self.header)
    }
}

/// Digits, which cost fewer tokens than letters and always the same number.
fn nonce() -> String {
    rand::random_range(10_000_000..100_000_000u32).to_string()
}

fn origin(tab: Option<&Tab>) -> String {
    tab.and_then(|tab| describe::origin_of(&tab.page.url()))
        .map(|origin| format!(" {}", clip(&origin, 64)))
        .unwrap_or_default()
}

pub(super) fn envelope(tab: Option<&Tab>) -> usize {
    let header = json!({ "ok": true, "page": tab.map_or("p1", |tab| &tab.name), "read_token": "rt1", "rung": 16, "tokens": 1000 });
    meter::count(&Frame { header, origin: origin(tab), nonce: nonce(), counted: false }.write("x", "x")) - 1
}

pub(super) fn notice_lines(notices: Vec<String>, budget: usize) -> String {
    let lines: Vec<String> = notices.iter().map(|notice| format!("! {notice}")).collect();
    meter::shorten(&lines.join("\n"), budget / 5)
}
