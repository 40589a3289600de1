//! Opening pages, reading them and moving about in them.

mod finding;
mod lending;
mod navigation;
mod reading;
mod scrolling;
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
    ]
}
