//! Serves one local page, and the styles, scripts and pictures beside it, on loopback under an unguessable path.

use std::convert::Infallible;
use std::path::{Path, PathBuf};

use bytes::Bytes;
use http_body_util::Full;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Response, StatusCode};
use hyper_util::rt::TokioIo;
use percent_encoding::{NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use tokio_util::task::AbortOnDropHandle;

use crate::error::{Code, Error, Result};

/// Only what a page is drawn with: the page must not be able to read its neighbours' other files.
const ASSETS: [(&str, &str); 12] = [
    ("html", "text/html"),
    ("htm", "text/html"),
    ("css", "text/css"),
    ("js", "text/javascript"),
    ("mjs", "text/javascript"),
    ("svg", "image/svg+xml"),
    ("png", "image/png"),
    ("jpg", "image/jpeg"),
    ("jpeg", "image/jpeg"),
    ("gif", "image/gif"),
    ("webp", "image/webp"),
    ("woff2", "font/woff2"),
];

pub(super) struct Folder {
    url: String,
    _server: AbortOnDropHandle<()>,
}

impl Folder {
    pub async fn serve(page: &Path) -> Result<Self> {
        let failed =
            |why: std::io::Error| Error::new(Code::NotFound, format!("Cannot read {}: {why}.", page.display()));
        let page = page.canonicalize().map_err(failed)?;
        std::fs::File::open(&page).map_err(failed)?;
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.map_err(failed)?;
        let prefix = format!("/{:032x}/", rand::random::<u128>());
        let name = page.file_name().unwrap_or_default().to_string_lossy();
        let url = format!(
            "http://{}{prefix}{}",
            listener.local_addr().map_err(failed)?,
            utf8_percent_encode(&name, NON_ALPHANUMERIC)
        );
        let server = tokio::spawn(async move {
            while let Ok((stream, _)) = listener.accept().await {
                let (page, prefix) = (page.clone(), prefix.clone());
                let answer = move |request: hyper::Request<_>| {
                    let found = request.uri().path().strip_prefix(&prefix).and_then(|path| respond(&page, path));
                    let missing = || {
                        Response::builder()
                            .status(StatusCode::NOT_FOUND)
                            .body(Full::default())
                            .expect("a valid response")
                    };
                    std::future::ready(Ok::<_, Infallible>(found.unwrap_or_else(missing)))
                };
                tokio::spawn(http1::Builder::new().serve_connection(TokioIo::new(stream), service_fn(answer)));
            }
        });
        Ok(Self { url, _server: AbortOnDropHandle::new(server) })
    }

    pub fn url(&self) -> &str {
        &self.url
    }
}

fn respond(page: &Path, path: &str) -> Option<Response<Full<Bytes>>> {
    let folder = page.parent()?;
    let file: PathBuf = folder
        .join(&*percent_decode_str(path).decode_utf8().ok()?)
        .canonicalize()
        .ok()
        .filter(|file| file.starts_with(folder))?;
    let extension = file.extension().unwrap_or_default();
    let known = ASSETS.iter().find(|(name, _)| extension.eq_ignore_ascii_case(name)).map(|(_, kind)| *kind);
    let bytes = known
        .is_some()
        .then_some(&file)
        .or((file == page).then_some(&file))
        .and_then(|file| std::fs::read(file).ok())?;
    let kind = known.unwrap_or(if bytes.trim_ascii_start().starts_with(b"<") { "text/html" } else { "text/plain" });
    // A file in another encoding is left to declare it.
    let charset = if kind.starts_with("text/") && str::from_utf8(&bytes).is_ok() { "; charset=utf-8" } else { "" };
    Response::builder().header("content-type", format!("{kind}{charset}")).body(bytes.into()).ok()
}
