//! axe-core, the accessibility checker: pinned, fetched by name through npm on first use, and kept in the cache.

use std::io::{self, Read};
use std::path::Path;

use super::cache::{Cache, sha256};
use super::{fetch, setup_error};
use crate::config::Settings;
use crate::error::Result;

pub const AXE_VERSION: &str = "4.14.1";
const AXE_SHA256: &str = "e6b0ce02b84d892e2e33e403485e7f3d6c29e2be6df65daf44d89ba564139745";

/// The script. The package is checked against its pin each time, and a damaged copy is fetched again.
pub async fn axe_source(settings: &Settings) -> Result<String> {
    let file = format!("axe-core-{AXE_VERSION}.tgz");
    let cached = settings.cache_dir.join(&file);
    let obtain = async {
        if let Ok(source) = tokio::fs::read(&cached).await.and_then(|archive| unpack(&archive)) {
            return Ok(source);
        }
        let install = Cache { root: settings.cache_dir.clone() }.lock().await?;
        let npm = fetch::npm_pack(&format!("axe-core@{AXE_VERSION}"))?;
        let source = unpack(&fetch::run_client("npm", npm, &install.staging, &file).await?)?;
        tokio::fs::rename(install.staging.join(&file), &cached).await.map(|()| source)
    };
    obtain.await.map_err(|error: io::Error| {
        let place = cached.display();
        setup_error(format!("axe-core could not be fetched: {error}. Install npm, or put its npm tarball at {place}."))
    })
}

fn unpack(archive: &[u8]) -> io::Result<String> {
    if sha256(archive) != AXE_SHA256 {
        return Err(io::Error::other("its SHA-256 is not the pinned one"));
    }
    for entry in tar::Archive::new(flate2::read::GzDecoder::new(archive)).entries()? {
        let mut entry = entry?;
        if entry.path()? == Path::new("package/axe.min.js") {
            let mut source = String::new();
            return entry.read_to_string(&mut source).map(|_| source);
        }
    }
    Err(io::ErrorKind::NotFound.into())
}
