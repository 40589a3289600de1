//! What the person can watch: the sessions of all clients, and the page that an agent used last.

use std::any::Any;
use std::sync::Weak;

use parking_lot::Mutex;

use crate::browser::PageId;
use crate::policy::Consent;

#[derive(Default)]
pub(in crate::session) struct Stage {
    /// Each is a `Session`, which knows its host and so cannot be named here.
    pub sessions: Mutex<Vec<Weak<dyn Any + Send + Sync>>>,
    /// Each client that has had a session, by the name that the person knows it by.
    pub clients: Mutex<Vec<(String, Weak<Consent>)>>,
    pub clients_seen: std::sync::atomic::AtomicU32,
    pub last_used: Mutex<Option<PageId>>,
}
