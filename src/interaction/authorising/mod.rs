//! Judges what is about to be done, and describes it for a person.

pub mod authorised;
mod dialogs;
mod forms;
mod summary;
