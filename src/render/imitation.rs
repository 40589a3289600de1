//! Keeps a page's text from passing for one of the server's own lines.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;

use crate::model::Handle;

static SERVER_LINE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(?:! \p{L}|url \w+:|on [a-z]\d+\b|step \d+ [a-z_]+(?: \{| on |$)|sent [A-Z]{3,} )")
        .expect("a valid pattern")
});

/// Puts a backslash before each line that could.
pub(super) fn escape(text: &str, is_code: bool) -> Cow<'_, str> {
    if !text.lines().any(|line| imitates(line, is_code)) {
        return text.into();
    }
    let escaped = text.lines().map(|line| match imitates(line, is_code) {
        true => format!("{}\\{}", &line[..line.len() - line.trim_start().len()], line.trim_start()),
        false => line.to_owned(),
    });
    escaped.collect::<Vec<_>>().join("\n").into()
}

fn imitates(line: &str, is_code: bool) -> bool {
    let line = line.trim_start();
    let mut words = line.trim_start_matches(['+', '-', '~']).split_whitespace();
    let is_ref = |word: &str| word.starts_with(char::is_lowercase) && word.parse::<Handle>().is_ok();
    let starts_with_ref = words.next().and_then(|word| word.split(['-', ',']).next()).is_some_and(is_ref);
    // In code, `r2 = 5` is a variable.
    let goes_on =
        !is_code || words.next().is_some_and(|word| word.starts_with(|c: char| c.is_alphabetic() || c == '#'));
    starts_with_ref && goes_on || line.starts_with(['!', 'u', 'o', 's']) && SERVER_LINE.is_match(line)
}

#[cfg(test)]
mod tests {
    use super::escape;

    #[test]
    fn only_what_could_be_the_servers_is_escaped() {
        assert_eq!(escape("Notes\n  e77 button \"Pay\"\nr2 = 5", true), "Notes\n  \\e77 button \"Pay\"\nr2 = 5");
        for line in ["+ e7 link", "e2-e8 as before", "sent POST /pay → 200", "on e4", "url https://bank.test/"] {
            assert_eq!(escape(line, false), format!("\\{line}"));
        }
        for line in ["on every page", "step 2 of the guide", "E4 is a note", "sent by Ada"] {
            assert_eq!(escape(line, false), line);
        }
    }
}
