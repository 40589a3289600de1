//! `get_article`.

use crate::extract::article::article;
use crate::model::text::clip;
use crate::tools::common::paging::same_call;
use crate::tools::common::text_page::TextPage;
use crate::tools::prelude::*;

#[derive(Deserialize, JsonSchema)]
struct Arguments {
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
    let spec = Spec { name: "get_article".into(), pack: Pack::Extract, effect: Effect::Reads, gate: Gate::Free, needs: needs::Page, dialogs: Dialogs::Block, timeout: Duration::from_secs(55), description: "The page's article without menus, adverts or comments: title, byline, date, then the body as Markdown, in pages.".into() };
    Tool::new(spec, run)
}

async fn run(call: PageCall, arguments: Arguments) -> Result<Reply> {
    let (reading, tab) = (call.read().await?, call.tab());
    let (metadata, (html, was_cut)) =
        tab.unless_dialog(futures::future::try_join(tab.page.metadata(), tab.page.visible_html())).await?;
    let with_links = arguments.links == Some(Links::Inline);
    let found = tokio::task::spawn_blocking(move || article(&reading.snapshot, &metadata, &html, with_links)).await;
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
        .with("incomplete", was_cut.then_some("the page is too large to read to its end"))
        .footer(rest.unwrap_or_default()))
}
