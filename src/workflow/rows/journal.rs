//! What has become of each row, kept on disk so that a run can go on after a kill.

use std::collections::HashMap;
use std::fs::{File, OpenOptions, TryLockError};
use std::io::{Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::error::{Code, Error, Reason, Result};
use crate::store::{create_private_dir, file_error, read_versioned};

const VERSION: u64 = 1;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    #[default]
    NotRun,
    Done,
    /// The site took nothing of it, so the next run tries it again.
    Failed,
    /// It is never sent again unasked.
    MayHaveArrived,
}

impl Status {
    pub fn words(self) -> &'static str {
        match self {
            Self::NotRun => "not run",
            Self::Done => "done",
            Self::Failed => "failed",
            Self::MayHaveArrived => "may have arrived",
        }
    }
}

/// One line of the file. A row's latest counts.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Entry {
    /// Stands for the row's values, so that rows may be added, mended and sorted between runs.
    pub key: String,
    pub status: Status,
    /// Why it is not done, or else what its steps read. Redacted.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub note: String,
}

/// Its file is locked for as long as this lives.
pub struct Journal {
    file: File,
    path: PathBuf,
    earlier: HashMap<String, Entry>,
}

pub fn digest(of: &impl Serialize) -> String {
    let hash = Sha256::digest(serde_json::json!(of).to_string());
    hash.iter().take(16).map(|byte| format!("{byte:02x}")).collect::<Vec<_>>().concat()
}

impl Journal {
    /// `job` tells this flow, site and file of rows from all others.
    pub fn open(state_dir: &Path, job: &impl Serialize) -> Result<Self> {
        let folder = state_dir.join("rows");
        create_private_dir(&folder)?;
        let path = folder.join(format!("{}.jsonl", digest(job)));
        let failed = |why: std::io::Error| file_error("keep the record of the rows", &path, &why);
        let mut options = OpenOptions::new();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        let mut file = options.read(true).write(true).create(true).truncate(false).open(&path).map_err(failed)?;
        if matches!(file.try_lock(), Err(TryLockError::WouldBlock)) {
            return Err(Error::new(Code::Conflict, "Another run is sending these rows. Nothing was run."));
        }
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes).map_err(failed)?;
        // A line that a kill cut short was never acted on.
        bytes.truncate(bytes.iter().rposition(|byte| *byte == b'\n').map_or(0, |last| last + 1));
        file.set_len(bytes.len() as u64).and_then(|()| file.seek(SeekFrom::End(0))).map_err(failed)?;
        let mut journal = Self { file, earlier: entries(&bytes, &path)?, path };
        if bytes.is_empty() {
            journal.append(&serde_json::json!({ "version": VERSION, "job": job }))?;
        }
        Ok(journal)
    }

    /// As earlier runs left the row.
    pub fn earlier(&self, key: String) -> Entry {
        self.earlier.get(&key).cloned().unwrap_or(Entry { key, ..Entry::default() })
    }

    /// It is on the disk when this returns.
    pub fn append(&mut self, line: &impl Serialize) -> Result<()> {
        let written = self.file.write_all(format!("{}\n", serde_json::json!(line)).as_bytes());
        written
            .and_then(|()| self.file.sync_data())
            .map_err(|why| file_error("keep the record of the rows", &self.path, &why))
    }
}

fn entries(bytes: &[u8], path: &Path) -> Result<HashMap<String, Entry>> {
    let (mut lines, source) = (bytes.split_inclusive(|byte| *byte == b'\n'), path.display().to_string());
    if let Some(first) = lines.next() {
        read_versioned::<serde_json::Value>(first, &source, "row journal", VERSION)?;
    }
    let entry = |(number, line): (usize, &[u8])| match serde_json::from_slice::<Entry>(line) {
        Ok(entry) => Ok((entry.key.clone(), entry)),
        Err(_) => {
            let message = format!(
                "{source}: line {number} is damaged, so it is not known which rows were sent. Without that file, all are sent again."
            );
            Err(Error::new(Code::ValidationFailed, message).because(Reason::FileFormat))
        }
    };
    (2..).zip(lines).map(entry).collect()
}
