//! Chooses a page's main content, block by block, with a trained classifier.

mod blocks;
mod choice;
mod context;
mod extractor;
mod features;
mod kind;
mod model;
mod outline;
mod overlap;
mod words;

use self::blocks::Page;
use self::context::{Context, chance};
use self::features::Features;
pub(crate) use self::kind::{Declared, PageKind};
use self::model::MODEL;
use self::outline::Outline;

/// The text of one block.
pub(super) struct Line {
    pub text: String,
    pub is_main: bool,
}

pub(super) struct Content {
    pub kind: PageKind,
    /// All of the page's, in order.
    pub lines: Vec<Line>,
    pub byline: Option<String>,
    pub date: Option<String>,
}

pub(super) fn choose(html: &str, declared: &Declared) -> Content {
    std::thread::scope(|scope| {
        // The extractor takes as long as all the rest, so it runs beside the steps that do not need it.
        let extracting = scope.spawn(|| extractor::extract(html));
        let page = Page::parse(html);
        let (outline, all) = (Outline::of(&page), 0..page.blocks.len());
        let scores: Vec<_> = all.clone().map(|at| MODEL.score_words(&words::bags(&page, &outline, at))).collect();
        let context = Context::of(&page, &outline, &scores);
        let extracted = extracting.join().unwrap_or_default();
        let features = Features::of(&page, &outline, declared, &extracted.content_text);
        let rows = all.map(|at| [features.row(at), context.row(at)].concat());
        let chances: Vec<f32> = MODEL.score_blocks(rows).into_iter().map(chance).collect();
        let (kind, chosen) = (features.kind, choice::choose_blocks(&page, &chances));
        let lines = page.blocks.into_iter().zip(chosen).map(|(block, is_main)| Line { text: block.text, is_main });
        let date = extracted.metadata.date.map(|date| date.date_naive().to_string());
        Content { kind, lines: lines.collect(), byline: extracted.metadata.author, date }
    })
}
