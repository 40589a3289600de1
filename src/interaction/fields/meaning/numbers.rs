//! Amounts, with any currency, unit and separators.

use std::sync::LazyLock;

use regex::Regex;

use crate::model::text::fold;

struct Amount {
    is_negative: bool,
    /// The currency or the unit.
    unit: String,
    digits: String,
}

/// The digits before and after the point.
type Value = (String, String);

/// `None` unless one of them says that the other must be a number too.
pub fn are_same(asked: &str, held: &str, is_number: bool) -> Option<bool> {
    let asked = Amount::parse(asked)?;
    let (point, (whole, fraction)) = ['.', ','].into_iter().find_map(|point| Some((point, asked.value(point)?)))?;
    let held = Amount::parse(held).filter(|held| held.value('.').or(held.value(',')).is_some());
    let Some(held) = held else { return (asked.is_negative || !fraction.is_empty()).then_some(false) };
    // "1,250" is either, so it is read as the caller writes numbers.
    let values = match (held.value('.'), held.value(',')) {
        (Some(english), Some(other)) if asked.digits.contains(['.', ',']) => {
            vec![if point == '.' { english } else { other }]
        }
        (Some(english), Some(other)) => {
            [Some(english), Some(other).filter(|it| it.1.is_empty())].into_iter().flatten().collect()
        }
        (english, other) => english.into_iter().chain(other).collect(),
    };
    // A postal code's zeros are a part of it.
    let keeps_zeros = |held: &str| is_number || !fraction.is_empty() || held.ends_with(&whole);
    let is_equal = |(held_whole, held_fraction): &Value| {
        held_whole.trim_start_matches('0') == whole.trim_start_matches('0')
            && held_fraction.trim_end_matches('0') == fraction.trim_end_matches('0')
            && keeps_zeros(held_whole)
    };
    let keeps_unit = asked.unit.is_empty() || held.unit.is_empty() || asked.unit == held.unit;
    Some(asked.is_negative == held.is_negative && keeps_unit && values.iter().any(is_equal))
}

impl Amount {
    fn parse(text: &str) -> Option<Self> {
        static AMOUNT: LazyLock<Regex> = LazyLock::new(|| {
            let (before, after) =
                (r"(?:\p{L}{1,3}\p{Sc}|\p{Sc}|\p{L}{1,4} )?", r"\p{Sc}|[%°]\p{L}?| \p{L}{1,8}|\p{L}{2,3}");
            let digits = r"[.,]?[0-9](?:[0-9.,' ]*[0-9])?";
            Regex::new(&format!(r"^(-?)({before}) ?(-?)({digits})[.,]? ?({after})?$")).expect("a valid pattern")
        });
        let text = fold(text);
        let parts = AMOUNT.captures(&text)?;
        let unit = format!("{}{}", parts[2].trim(), parts.get(5).map_or("", |unit| unit.as_str().trim()));
        Some(Self { is_negative: &parts[1] == "-" || &parts[3] == "-", unit, digits: parts[4].to_owned() })
    }

    /// `None` if its separators make no sense with that decimal point.
    fn value(&self, point: char) -> Option<Value> {
        let (whole, fraction) = self.digits.split_once(point).unwrap_or((&self.digits, ""));
        let groups: Vec<&str> = whole.split(|c: char| !c.is_ascii_digit()).collect();
        let is_grouped = match groups[..] {
            [first, ref middle @ .., last] => {
                let all_have = |length: usize| middle.iter().all(|group| group.len() == length);
                (1..=3).contains(&first.len()) && last.len() == 3 && (all_have(3) || all_have(2) && whole.contains(','))
            }
            _ => true,
        };
        (is_grouped && fraction.chars().all(|c| c.is_ascii_digit())).then(|| (groups.concat(), fraction.to_owned()))
    }
}
