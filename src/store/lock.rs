//! The file behind `porthole lock`. While it exists, every start is strict.

use std::{io::ErrorKind, path::Path};

use super::{file_error, write_private};
use crate::error::Result;

/// `file` is `Settings::lock_file`.
pub fn lock(file: &Path) -> Result<()> {
    let content = serde_json::json!({"v": 1, "locked_at": chrono::Utc::now(), "undo": "porthole unlock"});
    write_private(file, format!("{content}\n").as_bytes())
}

/// Returns whether there was a lock.
pub fn unlock(file: &Path) -> Result<bool> {
    match std::fs::remove_file(file) {
        Ok(()) => Ok(true),
        Err(why) if why.kind() == ErrorKind::NotFound => Ok(false),
        Err(why) => Err(file_error("remove the lock", file, &why)),
    }
}
