//! The workflows pack: flows that are saved once and replayed without a model, and monitors.

mod file;
mod library;
mod monitor;
mod parameters;
mod recorder;
mod replaying;
mod runner;
mod watching;

use std::sync::Arc;

pub use file::Workflow;
pub(super) use runner::replay;
pub use runner::{Report, RunOptions, StepReport, Verdict};
pub use watching::Monitors;

use crate::pipeline::Tool;

pub(super) fn tools(monitors: &Arc<Monitors>) -> Vec<Tool> {
    vec![
        recorder::save_workflow(),
        replaying::run_workflow(),
        library::list_workflows(),
        monitor::monitor(monitors.clone()),
    ]
}
