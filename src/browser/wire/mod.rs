//! What every other part needs to speak to the driver: its objects, its failures, and the data that crosses the wire.

pub(super) mod engine;
pub(super) mod entries;
pub(super) mod failure;
pub(super) mod headers;
pub(super) mod injected;
pub(super) mod mode;
mod records;
pub(super) mod remote;
pub(super) mod secrets;
mod state_file;
pub(super) mod storage;
