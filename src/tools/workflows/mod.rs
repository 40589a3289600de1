//! The workflows pack: flows that are saved once and replayed without a model, and monitors.

mod file;
mod library;
mod monitor;
mod parameters;
mod recorder;
mod replaying;
mod runner;
mod watching;

pub use file::Workflow;
pub use runner::{Report, RunOptions, StepReport, Verdict};
pub use watching::Monitors;

use super::frame::prelude::*;

pub(super) fn tools() -> Vec<Tool> {
    vec![recorder::save_workflow(), replaying::run_workflow(), library::list_workflows(), monitor::monitor()]
}

/// A tool of this pack that needs no page and never asks.
fn housekeeping(name: &'static str, description: &'static str) -> Spec {
    Spec {
        name: name.into(),
        pack: Pack::Workflows,
        effect: Effect::Reads,
        gate: Gate::Free,
        needs: Needs::Nothing,
        dialogs: Dialogs::DoNotMatter,
        timeout: Duration::from_secs(58),
        description: description.into(),
    }
}
