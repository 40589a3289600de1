use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

static REF: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"^(if|[erhft])\d+$").unwrap());

/// A tool's result. Its assertions print the whole result when they fail.
#[derive(Debug, Clone)]
pub struct Reply {
    pub text: String,
    pub header: Value,
    pub raw: Value,
}

pub fn tokens(text: &str) -> usize {
    tiktoken_rs::o200k_base_singleton().encode_ordinary(text).len()
}

impl Reply {
    pub fn new(raw: Value) -> Self {
        let text = raw["content"][0]["text"].as_str().unwrap_or_else(|| panic!("no text in {raw}")).to_owned();
        let header = serde_json::from_str(text.lines().next().unwrap_or_default()).unwrap_or_default();
        Self { text, header, raw }
    }

    #[track_caller]
    pub fn ok(self) -> Self {
        assert_ne!(self.raw["isError"], true, "{}", self.text);
        self
    }

    #[track_caller]
    pub fn refused(self, code: &str) -> Self {
        assert_eq!(
            (&self.raw["isError"], &self.header["error"]["code"]),
            (&true.into(), &code.into()),
            "{}",
            self.text
        );
        self
    }

    #[track_caller]
    pub fn has(self, part: &str) -> Self {
        assert!(self.text.contains(part), "{part:?} is not in:\n{}", self.text);
        self
    }

    #[track_caller]
    pub fn lacks(self, part: &str) -> Self {
        assert!(!self.text.contains(part), "{part:?} is in:\n{}", self.text);
        self
    }

    /// What stands inside the fence.
    pub fn body(&self) -> &str {
        let inside = self.text.split_once(">>>\n").map_or("", |(_, rest)| rest);
        inside.rsplit_once("\n<<<end").map_or("", |(body, _)| body)
    }

    /// The fence's content, parsed.
    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(self.body()).unwrap_or_else(|error| panic!("{error} in:\n{}", self.text))
    }

    /// The file that the result says was saved.
    #[track_caller]
    pub fn file(&self) -> Vec<u8> {
        std::fs::read(self.header["path"].as_str().unwrap_or_else(|| panic!("no path in:\n{}", self.text))).unwrap()
    }

    #[track_caller]
    pub fn file_text(&self) -> String {
        String::from_utf8(self.file()).unwrap()
    }

    /// The ref on the first line that holds `part` and a ref.
    #[track_caller]
    pub fn find(&self, part: &str) -> String {
        let first_word =
            |line: &str| line.split_whitespace().find(|word| !["+", "~", "now:"].contains(word)).map(str::to_owned);
        let mut words = self.body().lines().filter(|line| line.contains(part)).filter_map(first_word);
        words.find(|word| REF.is_match(word)).unwrap_or_else(|| panic!("no ref for {part:?} in:\n{}", self.text))
    }

    pub fn tokens(&self) -> usize {
        tokens(&self.text)
    }
}
