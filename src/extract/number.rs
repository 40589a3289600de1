//! Reads a number as people write it.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use super::evidence::without_struck_out;

const MONTH: &str =
    r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?\b";
/// A range or a date is no one number.
static UNCLEAR_AFTER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(&format!(r"^(?:[-–—][$€£]?[0-9]| [-–—] [$€£][0-9]| {MONTH})")).expect("a valid pattern")
});
static UNCLEAR_BEFORE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(&format!(r"\b{MONTH}\.? $")).expect("a valid pattern"));

/// The first number in a text, written as `1,234.5`, `1.234,5` or `1 234,5`.
pub(super) fn number(text: &str) -> Option<Value> {
    static NUMBER: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"((?:^|\s)[-−][$€£]?)?(\.?[0-9]+(?:[ '][0-9]{3}\b|[.,][0-9]+)*)").expect("a valid pattern")
    });
    let text = without_struck_out(text);
    let found = NUMBER.captures(&text)?;
    let rest = &text[found.get_match().end()..];
    let before = &text[..found.get(2)?.start()];
    if UNCLEAR_AFTER.is_match(rest) || UNCLEAR_BEFORE.is_match(before) {
        return None;
    }
    let is_money = before.contains(['$', '€', '£']);
    let is_bracketed = before.trim().trim_end_matches(['$', '€', '£']) == "(" && rest.trim() == ")";
    let is_accounted_loss = is_bracketed && (is_money || found[2].contains(','));
    let suffix = rest.split(|c: char| !c.is_alphabetic()).next().unwrap_or_default();
    let exponent = match if suffix.is_empty() { rest.split_whitespace().next().unwrap_or_default() } else { suffix } {
        "k" | "K" if !suffix.is_empty() => 3,
        "M" if !suffix.is_empty() => 6,
        "thousand" => 3,
        "million" => 6,
        "bn" | "billion" => 9,
        "e" | "E" => rest[1..].split_whitespace().next().and_then(|power| power.parse().ok()).unwrap_or(0),
        _ => 0,
    };
    // Shops raise the cents.
    let cents = rest.strip_prefix('^').and_then(|rest| rest.get(..2)).filter(|_| is_money && !found[2].contains('.'));
    let digits = &cents.map_or(found[2].to_owned(), |cents| format!("{}.{cents}", &found[2]));
    let decimal_mark = digits.rfind(['.', ',']).filter(|&at| {
        let mark = &digits[at..=at];
        let groups_thousands =
            mark == "," && digits.len() - at == 4 && !digits.contains('.') && !digits.starts_with('0');
        digits.matches(mark).count() == 1 && !groups_thousands
    });
    let (whole, fraction) = digits.split_at(decimal_mark.unwrap_or(digits.len()));
    let plain = |part: &str| part.replace(|c: char| !c.is_ascii_digit(), "");
    let whole = format!("{}0{}", if found.get(1).is_some() || is_accounted_loss { "-" } else { "" }, plain(whole));
    match fraction {
        "" if exponent == 0 => whole.parse::<i64>().ok().map(Value::from),
        _ => format!("{whole}.{}0e{exponent}", plain(fraction)).parse::<f64>().ok().map(Value::from),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_read_as_people_write_them() {
        let cases = [
            ("$1,299.50", 1299.5),
            ("1.299,50 €", 1299.5),
            ("12,5 kg", 12.5),
            ("1,200 reviews", 1200.0),
            ("−3", -3.0),
            ("4.5 of 5", 4.5),
            ("1 234 567", 1_234_567.0),
            ("A-7", 7.0),
            ("1.2M", 1_200_000.0),
            ("3 million", 3_000_000.0),
            ("40 K", 40.0),
            ("($40.00)", -40.0),
            ("(1,200.00)", -1200.0),
            ("(12)", 12.0),
            ("$89^50", 89.5),
            ("1e-3", 0.001),
            ("~~$100~~ $80", 80.0),
        ];
        for (text, expected) in cases {
            assert_eq!(number(text).and_then(|value| value.as_f64()), Some(expected), "{text}");
        }
        for unclear in ["none", "10–20", "$10 - $20", "March 3, 2021", "3 March 2021", "2021-03-03"] {
            assert_eq!(number(unclear), None, "{unclear}");
        }
    }
}
