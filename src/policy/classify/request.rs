//! Finds what a request is for, and its gate class, by its address and its body.

use super::{
    Finding, Gravest, Nature, RequestFacts,
    body::{Body, card_numbers, leaf},
    commands,
    facts::{names_password, names_payment_detail},
    graphql::{self, Operation},
    link, lookups, paths,
};
use crate::{
    config::GateClass::{self, *},
    policy::names::{listed, words},
};

const BEACONS: &str = "ping beacon";
const BROWSERS_REPORTS: &str = "text/ping application/csp-report application/reports+json";
const READING_METHODS: &str = "QUERY SEARCH PROPFIND REPORT";
const OVERRIDES: [&str; 3] = ["x-http-method-override", "x-http-method", "x-method-override"];
const ORDINARY: Finding = Finding { class: FormSubmit, reason: "it sends data that may change something" };

/// `body` has the query's fields too. One that `is_unseen` may hold whatever the page's secret fields do.
pub(in crate::policy) fn request(facts: &RequestFacts, body: &Body, is_unseen: bool) -> Nature {
    let (method, content_type) = (facts.method.to_ascii_uppercase(), facts.header("content-type"));
    let is_analytics = paths::is_analytics(facts.url, facts.page_url) || listed(BROWSERS_REPORTS, content_type);
    if listed("GET HEAD", &method) {
        return link(facts.url).filter(|_| !is_analytics).map_or(Nature::Lookup, Nature::Change);
    }
    let mut found = Gravest::default();

    // Secrets are judged first: no beacon and no query may carry one out unasked.
    for (key, value) in &body.fields {
        match secret_in(facts.passwords, facts.cards, key, value, !is_analytics) {
            Some(PaymentForm) => found.raise(PaymentForm, "it carries card or bank details"),
            class => found.raise(class, "it carries a password or a one-time code"),
        }
    }
    found.raise(
        (is_unseen && !facts.cards.is_empty()).then_some(PaymentForm),
        "its body cannot be seen, and a card number is filled in on the page",
    );
    found.raise(
        (is_unseen && !facts.passwords.is_empty()).then_some(CredentialSubmit),
        "its body cannot be seen, and a password or code is filled in on the page",
    );
    let overrides = OVERRIDES.iter().map(|name| facts.header(name).trim());
    let deletes = overrides.clone().chain([&*method]).any(|method| method.eq_ignore_ascii_case("delete"));
    found.raise(deletes.then_some(DestructiveSubmit), "it is a DELETE");
    if is_analytics {
        return found.0.map_or(Nature::Upkeep, Nature::Change);
    }

    let posts = method == "POST" && overrides.clone().all(str::is_empty);
    let harmless = match graphql::operation(content_type, body) {
        Some(Operation::Query) => posts.then_some(Nature::Lookup),
        Some(Operation::Mutation(names)) => {
            found.raise(FormSubmit, "it is a GraphQL mutation");
            found.raise(
                names.iter().filter_map(|name| class_of_mutation(name)).max(),
                "of what its GraphQL mutation is called",
            );
            None
        }
        None if posts => {
            lookups::nature(facts.url, &body.fields, listed(BEACONS, facts.resource_type), facts.is_typing)
        }
        None => listed(READING_METHODS, &method).then_some(Nature::Lookup),
    };
    if harmless.is_none() {
        let class_of =
            |(key, value): &(String, String)| paths::class_of_field(key, value).or(paths::class_of_statement(value));
        let class = body.fields.iter().filter_map(class_of).find(|class| *class == DestructiveSubmit);
        found.raise(class, "it carries a command to delete");
    }
    // Changing an order is not paying for one.
    found.raise(
        paths::class_of_url(facts.url).filter(|class| *class != PaymentForm || method == "POST"),
        "of the address that it goes to",
    );
    found.0.map(Nature::Change).or(harmless).unwrap_or(Nature::Change(ORDINARY))
}

/// With the names of its GraphQL mutations.
pub(in crate::policy) fn commands_of(facts: &RequestFacts, body: &Body) -> Vec<String> {
    match graphql::operation(facts.header("content-type"), body) {
        Some(Operation::Mutation(names)) => names,
        _ => commands(&body.fields),
    }
}

fn class_of_mutation(name: &str) -> Option<GateClass> {
    let mut words = words(name);
    words.pop_if(|last| last == "mutation");
    let sends = words.first().is_some_and(|verb| listed("send publish post", verb));
    paths::class_of_command(&words).or(sends.then_some(BroadcastSubmit))
}

/// Whether a field holds a secret. Analytics is full of long numbers, so there a number's shape alone is no evidence.
pub(in crate::policy) fn secret_in(
    passwords: &[String],
    cards: &[String],
    key: &str,
    value: &str,
    by_shape: bool,
) -> Option<GateClass> {
    let has_content = !value.is_empty() && !listed("true false on off null 0 1", value);
    let holds = |typed: &String, value: &str| {
        typed.len() >= 4 && value == typed || typed.len() >= 8 && value.contains(typed.as_str())
    };
    let compact = |text: &str| text.replace([' ', '-'], "");
    let is_identifier = || {
        words(leaf(key)).last().is_some_and(|last| listed("id ids timestamp ts time nonce ean gtin isbn imei", last))
    };
    let card = has_content && names_payment_detail(key) && value.contains(|c: char| c.is_ascii_digit())
        || cards.iter().any(|typed| typed.len() >= 12 && holds(&compact(typed), &compact(value)))
        || by_shape && card_numbers(value).next().is_some() && !is_identifier();
    let password = has_content && names_password(leaf(key)) || passwords.iter().any(|typed| holds(typed, value));
    card.then_some(PaymentForm).or(password.then_some(CredentialSubmit))
}
