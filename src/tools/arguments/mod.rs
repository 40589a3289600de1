//! Arguments that tools of several packs take.

pub mod since;
pub mod viewport;
