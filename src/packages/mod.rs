//! Pinned packages that come with Porthole or are fetched on first use, and the check for a newer Porthole.

mod axe;
pub mod bundled;
pub mod cache;
mod child;
pub mod fetch;
mod library;
mod pdfjs;
pub mod pins;
pub mod progress;
mod update;

pub use axe::{AXE_VERSION, axe_source};
pub use child::command;
pub use pdfjs::{PDFJS_VERSION, PdfText, pdfjs, read_pdf};
pub use pins::VERSION;
pub use progress::{Progress, Reporter};
pub use update::update_status;

use crate::error::{Code, Error, Reason};

/// A failure to get or start the driver or a browser.
pub fn setup_error(message: impl Into<String>) -> Error {
    Error::new(Code::LaneUnsupported, message).because(Reason::SetupFailed)
}
