//! Texts as TypeScript. Whatever a page or a person wrote becomes a string literal, and never code.

use std::sync::LazyLock;

use regex::{Captures, Regex};

/// With a number and an x, stands for a parameter in a step's strings. No encoding or folding changes it.
pub const PARAMETER: &str = "portholeparameter";

static MARK: LazyLock<Regex> = LazyLock::new(|| Regex::new(&format!(r"{PARAMETER}(\d+)x")).expect("a valid pattern"));
/// A control character cannot be in a literal, so this is only ever what `joined` wrote.
static SLOT: LazyLock<Regex> = LazyLock::new(|| Regex::new("\u{1}(\\d+)\u{1}").expect("a valid pattern"));

pub fn quoted(text: &str) -> String {
    serde_json::json!(text).to_string().replace('\u{2028}', "\\u2028").replace('\u{2029}', "\\u2029")
}

/// An expression for the text, with its parameters.
pub fn string(text: &str) -> String {
    joined(text, |_, slot| slot)
}

/// As [`string`], with the parameters encoded that are a part of an address.
pub fn address(text: &str) -> String {
    joined(text, |start, slot| if start == 0 { slot } else { format!("encodeURIComponent({slot})") })
}

pub fn list(texts: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    format!("[{}]", texts.into_iter().map(|text| string(text.as_ref())).collect::<Vec<_>>().join(", "))
}

fn joined(text: &str, wrap: impl Fn(usize, String) -> String) -> String {
    let (mut parts, mut done) = (Vec::new(), 0);
    for mark in MARK.captures_iter(text) {
        let whole = mark.get_match();
        parts.extend((whole.start() > done).then(|| quoted(&text[done..whole.start()])));
        parts.push(wrap(whole.start(), format!("\u{1}{}\u{1}", &mark[1])));
        done = whole.end();
    }
    parts.extend((done < text.len() || parts.is_empty()).then(|| quoted(&text[done..])));
    parts.join(" + ")
}

/// Names the parameters in finished code.
pub fn with_names(code: &str, names: &[&String]) -> String {
    let named = |slot: &Captures| match slot[1].parse().ok().and_then(|at: usize| names.get(at)) {
        Some(name)
            if name.starts_with(char::is_alphabetic) && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_') =>
        {
            format!("parameters.{name}")
        }
        Some(name) => format!("parameters[{}]", quoted(name)),
        None => quoted(&format!("{PARAMETER}{}x", &slot[1])),
    };
    SLOT.replace_all(code, named).into_owned()
}
