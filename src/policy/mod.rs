//! Pure safety decisions: gates, origins, secrets and budgets. Nothing here does I/O or reads the clock.

mod address;
mod budgets;
pub mod classify;
mod consent;
mod loops;
mod names;
mod privacy;
mod reach;
mod vault;
pub mod walls;
pub mod writes;

pub use address::site::{domain_of, site_of};
pub use budgets::{Budgets, Spend};
pub use consent::{
    APPROVAL_LIFE, Activity, Approval, CallDigest, Consent, Decision, Grant, Holder, KeptGrant, Pending, Permit,
    REMEMBER_FOR, Request, SingleUse,
};
pub use loops::LoopDetector;
pub use privacy::Exposure;
pub use reach::{OwnPort, OwnPorts, Reach, Way, from_public_page, parse_url};
pub use vault::{MASK, PageText, Vault, is_credential_name, named_secret};
pub(crate) use vault::{http_login, name_of_secret};
