//! A question's text: the server's own words, and others' words quoted.

use crate::model::text::{clip, push_words};
use crate::policy::{PageText, Vault};

const MAX_QUOTED_LINES: usize = 30;

/// It becomes text only through the redactor.
pub struct Prompt(Vec<Part>);

enum Part {
    Own(String),
    Quoted(&'static str, PageText),
}

impl Prompt {
    pub fn new(words: impl Into<String>) -> Self {
        Self(Vec::new()).say(words)
    }

    pub fn say(mut self, words: impl Into<String>) -> Self {
        self.0.push(Part::Own(words.into()));
        self
    }

    /// Words that are not the server's, under a title that says whose they are.
    pub fn quote(mut self, title: &'static str, text: impl Into<PageText>) -> Self {
        self.0.push(Part::Quoted(title, text.into()));
        self
    }

    pub(super) fn write(&self, vault: &Vault) -> String {
        let write = |part: &Part| match part {
            Part::Own(words) => words.clone(),
            Part::Quoted(title, text) => quote(title, &vault.reveal(text)),
        };
        vault.redact(&self.0.iter().map(write).collect::<String>()).into_owned()
    }
}

/// In lines that cannot pose as the server's.
fn quote(title: &str, text: &str) -> String {
    let mut quoted = if text.is_empty() { String::new() } else { format!("\n{title}") };
    for line in text.lines().take(MAX_QUOTED_LINES) {
        let mut words = String::new();
        push_words(
            &mut words,
            &clip(line, 600).replace(|c: char| c.is_control() || ('\u{202a}'..='\u{202e}').contains(&c), " "),
        );
        quoted.push_str(&format!("\n  > {words}"));
    }
    if text.lines().count() > MAX_QUOTED_LINES {
        quoted.push_str(&format!("\n  (and {} more lines)", text.lines().count() - MAX_QUOTED_LINES));
    }
    quoted
}
