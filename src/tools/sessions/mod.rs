//! Sessions, their browsers, and the dialogs that block them.

mod dialogs;
mod lanes;
mod managing;

use crate::pipeline::Tool;

pub(super) fn tools() -> Vec<Tool> {
    vec![managing::manage_session(), dialogs::handle_dialog()]
}
