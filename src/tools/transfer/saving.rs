//! Writing a tool's file under the allowed roots, and reporting where it went.

use std::path::Path;

use crate::model::text::clip;
use crate::store::{NewFile, Roots};
use crate::tools::prelude::*;

impl Call {
    /// Begins a file, so that a path that cannot be used fails before the work does. `name` is the default.
    pub(in crate::tools) fn new_file(&self, path: Option<&str>, name: &str) -> Result<NewFile> {
        Roots::new(self.settings()).create(path, &self.vault().redact(name))
    }
}

impl PageCall {
    /// A default name that says which site a file came from.
    pub(in crate::tools) fn file_name(&self, extension: &str) -> String {
        format!("{}.{extension}", clip(self.tab().url().host_str().unwrap_or("page"), 80))
    }
}

pub fn saved(path: &Path) -> Reply {
    Reply::new().with("path", path.display().to_string()).with("bytes", path.metadata().map(|file| file.len()).ok())
}

/// The format that a path's extension names.
pub fn extension_of(path: Option<&str>) -> String {
    path.and_then(|path| Path::new(path.trim()).extension()?.to_str()).unwrap_or_default().to_lowercase()
}

/// A file's name must not promise another format than it holds.
pub fn refuse_other_extension(path: Option<&str>, written: &[&str]) -> Result<()> {
    const FORMATS: &str = "csv tsv json xml xls xlsx ods png jpg jpeg webp gif bmp svg pdf html mhtml docx";
    let extension = extension_of(path);
    if FORMATS.split(' ').any(|format| format == extension) && !written.contains(&extension.as_str()) {
        let message = format!("`path` ends in .{extension}, but the file would be {}.", written.join(" or "));
        return Err(Error::bad_params(message));
    }
    Ok(())
}
