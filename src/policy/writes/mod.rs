//! The ledger of writes: one judge for every channel, with no clock.
//!
//! ```text
//! every channel -> Write -> judge(write, sender, history, grants) -> Send | Ask | Stop
//! ```

mod changes;
mod history;
mod judge;
mod ledger;
mod summary;
#[cfg(test)]
mod tests;
mod write;

pub use judge::{Sender, Verdict};
pub use ledger::{Held, Ledger};
pub use summary::{Entered, is_weighty, summary};
pub use write::{Channel, Write};
