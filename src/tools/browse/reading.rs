//! `get_page_view` and `get_text`.

use crate::model::{Flags, NodeIx, Snapshot};
use crate::render::familiar::Folds;
use crate::render::{self, Layout, View, ViewRequest, markdown};
use crate::session::{Owner, Reading};
use crate::tools::media::pdf::Pdf;
use crate::tools::paging::listing::same_call;
use crate::tools::paging::text_page::TextPage;
use crate::tools::prelude::*;

const MAX_TEXT_AROUND_PDF: usize = 300;

#[derive(Deserialize, JsonSchema)]
struct ViewArguments {
    /// Covers the whole result. Default 5000, least 200
    budget_tokens: Option<usize>,
    /// A ref to expand, or JSON: {role,name}, {text}, {label}, {css}; narrow by within, nth
    location: Option<Location>,
    /// An earlier read_token: only what changed
    since: Option<String>,
    /// links adds in-prose links and URLs
    mode: Option<Mode>,
    view: Option<View>,
}

#[derive(Deserialize, JsonSchema, PartialEq)]
#[serde(rename_all = "snake_case")]
enum Mode {
    Auto,
    Links,
}

pub fn get_page_view() -> Tool {
    let spec = Spec { name: "get_page_view".into(), pack: Pack::Lite, effect: Effect::Reads, gate: Gate::Free, needs: needs::Page, dialogs: Dialogs::Block, timeout: Duration::from_secs(55), description: "Read the page within a token budget: overlays, controls with refs, an outline with each part's price (~400t), then text. Ends with what it left out.".into() };
    Tool::new(spec, page_view)
}

async fn page_view(call: PageCall, arguments: ViewArguments) -> Result<Reply> {
    let mut room = call.room(arguments.budget_tokens)?;
    let (session, tab) = (call.session(), call.tab());
    let (reading, part) = call.scope(arguments.location.as_ref()).await?;
    refuse_foreign_frame(&reading, part)?;
    let earlier = arguments.since.as_deref().map(|token| session.marked(&tab, token)).transpose()?;
    let mut reply = Reply::new().with("read_token", session.mark(&tab, &reading));
    match earlier {
        Some(Some(earlier)) if part.is_none() => {
            let delta = reading.changes_since(&earlier, room);
            let footer = delta.note.map(|note| format!("not read: {note}")).unwrap_or_default();
            return Ok(reply.with("changes", delta.changes).line(delta.body).footer(footer));
        }
        Some(Some(_)) => reply = reply.with("full_read", "a location is always read whole"),
        Some(None) => reply = reply.with("full_read", "the page navigated, or that read is too old"),
        None => {}
    }
    room = room.saturating_sub(if earlier.is_some() { 16 } else { 0 });
    let links = arguments.mode == Some(Mode::Links);
    let request = ViewRequest {
        budget: room,
        envelope: call.envelope(),
        refs_given: reading.refs.elements_named(),
        part,
        view: arguments.view.unwrap_or_default(),
        links,
    };
    let view = render::page_view(&reading.snapshot, reading.layout(), &request, &mut |ix| reading.name(ix));
    if part.is_none() {
        let known = |ix| reading.refs.shown(ix);
        tab.seen.lock().note_view(&reading.snapshot, reading.layout(), &view.shown, &Folds::default(), &known);
    }
    Ok(reply
        .with("still_loading", reading.snapshot.loading)
        .with("rung", view.rung)
        .line(view.body)
        .footer(view.footer)
        .counted())
}

fn refuse_foreign_frame(reading: &Reading, part: Option<NodeIx>) -> Result<()> {
    match part.map(|ix| &reading.snapshot[ix]).filter(|node| node.has(Flags::CROSS_ORIGIN)) {
        Some(frame) => Err(crate::interaction::not_entered(frame)),
        None => Ok(()),
    }
}

#[derive(Deserialize, JsonSchema)]
struct TextArguments {
    location: Option<Location>,
    /// In characters
    start_index: Option<usize>,
    max_chars: Option<usize>,
    /// Also text that a person cannot see
    include_hidden: Option<bool>,
    /// A downloaded PDF
    file: Option<String>,
}

pub fn get_text() -> Tool {
    let spec = Spec {
        name: "get_text".into(),
        pack: Pack::Lite,
        effect: Effect::Reads,
        gate: Gate::Free,
        needs: needs::Page,
        dialogs: Dialogs::Block,
        timeout: Duration::from_secs(55),
        description: "The text of the page, a ref's part or a PDF, as Markdown, in pages.".into(),
    };
    Tool::new(spec, text)
}

/// Has the code editors that draw only a part of their text copy all of it. Whether there were any.
async fn copy_editors(call: &PageCall, reading: &Reading, part: Option<NodeIx>) -> Result<bool> {
    let (snapshot, tab) = (&reading.snapshot, call.tab());
    let nodes = &snapshot.nodes[part.map_or(snapshot.all(), |ix| snapshot.part(ix))];
    let editors = nodes.iter().filter(|node| node.has(Flags::VIRTUAL) && node.extra().input_type == "code");
    // That borrows the focus, which in the person's own tab is theirs.
    let ids: Vec<u32> = editors.map(|node| node.id).filter(|_| tab.owner() == Owner::Agent).collect();
    for &id in &ids {
        tab.unless_dialog(tab.page.content_of(id)).await?;
    }
    Ok(!ids.is_empty())
}

/// `around` is what its page has beside it.
fn pdf_text(call: &PageCall, pdf: &Pdf, around: &str, arguments: &TextArguments) -> Result<Reply> {
    let whole = format!("{around}{}", pdf.markdown());
    let page = TextPage::cut(call, &whole, arguments.start_index, arguments.max_chars)?;
    let notes: Vec<String> = page.rest(&same_call(call, "start_index")).into_iter().chain(pdf.notes()).collect();
    let footer = if notes.is_empty() { String::new() } else { format!("not read: {}", notes.join("; ")) };
    Ok(page.reply().with("pages", pdf.pages()).footer(footer))
}

/// The frame of a page that is there only to show a PDF of its own site.
fn only_pdf(snapshot: &Snapshot) -> Option<NodeIx> {
    let frames: Vec<NodeIx> = snapshot.all().filter(|&ix| snapshot[ix].is_pdf_frame()).collect();
    let origin = |address: &str| url::Url::parse(address).ok().map(|url| url.origin());
    let [frame] = frames[..] else { return None };
    let is_bare = snapshot.text(snapshot.all(), MAX_TEXT_AROUND_PDF).len() < MAX_TEXT_AROUND_PDF;
    (is_bare && origin(&snapshot[frame].extra().url) == origin(&snapshot.url)).then_some(frame)
}

async fn text(call: PageCall, arguments: TextArguments) -> Result<Reply> {
    if let Some(pdf) = Pdf::wanted(&call, arguments.file.as_deref()).await? {
        return pdf_text(&call, &pdf, "", &arguments);
    }
    let with_hidden = arguments.include_hidden.unwrap_or(false);
    let (mut reading, mut part) = call.scope(arguments.location.as_ref()).await?;
    if let Some(pdf) = Pdf::in_frame(&call, &reading.snapshot, part).await? {
        return pdf_text(&call, &pdf, "", &arguments);
    }
    // If that fails, the page is read as any other, and its last line names the frame.
    let only = (part.is_none() && !with_hidden).then(|| only_pdf(&reading.snapshot)).flatten();
    if let Ok(Some(pdf)) = Pdf::in_frame(&call, &reading.snapshot, only).await {
        return pdf_text(&call, &pdf, &(markdown::text(&reading.snapshot, reading.layout()) + "\n\n"), &arguments);
    }
    refuse_foreign_frame(&reading, part)?;
    if copy_editors(&call, &reading, part).await? || with_hidden {
        let element = part.map(|ix| reading.snapshot[ix].id);
        reading = if with_hidden { call.session().read_with_hidden(&call.tab()).await? } else { call.read().await? };
        part = element
            .map(|id| {
                reading
                    .snapshot
                    .by_id(id)
                    .ok_or_else(|| Error::new(Code::StaleAnchor, "The element went while it was read.").retryable())
            })
            .transpose()?;
    }
    let snapshot = &reading.snapshot;
    let nodes = part.map_or(snapshot.all(), |ix| snapshot.part(ix));
    let mut whole = match part {
        Some(_) => markdown::text(snapshot, &Layout::of_part(snapshot, nodes.clone())),
        None => markdown::text(snapshot, reading.layout()),
    };
    let hidden = if with_hidden { markdown::hidden_text(snapshot, nodes.clone()) } else { String::new() };
    if !hidden.is_empty() {
        whole = format!("{whole}\n\n## Hidden text, which a person cannot see\n\n{}", hidden.trim_end());
    }
    let page = TextPage::cut(&call, &whole, arguments.start_index, arguments.max_chars)?;
    let location = part.map(|ix| format!("location=\"{}\", ", reading.name(ix))).unwrap_or_default();
    let rest = page.rest(&format!("get_text({location}{}", if with_hidden { "include_hidden=true, " } else { "" }));
    let pdfs = nodes.clone().filter(|&ix| snapshot[ix].is_pdf_frame()).take(3);
    let pdfs = pdfs.map(|ix| render::pdf_note(reading.name(ix)));
    let notes = rest.into_iter().chain(pdfs).collect();
    Ok(page.reply().with("still_loading", snapshot.loading).footer(markdown::footer(
        snapshot,
        nodes,
        notes,
        with_hidden,
    )))
}
