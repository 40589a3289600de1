//! Writes that appear whole or not at all.

use std::{
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
};

use tempfile::NamedTempFile;

use super::{file_error, file_name::numbered};
use crate::error::Result;

const MOST_NAMESAKES: u32 = 10_000;
const PREFIX: &str = ".porthole-";
const SUFFIX: &str = ".part";
/// A root may be a whole home folder.
const MOST_SWEPT_ENTRIES: usize = 20_000;

/// Removes the unfinished files of killed servers from a folder and those below it, the nearest first.
pub(crate) fn sweep_unfinished(root: &Path) {
    let (mut folders, mut seen) = (std::collections::VecDeque::from([root.to_owned()]), 0);
    while let Some(folder) = folders.pop_front() {
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            seen += 1;
            let is_ours =
                entry.file_name().to_str().is_some_and(|name| name.starts_with(PREFIX) && name.ends_with(SUFFIX));
            match entry.file_type() {
                _ if seen > MOST_SWEPT_ENTRIES => return,
                Ok(kind) if kind.is_dir() => folders.push_back(entry.path()),
                Ok(kind) if kind.is_file() && is_ours && is_abandoned(&entry.path()).unwrap_or(false) => {
                    _ = fs::remove_file(entry.path())
                }
                _ => {}
            }
        }
    }
}

fn is_abandoned(path: &Path) -> io::Result<bool> {
    let (file, facts) = (fs::File::open(path)?, path.metadata()?);
    // Its writer locks it just after making it.
    let is_newborn = facts.len() == 0 && facts.modified()?.elapsed().unwrap_or_default().as_secs() == 0;
    Ok(!is_newborn && file.try_lock().is_ok())
}

/// Creates the folder and its parents; those that are new are the owner's alone.
pub fn create_private_dir(path: &Path) -> Result<()> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path).map_err(|why| file_error("create a folder", path, &why))
}

/// For our own state: replaces what is there.
pub fn write_private(path: &Path, bytes: &[u8]) -> Result<()> {
    NewFile::at(path.to_owned())?.replace(bytes).map(drop)
}

/// A file in the making. Dropped before [`Self::commit`], it leaves nothing behind.
#[derive(Debug)]
pub struct NewFile {
    temporary: NamedTempFile,
    wanted: PathBuf,
}

impl NewFile {
    pub(super) fn at(wanted: PathBuf) -> Result<Self> {
        let folder = wanted.parent().unwrap_or(Path::new("."));
        create_private_dir(folder)?;
        let temporary = tempfile::Builder::new().prefix(PREFIX).suffix(SUFFIX).tempfile_in(folder);
        // A sweep leaves a locked file alone. Where files cannot be locked, it leaves all of them.
        let temporary = temporary.inspect(|file| _ = file.as_file().try_lock());
        Ok(Self { temporary: temporary.map_err(|why| file_error("write a file", &wanted, &why))?, wanted })
    }

    /// Where it is meant to go.
    pub(crate) fn wanted(&self) -> &Path {
        &self.wanted
    }

    /// Takes the place of what is there.
    pub(crate) fn replace(mut self, bytes: &[u8]) -> Result<PathBuf> {
        let written = self.write_all(bytes).and_then(|()| self.temporary.as_file().sync_all());
        let Self { temporary, wanted } = self;
        let persisted = written.and_then(|()| temporary.persist(&wanted).map_err(|failure| failure.error));
        persisted.map_err(|why| file_error("write a file", &wanted, &why))?;
        Ok(wanted)
    }

    /// Writes everything that `content` yields, and commits.
    pub fn fill(mut self, mut content: impl io::Read) -> Result<PathBuf> {
        io::copy(&mut content, &mut self).map_err(|why| file_error("write a file", &self.wanted, &why))?;
        self.commit()
    }

    /// Never replaces a file: a name that is taken gets a number, as in `report (1).csv`. Returns the path used.
    pub fn commit(self) -> Result<PathBuf> {
        let Self { mut temporary, wanted } = self;
        let failed = |why: &io::Error| file_error("write a file", &wanted, why);
        temporary.as_file().sync_all().map_err(|why| failed(&why))?;
        for path in (0..MOST_NAMESAKES).map(|number| numbered(&wanted, number)) {
            match temporary.persist_noclobber(&path) {
                Ok(_) => return Ok(path),
                Err(taken) if taken.error.kind() == io::ErrorKind::AlreadyExists => temporary = taken.file,
                Err(failure) => return Err(failed(&failure.error)),
            }
        }
        Err(failed(&io::ErrorKind::AlreadyExists.into()))
    }
}

impl Write for NewFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.temporary.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.temporary.flush()
    }
}
