//! One driver object of a context. Its calls fail with a closed code that says what was lost.

use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use parking_lot::Mutex;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::Value;

use super::engine::Engine;
use super::failure;
use super::failure::Loss;
use super::mode::ConnectionMode;
use crate::config::Settings;
use crate::driver::{CallError, Connection, Guid};
use crate::error::{Code, Error, Result};
use crate::policy::Vault;

/// The deadline of calls that a healthy page answers at once.
pub const PROMPT_ANSWER: Duration = Duration::from_secs(15);

/// What all objects of one context share.
pub struct Link {
    pub connection: Connection,
    pub engine: Engine,
    pub mode: ConnectionMode,
    pub context: Guid,
    pub has_touch: bool,
    pub vault: Arc<Vault>,
    pub settings: Arc<Settings>,
    /// The origins whose storage may have changed since a profile last took it.
    pub visited: Mutex<BTreeSet<String>>,
    /// The registrable domains that it has a login for.
    pub sign_ins: Mutex<BTreeSet<String>>,
    /// Set when the context ends, or as soon as we ask it to.
    pub ended: OnceLock<Loss>,
}

#[derive(Clone)]
pub struct Remote {
    pub link: Arc<Link>,
    pub guid: Guid,
}

impl Remote {
    /// Another object of the same context.
    pub fn sibling(&self, guid: Guid) -> Self {
        Self { link: self.link.clone(), guid }
    }

    pub async fn call<T: DeserializeOwned>(&self, method: &str, params: Value, timeout: Duration) -> Result<T> {
        match self.link.connection.call(&self.guid, method, params, timeout).await {
            Ok(result) => Ok(result),
            Err(CallError::Timeout) => Err(failure::translate(CallError::Timeout, timeout)),
            Err(error) => Err(self.context_loss().await.map_or_else(|| failure::translate(error, timeout), Into::into)),
        }
    }

    /// A prompt call that has no result.
    pub async fn run(&self, method: &str, params: Value) -> Result<()> {
        self.call(method, params, PROMPT_ANSWER).await.map(|IgnoredAny| ())
    }

    pub fn fire(&self, method: &str, params: Value) {
        self.link.connection.fire(&self.guid, method, params);
    }

    /// For what needs this machine's files. `what` opens a sentence: "Uploading".
    pub fn require_local(&self, what: &str) -> Result<()> {
        if self.link.mode == ConnectionMode::Remote { Err(not_possible(what, "a remote browser")) } else { Ok(()) }
    }

    /// A dying browser fails its calls and closes its pages before it closes their context, so this catches up first.
    pub async fn context_loss(&self) -> Option<Loss> {
        let Link { connection, ended, .. } = &*self.link;
        connection.catch_up().await;
        ended.get().copied().or(connection.has_ended().then_some(Loss::DriverExited))
    }
}

pub fn not_possible(what: &str, place: &str) -> Error {
    Error::new(Code::LaneUnsupported, format!("{what} is not possible in {place}."))
        .hint(r#"manage_session(action="open", lane="chromium")"#)
}

impl std::fmt::Debug for Remote {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Remote").finish_non_exhaustive()
    }
}
