//! Which option a value means.

use crate::error::{Code, Error, Reason};
use crate::interaction::{Element, Entry, Interaction};
use crate::model::text::{clip, fold};

const MAX_LISTED: usize = 40;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Picked {
    Exact(usize),
    /// The only one that has the value from the start of a word.
    Partial(usize),
}

impl Picked {
    pub fn index(self) -> usize {
        let (Self::Exact(index) | Self::Partial(index)) = self;
        index
    }

    pub fn suits(self, entry: &Entry) -> bool {
        !entry.is_exact || matches!(self, Self::Exact(_))
    }
}

pub fn pick<'a>(labels: impl IntoIterator<Item = &'a str>, value: &str) -> Option<Picked> {
    let labels: Vec<&str> = labels.into_iter().collect();
    let (folded, wanted): (Vec<String>, String) = (labels.iter().map(|label| fold(label)).collect(), fold(value));
    let exact = labels.iter().position(|label| *label == value).or_else(|| folded.iter().position(|it| *it == wanted));
    let mut partial = (0..labels.len()).filter(|&index| has_word_start(&folded[index], &wanted));
    exact.map(Picked::Exact).or_else(|| partial.next().filter(|_| partial.next().is_none()).map(Picked::Partial))
}

/// Both are folded. A number is never a part of a longer one.
fn has_word_start(text: &str, part: &str) -> bool {
    let is_digit = |c: char| c.is_ascii_digit();
    let starts = |at: usize| !(text[..at].ends_with(char::is_alphanumeric) && part.starts_with(char::is_alphanumeric));
    let cuts_number = |at: usize| part.ends_with(is_digit) && text[at + part.len()..].starts_with(is_digit);
    !part.is_empty() && text.match_indices(part).any(|(at, _)| starts(at) && !cuts_number(at))
}

/// Whether `part` stands in `text` as whole words.
pub fn has_words(text: &str, part: &str) -> bool {
    let (text, part) = (fold(text), fold(part));
    let stands = |at: usize| {
        !text[..at].ends_with(char::is_alphanumeric) && !text[at + part.len()..].starts_with(char::is_alphanumeric)
    };
    !part.is_empty() && text.match_indices(&part).any(|(at, _)| stands(at))
}

pub fn no_such_option<'a>(field: &Element, labels: impl IntoIterator<Item = &'a str>) -> Error {
    let offered: Vec<_> = labels.into_iter().take(MAX_LISTED).map(|label| clip(label, 60)).collect();
    Error::new(Code::NotFound, "The field has no one option that fits the value.")
        .because(Reason::NoSuchOption)
        .hint(format!(r#"get_page_view(location="{}")"#, field.handle()))
        .page_text(format!("{}\noptions: {}", field.line(), offered.join(" | ")))
}

impl Interaction {
    /// Names an option that was chosen by a part of its text. A saved workflow stores the whole.
    pub(super) fn completed(&mut self, field: &Element, value: &str, label: &str) {
        self.remarks.add(format!("{} chose {:?} for {:?}", field.handle(), clip(label, 200), clip(value, 60)));
        self.actor.supervisor.note(crate::interaction::Note::Completion { value, label });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_exact_option_wins_and_a_partial_one_must_be_alone_and_start_a_word() {
        let picked = |labels: &[&str], value| pick(labels.iter().copied(), value);
        assert_eq!(picked(&["bug report", "Bug"], "bug"), Some(Picked::Exact(1)));
        assert_eq!(picked(&["m", "M"], "M"), Some(Picked::Exact(1)));
        assert_eq!(picked(&["debugging", "kind/bug"], "bug"), Some(Picked::Partial(1)));
        assert_eq!(picked(&["none", "debugging"], "bug"), None);
        assert_eq!(picked(&["Guinea-Bissau", "Equatorial Guinea"], "Guinea"), None);
        assert_eq!(picked(&["15 days", "5 days ago"], "5"), Some(Picked::Partial(1)));
        assert_eq!(picked(&["東京都", "大阪府"], "京都"), None);
        assert_eq!(picked(&["10", "50"], "5"), None);
        assert_eq!(picked(&["a"], ""), None);
    }
}
