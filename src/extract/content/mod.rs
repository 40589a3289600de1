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
    // The extractor is the slowest step, so others run beside it. It recurses, and needs this thread's large stack.
    let (extracted, parsed) = std::thread::scope(|scope| {
        let parsing = scope.spawn(|| parse(html));
        (extractor::extract(html), parsing.join())
    });
    let (page, outline, scores) = parsed.unwrap_or_else(|panic| std::panic::resume_unwind(panic));
    let features = Features::of(&page, &outline, declared, &extracted.content_text);
    let context = Context::of(&page, &outline, &scores);
    let rows = (0..page.blocks.len()).map(|at| [features.row(at), context.row(at)].concat());
    let chances: Vec<f32> = MODEL.score_blocks(rows).into_iter().map(chance).collect();
    let (kind, chosen) = (features.kind, choice::choose_blocks(&page, &chances));
    let lines = page.blocks.into_iter().zip(chosen).map(|(block, is_main)| Line { text: block.text, is_main });
    let date = extracted.metadata.date.map(|date| date.date_naive().to_string());
    Content { kind, lines: lines.collect(), byline: extracted.metadata.author, date }
}

/// The page's blocks, their groups, and the scores of their words.
fn parse(html: &str) -> (Page, Outline, Vec<[f32; words::BAGS]>) {
    let page = Page::parse(html);
    let outline = Outline::of(&page);
    let scores = (0..page.blocks.len()).map(|at| MODEL.score_words(&words::bags(&page, &outline, at))).collect();
    (page, outline, scores)
}
