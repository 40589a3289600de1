//! Gets a library's tarball: the one that came with Porthole, the cached one, or a new one through npm.

use std::io::{self, Cursor};

use flate2::read::GzDecoder;

use super::cache::{Install, sha256};
use super::pins::Library;
use super::{bundled, fetch, setup_error};
use crate::config::Settings;
use crate::error::Error;

pub(super) type Tarball = tar::Archive<GzDecoder<Cursor<Vec<u8>>>>;

impl Library {
    pub(super) fn stem(&self) -> String {
        format!("{}-{}", self.name, self.version)
    }

    fn file_name(&self) -> String {
        format!("{}.tgz", self.stem())
    }

    /// A damaged copy counts as none.
    pub(super) fn at_hand(&self, settings: &Settings) -> Option<Tarball> {
        let mut folders =
            bundled::places("packages", "porthole/packages").into_iter().chain([settings.cache_dir.clone()]);
        folders.find_map(|folder| self.verified(std::fs::read(folder.join(self.file_name())).ok()?).ok())
    }

    /// Leaves it in the cache.
    pub(super) async fn fetch(&self, settings: &Settings, install: &Install) -> io::Result<Tarball> {
        let (npm, file) = (fetch::npm_pack(&format!("{}@{}", self.name, self.version))?, self.file_name());
        let tarball = self.verified(fetch::run_client("npm", npm, &install.staging, &file).await?)?;
        tokio::fs::rename(install.staging.join(&file), settings.cache_dir.join(&file)).await.map(|()| tarball)
    }

    pub(super) fn unavailable(&self, settings: &Settings, why: &io::Error) -> Error {
        let (name, place) = (self.name, settings.cache_dir.join(self.file_name()));
        setup_error(format!(
            "{name} could not be fetched: {why}. Install npm, or put its npm tarball at {}.",
            place.display()
        ))
    }

    fn verified(&self, bytes: Vec<u8>) -> io::Result<Tarball> {
        match sha256(&bytes) == self.sha256 {
            true => Ok(tar::Archive::new(GzDecoder::new(Cursor::new(bytes)))),
            false => Err(io::Error::other("its SHA-256 is not the pinned one")),
        }
    }
}
