//! Carries jsonrpsee's calls over the driver's frames. Events are applied here, in order, so that no reply overtakes
//! the `__create__` that it needs.

use std::collections::HashMap;
use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use futures::{Stream, StreamExt};
use jsonrpsee::core::client::{ReceivedMessage, TransportReceiverT, TransportSenderT};
use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};
use tokio::io::{AsyncRead, AsyncWrite, AsyncWriteExt};
use tokio_util::codec::FramedRead;
use tokio_util::sync::CancellationToken;

use super::backlog::Backlog;
use super::framing::{self, Frame, FrameDecoder, LARGE_FRAME_BYTES, READ_BYTES};
use super::objects::Tree;
use crate::runtime::blocking;

/// A guid that names nothing. The driver answers a call to it at once, with an error.
pub const NO_OBJECT: &str = "none";

/// What the callers and the two halves of the transport share.
pub struct Wire {
    pub tree: Mutex<Tree>,
    /// Trips when the driver's output has ended.
    pub ended: CancellationToken,
    /// Trips to close the driver's input.
    pub hung_up: CancellationToken,
    /// Unanswered calls by wire id, each with jsonrpsee's id once it has been written.
    pending: Mutex<HashMap<u64, Option<u64>>>,
    /// A place for each waiting call's result, used if that is large: jsonrpsee would copy and scan it on a worker.
    large_results: Mutex<HashMap<u64, Option<Box<RawValue>>>>,
    last_id: AtomicU64,
    outgoing: Backlog,
}

impl Wire {
    pub fn start(output: impl AsyncWrite + Send + Unpin + 'static, frame_limit: usize) -> Arc<Self> {
        let (outgoing, frames) = Backlog::new(frame_limit);
        let hung_up = CancellationToken::new();
        tokio::spawn(hung_up.clone().run_until_cancelled_owned(write_frames(frames, output)));
        let (tree, ended, pending, large_results, last_id) = Default::default();
        Arc::new(Self { tree, ended, hung_up, pending, large_results, last_id, outgoing })
    }

    /// Takes the id for a call whose reply is wanted.
    pub fn begin_call(&self) -> u64 {
        let id = self.next_id();
        self.pending.lock().insert(id, None);
        self.large_results.lock().insert(id, None);
        id
    }

    /// The call's result, if it went around jsonrpsee.
    pub fn take_large_result(&self, id: u64) -> Option<Box<RawValue>> {
        self.large_results.lock().remove(&id)?
    }

    /// Ends a call that has no reply yet: unwritten, it never will be written; written, it is aborted.
    pub fn abandon_call(&self, id: u64, guid: &str) {
        drop(self.take_large_result(id));
        let mut pending = self.pending.lock();
        match pending.get(&id) {
            Some(Some(_)) => self.fire(guid, "__abort__", json!({ "id": id, "reason": "cancelled" })),
            Some(None) => drop(pending.remove(&id)),
            None => {}
        }
    }

    pub fn fire(&self, guid: &str, method: &str, params: Value) {
        self.write(&message(self.next_id(), guid, method, params, json!({ "internal": true })).to_string());
    }

    fn next_id(&self) -> u64 {
        self.last_id.fetch_add(1, Ordering::Relaxed) + 1
    }

    fn write(&self, json: &str) {
        if self.outgoing.push(framing::encode(json)).is_err() && !self.hung_up.is_cancelled() {
            tracing::warn!("the driver has stopped reading its input");
            // The reading half then reports it as gone.
            self.hung_up.cancel();
        }
    }
}

/// One outgoing message. The driver refuses `null` for an absent option, so such parameters are left out.
pub fn message(id: u64, guid: &str, method: &str, mut params: Value, metadata: Value) -> Value {
    if let Some(params) = params.as_object_mut() {
        params.retain(|_, value| !value.is_null());
    }
    let mut message = json!({ "id": id, "guid": guid, "method": method });
    message["params"] = params;
    message["metadata"] = metadata;
    message
}

async fn write_frames(
    mut frames: impl Stream<Item = Vec<u8>> + Unpin,
    mut output: impl AsyncWrite + Unpin,
) -> io::Result<()> {
    while let Some(frame) = frames.next().await {
        output.write_all(&frame).await?;
        output.flush().await?;
    }
    Ok(())
}

pub struct Sender(pub Arc<Wire>);

impl TransportSenderT for Sender {
    type Error = serde_json::Error;

    async fn send(&mut self, request: String) -> serde_json::Result<()> {
        #[derive(Deserialize)]
        struct Request<'a> {
            id: u64,
            #[serde(borrow)]
            params: (u64, &'a RawValue),
        }
        let Request { id: rpc_id, params: (wire_id, call) } = serde_json::from_str(&request)?;
        let mut pending = self.0.pending.lock();
        if pending.insert(wire_id, Some(rpc_id)).is_some() {
            self.0.write(call.get());
        } else {
            // Abandoned in the queue. jsonrpsee keeps a call until it is answered, so ask for an answer that does nothing.
            self.0.write(&message(wire_id, NO_OBJECT, "skip", json!({}), json!({})).to_string());
        }
        Ok(())
    }
}

pub struct Receiver<R> {
    frames: FramedRead<R, FrameDecoder>,
    wire: Arc<Wire>,
}

#[derive(Deserialize)]
struct Incoming<'a> {
    id: Option<u64>,
    #[serde(borrow)]
    result: Option<&'a RawValue>,
    error: Option<Value>,
    #[serde(default)]
    guid: &'a str,
    #[serde(default)]
    method: &'a str,
    #[serde(borrow)]
    params: Option<&'a RawValue>,
}

impl<R: AsyncRead> Receiver<R> {
    pub fn new(input: R, wire: Arc<Wire>, frame_limit: usize) -> Self {
        Self { frames: FramedRead::with_capacity(input, FrameDecoder::new(frame_limit), READ_BYTES), wire }
    }

    /// Applies an event, or turns a reply into JSON-RPC. Results pass through as raw text.
    fn accept(&self, json: &mut [u8]) -> serde_json::Result<Option<String>> {
        framing::repair_surrogates(json);
        let incoming: Incoming = serde_json::from_slice(json)?;
        let Some(id) = incoming.id else {
            let params = incoming.params.map_or("{}", RawValue::get);
            return self.wire.tree.lock().apply(incoming.guid, incoming.method, params).map(|()| None);
        };
        Ok(match incoming.error {
            Some(thrown) => {
                let field = |name: &str| thrown["error"][name].as_str();
                self.refusal(id, field("name").unwrap_or("Error"), field("message").unwrap_or("a value was thrown"))
            }
            None => self.result(id, incoming.result),
        })
    }

    fn result(&self, id: u64, result: Option<&RawValue>) -> Option<String> {
        let Some(large) = result.filter(|result| result.get().len() >= LARGE_FRAME_BYTES) else {
            return self.reply(id, "result", result.map_or("{}", RawValue::get));
        };
        let large = large.to_owned();
        if let Some(place) = self.wire.large_results.lock().get_mut(&id) {
            *place = Some(large);
        }
        self.reply(id, "result", "null")
    }

    fn refuse_oversized(&self, head: &[u8]) -> Option<String> {
        tracing::warn!("skipped a message from the driver that is over the size limit");
        let head = String::from_utf8_lossy(head);
        let id = head.strip_prefix(r#"{"id":"#)?.split(',').next()?.parse().ok()?;
        self.refusal(id, "TooLarge", "the reply is over the size limit")
    }

    fn refusal(&self, id: u64, name: &str, message: &str) -> Option<String> {
        self.reply(id, "error", &json!({ "code": 1, "message": message, "data": name }).to_string())
    }

    fn reply(&self, id: u64, member: &str, json: &str) -> Option<String> {
        let rpc_id = self.wire.pending.lock().remove(&id)??;
        Some([&format!(r#"{{"jsonrpc":"2.0","id":{rpc_id},"{member}":"#), json, "}"].concat())
    }
}

impl<R: AsyncRead + Send + Unpin + 'static> TransportReceiverT for Receiver<R> {
    type Error = io::Error;

    async fn receive(&mut self) -> io::Result<ReceivedMessage> {
        loop {
            let reply = match self.frames.next().await.ok_or(io::ErrorKind::UnexpectedEof)?? {
                Frame::Oversized(head) => Ok(self.refuse_oversized(&head)),
                Frame::Whole(mut json) if json.len() < LARGE_FRAME_BYTES => self.accept(&mut json),
                Frame::Whole(mut json) => blocking::run(|| self.accept(&mut json)),
            };
            match reply {
                Ok(Some(reply)) => return Ok(ReceivedMessage::Text(reply)),
                Ok(None) => {}
                Err(error) => tracing::warn!("skipped a malformed message from the driver: {error}"),
            }
        }
    }
}

impl<R> Drop for Receiver<R> {
    fn drop(&mut self) {
        self.wire.ended.cancel();
        self.wire.hung_up.cancel();
        *self.wire.tree.lock() = Tree::default();
    }
}
