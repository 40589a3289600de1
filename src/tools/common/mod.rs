//! What several packs share. No pack imports another.

pub(crate) mod fetching;
pub mod form_fields;
pub mod images;
pub mod paging;
pub(crate) mod pdf;
pub mod saved_login;
pub mod saving;
pub mod since;
pub(crate) mod sweeping;
pub mod text_page;
pub mod uploads;
pub mod viewport;
