//! The tool catalogue and the one call pipeline. `frame` is what every tool stands on; the rest is a folder for each pack.

mod accessibility;
mod act;
mod capture;
mod diagnostics;
mod extract;
mod files;
mod frame;
mod lite;
mod network;
mod paging;
mod playwright;
mod saving;
mod storage;
mod webmcp;
mod workflows;

pub use frame::{Answer, Caller, Catalogue, Image, Listing, Outcome, Progress, Question, Toolbox, reference};
pub use workflows::{Report, RunOptions, StepReport, Verdict, Workflow};

/// Every tool that Porthole declares, whatever was launched.
fn declared() -> Vec<frame::Tool> {
    [
        lite::tools(),
        act::tools(),
        extract::tools(),
        capture::tools(),
        network::tools(),
        storage::tools(),
        files::tools(),
        diagnostics::tools(),
        workflows::tools(),
        accessibility::tools(),
        playwright::tools(),
    ]
    .into_iter()
    .flatten()
    .collect()
}
