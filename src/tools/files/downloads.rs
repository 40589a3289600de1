//! `download`.

use std::sync::Arc;
use std::time::Instant;

use serde_json::Map;

use super::storing::{fetch_and_store, store};
use crate::browser::Download;
use crate::config::GateClass;
use crate::policy::{Activity, Request, Spend};
use crate::tools::prelude::*;

const START_TIMEOUT: Duration = Duration::from_secs(10);
const FINISH_TIMEOUT: Duration = Duration::from_secs(45);
const POLL: Duration = Duration::from_millis(25);

#[derive(Deserialize, JsonSchema)]
struct Arguments {
    /// fetch: a URL with the session's cookies, or the PDF on show. wait: one already begun
    #[schemars(extend("unlisted" = ["list"]))]
    action: Option<Way>,
    location: Option<Location>,
    url: Option<String>,
    path: Option<String>,
    timeout_ms: Option<u64>,
}

#[derive(Deserialize, JsonSchema, Clone, Copy, PartialEq)]
#[serde(rename_all = "snake_case")]
enum Way {
    Click,
    Goto,
    Fetch,
    Wait,
    List,
}

pub fn download() -> Tool {
    let spec = Spec {
        name: "download".into(),
        pack: Pack::Files,
        effect: Effect::Acts,
        gate: Gate::ByTarget,
        needs: needs::PageOrNew,
        dialogs: Dialogs::Block,
        timeout: Duration::from_secs(90),
        description: "Save a file from a link, a button or a URL. Returns its path.".into(),
    };
    Tool::new(spec, run)
}

async fn run(call: PageCall, arguments: Arguments) -> Result<Reply> {
    let (session, tab, path) = (call.session(), call.tab(), arguments.path.as_deref());
    let (way, url) = match (arguments.action, &arguments.location, &arguments.url) {
        (None | Some(Way::Click), Some(_), None) => (Way::Click, None),
        (None | Some(Way::Fetch | Way::Goto), None, Some(url)) => {
            let beside = tab.url().join(url).ok().filter(|_| url.starts_with(['/', '.']));
            let url = beside.map_or(url.clone(), String::from);
            (arguments.action.unwrap_or(Way::Fetch), Some(call.actor().destination(&url).await?))
        }
        (Some(way @ (Way::Fetch | Way::Goto)), Some(location), None) => {
            let link = call.locate(location, Purpose::Press).await?.handle();
            (way, Some(call.actor().destination(&link.to_string()).await?))
        }
        (Some(Way::Fetch), None, None) => (Way::Fetch, Some(tab.url())),
        (Some(Way::List), ..) => {
            let saved = session.saved_downloads();
            let reply = Reply::new().with("saved", saved.len()).with("waiting", session.offered_downloads().len());
            return Ok(reply.line(saved.join("\n")));
        }
        (Some(Way::Wait), None, None) => (Way::Wait, None),
        _ => {
            return Err(Error::bad_params("click needs a `location`, goto and fetch a `url`, and wait neither.")
                .hint(r#"download(action="fetch", url="https://example.com/report.pdf")"#));
        }
    };
    if way != Way::Fetch && session.context.connection_mode() != crate::browser::ConnectionMode::Launched {
        let message =
            "An attached or remote browser keeps its own downloads. fetch saves a link with the session's cookies.";
        return Err(Error::new(Code::LaneUnsupported, message).hint(r#"download(action="fetch", location="e1")"#));
    }
    drop(call.new_file(path, "download")?);
    session.budgets.lock().check(Spend::Download, Instant::now())?;
    let mut intent = call
        .intent(Request::new(Activity::Other, url.as_ref().unwrap_or(&tab.url())).with([GateClass::DownloadToDisk]));
    if let Some(location) = arguments.location.as_ref().filter(|_| way == Way::Click) {
        intent = intent.target(call.locate(location, Purpose::Press).await?.line());
    } else if let Some(url) = url.as_ref().filter(|url| url.scheme() != "blob") {
        session.reach.check_navigation(url)?;
    }
    call.authorise(Intent { action: "save a download".into(), ..intent }).await?;

    let named = arguments.url.as_ref().is_some_and(|url| url.parse::<crate::model::Handle>().is_err());
    let earlier = if way == Way::Wait { Vec::new() } else { session.offered_downloads() };
    let pages_before: Vec<_> = session.tabs().iter().map(|tab| (tab.page.id(), tab.page.url())).collect();
    match (way, url) {
        (Way::Fetch, Some(url)) => return fetch_and_store(&call, url, named, path).await,
        (Way::Goto, Some(url)) => {
            let address = arguments.url.filter(|_| named).unwrap_or(url.into());
            match call.nested("navigate", Map::from_iter([("url".into(), address.into())])).await {
                Err(error) if error.is(Reason::Download) => {}
                Err(error) => return Err(error),
                Ok(reply) if began_download(&reply) => {}
                Ok(_) => return fetch_and_store(&call, tab.url(), false, path).await,
            }
        }
        (Way::Click, _) => {
            let reply =
                call.nested("click", Map::from_iter([("location".into(), call.arguments["location"].clone())])).await?;
            if let Some(dialog) = tab.open_dialog().filter(|_| !began_download(&reply)) {
                return Err(crate::session::Tab::blocked_by(&dialog));
            }
        }
        _ => {}
    }
    let timeout = arguments.timeout_ms.map(Duration::from_millis);
    let deadline = Instant::now() + timeout.unwrap_or(START_TIMEOUT);
    while Instant::now() < deadline {
        let is_new = |download: &Arc<Download>| !earlier.iter().any(|known| Arc::ptr_eq(known, download));
        if let Some(download) = session.offered_downloads().into_iter().find(is_new) {
            return keep(&call, download, path, timeout.unwrap_or_default().max(FINISH_TIMEOUT)).await;
        }
        // A browser shows a PDF or a picture instead of downloading it, perhaps in a new tab.
        for moved in session.tabs().iter().filter(|tab| !pages_before.contains(&(tab.page.id(), tab.page.url()))) {
            if moved.url().scheme() == "blob" {
                return fetch_and_store(&call, moved.url(), false, path).await;
            }
            let shown = session.read(moved).await.map(|reading| reading.snapshot.content_type.clone());
            if shown.is_ok_and(|kind| !kind.contains("html")) && moved.url().scheme().starts_with("http") {
                return fetch_and_store(&call, moved.url(), false, path).await;
            }
        }
        tokio::time::sleep(POLL).await;
    }
    Err(Error::new(Code::Timeout, "No download began.")
        .because(Reason::NoDownload)
        .hint(r#"download(action="wait", timeout_ms=30000)"#))
}

fn began_download(reply: &Reply) -> bool {
    reply.outcome.as_ref().is_some_and(|outcome| !outcome.downloads.is_empty())
}

async fn keep(call: &SessionCall, download: Arc<Download>, path: Option<&str>, timeout: Duration) -> Result<Reply> {
    let session = call.session();
    session.claim_download(&download);
    let temporary = match download.finished(timeout).await {
        Err(error) if error.code == Code::Timeout => {
            session.put_back_download(download);
            return Err(error.hint(r#"download(action="wait")"#));
        }
        outcome => outcome.map_err(|error| error.hint("get_page_view()"))?,
    };
    store(call, &temporary, path, &download.suggested_name, [&download.url; 2].map(String::as_str)).await
}
