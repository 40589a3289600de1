//! How a page writes its numbers: by its language, and by those of its numbers that can be read in only one way.

use std::sync::LazyLock;

use regex::Regex;

use crate::model::{Kind, Metadata, Snapshot};

/// The pattern of a currency's sign or code.
pub(super) const CURRENCY: &str = r"(?:[A-Z]{0,2}\p{Sc}|(?:USD|EUR|GBP|CHF|SEK|NOK|DKK|PLN|CZK|BRL|INR|JPY|CNY|CAD|AUD|TL|Ft|Rs|Rp|kr|zł|Kč|lei|руб|грн)\.?|[円元원])";
const MAX_TEXTS: usize = 5000;

#[derive(Default)]
pub struct Notation {
    pub(super) language: Option<char>,
    /// The decimal mark that most of its numbers show, and how many do.
    pub(super) usage: Option<(char, usize)>,
    pub(super) magnitudes: Vec<(String, u32)>,
}

impl Notation {
    pub fn of(snapshot: &Snapshot, metadata: &Metadata) -> Self {
        let texts = snapshot.nodes.iter().filter(|node| node.kind == Kind::Text).map(|node| &*node.name);
        Self { magnitudes: metadata.magnitudes.clone(), ..Self::among(&metadata.decimal_mark, texts) }
    }

    pub(super) fn among<'a>(decimal_mark: &str, texts: impl Iterator<Item = &'a str>) -> Self {
        let with_digits = texts.filter(|text| text.contains(|c: char| c.is_ascii_digit())).take(MAX_TEXTS);
        let marks: Vec<char> = with_digits.flat_map(decimal_marks).collect();
        let count = |mark: char| marks.iter().filter(|other| **other == mark).count();
        let usage =
            ['.', ','].into_iter().map(|mark| (mark, count(mark))).find(|(_, count)| count * 4 > marks.len() * 3);
        Self {
            language: decimal_mark.chars().next().filter(|mark| ".,".contains(*mark)),
            usage,
            magnitudes: Vec::new(),
        }
    }

    /// `None` where nothing tells, or the two signs disagree. A template often says "en" whatever its page is in.
    pub(super) fn decimal_mark(&self) -> Option<char> {
        match (self.usage, self.language) {
            (Some((used, 1)), Some(language)) if used != language => None,
            (usage, language) => usage.map(|(mark, _)| mark).or(language),
        }
    }
}

/// Versions, times and section numbers have points too, so a lone mark counts only in an amount or a measure.
fn decimal_marks(text: &str) -> impl Iterator<Item = char> {
    static AMOUNT: LazyLock<Regex> = LazyLock::new(|| {
        let unit = format!(r" ?(?:{CURRENCY}|%|(?:[kmc]?[gml]|k?Wh?|km)(?-u:\b))");
        Regex::new(&format!("({CURRENCY} ?)?([0-9]+(?:[.,][0-9]+)+)({unit})?")).expect("a valid pattern")
    });
    AMOUNT.captures_iter(text).filter_map(|found| {
        let marks: Vec<char> = found[2].chars().filter(|c| !c.is_ascii_digit()).collect();
        let groups: Vec<usize> = found[2].split(['.', ',']).map(str::len).collect();
        let (first, last, is_measure) = (marks[0], marks[marks.len() - 1], found.get(1).or(found.get(3)).is_some());
        match groups[..] {
            [_, decimals] => (is_measure && decimals != 3).then_some(last),
            [_, 3, ..] if first != last => Some(last),
            [1..=3, 3, 3] => Some(if last == '.' { ',' } else { '.' }),
            _ => None,
        }
    })
}
