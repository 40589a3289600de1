//! Finds data in a snapshot: tables, lists, fields, articles and the next page of a series. Pure.

pub mod article;
pub(crate) mod content;
pub mod evidence;
pub mod lists;
pub mod matching;
mod number;
mod passages;
pub mod schema;
pub mod series;
pub mod table;

pub use passages::{Passage, passages, words_of};
