//! The audit trail: versioned JSON lines, only ever appended to, and rotated.
//!
//! Several servers share it. A lock file orders their appends and rotations, and keeps readers from a rotation half done.

use std::{
    fs::{self, File, OpenOptions},
    io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write},
    path::{Path, PathBuf},
};

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{create_private_dir, file_error};
use crate::{
    config::GateClass,
    error::Result,
    policy::{Approval, Vault},
};

pub const AUDIT_VERSION: u32 = 1;
const ROTATE_AT: u64 = 8 * 1024 * 1024;
/// Besides the current one.
const OLDER_FILES: usize = 4;
/// For the arguments, the anchor and the URL, each.
const LONGEST_PART: usize = 64 * 1024;

/// One call, or one write that came after its call.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Record {
    pub v: u32,
    pub time: DateTime<Utc>,
    /// Tells one server's `s1` from another's. [`AuditLog::append`] sets it.
    pub run: String,
    /// The name of the shell's session, each of which has its own `s1`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub client: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub session: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub page: Option<String>,
    pub tool: String,
    pub arguments: Value,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
    /// What finds the target again in a replay.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub anchor: Option<Value>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub approvals: Vec<Granted>,
    /// What a person said no to, and where.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub declined: Vec<Granted>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub writes: Vec<WriteRecord>,
    /// Marks the record of a late write, and is the time of its call's own record.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub caused_at: Option<DateTime<Utc>>,
    /// `ok`, or the error's code.
    pub outcome: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}

/// A write that needed consent.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct WriteRecord {
    /// Its method and address, redacted.
    pub request: String,
    pub class: GateClass,
    pub fate: Fate,
    /// How it was allowed, or where it was declined.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub manner: Option<Approval>,
    /// The number of the kept grant that passed it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub grant: Option<u32>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub answer: Option<String>,
    /// It was decided after its call had returned.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub late: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Fate {
    Sent,
    Declined,
    Unanswered,
    /// There was no way to ask.
    NoChannel,
    /// It followed a no, or a cancelled call.
    Stopped,
    /// Its page gave it up while it waited.
    Dropped,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Granted {
    /// `None` for an action of no class: a free one, or one that only the strict scope asked about.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub class: Option<GateClass>,
    pub manner: Approval,
    /// The number of the kept grant that passed it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub grant: Option<u32>,
}

impl Granted {
    pub fn new(class: Option<GateClass>, manner: Approval) -> Self {
        Self { class, manner, grant: manner.grant() }
    }
}

impl Record {
    /// Stamped now, with the outcome `ok`.
    pub fn new(tool: &str, arguments: Value) -> Self {
        Self {
            v: AUDIT_VERSION,
            time: Utc::now(),
            tool: tool.to_owned(),
            arguments,
            outcome: "ok".into(),
            ..Self::default()
        }
    }
}

/// A record must match everything that is given.
#[derive(Debug, Clone, Default)]
pub struct AuditFilter<'a> {
    pub run: Option<&'a str>,
    pub session: Option<&'a str>,
    pub tool: Option<&'a str>,
    /// A part of the URL, such as its origin.
    pub url: Option<&'a str>,
    pub since: Option<DateTime<Utc>>,
}

impl AuditFilter<'_> {
    fn admits(&self, record: &Record) -> bool {
        self.run.is_none_or(|run| run == record.run)
            && self.session.is_none_or(|session| record.session.as_deref() == Some(session))
            && self.tool.is_none_or(|tool| tool == record.tool)
            && self.url.is_none_or(|part| record.url.as_ref().is_some_and(|url| url.contains(part)))
            && self.since.is_none_or(|since| record.time >= since)
    }
}

/// Its methods block on the disk.
#[derive(Debug, Clone)]
pub struct AuditLog {
    folder: PathBuf,
    run: String,
    pub(super) rotate_at: u64,
}

impl AuditLog {
    /// Touches nothing until the first append.
    pub fn new(state_dir: &Path) -> Self {
        Self {
            folder: state_dir.join("audit"),
            run: format!("{:012x}", rand::random::<u64>() >> 16),
            rotate_at: ROTATE_AT,
        }
    }

    /// The `run` of the records that this log appends.
    #[cfg(test)]
    pub fn run(&self) -> &str {
        &self.run
    }

    /// Redacts the record, bounds it and writes it.
    pub fn append(&self, mut record: Record, vault: &Vault) -> Result<()> {
        record.run.clone_from(&self.run);
        for part in [&mut record.arguments].into_iter().chain(&mut record.anchor) {
            vault.redact_json(part);
            let size = part.to_string().len();
            if size > LONGEST_PART {
                *part = serde_json::json!({"omitted_bytes": size});
            }
        }
        record.url = record.url.map(|url| vault.redact(&url).chars().take(LONGEST_PART).collect());
        create_private_dir(&self.folder)?;
        self.write_line(&record).map_err(|why| file_error("append to the audit trail", &self.file(0), &why))
    }

    fn write_line(&self, record: &Record) -> io::Result<()> {
        let mut line = serde_json::to_vec(record)?;
        line.push(b'\n');
        let turn = open_private(&self.folder.join("lock"))?;
        turn.lock()?;
        if self.file(0).metadata().is_ok_and(|current| current.len() >= self.rotate_at) {
            for age in (0..OLDER_FILES).rev().filter(|age| self.file(*age).exists()) {
                fs::rename(self.file(age), self.file(age + 1))?;
            }
        }
        let mut file = open_private(&self.file(0))?;
        // A server that died in mid-write left its line open; ours must not join it.
        let mut last = [b'\n'];
        if file.seek(SeekFrom::End(-1)).is_ok() {
            file.read_exact(&mut last)?;
        }
        if last != [b'\n'] {
            line.insert(0, b'\n');
        }
        file.write_all(&line)
    }

    /// Oldest first. Lines that are torn, or of a later version, are passed over.
    pub fn read(&self, filter: &AuditFilter) -> Result<Vec<Record>> {
        self.read_files(filter).map_err(|why| file_error("read the audit trail", &self.file(0), &why))
    }

    /// The last `count` records of any server, newest first.
    pub(crate) fn latest(&self, count: usize) -> Vec<Record> {
        let newest_first = |file: File| {
            let lines: Vec<Vec<u8>> = BufReader::new(file).split(b'\n').map_while(io::Result::ok).collect();
            lines.into_iter().rev().filter_map(|line| parse(&line))
        };
        self.open_files().unwrap_or_default().into_iter().rev().flat_map(newest_first).take(count).collect()
    }

    /// Oldest first.
    fn open_files(&self) -> io::Result<Vec<File>> {
        if !self.folder.exists() {
            return Ok(Vec::new());
        }
        let turn = open_private(&self.folder.join("lock"))?;
        turn.lock_shared()?;
        let paths = (0..=OLDER_FILES).rev().map(|age| self.file(age)).filter(|path| path.exists());
        paths.map(File::open).collect()
    }

    fn read_files(&self, filter: &AuditFilter) -> io::Result<Vec<Record>> {
        // Most lines are other runs', and need no parsing.
        let run = memchr::memmem::Finder::new(filter.run.unwrap_or_default());
        let mut records = Vec::new();
        for line in self.open_files()?.into_iter().flat_map(|file| BufReader::new(file).split(b'\n')) {
            let line = line?;
            records.extend(run.find(&line).and_then(|_| parse(&line)).filter(|record| filter.admits(record)));
        }
        Ok(records)
    }

    fn file(&self, age: usize) -> PathBuf {
        self.folder.join(if age == 0 { "audit.jsonl".to_owned() } else { format!("audit.{age}.jsonl") })
    }
}

fn parse(line: &[u8]) -> Option<Record> {
    serde_json::from_slice(line).ok().filter(|record: &Record| record.v == AUDIT_VERSION)
}

pub(super) fn open_private(path: &Path) -> io::Result<File> {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.read(true).append(true).create(true).open(path)
}
