//! The file of the grants that a person has kept for good. Any number of servers share it.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::audit::open_private;
use super::{create_private_dir, file_error, read_limited, read_versioned, write_private};
use crate::error::Result;
use crate::policy::KeptGrant;

const VERSION: u64 = 1;
const MAX_FILE_BYTES: u64 = 4 << 20;

#[derive(Default, Serialize, Deserialize)]
struct Contents {
    version: u64,
    #[serde(default)]
    last_id: u32,
    grants: Vec<KeptGrant>,
}

/// Its methods block on the disk. A damaged file is reported, and never written over.
pub struct GrantFile {
    folder: PathBuf,
}

impl GrantFile {
    pub fn new(state_dir: &Path) -> Self {
        Self { folder: state_dir.to_owned() }
    }

    /// Oldest first.
    pub fn read(&self) -> Result<Vec<KeptGrant>> {
        self.contents().map(|contents| contents.grants)
    }

    pub fn keep(&self, grants: Vec<KeptGrant>) -> Result<()> {
        self.change(|contents| {
            for grant in grants {
                let is_same =
                    |it: &KeptGrant| (it.class, &it.site, &it.shape) == (grant.class, &grant.site, &grant.shape);
                if !contents.grants.iter().any(is_same) {
                    contents.last_id = contents.grants.iter().map(|it| it.id).fold(contents.last_id, u32::max) + 1;
                    contents.grants.push(KeptGrant { id: contents.last_id, ..grant });
                }
            }
        })
    }

    /// Returns those that it revoked.
    pub fn revoke(&self, test: impl Fn(&KeptGrant) -> bool) -> Result<Vec<KeptGrant>> {
        self.change(|contents| contents.grants.extract_if(.., |grant| test(grant)).collect())
    }

    fn path(&self) -> PathBuf {
        self.folder.join("grants.json")
    }

    fn contents(&self) -> Result<Contents> {
        let path = self.path();
        if !path.exists() {
            return Ok(Contents::default());
        }
        read_versioned(&read_limited(&path, MAX_FILE_BYTES)?, &path.display().to_string(), "grants", VERSION)
    }

    fn change<T>(&self, change: impl FnOnce(&mut Contents) -> T) -> Result<T> {
        create_private_dir(&self.folder)?;
        let lock = self.folder.join("grants.lock");
        let turn = open_private(&lock).and_then(|file| file.lock().map(|()| file));
        let _turn = turn.map_err(|why| file_error("write the grants", &lock, &why))?;
        let mut contents = Contents { version: VERSION, ..self.contents()? };
        let outcome = change(&mut contents);
        write_private(&self.path(), format!("{:#}\n", serde_json::json!(contents)).as_bytes()).map(|()| outcome)
    }
}
