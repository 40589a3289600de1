//! Arguments that tools of several packs take.

pub mod form_fields;
pub mod since;
pub mod viewport;
