//! What every client of one server process shares.

use std::sync::Arc;
use std::time::Instant;

use super::cause::LedgerEntry;
use super::state::cap::SessionCap;
use super::state::holdings::Holdings;
use super::state::inbox::Inbox;
use super::state::stage::Stage;
use crate::browser::Browsers;
use crate::config::Settings;
use crate::model::text::clip;
use crate::policy::{KeptGrant, OwnPorts, Vault};
use crate::store::{AuditLog, GrantFile, LaneRecord, Record};

pub struct Host {
    pub(crate) settings: Arc<Settings>,
    pub(crate) browsers: Browsers,
    pub(crate) vault: Arc<Vault>,
    pub(crate) own_ports: OwnPorts,
    pub(crate) audit: AuditLog,
    pub(crate) grants: GrantFile,
    pub(crate) inbox: Inbox,
    pub(crate) started: Instant,
    pub(crate) lanes: LaneRecord,
    pub(super) bridges: crate::browser::Bridges,
    pub(super) cap: SessionCap,
    pub(super) holdings: Holdings,
    pub(super) stage: Stage,
}

impl Host {
    /// Starts nothing.
    pub fn new(settings: Settings) -> Arc<Self> {
        let settings = Arc::new(settings);
        let browsers = Browsers::new(settings.clone());
        Arc::new(Self {
            vault: Arc::new(Vault::new(&settings)),
            own_ports: browsers.own_ports(),
            browsers,
            bridges: Default::default(),
            cap: Default::default(),
            audit: AuditLog::new(&settings.state_dir),
            grants: GrantFile::new(&settings.state_dir),
            lanes: LaneRecord::new(&settings.state_dir),
            inbox: Inbox::default(),
            started: Instant::now(),
            holdings: Default::default(),
            stage: Stage::default(),
            settings,
        })
    }

    /// Saves the profiles, and ends the browsers that Porthole started.
    pub async fn shutdown(&self) {
        self.browsers.shutdown().await;
    }

    /// None while there is a lock, or if their file cannot be read.
    pub(super) fn grants_in_force(&self) -> Vec<KeptGrant> {
        let kept = self.grants.read().inspect_err(|error| tracing::warn!("No kept grant holds: {error}"));
        kept.ok().filter(|kept| kept.is_empty() || self.settings.lock_in_force().is_none()).unwrap_or_default()
    }

    /// Takes a record whose arguments are already redacted, and the writes that belong in it.
    pub(crate) fn record(&self, mut record: Record, writes: Vec<Arc<LedgerEntry>>) {
        record.writes = writes.iter().map(|entry| entry.as_it_stands()).collect();
        record.url = record.url.map(|url| clip(&self.vault.redact(&url), 2000).into_owned());
        self.inbox.note(&record, writes);
        if let Err(error) = self.audit.append(record, &self.vault) {
            tracing::warn!("The audit log could not be written: {error}");
        }
    }

    /// Loads the tokenizer and starts the browser side by side, ahead of the first call. Clears what a kill left.
    pub fn warm_up(&self) {
        self.browsers.warm_up();
        let settings = self.settings.clone();
        std::thread::spawn(move || {
            let own = [&settings.state_dir, &settings.profile_home, &settings.download_dir];
            let folders: std::collections::BTreeSet<_> = own.into_iter().chain(&settings.allowed_roots).collect();
            folders.into_iter().for_each(|folder| crate::store::sweep_unfinished(folder));
        });
        std::thread::spawn(|| {
            crate::render::meter::warm_up();
            crate::refs::warm_up();
        });
    }
}
