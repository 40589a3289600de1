//! Gathers everything on a page that pairs a name with a value, and says where each pair came from.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;
use serde::Serialize;
use serde_json::Value;

use super::table::Grid;
use super::{passages, words_of};
use crate::model::{Flags, Kind, Metadata, NodeIx, Snapshot};

/// Follows a selector, in the key of a link's address.
pub const ADDRESS_OF: &str = " @href";
const MAX_LABEL_CHARS: usize = 48;
const MAX_PASSAGES: usize = 20_000;
/// Things that a page describes besides its subject.
const SIDE_TYPES: [&str; 12] = [
    "Comment",
    "UserComments",
    "WPHeader",
    "WPSideBar",
    "BreadcrumbList",
    "WebSite",
    "WebPage",
    "Organization",
    "NewsMediaOrganization",
    "ImageObject",
    "SiteNavigationElement",
    "Person",
];

/// The most trusted first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Source {
    Selector,
    JsonLd,
    Microdata,
    Table,
    Label,
    FormField,
    Heading,
    Meta,
    ClassName,
    Link,
    Pattern,
    Document,
}

#[derive(Debug, Clone)]
pub struct Evidence {
    pub source: Source,
    /// The page's own name for the value; a path in structured data.
    pub key: String,
    pub value: String,
    /// About something other than the page's subject, such as the site or a menu.
    pub is_aside: bool,
}

impl Evidence {
    pub fn new(source: Source, key: impl Into<String>, value: impl Into<String>) -> Self {
        let value = value.into();
        let value = if source == Source::Selector { value } else { without_struck_out(&value).into_owned() };
        Self { source, key: key.into(), value, is_aside: false }
    }
}

/// What is struck out, such as a former price, no longer holds.
pub(super) fn without_struck_out(text: &str) -> Cow<'_, str> {
    static STRUCK_OUT: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"^\s*~~.*?~~\s*|\s*~~.*?~~").expect("a valid pattern"));
    STRUCK_OUT.replace_all(text, "")
}

/// What the page declares about itself.
pub fn declared(snapshot: &Snapshot, metadata: &Metadata) -> Vec<Evidence> {
    let mut found = Vec::new();
    for (source, things) in [(Source::JsonLd, &metadata.json_ld), (Source::Microdata, &metadata.microdata)] {
        let things =
            things.iter().flat_map(|thing| thing["@graph"].as_array().map_or(std::slice::from_ref(thing), |all| all));
        for thing in things {
            let start = found.len();
            flatten(source, "", thing, &mut found);
            let is_aside = SIDE_TYPES.iter().any(|side| thing["@type"] == *side);
            found[start..].iter_mut().for_each(|evidence| evidence.is_aside = is_aside);
        }
    }
    found.extend(metadata.meta.iter().map(|(name, content)| Evidence::new(Source::Meta, name, content)));
    found.extend(metadata.link("canonical").map(|url| Evidence::new(Source::Meta, "canonical url", url)));
    let own = [("title", &snapshot.title), ("url", &snapshot.url), ("language", &metadata.language)];
    found.extend(own.map(|(key, value)| Evidence::new(Source::Document, key, value)));
    found
}

fn flatten(source: Source, path: &str, value: &Value, into: &mut Vec<Evidence>) {
    match value {
        Value::Null => {}
        Value::Array(items) => items.iter().for_each(|item| flatten(source, path, item, into)),
        Value::Object(fields) => {
            for (name, field) in fields.iter().filter(|(name, _)| !name.starts_with('@')) {
                flatten(source, format!("{path}.{name}").trim_start_matches('.'), field, into);
            }
        }
        Value::String(text) => {
            let term = text.split_once("://schema.org/").map_or(text.as_str(), |(_, term)| term);
            into.push(Evidence::new(source, path, term));
        }
        other => into.push(Evidence::new(source, path, other.to_string())),
    }
}

/// What a person can read in a part of the page.
pub fn visible(snapshot: &Snapshot, part: Range<NodeIx>) -> Vec<Evidence> {
    let mut found = Vec::new();
    let is_aside =
        |ix: NodeIx| snapshot.enclosing(ix, |node| node.is_furniture()).is_some_and(|above| above > part.start);
    let mut add =
        |at: Option<NodeIx>, evidence| found.push(Evidence { is_aside: at.is_some_and(is_aside), ..evidence });
    let headings = part.clone().filter(|&ix| snapshot[ix].kind == Kind::Heading);
    if let Some(top) = headings.min_by_key(|&ix| (is_aside(ix), snapshot[ix].extra().level)) {
        add(Some(top), Evidence::new(Source::Heading, "title", words_of(snapshot, top)));
    }
    for ix in part.clone() {
        let node = &snapshot[ix];
        if node.is_field() && !node.has(Flags::SECRET) {
            add(Some(ix), Evidence::new(Source::FormField, &*node.name, words_of(snapshot, ix)));
        } else if let Some((scheme @ ("mailto" | "tel"), rest)) =
            node.value.as_deref().and_then(|it| it.split_once(':'))
        {
            let key = if scheme == "tel" { "phone" } else { "email" };
            add(Some(ix), Evidence::new(Source::Link, key, rest.split('?').next().unwrap_or(rest)));
        } else if node.kind == Kind::Table && snapshot.rows(ix).nth(2).is_none() {
            let grid = Grid::of(snapshot, ix).ok().filter(|grid| grid.has_header).unwrap_or_default();
            for (column, value) in grid.columns.iter().zip(grid.rows.iter().flatten()) {
                add(Some(ix), Evidence::new(Source::Table, column, &**value));
            }
        }
    }
    let passages = passages(snapshot, part.clone());
    for (number, passage) in passages.iter().enumerate().take(MAX_PASSAGES) {
        let text = passage.text.as_str();
        let pairs = text.split(['|', '·', '•']).filter_map(|piece| piece.split_once(": ").or(piece.split_once('：')));
        for (label, value) in pairs.filter(|(label, _)| is_label(label)) {
            add(passage.block, Evidence::new(Source::Label, label.trim(), value.trim()));
        }
        if let Some(block) = passage.block.filter(|_| is_label(text)) {
            let beside = value_beside(snapshot, block, passage.is_control, text.ends_with(':'));
            let next_line = || {
                let next = passages.get(number + 1).filter(|next| text.ends_with(':') && !next.text.ends_with(':'))?;
                Some((Source::Label, next.text.clone()))
            };
            let is_whole_block = snapshot.text(snapshot.span(block), 4 * MAX_LABEL_CHARS) == text;
            if let Some((source, value)) = beside.filter(|_| is_whole_block).or_else(next_line) {
                add(Some(block), Evidence::new(source, text.trim_end_matches(':'), value));
            }
        }
        let standing = without_struck_out(text);
        for (key, pattern) in PATTERNS.iter() {
            let found = pattern.captures(&standing).and_then(|groups| groups.get(1));
            if let Some(found) = found.filter(|found| *key != "price" || is_a_price(&standing, found.as_str())) {
                add(passage.block, Evidence::new(Source::Pattern, *key, found.as_str()));
            }
        }
    }
    found
}

/// Values that say by their own shape what they are.
static PATTERNS: LazyLock<[(&str, Regex); 5]> = LazyLock::new(|| {
    let month = "(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*";
    let amount = r"[0-9]+(?:[ '’][0-9]{3}|[.,][0-9]+)*(?:[.,]? ?\^[0-9]{2}|[.,][-–]|[kKmM]\b|bn\b)?";
    [
        ("price", format!("^.{{0,40}}?((?:\\B[-−–])?(?:(?:[$€£¥₹]|USD|EUR|GBP|CHF) ?{amount}|{amount}(?:€[0-9]{{2}}\\b| ?(?:[€£]|USD|EUR|GBP|CHF|kr|zł)))).{{0,40}}$")),
        ("email", r"([A-Za-z0-9._+-]+@[A-Za-z0-9-]+(?:\.[A-Za-z0-9-]+)+)".to_owned()),
        ("phone", r"(\+[0-9][0-9 ().-]{7,18}[0-9]|\([0-9]{3}\) ?[0-9]{3}-[0-9]{4})".to_owned()),
        ("date", format!("^.{{0,40}}?([0-9]{{4}}-[0-9]{{2}}-[0-9]{{2}}|{month}\\.? [0-9]{{1,2}}, [0-9]{{4}}|[0-9]{{1,2}} {month} [0-9]{{4}}).{{0,40}}$")),
        ("author", r"^[Bb]y (\p{Lu}[^ ,|]*(?: \p{Lu}[^ ,|]*){1,3})(?:$|[ ,].{0,60}$)".to_owned()),
    ]
    .map(|(key, pattern)| (key, Regex::new(&pattern).expect("a valid pattern")))
});

/// An amount in a sentence, or a condition such as "free over $50", is not what the thing costs.
fn is_a_price(text: &str, amount: &str) -> bool {
    const OTHER_AMOUNTS: &str =
        "over above under save off shipping delivery was fee million billion milliard milliards";
    let rest = text.replacen(amount, "", 1).to_lowercase();
    let words: Vec<&str> = rest.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty()).collect();
    words.len() <= 4 && !words.iter().any(|word| OTHER_AMOUNTS.split(' ').any(|other| other == *word))
}

fn is_label(text: &str) -> bool {
    text.chars().nth(MAX_LABEL_CHARS).is_none() && text.contains(char::is_alphabetic)
}

/// The cell or block that follows a label, as in a two-column table or a definition list.
fn value_beside(snapshot: &Snapshot, label: NodeIx, is_control: bool, has_colon: bool) -> Option<(Source, String)> {
    let label = snapshot
        .parent(label)
        .filter(|&above| above + 1 == label && snapshot[above].kind == Kind::Cell)
        .unwrap_or(label);
    let parent = snapshot.parent(label)?;
    let next = snapshot
        .outermost(snapshot.span(label).end..snapshot.span(parent).end, |node| node.kind != Kind::Hidden)
        .next()?;
    let source = match (snapshot[label].kind, snapshot[next].kind) {
        (Kind::Cell, Kind::Cell) => {
            let is_pair = snapshot.cells(parent).nth(2).is_none() || snapshot[label].has(Flags::HEADER) || has_colon;
            (is_pair && !snapshot[next].has(Flags::HEADER)).then_some(Source::Table)?
        }
        (Kind::Block | Kind::Heading, Kind::Block | Kind::List) if !is_control => Source::Label,
        _ => return None,
    };
    let is_form = snapshot.span(next).take(50).any(|ix| snapshot[ix].is_field());
    (!is_form).then(|| (source, snapshot.text(snapshot.span(next), 2000)))
}
