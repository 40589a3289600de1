//! What a page does in answer to an action, and how much of it the result shows.

pub mod acted_on;
mod caused;
pub mod observation;
pub mod outcome;
mod polls;
pub mod remarks;
mod settling;
mod showing;
mod walls;
mod write_review;
