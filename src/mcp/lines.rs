//! MCP messages as lines. A line that is no message gets a JSON-RPC error, where rmcp's own transport says nothing.

use std::io;
use std::sync::{Arc, LazyLock};

use regex::bytes::Regex;
use rmcp::RoleServer;
use rmcp::model::{ClientJsonRpcMessage, ServerJsonRpcMessage};
use rmcp::transport::Transport;
use serde_json::{Value, json};
use tokio::io::{AsyncBufRead, AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufReader};
use tokio::sync::{Mutex, mpsc, oneshot};
use tokio_util::sync::CancellationToken;

use crate::driver::repair_surrogates;

pub(crate) const MAX_MESSAGE_BYTES: usize = 16 << 20;
/// Of an oversized line only its two ends are kept: clients put the id first or last.
const END_BYTES: usize = 256;
const PARSE_ERROR: i32 = -32700;
const INVALID_REQUEST: i32 = -32600;

/// One client's input and output. Clones share them.
#[derive(Clone)]
pub(super) struct Lines {
    incoming: Arc<Mutex<mpsc::Receiver<ClientJsonRpcMessage>>>,
    outgoing: Outgoing,
    /// Tripped at the end of input.
    pub closed: CancellationToken,
}

/// One task writes, so that a send that is dropped leaves no half line.
#[derive(Clone)]
struct Outgoing(mpsc::Sender<(String, oneshot::Sender<io::Result<()>>)>);

impl Lines {
    pub fn over(
        input: impl AsyncRead + Send + Unpin + 'static,
        mut output: impl AsyncWrite + Send + Unpin + 'static,
    ) -> Self {
        let (deliver, incoming) = mpsc::channel(64);
        let (outgoing, mut queue) = mpsc::channel(64);
        let (outgoing, closed) = (Outgoing(outgoing), CancellationToken::new());
        tokio::spawn(async move {
            while let Some((line, written)) = queue.recv().await {
                written.send(output.write_all(line.as_bytes()).await.and(output.flush().await)).ok();
            }
        });
        let (errors, at_end) = (outgoing.clone(), closed.clone().drop_guard());
        tokio::spawn(async move {
            let (mut input, _at_end) = (BufReader::with_capacity(1 << 16, input), at_end);
            while let Ok(Some(parsed)) = next_message(&mut input).await {
                match parsed {
                    Ok(Some(message)) => drop(deliver.send(message).await),
                    Ok(None) => {}
                    Err(refusal) => drop(errors.write(refusal.to_string()).await),
                }
            }
        });
        Self { incoming: Arc::new(Mutex::new(incoming)), outgoing, closed }
    }
}

impl Outgoing {
    async fn write(&self, message: String) -> io::Result<()> {
        let (written, outcome) = oneshot::channel();
        self.0.send((message + "\n", written)).await.map_err(io::Error::other)?;
        outcome.await.map_err(io::Error::other)?
    }
}

impl Transport<RoleServer> for Lines {
    type Error = io::Error;

    fn send(&mut self, message: ServerJsonRpcMessage) -> impl Future<Output = io::Result<()>> + Send + 'static {
        let outgoing = self.outgoing.clone();
        async move { outgoing.write(serde_json::to_string(&message)?).await }
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        self.incoming.lock().await.recv().await
    }

    async fn close(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// A message, nothing that needs an answer, or the error to send back.
type Parsed = Result<Option<ClientJsonRpcMessage>, Value>;

async fn next_message(input: &mut (impl AsyncBufRead + Unpin)) -> io::Result<Option<Parsed>> {
    let mut line = Vec::new();
    let mut is_oversized = false;
    loop {
        let read = input.take(MAX_MESSAGE_BYTES as u64 + 1).read_until(b'\n', &mut line).await?;
        if read <= MAX_MESSAGE_BYTES || line.ends_with(b"\n") {
            break;
        }
        is_oversized = true;
        line.drain(END_BYTES..line.len() - END_BYTES);
    }
    Ok(match is_oversized {
        true => {
            let message = format!("The message is over {} MiB, which is the limit.", MAX_MESSAGE_BYTES >> 20);
            Some(Err(refusal(id_at_either_end(&line), INVALID_REQUEST, &message)))
        }
        false => (!line.is_empty()).then(|| parse(line)),
    })
}

fn parse(mut line: Vec<u8>) -> Parsed {
    repair_surrogates(&mut line);
    let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&line).trim_ascii();
    if line.is_empty() {
        return Ok(None);
    }
    let json: Value = serde_json::from_slice(line)
        .map_err(|error| refusal(id_at_either_end(line), PARSE_ERROR, &format!("The line is not JSON: {error}.")))?;
    let (is_call, id) = (json["method"].is_string(), json.get("id"));
    match serde_json::from_slice(line) {
        // rmcp takes a request whose id it cannot use for a notification.
        Ok(ClientJsonRpcMessage::Notification(_)) if id.is_some() => {}
        Ok(message) => return Ok(Some(message)),
        // Answering an error with an error could go on for ever.
        Err(_) if is_call && id.is_none() || json.get("error").is_some() => return Ok(None),
        Err(_) => {}
    }
    let id = id.filter(|id| json.get("result").is_none() && (id.is_number() || id.is_string()));
    let message =
        r#"A request is one object with "jsonrpc":"2.0", an integer or string id, a method, and params as an object."#;
    Err(refusal(id.cloned(), INVALID_REQUEST, message))
}

fn id_at_either_end(line: &[u8]) -> Option<Value> {
    static ID: LazyLock<Regex> = LazyLock::new(|| {
        let (id, plain) = (r#""id"\s*:\s*(-?[0-9]+|"[^"]*")\s*"#, r#"\s*"[a-z]+"\s*:\s*"[^"]*"\s*"#);
        Regex::new(&format!(r"^\s*\{{(?:{plain},)*\s*{id}[,}}]|,\s*{id}(?:,{plain})*\}}\s*$")).expect("a valid pattern")
    });
    let ends = [&line[..line.len().min(END_BYTES)], &line[line.len().saturating_sub(END_BYTES)..]];
    let found = ends.into_iter().find_map(|end| ID.captures(end))?;
    serde_json::from_slice(found.get(1).or(found.get(2))?.as_bytes()).ok()
}

fn refusal(id: Option<Value>, code: i32, message: &str) -> Value {
    json!({ "jsonrpc": "2.0", "id": id, "error": { "code": code, "message": message } })
}
