//! Integration tests: a real browser, through a real MCP client.

mod driver;

mod egress_proxy;
