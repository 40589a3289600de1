//! Integration tests: a real browser, through a real MCP client.

pub mod support;

mod acting;
mod driver;
mod egress_proxy;
mod gates;
mod layers;
mod reading;
mod server;
