//! A connection to a Playwright server, carried inside the one to our own driver, which holds the WebSocket.

use std::io;

use bytes::Bytes;
use futures::StreamExt;
use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};
use tokio_util::codec::FramedRead;
use tokio_util::io::StreamReader;

use super::backlog::Backlog;
use super::connection::Connection;
use super::framing::{self, Frame, FrameDecoder, MAX_FRAME_BYTES};
use super::objects::{Guid, Listener, Objects};

const BUFFER_BYTES: usize = 64 << 10;

impl Connection {
    /// Speaks the wire protocol through one of the driver's `JsonPipe` objects. Hanging up closes the pipe.
    pub fn tunnel(&self, pipe: Guid) -> Self {
        let (inbox, incoming) = Backlog::new(MAX_FRAME_BYTES);
        self.listen(pipe.clone(), Inbox(Some(inbox)));
        let (output, outgoing) = tokio::io::duplex(BUFFER_BYTES);
        let outer = self.clone();
        tokio::spawn(async move {
            let mut frames = FramedRead::new(outgoing, FrameDecoder::new(MAX_FRAME_BYTES));
            while let Some(Ok(Frame::Whole(frame))) = frames.next().await {
                let Ok(message) = serde_json::from_slice::<Value>(&frame) else { break };
                outer.fire(&pipe, "send", json!({ "message": message }));
            }
            outer.fire(&pipe, "close", json!({}));
        });
        let incoming = incoming.map(|frame| io::Result::Ok(Bytes::from(frame)));
        Self::new(StreamReader::new(incoming), output, MAX_FRAME_BYTES)
    }
}

/// Its backlog is dropped with the pipe, or when it overflows, and that ends the inner connection.
struct Inbox(Option<Backlog>);

impl Listener for Inbox {
    fn event(&mut self, _: &mut Objects, _: &str, method: &str, params: &str) {
        #[derive(Deserialize)]
        struct Carried<'a> {
            #[serde(borrow)]
            message: &'a RawValue,
        }
        if let ("message", Ok(Carried { message })) = (method, serde_json::from_str(params)) {
            self.0.take_if(|backlog| backlog.push(framing::encode(message.get())).is_err());
        }
    }

    fn disposed(&mut self, _: &str) {}
}
