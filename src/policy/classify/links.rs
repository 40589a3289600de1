//! Judges an address that changes something by being opened.

use url::Url;

use super::paths::{self, is_id};
use super::{Finding, commands};
use crate::config::GateClass::{DestructiveSubmit, FormSubmit};
use crate::policy::names::{holds_any, listed, words};

/// With a token. Those that mostly open a form, a download or a session are left out.
const VERBS: &str = "rollback revert restore undo approve unapprove reject accept decline activate enable disable toggle \
    publish unpublish archive unarchive block unblock ban unban lock unlock watch unwatch subscribe unsubscribe follow \
    unfollow vote like mark move rename set save update upgrade install uninstall cancel close reopen clear empty spam \
    untrash duplicate clone assign hide";
/// With only a record's id. "Trash" is a folder too.
const DELETES: &str = "delete destroy remove erase purge";

pub fn link(url: &Url) -> Option<Finding> {
    let (path, query) = (paths::segments(url), Vec::from_iter(url.query_pairs().into_owned()));
    let place = path.iter().rposition(|segment| !is_id(segment));
    // What keeps its extension is a file.
    let last = place.map(|place| &path[place]).filter(|last| !last.contains('.'));
    let commands = commands(&query);
    let names = last.into_iter().chain(&commands).map(|name| words(name.rsplit('/').next().unwrap_or_default()));
    let names: Vec<Vec<String>> = names.filter(|words| words.len() <= 3).collect();
    let class = if carries_token(&query) {
        let keys = query.iter().map(|(key, _)| words(key)).filter(|words| words.len() == 1);
        let class_of = |words: Vec<String>| {
            let acts = [words.first(), words.last()].into_iter().flatten().any(|word| listed(VERBS, word));
            let deletes = paths::class_of_command(&words).filter(|class| *class == DestructiveSubmit);
            // As in `trashcomment`.
            let is_joined = matches!(&words[..], [only] if ["delete", "trash"].iter().any(|verb| only.strip_prefix(verb).is_some_and(|rest| rest.len() > 3)));
            deletes.or(is_joined.then_some(DestructiveSubmit)).or(acts.then_some(FormSubmit))
        };
        let statements = query.iter().filter_map(|(_, value)| paths::class_of_statement(value));
        names.into_iter().chain(keys).filter_map(class_of).chain(statements).max()
    } else {
        let in_query = query.iter().any(|(key, _)| words(key).last().is_some_and(|last| listed("id ids", last)));
        let beside = place.is_some_and(|at| path[at.saturating_sub(1)..].iter().any(|segment| is_id(segment)));
        // A longer name in a path may be an article's.
        let deletes = |words: &Vec<String>| {
            words.first().is_some_and(|verb| listed(DELETES, verb)) && (words.len() == 1 && beside || in_query)
        };
        // By Django's convention, an address with a closing slash is a page that asks first.
        let asks_first = url.path().ends_with('/') && commands.is_empty();
        (names.iter().any(deletes) && !asks_first).then_some(DestructiveSubmit)
    };
    match class? {
        DestructiveSubmit if !paths::is_about_trifles(url) => {
            Some(Finding { class: DestructiveSubmit, reason: "the link itself deletes something" })
        }
        _ => Some(Finding { class: FormSubmit, reason: "the link itself changes something" }),
    }
}

/// A link that carries a CSRF token acts by itself, where one without leads to a page that asks.
pub(super) fn carries_token(query: &[(String, String)]) -> bool {
    query.iter().any(|(key, _)| holds_any("nonce csrf xsrf token sesskey confirm", &key.to_ascii_lowercase()))
}
