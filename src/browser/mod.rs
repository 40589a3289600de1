//! Typed browsers, contexts, pages, input and network over the driver. The driver's guids never leave this module.

mod commands;
mod context;
mod event;
mod failure;
mod input;
mod lanes;
mod launch;
mod lazy;
mod navigation;
mod network;
mod options;
mod page;
mod pool;
mod prompts;
mod reader;
mod remote;
mod rescue;
mod secrets;
mod storage;
mod targeting;
mod translator;

pub use commands::{Matches, Pulse, Scroll, Scrolled};
pub use context::Context;
pub use event::{ConsoleMessage, Event, Events, PageError};
pub use failure::Loss;
pub use input::{Button, Point};
pub use lanes::{Engine, Installed, InstalledBrowser};
pub use launch::BrowserInfo;
pub use navigation::{LoadState, Navigation};
pub use network::{Headers, Request, RequestId, Response, Route};
pub use options::{ContextOptions, Viewport};
pub use page::{Page, PageId};
pub use pool::Browsers;
pub use prompts::{Dialog, DialogKind, Download, FileChooser};
pub use storage::{Cookie, CookieFilter, NameValue, OriginStorage, StorageState};
pub use targeting::{Approach, Caret, ElementFacts, Expected, Prepared, Problem};

pub use crate::driver::Progress;
