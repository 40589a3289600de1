//! How a request for consent is put to a person.

use crate::interaction::Intent;
use crate::model::text::clip;
use crate::pipeline::Prompt;
use crate::policy::{PageText, Pending};

/// With the question, the reason, the place, a count of what is left out and an offer, that makes ten.
const VALUE_LINES: usize = 5;

/// Opens the line of a prompt whose "remember" is for one endpoint only.
pub const ENDPOINT_OFFER: &str = "Remember allows this one endpoint";

/// What a yes reaches beyond the action itself.
pub(in crate::pipeline) enum Reach {
    Action,
    /// By "remember".
    Endpoint,
    /// The steps.
    Batch(PageText),
}

pub(in crate::pipeline) fn approval(intent: &Intent, pending: &Pending, reach: &Reach, times: u64) -> Prompt {
    let classes: Vec<String> = pending.classes().iter().map(ToString::to_string).collect();
    let why = match (intent.reason, classes.is_empty()) {
        (_, true) => "Porthole was set to ask before every action".to_owned(),
        (Some(reason), _) => format!("{} ({})", reason.trim_end_matches('.'), classes.join(", ")),
        (None, _) => format!("it is gated as {}", classes.join(", ")),
    };
    let site = if pending.origin() == "null" { "this browser".into() } else { clip(pending.origin(), 200) };
    let mut prompt = Prompt::new(format!("Allow the agent to {}", intent.action));
    let Some(control) = &intent.control else {
        // A script or a list of files must be seen whole.
        return prompt
            .say(format!(" on {site}?\nYou are asked because {why}."))
            .quote("Target, in the page's words:", intent.target.clone())
            .quote("Values, from the page or the agent:", intent.values.clone());
    };
    for (link, words) in [(control.link, &control.name), (" in ", &control.place)] {
        if !words.is_empty() {
            prompt = prompt.say(link).phrase(words.clone());
        }
    }
    let often = if times > 1 { format!(", up to {times} times,") } else { String::new() };
    prompt = prompt.say(format!("{often} on {site}?\nYou are asked because {why}. From the page or the agent:"));
    prompt = prompt.pack(intent.target.clone(), 1);
    match reach {
        Reach::Action => prompt.pack(intent.values.clone(), VALUE_LINES + 1),
        Reach::Endpoint => {
            prompt.pack(intent.values.clone(), VALUE_LINES).say(format!("\n{ENDPOINT_OFFER}, for this session."))
        }
        Reach::Batch(steps) => prompt
            .pack(intent.values.clone(), VALUE_LINES - 1)
            .say("\nA yes covers the ordinary writes of all these steps, but no payment, deletion or message:")
            .pack(steps.clone(), 1),
    }
}

pub(in crate::pipeline) fn test_origin(pending: &Pending) -> Prompt {
    Prompt::new(format!(
        "Let everything that the agent does on {} pass without asking, until this browser session ends?\n\
         You are asked because TEST_ORIGINS names it as a site whose data does not matter. \
         That covers signing in, sending, deleting and paying there, and nothing on any other site.",
        clip(pending.origin(), 200)
    ))
}
