//! The registry of sessions and tabs, and what their browsers' events leave behind.
//!
//! One [`Host`] serves the process. Each [`Client`] of it has sessions; each [`Session`] is a browser context with
//! its own proxy and budgets; each [`Tab`] has its refs and its lock.

mod cap;
mod client;
mod console;
mod desk;
mod events;
mod fetch;
mod host;
mod idle;
mod offers;
mod ownership;
mod reading;
mod reopening;
mod routing;
mod secrets;
#[allow(clippy::module_inception)]
mod session;
mod tab;
mod tape;
mod traffic;
mod trail;
mod upstream;
mod watch;
mod write_gate;
mod write_policy;
mod writes;

pub use client::{Client, HeldCall};
pub use console::{Console, Line, Severity};
pub use desk::{Desk, Posted, Topic, Verdict};
pub use fetch::Fetched;
pub use host::Host;
pub use ownership::{Loan, Owner, Writing};
pub use reading::Reading;
pub use routing::{Handling, Pattern, Rule, Rules};
pub use session::{Session, SessionOptions};
pub use tab::{Armed, Tab};
pub use traffic::{Exchange, Traffic};
pub use trail::{Step, Trail};
pub use upstream::Upstream;
pub use watch::{Happening, Watch};
pub(crate) use write_policy::{WritePolicy, describe_write};
pub(crate) use writes::Ending;
