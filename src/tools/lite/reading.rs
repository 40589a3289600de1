//! `get_page_view` and `get_text`.

use crate::model::text::{counted, prefix};
use crate::model::{Flags, NodeIx};
use crate::render::{self, Layout, View, ViewRequest, markdown, meter};
use crate::session::Reading;
use crate::tools::frame::prelude::*;

const MAX_CHARS: usize = 1_000_000;
/// What a text read's header and footer may add to a view's envelope.
const TEXT_FRAME: usize = 90;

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
    let spec = Spec::reads_page(
        Pack::Lite,
        "get_page_view",
        "Read the page within a token budget: overlays, controls with refs, an outline with each part's price (~400t), then text. Ends with what it left out.",
    );
    Tool::new(spec, page_view)
}

async fn page_view(call: Call, arguments: ViewArguments) -> Result<Reply> {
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
    Ok(reply.with("rung", view.rung).line(view.body).footer(view.footer).counted())
}

fn refuse_foreign_frame(reading: &Reading, part: Option<NodeIx>) -> Result<()> {
    match part.map(|ix| &reading.snapshot[ix]).filter(|node| node.has(Flags::CROSS_ORIGIN)) {
        Some(frame) => {
            let message =
                "That frame belongs to another origin, and is never entered. Its address can be opened as a page.";
            Err(Error::new(Code::UnsupportedContent, message)
                .because(Reason::CrossOrigin)
                .page_text(frame.extra().url.clone()))
        }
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
}

pub fn get_text() -> Tool {
    let spec =
        Spec::reads_page(Pack::Lite, "get_text", "The text of the page or of a ref's part, as Markdown, in pages.");
    Tool::new(spec, text)
}

async fn text(call: Call, arguments: TextArguments) -> Result<Reply> {
    let with_hidden = arguments.include_hidden.unwrap_or(false);
    let (mut reading, mut part) = call.scope(arguments.location.as_ref()).await?;
    refuse_foreign_frame(&reading, part)?;
    if with_hidden {
        let element = part.map(|ix| reading.snapshot[ix].id);
        reading = call.session().read_with_hidden(&call.tab()).await?;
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
    Ok(page.reply().footer(markdown::footer(snapshot, nodes, rest.into_iter().collect(), with_hidden)))
}

/// One page of a long text, bounded by `max_chars` if that was given and by the default budget if not.
pub struct TextPage<'a> {
    pub text: &'a str,
    total: usize,
    next: usize,
    /// The tokens of the rest, scaled from this page's.
    rest_tokens: usize,
}

impl<'a> TextPage<'a> {
    pub fn cut(call: &Call, whole: &'a str, start_index: Option<usize>, max_chars: Option<usize>) -> Result<Self> {
        let (start, total) = (start_index.unwrap_or(0), whole.chars().count());
        if start > 0 && start >= total {
            return Err(Error::new(
                Code::RangeOutOfBounds,
                format!("`start_index` is past the end: the text has {}.", counted(total, "character")),
            )
            .hint(format!("{}(start_index=0)", call.name())));
        }
        let byte_at = |text: &str, chars: usize| text.char_indices().nth(chars).map_or(text.len(), |(at, _)| at);
        let rest = &whole[byte_at(whole, start)..];
        let text = match max_chars {
            Some(0) => return Err(Error::bad_params("`max_chars` is at least 1.")),
            Some(chars) => {
                call.bound_by_characters();
                let end = byte_at(rest, chars.min(MAX_CHARS));
                Some(prefix(rest, end)).filter(|text| !text.is_empty()).unwrap_or(&rest[..end])
            }
            None => meter::take(rest, call.room(None)?.saturating_sub(TEXT_FRAME).max(40)),
        };
        let sample = prefix(&rest[text.len()..], 8000);
        let rest_tokens = meter::count(sample) * (rest.len() - text.len()) / sample.len().max(1);
        Ok(Self { text, total, next: start + text.chars().count(), rest_tokens })
    }

    pub fn reply(&self) -> Reply {
        Reply::new()
            .with("total_chars", self.total)
            .with("next_start_index", (self.next < self.total).then_some(self.next))
            .line(self.text)
    }

    /// What is left and the call that reads on; `call_opening` is that call up to its `start_index`.
    pub fn rest(&self, call_opening: &str) -> Option<String> {
        (self.next < self.total)
            .then(|| format!("~{}t more; {call_opening}start_index={}) reads on", self.rest_tokens.max(1), self.next))
    }
}
