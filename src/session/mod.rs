//! The registry of sessions and tabs, and what their browsers' events leave behind.
//!
//! One [`Host`] serves the process. Each [`Client`] of it has sessions; each [`Session`] is a browser context with
//! its own proxy and budgets; each [`Tab`] has its refs and its lock.

mod attached;
mod client;
mod downloads;
mod events;
mod fetch;
mod host;
mod idle;
mod naming;
mod opening;
mod preflight;
mod reading;
mod reopening;
mod replay;
mod routing;
mod secrets;
#[allow(clippy::module_inception)]
mod session;
mod silent_tabs;
mod source_maps;
mod state;
mod tab;
mod upstream;
mod watching;
mod writes;

pub use attached::{Loan, Writing};
pub use client::{Client, HeldCall};
pub use fetch::Fetched;
pub use host::Host;
pub use session::{Session, SessionOptions, Upstream};
pub(crate) use state::aliases::Transfer;
pub(crate) use state::console::Since;
pub use state::console::{Console, Line, Severity};
pub use state::inbox::{Inbox, Posted, Topic, Verdict};
pub(crate) use state::problems::{Fault, Problem, is_called_off};
pub use state::rules::{Handling, Pattern, Rule, Rules};
pub use state::traffic::{Exchange, Traffic};
pub(crate) use state::trail::Completion;
pub use state::trail::{Step, Trail};
pub use tab::happenings::{Happening, Watch};
pub(crate) use tab::history::{Unspent, endpoint};
pub use tab::owner::Owner;
pub use tab::reading::Reading;
pub(crate) use tab::write_policy::{WritePolicy, describe_write};
pub use tab::{Armed, Tab};
pub(crate) use writes::Ending;
