//! The server's files. Its record tells commands where it listens, and tells the next server what was lost with it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::Duration;

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use super::wire::VERSION;
use crate::error::Result;
use crate::store::write_private;

#[derive(Clone)]
pub(crate) struct Folder {
    pub path: PathBuf,
}

impl Folder {
    pub fn in_state(state_dir: &Path) -> Self {
        Self { path: state_dir.join("server") }
    }

    pub fn log(&self) -> PathBuf {
        self.path.join("log")
    }

    /// Held by the command that is starting a server.
    pub fn start_lock(&self) -> PathBuf {
        self.path.join("start.lock")
    }

    pub(super) fn server_lock(&self) -> PathBuf {
        self.path.join("server.lock")
    }

    fn record(&self) -> PathBuf {
        self.path.join("server.json")
    }
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Record {
    pub pid: u32,
    pub address: PathBuf,
    /// The names that have a browser session open.
    sessions: BTreeSet<String>,
    /// Completes "The last server …". A server that was killed had no time to say.
    ended: Option<String>,
}

impl Record {
    pub fn read(folder: &Folder) -> Option<Self> {
        serde_json::from_slice(&std::fs::read(folder.record()).ok()?).ok()
    }

    /// Deleted or damaged. A read that fails otherwise, as when descriptors run out, says nothing.
    pub(super) fn is_lost(folder: &Folder) -> bool {
        match std::fs::read(folder.record()) {
            Ok(bytes) => !serde_json::from_slice::<Self>(&bytes).is_ok_and(|record| record.pid == std::process::id()),
            Err(why) => why.kind() == std::io::ErrorKind::NotFound,
        }
    }

    /// What went with this server, once it no longer runs.
    pub fn loss(&self) -> String {
        let names = self.sessions.iter().map(String::as_str).collect::<Vec<_>>().join(", ");
        let sessions = match self.sessions.len() {
            0 => String::new(),
            1 => format!(", and the tabs, cookies and refs of session {names}"),
            _ => format!(", and the tabs, cookies and refs of sessions {names}"),
        };
        let ended = self.ended.as_deref().unwrap_or("was killed, or lost its socket");
        format!("The last server {ended}. Lost with it: the settings that it was started with{sessions}.")
    }
}

pub(super) enum Ending {
    Stopped,
    Replaced,
    Idle(Duration),
}

/// Keeps this server's record, and the news of the last one's end for those that it concerns.
pub(super) struct Ledger {
    folder: Folder,
    own: Mutex<Record>,
    news: Option<String>,
    /// The sessions that have yet to hear the news, and whether any command has.
    untold: Mutex<(BTreeSet<String>, bool)>,
}

impl Ledger {
    pub fn begin(folder: Folder, address: PathBuf, earlier: Option<Record>) -> Result<Self> {
        let own = Record { pid: std::process::id(), address, ..Record::default() };
        write(&folder, &own)?;
        let news = earlier.as_ref().map(Record::loss);
        let untold = Mutex::new((earlier.unwrap_or_default().sessions, false));
        Ok(Self { folder, own: Mutex::new(own), news, untold })
    }

    /// For the first command of all, and the first of each session that was lost.
    pub fn take_news(&self, session: &str) -> Option<String> {
        let (sessions, anyone_heard) = &mut *self.untold.lock();
        let is_first = !std::mem::replace(anyone_heard, true);
        (sessions.remove(session) || is_first).then(|| self.news.clone()).flatten()
    }

    pub fn note(&self, session: &str, is_open: bool) {
        let mut own = self.own.lock();
        let has_changed = if is_open { own.sessions.insert(session.to_owned()) } else { own.sessions.remove(session) };
        if has_changed {
            self.save(&own);
        }
    }

    pub fn end(&self, ending: Ending) {
        let mut own = self.own.lock();
        own.ended = Some(match ending {
            // Nothing was lost that its user does not know of.
            Ending::Stopped => return drop(std::fs::remove_file(self.folder.record())),
            Ending::Replaced => format!("was of version {VERSION}, and was replaced"),
            Ending::Idle(limit) => format!("ended after {} s without a command", limit.as_secs()),
        });
        self.save(&own);
    }

    fn save(&self, record: &Record) {
        if let Err(error) = write(&self.folder, record) {
            tracing::warn!("The server's record could not be written: {error}");
        }
    }
}

fn write(folder: &Folder, record: &Record) -> Result<()> {
    write_private(&folder.record(), &serde_json::to_vec(record).unwrap_or_default())
}
