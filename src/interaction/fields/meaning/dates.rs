//! Dates and times of day, in the forms that fields write them.

use std::sync::LazyLock;

use chrono::{Datelike, NaiveDate, NaiveDateTime, NaiveTime};
use regex::Regex;

use crate::model::text::fold;

/// How each month's name begins in English, German, French, Spanish, Italian, Portuguese, Dutch and the Nordic languages.
const MONTHS: [&str; 12] = [
    "jan ene gen",
    "feb fév fev",
    "mar mär maa mrt",
    "apr avr abr",
    "may mai mag mei maj",
    "jun juin giu",
    "jul juil lug",
    "aug aoû ago",
    "sep set",
    "oct okt ott out",
    "nov",
    "dec dez déc dic des",
];
const FILLERS: [&str; 9] = ["st", "nd", "rd", "th", "de", "of", "at", "t", "er"];
const WEEKDAYS: [&str; 7] = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"];

#[derive(Debug, Default)]
pub struct Moment {
    /// Two where the day and the month could be either way round.
    pub days: Vec<NaiveDate>,
    pub time: Option<NaiveTime>,
}

/// `None` if what was asked is no date and no time.
pub fn are_same(asked: &str, held: &str) -> Option<bool> {
    let asked = Moment::parse(asked, false)?;
    let Some(held) = Moment::parse(held, true) else { return Some(false) };
    let same_day = match (&asked.days[..], &held.days[..]) {
        ([], []) => true,
        ([first, _], [held_first, _]) => first == held_first,
        (asked, held) => asked.iter().any(|day| held.contains(day)),
    };
    // A picker gives a day its midnight or its noon.
    let is_default = |time: NaiveTime| [0, 12].iter().any(|hour| NaiveTime::from_hms_opt(*hour, 0, 0) == Some(time));
    Some(same_day && (asked.time == held.time || asked.time.is_none() && held.time.is_some_and(is_default)))
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Order {
    DayFirst,
    MonthFirst,
}

impl std::fmt::Display for Order {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(if *self == Self::DayFirst { "the day comes first" } else { "the month comes first" })
    }
}

/// How `held` must be read to be the date that was asked for, if it can be read both ways.
pub fn order_in(asked: &str, held: &str) -> Option<Order> {
    match (&Moment::parse(asked, false)?.days[..], &Moment::parse(held, true)?.days[..]) {
        ([asked], [month_first, _]) => Some(if asked == month_first { Order::MonthFirst } else { Order::DayFirst }),
        _ => None,
    }
}

/// An ISO date in the form that a placeholder such as "DD.MM.YYYY" asks for.
pub fn in_pattern(text: &str, placeholder: &str) -> Option<String> {
    static PATTERN: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^(\p{L}{2}|\p{L}{4})( ?[./-] ?)(\p{L}{2}) ?[./-] ?(\p{L}{2}|\p{L}{4})$").expect("a valid pattern")
    });
    let (day, pattern) = (NaiveDate::parse_from_str(text.trim(), "%Y-%m-%d").ok()?, fold(placeholder));
    let parts = PATTERN.captures(&pattern)?;
    let part = |name: &str| match name {
        "yyyy" | "jjjj" | "aaaa" | "åååå" => Some(format!("{:04}", day.year())),
        "mm" => Some(format!("{:02}", day.month())),
        "dd" | "tt" | "jj" | "gg" => Some(format!("{:02}", day.day())),
        _ => None,
    };
    Some([part(&parts[1])?, part(&parts[3])?, part(&parts[4])?].join(parts[2].trim()))
}

/// An ISO date and time with a space for its T, if that is how the field wrote its `earlier` value.
pub fn like(text: &str, earlier: &str) -> Option<String> {
    let parses = |text: &str, pattern: &str| NaiveDateTime::parse_and_remainder(text, pattern).is_ok();
    (parses(text, "%Y-%m-%dT%H:%M") && parses(earlier, "%Y-%m-%d %H:%M")).then(|| text.replacen('T', " ", 1))
}

impl Moment {
    /// A year of two digits is believed only with `short_year`, since "1.2.30" may as well be a version.
    pub fn parse(text: &str, short_year: bool) -> Option<Self> {
        static TIME: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"(?:^|[ t,])([0-9]{1,2}):([0-9]{2})(?::([0-9]{2}))? ?(?:([ap])\.?m\.?)?$")
                .expect("a valid pattern")
        });
        static TOKEN: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"[0-9]+|\p{L}+|[^ .,/-]").expect("a valid pattern"));
        let text = fold(text);
        let (mut moment, mut rest) = (Self::default(), text.as_str());
        if let Some(parts) = TIME.captures(&text) {
            let number = |index: usize| parts.get(index).map_or(Some(0), |part| part.as_str().parse::<u32>().ok());
            let hour = parts
                .get(4)
                .map_or(number(1)?, |half| number(1).unwrap_or(0) % 12 + 12 * u32::from(half.as_str() == "p"));
            moment.time = Some(NaiveTime::from_hms_opt(hour, number(2)?, number(3)?)?);
            rest = &text[..parts.get(0)?.start()];
        }
        let (mut numbers, mut month) = (Vec::new(), None);
        for token in TOKEN.find_iter(rest).map(|token| token.as_str()) {
            let is_named = |names: &&str| names.split(' ').any(|name| token.starts_with(name));
            match MONTHS.iter().position(is_named) {
                _ if token.starts_with(|c: char| c.is_ascii_digit()) => numbers.push(token),
                Some(index) if month.is_none() => month = Some(index as u32 + 1),
                _ if FILLERS.contains(&token) || WEEKDAYS.iter().any(is_named) || "年月日".contains(token) => {}
                _ => return None,
            }
        }
        let year = |text: &str| match (text.len(), text.parse::<i32>().ok()?) {
            (4, year) => Some(year),
            (2, year) if short_year => Some(2000 + year),
            _ => None,
        };
        let day = |y: &str, m: Option<u32>, d: &str| NaiveDate::from_ymd_opt(year(y)?, m?, d.parse().ok()?);
        let readings = match (&numbers[..], month) {
            ([], None) => return moment.time.is_some().then_some(moment),
            ([y, d], Some(_)) if y.len() == 4 => [day(y, month, d), None],
            ([d, y], Some(_)) => [day(y, month, d), None],
            ([y, m, d], None) if y.len() == 4 => [day(y, m.parse().ok(), d), None],
            ([a, b, y], None) => [day(y, a.parse().ok(), b), day(y, b.parse().ok(), a)],
            _ => return None,
        };
        moment.days = readings.into_iter().flatten().collect();
        moment.days.dedup();
        (!moment.days.is_empty()).then_some(moment)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_iso_date_takes_the_form_of_the_placeholder() {
        assert_eq!(in_pattern("2027-01-02", "MM/DD/YYYY").as_deref(), Some("01/02/2027"));
        assert_eq!(in_pattern("2027-01-02", "TT.MM.JJJJ").as_deref(), Some("02.01.2027"));
        assert_eq!(in_pattern("2027-01-02", "When?").or(in_pattern("02/01/2027", "MM/DD/YYYY")), None);
    }
}
