//! Brings each write to the gate of the tab that may have caused it, and judges those that trail an action.
//!
//! Timers and debounces send their writes when no call is running. An ordinary one goes, and the page's next result
//! says so. A grave one that nobody agreed to is parked in the browser until the next call on that page can ask.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use super::session::Session;
use super::tab::Tab;
use super::tab::happenings::Watch;
use super::tab::owner::Owner;
use super::tab::write_gate::Admission;
use super::tab::write_policy::{Trailing, WritePolicy, describe_write, is_write};
use crate::browser::{Request, Route};
use crate::config::Tier;
use crate::policy::APPROVAL_LIFE;
use crate::policy::classify::{self, RequestFacts};

/// What is sent later than this is taken for the page's own doing, or a person's.
const TRAILS_FOR: Duration = Duration::from_secs(10);
const STOPS_AFTER_CANCEL_FOR: Duration = Duration::from_secs(2);
const MAX_SEND_WAIT: Duration = Duration::from_secs(1);
const MAX_PARKED: usize = 20;

/// How an action ended, which decides what becomes of the writes that follow it.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Ending {
    /// It left the document, so what follows is the next one's doing.
    Navigated,
    Settled,
    /// Before the page had answered its input.
    Cancelled,
}

impl Session {
    pub(super) fn admit_write(self: &Arc<Self>, mut route: Route) {
        // A popup's writes, and a worker's, belong to the action that may have caused them.
        let tabs = match route.request.page {
            Some(page) => {
                std::iter::successors(self.tab_of(page), |tab| self.tab_of(tab.opener?)).take(2).collect::<Vec<_>>()
            }
            None => self.tabs(),
        };
        // A running action comes before the trail of any other.
        let mut trail = None;
        for tab in tabs {
            route.turn = Some(tab.deciding.clone());
            route = match tab.write_gate.admit(route) {
                Admission::Held => return,
                Admission::Overflow(route) => return tab.stop_write(route),
                Admission::Idle(route) => route,
                Admission::Trailing(route, trailing) => {
                    let is_same_document = trailing.document == tab.documents.load(Ordering::Relaxed);
                    let now = Instant::now();
                    let holds = now < trailing.stops_all_until || is_same_document && now < trailing.until;
                    trail = trail.or(holds.then_some((tab, trailing)));
                    route
                }
            };
        }
        match trail {
            Some((tab, trailing)) => self.judge_late_write(&tab, route, &trailing),
            None => {
                self.note_autosave(&route.request);
                self.release(route);
            }
        }
    }

    /// An editor saves a draft long after the typing, and also when its Publish was declined.
    fn note_autosave(&self, request: &Request) {
        let Some(tab) = request.page.and_then(|page| self.tab_of(page)) else { return };
        let entered = tab.history.lock().entered_values();
        let saves = |facts: &RequestFacts| classify::request(facts).is_some() && classify::carries(facts, &entered);
        if !entered.is_empty()
            && WritePolicy::default().with_facts(request, &self.sender_of(request, &tab), saves) == Some(true)
        {
            let write = describe_write(request, &tab.url());
            tab.notify(format!("by itself, the page sent {write} with what was entered"));
        }
    }

    /// The address that a write's gate goes by: that of the entered frame that sends it, or else its tab's.
    pub(crate) fn sender_of(&self, request: &Request, tab: &Tab) -> url::Url {
        let frame = request.frame_url.as_ref().filter(|_| !request.is_main_frame).and_then(|url| url.parse().ok());
        frame.filter(|url| self.host.settings.enters_frame(url)).unwrap_or_else(|| tab.url())
    }

    /// A new document would end the writes of this one that are still held, so its request waits behind them.
    pub(super) fn release_after_writes(self: &Arc<Self>, route: Route) {
        let is_deciding = |tab: &Tab| Arc::strong_count(&tab.deciding) > 1;
        let leaves = route.request.is_page_load();
        let tab = route.request.page.filter(|_| leaves).and_then(|page| self.tab_of(page));
        let Some(tab) = tab.filter(|tab| is_deciding(tab)) else { return self.release(route) };
        let session = self.clone();
        tokio::spawn(async move {
            let (began, mut decided) = (Instant::now(), Instant::now());
            let is_sending = || tab.requests_under_way().iter().any(|request| is_write(request));
            while began.elapsed() < 2 * APPROVAL_LIFE
                && (is_deciding(&tab) || is_sending() && decided.elapsed() < MAX_SEND_WAIT)
            {
                decided = if is_deciding(&tab) { Instant::now() } else { decided };
                tokio::time::sleep(Duration::from_millis(10)).await;
            }
            session.release(route);
        });
    }

    /// Ends an action's turn at the gate. The writes that it never looked at are judged like those that follow it.
    pub(crate) fn end_action(self: &Arc<Self>, tab: &Arc<Tab>, watch: &mut Watch, policy: WritePolicy, how: Ending) {
        let Some(turn) = watch.turn.take() else { return };
        let after = |holds: bool, span: Duration| Instant::now() + if holds { span } else { Duration::ZERO };
        let trailing = Trailing {
            policy: Arc::new(policy),
            until: after(how != Ending::Navigated && tab.owner() == Owner::Agent, TRAILS_FOR),
            document: tab.documents.load(Ordering::Relaxed),
            stops_all_until: after(how == Ending::Cancelled, STOPS_AFTER_CANCEL_FOR),
        };
        for route in turn.end(trailing.clone()) {
            self.judge_late_write(tab, route, &trailing);
        }
    }

    fn judge_late_write(self: &Arc<Self>, tab: &Arc<Tab>, route: Route, trailing: &Trailing) {
        let is_covered = |class| route.request.url.parse().is_ok_and(|url| trailing.policy.covers(class, &url));
        match trailing
            .policy
            .classify(&route.request, &self.sender_of(&route.request, tab))
            .map(|finding| finding.class)
        {
            _ if Instant::now() < trailing.stops_all_until => tab.stop_write(route),
            Some(class) if class.tier() == Tier::Two && !is_covered(class) => park(tab, route),
            Some(_) => {
                tab.history.lock().entered.clear();
                tab.note_late_write(&route.request, true);
                self.release(route);
            }
            None => self.release(route),
        }
    }
}

impl Tab {
    pub(crate) fn note_late_write(&self, request: &Request, was_sent: bool) {
        let write = describe_write(request, &self.url());
        self.notify(match was_sent {
            true => format!("after the action, the page sent {write}"),
            false => format!("after the action, the page tried to send {write}; it was not allowed, and not sent"),
        });
    }

    pub(super) fn stop_write(&self, route: Route) {
        self.note_late_write(&route.request, false);
        route.abort();
    }
}

fn park(tab: &Arc<Tab>, mut route: Route) {
    route.turn = None;
    let id = route.request.id;
    let mut parked = tab.parked_writes.lock();
    if parked.len() == MAX_PARKED {
        return tab.stop_write(route);
    }
    parked.push(route);
    let tab = Arc::downgrade(tab);
    tokio::spawn(async move {
        tokio::time::sleep(APPROVAL_LIFE).await;
        let tab = tab.upgrade()?;
        let expired = tab.parked_writes.lock().extract_if(.., |route| route.request.id == id).next();
        expired.map(|route| tab.stop_write(route))
    });
}
