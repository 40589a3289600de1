//! Getting a person's consent.

mod consent;
mod parked_writes;
pub mod prompt;
mod question;
pub mod wording;
