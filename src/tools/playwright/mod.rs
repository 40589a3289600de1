//! The playwright pack: Playwright MCP's own tools, run by the pinned driver on our browser and behind our gates.

mod elements;
mod files;
mod forward;
mod info;
mod rules;
mod tabs;

pub(super) use info::{BRIDGE_INFO, tools};

use super::frame::prelude::*;
use crate::browser::upstream_tools;
use crate::session::Host;

pub(super) const PREFIX: &str = "browser_";

/// Upstream's tools, of the capabilities that were launched.
pub(super) async fn forwarded(host: &Host) -> Result<Vec<Tool>> {
    let caps = &host.settings.playwright_mcp_caps;
    // As upstream, which once called its devtools capability tracing.
    let is_on = |capability: &str| {
        capability.starts_with("core") || caps.iter().any(|cap| cap.replace("tracing", "devtools") == capability)
    };
    let tools = upstream_tools(&host.browsers, &host.settings).await?;
    let tools = tools.into_iter().filter(|tool| is_on(&tool.capability));
    Ok(tools
        .map(|tool| Tool::foreign(rules::spec(&tool, &host.settings), tool.schema, tool.annotations, forward::run))
        .collect())
}

/// The like of a hint among upstream's tools, for a launch that offers no others.
pub(super) fn hint_for(hint: &str) -> String {
    let like = match hint.split('(').next().unwrap_or_default() {
        name if name.starts_with(PREFIX) => hint,
        "get_page_view" | "find_elements" | "get_text" => "browser_snapshot()",
        "navigate" => r#"browser_navigate(url="https://example.com")"#,
        "handle_dialog" => "browser_handle_dialog(accept=false)",
        "manage_tabs" => r#"browser_tabs(action="list")"#,
        "manage_session" if hint.contains("close") => "browser_close()",
        _ => "bridge_info()",
    };
    like.to_owned()
}
