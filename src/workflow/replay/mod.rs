//! Runs a workflow, and judges each step.

mod checks;
mod comparing;
pub mod cost;
pub mod preparing;
mod report;
mod runner;

pub(crate) use report::{Aids, RunOptions, StepReport, Verdict};
pub(crate) use runner::{replay, run};
