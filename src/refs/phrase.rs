//! Text as words and numbers, so that a counter may tick while an id may not change.

use std::sync::LazyLock;

use regex::Regex;
use serde::{Deserialize, Serialize};

use crate::model::text::{IDENTITY_CHARS, fold, identity_part, push_words, running_pattern, shape};

const ID_NOUNS: [&str; 22] = [
    "id", "no", "nr", "number", "order", "invoice", "ticket", "item", "row", "user", "issue", "task", "record",
    "account", "room", "seat", "product", "entry", "case", "job", "version", "file",
];

/// Times that run on by themselves, then dates, numbers, words and pictographs.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    let running = running_pattern();
    Regex::new(&format!(r"({running})|(\d+[-/.]\d+[-/.]\d+)|(\d+(?:[.,:]\d+)*)|([\p{{L}}\p{{M}}]+|[\p{{So}}+×−*<>])"))
        .expect("a valid pattern")
});

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Sort {
    Word,
    /// A number that is marked as naming something: "#12", "INV-7", "order 5", a date.
    Id,
    Amount,
    /// A number straight after a word, as in "Server 7".
    Labelled,
    Bare,
    /// An age, a clock or a percentage.
    Running,
}

#[derive(Debug, Clone, PartialEq)]
pub(super) struct Token {
    pub text: String,
    pub sort: Sort,
    /// Whether it may change without the phrase becoming another.
    pub free: bool,
}

/// Stored as its text, with `{}` in place of each number that is free to change.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(from = "String", into = "String")]
#[schemars(with = "String", inline)]
pub(crate) struct Phrase {
    /// The text with each token's place in it, to write the phrase back as the page had it.
    source: String,
    spans: Vec<std::ops::Range<usize>>,
    pub(super) tokens: Vec<Token>,
}

impl Phrase {
    pub(super) fn new(text: &str) -> Self {
        let mut source = String::new();
        push_words(&mut source, &identity_part(text));
        let folded = fold(&source);
        if folded.len() != source.len()
            || !source.is_ascii() && folded.char_indices().zip(source.char_indices()).any(|(a, b)| a.0 != b.0)
        {
            source.clone_from(&folded);
        }
        let (mut tokens, mut spans) = (Vec::<Token>::new(), Vec::new());
        for whole in TOKEN.find_iter(&folded) {
            let (before, after) = (&folded[..whole.start()], &folded[whole.end()..]);
            let sort = match group_of(&folded, whole) {
                Some(1) => Sort::Running,
                Some(2) => Sort::Id,
                Some(3) if is_time_of_day(whole.as_str()) => Sort::Id,
                Some(3) => sort_of_number(before, after, tokens.last()),
                _ => Sort::Word,
            };
            tokens.push(Token {
                text: whole.as_str().trim_end().to_owned(),
                sort,
                free: !matches!(sort, Sort::Word | Sort::Id),
            });
            spans.push(whole.start()..whole.start() + whole.as_str().trim_end().len());
        }
        Self { source, spans, tokens }
    }

    pub(super) fn shape(&self) -> String {
        shape(&self.source)
    }

    pub(super) fn is_empty(&self) -> bool {
        self.tokens.is_empty()
    }

    pub(super) fn has_words(&self) -> bool {
        self.tokens.iter().any(|token| token.sort == Sort::Word)
    }

    pub(super) fn words(&self) -> impl Iterator<Item = &str> {
        self.tokens.iter().filter(|token| token.sort == Sort::Word).map(|token| token.text.as_str())
    }

    /// The tokens that must not change.
    pub(super) fn fixed(&self) -> impl Iterator<Item = &str> {
        self.tokens.iter().filter(|token| !token.free).map(|token| token.text.as_str())
    }

    /// A whole number that every phrase which this one admits must hold.
    pub(super) fn fixed_number(&self) -> Option<u64> {
        self.fixed().find_map(|text| text.parse().ok())
    }

    /// At least the whole numbers that a phrase of this text would hold, mostly without the cost of making one.
    pub(super) fn numbers_in(text: &str) -> Vec<u64> {
        // Only the cut of a long text, or the end of a clock's time, parts a run of digits.
        if text.len() > IDENTITY_CHARS || text.contains(':') {
            return Self::new(text).tokens.iter().filter_map(|token| token.text.parse().ok()).collect();
        }
        text.split(|c: char| !c.is_ascii_digit()).filter_map(|digits| digits.parse().ok()).collect()
    }

    /// Whether `other` is this phrase, but for the numbers that are free.
    pub(super) fn admits(&self, other: &Self) -> bool {
        if self.tokens.len() != other.tokens.len() {
            // A badge comes and goes: "Cart" and "Cart (1)".
            let counts_only = |phrase: &Self| {
                phrase.tokens.iter().all(|token| token.sort == Sort::Word || token.free && token.sort != Sort::Labelled)
            };
            return self.has_words() && counts_only(self) && counts_only(other) && self.words().eq(other.words());
        }
        self.tokens
            .iter()
            .zip(&other.tokens)
            .all(|(own, theirs)| if own.free { theirs.sort != Sort::Word } else { own.text == theirs.text })
    }

    /// Whether `other` is this phrase, but for running times.
    pub(super) fn equals(&self, other: &Self) -> bool {
        let same = |(own, theirs): (&Token, &Token)| {
            own.text == theirs.text || own.free && own.sort == Sort::Running && theirs.sort == Sort::Running
        };
        self.tokens.len() == other.tokens.len() && self.tokens.iter().zip(&other.tokens).all(same)
    }

    /// Whether two titles are one record's: "Inbox (3)" and "Inbox (2)" are, and "Server 3" and "Server 2" are not.
    pub(super) fn names_the_same(one: &str, other: &str) -> bool {
        one == other || {
            let mut title = Self::new(one);
            let has_words = title.has_words();
            title.tokens.iter_mut().for_each(|token| token.free &= has_words && token.sort != Sort::Labelled);
            title.admits(&Self::new(other))
        }
    }

    /// Whether two texts of any length are the same, but for running times.
    pub fn say_the_same(one: &str, other: &str) -> bool {
        let tokens = |text: &str| -> Vec<String> {
            let folded = fold(text);
            let is_running = |found: &regex::Captures| found.get(1).is_some() && !found[0].ends_with('%');
            TOKEN.captures_iter(&folded).filter(|found| !is_running(found)).map(|found| found[0].to_owned()).collect()
        };
        one == other || tokens(one) == tokens(other)
    }
}

/// Which of [`TOKEN`]'s groups matched. Capturing is slow, and words and plain numbers need none.
fn group_of(text: &str, token: regex::Match) -> Option<usize> {
    if token.as_str().bytes().all(|byte| byte.is_ascii_digit()) {
        return Some(3);
    }
    token.as_str().find(|c: char| c.is_numeric() || c.is_whitespace())?;
    let groups = TOKEN.captures_at(text, token.start())?;
    (1..=3).find(|&group| groups.get(group).is_some())
}

/// Compiles the patterns, so that this can overlap with the browser's start.
pub fn warm_up() {
    Phrase::new("1").shape();
}

/// "9:30" names a slot, whereas "0:07" is a stopwatch.
fn is_time_of_day(text: &str) -> bool {
    let (hour, minute) = text.split_once(':').unwrap_or_default();
    hour.parse().is_ok_and(|hour: u8| (1..=24).contains(&hour)) && minute.len() == 2 && minute.ends_with(['0', '5'])
}

fn sort_of_number(before: &str, after: &str, previous: Option<&Token>) -> Sort {
    let is_currency = |c: char| "$€£¥₹".contains(c);
    let joined = before.strip_suffix(['-', '_']).unwrap_or(before);
    let word_before =
        previous.filter(|token| token.sort == Sort::Word && before.trim_end_matches([' ', '.']).ends_with(&token.text));
    match word_before {
        _ if before.ends_with('#') || joined.ends_with(|c: char| c.is_ascii_alphabetic()) || after.starts_with('@') => {
            Sort::Id
        }
        _ if before.trim_end().ends_with(is_currency) || after.trim_start().starts_with(is_currency) => Sort::Amount,
        Some(word) if ID_NOUNS.contains(&word.text.as_str()) => Sort::Id,
        Some(_) => Sort::Labelled,
        None => Sort::Bare,
    }
}

impl From<Phrase> for String {
    fn from(phrase: Phrase) -> Self {
        let mut text = phrase.source;
        for (token, span) in phrase.tokens.iter().zip(phrase.spans).rev() {
            if token.free {
                text.replace_range(span, "{}");
            }
        }
        text
    }
}

impl From<String> for Phrase {
    fn from(text: String) -> Self {
        const STAND_IN: &str = "9090909";
        let mut phrase = Self::new(&text.replace("{}", STAND_IN));
        for token in &mut phrase.tokens {
            token.free = token.text.contains(STAND_IN);
        }
        phrase
    }
}
