//! The files pack: downloads, uploads and the clipboard.

mod clipboard;
mod downloads;
mod fetching;
mod uploads;

pub(super) use uploads::uploadable;

use super::frame::Tool;

pub(super) fn tools() -> Vec<Tool> {
    vec![downloads::download(), uploads::upload_file(), clipboard::manage_clipboard()]
}
