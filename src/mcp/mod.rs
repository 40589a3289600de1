//! The MCP handler and its transports.

mod asking;
mod handler;
mod lines;
mod stdio;

pub use handler::Handler;
pub use stdio::serve_stdio;
