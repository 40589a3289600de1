//! Who an HTTP request says that it is from.

use crate::config::UserTabs;

/// What a request's headers say of its client.
#[derive(Clone, Default)]
pub struct Identity {
    /// A secret of the client's choosing, which stands in for the session that protocol 2026-07-28 lacks.
    pub key: Option<String>,
    pub user_tabs: Option<UserTabs>,
}
