//! `navigate`.

use url::{Position, Url};

use crate::browser::{DialogKind, LoadState, Navigation};
use crate::interaction::ActionOutcome;
use crate::model::text::clip;
use crate::session::Tab;
use crate::tools::prelude::*;

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(30);
const MAX_SHELL_TEXT: usize = 200;
/// A page that does not answer must still be left.
const ANNOUNCE_TIMEOUT: Duration = Duration::from_secs(2);

#[derive(Deserialize, JsonSchema, Default)]
pub struct Arguments {
    /// An address, or a link's ref
    pub url: Option<String>,
    /// Also read the page, as get_page_view does
    #[expect(dead_code, reason = "the pipeline reads it")]
    pub(crate) read: Option<bool>,
    pub(crate) budget_tokens: Option<usize>,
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
        needs: needs::PageOrNew,
        dialogs: Dialogs::AreDismissed,
        timeout: Duration::from_secs(58),
        description: "Open a URL (the first call starts the browser), or move in history.".into(),
    };
    Tool::new(spec, go)
}

async fn go(call: PageCall, arguments: Arguments) -> Result<Reply> {
    if arguments.budget_tokens.is_some() {
        call.room(arguments.budget_tokens)?;
    }
    let text = arguments.url.clone().unwrap_or_default();
    let destination = match arguments.action.unwrap_or(Move::Goto) {
        Move::Goto if text.is_empty() => {
            return Err(Error::bad_params("navigate needs a `url`, or an `action`.")
                .hint(r#"navigate(url="https://example.com")"#));
        }
        Move::Goto => Some(call.actor().destination(&text).await?),
        Move::Stop => {
            let page = &call.tab().page;
            return page.stop().await.map(|()| Reply::new().line(format!("url {}", clip(&page.url(), 500))));
        }
        _ => None,
    };
    go_to(&call, destination, text.parse::<crate::model::Handle>().is_err(), arguments).await
}

/// Takes the call's page to a destination, or without one moves as `arguments` say. `named` says that the agent gave the address.
pub async fn go_to(call: &PageCall, destination: Option<Url>, named: bool, arguments: Arguments) -> Result<Reply> {
    call.actor().finish_saving().await?;
    call.actor().admit_navigation(destination.as_ref(), named).await?;
    let left = call.tab();
    let call = call.replace_page_if_hung().await?;
    let (session, tab) = (call.session(), call.tab());
    let reloads_replaced = left.page.id() != tab.page.id() && arguments.action == Some(Move::Reload);
    let destination = destination.or_else(|| reloads_replaced.then(|| left.url()));
    let timeout = arguments
        .timeout_ms
        .filter(|ms| *ms > 0)
        .map_or(call.settings().timeout_navigation.unwrap_or(DEFAULT_TIMEOUT), Duration::from_millis);
    let until = arguments.wait_until.map_or(LoadState::DomContentLoaded, LoadState::from);
    let page = &tab.page;
    let (last, cause) = {
        let document = tab.document();
        (document.entered.last().cloned(), document.cause.clone())
    };
    if let Some(last) = last.filter(|_| cause.is_some_and(|cause| cause.progress().is_typing)) {
        let entered = clip(&last.line(), 60).into_owned();
        tab.notify(format!("the page was left just after {entered:?} was entered, and was not seen to save it"));
    }
    // A reload or a move in history can send a form again.
    if destination.is_none() && session.has_had_input() {
        session.give_input(&tab, call.actor().cause());
    }
    let _leaving = tab.begin_leaving();
    let moving = async {
        // A move within the document is answered by the page's script, as a click is.
        let stays = match &destination {
            Some(url) => url.fragment().is_some() && url[..Position::AfterQuery] == tab.url()[..Position::AfterQuery],
            None => arguments.action != Some(Move::Reload),
        };
        if stays {
            drop(tokio::time::timeout(ANNOUNCE_TIMEOUT, page.start_action()).await);
        }
        match (&destination, arguments.action) {
            (Some(url), _) => page.goto(url.as_str(), until, timeout).await.map(Some),
            (_, Some(Move::Back)) => page.back(until, timeout).await,
            (_, Some(Move::Forward)) => page.forward(until, timeout).await,
            _ => page.reload(until, timeout).await.map(Some),
        }
    };
    let mut action = Observation::passive(call.actor(), None);
    let moved = action.run(moving).await;
    action.check()?;
    let arrived: Navigation = match moved {
        Ok(Some(Some(arrived))) => arrived,
        Ok(Some(None)) => return Err(Error::new(Code::RangeOutOfBounds, "The history has no page in that direction.")),
        Ok(None) => {
            return match tab.open_dialog().filter(|dialog| dialog.kind == DialogKind::BeforeUnload) {
                Some(dialog) => Err(Tab::blocked_by(&dialog).hint(r#"handle_dialog(action="accept")"#)),
                None => action.outcome().await.map(Reply::from),
            };
        }
        // The page sent itself elsewhere while it loaded.
        Err(error) if error.is(Reason::Navigated) => Navigation { status: None },
        Err(error) if error.code == Code::Timeout => {
            drop(page.stop().await);
            return Err(error.hint("get_page_view()"));
        }
        Err(error) if error.is(Reason::Download) => return Err(action.offer_download(error).await?),
        Err(error) => return Err(action.cause_of_failure().await?.unwrap_or(error)),
    };
    if arguments.wait_until.is_none() {
        action.settle().await?;
    }
    let outcome = action.outcome().await?;
    let status = outcome.status.or(arrived.status);
    // Many pages keep a request open for good, so one counts only while there is next to nothing to read.
    let is_still_loading = tab.latest_reading().is_some_and(|reading| {
        let snapshot = &reading.snapshot;
        let is_bare = || snapshot.text(snapshot.all(), MAX_SHELL_TEXT).len() < MAX_SHELL_TEXT;
        snapshot.loading || outcome.is_still_loading && is_bare()
    });
    let mut reply = Reply::from(ActionOutcome { status, is_still_loading, ..outcome });
    // It goes without saying here.
    reply.header.shift_remove("navigated");
    Ok(reply.with("note", session.take_note()))
}
