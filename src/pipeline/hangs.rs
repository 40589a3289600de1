//! Notices a page that hangs under a call, and gets a navigation out of one.

use std::sync::{Arc, LazyLock};
use std::time::Duration;

use super::{Call, PageCall};
use crate::error::{Code, Error, Reason, Result};
use crate::session::{Document, Owner, Tab};

/// A call that is over sooner costs no probe.
const PROBE_INTERVAL: Duration = Duration::from_secs(2);
const LONGEST_SILENCE: Duration = Duration::from_secs(8);
/// For a page that has hung before.
const SHORT_SILENCE: Duration = Duration::from_secs(1);
const MUTE_TIMEOUT: Duration = Duration::from_secs(4);
const DIALOG_LAG: Duration = Duration::from_millis(100);
const LONGEST_PROBE: Duration = Duration::from_secs(600);

/// Each call that is at work on a page holds a clone.
static AT_WORK: LazyLock<Arc<()>> = LazyLock::new(Arc::default);

/// Pages that outnumber the cores take turns, so each may be silent for that much longer.
fn longest_silence() -> Duration {
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    LONGEST_SILENCE * (Arc::strong_count(&AT_WORK) / (2 * cores)).clamp(1, 5) as u32
}

impl Call {
    /// Ends only if a script holds the call's page.
    pub(super) async fn page_hangs(&self) -> Error {
        let _at_work = AT_WORK.clone();
        loop {
            self.shared.clock.run_for(PROBE_INTERVAL).await;
            // A nested call watches for itself, and its refusal says which step hung.
            let watched =
                Some(self.notes.lock()).filter(|notes| !notes.is_relaying).and_then(|notes| notes.tab.clone());
            let Some(tab) = watched else { continue };
            tokio::select! {
                _ = tab.page.answers_within(LONGEST_PROBE) => continue,
                () = self.shared.clock.run_for(longest_silence()) => {}
            }
            // A page that woke up just now answers the question about its script too.
            // One that waits for its next document's server answers nothing, and runs no script.
            let awaits_server = tab.document().awaits_its_server();
            if awaits_server
                || tab.open_dialog().is_some()
                || !tab.page.is_held_by_script().await
                || tab.page.answers_within(SHORT_SILENCE).await
            {
                continue;
            }
            tab.document().has_hung = true;
            let (sequel, hint) = match tab.owner() == Owner::Agent && tab.page.end_script().await {
                false if tab.owner() != Owner::Agent => {
                    ("The tab is the person's, so it is left alone.", r#"manage_tabs(action="list")"#)
                }
                true => ("The script was ended; the page may not work as it should.", "get_page_view()"),
                false => ("A navigation replaces the page.", r#"navigate(action="reload")"#),
            };
            let message = format!("A script kept the page from answering for about 10 s. {sequel}");
            return Error::new(Code::Timeout, message).because(Reason::PageHung).retryable().hint(hint);
        }
    }
}

impl PageCall {
    /// A page that hangs cannot be left, so a fresh one takes over its handle.
    pub async fn replace_page_if_hung(&self) -> Result<Self> {
        let (session, tab) = (self.session(), self.tab());
        if tab.owner() != Owner::Agent
            || tab.page.url() == "about:blank" && tab.opener.is_none()
            || can_be_left(&tab).await
        {
            return Ok(self.clone());
        }
        let fresh = session.replace_tab(&tab).await?;
        fresh.notify("the page hung and was replaced; its history and unsaved input are lost".to_owned());
        self.enter(session, fresh).await
    }
}

async fn can_be_left(tab: &Tab) -> bool {
    let page = &tab.page;
    // Chromium passes nothing to a page while its next document is awaited.
    if tab.requests_under_way().iter().any(|request| request.is_page_load()) {
        tokio::time::timeout(SHORT_SILENCE, page.stop()).await.ok();
    }
    let Document { has_hung, dialogs_opened, .. } = *tab.document();
    if dialogs_opened > 0 && !stops_opening_dialogs(tab).await {
        return false;
    }
    let answers = async {
        if !has_hung {
            return Ok(page.answers_within(longest_silence()).await);
        }
        // A timer may start the endless script again.
        Ok(page.answers_within(SHORT_SILENCE).await && page.answers_within(SHORT_SILENCE).await)
    };
    tab.unless_dialog(answers).await.unwrap_or(true)
}

/// A dialog stops a navigation, so a page that opens one after another is muted first. False if it never lets that in.
async fn stops_opening_dialogs(tab: &Tab) -> bool {
    let opened = || tab.document().dialogs_opened;
    let answered = opened().saturating_sub(tab.open_dialog().is_some().into());
    let mute = async {
        drop(tab.page.mute_dialogs().await);
        // Firefox takes the command while a dialog is open, or about to be.
        loop {
            let before = opened();
            tokio::time::sleep(DIALOG_LAG).await;
            if tab.page.answers_within(MUTE_TIMEOUT).await && opened() == before && tab.open_dialog().is_none() {
                break;
            }
        }
    };
    let dismiss_each = async {
        let mut dialogs = tab.dialog.subscribe();
        while dialogs.wait_for(Option::is_some).await.is_ok() {
            if let Some(dialog) = tab.dialog.send_replace(None) {
                drop(dialog.dismiss().await);
            }
        }
    };
    tokio::select! {
        () = mute => true,
        _ = tokio::time::timeout(MUTE_TIMEOUT, dismiss_each) => opened() == answered,
    }
}
