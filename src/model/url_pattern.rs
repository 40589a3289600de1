//! A pattern for addresses, in which `*` stands for anything and all else for itself.

use regex::{Regex, escape};

use crate::error::{Error, Result};

pub struct UrlPattern {
    pub text: String,
    /// `None` if the text is too long to compile. It then matches nothing.
    regex: Option<Regex>,
}

impl UrlPattern {
    /// Text that an address must contain, in either case. With a `*` it must end the address, with or without its query.
    pub fn parse(text: &str) -> Result<Self> {
        let pattern = Self::between("(?i)", text.trim(), if text.contains('*') { "([?#].*)?$" } else { "" });
        if pattern.regex.is_none() || pattern.text.is_empty() {
            return Err(Error::bad_params("A pattern is a part of an address, or a glob such as \"*/api/*.json\"."));
        }
        Ok(pattern)
    }

    pub fn anywhere(text: &str) -> Self {
        Self::between("", text, "")
    }

    /// All of what it is matched with, but for `prefix` before it and a slash after it.
    pub fn whole(prefix: &str, text: &str) -> Self {
        Self::between(&format!("^({})?", escape(prefix)), text.trim_end_matches('/'), "/?$")
    }

    fn between(start: &str, text: &str, end: &str) -> Self {
        let pieces: Vec<String> = text.split('*').map(escape).collect();
        Self { text: text.to_owned(), regex: Regex::new(&format!("{start}{}{end}", pieces.join(".*"))).ok() }
    }

    pub fn matches(&self, text: &str) -> bool {
        self.regex.as_ref().is_some_and(|regex| regex.is_match(text))
    }
}
