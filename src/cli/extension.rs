//! `porthole extension`: the extension that fits this release, for those who have no checkout.

use std::path::PathBuf;

use crate::error::Result;
use crate::store::{file_error, write_private};

macro_rules! files {
    ($($name:literal),+) => { [$(($name, include_str!(concat!("../../extension/", $name)))),+] };
}

const FILES: [(&str, &str); 6] =
    files!["manifest.json", "popup.html", "popup.css", "style.css", "dist/background.js", "dist/popup.js"];

#[derive(clap::Args)]
pub struct Arguments {
    /// Where to put it. The browser reads it from there at each start
    #[arg(default_value = "porthole-extension")]
    folder: PathBuf,
}

pub fn run(Arguments { folder }: &Arguments) -> Result<()> {
    let folder = std::path::absolute(folder).map_err(|why| file_error("write", folder, &why))?;
    let manifest = std::fs::read_to_string(folder.join("manifest.json")).unwrap_or_default();
    let is_empty = std::fs::read_dir(&folder).map_or(true, |mut entries| entries.next().is_none());
    if !is_empty && !manifest.contains(r#""name": "Porthole""#) {
        let message = format!("{} holds other files. Name a new or an empty folder.", folder.display());
        return Err(crate::error::Error::bad_params(message));
    }
    FILES.iter().try_for_each(|(name, text)| write_private(&folder.join(name), text.as_bytes()))?;
    super::print(&format!(
        "The extension is in {}.\n\
         1. At chrome://extensions, turn on Developer mode, choose Load unpacked, and pick that folder.\n\
         2. Start Porthole with --extension, and open its control page in that browser.\n\
         3. Click Pair in the extension's popup. From then on, \"Share this tab\" lends a tab to the agent.",
        folder.display()
    ));
    Ok(())
}
