//! Finds data in a snapshot: tables, lists, fields, articles and the next page of a series. Pure.

pub mod article;
mod cell;
pub(crate) mod content;
pub mod evidence;
pub mod lists;
pub mod matching;
pub mod notation;
mod number;
mod passages;
pub mod schema;
pub mod series;
pub mod table;
pub mod variants;

pub use passages::{Passage, passages, words_of};
