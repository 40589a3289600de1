//! What a write would change, in the page's words where they can be found, short and masked.

use std::collections::HashMap;

use serde_json::Value;

use super::changes::{Change, changes, id_of, instant};
use super::write::{Channel, Write};
use crate::model::text::{clip, disturbs_a_line, prefix};
use crate::policy::classify::{leaf, secret_in};
use crate::policy::names::{holds_any, listed, words};
use crate::policy::{MASK, Vault, is_credential_name};

const MOST_LINES: usize = 200;
const LONGEST_NAME: usize = 40;
const LONGEST_VALUE: usize = 120;
const LONGEST_ENTERED: usize = 2000;
/// In bytes, on each side of an edited passage.
const CONTEXT: usize = 15;
const NAME_KEYS: [&str; 9] =
    ["title", "name", "subject", "number", "label", "displayName", "fullName", "email", "description"];

/// A value that the agent gave a field. Never a secret.
#[derive(Debug, Clone)]
pub struct Entered {
    pub label: String,
    pub value: String,
    /// What the field held before the agent first wrote to it.
    pub was: String,
    /// A request has an option's id, and not its text.
    pub is_choice: bool,
}

impl Entered {
    /// Of a long text that was edited, only the passage that differs is kept.
    pub fn new(label: String, value: &str, was: &str, is_choice: bool) -> Self {
        let (was, value) = differing(was, value);
        Self {
            label,
            value: prefix(value, LONGEST_ENTERED).into(),
            was: prefix(was, LONGEST_ENTERED).into(),
            is_choice,
        }
    }

    pub fn line(&self) -> String {
        let was = Some(&self.was).filter(|was| !was.is_empty() && **was != self.value);
        let was = was.map(|was| format!(" (was {})", one_line(was, LONGEST_VALUE))).unwrap_or_default();
        format!("{} = {}{was}", self.label, self.value.replace('\n', " "))
    }
}

/// Two long texts without the start and the end that they share, but for a few words.
fn differing<'a>(was: &'a str, now: &'a str) -> (&'a str, &'a str) {
    if was == now || was.len().min(now.len()) <= LONGEST_VALUE {
        return (was, now);
    }
    let start = was.bytes().zip(now.bytes()).take_while(|(a, b)| a == b).count();
    let end = was.bytes().skip(start).rev().zip(now.bytes().skip(start).rev()).take_while(|(a, b)| a == b).count();
    // Cuts fall on white space, so that none halves a secret before it is masked.
    let passage = |text: &'a str| {
        let (from, to) = (
            text.floor_char_boundary(start.saturating_sub(CONTEXT)),
            text.ceil_char_boundary(text.len() - end + CONTEXT),
        );
        let to = text[to..].find(char::is_whitespace).map_or(text.len(), |more| to + more);
        text[text[..from].rfind(char::is_whitespace).unwrap_or(0)..to].trim()
    };
    (passage(was), passage(now))
}

/// A line for each value. With an `earlier` state, only for those that differ from it.
pub fn summary(write: &Write, earlier: Option<&Write>, entered: &[Entered], vault: &Vault) -> Vec<String> {
    let mut records = Records::new();
    earlier.into_iter().chain([write]).for_each(|write| index("", &write.content, &mut records));
    let words = Words { write, entered, vault, records };
    let mut found = earlier.map(|earlier| changes(&earlier.content, &write.content)).unwrap_or_default();
    found.retain(|change| !change.is_running());
    if found.iter().any(|change| !is_bookkeeping(change.key)) {
        found.retain(|change| !is_bookkeeping(change.key));
    }
    if found.is_empty() {
        return words.whole();
    }
    let mut lines: Vec<String> = found.iter().take(MOST_LINES).map(|change| words.change(change)).collect();
    lines.sort_by_key(|line| (!line.contains("removed "), !entered.iter().any(|it| line.contains(&it.value))));
    lines
}

/// Whether a line of a prompt names who gets something, or how much.
pub fn is_weighty(line: &str) -> bool {
    const NAMES: &str =
        "to cc bcc recipient recipients payee beneficiary email iban amount total price sum quantity qty";
    line.split_once(" = ").is_some_and(|(name, _)| {
        let words = words(leaf(name));
        words.len() <= 3 && [words.first(), words.last()].into_iter().flatten().any(|word| listed(NAMES, word))
    })
}

fn is_bookkeeping(key: &str) -> bool {
    let words = words(leaf(key));
    key.starts_with("_next")
        || words.len() > 1 && words[0] == "next"
        || words.last().is_some_and(|last| listed("at timestamp version session nonce token url referer nocache", last))
}

/// By id: the list that has such a record, and the record's name.
type Records<'a> = HashMap<String, Vec<(&'a str, &'a str)>>;

fn index<'a>(key: &'a str, value: &'a Value, records: &mut Records<'a>) {
    match value {
        Value::Array(items) => items.iter().for_each(|item| index(key, item, records)),
        Value::Object(fields) => {
            if let Some((id, name)) = id_of(value).zip(name_of(value)) {
                records.entry(id).or_default().push((key, name));
            }
            fields.iter().for_each(|(name, field)| index(name, field, records));
        }
        _ => {}
    }
}

fn name_of(record: &Value) -> Option<&str> {
    NAME_KEYS.iter().find_map(|key| record.get(key)?.as_str().filter(|name| !name.is_empty()))
}

struct Words<'a> {
    write: &'a Write,
    entered: &'a [Entered],
    vault: &'a Vault,
    records: Records<'a>,
}

impl Words<'_> {
    /// What was entered comes first, under its field's label.
    fn whole(&self) -> Vec<String> {
        let fields = &self.write.fields;
        let is_readable = self.write.channel != Channel::Unseen && !fields.iter().any(|(_, value)| is_binary(value));
        let holds = |value: &str, it: &Entered| value == it.value || it.value.len() > 3 && value.contains(&it.value);
        let is_sent = |it: &&Entered| !is_readable || it.is_choice || fields.iter().any(|(_, value)| holds(value, it));
        let entered: Vec<&Entered> = self.entered.iter().filter(is_sent).collect();
        let is_news = |(key, value): &&(String, String)| {
            !value.is_empty()
                && !is_binary(value)
                && !((is_bookkeeping(key) || key == "_") && instant(&value.as_str().into()).is_some())
                && !holds_any("csrf xsrf token nonce viewstate", &key.to_lowercase())
                && !entered.iter().any(|it| it.value == *value && value.len() > 3)
        };
        let mut named: Vec<(&str, Vec<String>)> = Vec::new();
        for (key, value) in fields.iter().filter(is_news).take(MOST_LINES) {
            match named.last_mut() {
                Some((last, values)) if last == key => values.push(self.text(key, value)),
                _ => named.push((key, vec![self.text(key, value)])),
            }
        }
        named.sort_by_key(|(key, _)| is_bookkeeping(key));
        named.dedup();
        let line = |(key, values): (&str, Vec<String>)| match last_names(&self.vault.redact(key)) {
            name if name.is_empty() => values.join(", "),
            name => format!("{name} = {}", values.join(", ")),
        };
        entered.into_iter().map(Entered::line).chain(named.into_iter().map(line)).collect()
    }

    fn change(&self, Change { key, within, was, now }: &Change) -> String {
        let records = within.iter().skip(usize::from(within.len() > 1)).rev();
        let owner = records.clone().find_map(|(_, record)| {
            let (name, number) = (name_of(record)?, record.get("number").and_then(Value::as_str));
            Some(number.filter(|number| *number != name).map_or(name.to_owned(), |number| format!("{number} {name}")))
        });
        let owner = owner.or_else(|| records.map(|(key, _)| plain(key)).find(|key| !key.is_empty()));
        let owner = owner.map(|name| format!("{}: ", self.text("", &name))).unwrap_or_default();
        match (was, now) {
            (Some(gone), None) => format!("{owner}removed from {}: {}", plain(key), self.value(key, gone)),
            (None, Some(Value::Object(fields))) => {
                let is_told = |(key, value): &(&String, &Value)| {
                    !is_bookkeeping(key)
                        && *key != "id"
                        && !["", "false", "0", "(none)"].contains(&&*self.value(key, value))
                };
                let mut told: Vec<_> = fields.iter().filter(is_told).collect();
                told.sort_by_key(|(key, value)| (!NAME_KEYS.contains(&key.as_str()), self.label(value).is_none()));
                let told: Vec<_> =
                    told.iter().map(|(key, value)| format!("{} {}", plain(key), self.value(key, value))).collect();
                format!("{owner}added to {}: {}", plain(key), told.join("; "))
            }
            (Some(Value::String(was)), Some(whole @ Value::String(now))) => {
                let (label, (was, now)) =
                    (self.label(whole).map_or_else(|| plain(key), str::to_owned), differing(was, now));
                format!("{owner}{label} = {} (was {})", self.value(key, &now.into()), self.value(key, &was.into()))
            }
            (was, now) => {
                let label = now.and_then(|now| self.label(now)).map_or_else(|| plain(key), str::to_owned);
                let was = was.map(|was| format!(" (was {})", self.value(key, was))).unwrap_or_default();
                format!("{owner}{label} = {}{was}", now.map(|now| self.value(key, now)).unwrap_or_default())
            }
        }
    }

    /// Of the field in which this was entered.
    fn label(&self, value: &Value) -> Option<&str> {
        let entered = self.entered.iter().rfind(|it| value.as_str() == Some(&it.value) && !it.label.is_empty());
        entered.map(|it| it.label.as_str())
    }

    fn value(&self, key: &str, value: &Value) -> String {
        match value {
            Value::Null => "(none)".into(),
            Value::Array(items) if items.is_empty() => "(none)".into(),
            Value::String(text) if text.is_empty() => "(none)".into(),
            Value::Array(items) => one_line(
                &items.iter().take(20).map(|it| self.value(key, it)).collect::<Vec<_>>().join(", "),
                LONGEST_VALUE,
            ),
            Value::Object(fields) => name_of(value).map(|name| self.text("", name)).unwrap_or_else(|| {
                let fields: Vec<_> = fields
                    .iter()
                    .filter(|(key, _)| *key != "id" && !is_bookkeeping(key))
                    .take(8)
                    .map(|(key, it)| format!("{} {}", plain(key), self.value(key, it)))
                    .collect();
                one_line(&fields.join(", "), LONGEST_VALUE)
            }),
            Value::String(text) => self.text(key, text),
            other => self.text(key, &other.to_string()),
        }
    }

    /// Values are masked before they are cut, so that no part of a secret shows.
    fn text(&self, key: &str, value: &str) -> String {
        let (passwords, cards) = &self.write.secrets;
        let is_flag = value.len() < 3 && value.parse::<u8>().is_ok() || listed("true false", value);
        if secret_in(passwords, cards, key, value, true).is_some() || is_credential_name(leaf(key)) && !is_flag {
            return MASK.to_owned();
        }
        one_line(&self.vault.redact(self.record_named(key, value).unwrap_or(value)), LONGEST_VALUE)
    }

    /// The name of the record that `labelId` or the like refers to.
    fn record_named(&self, key: &str, id: &str) -> Option<&str> {
        let mut subject = words(leaf(key));
        let is_reference = subject.pop_if(|last| listed("id ids", last)).is_some();
        let (subject, candidates) = (subject.last()?, self.records.get(id)?);
        let is_person = listed("assignee assignees author owner by reviewer member", subject);
        let fits = |list: &str| {
            let list = list.to_lowercase();
            list.contains(subject.trim_end_matches(['s', 'y'])) || is_person && holds_any("user member people", &list)
        };
        // Many lists have a record 1, so a number says nothing of its list.
        let is_unique = id.parse::<u64>().is_err() && is_reference;
        candidates
            .iter()
            .rfind(|(list, _)| fits(list))
            .or(candidates.last().filter(|_| is_unique))
            .map(|(_, name)| *name)
    }
}

/// `milestoneId` is "milestone".
fn plain(key: &str) -> String {
    let mut words = words(leaf(key));
    if words.len() > 1 {
        words.pop_if(|last| listed("id ids", last));
    }
    words.join(" ")
}

fn is_binary(value: &str) -> bool {
    value.contains(['\0', '\u{fffd}'])
}

/// The end of a long path is the part that tells. It starts at a whole name, if one fits.
fn last_names(key: &str) -> String {
    let Some(extra) = key.chars().count().checked_sub(LONGEST_NAME + 1) else { return one_line(key, LONGEST_NAME + 1) };
    let tail: String = key.chars().skip(extra + 2).collect();
    format!("…{}", one_line(tail.split_once('.').map_or(&*tail, |(_, whole)| whole), LONGEST_NAME))
}

fn one_line(text: &str, longest: usize) -> String {
    clip(text, longest).replace(disturbs_a_line, " ")
}
