//! Single-use handles for an approval in flight: MRTR's request state, and `confirm_token`.

use std::{
    collections::VecDeque,
    time::{Duration, Instant},
};

use parking_lot::Mutex;
use serde_json::Value;
use sha2::{Digest, Sha256};

/// How long an approval serves.
pub const APPROVAL_LIFE: Duration = Duration::from_secs(120);
const MOST_IN_FLIGHT: usize = 256;

/// Names one call: its tool, its arguments and its tab.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct CallDigest([u8; 32]);

impl CallDigest {
    /// The order of keys and the `confirm_token` argument make no difference.
    pub fn of(tool: &str, arguments: &Value, tab: &str) -> Self {
        let mut arguments = arguments.clone();
        if let Some(object) = arguments.as_object_mut() {
            object.remove("confirm_token");
        }
        arguments.sort_all_objects();
        Self(Sha256::digest(serde_json::json!([tool, arguments, tab]).to_string()).into())
    }
}

/// Keeps values that can each be taken once, within [`APPROVAL_LIFE`], by the same call that stored them.
#[derive(Debug)]
pub struct SingleUse<T>(Mutex<VecDeque<Entry<T>>>);

#[derive(Debug)]
struct Entry<T> {
    token: String,
    call: CallDigest,
    issued: Instant,
    value: T,
}

impl<T> Default for SingleUse<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T> SingleUse<T> {
    /// Returns an unguessable token.
    pub fn issue(&self, call: CallDigest, value: T, now: Instant) -> String {
        let token = format!("{:032x}", rand::random::<u128>());
        let mut entries = self.0.lock();
        entries.retain(|entry| now.duration_since(entry.issued) <= APPROVAL_LIFE);
        if entries.len() == MOST_IN_FLIGHT {
            entries.pop_front();
        }
        entries.push_back(Entry { token: token.clone(), call, issued: now, value });
        token
    }

    /// A token is spent by any attempt, also by one for another call.
    pub fn take(&self, token: &str, call: CallDigest, now: Instant) -> Option<T> {
        let mut entries = self.0.lock();
        let position = entries.iter().position(|entry| entry.token == token.trim())?;
        let entry = entries.remove(position)?;
        (entry.call == call && now.duration_since(entry.issued) <= APPROVAL_LIFE).then_some(entry.value)
    }
}
