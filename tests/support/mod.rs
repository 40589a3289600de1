//! What the tests share: an MCP client that drives the real binary, and loopback sites that record what they get.

mod client;
pub mod installed;
mod live_view;
mod person;
mod persons_firefox;
mod public;
mod recording;
mod reply;
pub mod roster;
mod site;
mod transcript;
mod widget;

pub use client::{Asking, Porthole};
pub use installed::chromium;
pub use person::{Person, PersonsTab};
pub use persons_firefox::PersonsFirefox;
pub use public::{DROP, NEWS, PublicWeb};
pub use recording::unpacked_recording;
pub use reply::{Reply, tokens};
pub use serde_json::{Value, json};
pub use site::Site;
pub use transcript::Transcript;
pub use widget::Widgets;

/// Polls a condition that no event announces.
pub async fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let deadline = std::time::Instant::now() + std::time::Duration::from_secs(60);
    while !holds() {
        assert!(std::time::Instant::now() < deadline, "never happened: {what}");
        tokio::time::sleep(std::time::Duration::from_millis(20)).await;
    }
}
