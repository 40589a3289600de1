//! Keeps one client's huge page from costing the others: in time on the async workers, or in memory afterwards.

pub(crate) mod blocking;
pub(crate) mod memory;
