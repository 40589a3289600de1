//! How a request for consent is put to a person.

use crate::interaction::Intent;
use crate::model::text::clip;
use crate::pipeline::Prompt;
use crate::policy::{PageText, Pending, REMEMBER_FOR};

/// With the question, the reason, the place, a count of what is left out and an offer, that makes ten.
const VALUE_LINES: usize = 5;
const MAX_SITES: usize = 6;
const MORE_MAY_FOLLOW: &str =
    "\nA script is running, and more like this may follow, with other values. A yes covers those until it ends.";

/// What a yes is for.
#[derive(Clone, Copy)]
pub(super) enum Covers<'a> {
    Itself,
    /// Also the ordinary writes of these steps.
    Steps(&'a PageText),
    /// Also a script's later writes of the same shape.
    ItsLike,
}

pub(super) fn approval(intent: &Intent, pending: &Pending, covers: Covers, times: u64) -> Prompt {
    let prompt = question(intent, pending, covers, times);
    if !pending.can_remember() {
        return prompt;
    }
    let offer = prompt.say(format!("\nRemember allows, for {} minutes, ", REMEMBER_FOR.as_secs() / 60));
    match pending.shape() {
        Some(shape) => {
            offer.say("only ordinary writes like ").phrase(shape.endpoint.replacen(pending.origin(), "", 1).into())
        }
        None if !pending.at_stake().is_empty() => {
            offer.say("the agent to tell that destination anything, also from private sites that it reads later")
        }
        None => offer.say("all that is gated in this way on this site"),
    }
    .say(".")
}

fn question(intent: &Intent, pending: &Pending, covers: Covers, times: u64) -> Prompt {
    let classes: Vec<String> = pending.classes().iter().map(ToString::to_string).collect();
    let why = match (intent.reason, classes.is_empty()) {
        _ if !pending.at_stake().is_empty() => leak(pending, intent.reason, &classes.join(", ")),
        (_, true) => "Porthole was set to ask before every action".to_owned(),
        (Some(reason), _) => format!("{} ({})", reason.trim_end_matches('.'), classes.join(", ")),
        (None, _) => format!("it is gated as {}", classes.join(", ")),
    };
    let site = if pending.origin() == "null" { "this browser".into() } else { clip(pending.origin(), 200) };
    let mut prompt = Prompt::new(format!("Allow the agent to {}", intent.action));
    let more = if matches!(covers, Covers::ItsLike) { MORE_MAY_FOLLOW } else { "" };
    let Some(control) = &intent.control else {
        // A script or a list of files must be seen whole.
        return prompt
            .say(format!(" on {site}?\nYou are asked because {why}."))
            .quote("Target, in the page's words:", intent.target.clone())
            .quote("Values, from the page or the agent:", intent.values.clone())
            .say(more);
    };
    for (link, words) in [(control.link, &control.name), (" in ", &control.place)] {
        if !words.is_empty() {
            prompt = prompt.say(link).phrase(words.clone());
        }
    }
    let often = if times > 1 { format!(", up to {times} times,") } else { String::new() };
    prompt = prompt.say(format!("{often} on {site}?\nYou are asked because {why}. From the page or the agent:"));
    prompt = prompt.pack(intent.target.clone(), 1);
    let lines = VALUE_LINES + usize::from(!pending.can_remember());
    match covers {
        Covers::Itself => prompt.pack(intent.values.clone(), lines),
        Covers::ItsLike => prompt.pack(intent.values.clone(), lines - 1).say(more),
        Covers::Steps(steps) => prompt
            .pack(intent.values.clone(), lines - 2)
            .say(
                "\nA yes covers the ordinary writes of all these steps. A payment, a deletion or a message asks again:",
            )
            .pack(steps.clone(), 1),
    }
}

fn leak(pending: &Pending, reason: Option<&str>, classes: &str) -> String {
    let mut read: Vec<String> = pending.at_stake().iter().take(MAX_SITES).map(|site| clip(site, 80).into()).collect();
    read.extend(
        pending.at_stake().len().checked_sub(MAX_SITES).filter(|more| *more > 0).map(|more| format!("{more} more")),
    );
    let (read, also) =
        (read.join(", "), reason.map(|it| format!("{}; also, ", it.trim_end_matches('.'))).unwrap_or_default());
    let why =
        format!("{also}the agent has read private pages ({read}), and what it wrote here could carry their data to");
    match pending.site() {
        Some(site) => format!(
            "{why} another site ({classes}). A yes lets it tell {} anything that it has read so far",
            clip(site, 80)
        ),
        None => format!("{why} any site ({classes})"),
    }
}

pub(super) fn test_origin(pending: &Pending) -> Prompt {
    Prompt::new(format!(
        "Let everything that the agent does on {} pass without asking, until this browser session ends?\n\
         You are asked because TEST_ORIGINS names it as a site whose data does not matter. \
         That covers signing in, sending, deleting and paying there, and nothing on any other site.",
        clip(pending.origin(), 200)
    ))
}
