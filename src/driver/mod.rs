//! Playwright's driver: getting it, running it and speaking its wire protocol. Nothing here knows what a page is.

mod axe;
mod backlog;
mod browser_download;
mod cache;
mod child;
mod connection;
mod debugging;
mod fetch;
mod framing;
mod http;
mod locate;
mod objects;
mod pdfjs;
mod pins;
mod process;
mod progress;
mod relay;
mod scratch;
mod sidecar;
mod system_browsers;
mod trace_archive;
mod transport;
mod tunnel;
mod update;

pub use axe::{AXE_VERSION, axe_source};
pub use browser_download::BrowserBuild;
pub use child::command;
pub(crate) use connection::TRACED_METHOD;
pub use connection::{CallError, Connection};
pub use debugging::debugging_endpoints;
pub(crate) use debugging::{FIREFOX_PATH, socket_of};
pub use framing::repair_surrogates;
pub use http::ProxiedResponse;
pub use locate::{Installation, system_node};
pub use objects::{Guid, Handle, Listener, Objects};
pub(crate) use pdfjs::{PDFJS_VERSION, PdfText, pdfjs, read_pdf};
pub use pins::VERSION;
pub use process::Driver;
pub use progress::{Progress, Reporter};
pub use sidecar::Sidecar;
pub use system_browsers::{Brand, find_browser};
pub(crate) use trace_archive::{TracedStep, trace_archive};
pub use update::update_status;

use crate::error::{Code, Error, Reason};

/// A failure to get or start the driver or a browser.
pub(crate) fn setup_error(message: impl Into<String>) -> Error {
    Error::new(Code::LaneUnsupported, message).because(Reason::SetupFailed)
}
