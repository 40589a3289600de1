//! Durable refs: which element a handle or a location means now. Pure, and it refuses rather than guesses.

mod anchor;
mod context;
mod entry;
mod ladder;
mod locate;
mod names;
mod phrase;
mod sighting;
mod subject;
mod succession;
mod table;

pub use anchor::Anchor;
pub(crate) use anchor::removes;
pub use ladder::Miss;
pub use locate::{Purpose, candidates, has_role};
pub(crate) use phrase::{Phrase, warm_up};
pub use table::{Counters, RefTable, Refs};

#[cfg(test)]
mod tests;
