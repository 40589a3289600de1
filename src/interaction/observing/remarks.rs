//! What a result must say beyond its changes: a value kept in another form, a choice completed, a check not made.

use crate::interaction::Element;

const MAX_LINES: usize = 12;

#[derive(Default)]
pub(crate) struct Remarks {
    lines: Vec<String>,
    /// Some input could not be read back.
    pub is_unverified: bool,
}

impl Remarks {
    pub(in crate::interaction) fn add(&mut self, line: String) {
        self.lines.push(line);
    }

    pub(in crate::interaction) fn unverified(&mut self, field: &Element, why: &str) {
        self.is_unverified = true;
        self.add(format!("{} could not be read back: {why}", field.handle()));
    }

    pub(in crate::interaction) fn lines(&self) -> impl Iterator<Item = String> {
        let more = self.lines.len().checked_sub(MAX_LINES).filter(|more| *more > 0);
        self.lines.iter().take(MAX_LINES).cloned().chain(more.map(|more| format!("and {more} more such")))
    }
}
