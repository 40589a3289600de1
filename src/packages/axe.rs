//! axe-core, the accessibility checker.

use std::io::{self, Read};
use std::path::Path;

use super::cache::Cache;
use super::library::Tarball;
use super::pins::AXE;
use crate::config::Settings;
use crate::error::Result;

pub const AXE_VERSION: &str = AXE.version;

/// The script. Its package is checked against the pin each time.
pub async fn axe_source(settings: &Settings) -> Result<String> {
    let obtain = async {
        match AXE.at_hand(settings) {
            Some(tarball) => script_in(tarball),
            None => script_in(AXE.fetch(settings, &Cache { root: settings.cache_dir.clone() }.lock().await?).await?),
        }
    };
    obtain.await.map_err(|why| AXE.unavailable(settings, &why))
}

fn script_in(mut tarball: Tarball) -> io::Result<String> {
    for entry in tarball.entries()? {
        let mut entry = entry?;
        if entry.path()? == Path::new("package/axe.min.js") {
            let mut source = String::new();
            return entry.read_to_string(&mut source).map(|_| source);
        }
    }
    Err(io::ErrorKind::NotFound.into())
}
