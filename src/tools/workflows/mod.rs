//! The workflows pack: flows that are saved once and replayed without a model, and monitors.

mod listing;
mod monitor;
mod replaying;
mod saving;

use std::sync::Arc;

use crate::pipeline::Tool;
use crate::workflow::monitors::Monitors;

pub(super) fn tools(monitors: &Arc<Monitors>) -> Vec<Tool> {
    vec![
        saving::save_workflow(),
        replaying::run_workflow(),
        listing::list_workflows(),
        monitor::monitor(monitors.clone()),
    ]
}
