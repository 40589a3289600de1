//! What a command and the server say to each other, as lines of JSON: one hello, then the server's messages.
//!
//! Every version must read every other's `version`, `Request::Stop`, `Message::Accepted` and `Message::OtherVersion`.

use std::collections::BTreeMap;
use std::io;
use std::path::PathBuf;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use tokio::io::{AsyncBufRead, AsyncBufReadExt, AsyncReadExt, AsyncWrite, AsyncWriteExt};

pub(crate) const VERSION: &str = env!("CARGO_PKG_VERSION");
/// Above the largest call and the largest result.
const MAX_LINE_BYTES: u64 = 64 << 20;

#[derive(Serialize, Deserialize)]
pub(crate) struct Hello {
    pub version: String,
    pub session: String,
    /// Those that the command was given, by name.
    pub settings: BTreeMap<String, String>,
    pub request: Request,
}

/// None of these answers a question: whoever can send one may be the agent.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Request {
    /// Closing the connection cancels it.
    Call {
        tool: String,
        arguments: Map<String, Value>,
    },
    /// The rest of the connection is MCP.
    Mcp,
    /// Only checks the version and the settings.
    Start,
    Status,
    EndSession,
    /// The connection closes when the process has ended.
    Stop,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Message {
    /// Nothing was done before this, so a connection that closes earlier can be tried again.
    Accepted,
    Refused(String),
    /// The server ends, to make way.
    OtherVersion,
    /// A line for stderr.
    Notice(String),
    Returned(Returned),
    Status(Status),
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Returned {
    pub text: String,
    pub is_error: bool,
    /// Where the result's images were saved.
    pub images: Vec<PathBuf>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Status {
    pub pid: u32,
    pub version: String,
    pub acting: bool,
    pub sessions: Vec<NamedSession>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct NamedSession {
    pub name: String,
    pub idle_s: u64,
    pub tabs: Vec<OpenTab>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct OpenTab {
    pub page: String,
    pub url: String,
}

pub(crate) async fn send(output: &mut (impl AsyncWrite + Unpin), message: &impl Serialize) -> io::Result<()> {
    output.write_all((serde_json::to_string(message)? + "\n").as_bytes()).await
}

/// The end of the connection is an error too.
pub(crate) async fn receive<T: DeserializeOwned>(input: &mut (impl AsyncBufRead + Unpin)) -> io::Result<T> {
    let mut line = Vec::new();
    input.take(MAX_LINE_BYTES).read_until(b'\n', &mut line).await?;
    Ok(serde_json::from_slice(&line)?)
}
