//! How a browser was reached.

use crate::config::Lane;

/// Whose browser it is, which decides what may be done to it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ConnectionMode {
    /// Ours, behind our proxy.
    Launched,
    /// A profile of ours in a browser that runs elsewhere.
    Remote,
    /// The person's own profile.
    Attached,
}

impl ConnectionMode {
    pub fn of(lane: Lane) -> Self {
        match lane {
            Lane::Attach => Self::Attached,
            Lane::Remote => Self::Remote,
            _ => Self::Launched,
        }
    }
}
