//! What is special about the person's own browser. The rest of `browser` asks here, and never tests the mode for it.

mod instrumentation;
pub(super) mod own_tabs;
pub(super) mod picture;
pub(super) mod silent_tabs;

use serde_json::json;

use super::wire::injected;
use super::wire::mode::ConnectionMode;
use super::wire::remote::{Remote, not_possible};
use crate::config::Lane;
use crate::error::{Code, Error, Result};

impl Remote {
    /// Whether the profile is ours, so that its downloads, dialogs and routing are ours to handle as a whole.
    pub(super) fn owns_profile(&self) -> bool {
        self.link.mode != ConnectionMode::Attached
    }

    /// Refuses what would reach all of the person's tabs, or their whole profile. `what` opens a sentence.
    pub(super) fn require_own_profile(&self, what: &str) -> Result<()> {
        if self.owns_profile() { Ok(()) } else { Err(not_possible(what, "the person's own browser")) }
    }
}

pub(super) fn uses_persons_profile(lane: Lane) -> bool {
    ConnectionMode::of(lane) == ConnectionMode::Attached
}

/// The person's profile is taken as it is.
pub(super) fn check_options(lane: Lane, mut given: impl Iterator<Item = &'static str>) -> Result<()> {
    let Some(name) = given.next().filter(|_| uses_persons_profile(lane)) else { return Ok(()) };
    Err(Error::new(Code::LaneUnsupported, format!("`{name}` cannot be set in the person's own browser."))
        .hint(r#"manage_session(action="open", lane="chromium")"#))
}

/// A context that we created has the reader already, and gets the hooks. The person's pages get only the reader.
pub(super) async fn install_scripts(context: &Remote) -> Result<()> {
    if context.owns_profile() {
        if context.link.settings.allow_acting {
            context.run("addInitScript", json!({ "source": injected::worker_hooks(&context.link) })).await?;
        }
        return context.run("addInitScript", json!({ "source": injected::hooks(&context.link) })).await;
    }
    context.run("registerSelectorEngine", json!({ "selectorEngine": injected::selector_engine() })).await
}
