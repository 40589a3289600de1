//! Integration tests: a real browser, through a real MCP client.

pub mod support;

mod driver;
mod egress_proxy;
