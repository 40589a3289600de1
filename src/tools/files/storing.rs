//! Puts a finished download in its place, byte for byte.

use std::io::Read;
use std::path::Path;

use super::web_pages::refuse_stand_in;
use crate::model::text::clip;
use crate::policy::Spend;
use crate::tools::prelude::*;
use crate::tools::transfer::fetching::{Fetched, MAX_DOWNLOAD_BYTES, fetch, too_large};
use crate::tools::transfer::saving::saved;

/// So much of a file is searched for the session's secrets.
const MAX_SEARCHED_BYTES: u64 = 64 << 20;

pub async fn fetch_and_store(call: &PageCall, url: url::Url, named: bool, path: Option<&str>) -> Result<Reply> {
    let Fetched { file, name, url: last } = fetch(call, url.clone(), named).await?;
    store(call, file.path(), path, &name, [url.as_str(), last.as_str()]).await
}

/// `urls` are the address that was asked for, and the one that answered.
pub async fn store(
    call: &SessionCall,
    temporary: &Path,
    path: Option<&str>,
    name: &str,
    urls: [&str; 2],
) -> Result<Reply> {
    let unreadable =
        |why: std::io::Error| Error::new(Code::ValidationFailed, format!("The download could not be read: {why}."));
    let mut source = std::fs::File::open(temporary).map_err(unreadable)?;
    let size = source.metadata().map_err(unreadable)?.len();
    if size > MAX_DOWNLOAD_BYTES {
        return Err(too_large());
    }
    let mut start = Vec::new();
    source.by_ref().take(MAX_SEARCHED_BYTES).read_to_end(&mut start).map_err(unreadable)?;
    let is_web_page = refuse_stand_in(&start, path, name, urls)?;
    call.spend(Spend::Download)?;
    call.session().gather_secrets().await;
    let text = String::from_utf8_lossy(if start.iter().take(1024).any(|byte| *byte == 0) { &[] } else { &start });
    let holds_secret = call.vault().redact(&text) != text;
    let (file, whole) = (call.new_file(path, name)?, std::io::Cursor::new(start).chain(source));
    let written =
        tokio::task::spawn_blocking(move || file.fill(whole)).await.map_err(|why| unreadable(why.into()))??;
    call.session().note_saved_download(&written);
    let mut reply = saved(&written).with("holds_secret", holds_secret).with("web_page", is_web_page);
    if holds_secret {
        reply = reply
            .footer("the file holds a value that results mask; it is saved as it came, and only its owner can read it");
    }
    // A name that the site chose is page text, unless it is too plain to say anything.
    let chosen = written.file_name().unwrap_or_default().to_string_lossy();
    let is_plain = chosen.len() <= 48 && chosen.matches(|c: char| !c.is_ascii_alphanumeric()).count() <= 6;
    if !is_plain && path.is_none_or(|path| !written.ends_with(path)) {
        reply.header.shift_remove("path");
    }
    Ok(reply.line(format!("saved {}\nfrom {}", written.display(), clip(urls[1], 200))))
}
