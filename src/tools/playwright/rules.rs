//! The safety declaration of each of upstream's tools. One that is not named here is taken at its annotation.

use crate::browser::UpstreamTool;
use crate::config::{GateClass, Settings};
use crate::policy::Activity;
use crate::tools::prelude::*;

/// Upstream gives a navigation 60 s.
const TIMEOUT: Duration = Duration::from_secs(75);

pub fn short_name(tool: &str) -> &str {
    tool.trim_start_matches(crate::pipeline::FORWARDED_PREFIX)
}

pub fn spec<N>(tool: &UpstreamTool, settings: &Settings, needs: N) -> Spec<N> {
    let name = short_name(&tool.name);
    let (reads, is_storage) = (tool.annotations["readOnlyHint"] == true, tool.capability == "storage");
    let (effect, gate) = match name {
        "navigate" | "navigate_back" => (Effect::Steers, Gate::ByTarget),
        "tabs" => (Effect::SteersOn(&["new", "select", "close"]), Gate::ByTarget),
        "close" => (Effect::Reads, Gate::Free),
        "take_screenshot" | "pdf_save" => (Effect::Steers, Gate::Upfront(Activity::Screenshot, None)),
        "start_video" | "start_tracing" => (Effect::Steers, Gate::Upfront(Activity::Screenshot, None)),
        // It starts a program of its own, with a window on the browser.
        "annotate" => (Effect::Acts, Gate::Upfront(Activity::Other, Some(GateClass::HostCode))),
        _ if reads && is_storage => (Effect::Reads, Gate::Upfront(Activity::StorageAccess, None)),
        // These draw on the page.
        _ if reads && tool.capability == "devtools" => (Effect::Steers, Gate::Free),
        _ if reads => (Effect::Reads, Gate::Free),
        _ => (Effect::Acts, Gate::ByTarget),
    };
    let dialogs = match name {
        "navigate" | "navigate_back" => Dialogs::AreDismissed,
        // Without browser_handle_dialog nothing else would ever close it.
        _ if !settings.allow_acting => Dialogs::AreDismissed,
        _ => Dialogs::DoNotMatter,
    };
    Spec {
        name: tool.name.clone().into(),
        pack: Pack::Playwright,
        effect,
        gate,
        needs,
        dialogs,
        timeout: TIMEOUT,
        description: tool.description.clone().into(),
    }
}
