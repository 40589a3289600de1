//! Typed browsers, contexts, pages, input and network over the driver. The driver's guids never leave this module.
//!
//! Each part imports only from those before it: `wire`, `launch`, `page`, `reader`, `attached`, `events`, `context`,
//! `pool`, `bridge`.

mod attached;
#[cfg(test)]
mod bindings;
mod bridge;
mod context;
mod events;
mod launch;
mod page;
mod pool;
mod reader;
mod wire;

pub(crate) use attached::picture::SecretPlaces;
pub(crate) use attached::silent_tabs::SilentTab;
pub use bridge::{
    Aim, Block, Bridges, Forwarded, Identity, PageKey, UpstreamClient, UpstreamResult, UpstreamTool, upstream_tools,
};
pub use context::Context;
pub use context::options::ContextOptions;
pub use events::messages::Message;
pub use events::network::{Request, RequestId, Response, Route};
pub use events::prompts::{Dialog, DialogKind, Download, FileChooser};
pub use events::{Event, Events};
pub use launch::lanes::Installed;
pub use page::capture::{MaskedPage, Media, Rect};
pub use page::cdp::{Conditions, Throttle};
pub use page::input::{Button, Point};
pub use page::input_log::ECHO;
pub use page::navigation::Navigation;
pub use page::storage::StorageKind;
pub use page::webmcp::PageTool;
pub use page::{LoadState, Page, PageId, Viewport};
pub use pool::Browsers;
pub(crate) use pool::ClientsBrowsers;
pub(crate) use reader::fields::{Commit, Span, Stroke};
pub(crate) use reader::reading::Poll;
pub use reader::reading::{PageActivity, Scroll};
pub use reader::scripts::Violation;
pub(crate) use reader::sweeping::{Pin, Placement, Sweep, SweepFrame};
pub(crate) use reader::targeting::DropPoint;
pub use reader::targeting::{Caret, ElementFacts, Expected, InputKind, Prepared, Problem, SelectOption};
pub use wire::engine::Engine;
pub(crate) use wire::failure::Loss;
pub use wire::headers::Headers;
pub use wire::mode::ConnectionMode;
pub use wire::secrets::offer_state;
pub use wire::storage::{Cookie, CookieFilter, StorageState};

pub use crate::packages::Progress;
