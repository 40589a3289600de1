//! `get_article`.

use crate::extract::article::article;
use crate::model::Kind;
use crate::model::text::clip;
use crate::tools::paging::listing::same_call;
use crate::tools::paging::text_page::TextPage;
use crate::tools::prelude::*;

#[derive(Deserialize, JsonSchema)]
struct Arguments {
    location: Option<Location>,
    start_index: Option<usize>,
    max_chars: Option<usize>,
    /// Default none
    links: Option<Links>,
}

#[derive(Deserialize, JsonSchema, Clone, Copy, PartialEq)]
#[serde(rename_all = "snake_case")]
enum Links {
    Inline,
    None,
}

pub fn get_article() -> Tool {
    let spec = Spec { name: "get_article".into(), pack: Pack::Extract, effect: Effect::Reads, gate: Gate::Free, needs: needs::Page, dialogs: Dialogs::Block, timeout: Duration::from_secs(55), description: "The main content (an article, a thread's posts, a product's description) without menus or adverts, as Markdown, in pages.".into() };
    Tool::new(spec, run)
}

async fn run(call: PageCall, arguments: Arguments) -> Result<Reply> {
    let ((reading, part), tab) = (call.scope(arguments.location.as_ref()).await?, call.tab());
    let snapshot = &reading.snapshot;
    let nodes = part.map_or(snapshot.all(), |ix| snapshot.part(ix));
    // A heading stands for its section, which has no element of its own.
    let holds_it =
        |&ix: &usize| snapshot.span(ix).end >= nodes.end && snapshot[ix].id != 0 && snapshot[ix].kind != Kind::Heading;
    let holder = part.and_then(|ix| [ix].into_iter().chain(snapshot.ancestors(ix)).find(holds_it));
    let html = tab.page.content_html(holder.filter(|&ix| snapshot[ix].kind != Kind::Frame).map(|ix| snapshot[ix].id));
    let (metadata, page) = tab.unless_dialog(futures::future::try_join(tab.page.metadata(), html)).await?;
    let (with_links, was_cut, is_noscript) = (arguments.links == Some(Links::Inline), page.cut, page.noscript);
    let found =
        tokio::task::spawn_blocking(move || article(&reading.snapshot, nodes, &metadata, &page.html, with_links)).await;
    let none = || {
        Error::new(Code::NotFound, "No article was found on this page.").because(Reason::NoArticle).hint("get_text()")
    };
    let found = found.ok().flatten().ok_or_else(none)?;
    let lines = [("title", Some(found.title)), ("byline", found.byline), ("date", found.date)];
    let head: String =
        lines.iter().filter_map(|(name, text)| Some(format!("{name}: {}\n", clip(text.as_ref()?, 300)))).collect();
    let whole = call.vault().redact(&format!("{head}\n{}", found.body)).into_owned();
    // The extractor puts spaces between inline elements, which can break a secret in two.
    let hides_secret =
        |line: &str| Some(line.replace(' ', "")).is_some_and(|joined| call.vault().redact(&joined) != joined);
    let lines = whole.lines().map(|line| if hides_secret(line) { crate::policy::MASK } else { line });
    let whole = lines.collect::<Vec<_>>().join("\n");
    let page = TextPage::cut(&call, &whole, arguments.start_index, arguments.max_chars)?;
    let rest = page.rest(&same_call(&call, "start_index")).map(|rest| format!("not read: {rest}"));
    Ok(page
        .reply()
        .with("kind", found.kind)
        .with("from_noscript", is_noscript)
        .with("incomplete", was_cut.then_some("the page is too large to read to its end"))
        .footer(rest.unwrap_or_default()))
}
