//! The pack that is always there.

mod audit;
mod dialogs;
mod finding;
mod guide;
mod help;
mod lanes;
mod lending;
mod navigation;
mod reading;
mod scrolling;
mod sessions;
mod tabs;
mod waiting;

use crate::pipeline::Tool;

pub(super) fn tools() -> Vec<Tool> {
    vec![
        navigation::navigate(),
        reading::get_page_view(),
        finding::find_elements(),
        reading::get_text(),
        scrolling::scroll(),
        waiting::wait_for(),
        tabs::manage_tabs(),
        sessions::manage_session(),
        dialogs::handle_dialog(),
        help::ask_user(),
        help::resume(),
        audit::get_audit(),
        guide::get_workflows(),
        guide::get_server_info(),
    ]
}
