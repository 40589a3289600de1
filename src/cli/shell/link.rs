//! A command's way to the background server: finding it, starting it, and its requests.

use std::collections::BTreeMap;
use std::time::Duration;

use serde_json::{Map, Value};
use tokio::io::AsyncWriteExt;

use super::{sandbox, server};
use crate::config::{Settings, given_to_process};
use crate::error::{Code, Error, Result};
use crate::mcp::background::{self, Folder, Hello, Message, Record, Request, Returned, Status, Stream, VERSION};

/// A server accepts a request before it does any work, so only a frozen one takes this long.
const ANSWER_WAIT: Duration = Duration::from_secs(20);
/// A server may be ending just as a command arrives, and the one after it be of another version.
const ATTEMPTS: usize = 4;

pub(super) struct Link {
    folder: Folder,
    session: String,
    flags: Vec<(String, String)>,
    settings: BTreeMap<String, String>,
}

impl Link {
    pub fn new(session: String, flags: &[(String, String)], settings: &Settings) -> Result<Self> {
        settings.warnings.iter().for_each(|warning| eprintln!("porthole: {warning}"));
        let folder = Folder::in_state(&settings.state_dir);
        Ok(Self { folder, session, flags: flags.to_vec(), settings: given_to_process(flags)? })
    }

    pub async fn call(&self, tool: &str, arguments: Map<String, Value>) -> Result<Returned> {
        let mut stream = self.ask(Request::Call { tool: tool.to_owned(), arguments }).await?;
        match last_message(&mut stream).await {
            Some(Message::Returned(returned)) => Ok(returned),
            _ => Err(failure("The server ended during the call, which may or may not have taken effect.")),
        }
    }

    pub async fn start(&self) -> Result<Option<Status>> {
        Ok(status_from(Some(self.ask(Request::Start).await?)).await)
    }

    /// `None` if no server runs.
    pub async fn status(&self) -> Result<Option<Status>> {
        Ok(status_from(self.ask_if_running(Request::Status).await?).await)
    }

    /// Returns whether the session was open.
    pub async fn end_session(&self) -> Result<bool> {
        Ok(self.is_listed(status_from(self.ask_if_running(Request::EndSession).await?).await))
    }

    /// Whether the session has a browser. It starts no server.
    pub async fn is_open(&self) -> Result<bool> {
        Ok(self.is_listed(self.status().await?))
    }

    fn is_listed(&self, status: Option<Status>) -> bool {
        status.is_some_and(|status| status.sessions.iter().any(|session| session.name == self.session))
    }

    /// Returns whether a server ran, once it and its browser have gone.
    pub async fn stop(&self) -> Result<bool> {
        let Some(mut stream) = self.ask_if_running(Request::Stop).await? else { return Ok(false) };
        last_message(&mut stream).await;
        Ok(true)
    }

    /// Carries MCP between standard input and output and the server, until either side closes.
    pub async fn relay(&self) -> Result<()> {
        let (mut replies, mut requests) = tokio::io::split(self.ask(Request::Mcp).await?);
        let forward = async {
            tokio::io::copy(&mut tokio::io::stdin(), &mut requests).await.ok();
            requests.shutdown().await.ok();
            // Replies to the last requests still get out. A named pipe cannot be half closed.
            tokio::time::sleep(Duration::from_secs(2)).await;
        };
        let mut stdout = tokio::io::stdout();
        tokio::select! {
            () = forward => {}
            _ = tokio::io::copy(&mut replies, &mut stdout) => {}
        }
        Ok(())
    }

    fn hello(&self, request: Request, settings: BTreeMap<String, String>) -> Hello {
        Hello { version: VERSION.to_owned(), session: self.session.clone(), settings, request }
    }

    /// Gets a request accepted, by a new server if need be.
    async fn ask(&self, request: Request) -> Result<Stream> {
        let hello = self.hello(request, self.settings.clone());
        for _ in 0..ATTEMPTS {
            let stream = match self.connect().await? {
                Some(stream) => Some(stream),
                None => {
                    let explained = |error| sandbox::explain(error, &self.folder.path);
                    let _only_starter = server::lock_start(&self.folder).map_err(explained)?;
                    if self.connect().await?.is_none() {
                        server::spawn(&self.folder, &self.flags).map_err(explained)?;
                    }
                    self.connect().await?
                }
            };
            if let Some(accepted) = self.greet(stream, &hello).await? {
                return Ok(accepted);
            }
        }
        Err(failure(format!("The server ends as soon as it starts. Its log is {}.", self.folder.log().display())))
    }

    /// For requests that work whatever the server's settings.
    async fn ask_if_running(&self, request: Request) -> Result<Option<Stream>> {
        self.greet(self.connect().await?, &self.hello(request, BTreeMap::new())).await
    }

    /// `None` if no server listens.
    async fn connect(&self) -> Result<Option<Stream>> {
        let Some(record) = Record::read(&self.folder) else { return Ok(None) };
        background::connect(&record.address).await.map(Some).or_else(|why| sandbox::refusal(&why).map_or(Ok(None), Err))
    }

    /// `None` if the server has gone without beginning on the request.
    async fn greet(&self, stream: Option<Stream>, hello: &Hello) -> Result<Option<Stream>> {
        let Some(mut stream) = stream else { return Ok(None) };
        let exchange = async {
            background::send(&mut stream, hello).await?;
            background::receive(&mut stream).await
        };
        let answer = tokio::time::timeout(ANSWER_WAIT, exchange).await.map_err(|_| {
            let pid = Record::read(&self.folder).unwrap_or_default().pid;
            failure(format!("The server does not answer. End process {pid}, and the next command starts a new one."))
        })?;
        match answer {
            Ok(Message::Accepted) => Ok(Some(stream)),
            Ok(Message::Refused(why)) => Err(failure(why)),
            _ => {
                tokio::time::timeout(ANSWER_WAIT, last_message(&mut stream)).await.ok();
                Ok(None)
            }
        }
    }
}

/// Prints the notices that come before it. `None` if the connection closes first.
async fn last_message(stream: &mut Stream) -> Option<Message> {
    loop {
        match background::receive(stream).await.ok()? {
            Message::Notice(notice) => eprintln!("porthole: {notice}"),
            message => return Some(message),
        }
    }
}

async fn status_from(stream: Option<Stream>) -> Option<Status> {
    match last_message(&mut stream?).await? {
        Message::Status(status) => Some(status),
        _ => None,
    }
}

fn failure(message: impl Into<String>) -> Error {
    Error::new(Code::Conflict, message)
}
