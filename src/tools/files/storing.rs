//! Puts a finished download in its place, with the session's secrets masked.

use std::io::Read;
use std::path::Path;

use crate::model::text::clip;
use crate::policy::Spend;
use crate::tools::prelude::*;
use crate::tools::transfer::fetching::{Fetched, MAX_DOWNLOAD_BYTES, fetch, too_large};
use crate::tools::transfer::saving::saved;

/// A text file up to this size is searched for the session's secrets.
const MAX_SEARCHED_BYTES: u64 = 64 << 20;

pub async fn fetch_and_store(call: &PageCall, url: url::Url, named: bool, path: Option<&str>) -> Result<Reply> {
    let Fetched { file, name, url } = fetch(call, url, named).await?;
    store(call, file.path(), path, &name, url.as_str()).await
}

pub async fn store(call: &SessionCall, temporary: &Path, path: Option<&str>, name: &str, url: &str) -> Result<Reply> {
    let unreadable =
        |why: std::io::Error| Error::new(Code::ValidationFailed, format!("The download could not be read: {why}."));
    let mut source = std::fs::File::open(temporary).map_err(unreadable)?;
    let size = source.metadata().map_err(unreadable)?.len();
    if size > MAX_DOWNLOAD_BYTES {
        return Err(too_large());
    }
    call.spend(Spend::Download)?;
    call.session().gather_secrets().await;
    let mut content = Vec::new();
    if size <= MAX_SEARCHED_BYTES {
        source.read_to_end(&mut content).map_err(unreadable)?;
    }
    // A PDF may be all text, but it counts its own bytes.
    let text = std::str::from_utf8(&content).ok().filter(|text| !text.starts_with("%PDF") && !text.contains('\0'));
    let masked =
        text.map(|text| call.vault().redact(text).into_owned().into_bytes()).filter(|masked| *masked != content);
    let (file, was_masked) = (call.new_file(path, name)?, masked.is_some());
    let whole = std::io::Cursor::new(masked.unwrap_or(content)).chain(source);
    let written =
        tokio::task::spawn_blocking(move || file.fill(whole)).await.map_err(|why| unreadable(why.into()))??;
    call.session().note_saved_download(&written);
    let mut reply = saved(&written).with("secrets_masked", was_masked);
    // A name that the site chose is page text, unless it is too plain to say anything.
    let chosen = written.file_name().unwrap_or_default().to_string_lossy();
    let is_plain = chosen.len() <= 48 && chosen.matches(|c: char| !c.is_ascii_alphanumeric()).count() <= 6;
    if !is_plain && path.is_none_or(|path| !written.ends_with(path)) {
        reply.header.shift_remove("path");
    }
    Ok(reply.line(format!("saved {}\nfrom {}", written.display(), clip(url, 200))))
}
