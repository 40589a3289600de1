//! What pages logged and threw, with repeats folded into one line.

use std::collections::{HashMap, VecDeque};

use crate::browser::{Event, PageId};
use crate::model::text::clip;

/// For each severity, so that chatter cannot push out an error.
const MAX_LINES: usize = 2500;
const MAX_CHARS: usize = 4000;
const MAX_MOMENTS: usize = 32;

/// From when on a log is listed.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Since {
    Start,
    Navigation,
    /// The number of a read's token.
    Read(u32),
}

/// How many reads the session had given a token, and how many documents the page had shown.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
struct Moment {
    reads: u32,
    documents: u32,
}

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
    /// `count`, by when the repeats came.
    repeats: Vec<(Moment, u64)>,
}

#[derive(Default)]
pub struct Console(HashMap<PageId, Log>);

#[derive(Default)]
struct Log {
    lines: HashMap<Severity, VecDeque<Line>>,
    seen: u64,
    dropped: u64,
    documents: u32,
}

impl Console {
    pub(in crate::session) fn note(&mut self, event: &Event, reads: u32) {
        match event {
            Event::Console(message) => {
                let severity = match message.level.as_str() {
                    _ if message.is_error() => Severity::Error,
                    "warning" | "warn" => Severity::Warning,
                    "debug" | "trace" | "verbose" => Severity::Debug,
                    _ => Severity::Info,
                };
                if let Some(page) = message.page {
                    self.0.entry(page).or_default().add(severity, &message.text, &message.place(), reads);
                }
            }
            Event::PageError(error) => {
                self.0.entry(error.page).or_default().add(Severity::Uncaught, &error.text(), &error.stack, reads);
            }
            Event::Navigated { page, main_frame: true, new_document: true, .. } => {
                let Some(log) = self.0.get_mut(page) else { return };
                log.documents += 1;
                log.lines.values_mut().flatten().for_each(|line| line.is_earlier = true);
            }
            Event::PageClosed(page) => drop(self.0.remove(page)),
            _ => {}
        }
    }

    /// A page's lines, the most recent first, and how many no longer fit.
    /// A line that came before and since counts only its repeats since.
    pub(crate) fn since(&self, page: PageId, since: Since) -> (Vec<Line>, u64) {
        let Some(log) = self.0.get(&page) else { return (Vec::new(), 0) };
        let counts = |moment: &Moment| match since {
            Since::Start => true,
            Since::Navigation => moment.documents == log.documents,
            Since::Read(number) => moment.reads >= number,
        };
        let recounted = |line: &Line| {
            let count = line.repeats.iter().filter(|(moment, _)| counts(moment)).map(|(_, count)| count).sum();
            (count > 0).then(|| Line { count, ..line.clone() })
        };
        let mut lines: Vec<Line> = log.lines.values().flatten().filter_map(recounted).collect();
        lines.sort_by_key(|line| std::cmp::Reverse(line.order));
        (lines, log.dropped)
    }
}

impl Log {
    fn add(&mut self, severity: Severity, text: &str, source: &str, reads: u32) {
        let (text, source) = (clip(text, MAX_CHARS).into_owned(), clip(source, MAX_CHARS).into_owned());
        let lines = self.lines.entry(severity).or_default();
        // The browser's own message for a failed load is the same for every address.
        let tells_apart = severity == Severity::Uncaught || text.starts_with("Failed to load");
        let same = lines.iter().rposition(|line| line.text == text && (!tells_apart || line.source == source));
        let (count, mut repeats) =
            same.and_then(|at| lines.remove(at)).map_or((1, Vec::new()), |line| (line.count + 1, line.repeats));
        let now = Moment { reads, documents: self.documents };
        match repeats.last_mut() {
            Some((moment, count)) if *moment == now => *count += 1,
            _ => repeats.push((now, 1)),
        }
        if repeats.len() > MAX_MOMENTS {
            let (_, merged) = repeats.remove(1);
            repeats[0].1 += merged;
        }
        self.seen += 1;
        lines.push_back(Line { severity, text, source, count, is_earlier: false, order: self.seen, repeats });
        if lines.len() > MAX_LINES {
            self.dropped += lines.pop_front().map_or(0, |line| line.count);
        }
    }
}
