//! Tells a POST that only reads, or only reports, from one that may change something. When unsure, it is the latter.

use url::Url;

use super::body::leaf;
use super::paths::{self, is_id};
use super::{Nature, commands};
use crate::policy::names::{listed, words};

/// One of these anywhere in an address or a command says that it changes something.
const CHANGES: &str = "save saved autosave set update create add insert replace edit change mark delete remove destroy clear \
    reset send submit publish apply import accept subscribe vote move rename settings preferences history alert alerts";
const CHANGING_FIELDS: &str = "save autosave delete remove destroy replace vote choice";
/// These are about a text, and do not run it.
const EXAMINES: &str = "autocomplete typeahead suggest suggestions lookup preview lint validate spellcheck";
const READS: &str = "get fetch find describe search msearch";
/// These are nouns too: `POST /list_items` makes one.
const READS_AS_VERB: &str = "list load query count";
const UPKEEP: &str = "heartbeat ping keepalive refresh presence typing healthcheck versioncheck longpoll";
const SEARCH_FIELDS: &str = "q query search prefix keyword keywords";
const PAGING_FIELDS: &str = "limit offset page size count max per_page lang locale";
const ANALYTICS: &str = "analytics telemetry rum vitals webvitals beacon matomo piwik cspreport";
/// After one of those, or alone.
const REPORTS: &str = "collect track metrics pageview";
/// Only after one of those, or in a beacon.
const REPORTS_IN_CONTEXT: &str = "event events log logs batch stats";

/// `None` for a POST that may change something. `is_typing` says that the agent's latest input only typed.
pub(super) fn nature(url: &Url, fields: &[(String, String)], is_beacon: bool, is_typing: bool) -> Option<Nature> {
    let (path, commands) = (paths::segments(url), commands(fields));
    let names = path.iter().rev().take(2).chain(&commands);
    let changes = |list, name: &str| words(name).iter().any(|word| listed(list, word));
    if names.into_iter().any(|name| changes(CHANGES, name))
        || fields.iter().any(|(key, _)| changes(CHANGING_FIELDS, key))
    {
        return None;
    }
    let of_name = |name: &str, is_verb: bool| {
        let (words, whole) = (words(name), words(name).concat());
        let is_verb = is_verb || words.len() > 1 && !name.contains(['_', '-']);
        let first = words.first()?;
        let reads = listed(READS, first) || words.last()? == "search" || is_verb && listed(READS_AS_VERB, first);
        if words.iter().any(|word| listed(EXAMINES, word)) {
            Some(Nature::Lookup)
        } else if reads || listed("query count", &whole) {
            fields.iter().all(|(_, value)| paths::class_of_statement(value).is_none()).then_some(Nature::Lookup)
        } else {
            // `POST /hooks/3/ping` does something to a record.
            (whole == "poll" || listed(UPKEEP, &whole) && !path.iter().any(|it| is_id(it))).then_some(Nature::Upkeep)
        }
    };
    // In `users.list` and `/config/get`, the verb comes last.
    let last_part = |name: &String| name.rsplit(['/', '.']).next().unwrap_or_default().to_owned();
    if !commands.is_empty() {
        return commands.iter().map(|command| of_name(&last_part(command), true)).min()?;
    }
    let last = path.last()?;
    let follows_plural = path.iter().rev().nth(1).is_some_and(|before| before.ends_with('s'));
    let only_searches = || {
        let named = |list, key: &str| listed(list, leaf(key).trim_start_matches('_'));
        fields.iter().any(|(key, _)| named(SEARCH_FIELDS, key))
            && fields.iter().all(|(key, value)| {
                (named(SEARCH_FIELDS, key) || named(PAGING_FIELDS, key)) && paths::class_of_statement(value).is_none()
            })
    };
    of_name(&last_part(last), last.contains('.') || last == "list" && follows_plural)
        .or_else(|| (is_typing && only_searches()).then_some(Nature::Lookup))
        .or_else(|| is_sites_own_analytics(&path, is_beacon).then_some(Nature::Upkeep))
}

fn is_sites_own_analytics(path: &[String], is_beacon: bool) -> bool {
    let names: Vec<String> = path.iter().map(|segment| words(segment).concat()).collect();
    let Some((last, before)) = names.split_last().filter(|_| !path.iter().any(|it| is_id(it))) else { return false };
    let in_context = is_beacon || before.iter().any(|name| listed(ANALYTICS, name));
    let stands_alone = before.iter().all(|name| listed("api v1 v2 v3", name));
    listed(ANALYTICS, last)
        || listed(REPORTS, last) && (in_context || stands_alone)
        || listed(REPORTS_IN_CONTEXT, last) && in_context
}
