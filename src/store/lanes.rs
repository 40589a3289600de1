//! Which lane last got into which site, on this machine.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use chrono::{NaiveDate, Utc};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use url::{Host, Url};

use super::{read_limited, read_versioned, write_private};
use crate::error::Result;

const MAX_SITES: usize = 2000;
const MAX_FILE_BYTES: u64 = 4 << 20;

/// By site, and then by lane.
pub(crate) type Sites = BTreeMap<String, BTreeMap<String, Visit>>;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct Visit {
    /// False if it met a bot wall.
    pub loaded: bool,
    pub day: NaiveDate,
}

#[derive(Deserialize)]
struct File {
    sites: Sites,
}

/// Its methods block on the disk. Of two servers that write at once, one's note may be lost.
pub(crate) struct LaneRecord(Mutex<PathBuf>);

impl LaneRecord {
    pub fn new(state_dir: &Path) -> Self {
        Self(Mutex::new(state_dir.join("lanes.json")))
    }

    pub fn site_of(url: &Url) -> Option<String> {
        Some(match url.host()? {
            Host::Domain(name) => psl::domain_str(name).unwrap_or(name).to_owned(),
            address => address.to_string(),
        })
    }

    pub fn read(file: &Path) -> Result<Sites> {
        read_versioned(&read_limited(file, MAX_FILE_BYTES)?, "The file", "lanes", 1).map(|File { sites }| sites)
    }

    pub fn file_of(sites: &Sites) -> Vec<u8> {
        serde_json::json!({ "version": 1, "sites": sites }).to_string().into_bytes()
    }

    pub fn sites(&self) -> Sites {
        Self::read(&self.0.lock()).unwrap_or_default()
    }

    pub fn note(&self, url: &Url, lane: &str, loaded: bool) -> Result<()> {
        let Some(site) = Self::site_of(url) else { return Ok(()) };
        let visit = Visit { loaded, day: Utc::now().date_naive() };
        self.change(|sites| _ = sites.entry(site).or_default().insert(lane.to_owned(), visit))
    }

    pub fn change(&self, change: impl FnOnce(&mut Sites)) -> Result<()> {
        let file = self.0.lock();
        let before = Self::read(&file).unwrap_or_default();
        let mut sites = before.clone();
        change(&mut sites);
        if sites.len() > MAX_SITES {
            let mut by_age: Vec<_> = sites.into_iter().collect();
            by_age.sort_by_key(|(_, lanes)| lanes.values().map(|visit| visit.day).max());
            sites = by_age.into_iter().rev().take(MAX_SITES).collect();
        }
        if sites == before { Ok(()) } else { write_private(&file, &Self::file_of(&sites)) }
    }
}
