//! How one body differs from another, record by record.

use std::collections::HashMap;

use chrono::{DateTime, Timelike};
use serde_json::Value;

use crate::policy::classify::leaf;
use crate::policy::names::{listed, words};

const ID_KEYS: [&str; 4] = ["id", "_id", "uuid", "key"];
/// A page changes these from one request to the next, whatever else it sends.
const RUNNING_NAMES: &str =
    "nonce csrf xsrf token nocache reqid requestid timestamp ts seq sequence cursor since rand random";
/// Two readings of a page's clock are no further apart.
const CLOCK_SPAN_MS: i64 = 86_400_000;

pub(super) struct Change<'a> {
    pub key: &'a str,
    /// The objects around it, as they are now and with their own keys, outermost first.
    pub within: Vec<(&'a str, &'a Value)>,
    pub was: Option<&'a Value>,
    pub now: Option<&'a Value>,
}

impl Change<'_> {
    /// Whether it is a clock, a nonce or the like.
    pub fn is_running(&self) -> bool {
        let (Some(was), Some(now)) = (self.was, self.now) else { return false };
        let name = words(leaf(self.key));
        let is_named =
            self.key == "_" || name.last().into_iter().chain([&name.concat()]).any(|it| listed(RUNNING_NAMES, it));
        is_named && !now.is_object() && !now.is_array()
            || instant(was).zip(instant(now)).is_some_and(|(was, now)| (0..CLOCK_SPAN_MS).contains(&(now - was)))
    }

    pub fn is_identifier(&self) -> bool {
        words(leaf(self.key)).last().is_some_and(|last| listed("id ids uid uuid key", last))
    }

    /// Whether it could be a counter or a random value, and is no record's id nor a setting's value.
    pub fn may_be_running(&self) -> bool {
        let is_opaque = |value: &Value| {
            let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
            text.parse::<f64>().is_ok()
                || text.len() >= 8 && text.contains(|c: char| c.is_ascii_digit()) && !text.contains(' ')
        };
        let is_meant =
            words(leaf(self.key)).last().is_none_or(|last| listed("id ids uid value val amount quantity", last));
        !is_meant && self.was.is_some_and(is_opaque) && self.now.is_some_and(is_opaque)
    }
}

/// In milliseconds. A time that a person chose has no seconds.
pub(super) fn instant(value: &Value) -> Option<i64> {
    let number = value.as_i64().or_else(|| value.as_str()?.parse().ok());
    let time = match number {
        Some(seconds @ 1_500_000_000..4_000_000_000) => DateTime::from_timestamp(seconds, 0)?,
        Some(millis @ 1_500_000_000_000..4_000_000_000_000) => DateTime::from_timestamp_millis(millis)?,
        _ => DateTime::parse_from_rfc3339(value.as_str()?).ok()?.to_utc(),
    };
    (time.second() != 0 || time.nanosecond() != 0).then(|| time.timestamp_millis())
}

pub(super) fn id_of(record: &Value) -> Option<String> {
    let id = ID_KEYS.iter().find_map(|key| record.get(key))?;
    id.as_str().map(str::to_owned).or_else(|| id.is_number().then(|| id.to_string()))
}

pub(super) fn changes<'a>(was: &'a Value, now: &'a Value) -> Vec<Change<'a>> {
    let mut found = Vec::new();
    compare("", &mut Vec::new(), Some(was), Some(now), &mut found);
    found
}

/// Whether a record is gone, and has neither moved to another list nor made room for a new one, as in a log.
pub(super) fn removes_a_record(changes: &[Change]) -> bool {
    let added: Vec<&Change> = changes.iter().filter(|change| change.was.is_none()).collect();
    changes.iter().filter(|change| change.now.is_none()).any(|gone| {
        let id = gone.was.and_then(id_of);
        id.is_some() && !added.iter().any(|new| new.key == gone.key || new.now.and_then(id_of) == id)
    })
}

fn compare<'a>(
    key: &'a str,
    within: &mut Vec<(&'a str, &'a Value)>,
    was: Option<&'a Value>,
    now: Option<&'a Value>,
    found: &mut Vec<Change<'a>>,
) {
    match (was, now) {
        _ if was == now => {}
        (Some(Value::Object(old)), Some(whole @ Value::Object(new))) => {
            within.push((key, whole));
            for name in new.keys().chain(old.keys().filter(|name| !new.contains_key(*name))) {
                compare(name, within, old.get(name), new.get(name), found);
            }
            within.pop();
        }
        (Some(Value::Array(old)), Some(Value::Array(new))) if old.iter().chain(new).all(Value::is_object) => {
            let count = found.len();
            pairs(old, new).into_iter().for_each(|(was, now)| compare(key, within, was, now, found));
            // Only their order differs.
            if found.len() == count {
                found.push(Change { key, within: within.clone(), was, now });
            }
        }
        _ => found.push(Change { key, within: within.clone(), was, now }),
    }
}

/// Records go by their ids, and without those by their places.
fn pairs<'a>(old: &'a [Value], new: &'a [Value]) -> Vec<(Option<&'a Value>, Option<&'a Value>)> {
    let by_id = |records: &'a [Value]| {
        let index: HashMap<String, &Value> = records.iter().filter_map(|it| Some((id_of(it)?, it))).collect();
        (index.len() == records.len()).then_some(index)
    };
    if let (Some(mut before), Some(_)) = (by_id(old), by_id(new)) {
        let mut pairs: Vec<_> =
            new.iter().map(|now| (id_of(now).and_then(|id| before.remove(&id)), Some(now))).collect();
        let gone = old.iter().filter(|was| id_of(was).is_some_and(|id| before.contains_key(&id)));
        pairs.extend(gone.map(|was| (Some(was), None)));
        return pairs;
    }
    let same_end = old.iter().rev().zip(new.iter().rev()).take_while(|(was, now)| was == now).count();
    let (old, new) = (&old[..old.len() - same_end], &new[..new.len() - same_end]);
    (0..old.len().max(new.len())).map(|place| (old.get(place), new.get(place))).collect()
}
