//! One page of a long listing, within the token budget, with the call that reads on.

use serde_json::Value;

use crate::model::text::{clip, counted};
use crate::render::meter;
use crate::tools::prelude::*;

/// What a listing's header and footer add to a read's envelope.
const LISTING_OVERHEAD: usize = 70;

pub struct Listing {
    /// What is listed: "row".
    pub noun: &'static str,
    pub total: usize,
    pub start: Option<usize>,
    pub limit: Option<usize>,
    pub budget_tokens: Option<usize>,
}

pub struct Window {
    lines: Vec<String>,
    start: usize,
    total: usize,
    noun: &'static str,
    /// One entry alone was over the budget.
    is_cut: bool,
}

impl Listing {
    /// In the default budget.
    pub(crate) fn new(noun: &'static str, total: usize, start: Option<usize>, limit: Option<usize>) -> Self {
        Self { noun, total, start, limit, budget_tokens: None }
    }

    /// The tokens that entries may take.
    pub(crate) fn room(&self, call: &Call) -> Result<usize> {
        Ok(call.room(self.budget_tokens)?.saturating_sub(LISTING_OVERHEAD))
    }

    /// Entries as lines of text. Only those that are shown, and one more, are made.
    pub(crate) fn lines(self, call: &Call, entry: impl Fn(usize) -> String) -> Result<Window> {
        let room = self.room(call)?;
        self.fill(
            call,
            room,
            |index| call.vault().redact(&entry(index)).into_owned(),
            |line| meter::shorten(line, room),
        )
    }

    /// Entries as JSON, after `reserved` tokens for what stands around them.
    pub(crate) fn values(self, call: &Call, reserved: usize, entry: impl Fn(usize) -> Value) -> Result<Window> {
        let room = self.room(call)?.saturating_sub(reserved);
        let line = |index| {
            let mut value = entry(index);
            call.vault().redact_json(&mut value);
            value.to_string()
        };
        self.fill(call, room, line, |line| shrunk(serde_json::from_str(line).unwrap_or_default(), room).to_string())
    }

    fn fill(
        self,
        call: &Call,
        room: usize,
        entry: impl Fn(usize) -> String,
        cut: impl Fn(&str) -> String,
    ) -> Result<Window> {
        let Self { noun, total, .. } = self;
        let start = self.start.unwrap_or(0);
        if self.limit == Some(0) {
            return Err(Error::bad_params(format!("The number of {noun}s to return is at least 1.")));
        }
        if start > 0 && start >= total {
            let message =
                format!("The start is past the end: it counts from 0, and there are {}.", counted(total, noun));
            let key = if call.arguments.get("start_row").is_some() { "start_row" } else { "start_index" };
            return Err(Error::new(Code::RangeOutOfBounds, message).hint(format!("{}{key}=0)", same_call(call, key))));
        }
        let mut lines = Vec::new();
        let made = (start..total).take(self.limit.unwrap_or(total)).map(entry).inspect(|line| lines.push(line.clone()));
        let fitting = meter::lines_within(made, room);
        let is_cut = fitting == 0 && !lines.is_empty();
        lines.truncate(fitting.max(1));
        if is_cut {
            lines[0] = cut(&lines[0]);
        }
        Ok(Window { lines, start, total, noun, is_cut })
    }
}

impl Window {
    pub fn returned(&self) -> usize {
        self.lines.len()
    }

    pub fn text(&self) -> String {
        self.lines.join("\n")
    }

    /// For a window that lists the newest first, but reads better in the order of time.
    pub fn reversed(mut self) -> Self {
        self.lines.reverse();
        self
    }

    pub fn array(&self) -> String {
        format!("[{}]", self.lines.join(",\n"))
    }

    /// The counts and the way on. `call_opening` is the next call up to its `start` argument.
    pub fn reply(&self, call_opening: &str, start: &str) -> Reply {
        let next = Some(self.start + self.lines.len()).filter(|next| *next < self.total);
        let rest = next.map(|next| {
            let left = self.total - next;
            let each = meter::count(&self.text()) / self.lines.len().max(1);
            format!("{} ~{}t; {call_opening}{start}={next}) reads on", counted(left, self.noun), left * each.max(1))
        });
        let cut = self.is_cut.then(|| format!("the rest of this {}, which alone is over the budget", self.noun));
        let notes: Vec<String> = cut.into_iter().chain(rest).collect();
        Reply::new()
            .with(&format!("total_{}s", self.noun), self.total)
            .with("returned", self.lines.len())
            .with(&format!("next_{start}"), next)
            .footer(if notes.is_empty() { String::new() } else { format!("not read: {}", notes.join("; ")) })
    }
}

/// The arguments that a call was given, except `left_out`, as the opening of the call that follows it.
pub fn same_call(call: &Call, left_out: &str) -> String {
    let given = call.arguments.as_object().into_iter().flatten().filter(|(name, _)| *name != left_out);
    format!("{}({}", call.name(), given.map(|(name, value)| format!("{name}={value}, ")).collect::<String>())
}

/// Still JSON: long strings and then long arrays are cut, each marked with an ellipsis, until the value fits.
pub fn shrunk(mut value: Value, room: usize) -> Value {
    fn cut(value: &mut Value, most: usize) {
        match value {
            Value::String(text) => *text = clip(text, most).into_owned(),
            Value::Array(items) => {
                if items.len() > most {
                    items.truncate(most);
                    items.push("…".into());
                }
                items.iter_mut().for_each(|item| cut(item, most));
            }
            Value::Object(fields) => fields.values_mut().for_each(|field| cut(field, most)),
            _ => {}
        }
    }
    let mut most = room.saturating_mul(5);
    while most > 3 && !meter::fits(&value.to_string(), room) {
        most = most * 2 / 3;
        cut(&mut value, most);
    }
    value
}

/// A reply whose body is one JSON value, redacted and within the default budget.
pub fn json_reply(call: &Call, mut value: Value) -> Result<Reply> {
    call.vault().redact_json(&mut value);
    let room = call.room(None)?.saturating_sub(LISTING_OVERHEAD / 2);
    let is_whole = meter::fits(&value.to_string(), room);
    let footer = if is_whole { "" } else { "long values and lists were cut at … to fit the token budget" };
    Ok(Reply::new().line(shrunk(value, room).to_string()).footer(footer))
}
