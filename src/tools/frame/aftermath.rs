//! The net after an action has settled: timers and debounces send their writes when no call is running.
//!
//! An ordinary write goes, and the page's next result says so. A grave one that nobody agreed to waits in the browser
//! until the next call on that page can ask about it.

use std::sync::atomic::Ordering;
use std::sync::{Arc, Weak};
use std::time::Duration;

use super::Call;
use super::net::{Net, describe};
use crate::browser::Route;
use crate::config::Tier;
use crate::policy::APPROVAL_LIFE;
use crate::session::{Happening, Owner, Session, Tab, Watch};

/// What is sent later than this is taken for the page's own doing, or a person's.
const WATCHED_FOR: Duration = Duration::from_secs(10);
const MAX_PARKED: usize = 20;

pub(super) fn watch(session: &Arc<Session>, tab: &Arc<Tab>, net: Net) {
    if tab.owner() == Owner::Agent {
        let judging = judge(session.watch_writes(tab), Arc::downgrade(session), Arc::downgrade(tab), net);
        tokio::spawn(tokio::time::timeout(WATCHED_FOR, judging));
    }
}

async fn judge(mut writes: Watch, session: Weak<Session>, tab: Weak<Tab>, net: Net) -> Option<()> {
    let document = tab.upgrade()?.documents.load(Ordering::Relaxed);
    loop {
        let Happening::Held(route) = writes.next().await else { continue };
        let (session, tab) = (session.upgrade()?, tab.upgrade()?);
        let is_same_document = tab.documents.load(Ordering::Relaxed) == document;
        match net.class_of(&route.request, &tab.url()).filter(|_| is_same_document) {
            Some(class) if class.tier() == Tier::Two && !net.covers(class) => park(&tab, route),
            Some(_) => {
                tab.notify(format!("after the action, the page sent {}", describe(&route.request, &tab.url())));
                session.release(route);
            }
            None => session.release(route),
        }
    }
}

/// A route that is dropped is aborted.
fn park(tab: &Arc<Tab>, route: Route) {
    let (id, line) = (route.request.id, describe(&route.request, &tab.url()));
    let mut parked = tab.parked_writes.lock();
    if parked.len() == MAX_PARKED {
        return tab.notify(stopped(&line));
    }
    parked.push(route);
    let tab = Arc::downgrade(tab);
    tokio::spawn(async move {
        tokio::time::sleep(APPROVAL_LIFE).await;
        let tab = tab.upgrade()?;
        let expired = tab.parked_writes.lock().extract_if(.., |route| route.request.id == id).count();
        (expired > 0).then(|| tab.notify(stopped(&line)))
    });
}

fn stopped(line: &str) -> String {
    format!("after the action, the page tried to send {line}; it was not allowed, and not sent")
}

impl Call {
    /// Asks about the writes that wait on the call's page. The outcome is a notice, and never fails the call.
    pub async fn decide_parked_writes(&self) {
        let Some(tab) = self.notes.lock().tab.clone() else { return };
        let parked = std::mem::take(&mut *tab.parked_writes.lock());
        if parked.is_empty() {
            return;
        }
        let mut net = Net::for_late_writes(tab.latest_reading().map(|it| it.snapshot.secrets.clone()));
        // A yes to these is no yes to what the call itself does, nor the other way round.
        let confirmed = self.notes.lock().confirmed.take();
        for route in parked {
            let line = describe(&route.request, &tab.url());
            let was_sent = net.decide(self, route).await;
            tab.notify(if was_sent { format!("after the action, the page sent {line}") } else { stopped(&line) });
        }
        let mut notes = self.notes.lock();
        (notes.confirmed, notes.is_held) = (confirmed, false);
    }
}
