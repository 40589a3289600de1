//! Turns a snapshot into text within a token budget. Pure: handles come from the caller.

pub mod delta;
pub mod describe;
pub(crate) mod familiar;
pub mod find;
mod flow;
mod footer;
mod imitation;
mod ladder;
mod layout;
mod line;
pub mod markdown;
mod messages;
pub mod meter;
mod price;
mod redundancy;
#[cfg(test)]
mod tests;
mod view;

pub use footer::pdf_note;
pub use ladder::{RUNGS, View};
pub use layout::Layout;
pub use messages::messages;
pub(crate) use messages::new_messages;
pub(crate) use view::folded_view;
pub use view::{PageView, ViewRequest, page_view};

use crate::model::{Handle, NodeIx};

/// Gives a node's handle, minting one if it has none. Called only for what is about to be shown.
pub type Namer<'a> = &'a mut dyn FnMut(NodeIx) -> Handle;
