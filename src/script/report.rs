//! A script's result: its value, its log, the writes that it sent, and what the whole run changed.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use crate::error::{Error, Reason, Result};
use crate::interaction::{ActionOutcome, PageChange, Showing};
use crate::model::Flags;
use crate::model::text::{clip, counted, shape};
use crate::pipeline::{Image, PageCall, Reply};
use crate::render::meter;
use crate::session::{LedgerEntry, Reading};
use crate::workflow::steps::StepOutcome;

const MAX_LOG_BYTES: usize = 200_000;
const MAX_WRITES: usize = 6;
const MAX_NOTES: usize = 6;
const MAX_LAST_STEPS: usize = 4;
const MAX_IMAGES: usize = 3;
/// A refusal has little room, and its cause comes first.
const FAILURE_LOG_TOKENS: usize = 250;
/// A script that returns a value has read what it wanted, and one that failed has little room.
const CHANGES_BESIDE_VALUE: usize = 350;
const CHANGES_AFTER_FAILURE: usize = 650;
const NEW_PAGE: usize = 1300;
/// For the header's keys and the footer.
const OVERHEAD: usize = 70;
/// A page that hangs must not hold back the report of the steps that ran.
const READ_TIMEOUT: Duration = Duration::from_secs(10);

#[derive(Default)]
pub(super) struct Report {
    before: Option<Arc<Reading>>,
    shows_page: bool,
    may_have_changed: bool,
    steps: usize,
    last_steps: VecDeque<String>,
    /// What steps said that the page's last state may not show: a message on the way, a download, an error.
    notes: VecDeque<String>,
    is_unverified: bool,
    log: String,
    images: VecDeque<Image>,
}

impl Report {
    pub async fn begin(call: &PageCall, shows_page: bool) -> Self {
        Self { before: read(call).await, shows_page, ..Self::default() }
    }

    pub fn log(&mut self, text: &str) {
        if self.log.len() < MAX_LOG_BYTES {
            self.log.extend([text, "\n"]);
        }
    }

    pub fn expect_changes(&mut self) {
        self.may_have_changed = true;
    }

    pub fn step(&mut self, call: &PageCall, tool: &str, step: &mut StepOutcome) {
        self.steps += 1;
        call.progress(format!("Step {}", self.steps), self.steps as f64, None);
        step.images.drain(..).for_each(|image| keep_last(&mut self.images, image, MAX_IMAGES));
        let Some(action) = &step.action else { return };
        self.is_unverified |= action.remarks.is_unverified;
        let line = |opening: &str| step.text.lines().find_map(|line| line.strip_prefix(opening));
        let target = line("on ").or(line("url ")).unwrap_or_default();
        keep_last(&mut self.last_steps, format!("{tool} {}", clip(target, 120)), MAX_LAST_STEPS);
        let is_note = |line: &&str| !["on ", "url ", "# ", "sent "].iter().any(|opening| line.starts_with(opening));
        for note in step.text.lines().filter(|_| action.view.is_none()).filter(is_note) {
            self.notes.retain(|earlier| shape(earlier) != shape(note));
            keep_last(&mut self.notes, clip(note, 300).into_owned(), MAX_NOTES);
        }
    }

    pub async fn returned(self, call: &PageCall, value: Option<String>) -> Result<Reply> {
        let value = value.map(|value| format!("returned{}{value}", if value.contains('\n') { "\n" } else { " " }));
        self.finish(call, value.unwrap_or_default(), "").await
    }

    pub async fn paused(self, call: &PageCall, line: Option<u32>) -> Result<Reply> {
        let way_on = format!(
            "the script is paused{} to answer in time: resume() goes on, and any other action ends it",
            at(line)
        );
        Ok(self.finish(call, String::new(), &way_on).await?.with("paused", true))
    }

    pub async fn failed(self, call: &PageCall, mut error: Error, line: Option<u32>) -> Error {
        let stopped = if error.is(Reason::Unanswered) { "waits" } else { "stopped" };
        let after =
            if self.steps == 0 { "before any step".into() } else { format!("after {}", counted(self.steps, "step")) };
        error.message = format!("The script {stopped}{}, {after}: {}", at(line), error.message);
        error.retryable &= self.steps == 0 || error.is(Reason::Unanswered);
        let cause = String::from(error.page_text.take().unwrap_or_default());
        let (_, mut writes) = writes(call);
        writes.retain(|line| !cause.contains(line));
        let done = Vec::from(self.last_steps.clone()).join("; ");
        let done = if done.is_empty() { done } else { format!("last done: {done}") };
        let log = self.log_within(call, FAILURE_LOG_TOKENS);
        let changes = call.vault().reveal(&self.changes(call, Some(CHANGES_AFTER_FAILURE), true).await.body);
        let parts = [cause, done, writes.join("\n"), self.notes_beside(&changes), log, changes];
        error.page_text(parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n"))
    }

    /// The writes are never what is cut, and the value has at least half of the room.
    async fn finish(self, call: &PageCall, value: String, way_on: &str) -> Result<Reply> {
        let budget = call.arguments["budget_tokens"].as_u64().map(|tokens| tokens as usize);
        let (sent, writes) = writes(call);
        let (writes, value) = (writes.join("\n"), call.vault().redact(&value));
        let room = call.room(budget)?.saturating_sub(OVERHEAD + meter::count(&writes));
        let wanted = meter::count(meter::take(&format!("{value}{}", self.log), room / 2));
        let left = room.saturating_sub(wanted);
        let most = if self.shows_page { Some(left) } else { (wanted > 0).then(|| left.min(CHANGES_BESIDE_VALUE)) };
        // One that only went somewhere did so to look.
        let looks = wanted == 0 && sent == 0 && way_on.is_empty();
        let ended = self.changes(call, most, self.shows_page || looks).await;
        let changes = call.vault().reveal(&ended.body);
        let rest = format!("{}\n{changes}", self.notes_beside(&changes));
        let room = room.saturating_sub(meter::count(&rest)).max(wanted);
        let shown = meter::shorten(&value, room);
        let log = self.log_within(call, room.saturating_sub(meter::count(&shown)));
        let cut = if shown == value { "" } else { "the value was cut at …: return less, or raise budget_tokens" };
        let footer: Vec<&str> = [way_on, cut, &ended.footer].into_iter().filter(|part| !part.is_empty()).collect();
        let mut reply = Reply::new()
            .with("steps", self.steps)
            .with("writes", Some(sent).filter(|count| *count > 0))
            .with("unverified", self.is_unverified)
            .line(shown)
            .line(log)
            .line(writes)
            .line(rest.trim())
            .footer(footer.join("; "));
        reply.header.extend(ended.header);
        reply.images = self.images.into();
        Ok(reply)
    }

    /// Within `room`, or else as an action shows them. Of a new page that is only its address, unless `views_new_page`.
    async fn changes(&self, call: &PageCall, room: Option<usize>, views_new_page: bool) -> Reply {
        let call = call.current();
        if let Some(dialog) = call.tab().open_dialog() {
            let change = PageChange::Dialog(dialog);
            return ActionOutcome { change, ..ActionOutcome::default() }.into();
        }
        if !self.may_have_changed && !self.shows_page {
            return Reply::new();
        }
        let Some(after) = read(&call).await else { return Reply::new() };
        let is_new = self.before.as_ref().is_none_or(|before| before.snapshot.document != after.snapshot.document);
        // One that ends at a dialog has more to do there.
        let views_new_page = views_new_page || after.snapshot.nodes.iter().any(|node| node.has(Flags::MODAL));
        let room = room.or((views_new_page && is_new).then(|| NEW_PAGE.min(call.settings().budget_tokens / 2)));
        let showing = room.filter(|_| views_new_page || !is_new).map_or(Showing::Changes, Showing::Page);
        let before = self.before.clone().filter(|_| !self.shows_page);
        let mut reply = Reply::from(ActionOutcome::between(call.actor(), before, after, showing));
        reply.header.retain(|key, _| key != "navigated" || is_new);
        reply
    }

    fn notes_beside(&self, changes: &str) -> String {
        let is_news = |note: &&str| !changes.contains(note.trim_start_matches("message: "));
        self.notes.iter().map(String::as_str).filter(is_news).collect::<Vec<_>>().join("\n")
    }

    fn log_within(&self, call: &PageCall, room: usize) -> String {
        let log = call.vault().redact(self.log.trim_end());
        let opening = if log.contains('\n') { "logged\n" } else { "logged " };
        if log.is_empty() { String::new() } else { format!("{opening}{}", meter::shorten(&log, room.max(20))) }
    }
}

async fn read(call: &PageCall) -> Option<Arc<Reading>> {
    tokio::time::timeout(READ_TIMEOUT, call.read()).await.ok()?.ok()
}

fn at(line: Option<u32>) -> String {
    line.map(|line| format!(" at line {line}")).unwrap_or_default()
}

fn keep_last<T>(items: &mut VecDeque<T>, item: T, most: usize) {
    items.push_back(item);
    if items.len() > most {
        items.pop_front();
    }
}

/// How many writes the call's steps sent, and the lines that tell of them. Late ones are the tab's notices.
fn writes(call: &PageCall) -> (usize, Vec<String>) {
    let steps = call.client().trail.steps();
    let own = steps.iter().filter(|step| step.cause.call == call.cause.call);
    let mut sent: Vec<Arc<LedgerEntry>> = own.flat_map(|step| step.cause.progress().entries.clone()).collect();
    sent.retain(|entry| entry.was_sent());
    let total = sent.len();
    sent.retain(|entry| !entry.record.late);
    let (mut requests, messages): (Vec<_>, Vec<_>) = sent.into_iter().partition(|entry| entry.request.is_some());
    let went_well = |entry: &Arc<LedgerEntry>| entry.answer.get().is_some_and(|answer| answer.starts_with(['2', '3']));
    // One that went wrong must not be among the "more".
    if requests.len() > MAX_WRITES {
        requests.sort_by_key(went_well);
    }
    let rest = requests.split_off(MAX_WRITES.min(requests.len()));
    let more = match rest.iter().filter(|entry| !went_well(entry)).count() {
        0 => format!("sent {} more, all answered 2xx or 3xx", rest.len()),
        failed => format!("sent {} more, {failed} of them not answered 2xx or 3xx", rest.len()),
    };
    let lines: Vec<String> = requests.iter().map(|entry| entry.line()).collect();
    let once = |run: &[String]| if run.len() > 1 { format!("{}, {} times", run[0], run.len()) } else { run[0].clone() };
    let lines = lines.chunk_by(String::eq).map(once).chain((!rest.is_empty()).then_some(more));
    (
        total,
        lines.chain((!messages.is_empty()).then(|| format!("sent {}", counted(messages.len(), "message")))).collect(),
    )
}
