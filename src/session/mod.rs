//! The registry of sessions and tabs, and what their browsers' events leave behind.
//!
//! One [`Host`] serves the process. Each [`Client`] of it has sessions; each `Session` is a browser context with
//! its own proxy and budgets; each `Tab` has its refs and its lock.

mod attached;
mod borders;
mod cause;
mod client;
mod downloads;
mod events;
mod fetch;
mod host;
mod idle;
mod naming;
mod opening;
mod person;
mod posting;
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

pub(crate) use attached::{Loan, Writing};
pub(crate) use cause::{Cause, Control, LedgerEntry};
pub use client::Client;
pub(crate) use client::HeldCall;
pub use host::Host;
pub(crate) use idle::InUse;
pub(crate) use posting::Verdict;
pub(crate) use session::{Session, SessionOptions, Upstream};
pub(crate) use state::aliases::Transfer;
pub(crate) use state::console::Since;
pub(crate) use state::console::{Line, Severity};
pub(crate) use state::inbox::{Card, Offer, Posted, Topic};
pub(crate) use state::problems::{Fault, Problem, is_called_off};
pub(crate) use state::rules::{Handling, Rule};
pub(crate) use state::traffic::Exchange;
pub(crate) use state::trail::Completion;
pub(crate) use state::trail::Step;
pub(crate) use tab::happenings::{Happening, Watch};
pub(crate) use tab::owner::Owner;
pub(crate) use tab::reading::Reading;
pub(crate) use tab::{Armed, Document, Tab};
pub(crate) use writes::Claim;
