//! `--repair`: finds what a target that is gone has become, and writes that into the file.

mod editing;
pub mod successor;

pub(crate) use editing::Edit;
use serde_json::Value;

use super::file::Source;
use super::file::parameters::Values;

/// A new anchor for one of a step's targets.
#[derive(Clone)]
pub(crate) struct Repair {
    pub source: Source,
    /// Where the target stands in its step, as a JSON pointer.
    pub pointer: String,
    pub anchor: Value,
    /// The parameters' values in that step.
    pub values: Values,
}
