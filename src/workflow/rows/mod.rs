//! Runs a workflow once for each row of a file, and never sends a row twice unasked.

mod job;
mod journal;
mod opening;
mod report;
mod running;
mod sheet;
mod tabs;

pub(crate) use job::{Job, RowsOptions};
pub(crate) use journal::Status;
pub(crate) use report::{Row, RowsReport};
pub(crate) use running::{replay, run};
