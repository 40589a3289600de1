//! The diagnostics pack: the console, uncaught errors and scripts.

mod console;
mod script;

use crate::pipeline::Tool;

pub(super) fn tools() -> Vec<Tool> {
    vec![console::list_console(), console::get_page_errors(), script::evaluate_script()]
}
