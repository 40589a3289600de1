//! Getting a person's consent.

mod consent;
pub mod late_writes;
pub mod prompt;
mod question;
mod wording;
