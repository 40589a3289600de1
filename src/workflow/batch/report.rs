//! A batch's result: a line for each step, and then what the steps changed, all told.

use std::sync::{Arc, LazyLock};
use std::time::Duration;

use regex::{Captures, Regex};
use serde_json::Value;

use crate::interaction::{ActionOutcome, PageChange, Showing};
use crate::pipeline::{PageCall, Reply};
use crate::render::meter;
use crate::session::{Reading, Tab};
use crate::workflow::steps::StepOutcome;

const LEFT_PAGE_BUDGET: usize = 250;
/// A page that hangs must not hold back the report of the steps that ran.
const LAST_READ_TIMEOUT: Duration = Duration::from_secs(10);

pub(super) struct Report {
    reply: Reply,
    unshown: Option<Unshown>,
}

/// A page with changes that no step has shown.
struct Unshown {
    tab: Arc<Tab>,
    before: Arc<Reading>,
    /// A step went to it, and it has not been read.
    is_new: bool,
}

impl Report {
    pub fn new(steps: usize) -> Self {
        Self { reply: Reply::new().with("steps", steps), unshown: None }
    }

    pub fn step(mut self, call: &PageCall, title: &str, mut step: StepOutcome, reads_page: bool) -> Self {
        let tab = call.current().tab();
        if let Some(left) = self.unshown.take_if(|earlier| !Arc::ptr_eq(&earlier.tab, &tab)) {
            self.reply = self.reply.line(left.changes());
        }
        self.reply.images.append(&mut step.images);
        let brief = step.action.as_ref().filter(|outcome| outcome.view.is_none());
        self.unshown = match brief {
            Some(ActionOutcome { change: PageChange::Navigated(page), .. }) => {
                Some(Unshown { tab, before: page.clone(), is_new: true })
            }
            Some(outcome) => {
                self.unshown.or(outcome.before.clone().map(|before| Unshown { tab, before, is_new: false }))
            }
            None => self.unshown.filter(|_| !reads_page && step.action.is_none()),
        };
        let body = step.text;
        let is_only_outcome = brief.is_some_and(|outcome| call.vault().reveal(&outcome.describe()) == body);
        // The end tells the changes. That a step changed nothing is news.
        step.header.retain(|key, value| key != "changes" || brief.is_none() || *value == 0);
        let header = if step.header.is_empty() { String::new() } else { format!(" {}", Value::from(step.header)) };
        let reply = match is_only_outcome {
            true => self.reply.line(format!("{title}{header} {}", body.replace('\n', "; ")).trim_end()),
            false => self.reply.line(format!("{title}{header}")).line(body),
        };
        Self { reply: reply.line(step.footer), ..self }
    }

    /// A step may fail part of the way.
    pub fn note_failure(&mut self, tab: Arc<Tab>, before: Option<Arc<Reading>>) {
        self.unshown = self.unshown.take().or(before.map(|before| Unshown { tab, before, is_new: false }));
    }

    pub async fn end(self, call: &PageCall, showing: Showing) -> Reply {
        let call = call.current();
        let can_be_read = |it: &Unshown| Arc::ptr_eq(&it.tab, &call.tab()) && it.tab.open_dialog().is_none();
        let Some(Unshown { before, is_new, .. }) = self.unshown.filter(can_be_read) else { return self.reply };
        let Ok(Ok(after)) = tokio::time::timeout(LAST_READ_TIMEOUT, call.read()).await else { return self.reply };
        let steps = call.vault().reveal(&self.reply.body);
        let (before, showing) = match showing {
            Showing::Page(room) => {
                ((!is_new).then_some(before), Showing::Page(room.saturating_sub(meter::count(&steps))))
            }
            other => (Some(before), other),
        };
        let ended = Reply::from(ActionOutcome::between(call.actor(), before, after, showing));
        let body = call.vault().reveal(&ended.body);
        let is_told = |line: &&str| line.starts_with("url ") && steps.contains(line);
        let news: Vec<&str> = body.lines().skip_while(is_told).collect();
        let (mut reply, news) = (self.reply, news.join("\n"));
        reply.body = without_messages_in(&steps, &news).into();
        let mut reply = reply.with("navigated", is_new).line(news).footer(ended.footer);
        reply.header.extend(ended.header);
        reply
    }
}

/// A step's line keeps only those of its messages that the end does not show.
fn without_messages_in(steps: &str, end: &str) -> String {
    static MESSAGE: LazyLock<Regex> = LazyLock::new(|| Regex::new(" message: (.+?)(?m:;|$)").expect("a valid pattern"));
    let kept = |found: &Captures| if end.contains(&found[1]) { String::new() } else { found[0].to_owned() };
    let line = |line| if str::starts_with(line, "step ") { MESSAGE.replace_all(line, kept) } else { line.into() };
    steps.lines().map(line).collect::<Vec<_>>().join("\n")
}

impl Unshown {
    /// For a page that later steps left.
    fn changes(&self) -> String {
        let now = self.tab.latest_reading().filter(|now| now.snapshot.document == self.before.snapshot.document);
        now.map(|now| now.changes_since(&self.before, LEFT_PAGE_BUDGET).body).unwrap_or_default()
    }
}
