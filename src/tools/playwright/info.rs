//! `bridge_info` and `binary_info`.

use serde_json::json;

use crate::config::{Choice, Surface};
use crate::driver::Installation;
use crate::packages::VERSION;
use crate::pipeline::{BRIDGE_INFO, FORWARDED_PREFIX, PAGE_TOOL_PREFIX};
use crate::tools::prelude::*;

#[derive(Deserialize, JsonSchema)]
struct NoArguments {}

pub fn tools() -> Vec<Tool> {
    let bridge = Spec {
        name: BRIDGE_INFO.into(),
        pack: Pack::Playwright,
        effect: Effect::Reads,
        gate: Gate::Free,
        needs: needs::Nothing,
        dialogs: Dialogs::DoNotMatter,
        timeout: Duration::from_secs(55),
        description: "Versions, mode, tool counts, and the state and URL of managed CDP.".into(),
    };
    let binary = Spec {
        name: "binary_info".into(),
        pack: Pack::Playwright,
        effect: Effect::Reads,
        gate: Gate::Free,
        needs: needs::Nothing,
        dialogs: Dialogs::DoNotMatter,
        timeout: Duration::from_secs(55),
        description: "Platform, cache folder, and which driver and browser are installed, where.".into(),
    };
    vec![Tool::new(bridge, bridge_info), Tool::new(binary, binary_info)]
}

async fn bridge_info(call: Call, _: NoArguments) -> Result<Reply> {
    let (settings, browsers) = (call.settings(), &call.client().browsers.0);
    let listings = call.pipeline.listings().await?;
    let count = |prefix: &str| listings.iter().filter(|listing| listing.name.starts_with(prefix)).count();
    let (upstream, page) = (count(FORWARDED_PREFIX), count(PAGE_TOOL_PREFIX));
    let cdp = call.starting(browsers.cdp_status()).await?.map_or(json!({ "enabled": false }), |status| json!(status));
    Ok(Reply::new()
        .with("versions", json!({ "porthole": env!("CARGO_PKG_VERSION"), "playwright": VERSION }))
        .with("mode", if settings.allow_acting { "acting" } else { "read_only" })
        .with("surface", Surface::name(settings.surface))
        .with("caps", &settings.playwright_mcp_caps)
        .with("tools", json!({ "total": listings.len(), "upstream": upstream, "page": page, "own": listings.len() - upstream - page }))
        .with("cdp", cdp))
}

async fn binary_info(call: Call, _: NoArguments) -> Result<Reply> {
    let settings = call.settings();
    let driver = Installation::find(settings).await?;
    let (expected, resolved) = call.client().host.browsers.executables().await?;
    let state = match (&driver, &resolved) {
        (Some(_), Some(_)) => "installed",
        _ if settings.auto_install => "installs_on_first_use",
        _ => "missing",
    };
    Ok(Reply::new()
        .with("platform", format!("{}-{}", std::env::consts::OS, std::env::consts::ARCH))
        .with("cache", settings.cache_dir.to_string_lossy())
        .with("driver", driver.map(|it| json!({ "version": VERSION, "path": it.package.to_string_lossy(), "node": it.node.to_string_lossy() })))
        .with("browser", json!({ "lane": settings.lane, "expected_path": expected, "resolved_path": resolved }))
        .with("install_state", state))
}
