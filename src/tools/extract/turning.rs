//! Turns to the next page of a series. Each turn is a `navigate` or a `click`, through the same gates and budgets.

use std::collections::HashSet;
use std::time::Instant;

use serde_json::{Map, Value, json};

use crate::extract::series::{Next, next_page};
use crate::model::NodeIx;
use crate::model::text::clip;
use crate::session::Reading;
use crate::tools::prelude::*;

const LOAD_TIMEOUT_MS: u64 = 15_000;
/// How long a page may take to show its next rows, after it has settled.
const REDRAW_TIME: Duration = Duration::from_secs(3);
const LOOK_INTERVAL: Duration = Duration::from_millis(100);

pub fn navigation(url: &str) -> Map<String, Value> {
    Map::from_iter([("url".into(), url.into()), ("timeout_ms".into(), LOAD_TIMEOUT_MS.into())])
}

/// An error page has text too, which must not pass for what was asked for.
pub fn loaded(reply: Reply) -> Result<()> {
    match reply.status() {
        Some(status @ 400..) => {
            Err(Error::new(Code::PageUnreachable, format!("The server answered with status {status}.")))
        }
        _ => Ok(()),
    }
}

/// Why a series was read no further.
pub struct Stop {
    pub reason: &'static str,
    /// The address or the control that was not followed.
    next: Option<String>,
    failure: Option<Error>,
}

impl Stop {
    pub fn because(reason: &'static str) -> Self {
        Self { reason, next: None, failure: None }
    }

    pub fn failed(error: Error) -> Self {
        Self { failure: Some(error), ..Self::because("error") }
    }

    /// Whether the page itself shows that nothing follows.
    pub fn is_end(&self) -> bool {
        ["last_page", "no_next_link"].contains(&self.reason)
    }

    pub fn tell(self, reply: Reply) -> Reply {
        let failure = self.failure.map(|error| json!({ "code": error.code, "message": error.message }));
        let next = self.next.map(|next| format!("--- next, not read: {}", clip(&next, 300)));
        reply.with("stopped", self.reason).with("next_failed", failure).line(next.unwrap_or_default())
    }
}

/// A page that was turned to.
pub struct Turn {
    /// Whether what was there before is still there, with more after it.
    pub adds: bool,
    /// The control that was pressed.
    pressed: Option<String>,
    until: Instant,
}

impl Turn {
    /// For a page that shows nothing new yet. Waits a moment, and says whether another look is worth it.
    pub async fn may_still_draw(&self) -> bool {
        tokio::time::sleep(LOOK_INTERVAL).await;
        Instant::now() < self.until
    }

    /// For a page that showed nothing new in the end.
    pub fn in_vain(self) -> Stop {
        let reason = if self.pressed.is_some() { "next_changed_nothing" } else { "repeated_page" };
        Stop { next: self.pressed, ..Stop::because(reason) }
    }
}

#[derive(Default)]
pub struct Pager {
    visited: HashSet<String>,
}

impl Pager {
    /// `holder` is the table or list whose pager is meant. `obstacle` is the caller's reason not to go on.
    pub async fn turn(
        &mut self,
        call: &PageCall,
        reading: &Reading,
        holder: Option<NodeIx>,
        obstacle: Option<&'static str>,
    ) -> Result<Turn, Stop> {
        let tab = call.tab();
        self.visited.insert(reading.snapshot.url.clone());
        let metadata = tab.unless_dialog(tab.page.metadata()).await.map_err(Stop::failed)?;
        let next = next_page(&reading.snapshot, &metadata, holder);
        let (name, obstacle, tool, arguments) = match &next {
            Next::Last => return Err(Stop::because("last_page")),
            Next::NoPager => return Err(Stop::because("no_next_link")),
            Next::Unclear(ix) => {
                let name = &reading.snapshot[*ix].name;
                return Err(Stop {
                    next: Some(format!("a pager near {name:?}")),
                    ..Stop::because("pager_not_followed")
                });
            }
            Next::Link(url) if self.visited.contains(url.as_str()) => return Err(Stop::because("repeated_page")),
            Next::Link(url) => {
                let elsewhere = (url.origin() != tab.url().origin()).then_some("other_site");
                // It may stand only in the page's head.
                if elsewhere.is_none() {
                    call.client().consent.exposure.note_address(url);
                }
                (url.to_string(), elsewhere.or(obstacle), "navigate", navigation(url.as_str()))
            }
            Next::Press(ix) | Next::LoadMore(ix) => {
                let location = Map::from_iter([("location".to_owned(), reading.name(*ix).to_string().into())]);
                let read_only = (!call.settings().allow_acting).then_some("pager_needs_allow_acting");
                (reading.line(*ix), read_only.or(obstacle), "click", location)
            }
        };
        if let Some(reason) = obstacle {
            return Err(Stop { next: Some(name), ..Stop::because(reason) });
        }
        call.keep_steps_brief();
        let outcome = call.nested(tool, arguments).await;
        let is_slow = outcome.as_ref().is_ok_and(|reply| reply.header.contains_key("still_loading"));
        if let Err(error) = outcome.and_then(loaded) {
            return Err(Stop { next: Some(name), ..Stop::failed(error) });
        }
        if tool == "click"
            && tab.url().origin()
                != url::Url::parse(&reading.snapshot.url).map_or(tab.url().origin(), |url| url.origin())
        {
            return Err(Stop { next: Some(name), ..Stop::because("other_site") });
        }
        let patience = if is_slow { Duration::from_millis(LOAD_TIMEOUT_MS) } else { REDRAW_TIME };
        let pressed = (tool == "click").then_some(name);
        Ok(Turn { adds: matches!(next, Next::LoadMore(_)), pressed, until: Instant::now() + patience })
    }
}
