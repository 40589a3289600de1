//! Playwright's driver: finding it, running it and speaking its wire protocol. Nothing here knows what a page is.

mod backlog;
mod browser_download;
mod connection;
mod debugging;
mod framing;
mod locate;
mod objects;
mod process;
mod relay;
mod scratch;
mod sidecar;
mod system_browsers;
mod transport;
mod tunnel;

pub use browser_download::BrowserBuild;
pub(crate) use connection::TRACED_METHOD;
pub use connection::{CallError, Connection};
pub use debugging::debugging_endpoints;
pub(crate) use debugging::{FIREFOX_PATH, socket_of};
pub use framing::repair_surrogates;
pub use locate::{Installation, system_node};
pub use objects::{Guid, Handle, Listener, Objects};
pub use process::Driver;
pub use sidecar::Sidecar;
pub use system_browsers::{Brand, Channel, find_browser};
