//! The network pack: the request log, HAR files, and rules that change what the browser sends and gets.

mod har;
mod requests;
mod routing;
mod trackers;

use crate::pipeline::Tool;

pub(super) fn tools() -> Vec<Tool> {
    vec![requests::list_requests(), requests::get_request(), routing::set_routing(), har::export_har()]
}
