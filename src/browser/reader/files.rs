//! File inputs and the clipboard.

use std::path::PathBuf;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Value, json};

use crate::browser::page::Page;
use crate::browser::wire::injected;
use crate::browser::wire::remote::{PROMPT_ANSWER, Remote};
use crate::error::Result;
use crate::policy::Permit;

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
        self.reader(&json!({ "op": "describeFileInput", "id": element }), PROMPT_ANSWER).await
    }

    /// Fills the input that [`Self::find_file_input`] last found.
    pub async fn set_input_files(&self, _: &Permit, files: &[PathBuf]) -> Result<()> {
        self.remote.require_local("Uploading")?;
        let paths: Vec<_> = files.iter().map(|path| path.to_string_lossy()).collect();
        let params = json!({ "selector": injected::selector(&json!({ "op": "fileInput" })), "localPaths": paths });
        self.call(&self.main_frame, "setInputFiles", params, PROMPT_ANSWER).await.map(|IgnoredAny| ())
    }

    /// Writes `text`, or without it reads. The page has the permission only meanwhile.
    pub async fn clipboard(&self, _: &Permit, text: Option<&str>) -> Result<String> {
        struct Granted(Remote);
        impl Drop for Granted {
            fn drop(&mut self) {
                self.0.fire("clearPermissions", json!({}));
            }
        }
        self.require_chromium("The clipboard")?;
        // Taking the permission away again would reset those of every tab.
        self.remote.require_own_profile("Using the clipboard")?;
        let context = Granted(self.remote.sibling(self.remote.link.context.clone()));
        let permissions: &[&str] = if text.is_some() { &["clipboard-write"] } else { &["clipboard-read"] };
        let origin = url::Url::parse(&self.url()).ok().map(|url| url.origin()).filter(url::Origin::is_tuple);
        if let Some(origin) = origin {
            context
                .0
                .run("grantPermissions", json!({ "permissions": permissions, "origin": origin.ascii_serialization() }))
                .await?;
        }
        self.reader::<Value>(&json!({ "op": "startClipboard", "text": text }), PROMPT_ANSWER).await?;
        self.job_outcome("The clipboard").await
    }
}
