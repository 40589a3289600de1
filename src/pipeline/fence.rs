//! The shape of a result: a line of JSON, a page's words inside a fence, and a footer.

use serde_json::{Value, json};

use crate::model::text::clip;
use crate::render::{describe, meter};
use crate::session::Tab;

pub(super) struct Fence {
    pub header: Value,
    pub origin: String,
    pub nonce: String,
    pub counted: bool,
}

impl Fence {
    pub fn write(&mut self, body: &str, footer: &str) -> String {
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
pub(super) fn nonce() -> String {
    rand::random_range(10_000_000..100_000_000u32).to_string()
}

pub(super) fn origin(tab: Option<&Tab>) -> String {
    tab.and_then(|tab| describe::origin_of(&tab.page.url()))
        .map(|origin| format!(" {}", clip(&origin, 64)))
        .unwrap_or_default()
}

pub(super) fn envelope(tab: Option<&Tab>) -> usize {
    let header = json!({ "ok": true, "page": tab.map_or("p1", |tab| &tab.name), "read_token": "rt1", "rung": 16, "tokens": 1000 });
    meter::count(&Fence { header, origin: origin(tab), nonce: nonce(), counted: false }.write("x", "x")) - 1
}

pub(super) fn notice_lines(notices: Vec<String>, budget: usize) -> String {
    let lines: Vec<String> = notices.iter().map(|notice| format!("! {notice}")).collect();
    meter::shorten(&lines.join("\n"), budget / 5)
}
