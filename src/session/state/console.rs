//! What pages logged and threw, with repeats folded into one line.

use std::collections::{HashMap, VecDeque};

use crate::browser::{Event, PageId};
use crate::model::text::clip;

/// For each severity, so that chatter cannot push out an error.
const MAX_LINES: usize = 2500;
const MAX_CHARS: usize = 4000;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Severity {
    Debug,
    Info,
    Warning,
    Error,
    Uncaught,
}

#[derive(Debug, Clone)]
pub struct Line {
    pub severity: Severity,
    pub text: String,
    /// The script and line that logged it, or the stack of what was thrown.
    pub source: String,
    pub count: u64,
    /// It came before the page's latest navigation.
    pub is_earlier: bool,
    /// Rises with each message of the page.
    pub order: u64,
}

#[derive(Default)]
pub struct Console(HashMap<PageId, Log>);

#[derive(Default)]
struct Log {
    lines: HashMap<Severity, VecDeque<Line>>,
    seen: u64,
    dropped: u64,
}

impl Console {
    pub(in crate::session) fn note(&mut self, event: &Event) {
        match event {
            Event::Console(message) => {
                let severity = match message.level.as_str() {
                    "error" | "assert" => Severity::Error,
                    "warning" | "warn" => Severity::Warning,
                    "debug" | "trace" | "verbose" => Severity::Debug,
                    _ => Severity::Info,
                };
                let source = if message.url.is_empty() {
                    String::new()
                } else {
                    format!("{}:{}", message.url, message.line + 1)
                };
                if let Some(page) = message.page {
                    self.0.entry(page).or_default().add(severity, &message.text, &source);
                }
            }
            Event::PageError(error) => {
                let text = if error.name.is_empty() {
                    error.message.clone()
                } else {
                    format!("{}: {}", error.name, error.message)
                };
                self.0.entry(error.page).or_default().add(Severity::Uncaught, &text, &error.stack);
            }
            Event::Navigated { page, main_frame: true, new_document: true, .. } => {
                let lines = self.0.get_mut(page).into_iter().flat_map(|log| log.lines.values_mut().flatten());
                lines.for_each(|line| line.is_earlier = true);
            }
            Event::PageClosed(page) => drop(self.0.remove(page)),
            _ => {}
        }
    }

    /// A page's lines, the most recent first, and how many no longer fit.
    pub fn of(&self, page: PageId) -> (Vec<Line>, u64) {
        let Some(log) = self.0.get(&page) else { return (Vec::new(), 0) };
        let mut lines: Vec<Line> = log.lines.values().flatten().cloned().collect();
        lines.sort_by_key(|line| std::cmp::Reverse(line.order));
        (lines, log.dropped)
    }
}

impl Log {
    fn add(&mut self, severity: Severity, text: &str, source: &str) {
        let (text, source) = (clip(text, MAX_CHARS).into_owned(), clip(source, MAX_CHARS).into_owned());
        let lines = self.lines.entry(severity).or_default();
        // The browser's own message for a failed load is the same for every address.
        let tells_apart = severity == Severity::Uncaught || text.starts_with("Failed to load");
        let same = lines.iter().rposition(|line| line.text == text && (!tells_apart || line.source == source));
        let count = same.and_then(|at| lines.remove(at)).map_or(1, |line| line.count + 1);
        self.seen += 1;
        lines.push_back(Line { severity, text, source, count, is_earlier: false, order: self.seen });
        if lines.len() > MAX_LINES {
            self.dropped += lines.pop_front().map_or(0, |line| line.count);
        }
    }
}
