//! The tools: a folder for each pack, and one small declaration for each tool, which parses, calls down and renders.

mod accessibility;
mod act;
mod capture;
mod common;
mod diagnostics;
mod extract;
mod files;
mod lite;
mod network;
mod playwright;
mod prelude;
mod storage;
mod toolbox;
mod webmcp;
mod workflows;

pub use toolbox::{Toolbox, reference};
pub(crate) use toolbox::{declarations, workflow_schema};
pub(crate) use workflows::{Aids, EXPORT_MARK, Edit, Repair, export};
pub use workflows::{Report, RunOptions, StepReport, Verdict, Workflow};

pub use crate::pipeline::{Answer, Caller, Catalogue, Image, Listing, Outcome, Progress, Question};
