//! Scripts: JavaScript in Playwright's words, run in a process that can do nothing but ask this one.
//!
//! The words themselves are in `driver-js/src/script`. Nothing there is trusted: a script may change all of it.

mod engine;
mod looking;
mod report;
mod requests;
mod runner;
mod sandbox;

pub use engine::{SANDBOX_COMMAND, serve};
pub use runner::{Script, resume, run};
pub use sandbox::use_own_binary;
