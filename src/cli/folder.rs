//! Serves one local page, and the styles, scripts and pictures beside it, on loopback under an unguessable path.

use std::path::Path;

use axum::http::{StatusCode, header};
use axum::response::IntoResponse;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use tokio_util::task::AbortOnDropHandle;

use crate::error::{Code, Error, Result};

/// Only what a page is drawn with: the page must not be able to read its neighbours' other files.
const ASSETS: [&str; 12] = ["html", "htm", "css", "js", "mjs", "svg", "png", "jpg", "jpeg", "gif", "webp", "woff2"];

pub(super) struct Folder {
    url: String,
    _server: AbortOnDropHandle<std::io::Result<()>>,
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
        let answer = async move |axum::extract::Path(path): axum::extract::Path<String>| {
            respond(&page, &path).ok_or(StatusCode::NOT_FOUND)
        };
        let routes = axum::Router::new().route(&format!("{prefix}{{*path}}"), axum::routing::any(answer));
        let server = tokio::spawn(axum::serve(listener, routes).into_future());
        Ok(Self { url, _server: AbortOnDropHandle::new(server) })
    }

    pub fn url(&self) -> &str {
        &self.url
    }
}

fn respond(page: &Path, path: &str) -> Option<axum::response::Response> {
    let folder = page.parent()?;
    let file = folder.join(path).canonicalize().ok().filter(|file| file.starts_with(folder))?;
    let asset = ASSETS.iter().find(|name| file.extension().is_some_and(|ending| ending.eq_ignore_ascii_case(name)));
    let bytes = (asset.is_some() || file == page).then(|| std::fs::read(&file))?.ok()?;
    let ending = asset.unwrap_or(if bytes.trim_ascii_start().starts_with(b"<") { &"html" } else { &"txt" });
    let kind = mime_guess::from_ext(ending).first_raw()?;
    // A file in another encoding is left to declare it.
    let charset = if kind.starts_with("text/") && str::from_utf8(&bytes).is_ok() { "; charset=utf-8" } else { "" };
    Some(([(header::CONTENT_TYPE, format!("{kind}{charset}"))], bytes).into_response())
}
