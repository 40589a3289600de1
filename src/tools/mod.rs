//! The tool catalogue and the one call pipeline. `frame` is what every tool stands on; the rest is a folder for each pack.

mod act;
mod frame;
mod lite;

pub use frame::{Answer, Caller, Catalogue, Image, Listing, Outcome, Progress, Question, Toolbox, reference};

/// Every tool that Porthole declares, whatever was launched.
fn declared() -> Vec<frame::Tool> {
    [lite::tools(), act::tools()].into_iter().flatten().collect()
}
