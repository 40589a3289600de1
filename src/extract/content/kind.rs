//! Tells what kind of page it is, from what it declares and from what it repeats.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use super::blocks::{Block, Element, Page};

const POST_WORDS: &str = "post message comment reply answer cooked postbody usertext commtext postcontent";
const FEWEST_CARDS: usize = 4;

static PRICE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"\p{Sc}\s?\d|\d\s?\p{Sc}|\d[.,]\d\d\s?(?:USD|EUR|GBP|kr|zł)"));
static BUY: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?i)^(?:add to (?:cart|bag|basket)|buy (?:it )?now|in den warenkorb|ajouter au panier|añadir)")
});
static FORUM: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i)forum|discourse|discuss|phpbb|vbulletin|communit|/threads?/|/t/|/topics?/|/questions?/|/comments/|viewtopic|showthread",
    )
});
static MANUAL: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i)\bdocs?\b|documentation|/reference/|/manual/|sphinx|docutils|mkdocs|docusaurus"));
static OFFER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i)^(?:get (?:a |your )?(?:free )?(?:quote|started|in touch)|contact (?:us|sales)|(?:book|request|schedule) |start (?:your )?free)",
    )
});

fn pattern(pattern: &str) -> Regex {
    Regex::new(pattern).expect("a valid pattern")
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum PageKind {
    Article,
    Documentation,
    Service,
    Forum,
    Product,
    /// Of products.
    Collection,
    Listing,
}

/// What a page says of itself for machines.
#[derive(Default)]
pub(crate) struct Declared {
    types: Vec<String>,
    /// Its address and its generator.
    names: String,
    pub(super) description: String,
    pub(super) reviews: String,
}

impl Declared {
    pub fn new<'a>(items: impl Iterator<Item = &'a Value> + Clone, meta: &[(String, String)], address: &str) -> Self {
        fn types(item: &Value) -> Vec<String> {
            match item {
                Value::Array(items) => items.iter().flat_map(types).collect(),
                Value::String(name) => vec![name.rsplit('/').next().unwrap_or(name).to_lowercase()],
                Value::Object(fields) => ["@type", "@graph", "mainEntity"]
                    .iter()
                    .filter_map(|key| fields.get(*key))
                    .flat_map(types)
                    .collect(),
                _ => Vec::new(),
            }
        }
        let said = |wanted: &'static [&str]| {
            meta.iter().filter(|(name, _)| wanted.contains(&name.as_str())).map(|(_, content)| content.as_str())
        };
        let written = |keys: &'static [&str]| items.clone().flat_map(move |item| texts(item, keys));
        let descriptions = said(&["description", "og:description"]).chain(written(&["description", "articleBody"]));
        Self {
            description: descriptions.collect::<Vec<_>>().join("\n"),
            reviews: written(&["reviewBody"]).collect::<Vec<_>>().join("\n"),
            types: items
                .flat_map(types)
                .chain(said(&["og:type"]).map(|kind| format!("og:{}", kind.to_lowercase())))
                .collect(),
            names: said(&["generator", "og:url"]).chain([address]).collect::<Vec<_>>().join(" "),
        }
    }

    pub(super) fn count(&self, any_of: &str) -> usize {
        self.types.iter().filter(|kind| any_of.split(' ').any(|wanted| wanted == *kind)).count()
    }
}

/// The strings under these keys, at any depth.
fn texts<'a>(item: &'a Value, keys: &[&str]) -> Vec<&'a str> {
    let of_field = |(key, value): (&String, &'a Value)| match value {
        Value::String(text) if keys.contains(&key.as_str()) => vec![text.as_str()],
        _ => texts(value, keys),
    };
    match item {
        Value::Array(items) => items.iter().flat_map(|item| texts(item, keys)).collect(),
        Value::Object(fields) => fields.iter().flat_map(of_field).collect(),
        _ => Vec::new(),
    }
}

/// What a page has many of.
pub(super) struct Repeated<'a> {
    pub posts: Vec<&'a Element>,
    pub cards: Vec<&'a Element>,
}

impl<'a> Repeated<'a> {
    pub fn of(page: &'a Page) -> Self {
        let families = page.families();
        let is_post =
            |family: &&Vec<&Element>| family.iter().filter(|it| it.is_called(POST_WORDS)).count() * 2 > family.len();
        // The innermost that has the words: around it are its author's rank and a row of buttons.
        let worth = |family: &&Vec<&Element>| {
            let blocks =
                family.iter().flat_map(|it| &page.blocks[it.blocks.clone()]).filter(|block| block.is_content());
            blocks
                .map(|block| if block.is_link() { -5 } else { block.text.len().min(2000) as isize - 25 })
                .sum::<isize>()
        };
        let is_card = |card: &Element| {
            let blocks = &page.blocks[card.blocks.clone()];
            (2..=30).contains(&blocks.len())
                && blocks.iter().any(|block| block.is_link() || block.heading > 0 || has_price(block))
        };
        let cards = families.iter().filter(|family| {
            family.len() >= FEWEST_CARDS && family.iter().filter(|it| is_card(it)).count() * 4 >= family.len() * 3
        });
        let size =
            |family: &&Vec<&Element>| family.iter().map(|it| page.content(it.blocks.clone()).min(600)).sum::<usize>();
        Self {
            posts: families.iter().filter(is_post).max_by_key(worth).cloned().unwrap_or_default(),
            cards: cards.max_by_key(size).cloned().unwrap_or_default(),
        }
    }
}

pub(super) fn has_price(block: &Block) -> bool {
    block.text.len() < 120 && PRICE.is_match(&block.text)
}

pub(super) fn kind_of(page: &Page, repeated: &Repeated, declared: &Declared) -> PageKind {
    let all = 0..page.blocks.len();
    let (prose, content) = (page.prose(all.clone()), page.content(all));
    let own = || page.blocks.iter().filter(|block| !block.is_chrome && !block.is_aside);
    let in_posts: usize = repeated.posts.iter().map(|post| page.prose(post.blocks.clone())).sum();
    let in_cards: usize = repeated.cards.iter().map(|card| page.content(card.blocks.clone())).sum();
    let priced = repeated.cards.iter().filter(|card| page.blocks[card.blocks.clone()].iter().any(has_price)).count();
    let has_products = priced >= FEWEST_CARDS && priced * 2 > repeated.cards.len();
    let is_article = declared.count("article newsarticle blogposting reportagenewsarticle techarticle") > 0;
    let buy_buttons = own().filter(|block| block.text.len() < 40 && BUY.is_match(&block.text)).count();
    let longest = own().map(Block::prose).filter(|length| *length >= 200).sum::<usize>();
    // A blog's front page has posts too, each under a link.
    let is_teaser =
        |post: &&Element| page.blocks[post.blocks.clone()].iter().any(|block| block.heading > 0 && block.is_link());
    let is_all_posts = repeated.posts.len() > 2 && in_posts * 5 > prose * 4 && !repeated.posts.iter().any(is_teaser);
    let declares_product =
        declared.count("og:product og:product.item productgroup") > 0 || declared.count("product") == 1;
    match () {
        () if declared.count("discussionforumposting qapage") > 0 => PageKind::Forum,
        () if FORUM.is_match(&declared.names) && repeated.posts.len() > 1 && in_posts * 2 > prose => PageKind::Forum,
        () if !is_article && declared.count("og:article") == 0 && is_all_posts => PageKind::Forum,
        () if !is_article && has_products && in_cards * 2 > content => PageKind::Collection,
        () if !is_article && declares_product && declared.count("collectionpage itemlist") == 0 => PageKind::Product,
        () if !is_article && (1..=3).contains(&buy_buttons) && own().any(has_price) => PageKind::Product,
        () if !is_article && (has_products || declared.count("og:product.group offercatalog") > 0) => {
            PageKind::Collection
        }
        () if in_cards * 2 > content
            && (longest * 2 < content || declared.count("collectionpage") > 0)
            && !is_article =>
        {
            PageKind::Listing
        }
        () if MANUAL.is_match(&declared.names) || !is_article && own().filter(|block| block.is_code).count() > 2 => {
            PageKind::Documentation
        }
        () if !is_article && own().any(|block| block.text.len() < 40 && OFFER.is_match(&block.text)) => {
            PageKind::Service
        }
        () => PageKind::Article,
    }
}
