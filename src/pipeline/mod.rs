//! The one path of every call: look up, parse, lock, authorise, run, audit, redact and meter.

mod aliases;
mod arguments;
mod asking;
mod audit;
mod budget;
mod call;
mod caller;
mod catalogue;
mod clock;
mod declaration;
mod dispatch;
mod fence;
mod hangs;
pub mod needs;
mod nesting;
mod offering;
mod ownership;
mod page_call;
mod reference;
mod reply;
mod schema;
mod scripting;
mod seal;
mod tool;

pub use asking::prompt::Prompt;
pub use call::{Call, Dispatcher};
pub use caller::{Answer, Caller, Progress, Question};
pub(crate) use catalogue::UNLISTED_TOOL;
pub use catalogue::{BRIDGE_INFO, Catalogue, FORWARDED_PREFIX, PAGE_TOOL_PREFIX, RuntimeTools};
pub use declaration::{Dialogs, Effect, Gate, Listing, Spec};
pub use dispatch::Pipeline;
pub use page_call::{PageCall, SessionCall};
pub use reference::tool_reference;
pub use reply::{Image, Reply, foreign_error};
pub use seal::{Outcome, refuse};
pub use tool::Tool;
