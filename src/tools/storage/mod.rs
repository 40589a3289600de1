//! The storage pack: cookies, web storage and saved logins.

mod cookies;
mod logins;
mod web;

use crate::pipeline::Tool;

pub(super) fn tools() -> Vec<Tool> {
    vec![cookies::manage_cookies(), web::manage_storage(), logins::save_auth_state(), logins::load_auth_state()]
}
