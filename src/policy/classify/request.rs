//! For the write gate: judges a request that an action caused, while the browser holds it.

use super::{
    Finding, Gravest, RequestFacts,
    body::{Body, card_numbers, leaf},
    facts::{names_password, names_payment_detail},
    graphql::{self, Operation},
    paths,
};
use crate::{
    config::GateClass::{self, *},
    policy::names::{listed, words},
};

const BEACONS: &str = "ping beacon cspviolationreport cspreport csp_report";
const OVERRIDES: [&str; 3] = ["x-http-method-override", "x-http-method", "x-method-override"];

/// `None` lets the request go.
pub fn request(facts: &RequestFacts) -> Option<Finding> {
    if listed("GET HEAD OPTIONS", &facts.method.to_ascii_uppercase()) {
        return None;
    }
    let content_type = facts.header("content-type");
    let body = Body::parse(content_type, facts.body);
    let is_analytics = paths::is_analytics(facts.url, facts.page_url);
    let mut found = Gravest::default();

    // Secrets are judged first: no beacon and no query may carry one out unasked.
    let query = facts.url.query_pairs().map(|(key, value)| (key.into_owned(), value.into_owned()));
    for (key, value) in body.fields.iter().cloned().chain(query) {
        match secret_in(facts, &key, &value, !is_analytics) {
            Some(PaymentForm) => found.raise(PaymentForm, "it carries card or bank details"),
            class => found.raise(class, "it carries a password or a one-time code"),
        }
    }
    let mut methods = OVERRIDES.iter().map(|name| facts.header(name)).chain([facts.method]);
    found.raise(
        methods.any(|method| method.trim().eq_ignore_ascii_case("delete")).then_some(DestructiveSubmit),
        "it is a DELETE",
    );
    if is_analytics {
        return found.0;
    }

    match graphql::operation(content_type, &body) {
        Some(Operation::Query)
            if facts.method.eq_ignore_ascii_case("post") && paths::class_of_url(facts.url).is_none() =>
        {
            return found.0;
        }
        Some(Operation::Mutation(names)) => {
            found.raise(FormSubmit, "it is a GraphQL mutation");
            found.raise(
                names.iter().filter_map(|name| class_of_mutation(name)).max(),
                "of what its GraphQL mutation is called",
            );
        }
        _ if listed(BEACONS, &facts.resource_type.to_ascii_lowercase()) => {}
        _ => {
            found.raise(FormSubmit, "it sends data that may change something");
            found.raise(
                body.fields.iter().find_map(|(key, value)| paths::class_of_field(key, value)),
                "it carries a command to delete",
            );
        }
    }
    // Changing an order is not paying for one.
    let by_address = paths::class_of_url(facts.url)
        .filter(|class| *class != PaymentForm || facts.method.eq_ignore_ascii_case("post"));
    found.raise(by_address, "of the address that it goes to");
    found.0
}

/// For a request whose body the browser does not show: it may hold whatever the page's secret fields do.
pub fn unseen_request(facts: &RequestFacts) -> Option<Finding> {
    let mut found = Gravest(request(facts));
    if !listed("GET HEAD OPTIONS", &facts.method.to_ascii_uppercase()) {
        found.raise(
            (!facts.cards.is_empty()).then_some(PaymentForm),
            "its body cannot be seen, and a card number is filled in on the page",
        );
        found.raise(
            (!facts.passwords.is_empty()).then_some(CredentialSubmit),
            "its body cannot be seen, and a password or code is filled in on the page",
        );
    }
    found.0
}

fn class_of_mutation(name: &str) -> Option<GateClass> {
    let mut words = words(name);
    words.pop_if(|last| last == "mutation");
    let sends = words.first().is_some_and(|verb| listed("send publish post", verb));
    paths::class_of_command(&words).or(sends.then_some(BroadcastSubmit))
}

/// Whether a field holds a secret. Analytics is full of long numbers, so there a number's shape alone is no evidence.
pub(super) fn secret_in(facts: &RequestFacts, key: &str, value: &str, by_shape: bool) -> Option<GateClass> {
    let has_content = !value.is_empty() && !listed("true false on off null 0 1", value);
    let holds = |typed: &String, value: &str| {
        typed.len() >= 4 && value == typed || typed.len() >= 8 && value.contains(typed.as_str())
    };
    let compact = |text: &str| text.replace([' ', '-'], "");
    let is_identifier = || {
        words(leaf(key)).last().is_some_and(|last| listed("id ids timestamp ts time nonce ean gtin isbn imei", last))
    };
    let card = has_content && names_payment_detail(key) && value.contains(|c: char| c.is_ascii_digit())
        || facts.cards.iter().any(|typed| typed.len() >= 12 && holds(&compact(typed), &compact(value)))
        || by_shape && card_numbers(value).next().is_some() && !is_identifier();
    let password = has_content && names_password(leaf(key)) || facts.passwords.iter().any(|typed| holds(typed, value));
    card.then_some(PaymentForm).or(password.then_some(CredentialSubmit))
}
