//! Reads a number as people write it. One that could be read in two ways is not read.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use super::evidence::without_struck_out;
use super::notation::{CURRENCY, Notation};

const MONTH: &str =
    r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?\b";
/// For any page, after the words of its own language.
const MAGNITUDES: [(&str, u32); 16] = [
    ("k", 3),
    ("K", 3),
    ("thousand", 3),
    ("万", 4),
    ("lakh", 5),
    ("M", 6),
    ("Mio", 6),
    ("million", 6),
    ("crore", 7),
    ("億", 8),
    ("亿", 8),
    ("B", 9),
    ("bn", 9),
    ("Mrd", 9),
    ("billion", 9),
    ("trillion", 12),
];
/// The zeros of the Arabic, Persian, Devanagari, Bengali, Thai and full-width digits.
const ZEROS: [u32; 6] = [0x660, 0x6f0, 0x966, 0x9e6, 0xe50, 0xff10];

struct Patterns {
    digits: Regex,
    /// A range, a date, a time or a fraction is no one number.
    unclear_before: Regex,
    unclear_after: Regex,
    money_before: Regex,
    money_after: Regex,
    sign_before: Regex,
    sign_after: Regex,
    /// Raised, or after the currency's sign as in "43€95".
    cents: Regex,
    power: Regex,
}

static PATTERNS: LazyLock<Patterns> = LazyLock::new(|| {
    let pattern =
        |text: &str| Regex::new(&text.replace('¤', CURRENCY).replace('‒', "-−–‒—‐‑")).expect("a valid pattern");
    Patterns {
        digits: pattern("[0-9]+(?:[ '’][0-9]{3,}|[.,][0-9]+)*"),
        unclear_before: pattern(&format!(r"\b{MONTH}\.? $|[▼▽↓] ?¤?$")),
        unclear_after: pattern(&format!(
            "^(?:(?: ?¤)?(?:[‒~]| (?:[‒]|to|bis) )(?:¤ ?)?[0-9]| {MONTH}|:[0-9]{{2}}|/[0-9]+/[0-9]| [0-9]/[0-9]| ?[¼½¾⅓⅔⅛])"
        )),
        money_before: pattern("¤ ?[‒]?$"),
        money_after: pattern(r"^(?:[.,][‒]+)? ?¤(?:$|\P{L})"),
        sign_before: pattern(r"(^|[\s(:\p{Sc}])([‒])( ?)(?:¤ ?)?$"),
        sign_after: pattern("^(?: ?¤)?[‒](?: ?¤)?$"),
        cents: pattern(r"^(?:[.,]? ?\^|€)([0-9]{2})(?:$|[^0-9])"),
        power: pattern(r"^(?:[eE]| ?[×x·] ?10\^)([-+]?[0-9]{1,3})(?:$|\s)"),
    }
});

/// The first number in a text.
pub(super) fn number(text: &str, notation: &Notation) -> Option<Value> {
    let (text, patterns) = (without_struck_out(text).chars().map(as_ascii).collect::<String>(), &*PATTERNS);
    let found = patterns.digits.find(&text)?;
    let (before, mut rest) = (&text[..found.start()], &text[found.end()..]);
    let cents = patterns.cents.captures(rest).and_then(|groups| groups.get(1));
    let is_money = patterns.money_before.is_match(before)
        || patterns.money_after.is_match(rest)
        || cents.is_some_and(|cents| patterns.money_after.is_match(&rest[cents.end()..]));
    rest = &rest[cents.map_or(0, |cents| cents.end())..];
    let is_power_of_ten = found.as_str() == "10" && rest.starts_with('^');
    if patterns.unclear_after.is_match(rest) || patterns.unclear_before.is_match(before) || is_power_of_ten {
        return None;
    }
    let exponent = exponent(rest, is_money, notation)?;
    let written = Written { digits: found.as_str(), before, rest, is_money: is_money && exponent == 0 };
    let (whole, fraction) = match cents {
        Some(cents) => (ungrouped(written.digits).filter(|_| is_money)?, cents.as_str()),
        None => written.parts(notation)?,
    };
    let sign = if written.is_negative(!fraction.is_empty())? { "-" } else { "" };
    match fraction {
        "" if exponent == 0 => serde_json::from_str::<Value>(&format!("{sign}{}", whole.parse::<u64>().ok()?)).ok(),
        _ => format!("{sign}0{whole}.{fraction}0e{exponent}").parse::<f64>().ok().map(Value::from),
    }
    .filter(|value| value.is_number())
}

/// Structured data and number fields are meant to have a decimal point. A site that writes commas may not know that.
pub(super) fn machine_number(text: &str, notation: &Notation) -> Option<Value> {
    let is_plain = text.contains('.') && text.parse::<f64>().is_ok();
    let with_point = Notation { language: Some('.'), ..Notation::default() };
    match is_plain.then(|| number(text, &with_point)) {
        Some(meant) => {
            meant.filter(|meant| notation.decimal_mark() != Some(',') || number(text, notation).as_ref() == Some(meant))
        }
        None => number(text, notation),
    }
}

/// Whether a text is an amount of money, and has no other number.
pub(super) fn is_one_amount(text: &str) -> bool {
    let (text, patterns) = (text.replace('^', ".").replace(" .", "."), &*PATTERNS);
    let numbers: Vec<_> = patterns.digits.find_iter(&text).collect();
    matches!(numbers[..], [only] if patterns.money_before.is_match(&text[..only.start()]) || patterns.money_after.is_match(&text[only.end()..]))
}

fn as_ascii(c: char) -> char {
    let digit = ZEROS.iter().find_map(|zero| char::from_digit((c as u32).checked_sub(*zero)?, 10));
    digit.unwrap_or(match c {
        '٫' | '．' => '.',
        '٬' => '\'',
        '，' => ',',
        '－' => '-',
        _ => c,
    })
}

/// The power of ten that follows a number. `None` if more digits go on with it, as in "1億2000万".
fn exponent(rest: &str, is_money: bool, notation: &Notation) -> Option<i32> {
    if let Some(power) = PATTERNS.power.captures(rest) {
        return power[1].parse().ok();
    }
    let own = notation.magnitudes.iter().map(|(word, power)| (word.trim_end_matches('.'), *power));
    let follows = |(word, power): (&str, u32)| {
        let tail = rest.trim_start();
        let is_word = |start: &&str| *start == word || word.len() > 3 && start.to_lowercase() == word.to_lowercase();
        let after = &tail[tail.get(..word.len()).filter(is_word)?.len()..];
        // "40 K" is a temperature, and "5m" a length.
        let is_letter = word.len() == 1;
        let is_amount = is_money || PATTERNS.money_after.is_match(after);
        let is_unit = !is_amount && is_letter && (rest.starts_with(' ') || word == "m");
        let runs_on = word.starts_with(|c| c < '\u{2e80}') && after.starts_with(char::is_alphabetic);
        (!is_unit && !runs_on).then_some((word.len(), power, after))
    };
    let known = MAGNITUDES.into_iter().chain([("m", 6)]).chain(own);
    match known.filter_map(follows).max_by_key(|(length, ..)| *length) {
        Some((_, power, after)) => (!after.starts_with(|c: char| c.is_ascii_digit())).then_some(power as i32),
        None => Some(0),
    }
}

/// `None` unless its groups are thousands, or India's hundreds before them: "12.03.2021" is a date.
fn ungrouped(whole: &str) -> Option<String> {
    let groups: Vec<&str> = whole.split(|c: char| !c.is_ascii_digit()).collect();
    let is_grouped = match &groups[..] {
        [first, middle @ .., last] => {
            first.len() <= 3 && last.len() == 3 && middle.iter().all(|group| (2..=3).contains(&group.len()))
        }
        _ => true,
    };
    is_grouped.then(|| groups.concat())
}

/// A number's digits and marks, and the text around them.
struct Written<'a> {
    digits: &'a str,
    before: &'a str,
    rest: &'a str,
    is_money: bool,
}

impl<'a> Written<'a> {
    /// Its whole part and its decimals.
    fn parts(&self, notation: &Notation) -> Option<(String, &'a str)> {
        let digits = self.digits;
        // ".5", but not "No.5".
        let is_bare_fraction =
            self.before.strip_suffix('.').is_some_and(|it| !it.ends_with(|c: char| c.is_alphabetic() || c == '.'));
        if is_bare_fraction && digits.bytes().all(|byte| byte.is_ascii_digit()) {
            return Some(("0".into(), digits));
        }
        let Some(at) = digits.rfind(['.', ',']) else { return Some((ungrouped(digits)?, "")) };
        let (whole, mark, tail) = (&digits[..at], digits[at..].chars().next()?, &digits[at + 1..]);
        let may_be_either =
            tail.len() == 3 && whole.len() <= 3 && whole.parse::<u16>().is_ok() && !whole.starts_with('0');
        let is_decimal = if may_be_either { self.is_decimal(mark, notation)? } else { !whole.contains(mark) };
        match is_decimal {
            true => Some((ungrouped(whole)?, tail.split(|c: char| !c.is_ascii_digit()).next()?)),
            false => Some((ungrouped(digits)?, "")),
        }
    }

    /// For "1.349" and "41,250".
    fn is_decimal(&self, mark: char, notation: &Notation) -> Option<bool> {
        let is_english_money = self.before.ends_with(['$', '£', '¥', '₹']) && !self.before.ends_with("R$");
        let Some(decimal_mark) = notation.decimal_mark() else {
            // A count has no decimals.
            let unit = self.rest.trim_start().split(' ').next().unwrap_or_default();
            let is_count = !self.is_money && !(1..=3).contains(&unit.chars().count());
            let is_unopposed = notation.usage.is_none() && mark == ',';
            return (is_unopposed && (is_english_money || is_count)).then_some(false);
        };
        // Money seldom has three decimals, so all must speak for them.
        let is_used = notation.usage.is_some_and(|(used, _)| used == mark);
        let is_likely =
            !self.is_money || notation.language == Some(mark) && if is_english_money { mark == '.' } else { is_used };
        (mark != decimal_mark || is_likely).then_some(mark == decimal_mark)
    }

    /// `None` for a dash that may be a bullet, or the start of a range.
    fn is_negative(&self, has_decimals: bool) -> Option<bool> {
        let is_amount = self.is_money || has_decimals || self.digits.contains([',', '.']);
        if let Some(found) = PATTERNS.sign_before.captures(self.before.trim_end_matches('.')) {
            let (opens, is_minus, is_apart) = (found[1].is_empty(), &found[2] == "−", !found[3].is_empty());
            return if is_minus || !is_apart { Some(true) } else { (!opens).then_some(false) };
        }
        if PATTERNS.sign_after.is_match(self.rest.trim_end()) {
            return is_amount.then_some(true);
        }
        // Accounts put a loss in brackets. Shops put a count in them.
        let bare = |text: &str| text.replace(|c: char| "$€£¥% ".contains(c), "");
        Some(
            bare(self.before) == "("
                && bare(self.rest) == ")"
                && is_amount
                && (self.is_money || self.digits.contains(',')),
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// On a page whose language has this decimal mark, and that has these other words.
    fn read(text: &str, mark: &str, others: &str) -> Option<f64> {
        number(text, &Notation::among(mark, [others].into_iter())).and_then(|value| value.as_f64())
    }

    #[test]
    fn numbers_are_read_as_people_write_them() {
        let cases = [
            ("$1,299.50", 1299.5),
            ("1.299,50 €", 1299.5),
            ("12,5 kg", 12.5),
            ("1,200 reviews", 1200.0),
            ("1,23,456", 123_456.0),
            ("CHF 1’299.–", 1299.0),
            ("Rs.499", 499.0),
            ("−3", -3.0),
            ("–7.5%", -7.5),
            ("$-5", -5.0),
            ("1.234,50-", -1234.5),
            ("29,- €", 29.0),
            ("Now - $5", 5.0),
            ("4.5 of 5", 4.5),
            ("1 234 567", 1_234_567.0),
            ("A-7", 7.0),
            ("1.2M", 1_200_000.0),
            ("£5m", 5_000_000.0),
            ("5m", 5.0),
            ("3 million", 3_000_000.0),
            ("40 K", 40.0),
            ("($40.00)", -40.0),
            ("(1,200.00)", -1200.0),
            ("(12)", 12.0),
            ("$89^50", 89.5),
            ("1.349,^95 €", 1349.95),
            ("43€95", 43.95),
            ("١٢٫٥", 12.5),
            ("1e-3", 0.001),
            ("~~$100~~ $80", 80.0),
        ];
        for (text, expected) in cases {
            assert_eq!(read(text, "", ""), Some(expected), "{text}");
        }
        let unclear =
            "none|10–20|$10 - $20|10 € – 20 €|March 3, 2021|3 March 2021|2021-03-03|12.03.2021|12:30|1½|1億2000万|– 5";
        for text in unclear.split('|') {
            assert_eq!(read(text, "", ""), None, "{text}");
        }
    }

    #[test]
    fn a_mark_before_three_digits_is_read_by_the_language_and_the_other_numbers() {
        let cases = [
            ("1.349 €", ",", "", Some(1349.0)),
            ("41,250 kg", ",", "", Some(41.25)),
            ("41,250 kg", ".", "", Some(41_250.0)),
            ("1.349 €", "", "29,90 €", Some(1349.0)),
            ("1.349 €", ".", "29,90 € or 4,50 €", Some(1349.0)),
            ("1,799 €", ",", "29,90 €", Some(1.799)),
            ("1.349 €", ".", "29,90 €", None),
            ("1.349 €", ".", "version 2.5", None),
            ("$1,299", ",", "29,90 €", None),
            ("41,250 kg", "", "", None),
        ];
        for (text, mark, others, expected) in cases {
            assert_eq!(read(text, mark, others), expected, "{text} by {mark:?} and {others:?}");
        }
    }
}
