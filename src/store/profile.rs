//! A profile's owner-only folder. Its one file is replaced whole under a lock, so any number of servers can share it.

use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use super::audit::open_private;
use super::{create_private_dir, file_error, write_private};
use crate::error::{Code, Error, Result};

const FILE: &str = "state.json";
/// Each session that uses the profile holds it shared.
const IN_USE: &str = "in-use.lock";
const WRITING: &str = "writing.lock";

/// Its methods block on the disk.
#[derive(Debug)]
pub(crate) struct Profile {
    pub name: String,
    folder: PathBuf,
    _in_use: File,
}

impl Profile {
    /// Creates it if it is new.
    pub fn open(state_dir: &Path, name: &str) -> Result<Self> {
        let folder = folder_of(state_dir).join(name);
        create_private_dir(&folder)?;
        let lock = folder.join(IN_USE);
        let in_use = open_private(&lock).and_then(|file| file.lock_shared().map(|()| file));
        Ok(Self {
            name: name.to_owned(),
            _in_use: in_use.map_err(|why| file_error("open a profile", &lock, &why))?,
            folder,
        })
    }

    /// Sorted.
    pub fn names(state_dir: &Path) -> Vec<String> {
        let entries = fs::read_dir(folder_of(state_dir)).into_iter().flatten().flatten();
        let mut names: Vec<String> = entries
            .filter(|entry| entry.path().is_dir())
            .filter_map(|entry| entry.file_name().into_string().ok())
            .collect();
        names.sort();
        names
    }

    /// A running session would only write it again.
    pub fn remove(state_dir: &Path, name: &str) -> Result<()> {
        let folder = folder_of(state_dir).join(name);
        if !folder.is_dir() {
            return Err(Error::new(Code::NotFound, format!("There is no profile {name}.")));
        }
        let failed = |why: std::io::Error| file_error("remove a profile", &folder, &why);
        if open_private(&folder.join(IN_USE)).map_err(failed)?.try_lock().is_err() {
            return Err(Error::new(
                Code::Conflict,
                format!("The profile {name} is in use. Stop the servers that use it first."),
            ));
        }
        fs::remove_dir_all(&folder).map_err(failed)
    }

    pub fn file(&self) -> PathBuf {
        self.folder.join(FILE)
    }

    /// `None` until something was saved.
    pub fn read(&self) -> Result<Option<Vec<u8>>> {
        match fs::read(self.file()) {
            Err(why) if why.kind() == ErrorKind::NotFound => Ok(None),
            outcome => outcome.map(Some).map_err(|why| file_error("read a profile", &self.file(), &why)),
        }
    }

    /// Nobody else writes between what `make` reads and the writing of what it returns.
    pub fn replace(&self, make: impl FnOnce() -> Result<Vec<u8>>) -> Result<()> {
        let lock = self.folder.join(WRITING);
        let turn = open_private(&lock).and_then(|file| file.lock().map(|()| file));
        let _turn = turn.map_err(|why| file_error("write a profile", &lock, &why))?;
        write_private(&self.file(), &make()?)
    }
}

fn folder_of(state_dir: &Path) -> PathBuf {
    state_dir.join("profiles")
}
