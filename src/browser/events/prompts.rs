//! What a page puts before its user: dialogs, file choosers and downloads.

use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::browser::page::PageId;
use crate::browser::wire::failure::timed_out;
use crate::browser::wire::remote::Remote;
use crate::error::{Code, Error, Reason, Result};
use crate::policy::Permit;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum DialogKind {
    Alert,
    Confirm,
    Prompt,
    BeforeUnload,
}

/// Its page answers no call until it is accepted or dismissed.
#[derive(Debug, Clone)]
pub struct Dialog {
    pub page: PageId,
    pub kind: DialogKind,
    pub message: String,
    pub default_value: String,
    pub(in crate::browser) remote: Remote,
}

impl Dialog {
    pub async fn accept(&self, _: &Permit, prompt_text: Option<&str>) -> Result<()> {
        let text = (self.kind == DialogKind::Prompt).then(|| prompt_text.unwrap_or(&self.default_value));
        self.remote.run("accept", json!({ "promptText": text })).await
    }

    /// Lets a page that asks "Leave site?" go. Any other dialog is dismissed, so this needs no permit.
    pub async fn leave(&self) -> Result<()> {
        self.remote.run(if self.kind == DialogKind::BeforeUnload { "accept" } else { "dismiss" }, json!({})).await
    }

    pub async fn dismiss(&self) -> Result<()> {
        self.remote.run("dismiss", json!({})).await
    }
}

#[derive(Debug)]
pub struct FileChooser {
    pub page: PageId,
    pub multiple: bool,
    pub(in crate::browser) input: Remote,
}

impl FileChooser {
    pub async fn set_files(&self, _: &Permit, files: &[PathBuf]) -> Result<()> {
        self.input.require_local("Uploading")?;
        let paths: Vec<_> = files.iter().map(|path| path.to_string_lossy()).collect();
        self.input.run("setInputFiles", json!({ "localPaths": paths })).await
    }
}

impl Drop for FileChooser {
    fn drop(&mut self) {
        self.input.fire("dispose", json!({}));
    }
}

/// Dropping it cancels the download and deletes its temporary file.
#[derive(Debug)]
pub struct Download {
    pub page: PageId,
    pub url: String,
    /// As the site gave it: not safe to use as a path.
    pub suggested_name: String,
    pub(in crate::browser) artifact: Remote,
}

impl Download {
    /// By its name.
    pub fn is_pdf(&self) -> bool {
        self.suggested_name.to_lowercase().ends_with(".pdf")
    }

    /// Waits for the whole file, and returns where it lies for now.
    pub async fn finished(&self, timeout: Duration) -> Result<PathBuf> {
        #[derive(Deserialize)]
        struct Finished {
            value: PathBuf,
        }
        let finished = self.artifact.call::<Finished>("pathAfterFinished", json!({}), timeout).await;
        finished.map(|finished| finished.value).map_err(|error| match error.code {
            Code::Timeout => timed_out("The download did not finish", timeout),
            Code::Conflict => Error {
                page_text: error.page_text,
                ..Error::new(Code::PageUnreachable, "The download was cut off or refused.")
                    .because(Reason::DownloadFailed)
            },
            _ => error,
        })
    }
}

impl Drop for Download {
    fn drop(&mut self) {
        self.artifact.fire("cancel", json!({}));
        self.artifact.fire("delete", json!({}));
    }
}
