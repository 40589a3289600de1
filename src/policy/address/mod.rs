//! What an address says by itself: which site it is, and what kind of place.

pub(super) mod site;
pub(super) mod zone;
