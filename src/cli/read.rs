//! `porthole read`: the same two calls that an agent would make.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use serde_json::{Value, json};

use super::folder::Folder;
use super::install::with_progress_bar;
use crate::error::{Code, Error, Result};
use crate::session::{Client, Host};
use crate::tools::{Caller, Toolbox};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// An address, or an HTML file
    #[arg(value_name = "URL|FILE")]
    page: String,
    /// auto, act, forms, outline or tables
    #[arg(long)]
    view: Option<String>,
    /// Add in-prose links, and every link's address
    #[arg(long)]
    links: bool,
}

pub(super) async fn run(host: Arc<Host>, arguments: Arguments) -> Result<ExitCode> {
    // Tools open only http and https, so a file is served from loopback for as long as it is read.
    let folder = match local_file(&arguments.page)? {
        Some(file) => Some(Folder::serve(&file).await?),
        None => None,
    };
    let url = folder.as_ref().map_or(arguments.page, |folder| folder.url().to_owned());
    host.warm_up();
    let toolbox = Toolbox::new(Client::new(host.clone()));
    with_progress_bar(&host.browsers, toolbox.client.tab_or_new(None, None)).await?;
    if let Some(note) = toolbox.client.session(None)?.take_note() {
        eprintln!("{note}");
    }
    let view = json!({ "view": arguments.view, "mode": arguments.links.then_some("links") });
    let (mut text, mut status) = (String::new(), None);
    for (tool, arguments) in [("navigate", json!({ "url": url })), ("get_page_view", view)] {
        let Value::Object(arguments) = arguments else { continue };
        let outcome = toolbox.call(tool, arguments, Caller::default()).await;
        if outcome.is_error {
            eprintln!("{}", outcome.text);
            return Ok(ExitCode::FAILURE);
        }
        text = outcome.text;
        let header = text.lines().next().and_then(|header| serde_json::from_str::<Value>(header).ok());
        status = status.or(header.and_then(|header| header["status"].as_u64()));
    }
    super::print(&text);
    match status.filter(|status| *status >= 400) {
        Some(status) => Err(Error::new(Code::PageUnreachable, format!("The site answered with status {status}."))),
        None => Ok(ExitCode::SUCCESS),
    }
}

fn local_file(page: &str) -> Result<Option<PathBuf>> {
    let from_url =
        url::Url::parse(page).ok().filter(|url| url.scheme() == "file").and_then(|url| url.to_file_path().ok());
    let path = from_url.clone().unwrap_or_else(|| page.into());
    let first = page.split(['/', '\\']).next().unwrap_or_default();
    let is_html = |name: &str| name.ends_with(".html") || name.ends_with(".htm");
    let looks_like_path = from_url.is_some()
        || page.starts_with(['.', '/', '~'])
        || is_html(first)
        || !page.contains(':') && Path::new(first).is_dir();
    match path.is_file() {
        true if is_binary(&path) => {
            Err(Error::new(Code::UnsupportedContent, format!("{} is neither a page nor text.", path.display())))
        }
        true => Ok(Some(path)),
        false if path.is_dir() => Err(Error::bad_params(format!("{} is a folder; name a file in it.", path.display()))),
        false if looks_like_path => Err(Error::new(Code::NotFound, format!("There is no file {}.", path.display()))),
        false => Ok(None),
    }
}

fn is_binary(path: &Path) -> bool {
    let mut start = Vec::new();
    drop(std::fs::File::open(path).and_then(|file| file.take(1024).read_to_end(&mut start)));
    let is_utf16 = start.starts_with(b"\xff\xfe") || start.starts_with(b"\xfe\xff");
    start.starts_with(b"%PDF-") || start.contains(&0) && !is_utf16
}
