//! The files pack: downloads, uploads and the clipboard.

mod clipboard;
mod downloads;
mod storing;
mod uploads;
mod web_pages;

use crate::pipeline::Tool;

pub(super) fn tools() -> Vec<Tool> {
    vec![downloads::download(), uploads::upload_file(), clipboard::manage_clipboard()]
}
