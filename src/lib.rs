//! Porthole, a browser MCP server. `docs/architecture.md` maps the modules; each imports only from those above it.
//!
//! # Items meant for users
//!
//! | To | Use |
//! |---|---|
//! | Run the `porthole` command | [`cli::main`] |
//! | Choose settings | [`config::Settings`] |
//! | Serve MCP from your own program | [`session::Host`], with [`mcp::serve_stdio`], [`mcp::serve_http`] or [`mcp::Handler`] |
//! | Call tools without MCP | [`tools::Toolbox`] for a [`session::Client`], with [`tools::Caller`] and [`tools::Outcome`] |
//! | Serve the control page | [`control::ControlPage`] |
//! | Tell failures apart | [`error::Error`] and [`error::Code`] |
//!
//! These and the types in their signatures are all that is public, so every call passes the gates, the redactor and the
//! audit trail. Structs may gain fields and enums may gain variants, so match both with a wildcard.

#![warn(unnameable_types)]

pub mod error;
mod runtime;

pub mod config;
mod model;

mod extract;
mod policy;
mod refs;
mod render;

mod http;
mod packages;

mod driver;
mod egress;
mod store;

mod browser;

pub mod session;

mod interaction;

mod pipeline;

mod workflow;

mod script;

pub mod tools;

pub mod control;
pub mod mcp;

pub mod cli;

#[cfg(test)]
#[path = "../tests/internals/mod.rs"]
mod internals;
