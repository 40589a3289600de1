//! From a location to one element within reach, or to a refusal that says what would work.

pub mod frames;
mod locating;
pub mod misses;
pub mod target;
