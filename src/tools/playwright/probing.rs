//! Keeps upstream's tools from spelling out a secret. They match on the unmasked page, so a hit or a miss tells of it.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use crate::model::Flags;
use crate::model::text::fold;
use crate::policy::MASK;
use crate::tools::prelude::*;

const TARGETS: [&str; 3] = ["target", "startTarget", "endTarget"];

/// Tests for a part of an attribute that no read shows, or that a credential is often put into.
static TESTS_ATTRIBUTE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)(value|content|nonce|srcdoc|token|csrf|secret|key)[\w-]*\s*([$*|~^]=|=\s*/)|\[[^\]=]*\\")
        .expect("a valid pattern")
});
static IS_XPATH: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?i)(^|>>|[(\x22'])\s*(xpath\s*=|\(*\.{0,2}//|\.\.)").expect("a valid pattern"));
static TESTS_PART: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?i)contains|-with|substring|translate|[<>]").expect("a valid pattern"));
static TESTS_WORDS: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?i)text|getBy|role\s*=|internal:|[$*|~^]=|^\s*[\x22']").expect("a valid pattern"));

/// The words that a selector looks for. A role's name is none.
static LITERAL: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"getByRole\(\s*['"]\w+['"]|"([^"]*)"|'([^']*)'|text\s*=\s*([^"'>][^>]*)"#).expect("a valid pattern")
});
static IS_PATTERN: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"[=(:,]\s*/[^/]|matches|substring|translate|\\").expect("a valid pattern"));

/// Whether a call is refused depends on its words and on the masked page, and never on a secret.
pub async fn refuse_probes(call: &PageCall, name: &str) -> Result<()> {
    let fields = call.arguments["fields"].as_array().into_iter().flatten();
    let selectors: Vec<&str> =
        fields.chain([&call.arguments]).flat_map(|it| TARGETS.map(|key| it[key].as_str())).flatten().collect();
    let searches = name.starts_with("verify_") || ["wait_for", "find"].contains(&name);
    let sought = ["text", "textGone", "regex", "accessibleName", "items"].map(|key| &call.arguments[key]);
    let sought = sought.into_iter().flat_map(|it| it.as_array().map_or(std::slice::from_ref(it), Vec::as_slice));
    let sought: Vec<&str> = sought.filter_map(Value::as_str).filter(|_| searches).collect();
    let is_xpath_probe =
        |selector: &&str| IS_XPATH.is_match(selector) && TESTS_PART.is_match(&selector.replace(">>", ""));
    if selectors.iter().any(|it| TESTS_ATTRIBUTE.is_match(it) || is_xpath_probe(it) && reaches_hidden(it)) {
        return Err(refusal("That selector tests a part of a value that may be a secret."));
    }
    if sought.is_empty() && !selectors.iter().any(|it| TESTS_WORDS.is_match(it) || is_xpath_probe(it)) {
        return Ok(());
    }
    let reading = call.read().await?;
    let nodes = &reading.snapshot.nodes;
    let texts = || nodes.iter().flat_map(|node| [Some(&*node.name), node.value.as_deref()]).flatten();
    let has_filled_secret =
        name == "find" && nodes.iter().any(|node| node.has(Flags::SECRET) && node.has(Flags::FILLED));
    if !has_filled_secret && !texts().any(|text| text.contains(MASK)) {
        return Ok(());
    }
    // Words that the masked page shows are found whatever the secret is.
    let is_shown = |words: &&str| texts().any(|text| fold(text).contains(&fold(words)));
    let by_words = selectors.iter().filter(|it| TESTS_WORDS.is_match(it) || is_xpath_probe(it));
    let seeks_shown = |selector: &&str| {
        let words: Vec<&str> = LITERAL
            .captures_iter(selector)
            .filter_map(|it| Some(it.iter().skip(1).flatten().next()?.as_str()))
            .collect();
        !words.is_empty() && words.iter().all(is_shown) && !IS_PATTERN.is_match(selector)
    };
    match call.arguments["regex"].is_null() && sought.iter().all(is_shown) && by_words.into_iter().all(seeks_shown) {
        true => Ok(()),
        false => Err(refusal("The page shows a secret, so only words that it shows beside it can be looked for.")),
    }
}

/// Whether an XPath names a script, or an attribute other than those that say what an element is.
fn reaches_hidden(xpath: &str) -> bool {
    let is_plain =
        |rest: &str| ["class", "id", "role", "aria-", "type", "name", "title"].iter().any(|it| rest.starts_with(it));
    xpath.contains("script") || xpath.contains("attribute::") || !xpath.split('@').skip(1).all(is_plain)
}

fn refusal(why: &str) -> Error {
    Error::new(Code::CredentialRefused, format!("{why} Use a ref from a snapshot.")).hint("get_page_view()")
}
