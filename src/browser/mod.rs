//! Typed browsers, contexts, pages, input and network over the driver. The driver's guids never leave this module.

#[cfg(test)]
mod bindings;
mod bridge;
mod capture;
mod cdp;
mod charge;
mod chromium_features;
mod commands;
mod connect;
mod console;
mod context;
mod event;
mod extraction;
mod failure;
mod files;
mod input;
mod lanes;
mod launch;
mod lazy;
mod managed_cdp;
mod navigation;
mod network;
mod options;
mod page;
mod pool;
mod prompts;
mod reader;
mod remote;
mod rescue;
mod scripts;
mod secrets;
mod storage;
mod targeting;
mod translator;
mod visit;
mod webmcp;

pub use bridge::{
    Aim, Block, Bridges, Desk, Forwarded, Identity, PageKey, UpstreamResult, UpstreamTool, upstream_tools,
};
pub use capture::{Areas, Media, Rect, Veil};
pub use cdp::{Conditions, Throttle};
pub use commands::{Matches, Pulse, Scroll, Scrolled};
pub use context::Context;
pub use event::{ConsoleMessage, Event, Events, PageError};
pub use failure::Loss;
pub use files::FileInput;
pub use input::{Button, Point};
pub use lanes::{Engine, Installed, InstalledBrowser, Tie};
pub use launch::BrowserInfo;
pub use managed_cdp::CdpStatus;
pub use navigation::{LoadState, Navigation};
pub use network::{Headers, Request, RequestId, Response, Route};
pub use options::{ContextOptions, Viewport};
pub use page::{Page, PageId};
pub use pool::Browsers;
pub use prompts::{Dialog, DialogKind, Download, FileChooser};
pub use scripts::{Audit, Evaluated, Violation};
pub use secrets::offer_state;
pub use storage::{Cookie, CookieFilter, NameValue, OriginStorage, StorageKind, StorageState};
pub use targeting::{Approach, Caret, ElementFacts, Expected, Prepared, Problem};
pub use webmcp::PageTool;

pub use crate::driver::Progress;
