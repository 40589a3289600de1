//! Cutting, joining and comparing text.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;
use unicode_segmentation::UnicodeSegmentation;

pub const IDENTITY_CHARS: usize = 200;

/// The part of a text that counts towards what an element is. A name's shape and its anchor must be cut alike.
pub fn identity_part(text: &str) -> String {
    clip(text.trim(), IDENTITY_CHARS).trim_end_matches('…').to_owned()
}

/// The pattern of what runs on by itself in folded text: an age, a clock, a duration or a percentage.
pub fn running_pattern() -> String {
    let unit = "ms|s|secs?|seconds?|m|mins?|minutes?|h|hrs?|hours?";
    format!(
        r"\b(?:just now|(?:\d+|an?|a few)\s?(?:{unit}|d|days?|weeks?) ago|\d+:\d\d:\d\d(?:\.\d+)?(?: ?[ap]m)?|(?:\d+(?:\.\d+)?\s?(?:{unit})\b\s?)+)|\d+(?:\.\d+)?\s?%"
    )
}

/// At most `limit` characters, cut between whole characters (an emoji is one) and marked with an ellipsis.
pub fn clip(text: &str, limit: usize) -> Cow<'_, str> {
    match text.char_indices().nth(limit) {
        None => Cow::Borrowed(text),
        Some((end, _)) => Cow::Owned(format!("{}…", prefix(text, end).trim_end())),
    }
}

/// The longest run of whole characters within `bytes`.
pub fn prefix(text: &str, bytes: usize) -> &str {
    if bytes >= text.len() {
        return text;
    }
    let end = text.floor_char_boundary(bytes);
    let from = text.floor_char_boundary(end.saturating_sub(64));
    let window = &text[from..text.ceil_char_boundary(end + 1)];
    let boundary = window.grapheme_indices(true).map(|(at, _)| from + at).take_while(|&at| at <= end).last();
    // A cluster longer than the window is not a character that anyone reads.
    &text[..boundary.filter(|&at| at > from || from == 0 && end < 32).unwrap_or(end)]
}

/// Appends text with its white space collapsed, also across the join.
pub fn push_words(line: &mut String, text: &str) {
    line.reserve(text.len());
    for (index, word) in text.split(char::is_whitespace).enumerate() {
        if index > 0 && !line.is_empty() && !line.ends_with(' ') {
            line.push(' ');
        }
        line.push_str(word);
    }
}

/// For comparing what a caller typed with what a page shows: lower case, single spaces, plain quotes and dashes.
pub fn fold(text: &str) -> String {
    let mut folded = String::with_capacity(text.len());
    for c in text.trim().chars() {
        match c {
            _ if c.is_whitespace() && folded.ends_with(' ') => {}
            _ if c.is_whitespace() => folded.push(' '),
            _ => folded.push(fold_char(c)),
        }
    }
    folded
}

/// One character for one, so that positions in folded text hold in the original.
pub fn fold_char(c: char) -> char {
    match c {
        _ if c.is_ascii() => c.to_ascii_lowercase(),
        '‘' | '’' => '\'',
        '“' | '”' => '"',
        '‐' | '‑' | '–' | '—' | '−' => '-',
        _ => c.to_lowercase().next().unwrap_or(c),
    }
}

/// A name's words without its numbers, running times and punctuation: "Cart (2)" and "cart" have one shape.
pub fn shape(text: &str) -> String {
    static RUNNING: LazyLock<Regex> = LazyLock::new(|| Regex::new(&running_pattern()).expect("a valid pattern"));
    let folded = fold(&identity_part(text));
    if !folded.chars().any(char::is_alphanumeric) {
        return folded;
    }
    let timeless = RUNNING.replace_all(&folded, " ");
    timeless.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}

/// A line break or a direction mark, with which a value could pose as a line of a prompt.
pub(crate) fn disturbs_a_line(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// "1 row", "2 rows".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cut_never_splits_an_emoji() {
        let family = "👨‍👩‍👧";
        assert_eq!(clip(&format!("ab{family}cd"), 4), "ab…");
        assert_eq!(clip(&format!("ab{family}cd"), 7), format!("ab{family}…"));
        assert_eq!(clip("日本語のテキスト", 3), "日本語…");
    }

    #[test]
    fn a_shape_ignores_counts_but_keeps_symbols_that_are_the_whole_name() {
        assert_eq!(shape("Cart (2)…"), shape("cart"));
        assert_ne!(shape("+"), shape("−"));
    }
}
