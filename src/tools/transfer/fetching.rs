//! Downloads an address without the page: each redirect is judged like a navigation, and the body streams to disk.

use std::io::Write;

use percent_encoding::percent_decode_str;
use url::Url;

use super::decoding::decoded;
use crate::browser::Headers;
use crate::tools::prelude::*;

pub const MAX_DOWNLOAD_BYTES: u64 = 2 << 30;
const MAX_REDIRECTS: usize = 10;
const EXTENSIONS: [(&str, &str); 8] = [
    ("application/pdf", "pdf"),
    ("application/json", "json"),
    ("application/zip", "zip"),
    ("text/csv", "csv"),
    ("text/html", "html"),
    ("text/plain", "txt"),
    ("image/png", "png"),
    ("image/jpeg", "jpg"),
];

pub fn too_large() -> Error {
    Error::new(Code::UnsupportedContent, "The download is larger than 2 GiB, which is the limit.")
        .because(Reason::TooLarge)
}

pub struct Fetched {
    pub file: tempfile::NamedTempFile,
    /// As the site gives it.
    pub name: String,
    /// After redirects.
    pub url: Url,
}

/// `named` says that the agent gave the address itself, as for a navigation.
pub async fn fetch(call: &PageCall, mut url: Url, named: bool) -> Result<Fetched> {
    let (session, tab) = (call.session(), call.tab());
    url.set_fragment(None);
    if url.scheme() == "blob" {
        return fetch_blob(call, url).await;
    }
    let agent = tab.unless_dialog(tab.page.user_agent()).await?;
    for hop in 0..=MAX_REDIRECTS {
        if !url.scheme().starts_with("http") {
            return Err(Error::bad_params(
                "Only an http or https address can be fetched; use action=click for others.",
            ));
        }
        call.actor().admit_navigation(Some(&url), named && hop == 0).await?;
        let referrer = (tab.url().origin() == url.origin()).then(|| ("referer", tab.page.url()));
        let headers: Headers = [("user-agent", agent.clone())].into_iter().chain(referrer).collect();
        let mut fetched = session.fetch("GET", &url, &headers, None).await?;
        match (fetched.status, fetched.headers.get("location").and_then(|next| url.join(next).ok())) {
            (300..400, Some(next)) => url = call.actor().check_crossing(&url, next)?,
            (200..300, _) => {
                let mut temporary = tempfile::NamedTempFile::new().map_err(failed)?;
                let announced =
                    fetched.headers.get("content-length").and_then(|length| length.parse().ok()).unwrap_or(0);
                let mut size = 0;
                while let Some(chunk) = fetched.chunk().await? {
                    size += chunk.len() as u64;
                    if size.max(announced) > MAX_DOWNLOAD_BYTES {
                        return Err(too_large());
                    }
                    temporary.write_all(&chunk).map_err(failed)?;
                }
                let name = name_of(&url, &fetched.headers);
                return Ok(Fetched { file: content_of(temporary, &name, &fetched.headers).await?, name, url });
            }
            (status, _) => {
                let code = if status == 401 { Code::AuthRequired } else { Code::PageUnreachable };
                let own = || {
                    Error::new(code, format!("The server answered with status {status}; nothing was saved."))
                        .hint("get_page_view()")
                };
                return Err(session.proxy.failure_for(&url).unwrap_or_else(own).page_text(url.as_str()));
            }
        }
    }
    Err(Error::new(Code::PageUnreachable, "The address redirects in a loop.").because(Reason::Redirects))
}

async fn content_of(body: tempfile::NamedTempFile, name: &str, headers: &Headers) -> Result<tempfile::NamedTempFile> {
    let encodings = headers.get("content-encoding").unwrap_or_default().to_owned();
    // Servers say "gzip" of a file that is itself a gzip archive.
    let is_archive = encodings.ends_with("gzip") && (name.ends_with(".gz") || name.ends_with(".tgz"));
    if encodings.is_empty() || is_archive {
        return Ok(body);
    }
    let decoding = tokio::task::spawn_blocking(move || decoded(body, &encodings, MAX_DOWNLOAD_BYTES));
    decoding.await.map_err(|why| failed(why.into()))?.map_err(|why| {
        Error::new(Code::PageUnreachable, format!("The download could not be decompressed: {why}."))
            .because(Reason::DownloadFailed)
    })
}

/// A file that a page made itself. The tab that shows it may have nothing but the browser's viewer in it.
async fn fetch_blob(call: &PageCall, url: Url) -> Result<Fetched> {
    let tab = call.tab();
    let opener = tab.opener.and_then(|opener| call.session().tab_of(opener)).filter(|_| tab.url().scheme() == "blob");
    let maker = opener.filter(|opener| opener.page.loss().is_none()).unwrap_or(tab);
    let (kind, bytes) = maker.unless_dialog(maker.page.read_blob(&url)).await?;
    let mut temporary = tempfile::NamedTempFile::new().map_err(failed)?;
    temporary.write_all(&bytes).map_err(failed)?;
    Ok(Fetched { file: temporary, name: with_extension("download".into(), &kind), url })
}

fn failed(why: std::io::Error) -> Error {
    Error::new(Code::ValidationFailed, format!("The download could not be written: {why}."))
}

/// As the site gives it: not yet safe to use as a path.
fn name_of(url: &Url, headers: &Headers) -> String {
    let unescaped = |text: &str| percent_decode_str(text).decode_utf8_lossy().into_owned();
    let disposition = headers.get("content-disposition").unwrap_or_default();
    let parameter = |name: &str| {
        let rest = disposition[disposition.to_ascii_lowercase().find(name)? + name.len()..].trim_start();
        rest.strip_prefix('"').map_or_else(|| rest.split(';').next(), |quoted| quoted.split('"').next())
    };
    let extended = parameter("filename*=").and_then(|value| value.splitn(3, '\'').last()).map(unescaped);
    let given = extended.or(parameter("filename=").map(str::to_owned));
    let name = given.unwrap_or_else(|| unescaped(url.path().rsplit('/').next().unwrap_or_default()));
    let name = if name.trim().is_empty() { "download".to_owned() } else { name };
    with_extension(name, headers.get("content-type").unwrap_or_default())
}

fn with_extension(name: String, kind: &str) -> String {
    match EXTENSIONS.iter().find(|(known, _)| kind.starts_with(known)) {
        Some((_, extension)) if !name.contains('.') => format!("{name}.{extension}"),
        _ => name,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_comes_from_the_header_else_the_address_and_gains_a_missing_extension() {
        let name = |url: &str, header: (&str, &str)| name_of(&url.parse().unwrap(), &[header].into_iter().collect());
        let disposition = |value| name("http://a.test/x", ("Content-Disposition", value));
        assert_eq!(disposition("attachment; filename=\"a; b.csv\""), "a; b.csv");
        assert_eq!(disposition("attachment; filename=a.csv; filename*=UTF-8''%C3%A9.csv"), "é.csv");
        assert_eq!(name("http://a.test/my%20report?v=1", ("content-type", "application/pdf")), "my report.pdf");
    }
}
