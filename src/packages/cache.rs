//! The cache of unpacked drivers. A package is verified, unpacked aside and renamed into place, all under a lock, so
//! an interrupted, corrupt or concurrent install leaves nothing broken.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Cursor};
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

use super::pins::{Package, VERSION};

/// Every unpacked file with its size. Cache cleaners delete single files, and this notices.
const MANIFEST: &str = "manifest.json";
const WHEEL_DRIVER: &str = "playwright/driver";

#[derive(Debug, Clone)]
pub struct Cache {
    pub root: PathBuf,
}

impl Cache {
    /// The folder of this package, if it is all there.
    pub fn intact(&self, package: Package) -> Option<PathBuf> {
        let folder = self.folder(package);
        let sizes: BTreeMap<PathBuf, u64> = serde_json::from_slice(&fs::read(folder.join(MANIFEST)).ok()?).ok()?;
        let is_whole = |(path, size): (&PathBuf, &u64)| folder.join(path).metadata().is_ok_and(|it| it.len() == *size);
        sizes.iter().all(is_whole).then_some(folder)
    }

    /// Waits until no other process is installing.
    pub async fn lock(&self) -> io::Result<Install> {
        fs::create_dir_all(&self.root)?;
        let lock = File::create(self.root.join("install.lock"))?;
        // Polled, so that a server that is asked to stop has no blocked thread to wait for.
        while let Err(error) = lock.try_lock() {
            match error {
                fs::TryLockError::WouldBlock => tokio::time::sleep(std::time::Duration::from_millis(50)).await,
                fs::TryLockError::Error(error) => return Err(error),
            }
        }
        let staging = self.root.join("staging");
        remove_if_present(&staging)?;
        fs::create_dir(&staging)?;
        Ok(Install { cache: self.clone(), staging, _lock: lock })
    }

    fn folder(&self, package: Package) -> PathBuf {
        self.root.join(format!("driver-{VERSION}-{}", package.wheel_tag.unwrap_or("npm")))
    }
}

/// The sole right to change the cache.
pub struct Install {
    cache: Cache,
    /// An empty folder to download into.
    pub staging: PathBuf,
    _lock: File,
}

impl Install {
    /// Installs an archive that is one of the accepted packages, and returns its folder.
    pub fn unpack(&self, archive: &[u8], accepted: &[Package]) -> io::Result<PathBuf> {
        let digest = sha256(archive);
        let Some(&package) = accepted.iter().find(|package| package.sha256 == digest) else {
            let names: Vec<_> = accepted.iter().map(|package| package.file_name()).collect();
            let names = names.join(" or ");
            return Err(io::Error::other(format!("its SHA-256 ({digest}) is not the one pinned for {names}")));
        };
        let mut unpacked = self.staging.join("unpacked");
        if package.wheel_tag.is_some() {
            zip::ZipArchive::new(Cursor::new(archive))?.extract(&unpacked)?;
            unpacked.push(WHEEL_DRIVER);
        } else {
            tar::Archive::new(flate2::read::GzDecoder::new(archive)).unpack(&unpacked)?;
        }
        let mut sizes = BTreeMap::new();
        measure(&unpacked, Path::new(""), &mut sizes)?;
        fs::write(unpacked.join(MANIFEST), serde_json::to_vec(&sizes)?)?;

        let folder = self.cache.folder(package);
        remove_if_present(&folder)?;
        fs::rename(unpacked, &folder)?;
        Ok(folder)
    }
}

impl Drop for Install {
    fn drop(&mut self) {
        // What cannot be removed now is removed by the next install.
        fs::remove_dir_all(&self.staging).ok();
    }
}

pub fn sha256(bytes: &[u8]) -> String {
    Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}

fn measure(root: &Path, folder: &Path, sizes: &mut BTreeMap<PathBuf, u64>) -> io::Result<()> {
    for entry in fs::read_dir(root.join(folder))? {
        let entry = entry?;
        let (path, metadata) = (folder.join(entry.file_name()), entry.metadata()?);
        if metadata.is_dir() {
            measure(root, &path, sizes)?;
        } else {
            sizes.insert(path, metadata.len());
        }
    }
    Ok(())
}

fn remove_if_present(folder: &Path) -> io::Result<()> {
    if folder.exists() { fs::remove_dir_all(folder) } else { Ok(()) }
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use futures::FutureExt;

    use super::*;

    fn wheel() -> (Vec<u8>, Package) {
        let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
        zip.start_file("playwright/driver/package/cli.js", zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(b"driver").unwrap();
        let archive = zip.finish().unwrap().into_inner();
        let sha256 = sha256(&archive).leak();
        (archive, Package { wheel_tag: Some("any"), sha256 })
    }

    #[tokio::test]
    async fn corrupt_interrupted_and_concurrent_installs_leave_nothing_broken() {
        let root = tempfile::tempdir().unwrap();
        let cache = Cache { root: root.path().to_owned() };
        let (archive, package) = wheel();
        fs::create_dir_all(cache.root.join("staging/unpacked/playwright/driver/left-over")).unwrap();

        let install = cache.lock().await.unwrap();
        assert!(cache.lock().now_or_never().is_none());
        let refusal = install.unpack(&archive[1..], &[package]).unwrap_err();
        assert!(refusal.to_string().contains("SHA-256"));
        assert_eq!(cache.intact(package), None);

        let folder = install.unpack(&archive, &[package]).unwrap();
        drop(install);
        assert_eq!(cache.intact(package).as_ref(), Some(&folder));
        assert!(!folder.join("left-over").exists() && !cache.root.join("staging").exists());

        fs::write(folder.join("package/cli.js"), "cut").unwrap();
        assert_eq!(cache.intact(package), None);
        cache.lock().await.unwrap().unpack(&archive, &[package]).unwrap();
        assert_eq!(cache.intact(package), Some(folder));
    }
}
