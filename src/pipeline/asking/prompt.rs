//! A question's text: the server's own words, and others' words quoted.

use crate::model::text::{clip, counted, push_words};
use crate::policy::{PageText, Vault};

const MAX_QUOTED_LINES: usize = 30;
const MAX_LINE: usize = 600;
const MAX_WHOLE_LINES: usize = 1000;
const MAX_WHOLE_LINE: usize = 20_000;
const MAX_PHRASE: usize = 80;
/// Up to this length, short values share a line.
const PACKED_LINE: usize = 160;
const MAX_PACKED_VALUE: usize = 300;

/// It becomes text only through the redactor. Only others' words pass that, so a page cannot blank the server's by
/// planting them as a secret.
pub struct Prompt(Vec<Part>);

enum Part {
    Own(String),
    Phrase(PageText),
    Quoted(&'static str, PageText),
    /// In at most this many lines.
    Packed(PageText, usize),
}

impl Prompt {
    pub fn new(words: impl Into<String>) -> Self {
        Self(Vec::new()).say(words)
    }

    pub fn say(self, words: impl Into<String>) -> Self {
        self.with(Part::Own(words.into()))
    }

    /// A few of a page's words, in quotation marks, within the server's sentence.
    pub(in crate::pipeline) fn phrase(self, text: PageText) -> Self {
        self.with(Part::Phrase(text))
    }

    /// Words that are not the server's, under a title that says whose they are.
    pub fn quote(self, title: &'static str, text: impl Into<PageText>) -> Self {
        self.with(Part::Quoted(title, text.into()))
    }

    /// Quoted values in at most `lines` lines, and one more if it must say how many were left out.
    pub(in crate::pipeline) fn pack(self, values: PageText, lines: usize) -> Self {
        self.with(Part::Packed(values, lines))
    }

    fn with(mut self, part: Part) -> Self {
        self.0.push(part);
        self
    }

    pub(in crate::pipeline) fn write(&self, vault: &Vault) -> String {
        self.write_as(vault, false)
    }

    /// With each value on a line of its own, and none left out.
    pub(in crate::pipeline) fn write_whole(&self, vault: &Vault) -> String {
        self.write_as(vault, true)
    }

    fn write_as(&self, vault: &Vault, is_whole: bool) -> String {
        let whole = |title: &str, text: &PageText| quote(title, &vault.reveal(text), MAX_WHOLE_LINES, MAX_WHOLE_LINE);
        let write = |part: &Part| match part {
            Part::Own(words) => words.clone(),
            Part::Phrase(text) => {
                format!("\"{}\"", one_line(&vault.reveal(text), MAX_PHRASE).replace(['"', '“', '”'], "'"))
            }
            Part::Quoted(title, text) if is_whole => whole(title, text),
            Part::Packed(text, _) if is_whole => whole("", text),
            Part::Quoted(title, text) => quote(title, &vault.reveal(text), MAX_QUOTED_LINES, MAX_LINE),
            Part::Packed(text, lines) => pack(&vault.reveal(text), *lines),
        };
        self.0.iter().map(write).collect()
    }
}

fn one_line(text: &str, limit: usize) -> String {
    let mut words = String::new();
    push_words(&mut words, &clip(text, limit).replace(crate::model::text::disturbs_a_line, " "));
    words
}

/// In lines that cannot pose as the server's.
fn quote(title: &str, text: &str, most: usize, longest: usize) -> String {
    let mut quoted = if text.is_empty() || title.is_empty() { String::new() } else { format!("\n{title}") };
    for line in text.lines().take(most) {
        quoted.push_str(&format!("\n  > {}", one_line(line, longest)));
    }
    if text.lines().count() > most {
        quoted.push_str(&format!("\n  (and {} more lines)", text.lines().count() - most));
    }
    quoted
}

fn pack(text: &str, most: usize) -> String {
    let limit = if most == 1 && text.lines().count() == 1 { 2 * MAX_LINE } else { MAX_PACKED_VALUE };
    let values: Vec<String> = text.lines().map(|line| one_line(line, limit)).filter(|it| !it.is_empty()).collect();
    let (mut lines, mut shown): (Vec<String>, usize) = (Vec::new(), 0);
    for value in &values {
        // Each has a line of its own while there are lines enough.
        let is_crowded = values.len() - shown > most - lines.len();
        let has_room = lines.len() < most;
        match lines.last_mut() {
            Some(last) if is_crowded && last.len() + value.len() < PACKED_LINE => last.push_str(&format!(" · {value}")),
            _ if has_room => lines.push(value.clone()),
            _ => break,
        }
        shown += 1;
    }
    let rest =
        (shown < values.len()).then(|| format!("\n  (not shown: {})", counted(values.len() - shown, "more value")));
    lines.iter().map(|line| format!("\n  > {line}")).chain(rest).collect()
}
