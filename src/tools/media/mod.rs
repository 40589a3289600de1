//! Pictures and PDFs.

pub mod images;
pub mod pdf;
