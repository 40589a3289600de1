//! Text that a page wrote. It has no `Display` and no `Deref`: its one way out is [`Vault::reveal`].

use std::fmt;

use super::Vault;

#[derive(Clone, Default, PartialEq, Eq)]
pub struct PageText(String);

impl Vault {
    /// The text, redacted.
    pub fn reveal(&self, text: &PageText) -> String {
        self.redact(&text.0).into_owned()
    }
}

impl PageText {
    pub fn push(&mut self, more: impl Into<Self>) {
        self.0.push_str(&more.into().0);
    }

    /// Appends on a line of its own.
    pub fn push_line(&mut self, line: impl Into<Self>) {
        if !self.0.is_empty() && !self.0.ends_with('\n') {
            self.0.push('\n');
        }
        self.push(line);
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl From<String> for PageText {
    fn from(text: String) -> Self {
        Self(text)
    }
}

impl From<&str> for PageText {
    fn from(text: &str) -> Self {
        Self(text.to_owned())
    }
}

impl fmt::Write for PageText {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.0.write_str(text)
    }
}

impl fmt::Debug for PageText {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "PageText({} bytes)", self.0.len())
    }
}
