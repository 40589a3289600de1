//! The tools: a folder for each pack, and one small declaration for each tool, which parses, calls down and renders.

mod accessibility;
mod act;
mod arguments;
mod browse;
mod capture;
mod diagnostics;
mod extract;
mod files;
mod help;
mod media;
mod network;
mod paging;
mod playwright;
mod prelude;
mod sessions;
mod storage;
mod toolbox;
mod transfer;
mod webmcp;
mod workflows;

pub(crate) use media::images::cover_and_crop;
pub use toolbox::Toolbox;
pub(crate) use toolbox::declarations;

pub use crate::pipeline::{Answer, Caller, Image, Listing, Outcome, Progress, Question};
