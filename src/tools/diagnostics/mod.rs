//! The diagnostics pack: the console, uncaught errors, scripts, styles and speed.

mod console;
mod inspection;
mod script;

use crate::pipeline::Tool;

pub(super) fn tools() -> Vec<Tool> {
    vec![
        console::list_console(),
        console::get_page_errors(),
        script::evaluate_script(),
        inspection::get_styles(),
        inspection::get_performance(),
    ]
}
