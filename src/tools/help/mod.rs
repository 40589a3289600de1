//! Asking the person, and what the server says about itself.

mod asking;
mod audit;
mod guide;

use crate::pipeline::Tool;

pub(super) fn tools() -> Vec<Tool> {
    vec![asking::ask_user(), asking::resume(), audit::get_audit(), guide::get_workflows(), guide::get_server_info()]
}
