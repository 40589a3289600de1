//! A request or a message that may change something on a server.

use serde_json::{Map, Value};
use sha2::{Digest, Sha256};
use url::Url;

use super::changes::{Change, changes};
use crate::config::GateClass;
use crate::policy::classify::{self, Body, Finding, Nature, RequestFacts, Shape};

/// A shorter value is in any request by chance.
const SHORTEST_TELLING: usize = 4;
/// With this many fields, a POST is taken for a whole state, as a PUT is.
const FIELDS_OF_A_STATE: usize = 100;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Channel {
    Request,
    /// A request whose body the browser does not show.
    Unseen,
    Socket,
    SharedWorker,
}

#[derive(Debug)]
pub struct Write {
    pub channel: Channel,
    /// For a message, the kind of its channel.
    pub method: String,
    pub url: Url,
    /// The page, or the entered frame, that sends it.
    pub page_url: Url,
    pub shape: Shape,
    pub nature: Nature,
    /// Of its query and its body.
    pub(super) fields: Vec<(String, String)>,
    pub(super) content: Value,
    /// Of a body that `content` holds only in part.
    pub(super) digest: Option<[u8; 32]>,
    pub(super) size: usize,
    /// What the page's secret fields held, for masking.
    pub(super) secrets: (Vec<String>, Vec<String>),
}

impl Write {
    pub fn new(facts: &RequestFacts, channel: Channel) -> Self {
        let query = Vec::from_iter(facts.url.query_pairs().into_owned());
        let (nature, body, commands) = match channel {
            Channel::Socket | Channel::SharedWorker => classify::message(facts, channel == Channel::SharedWorker),
            Channel::Request | Channel::Unseen => {
                let mut body = Body::parse(facts.header("content-type"), facts.body);
                body.fields.splice(..0, query.iter().cloned());
                let commands = classify::commands_of(facts, &body);
                (classify::request(facts, &body, channel == Channel::Unseen), body, commands)
            }
        };
        let is_whole = body.is_whole();
        let Body { fields, json, .. } = body;
        // The inner names of a state come and go with its records.
        let names =
            fields.iter().map(|(key, _)| if json.is_some() { key.split('.').next().unwrap_or(key) } else { key });
        let shape = Shape::new(facts.method, facts.url, &commands, names);
        let content = match json {
            Some(json) if query.is_empty() => json,
            Some(json) => Value::from_iter([("?", by_name(&query)), ("", json)]),
            None => by_name(&fields),
        };
        Self {
            channel,
            method: facts.method.to_owned(),
            url: facts.url.clone(),
            page_url: facts.page_url.clone(),
            shape,
            nature,
            fields,
            content,
            digest: (!is_whole).then(|| Sha256::digest(facts.body).into()),
            size: facts.body.len(),
            secrets: (facts.passwords.to_vec(), facts.cards.to_vec()),
        }
    }

    /// What it is asked about as, if it comes to that.
    pub fn finding(&self) -> Finding {
        match self.nature {
            Nature::Change(finding) => finding,
            _ => Finding { class: GateClass::FormSubmit, reason: "it carries what the agent entered" },
        }
    }

    /// For what the write alone does not show, such as the label of the control that sent it.
    pub fn raise(&mut self, finding: Finding) {
        if matches!(self.nature, Nature::Change(own) if own.class < finding.class) {
            self.nature = Nature::Change(finding);
        }
    }

    pub fn is_message(&self) -> bool {
        matches!(self.channel, Channel::Socket | Channel::SharedWorker)
    }

    /// Whether it stands in place of what went to its address before, so that what it leaves out is removed.
    pub fn is_state(&self) -> bool {
        self.method == "PUT" || self.fields.len() >= FIELDS_OF_A_STATE
    }

    /// Whether `later` is the same save, after more keys.
    pub fn is_draft_of(&self, later: &Self) -> bool {
        let is_typed_on =
            |change: &Change| match (change.was.and_then(Value::as_str), change.now.and_then(Value::as_str)) {
                (Some(was), Some(now)) if now.contains(was) => !change.is_identifier(),
                _ => change.may_be_running(),
            };
        changes(&self.content, &later.content).iter().all(|change| change.is_running() || is_typed_on(change))
    }

    pub fn has_value(&self, entered: &str) -> bool {
        self.fields
            .iter()
            .any(|(_, value)| value == entered || entered.len() >= SHORTEST_TELLING && value.contains(entered))
    }

    /// Whether it takes an entered value along. One in the page's own address has left already.
    pub(super) fn carries(&self, entered: &str) -> bool {
        let is_in_address = || self.page_url.query_pairs().any(|(_, value)| value.contains(entered));
        entered.len() >= SHORTEST_TELLING
            && !["true", "false"].contains(&entered)
            && self.has_value(entered)
            && !is_in_address()
    }
}

fn by_name(fields: &[(String, String)]) -> Value {
    let mut named = Map::new();
    for (key, value) in fields {
        match named.get_mut(key) {
            None => drop(named.insert(key.clone(), value.as_str().into())),
            Some(Value::Array(values)) => values.push(value.as_str().into()),
            Some(first) => *first = vec![first.take(), value.as_str().into()].into(),
        }
    }
    named.into()
}
