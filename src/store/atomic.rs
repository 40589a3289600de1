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
        let temporary = tempfile::Builder::new().prefix(".porthole-").suffix(".part").tempfile_in(folder);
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
