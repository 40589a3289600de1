//! The MCP handler and its transports.

mod asking;
mod clients;
mod handler;
mod http;
mod identity;
mod lines;
mod parked;
mod stdio;

pub use handler::Handler;
pub use http::{HttpOptions, serve_http};
pub use stdio::serve_stdio;
