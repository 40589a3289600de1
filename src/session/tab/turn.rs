//! The person's turn in a tab, from Take over to Hand back.

use std::sync::Arc;
use std::time::Instant;

use super::reading::Reading;

#[derive(Default)]
pub(in crate::session) struct Turn {
    /// Until they press or type something, what the page sends is still the agent's doing.
    pub last_input: Option<Instant>,
    /// The page as the agent last had it.
    pub before: Option<Arc<Reading>>,
    /// What they are typing into a secret field. The page may send it before they are done.
    pub typed_secret: String,
}
