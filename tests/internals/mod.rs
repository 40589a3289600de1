//! Tests that need the crate's private items. `src/lib.rs` builds them with its unit tests.

mod driver;
mod egress_proxy;
mod python;
mod references;
mod registry;
mod settings;
