//! What several packs share. No pack imports another.

pub mod form_fields;
pub mod images;
pub mod paging;
pub mod saved_login;
pub mod saving;
pub mod text_page;
pub mod uploads;
pub mod viewport;
