//! File inputs, drop zones, files that a page made, and the clipboard.

use std::path::PathBuf;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Value, json};
use url::{Position, Url};

use crate::browser::page::Page;
use crate::browser::page::documents::Document;
use crate::browser::wire::injected;
use crate::browser::wire::remote::{PROMPT_ANSWER, Remote};
use crate::error::Result;
use crate::policy::Permit;

/// It crosses the wire in one piece.
const MAX_BLOB_BYTES: usize = 64 << 20;

#[derive(Debug, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct FileInput {
    pub multiple: bool,
    pub disabled: bool,
    pub accept: String,
}

impl Page {
    /// The file input, hidden or not, that an element is, labels or holds; without one, the page's only file input.
    pub async fn find_file_input(&self, element: Option<u32>) -> Result<Option<FileInput>> {
        self.entered.lock().last_addressed = 0;
        self.reader(&json!({ "op": "describeFileInput", "id": element }), PROMPT_ANSWER).await
    }

    /// Fills the input that [`Self::find_file_input`] last found.
    pub async fn set_input_files(&self, _: &Permit, files: &[PathBuf]) -> Result<()> {
        let floor = self.entered.lock().last_addressed;
        self.give_files(&self.document_of(floor), json!({ "op": "fileInput" }), files).await
    }

    /// Drags files onto an element. False if it takes no drop.
    pub(crate) async fn drop_files(&self, _: &Permit, id: u32, files: &[PathBuf]) -> Result<bool> {
        self.give_files(&self.document_of(id), json!({ "op": "dropCarrier", "id": id }), files).await?;
        self.about("dropCarried", id).await
    }

    async fn give_files(&self, document: &Document, mut target: Value, files: &[PathBuf]) -> Result<()> {
        self.remote.require_local("Uploading")?;
        target["floor"] = document.floor.into();
        let paths: Vec<_> = files.iter().map(|path| path.to_string_lossy()).collect();
        let params = json!({ "selector": injected::selector(&target), "localPaths": paths });
        self.call(&document.frame, "setInputFiles", params, PROMPT_ANSWER).await.map(|IgnoredAny| ())
    }

    /// The type and the bytes behind a `blob:` address that this page made, or one of its entered frames.
    pub(crate) async fn read_blob(&self, url: &Url) -> Result<(String, Vec<u8>)> {
        let is_maker = |document: &Document| document.url.as_ref().is_some_and(|own| own.origin() == url.origin());
        let document = self.documents().into_iter().find(is_maker).unwrap_or_else(|| self.main());
        let command = json!({ "op": "startReadingBlob", "url": url[..Position::AfterQuery], "most": MAX_BLOB_BYTES });
        self.reader_in::<Value>(&document, command, PROMPT_ANSWER).await?;
        let (kind, encoded): (String, String) = self.job_outcome(&document, "Reading the page's own file").await?;
        Ok((kind, BASE64_STANDARD.decode(encoded).unwrap_or_default()))
    }

    /// Writes `text`, or without it reads. The page has the permission only meanwhile.
    pub async fn clipboard(&self, _: &Permit, text: Option<&str>) -> Result<String> {
        struct Granted(Remote);
        impl Drop for Granted {
            fn drop(&mut self) {
                self.0.fire("clearPermissions", json!({}));
                let standing = &self.0.link.settings.dev_server.permissions;
                if !standing.is_empty() {
                    self.0.fire("grantPermissions", json!({ "permissions": standing }));
                }
            }
        }
        self.require_chromium("The clipboard")?;
        // Taking the permission away again would reset those of every tab.
        self.remote.require_own_profile("Using the clipboard")?;
        let context = Granted(self.remote.sibling(self.remote.link.context.clone()));
        let permissions: &[&str] = if text.is_some() { &["clipboard-write"] } else { &["clipboard-read"] };
        let origin = Url::parse(&self.url()).ok().map(|url| url.origin()).filter(url::Origin::is_tuple);
        if let Some(origin) = origin {
            context
                .0
                .run("grantPermissions", json!({ "permissions": permissions, "origin": origin.ascii_serialization() }))
                .await?;
        }
        self.reader::<Value>(&json!({ "op": "startClipboard", "text": text }), PROMPT_ANSWER).await?;
        self.job_outcome(&self.main(), "The clipboard").await
    }
}
