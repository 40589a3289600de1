//! Whether what a field holds means what was asked. A mask may add a separator; it may not drop a point or a sign.

mod codes;
pub mod dates;
mod numbers;

use unicode_normalization::UnicodeNormalization;

use crate::model::text::fold;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Match {
    Same,
    /// Another form of the same meaning.
    Reformatted,
    Different,
}

impl From<bool> for Match {
    fn from(is_same: bool) -> Self {
        if is_same { Self::Same } else { Self::Different }
    }
}

/// Browsers and editors each have their own line ending.
pub fn with_line_feeds(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}

/// `is_number` says that the field holds a quantity, whose leading zeros mean nothing.
pub fn compare(asked: &str, held: &str, is_number: bool) -> Match {
    let plain = |text: &str| with_line_feeds(text).nfc().collect::<String>();
    let (asked, held) = (plain(asked), plain(held));
    if asked == held {
        return Match::Same;
    }
    // Across lines, white space is indentation.
    let (asked, held) = (asked.trim(), held.trim());
    let keeps_meaning = if held.contains('\n') {
        asked == held
    } else if asked.is_empty() {
        // A mask shows its pattern in an empty field.
        held.contains('_') && !held.contains(char::is_alphanumeric)
            || !held.contains(char::is_alphanumeric) && held.len() < 4
    } else {
        fold(asked) == fold(held)
            || dates::are_same(asked, held)
                .or_else(|| numbers::are_same(asked, held, is_number))
                .unwrap_or_else(|| codes::are_same(asked, held))
    };
    if keeps_meaning { Match::Reformatted } else { Match::Different }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn verdicts(pairs: &[(&str, &str)], expected: Match) {
        for (asked, held) in pairs {
            assert_eq!(compare(asked, held, false), expected, "{asked:?} kept as {held:?}");
        }
    }

    #[test]
    fn a_change_of_format_keeps_the_meaning() {
        let pairs = [
            (" Oslo ", "Oslo"),
            ("ab1234", "AB-1234"),
            ("5551234567", "+1 (555) 123-4567"),
            ("+47 22 33 44 55", "+47 223 344 55"),
            ("4111 1111 1111 1111", "4111111111111111"),
            ("sw1a 1aa", "SW1A1AA"),
            ("1227", "12/27"),
            ("1250", "1,250"),
            ("1250", "1.250"),
            ("1250.5", "$ 1,250.50"),
            ("12.50", "12,50 €"),
            ("-40", "−40 kg"),
            ("1234567", "12,34,567"),
            ("20", "020"),
            ("2027-01-20", "January 20, 2027"),
            ("2027-01-20", "Wed, 20th Jan 2027"),
            ("2027-01-20", "20.01.2027"),
            ("2027-01-20", "20 janvier 2027"),
            ("1/2/2027", "01/02/2027"),
            ("2027-01-20 14:30", "01/20/2027 02:30 PM"),
            ("9:30", "09:30 AM"),
            ("", "(___) ___-____"),
        ];
        verdicts(&pairs, Match::Reformatted);
        verdicts(&[("a\r\nb", "a\nb"), ("e\u{301}", "é")], Match::Same);
        assert_eq!(compare("09", "9", true), Match::Reformatted);
    }

    #[test]
    fn anything_else_is_another_value() {
        let pairs = [
            ("12.50", "1250"),
            ("12.50", "1,250"),
            ("1250", "12.50"),
            ("1.250", "1,250"),
            ("1,250", "1.250"),
            ("1", "1,000"),
            ("1,5", "15"),
            ("-40", "40"),
            ("40", "-40"),
            ("20", "2"),
            ("5", "OLD5"),
            ("5", "5k"),
            ("5 kg", "5 lb"),
            ("01234", "1234"),
            ("10-20", "1020"),
            ("1.2.3", "123"),
            ("+4722334455", "4722334455"),
            ("5551234567", "(555) 123-456"),
            ("ABC", "OLDABC"),
            ("New York", "NewYork"),
            ("12 Main St", "12MainSt"),
            ("O'Neil", "ONeil"),
            ("a@b.example", "ab.example"),
            ("2027-01-20", "20/27/0120"),
            ("2027-01-20", "January 21, 2027"),
            ("2027-01-20", "2027-01-20 09:15"),
            ("01/02/2027", "02/01/2027"),
            ("14:30", "02:30 AM"),
            ("9:30", "93:0"),
            ("if a:\n  b", "if a:\nb"),
            ("", "0"),
            ("x", ""),
        ];
        verdicts(&pairs, Match::Different);
    }
}
