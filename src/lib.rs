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
//! The other public items are the parts that these are made of. Calling them directly goes around the gates, the
//! redactor and the audit trail. They too keep their paths and signatures, and a renamed one stays as a deprecated
//! alias. Structs may gain fields and enums may gain variants, so match both with a wildcard. `scripts/semver` checks
//! this.

pub mod error;
mod runtime;

pub mod config;
pub mod model;

pub mod extract;
pub mod policy;
pub mod refs;
pub mod render;

mod http;
mod packages;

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
