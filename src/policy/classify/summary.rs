//! What a held request would send, short and masked, for the prompt.

use super::{
    RequestFacts,
    body::{Body, leaf},
    request::secret_in,
};
use crate::policy::{MASK, PageText, Vault, vault::is_credential_name};

const MOST_FIELDS: usize = 12;
const LONGEST_NAME: usize = 40;
const LONGEST_VALUE: usize = 120;

/// One `name = value` line for each field. Values are masked before they are cut, so that no part of a secret shows.
pub fn summary(facts: &RequestFacts, vault: &Vault) -> PageText {
    let mut fields = Body::parse(facts.header("content-type"), facts.body).fields;
    fields.retain(|(_, value)| !value.is_empty());
    let mut text = PageText::default();
    for (key, value) in fields.iter().take(MOST_FIELDS) {
        let value = if secret_in(facts, key, value, true).is_some() || is_credential_name(leaf(key)) {
            MASK.to_owned()
        } else if value.contains(['\0', '\u{fffd}']) {
            "(binary data)".to_owned()
        } else {
            one_line(&vault.redact(value), LONGEST_VALUE)
        };
        text.push_line(if key.is_empty() {
            value
        } else {
            format!("{} = {value}", one_line(&vault.redact(key), LONGEST_NAME))
        });
    }
    if fields.len() > MOST_FIELDS {
        text.push_line(format!("and {} more", fields.len() - MOST_FIELDS));
    }
    text
}

/// Without line breaks or direction marks, with which a value could pose as a line of the prompt.
fn one_line(text: &str, longest: usize) -> String {
    let disturbs = |c: char| c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let mut chars = text.chars().map(|c| if disturbs(c) { ' ' } else { c });
    let kept: String = chars.by_ref().take(longest).collect();
    if chars.next().is_some() { kept + "…" } else { kept }
}
