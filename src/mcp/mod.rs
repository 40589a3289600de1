//! The MCP handler and its transports.

mod asking;
pub(crate) mod background;
mod clients;
mod handler;
mod http;
mod identity;
mod lines;
mod parked;
mod roots;
mod stdio;
mod structured;
mod unions;

pub use handler::Handler;
pub use http::{HttpOptions, serve_http};
pub(crate) use lines::MAX_MESSAGE_BYTES;
pub use stdio::serve_stdio;
