//! Many steps in one call. A batch, a workflow and a script are three fronts on the one runner in `steps`.

pub mod batch;
pub mod demonstration;
pub mod export;
pub mod file;
pub mod library;
pub mod monitors;
pub mod recorder;
pub mod repair;
pub mod replay;
pub mod reports;
pub mod rows;
pub mod steps;
pub mod trace;
