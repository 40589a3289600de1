//! Reading what is too long for one result.

pub mod listing;
pub mod sweeping;
pub mod text_page;
