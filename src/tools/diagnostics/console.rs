//! `list_console` and `get_page_errors`.

use crate::model::text::clip;
use crate::session::{Line, Severity, Since};
use crate::tools::arguments::since;
use crate::tools::paging::listing::{Listing, same_call};
use crate::tools::prelude::*;

const DEFAULT_LIMIT: usize = 50;
const MAX_STACK_FRAMES: usize = 8;

#[derive(Deserialize, JsonSchema)]
struct ConsoleArguments {
    /// This and graver. Default all
    level: Option<Level>,
    /// "navigation" or a read_token
    since: Option<String>,
    limit: Option<usize>,
    /// Counted back from the newest
    start_index: Option<usize>,
}

#[derive(Deserialize, JsonSchema, Clone, Copy, PartialEq)]
#[serde(rename_all = "snake_case")]
enum Level {
    All,
    Debug,
    Log,
    Info,
    Warn,
    Warning,
    Error,
}

pub fn list_console() -> Tool {
    let spec = Spec {
        name: "list_console".into(),
        pack: Pack::Diagnostics,
        effect: Effect::Reads,
        gate: Gate::Free,
        needs: needs::Page,
        dialogs: Dialogs::DoNotMatter,
        timeout: Duration::from_secs(55),
        description: "The page's latest console messages, repeats folded.".into(),
    };
    Tool::new(spec, console)
}

async fn console(call: PageCall, arguments: ConsoleArguments) -> Result<Reply> {
    let least = match arguments.level.unwrap_or(Level::All) {
        Level::All | Level::Debug => Severity::Debug,
        Level::Log | Level::Info => Severity::Info,
        Level::Warn | Level::Warning => Severity::Warning,
        Level::Error => Severity::Error,
    };
    let describe = |line: &Line| {
        let shows_source =
            line.severity >= Severity::Warning && line.severity != Severity::Uncaught && !line.source.is_empty();
        let without_column = line.source.rsplit_once(':').map_or("", |(place, _)| place);
        let source = if shows_source { format!(" ({})", clip(without_column, 200)) } else { String::new() };
        format!("{}{source}", opening(line))
    };
    let since = since::parse(&call, arguments.since.as_deref())?;
    list(&call, least, since, Listing::new("message", 0, arguments.start_index, arguments.limit), describe).await
}

#[derive(Deserialize, JsonSchema)]
struct ErrorArguments {
    since: Option<String>,
    limit: Option<usize>,
    start_index: Option<usize>,
}

pub fn get_page_errors() -> Tool {
    let spec = Spec {
        name: "get_page_errors".into(),
        pack: Pack::Diagnostics,
        effect: Effect::Reads,
        gate: Gate::Free,
        needs: needs::Page,
        dialogs: Dialogs::DoNotMatter,
        timeout: Duration::from_secs(55),
        description: "The page's uncaught exceptions and rejections, with stacks.".into(),
    };
    Tool::new(spec, errors)
}

async fn errors(call: PageCall, arguments: ErrorArguments) -> Result<Reply> {
    let describe = |line: &Line| {
        let frames = line.source.lines().map(str::trim).filter(|frame| !frame.is_empty() && !line.text.contains(frame));
        let stack: String = frames.take(MAX_STACK_FRAMES).map(|frame| format!("\n  {}", clip(frame, 250))).collect();
        opening(line) + &stack
    };
    let since = since::parse(&call, arguments.since.as_deref())?;
    list(&call, Severity::Uncaught, since, Listing::new("error", 0, arguments.start_index, arguments.limit), describe)
        .await
}

async fn list(
    call: &PageCall,
    least: Severity,
    since: Since,
    listing: Listing,
    describe: impl Fn(&Line) -> String,
) -> Result<Reply> {
    let session = call.session();
    // This round trip also lets in the events that were on their way.
    session.gather_secrets().await;
    let (mut lines, dropped) = session.console.lock().since(call.tab().page.id(), since);
    lines.retain(|line| line.severity >= least);
    let listing = Listing { total: lines.len(), limit: listing.limit.or(Some(DEFAULT_LIMIT)), ..listing };
    let shown = lines.iter_mut().skip(listing.start.unwrap_or(0)).take(listing.limit.unwrap_or(DEFAULT_LIMIT));
    let stacks = shown.filter(|line| line.severity >= Severity::Warning).map(|line| &mut line.source);
    session.map_stacks(&call.tab().url(), stacks.collect()).await;
    let masked = |line: &Line| {
        let mut line = line.clone();
        line.text = call.vault().redact_traffic(&line.text);
        line
    };
    let window = listing.lines(call, |at| describe(&masked(&lines[at])))?.reversed();
    let reply = window.reply(&same_call(call, "start_index"), "start_index");
    Ok(reply.with("dropped", Some(dropped).filter(|count| *count > 0)).line(window.text()))
}

fn opening(line: &Line) -> String {
    let repeats = if line.count > 1 { format!(" ×{}", line.count) } else { String::new() };
    let earlier = if line.is_earlier { ", earlier page" } else { "" };
    let severity = format!("{:?}", line.severity).to_lowercase();
    format!("[{severity}{repeats}{earlier}] {}", clip(&line.text, 1000).replace('\n', "\n  "))
}
