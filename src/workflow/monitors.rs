//! A client's monitors, and their checks. Each check opens the page in a fresh session of its own.

use std::collections::VecDeque;
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use chrono::{DateTime, Utc};
use parking_lot::Mutex;
use serde_json::Map;
use tokio_util::task::AbortOnDropHandle;
use url::Url;

use crate::config::Lane;
use crate::error::{Code, Error, Result};
use crate::model::Location;
use crate::model::text::{clip, fold};
use crate::pipeline::{Call, Caller, Pipeline, needs};
use crate::render::markdown;
use crate::runtime::blocking;
use crate::session::{Client, SessionOptions};

const MAX_MONITORS: usize = 20;
const BUDGET_WINDOW: Duration = Duration::from_secs(3600);
const MAX_KEPT_CHARS: usize = 200_000;
const MAX_DIFF_LINES: usize = 6;

#[derive(Clone, PartialEq)]
pub enum Condition {
    Content,
    TextAppears(String),
    TextGoes(String),
    Count,
}

pub struct Monitor {
    pub name: String,
    pub url: Url,
    pub condition: Condition,
    pub selector: Option<String>,
    pub interval: Duration,
    pub state: Mutex<State>,
    timer: Mutex<Option<AbortOnDropHandle<()>>>,
}

#[derive(Default)]
pub struct State {
    /// What the last good check saw.
    pub seen: Option<String>,
    pub checked_at: Option<DateTime<Utc>>,
    /// Why the latest check failed, if it did.
    pub failure: Option<Error>,
    /// What changed since it was last reported.
    pub change: Option<String>,
    pub last_change: Option<(DateTime<Utc>, String)>,
    pub label: Option<String>,
    pub is_paused: bool,
}

/// What one check looks at.
struct Watched {
    url: Url,
    condition: Condition,
    selector: Option<String>,
}

pub struct Monitors {
    /// Gives a check's own client its tools.
    tools_for: fn(Arc<Client>) -> Pipeline,
    list: Mutex<(u32, Vec<Arc<Monitor>>)>,
    /// When the checks of the last hour began. Held during a check, so that only one page loads at a time.
    checks: tokio::sync::Mutex<VecDeque<Instant>>,
}

impl Monitors {
    pub(crate) fn new(tools_for: fn(Arc<Client>) -> Pipeline) -> Self {
        Self { tools_for, list: Mutex::default(), checks: Default::default() }
    }

    pub fn all(&self) -> Vec<Arc<Monitor>> {
        self.list.lock().1.clone()
    }

    pub fn remove(&self, monitor: &Arc<Monitor>) {
        monitor.timer.lock().take();
        self.list.lock().1.retain(|other| !Arc::ptr_eq(other, monitor));
    }

    pub fn add(
        self: &Arc<Self>,
        client: &Arc<Client>,
        url: Url,
        condition: Condition,
        selector: Option<String>,
        interval: Duration,
    ) -> Result<Arc<Monitor>> {
        let (added, list) = &mut *self.list.lock();
        if list.len() >= MAX_MONITORS {
            return Err(Error::new(
                Code::BudgetExhausted,
                format!("{MAX_MONITORS} monitors are running, which is the limit."),
            )
            .hint(r#"monitor(action="report")"#));
        }
        *added += 1;
        let monitor = Arc::new(Monitor {
            name: format!("m{added}"),
            url,
            condition,
            selector,
            interval,
            state: Mutex::default(),
            timer: Mutex::default(),
        });
        let timer = tokio::spawn(blocking::drive(keep_checking(
            Arc::downgrade(self),
            Arc::downgrade(client),
            Arc::downgrade(&monitor),
            interval,
        )));
        *monitor.timer.lock() = Some(AbortOnDropHandle::new(timer));
        list.push(monitor.clone());
        Ok(monitor)
    }

    /// Monitors have MAX_NAVIGATIONS checks an hour between them, apart from any session's budget.
    pub async fn check(&self, client: &Client, monitor: &Monitor) {
        let mut checks = self.checks.lock().await;
        checks.retain(|began| began.elapsed() < BUDGET_WINDOW);
        let limit = client.host.settings.limits.max_navigations as usize;
        if checks.len() >= limit {
            monitor.state.lock().failure = Some(Error::new(
                Code::BudgetExhausted,
                format!("Monitors have used their {limit} checks of this hour."),
            ));
            return;
        }
        checks.push_back(Instant::now());
        let seen = self.look_as_stranger(client, monitor).await;
        let mut state = monitor.state.lock();
        match seen {
            Err(error) => state.failure = Some(error),
            Ok(seen) => {
                let change = state.seen.as_ref().and_then(|before| monitor.change(before, &seen));
                *state = State {
                    last_change: change.clone().map(|change| (Utc::now(), change)).or(state.last_change.take()),
                    label: state.label.take(),
                    is_paused: state.is_paused,
                    change: change.or(state.change.take()),
                    seen: Some(seen),
                    checked_at: Some(Utc::now()),
                    failure: None,
                };
            }
        }
    }

    async fn look_as_stranger(&self, owner: &Client, monitor: &Monitor) -> Result<String> {
        let pipeline = (self.tools_for)(Client::sharing(owner.host.clone(), owner.consent.exposure.clone()));
        pipeline.client.consent.trust_its_text();
        pipeline.client.consent.tighten(owner.consent.scope())?;
        let watched = Watched {
            url: monitor.url.clone(),
            condition: monitor.condition.clone(),
            selector: monitor.selector.clone(),
        };
        let (called, looking) = (("monitor", serde_json::json!({})), |call| look(call, watched));
        pipeline.call_for_value(called, needs::Nothing, Caller::default(), looking, |_| None).await
    }
}

async fn keep_checking(monitors: Weak<Monitors>, client: Weak<Client>, monitor: Weak<Monitor>, interval: Duration) {
    loop {
        tokio::time::sleep(interval).await;
        let (Some(monitors), Some(client), Some(monitor)) = (monitors.upgrade(), client.upgrade(), monitor.upgrade())
        else {
            return;
        };
        if !monitor.state.lock().is_paused {
            monitors.check(&client, &monitor).await;
        }
    }
}

/// Nobody can be asked, so a page behind a gate fails its check.
async fn look(call: Call, monitor: Watched) -> Result<String> {
    // An empty login keeps the profile's sign-ins out.
    let mut options =
        SessionOptions { storage_state: Some(Default::default()), ..SessionOptions::from_settings(call.settings()) };
    if options.lane == Lane::Attach {
        // The person's browser would send their cookies.
        options.lane = Lane::Chromium;
    }
    let session = call.starting(call.client().open_session(options)).await?;
    let call = call.enter(session.clone(), session.open_tab().await?).await?;
    let arrival = call.nested("navigate", Map::from_iter([("url".to_owned(), monitor.url.as_str().into())])).await;
    // A wall's page stays open only in this check's own session.
    let arrival = arrival.map_err(|error| Error {
        message: error.message.split(" Its page").next().unwrap_or_default().to_owned(),
        ..error
    })?;
    if let Some(status) = arrival.status().filter(|status| *status >= 400) {
        return Err(Error::new(Code::PageUnreachable, format!("The site answered with status {status}.")));
    }
    let (reading, parts) = match &monitor.selector {
        Some(css) => call
            .actor()
            .locate_all(&Location { css: Some(css.clone()), ..Location::default() })
            .await
            .map(|(reading, found)| (reading, Some(found)))?,
        None => (call.read().await?, None),
    };
    let snapshot = &reading.snapshot;
    let text = || match &parts {
        Some(parts) => {
            parts.iter().map(|&ix| snapshot.text(snapshot.span(ix), usize::MAX)).collect::<Vec<_>>().join("\n")
        }
        None => markdown::text(snapshot, reading.layout()),
    };
    Ok(match &monitor.condition {
        Condition::Count => parts.as_ref().map_or(0, Vec::len).to_string(),
        Condition::TextAppears(wanted) | Condition::TextGoes(wanted) => {
            if fold(&text()).contains(&fold(wanted)) { "present" } else { "absent" }.to_owned()
        }
        Condition::Content if parts.as_ref().is_some_and(Vec::is_empty) => {
            return Err(Error::new(Code::NotFound, "The selector fits nothing visible on the page."));
        }
        Condition::Content => {
            use sha2::Digest;
            let text = text();
            // Beyond what is kept for the diff, a digest still shows that something changed.
            let rest = (text.chars().count() > MAX_KEPT_CHARS)
                .then(|| format!("\n(the rest: {:02x?})", &sha2::Sha256::digest(&text)[..6]));
            format!("{}{}", clip(&text, MAX_KEPT_CHARS), rest.unwrap_or_default())
        }
    })
}

impl Monitor {
    fn change(&self, before: &str, now: &str) -> Option<String> {
        match &self.condition {
            _ if before == now => None,
            Condition::TextAppears(_) => (now == "present").then(|| "the text appeared".to_owned()),
            Condition::TextGoes(_) => (now == "absent").then(|| "the text went".to_owned()),
            Condition::Count => Some(format!("the count went from {before} to {now}")),
            Condition::Content => {
                let (before, now) = (format!("{before}\n"), format!("{now}\n"));
                let diff = similar::TextDiff::configure().timeout(Duration::from_secs(1)).diff_lines(&before, &now);
                let changed = diff
                    .iter_all_changes()
                    .filter(|line| line.tag() != similar::ChangeTag::Equal && !line.value().trim().is_empty());
                Some(
                    changed
                        .take(MAX_DIFF_LINES)
                        .map(|line| format!("{} {}", line.tag(), clip(line.value().trim(), 200)))
                        .collect::<Vec<_>>()
                        .join("\n "),
                )
            }
        }
    }
}
