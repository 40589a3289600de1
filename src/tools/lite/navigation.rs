//! `navigate`.

use std::time::Instant;

use url::Url;

use crate::browser::{DialogKind, LoadState, Navigation};
use crate::model::text::clip;
use crate::policy::{Activity, Request, Spend, parse_url};
use crate::session::Tab;
use crate::tools::frame::prelude::*;

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(30);
const LATE_EVENT_ROUNDS: u32 = 10;
const LATE_EVENT_WAIT: Duration = Duration::from_millis(20);

#[derive(Deserialize, JsonSchema, Default)]
pub struct Arguments {
    /// An address, or a link's ref
    pub url: Option<String>,
    pub action: Option<Move>,
    /// Default: until the page settles
    pub wait_until: Option<Until>,
    pub timeout_ms: Option<u64>,
}

#[derive(Deserialize, JsonSchema, Clone, Copy, PartialEq)]
#[serde(rename_all = "snake_case")]
pub enum Move {
    Goto,
    Back,
    Forward,
    Reload,
    Stop,
}

#[derive(Deserialize, JsonSchema, Clone, Copy)]
#[serde(rename_all = "lowercase")]
pub enum Until {
    Commit,
    DomContentLoaded,
    Load,
    NetworkIdle,
}

impl From<Until> for LoadState {
    fn from(until: Until) -> Self {
        match until {
            Until::Commit => Self::Commit,
            Until::DomContentLoaded => Self::DomContentLoaded,
            Until::Load => Self::Load,
            Until::NetworkIdle => Self::NetworkIdle,
        }
    }
}

pub fn navigate() -> Tool {
    let spec = Spec {
        name: "navigate".into(),
        pack: Pack::Lite,
        effect: Effect::Steers,
        gate: Gate::ByTarget,
        needs: Needs::PageOrNew,
        dialogs: Dialogs::AreDismissed,
        timeout: Duration::from_secs(58),
        description: "Open a URL (the first call starts the browser), or move in history. Returns status, URL and title; read next with get_page_view or find_elements.".into(),
    };
    Tool::new(spec, go)
}

async fn go(call: Call, arguments: Arguments) -> Result<Reply> {
    let text = arguments.url.clone().unwrap_or_default();
    let destination = match arguments.action.unwrap_or(Move::Goto) {
        Move::Goto if text.is_empty() => {
            return Err(Error::bad_params("navigate needs a `url`, or an `action`.")
                .hint(r#"navigate(url="https://example.com")"#));
        }
        Move::Goto => Some(destination(&call, &text).await?),
        Move::Stop => {
            let page = &call.tab().page;
            return page.stop().await.map(|()| Reply::new().line(format!("url {}", clip(&page.url(), 500))));
        }
        _ => None,
    };
    go_to(&call, destination, text.parse::<crate::model::Handle>().is_err(), arguments).await
}

/// Takes the call's page to a destination, or without one moves as `arguments` say. See [`admit`] for `named`.
pub async fn go_to(call: &Call, destination: Option<Url>, named: bool, arguments: Arguments) -> Result<Reply> {
    admit(call, destination.as_ref(), named).await?;
    let left = call.tab();
    call.replace_page_if_hung().await?;
    let (session, tab) = (call.session(), call.tab());
    let reloads_replaced = left.page.id() != tab.page.id() && arguments.action == Some(Move::Reload);
    let destination = destination.or_else(|| reloads_replaced.then(|| left.url()));
    let timeout = arguments.timeout_ms.filter(|ms| *ms > 0).map_or(DEFAULT_TIMEOUT, Duration::from_millis);
    let until = arguments.wait_until.map_or(LoadState::DomContentLoaded, LoadState::from);
    let page = &tab.page;
    let moving = async {
        match (&destination, arguments.action) {
            (Some(url), _) => page.goto(url.as_str(), until, timeout).await.map(Some),
            (_, Some(Move::Back)) => page.back(until, timeout).await,
            (_, Some(Move::Forward)) => page.forward(until, timeout).await,
            _ => page.reload(until, timeout).await.map(Some),
        }
    };
    let mut action = if destination.is_some() { Action::observe(call, None) } else { Action::revisit(call) };
    let moved = action.run(moving).await;
    action.check()?;
    let arrived: Navigation = match moved {
        Ok(Some(Some(arrived))) => arrived,
        Ok(Some(None)) => return Err(Error::new(Code::RangeOutOfBounds, "The history has no page in that direction.")),
        Ok(None) => {
            return match tab.open_dialog().filter(|dialog| dialog.kind == DialogKind::BeforeUnload) {
                Some(dialog) => Err(Tab::blocked_by(&dialog).hint(r#"handle_dialog(action="accept")"#)),
                None => action.report().await,
            };
        }
        // The page sent itself elsewhere while it loaded.
        Err(error) if error.is(Reason::Navigated) => {
            Navigation { url: page.url(), status: None, headers: Default::default() }
        }
        Err(error) if error.code == Code::Timeout => {
            drop(page.stop().await);
            return Err(error.hint("get_page_view()"));
        }
        Err(error) => return Err(cause_of_failure(&mut action).await?.unwrap_or(error)),
    };
    if arguments.wait_until.is_none() {
        action.settle().await?;
    }
    let mut reply = action.report().await?;
    reply.header.shift_remove("navigated");
    reply.header.shift_remove("still_loading");
    if !reply.header.contains_key("status") {
        reply = reply.with("status", arrived.status);
    }
    Ok(reply.with("note", session.take_note()))
}

/// The event that names the failed hop may come just after the failure.
pub async fn cause_of_failure(action: &mut Action) -> Result<Option<Error>> {
    for _ in 0..LATE_EVENT_ROUNDS {
        action.drain().await?;
        if let Some(cause) = action.load_failure() {
            return Ok(Some(cause));
        }
        tokio::time::sleep(LATE_EVENT_WAIT).await;
    }
    Ok(None)
}

pub async fn destination(call: &Call, text: &str) -> Result<Url> {
    let Ok(handle) = text.parse::<crate::model::Handle>() else { return parse_url(text) };
    let target = call.locate(&handle.into(), Purpose::Read).await?;
    let url = target.reading.snapshot.link_url(target.ix).or_else(|| target.node().extra().url.parse().ok());
    parse_url(
        url.ok_or_else(|| Error::bad_params(format!("{handle} is not a link.")).page_text(target.line()))?.as_str(),
    )
}

/// Passes the gates and the budget. Only an address that the agent itself `named` opens a private host.
pub async fn admit(call: &Call, destination: Option<&Url>, named: bool) -> Result<()> {
    let session = call.session();
    destination.iter().for_each(|url| call.vault().offer_text(url.as_str()));
    let class = destination
        .map(|url| session.reach.check_navigation(url).map_err(|error| error.page_text(url.as_str())))
        .transpose()?
        .flatten();
    session.budgets.lock().check(Spend::Navigation(destination), Instant::now())?;
    let url = destination.cloned().unwrap_or_else(|| call.tab().url());
    let intent = Intent::new(Request::new(Activity::Navigate, &url).with(class), "open a page").values(url.as_str());
    let permit = call.authorise(intent).await?;
    if destination.is_some() && (named || class.is_some()) {
        session.reach.open(&url, &permit);
    }
    call.spend(Spend::Navigation(destination))
}
