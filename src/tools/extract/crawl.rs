//! `read_pages` and `aggregate`. Every page is opened by a call of its own, so each passes the same gates and budgets.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Instant;

use futures::StreamExt;
use serde_json::{Map, Value, json};

use super::answers::answer;
use super::tiers::{Tiers, check_count};
use super::turning::{Pager, Stop, Turn, loaded, navigation};
use crate::extract::schema::{self, Field};
use crate::model::text::{clip, prefix};
use crate::model::{NodeIx, Snapshot};
use crate::render::{Layout, markdown, meter};
use crate::session::{Session, Tab};
use crate::tools::paging::listing::{Listing, shrunk};
use crate::tools::prelude::*;

const MAX_PAGES: usize = 50;
const MAX_CHARS: usize = 1_000_000;
const PARALLEL_PAGES: usize = 4;
/// No page is begun after this, so that what was read gets back before a client gives up.
const WORK_TIME: Duration = Duration::from_secs(40);

#[derive(Deserialize, JsonSchema)]
struct SeriesArguments {
    /// Default 5
    max_pages: Option<usize>,
    /// For each page
    max_chars: Option<usize>,
    /// For all pages
    budget_chars: Option<usize>,
}

pub fn read_pages() -> Tool {
    let spec = Spec {
        name: "read_pages".into(),
        pack: Pack::Extract,
        effect: Effect::Steers,
        gate: Gate::ByTarget,
        needs: needs::Page,
        dialogs: Dialogs::Block,
        timeout: Duration::from_secs(120),
        description:
            "Read this page and those after it, following its pager on the same site. Stays on the last one read."
                .into(),
    };
    Tool::new(spec, series)
}

async fn series(call: PageCall, arguments: SeriesArguments) -> Result<Reply> {
    let SeriesArguments { max_pages, max_chars, budget_chars } = arguments;
    let max_pages = max_pages.unwrap_or(5);
    if !(1..=MAX_PAGES).contains(&max_pages) || max_chars == Some(0) || budget_chars == Some(0) {
        return Err(Error::bad_params(format!(
            "`max_pages` is from 1 to {MAX_PAGES}; `max_chars` and `budget_chars` are at least 1."
        )));
    }
    let mut chars_left =
        budget_chars.or(max_chars.map(|chars| chars.saturating_mul(max_pages))).map(|it| it.min(MAX_CHARS));
    let mut tokens_left = call.room(None)?.saturating_sub(120);
    if chars_left.is_some() {
        call.bound_by_characters();
    }
    let (mut pager, began) = (Pager::default(), Instant::now());
    let (mut reply, mut seen, mut cut) = (Reply::new(), HashSet::new(), Vec::new());
    let (mut pages, mut before) = (0, String::new());
    let mut turn: Option<Turn> = None;
    let stop = loop {
        let reading = call.read().await?;
        let snapshot = &reading.snapshot;
        let mut whole = content(snapshot, reading.layout());
        if whole == before
            && let Some(last) = turn.take()
        {
            if !last.may_still_draw().await {
                break last.in_vain();
            }
            turn = Some(last);
            continue;
        }
        if !seen.insert(whole.clone()) {
            break Stop::because("repeated_page");
        }
        let earlier = std::mem::replace(&mut before, whole.clone());
        if turn.as_ref().is_some_and(|turn| turn.adds) {
            let shared = whole.lines().zip(earlier.lines()).take_while(|(new, old)| new == old).count();
            whole = whole.lines().skip(shared).collect::<Vec<_>>().join("\n");
        }
        pages += 1;
        let heading = format!("--- page {pages}: {}", clip(&snapshot.url, 300));
        let kept = match chars_left {
            Some(left) => whole
                .char_indices()
                .nth(left.min(max_chars.unwrap_or(left)))
                .map_or(&*whole, |(end, _)| prefix(&whole, end)),
            None => meter::take(&whole, tokens_left.saturating_sub(meter::count(&heading))),
        };
        match &mut chars_left {
            Some(left) => *left -= kept.chars().count(),
            None => tokens_left = tokens_left.saturating_sub(meter::count(&heading) + meter::count(kept) + 2),
        }
        if kept.len() < whole.len() {
            cut.push(pages);
        }
        reply = reply.line(heading).line(kept);
        let obstacle = match () {
            () if pages == max_pages => Some("max_pages"),
            () if chars_left.map_or(tokens_left < 100 || kept.len() < whole.len(), |left| left == 0) => Some("budget"),
            () if began.elapsed() > WORK_TIME => Some("time"),
            () => None,
        };
        call.progress(format!("Read page {pages}"), pages as f64, Some(max_pages as f64));
        match pager.turn(&call, &reading, None, obstacle).await {
            Ok(next) => turn = Some(next),
            Err(stop) => break stop,
        }
    };
    let footer = if cut.is_empty() {
        String::new()
    } else {
        format!("not read: the rest of pages {cut:?}; get_text() reads one page whole")
    };
    Ok(stop.tell(reply.with("pages", pages)).footer(footer))
}

/// The main landmark, where there is one, since menus repeat on every page.
fn content(snapshot: &Snapshot, page: &Layout) -> String {
    let main = snapshot.all().find(|&ix: &NodeIx| &*snapshot[ix].role == "main");
    main.map_or_else(
        || markdown::text(snapshot, page),
        |main| markdown::text(snapshot, &Layout::of_part(snapshot, snapshot.span(main))),
    )
}

#[derive(Deserialize, JsonSchema)]
struct AggregateArguments {
    /// Up to 50
    urls: Vec<String>,
    /// As in extract_page
    #[schemars(with = "Map<String, Value>")]
    schema: Value,
    #[schemars(extend("unlisted" = true))]
    wait: Option<Map<String, Value>>,
    #[schemars(extend("unlisted" = true))]
    tiers: Option<String>,
    #[schemars(extend("unlisted" = true))]
    max_fields: Option<usize>,
    #[schemars(extend("unlisted" = true))]
    max_urls: Option<usize>,
    #[schemars(extend("unlisted" = true))]
    per_url_timeout_ms: Option<u64>,
    budget_tokens: Option<usize>,
}

pub fn aggregate() -> Tool {
    let spec = Spec {
        name: "aggregate".into(),
        pack: Pack::Extract,
        effect: Effect::Reads,
        gate: Gate::ByTarget,
        needs: needs::SessionName,
        dialogs: Dialogs::DoNotMatter,
        timeout: Duration::from_secs(300),
        description: "Fill one schema from many URLs in parallel tabs. A URL that fails gets its own error.".into(),
    };
    Tool::new(spec, many)
}

async fn many(call: Call, arguments: AggregateArguments) -> Result<Reply> {
    let fields = schema::parse(&arguments.schema)?;
    let tiers = check_count(&fields, arguments.max_fields).and_then(|()| Tiers::parse(arguments.tiers.as_deref()))?;
    arguments.wait.iter().try_for_each(|wait| call.pipeline.check("wait_for", wait.clone()))?;
    let plan = Plan { fields, tiers, wait: arguments.wait, timeout_ms: arguments.per_url_timeout_ms };
    let total = arguments.urls.len().min(arguments.max_urls.unwrap_or(usize::MAX));
    let over_the_cap = Some(arguments.urls.len() - total).filter(|count| *count > 0);
    if !(1..=MAX_PAGES).contains(&total) {
        return Err(Error::bad_params(format!("`urls` takes from 1 to {MAX_PAGES} addresses.")));
    }
    let listing = Listing { budget_tokens: arguments.budget_tokens, ..Listing::new("result", total, None, None) };
    let share = listing.room(&call)? / total;
    for url in arguments.urls.iter().take(total).filter_map(|url| crate::policy::parse_url(url).ok()) {
        call.admit_address(&url).await?;
    }
    let session = call.starting(call.client().session_or_new(call.common.session.as_deref())).await?;
    let began = Instant::now();
    let visit = async |url: String| {
        let outcome = if began.elapsed() > WORK_TIME {
            Err(Error::new(Code::Timeout, "Time ran out before this address; ask for it again."))
        } else {
            visit(&call, &session, &url, &plan).await
        };
        let mut result =
            outcome.unwrap_or_else(|error| json!({ "error": { "code": error.code, "message": error.message } }));
        call.vault().redact_json(&mut result);
        // Each page's values give way, so that every address keeps its entry.
        let room = share.saturating_sub(meter::count(&url) + 8).max(60);
        let mut entry = Map::from_iter([("url".to_owned(), clip(&url, 500).into())]);
        entry.extend(shrunk(result, room).as_object().cloned().unwrap_or_default());
        Value::from(entry)
    };
    let mut visits = futures::stream::iter(arguments.urls.into_iter().take(total).map(visit).collect::<Vec<_>>())
        .buffered(PARALLEL_PAGES);
    let mut results = Vec::new();
    while let Some(result) = visits.next().await {
        results.push(result);
        call.progress(format!("Read {} of {total} pages", results.len()), results.len() as f64, Some(total as f64));
    }
    let failed = results.iter().filter(|result| result.get("error").is_some()).count();
    let window = listing.values(&call, 0, |index| results[index].clone())?;
    let left_out = total - window.returned();
    let footer = if left_out == 0 {
        String::new()
    } else {
        format!("not read: the last {left_out} results; ask for those addresses again, or raise budget_tokens")
    };
    Ok(Reply::new()
        .with("succeeded", total - failed)
        .with("failed", failed)
        .with("over_max_urls", over_the_cap)
        .line(window.array())
        .footer(footer))
}

/// What is done at each address.
struct Plan {
    fields: Vec<Field>,
    tiers: Tiers,
    /// The arguments of a `wait_for`.
    wait: Option<Map<String, Value>>,
    timeout_ms: Option<u64>,
}

async fn visit(call: &Call, session: &Arc<Session>, url: &str, plan: &Plan) -> Result<Value> {
    let url = crate::policy::parse_url(url)?;
    let tab = session.open_background_tab().await?;
    let _if_cancelled = ClosesTab(session.clone(), tab.clone());
    let mut arguments = navigation(url.as_str());
    let mut common = Map::from_iter([("page".to_owned(), tab.name.clone().into())]);
    common.extend(plan.timeout_ms.map(|limit| ("timeout_ms".to_owned(), limit.into())));
    arguments.extend(common.clone());
    let outcome = async {
        call.beside("navigate", arguments).await.and_then(loaded)?;
        if let Some(mut wait) = plan.wait.clone() {
            common.retain(|name, _| name == "page" || !wait.contains_key(name));
            wait.append(&mut common);
            call.beside("wait_for", wait).await?;
        }
        answer(session, &tab, &plan.fields, None, &plan.tiers).await
    };
    let outcome = outcome.await;
    session.close_tab(&tab).await?;
    let answers = outcome?;
    let mut result = json!({ "data": answers.values });
    let is_guess = |source: &Value| source["source"] == "pattern" || source["source"] == "class_name";
    let guessed: Vec<&String> = answers.sources.iter().filter(|(_, source)| is_guess(source)).map(|it| it.0).collect();
    if !guessed.is_empty() {
        result["guessed"] = json!(guessed);
    }
    let doubted = answers.sources.iter().filter_map(|(name, source)| Some((name.clone(), source.get("text")?.clone())));
    let doubted: serde_json::Map<String, Value> = doubted.collect();
    if !doubted.is_empty() {
        result["text"] = doubted.into();
    }
    if !answers.missing.is_empty() {
        result["missing"] = json!(answers.missing);
    }
    Ok(result)
}

struct ClosesTab(Arc<Session>, Arc<Tab>);

impl Drop for ClosesTab {
    fn drop(&mut self) {
        let (session, tab) = (self.0.clone(), self.1.clone());
        if tab.page.loss().is_none() {
            tokio::spawn(async move { session.close_tab(&tab).await });
        }
    }
}
