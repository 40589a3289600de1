//! pdf.js, which reads a PDF's text in a process of its own.

use std::io;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use futures::StreamExt;
use serde::Deserialize;
use tokio_util::codec::{FramedRead, LinesCodec};

use super::cache::Cache;
use super::library::Tarball;
use super::pins::PDFJS;
use super::{command, setup_error};
use crate::config::Settings;
use crate::error::{Code, Error, Reason, Result};

pub const PDFJS_VERSION: &str = PDFJS.version;
const NEEDED: [&str; 3] =
    ["package/legacy/build/pdf.min.mjs", "package/legacy/build/pdf.worker.min.mjs", "package/cmaps"];
const SCRIPT: &str = include_str!("../../driver-js/dist/pdf.js");
const MAX_TIME: Duration = Duration::from_secs(30);
const MAX_TEXT_BYTES: usize = 30 << 20;

/// The pages that could be read in time, from the first. A damaged one is `None`.
pub struct PdfText {
    pub pages: Vec<Option<String>>,
    pub total: usize,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Said {
    Pages(usize),
    Text(Option<String>),
    /// The name of pdf.js's error.
    Refused(String),
    /// pdf.js itself did not start.
    Failed(String),
}

/// The library's folder.
pub async fn pdfjs(settings: &Settings) -> Result<PathBuf> {
    let folder = settings.cache_dir.join(PDFJS.stem());
    let is_there = || NEEDED.iter().all(|path| folder.join(path).exists());
    let obtain = async {
        let install = Cache { root: settings.cache_dir.clone() }.lock().await?;
        if is_there() {
            return Ok(());
        }
        let tarball = match PDFJS.at_hand(settings) {
            Some(tarball) => tarball,
            None => PDFJS.fetch(settings, &install).await?,
        };
        let unpacked = install.staging.join(PDFJS.stem());
        unpack(tarball, &unpacked)?;
        drop(std::fs::remove_dir_all(&folder));
        std::fs::rename(unpacked, &folder)
    };
    if !is_there() {
        obtain.await.map_err(|why| PDFJS.unavailable(settings, &why))?;
    }
    Ok(folder.join("package"))
}

fn unpack(mut tarball: Tarball, folder: &Path) -> io::Result<()> {
    std::fs::create_dir_all(folder)?;
    for entry in tarball.entries()? {
        let mut entry = entry?;
        if entry.path().is_ok_and(|path| NEEDED.iter().any(|needed| path.starts_with(needed))) {
            entry.unpack_in(folder)?;
        }
    }
    Ok(())
}

pub async fn read_pdf(node: &Path, library: &Path, file: &Path) -> Result<PdfText> {
    let mut child = command(node);
    child.args(["--max-old-space-size=1024", "--eval", SCRIPT, "--"]).arg(library).arg(file);
    let child = child.env_remove("NODE_OPTIONS").stdout(Stdio::piped()).stderr(Stdio::null()).spawn();
    let mut child = child.map_err(|why| setup_error(format!("Node could not be started to read the PDF: {why}.")))?;
    let mut lines =
        FramedRead::new(child.stdout.take().expect("it is piped"), LinesCodec::new_with_max_length(MAX_TEXT_BYTES));
    let unreadable = |message: &str| Error::new(Code::UnsupportedContent, message).because(Reason::FileFormat);
    let (mut text, mut bytes) = (PdfText { pages: Vec::new(), total: 0 }, 0);
    let deadline = tokio::time::Instant::now() + MAX_TIME;
    while let Ok(Some(Ok(line))) = tokio::time::timeout_at(deadline, lines.next()).await {
        bytes += line.len();
        match serde_json::from_str(&line) {
            _ if bytes > MAX_TEXT_BYTES => break,
            Ok(Said::Pages(total)) => text.total = total,
            Ok(Said::Text(page)) => text.pages.push(page),
            Ok(Said::Refused(name)) if name == "PasswordException" => {
                return Err(unreadable("The PDF is encrypted, and needs a password to open."));
            }
            Ok(Said::Refused(_)) => return Err(unreadable("The PDF is broken: its structure cannot be read.")),
            Ok(Said::Failed(why)) => {
                return Err(setup_error(format!("pdf.js did not start: {why}. It needs Node 20.19 or later.")));
            }
            // pdf.js prints warnings there too.
            Err(_) => {}
        }
    }
    match () {
        () if text.pages.iter().flatten().any(|page| !page.trim().is_empty()) => Ok(text),
        () if text.pages.len() < text.total.max(1) => {
            Err(unreadable("The PDF could not be read within 30 s and 1.5 GB of memory."))
        }
        () if text.pages.iter().all(Option::is_none) => {
            Err(unreadable("The PDF is broken: none of its pages can be read."))
        }
        () => Err(unreadable("The PDF has no text: it is a scan, or holds only pictures.")),
    }
}
