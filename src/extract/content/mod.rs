//! Chooses the main content of pages that are no articles: a thread's posts, a product's description, a list's entries.

mod blocks;
mod kind;

use std::ops::Range;

use self::blocks::{Block, Element, Page};
pub(crate) use self::kind::{Declared, PageKind};
use self::kind::{POST_WORDS, Repeated, has_price, kind_of};

const MIN_THREAD_BYTES: usize = 100;

/// The kind of page, and its main content with a line for each block. `article` is what was chosen for an article.
pub(crate) fn choose(html: &str, declared: &Declared, article: String) -> (PageKind, String) {
    let page = Page::parse(html);
    let repeated = Repeated::of(&page);
    let kind = kind_of(&page, &repeated, declared);
    let chosen: Vec<&Block> = match kind {
        PageKind::Forum => thread(&page, &repeated),
        PageKind::Product => product(&page, &repeated),
        _ => body(&page, &repeated, kind),
    };
    let own = chosen.iter().map(|block| block.text.as_str()).collect::<Vec<_>>().join("\n");
    let is_missed = match kind {
        PageKind::Forum => own.len() >= MIN_THREAD_BYTES,
        PageKind::Product => own.len() * 2 > article.len() && lacks_much_of(&article, &chosen),
        PageKind::Listing => article.len() * 10 < own.len() * 7,
        _ => article.len() * 100 < own.len() * 15,
    };
    (kind, if is_missed { own } else { article })
}

/// Whether a text lacks over a quarter of these blocks.
fn lacks_much_of(text: &str, blocks: &[&Block]) -> bool {
    let letters = |text: &str| text.replace(|c: char| !c.is_alphanumeric(), "");
    let text = letters(text);
    let missing =
        blocks.iter().filter(|block| memchr::memmem::find(text.as_bytes(), letters(&block.text).as_bytes()).is_none());
    let length = |block: &&Block| block.text.len();
    missing.map(length).sum::<usize>() * 4 > blocks.iter().map(length).sum()
}

fn thread<'a>(page: &'a Page, repeated: &Repeated) -> Vec<&'a Block> {
    let Some(first) = repeated.posts.first() else { return body(page, repeated, PageKind::Forum) };
    let mut keeps = vec![None; page.blocks.len()];
    // The question may have a template of its own, and so may a comment on an answer.
    let opening = page.title().unwrap_or(first.blocks.start).min(first.blocks.start)..first.blocks.start;
    let is_part = |it: &&Element| it.is_called(POST_WORDS) && it.blocks.start >= opening.start;
    for blocks in page.elements.iter().filter(is_part).map(|it| it.blocks.clone()).chain([opening.clone()]) {
        keeps[blocks].fill(Some(false));
    }
    repeated.posts.iter().for_each(|post| keeps[post.blocks.clone()].fill(Some(true)));
    let is_kept = |block: &Block, whole: bool| block.is_content() && (whole || block.prose() > 0 || block.is_code);
    page.blocks
        .iter()
        .zip(keeps)
        .filter(|(block, keeps)| keeps.is_some_and(|whole| is_kept(block, whole)))
        .map(|it| it.0)
        .collect()
}

fn product<'a>(page: &'a Page, repeated: &Repeated) -> Vec<&'a Block> {
    let part = main_part(page);
    let of_others = |at: usize| {
        repeated
            .cards
            .iter()
            .any(|card| card.blocks.contains(&at) && page.blocks[card.blocks.clone()].iter().any(has_price))
    };
    let reviews: Vec<Range<usize>> = page
        .elements
        .iter()
        .filter(|it| it.is_called("review reviews") && page.title().is_none_or(|title| !it.blocks.contains(&title)))
        .map(|it| it.blocks.clone())
        .collect();
    let is_own = |&at: &usize| !of_others(at) && !reviews.iter().any(|review| review.contains(&at));
    part.filter(is_own).map(|at| &page.blocks[at]).filter(|block| block.is_content() && !block.is_link()).collect()
}

fn body<'a>(page: &'a Page, repeated: &Repeated, kind: PageKind) -> Vec<&'a Block> {
    let has_entries = matches!(kind, PageKind::Listing | PageKind::Collection);
    let in_card = |at: usize| has_entries && repeated.cards.iter().any(|card| card.blocks.contains(&at));
    let blocks = main_part(page).map(|at| (at, &page.blocks[at]));
    blocks
        .filter(|(at, block)| block.is_content() && (!block.is_link() || block.heading > 0 || in_card(*at)))
        .map(|(_, block)| block)
        .collect()
}

/// From the title, within `main` if that has most of the page.
fn main_part(page: &Page) -> Range<usize> {
    let all = 0..page.blocks.len();
    let main = page
        .elements
        .iter()
        .find(|it| it.is_called("main") && page.content(it.blocks.clone()) * 2 > page.content(all.clone()));
    let part = main.map_or(all, |main| main.blocks.clone());
    let title = page
        .title()
        .filter(|title| part.contains(title) && page.content(part.start..*title) * 2 < page.content(part.clone()));
    title.unwrap_or(part.start)..part.end
}
