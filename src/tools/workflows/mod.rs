//! The workflows pack: flows that are saved once and replayed without a model, and monitors.

mod checks;
mod editing;
mod export;
mod file;
mod library;
mod monitor;
mod parameters;
mod preparing;
mod recorder;
mod replaying;
mod report;
mod runner;
mod schema;
mod successor;
mod using;
mod watching;

use std::sync::Arc;

pub(crate) use editing::Edit;
pub(crate) use export::{EXPORT_MARK, export};
pub use file::Workflow;
pub(crate) use report::{Aids, Repair};
pub use report::{Report, RunOptions, StepReport, Verdict};
pub(super) use runner::replay;
pub(super) use schema::schema;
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
