//! Calls to the driver's objects, each with a deadline and aborted when its future is dropped.

use std::sync::Arc;
use std::time::Duration;

use jsonrpsee::core::client::async_client::{Client, ClientBuilder};
use jsonrpsee::core::client::{ClientT, Error as RpcError};
use jsonrpsee::core::traits::ToRpcParams;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::value::RawValue;
use serde_json::{Value, json};
use tokio::io::{AsyncRead, AsyncWrite};

use super::framing::MAX_FRAME_BYTES;
use super::objects::{Guid, Listener, Objects};
use super::transport::{self, NO_OBJECT, Receiver, Sender, Wire};

/// The one call that the driver puts in a trace. The others are the reader's commands, and keys that may spell a secret.
pub(crate) const TRACED_METHOD: &str = "waitForTimeout";
/// How long past a call's timeout the driver may take to report it, before we stop waiting for the driver too.
const GRACE: Duration = Duration::from_millis(500);
/// Node's timers fire at once when given much more than this.
const LONGEST_CALL: Duration = Duration::from_secs(24 * 3600);

#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum CallError {
    #[error("the call timed out")]
    Timeout,
    #[error("the driver exited")]
    DriverExited,
    /// The object, or the page, context or browser that held it, is gone.
    #[error("{0}")]
    TargetClosed(String),
    #[error("the reply is over {} MiB", MAX_FRAME_BYTES >> 20)]
    TooLarge,
    /// The driver's own message, which may quote the page.
    #[error("{0}")]
    Failed(String),
}

#[derive(Clone)]
pub struct Connection {
    client: Arc<Client>,
    wire: Arc<Wire>,
}

impl Connection {
    pub(super) fn new(
        input: impl AsyncRead + Send + Unpin + 'static,
        output: impl AsyncWrite + Send + Unpin + 'static,
        frame_limit: usize,
    ) -> Self {
        let wire = Wire::start(output, frame_limit);
        let client = ClientBuilder::default()
            .request_timeout(LONGEST_CALL + GRACE)
            .build_with_tokio(Sender(wire.clone()), Receiver::new(input, wire.clone(), frame_limit));
        Self { client: Arc::new(client), wire }
    }

    /// Calls a method. Top-level `null` parameters are left out.
    pub async fn call<T: DeserializeOwned>(
        &self,
        guid: &str,
        method: &str,
        params: Value,
        timeout: Duration,
    ) -> Result<T, CallError> {
        // To the driver, zero means no timeout.
        let timeout = timeout.clamp(Duration::from_millis(1), LONGEST_CALL);
        let call = OpenCall { wire: &self.wire, id: self.wire.begin_call(), guid };
        let metadata = json!({ "timeout": timeout.as_millis(), "internal": method != TRACED_METHOD });
        let message = transport::message(call.id, guid, method, params, metadata);
        let started = std::time::Instant::now();
        let outcome = tokio::select! {
            biased;
            reply = self.client.request(method, Envelope(call.id, message)) => reply.map_err(CallError::from),
            () = self.ended() => Err(CallError::DriverExited),
            () = tokio::time::sleep(timeout + GRACE) => Err(CallError::Timeout),
        };
        tracing::debug!("{method} took {:?}", started.elapsed());
        let result: Box<RawValue> = outcome?;
        let result = self.wire.take_large_result(call.id).unwrap_or(result);
        serde_json::from_str(result.get()).map_err(|error| RpcError::ParseError(error).into())
    }

    /// Sends a call and ignores its reply. It never waits, so a [`Listener`] may use it.
    pub fn fire(&self, guid: &str, method: &str, params: Value) {
        self.wire.fire(guid, method, params);
    }

    /// Returns once every event that the driver has already raised is applied.
    pub async fn catch_up(&self) {
        self.call::<IgnoredAny>(NO_OBJECT, "catchUp", json!({}), GRACE).await.ok();
    }

    /// A listener to an object that is already gone is dropped at once.
    pub fn listen(&self, guid: Guid, listener: impl Listener + 'static) {
        self.wire.tree.lock().listen(guid, Box::new(listener));
    }

    pub fn objects<T>(&self, read: impl FnOnce(&Objects) -> T) -> T {
        read(&self.wire.tree.lock().objects)
    }

    pub fn has_ended(&self) -> bool {
        self.wire.ended.is_cancelled()
    }

    async fn ended(&self) {
        self.wire.ended.cancelled().await;
    }

    /// Closes the driver's input, which ends the driver and its browsers.
    pub fn hang_up(&self) {
        self.wire.hung_up.cancel();
    }

    pub(super) async fn hung_up(&self) {
        self.wire.hung_up.cancelled().await;
    }
}

struct OpenCall<'a> {
    wire: &'a Wire,
    id: u64,
    guid: &'a str,
}

impl Drop for OpenCall<'_> {
    fn drop(&mut self) {
        self.wire.abandon_call(self.id, self.guid);
    }
}

/// A wire message and its id, as the parameters of a JSON-RPC call.
struct Envelope(u64, Value);

impl ToRpcParams for Envelope {
    fn to_rpc_params(self) -> serde_json::Result<Option<Box<RawValue>>> {
        serde_json::value::to_raw_value(&(self.0, self.1)).map(Some)
    }
}

impl From<RpcError> for CallError {
    fn from(error: RpcError) -> Self {
        match error {
            RpcError::Call(error) => match error.data().map(|name| name.get().trim_matches('"')) {
                Some("TimeoutError") => Self::Timeout,
                Some("TargetClosedError") => Self::TargetClosed(error.message().to_owned()),
                Some("TooLarge") => Self::TooLarge,
                _ => Self::Failed(error.message().to_owned()),
            },
            RpcError::RequestTimeout => Self::Timeout,
            RpcError::ParseError(error) => Self::Failed(format!("unexpected reply from the driver: {error}")),
            _ => Self::DriverExited,
        }
    }
}

#[cfg(test)]
mod tests;
