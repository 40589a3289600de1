//! Porthole, a browser MCP server. `docs/architecture.md` maps the modules; each imports only from those above it.

pub mod error;

pub mod config;
pub mod model;

pub mod extract;
pub mod policy;
pub mod refs;
pub mod render;

pub mod driver;
pub mod egress;
pub mod store;

pub mod browser;

pub mod session;

mod interaction;

mod pipeline;

pub mod tools;

pub mod control;
pub mod mcp;

pub mod cli;
