//! For the write gate: judges a message to a WebSocket or a shared worker. It has no method, so it goes by its command.

use std::sync::LazyLock;

use regex::Regex;

use super::{
    Finding, Gravest, RequestFacts,
    body::{Body, leaf},
    paths,
    request::secret_in,
};
use crate::{
    config::GateClass::*,
    policy::names::{listed, words},
};

const COMMAND_KEYS: &str = "type msg_type action event op method cmd command msg";
/// These keep a connection up, wherever they stand in a command.
const UPKEEP: &str = "ping pong heartbeat keepalive ack presence typing cursor awareness resize handshake info";
/// These only read or listen, if they open a command.
const READS: &str = "get list fetch query search find load read inspect history subscribe unsubscribe sub unsub watch";
/// With an object, these may change something: `join_group`.
const ALONE: &str =
    "hb hello auth authenticate init connect join leave phx_join phx_leave connection_init set_size complete_request";
const TO_WORKERS: &str = "start stop close";

/// The message is the body of `facts`. `None` lets it go.
pub(crate) fn message(facts: &RequestFacts, to_worker: bool) -> Option<Finding> {
    let text = String::from_utf8_lossy(facts.body);
    let body = Body::parse("", payload(&text).as_bytes());
    let mut found = Gravest::default();
    for (key, value) in &body.fields {
        found.raise(secret_in(facts, key, value, false), "it carries a password, a code or card details");
        let mutates = leaf(key) == "query" && value.trim_start().starts_with("mutation");
        found.raise(mutates.then_some(FormSubmit), "it is a GraphQL mutation");
    }
    let commands = commands(&text, &body);
    for command in &commands {
        found.raise(paths::class_of_command(&words(command)), "of the command that it carries");
    }
    let is_quiet = |command: &String| {
        let (parts, whole) = (words(command), command.to_lowercase());
        let reads = parts.first().is_some_and(|first| listed(READS, first));
        let changes = parts.first().is_some_and(|first| listed("set update save change edit add create", first));
        let keeps_up = !changes && parts.iter().any(|word| listed(UPKEEP, word));
        reads || keeps_up || listed(ALONE, &whole) || to_worker && listed(TO_WORKERS, &whole)
    };
    // Socket.IO's own packets are a digit or two.
    let is_signal = !to_worker && text.len() <= 2 && !text.contains(char::is_alphabetic);
    if !is_signal && !commands.first().is_some_and(is_quiet) {
        found.raise(FormSubmit, "it sends data that may change something");
    }
    found.0
}

/// Without the packet type that Socket.IO puts before its JSON.
pub(super) fn payload(text: &str) -> &str {
    Some(text.trim_start_matches(|c: char| c.is_ascii_digit()))
        .filter(|rest| rest.starts_with(['[', '{']))
        .unwrap_or(text)
}

/// The outermost first.
fn commands(text: &str, body: &Body) -> Vec<String> {
    static EMBEDDED: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#""(\w+)":\s*"([\w./:-]{1,60})""#).expect("a valid pattern"));
    if text.starts_with('\0') {
        let pairs = EMBEDDED.captures_iter(text).filter(|pair| listed(COMMAND_KEYS, &pair[1]));
        return pairs.map(|pair| pair[2].to_owned()).take(1).collect();
    }
    if body.json.is_none() {
        return text.split_whitespace().next().map(str::to_owned).into_iter().collect();
    }
    // In an array, ids and a topic come before the event's name.
    let is_name = |value: &str| value.starts_with(char::is_alphabetic) && !value.contains(' ');
    let names: Vec<&String> =
        body.fields.iter().filter(|(key, value)| key.is_empty() && is_name(value)).map(|it| &it.1).collect();
    let event = names.iter().find(|name| !name.contains(':') && **name != "phoenix").or(names.first());
    let mut named: Vec<&(String, String)> =
        body.fields.iter().filter(|(key, value)| listed(COMMAND_KEYS, leaf(key)) && is_name(value)).collect();
    named.retain(|(key, _)| key.matches('.').count() < 2);
    named.sort_by_key(|(key, _)| key.contains('.'));
    event.copied().into_iter().chain(named.into_iter().map(|(_, value)| value)).cloned().collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::GateClass;

    fn class(text: &str) -> Option<GateClass> {
        let url = "https://app.example/live".parse().unwrap();
        let facts = RequestFacts {
            method: "POST",
            url: &url,
            resource_type: "websocket",
            headers: &[],
            body: text.as_bytes(),
            page_url: &url,
            passwords: &["hunter2222".into()],
            cards: &[],
        };
        message(&facts, false).map(|finding| finding.class)
    }

    #[test]
    fn upkeep_and_subscriptions_pass_and_commands_are_judged() {
        let quiet = [
            "2",
            "ping",
            r#"42["subscribe","prices"]"#,
            r#"[null,"7","phoenix","heartbeat",{}]"#,
            r#"["4","4","lv:phx-1","phx_join",{"type":"x"}]"#,
            r#"{"type":"subscribe","payload":{"query":"subscription { a }"}}"#,
            "\0\u{8}shell{\"msg_id\":\"1\",\"msg_type\":\"kernel_info_request\"}",
        ];
        assert!(quiet.iter().all(|text| class(text).is_none()), "{:?}", quiet.map(class));
        let ordinary = [
            "run cell 3",
            "\0\u{a}\u{2}rerun",
            r#"{"type":"update_info"}"#,
            r#"{"action":"join_group"}"#,
            r#"{"type":"save","data":{"type":"list"}}"#,
            r#"{"type":"subscribe","payload":{"query":"mutation { a }"}}"#,
            r#"{"header":{"msg_type":"execute_request"}}"#,
        ];
        assert_eq!(ordinary.map(class), [Some(FormSubmit); 7]);
        assert_eq!(class(r#"["4","9","lv:phx-1","event",{"event":"delete"}]"#), Some(DestructiveSubmit));
        assert_eq!(class(r#"{"type":"ping","secret":"hunter2222"}"#), Some(CredentialSubmit));
    }
}
