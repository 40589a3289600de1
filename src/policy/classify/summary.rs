//! What a held request would send, short and masked, for the prompt.

use std::collections::HashMap;

use super::{
    RequestFacts,
    body::{Body, leaf},
    message::payload,
    request::secret_in,
};
use crate::policy::names::{listed, words};
use crate::policy::{MASK, Vault, vault::is_credential_name};

#[cfg(test)]
const MOST_FIELDS: usize = 12;
const MOST_CHANGES: usize = 200;
const LONGEST_NAME: usize = 40;
const LONGEST_VALUE: usize = 120;
/// How far from a changed value its record's name is looked for.
const RECORD_FIELDS: usize = 30;

type Field = (String, String);

/// One `name = value` line for each field. Values are masked before they are cut, so that no part of a secret shows.
#[cfg(test)]
pub fn summary(facts: &RequestFacts, vault: &Vault) -> crate::policy::PageText {
    let fields = fields(facts, facts.body);
    let mut text = crate::policy::PageText::default();
    fields.iter().take(MOST_FIELDS).for_each(|field| text.push_line(line(facts, field, vault)));
    if fields.len() > MOST_FIELDS {
        text.push_line(format!("and {} more", fields.len() - MOST_FIELDS));
    }
    text
}

/// Like [`summary`], but only what differs from an `earlier` body, with what the agent has `entered` first.
/// Empty for a body that cannot be read.
pub(crate) fn changes(facts: &RequestFacts, earlier: Option<&[u8]>, entered: &[String], vault: &Vault) -> Vec<String> {
    let (now, before) = (fields(facts, facts.body), earlier.map(|body| fields(facts, body)).unwrap_or_default());
    let is_entered = |(_, value): &Field| entered.iter().any(|it| holds(value, it));
    let (mut added, removed) = (missing(&now, &before), missing(&before, &now));
    if added.is_empty() && removed.is_empty() {
        added = (0..now.len()).collect();
    }
    added.retain(|&index| !now[index].1.contains(['\0', '\u{fffd}']));
    added.sort_by_key(|&index| (!is_entered(&now[index]), is_bookkeeping(&now[index].0)));
    let with_record = |&index: &usize| match record_of(&now, index).filter(|_| earlier.is_some()) {
        Some(name) => format!("{} ({})", line(facts, &now[index], vault), one_line(&vault.redact(name), LONGEST_NAME)),
        None => line(facts, &now[index], vault),
    };
    let is_gone = |&&index: &&usize| added.iter().take(MOST_CHANGES).all(|&other| now[other].0 != before[index].0);
    let gone = removed.iter().filter(is_gone).map(|&index| format!("removed: {}", line(facts, &before[index], vault)));
    added.iter().map(with_record).chain(gone).take(MOST_CHANGES).collect()
}

/// Whether a request has any of what the agent has `entered`.
pub(crate) fn carries(facts: &RequestFacts, entered: &[String]) -> bool {
    fields(facts, facts.body).iter().any(|(_, value)| entered.iter().any(|it| holds(value, it)))
}

fn holds(value: &str, entered: &str) -> bool {
    entered == value || entered.len() > 3 && value.contains(entered)
}

/// Whether a line of a prompt names who gets something, or how much.
pub(crate) fn is_weighty(line: &str) -> bool {
    const NAMES: &str =
        "to cc bcc recipient recipients payee beneficiary email iban amount total price sum quantity qty";
    line.split_once(" = ").is_some_and(|(name, _)| words(leaf(name)).iter().any(|word| listed(NAMES, word)))
}

fn is_bookkeeping(key: &str) -> bool {
    words(leaf(key)).last().is_some_and(|last| listed("id at date time timestamp version session nonce token", last))
}

fn fields(facts: &RequestFacts, body: &[u8]) -> Vec<Field> {
    let text = String::from_utf8_lossy(body);
    let mut fields = match (facts.resource_type, text.strip_prefix('\0')) {
        // A binary message may have JSON in it.
        ("websocket", Some(binary)) => embedded(binary),
        ("websocket", None) => Body::parse("", payload(&text).as_bytes()).fields,
        _ => Body::parse(facts.header("content-type"), body).fields,
    };
    fields.retain(|(_, value)| !value.is_empty());
    fields
}

fn embedded(mut rest: &str) -> Vec<Field> {
    let mut fields = Vec::new();
    while let Some(start) = rest.find("{\"") {
        let mut values = serde_json::Deserializer::from_str(&rest[start..]).into_iter::<serde::de::IgnoredAny>();
        let length = if matches!(values.next(), Some(Ok(_))) { values.byte_offset() } else { break };
        // The content follows its envelope.
        fields.splice(..0, Body::parse("", &rest.as_bytes()[start..start + length]).fields);
        rest = &rest[start + length..];
    }
    fields
}

/// The positions in `fields` of those that `others` lacks, counting repeats.
fn missing(fields: &[Field], others: &[Field]) -> Vec<usize> {
    let mut spare: HashMap<&Field, usize> = HashMap::new();
    others.iter().for_each(|field| *spare.entry(field).or_default() += 1);
    // Those that stand where they stood are the ones that stayed.
    let common = fields.iter().zip(others).take_while(|(a, b)| a == b).count();
    let tail = fields[common..].iter().rev().zip(others[common..].iter().rev()).take_while(|(a, b)| a == b).count();
    let in_order = (0..common).chain(fields.len() - tail..fields.len()).chain(common..fields.len() - tail);
    let mut take =
        |field: &Field| spare.get_mut(field).and_then(|count| count.checked_sub(1).map(|left| *count = left));
    in_order.filter(|&index| take(&fields[index]).is_none()).collect()
}

/// The name that comes before a value in its record.
fn record_of(fields: &[Field], index: usize) -> Option<&str> {
    let key = &fields[index].0;
    let parent = key.rsplit_once('.')?.0;
    let names = |other: &str| {
        other.rsplit_once('.').is_some_and(|(it, name)| it == parent && listed("name title label number", name))
    };
    let record = fields[index.saturating_sub(RECORD_FIELDS)..index].iter().rev().take_while(|(other, _)| other != key);
    record.filter(|_| !names(key)).find(|(other, _)| names(other)).map(|(_, name)| name.as_str())
}

fn line(facts: &RequestFacts, (key, value): &Field, vault: &Vault) -> String {
    let value = if secret_in(facts, key, value, true).is_some() || is_credential_name(leaf(key)) {
        MASK.to_owned()
    } else if value.contains(['\0', '\u{fffd}']) {
        "(binary data)".to_owned()
    } else {
        one_line(&vault.redact(value), LONGEST_VALUE)
    };
    let name = last_names(&vault.redact(key));
    if name.is_empty() { value } else { format!("{} = {value}", one_line(&name, LONGEST_NAME)) }
}

/// The end of a long path is the part that tells. It starts at a whole name, if one fits.
fn last_names(key: &str) -> String {
    let Some(extra) = key.chars().count().checked_sub(LONGEST_NAME + 1) else { return key.to_owned() };
    let tail: String = key.chars().skip(extra + 2).collect();
    format!("…{}", tail.split_once('.').map_or(&*tail, |(_, whole)| whole))
}

fn one_line(text: &str, longest: usize) -> String {
    let mut chars = text.chars().map(|c| if crate::model::text::disturbs_a_line(c) { ' ' } else { c });
    let kept: String = chars.by_ref().take(longest).collect();
    if chars.next().is_some() { kept + "…" } else { kept }
}
