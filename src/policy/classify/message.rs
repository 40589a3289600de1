//! Finds what a message to a socket or a shared worker is for. It has no method, so it goes by its command.

use std::sync::LazyLock;

use regex::Regex;

use super::{
    Finding, Gravest, Nature, RequestFacts,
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

/// The message is the body of `facts`. Gives what was read of it, and its commands, too.
pub(in crate::policy) fn message(facts: &RequestFacts, to_worker: bool) -> (Nature, Body, Vec<String>) {
    let text = String::from_utf8_lossy(facts.body);
    let body = text.strip_prefix('\0').map_or_else(|| Body::parse("", payload(&text).as_bytes()), Body::embedded);
    let mut found = Gravest::default();
    for (key, value) in &body.fields {
        found.raise(
            secret_in(facts.passwords, facts.cards, key, value, false),
            "it carries a password, a code or card details",
        );
        let mutates = leaf(key) == "query" && value.trim_start().starts_with("mutation");
        found.raise(mutates.then_some(FormSubmit), "it is a GraphQL mutation");
    }
    let commands = commands(&text, &body);
    for command in &commands {
        found.raise(paths::class_of_command(&words(command)), "of the command that it carries");
    }
    // A "request" may be only the envelope of a command.
    let is_envelope = |command: &&String| words(command).last().is_some_and(|last| last == "request");
    let inner = body.fields.iter().find(|(key, _)| key == "command").map(|(_, command)| command);
    let command = commands.first().filter(is_envelope).and(inner).or(commands.first());
    let (parts, whole) = command.map(|command| (words(command), command.to_lowercase())).unwrap_or_default();
    let opens_with = |list| parts.first().is_some_and(|first| listed(list, first));
    let keeps_up =
        !opens_with("set update save change edit add create") && parts.iter().any(|word| listed(UPKEEP, word));
    // A protocol's own packets are a digit or two, or only their type's number.
    let bare = text.trim_start_matches('\0');
    let is_signal = bare.chars().count() <= 2 && !bare.contains(char::is_alphabetic)
        || matches!(&body.fields[..], [(key, value)] if listed(COMMAND_KEYS, key) && value.parse::<u8>().is_ok());
    let nature = match found.0 {
        Some(finding) => Nature::Change(finding),
        None if opens_with(READS) || listed(ALONE, &whole) || to_worker && listed(TO_WORKERS, &whole) => Nature::Lookup,
        None if keeps_up || is_signal && !to_worker => Nature::Upkeep,
        None => Nature::Change(Finding { class: FormSubmit, reason: "it sends data that may change something" }),
    };
    (nature, body, commands)
}

/// Without the packet type that Socket.IO puts before its JSON.
fn payload(text: &str) -> &str {
    // SignalR ends each message with a record separator.
    let json = text.trim_start_matches(|c: char| c.is_ascii_digit()).trim_end_matches('\u{1e}');
    if json.starts_with(['[', '{']) { json } else { text }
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
            is_typing: false,
        };
        if let Nature::Change(finding) = message(&facts, false).0 { Some(finding.class) } else { None }
    }

    #[test]
    fn upkeep_and_subscriptions_pass_and_commands_are_judged() {
        let quiet = [
            "2",
            "ping",
            r#"{"type":"request","command":"getThreads"}"#,
            "{\"type\":6}\u{1e}",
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
