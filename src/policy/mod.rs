//! Pure safety decisions: gates, origins, secrets and budgets. Nothing here does I/O or reads the clock.

mod consent;
mod keys;
mod permit;
mod tokens;

pub use consent::{Activity, Consent, Decision, Pending, REMEMBER_FOR, Request};
pub use permit::{Approval, Permit};
pub use tokens::{APPROVAL_LIFE, CallDigest, SingleUse};
