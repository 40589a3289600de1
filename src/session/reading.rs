//! Takes a tab's snapshot, with its secrets vaulted and masked, and keeps the reads that `since` can name.

use std::borrow::Cow;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use super::session::Session;
use super::tab::Tab;
use super::tab::reading::Reading;
use crate::error::Result;
use crate::model::Snapshot;
use crate::policy::Vault;
use crate::refs::Refs;

/// Any answer of the page is about this old when it arrives.
const ROUND_TRIP: Duration = Duration::from_millis(2);
const MAX_MARKED_READS: usize = 16;
/// Older reads are dropped sooner on a large page.
const MAX_MARKED_NODES: usize = 150_000;

impl Session {
    /// The page as it is now. Costs one short round trip if it has not changed, and none straight after another read.
    pub async fn read(&self, tab: &Tab) -> Result<Arc<Reading>> {
        let is_fresh = |(at, touched): (Instant, u64)| at.elapsed() < ROUND_TRIP && touched == tab.page.times_touched();
        if let Some(latest) = tab.latest_reading().filter(|_| tab.confirmed.lock().is_some_and(is_fresh)) {
            return Ok(latest);
        }
        let reading = self.take_reading(tab, false).await?;
        *tab.confirmed.lock() = Some((Instant::now(), tab.page.times_touched()));
        Ok(reading)
    }

    /// A reading whose hidden nodes carry their text.
    pub async fn read_with_hidden(&self, tab: &Tab) -> Result<Arc<Reading>> {
        self.take_reading(tab, true).await
    }

    async fn take_reading(&self, tab: &Tab, hidden_text: bool) -> Result<Arc<Reading>> {
        let latest = tab.latest.lock().clone();
        let known = latest.as_ref().map(|latest| latest.snapshot.version.as_str());
        // The browser gives its cookies while the page is walked.
        let (snapshot, ()) = tokio::join!(tab.unless_dialog(tab.page.snapshot(known, hidden_text)), self.vault_jar());
        let mut snapshot = match (snapshot?, latest.clone()) {
            (Some(snapshot), _) => snapshot,
            (None, Some(latest)) => return Ok(latest),
            (None, None) => Snapshot::default(),
        };
        self.gather_secrets().await;
        self.note_read(&tab.url(), Some(tab));
        self.consent.exposure.note_links(&snapshot);
        mask(&mut snapshot, &self.host.vault);
        let refs = Refs::new(tab.refs.clone(), &snapshot);
        refs.carry_over(&snapshot);
        if latest.is_some_and(|latest| latest.snapshot.document != snapshot.document) {
            tab.marked.lock().clear();
            tab.kept.lock().take();
        }
        tab.untouched
            .lock()
            .take_if(|first| (&first.snapshot.document, &first.snapshot.url) != (&snapshot.document, &snapshot.url));
        let reading = Arc::new(Reading::new(snapshot, refs));
        *tab.latest.lock() = Some(reading.clone());
        Ok(reading)
    }

    /// For a snapshot that was put together, not read.
    pub(crate) fn mask(&self, snapshot: &mut Snapshot) {
        mask(snapshot, &self.host.vault);
    }

    /// Gives a read its token.
    pub fn mark(&self, tab: &Tab, reading: &Arc<Reading>) -> String {
        reading.refs.note_shown();
        let mut marked = tab.marked.lock();
        let number = self.read_tokens.fetch_add(1, Ordering::Relaxed) + 1;
        marked.push_back((number, reading.clone()));
        let nodes = |marked: &std::collections::VecDeque<(u32, Arc<Reading>)>| {
            let mut distinct: Vec<&Arc<Reading>> = marked.iter().map(|(_, reading)| reading).collect();
            distinct.dedup_by(|a, b| Arc::ptr_eq(a, b));
            distinct.iter().skip(1).map(|reading| reading.snapshot.nodes.len()).sum::<usize>()
        };
        while marked.len() > MAX_MARKED_READS || nodes(&marked) > MAX_MARKED_NODES {
            marked.pop_front();
        }
        format!("rt{number}")
    }

    /// `Ok(None)` for a token that was given out, but whose read is no longer held.
    pub fn marked(&self, tab: &Tab, token: &str) -> Result<Option<Arc<Reading>>> {
        let number = token.trim().to_lowercase().strip_prefix("rt").and_then(|digits| digits.parse::<u32>().ok());
        let number = number.filter(|number| (1..=self.read_tokens.load(Ordering::Relaxed)).contains(number));
        let unknown = || {
            crate::error::Error::bad_params("`since` takes the read_token of an earlier read, such as \"rt1\".")
                .hint("get_page_view()")
        };
        let number = number.ok_or_else(unknown)?;
        Ok(tab.marked.lock().iter().find(|(held, _)| *held == number).map(|(_, reading)| reading.clone()))
    }
}

/// Masks before anything is cut, searched or counted. Addresses stay whole, to be followed; results mask them.
fn mask(snapshot: &mut Snapshot, vault: &Vault) {
    snapshot.secrets.iter().for_each(|secret| vault.insert(secret));
    std::mem::take(&mut snapshot.storage).iter().for_each(|(key, value)| vault.offer_storage(key, value));
    snapshot
        .nodes
        .iter()
        .filter(|node| node.is_link())
        .flat_map(|link| &link.value)
        .for_each(|url| vault.offer_urls(url));
    for swap in &mut snapshot.hover_swaps {
        [swap.shown, swap.at_rest] = [&swap.shown, &swap.at_rest].map(|words| vault.redact(words).into_owned());
    }
    snapshot.title = vault.redact(&snapshot.title).into_owned();
    for node in &mut snapshot.nodes {
        let is_link = node.is_link();
        for text in [Some(&mut node.name), node.value.as_mut().filter(|_| !is_link)].into_iter().flatten() {
            if text.len() >= 6
                && let Cow::Owned(masked) = vault.redact(text)
            {
                *text = masked.into();
            }
        }
    }
}
