//! The playwright pack: Playwright MCP's own tools, run by the pinned driver on our browser and behind our gates.

mod elements;
mod files;
mod forward;
mod info;
mod page_tools;
mod probing;
mod reply;
mod rules;
mod tabs;

pub(super) use info::tools;

use crate::browser::{UpstreamTool, upstream_tools};
use crate::session::Host;
use crate::tools::prelude::*;

/// Upstream's tools. Those of a capability that was not launched are switched off.
pub(super) async fn forwarded(host: &Host) -> Result<Vec<Tool>> {
    let caps = &host.settings.playwright_mcp_caps;
    // As upstream, which once called its devtools capability tracing.
    let is_on = |capability: &str| {
        capability.starts_with("core") || caps.iter().any(|cap| cap.replace("tracing", "devtools") == capability)
    };
    let declare = |tool: UpstreamTool| {
        let missing_flag = (!is_on(&tool.capability)).then(|| format!("--caps {}", tool.capability));
        let declared = match rules::short_name(&tool.name) {
            "tabs" | "close" => {
                let spec = rules::spec(&tool, &host.settings, needs::SessionName);
                Tool::foreign(spec, tool.schema, tool.annotations, tabs::run)
            }
            _ => {
                let spec = rules::spec(&tool, &host.settings, needs::PageOrNew);
                Tool::foreign(spec, tool.schema, tool.annotations, page_tools::run)
            }
        };
        declared.off_without(missing_flag)
    };
    Ok(upstream_tools()?.into_iter().map(declare).collect())
}
