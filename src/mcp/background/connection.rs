//! One command's connection, from its hello to its result.

use std::io;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use serde_json::{Map, Value};
use tokio::io::{AsyncReadExt, AsyncWrite};

use super::fixed::Fixed;
use super::record::{Ending, Ledger};
use super::socket::Stream;
use super::wire::{Hello, Message, NamedSession, OpenTab, Request, Returned, Status, VERSION, receive, send};
use crate::error::Result;
use crate::mcp::clients::Clients;
use crate::mcp::handler::Handler;
use crate::mcp::lines::Lines;
use crate::mcp::parked::{NoSuchTool, Running};
use crate::mcp::stdio::serve_lines;
use crate::model::text::clip;
use crate::store::Roots;
use crate::tools::{Outcome, Toolbox};

/// A quick call's progress would only cost its reader tokens.
const QUIET_FOR: Duration = Duration::from_secs(3);

pub(super) struct Server {
    pub clients: Clients,
    pub fixed: Fixed,
    pub ledger: Ledger,
    /// `None` without a control page.
    pub way_to_approve: Option<String>,
}

impl Server {
    /// Returns why the server is to end, if it is.
    pub async fn attend(self: Arc<Self>, mut stream: Stream) -> Option<Ending> {
        let hello: Value = receive(&mut stream).await.ok()?;
        let (ending, answer) = match (hello["request"].as_str(), hello["version"].as_str()?) {
            (Some("stop"), _) => (Ending::Stopped, Message::Accepted),
            (request, version) if version == VERSION || request == Some("status") => {
                // An error means that the command has gone.
                self.answer(serde_json::from_value(hello).ok()?, stream).await.ok();
                return None;
            }
            _ => (Ending::Replaced, Message::OtherVersion),
        };
        send(&mut stream, &answer).await.ok();
        // It closes with the process, which is how the command learns that the browser has gone too.
        std::mem::forget(stream);
        Some(ending)
    }

    async fn answer(&self, Hello { session, settings, request, .. }: Hello, mut stream: Stream) -> io::Result<()> {
        if let Some(refusal) = self.fixed.refusal(&settings) {
            return send(&mut stream, &Message::Refused(refusal)).await;
        }
        send(&mut stream, &Message::Accepted).await?;
        if let Some(news) = (!matches!(request, Request::Mcp)).then(|| self.ledger.take_news(&session)).flatten() {
            send(&mut stream, &Message::Notice(news)).await?;
        }
        let tools = || {
            let tools = self.clients.find_or_add(Some(&session), &Value::Null).map_err(io::Error::other)?;
            tools.0.client.name.get_or_init(|| session.clone());
            io::Result::Ok(tools)
        };
        match request {
            Request::Call { tool, arguments } => {
                let toolbox = tools()?.0.clone();
                let outcome = self.call(toolbox.clone(), tool, arguments, &mut stream).await;
                self.ledger.note(&session, !toolbox.client.sessions().is_empty());
                send(&mut stream, &Message::Returned(self.returned(outcome?))).await
            }
            Request::Mcp => {
                let (tools, (input, output)) = (tools()?, tokio::io::split(stream));
                // While a clone lives, the client is not forgotten.
                let toolbox = tools.0.clone();
                self.ledger.note(&session, true);
                serve_lines(Handler::unprompted(tools), Lines::over(input, output)).await;
                self.ledger.note(&session, !toolbox.client.sessions().is_empty());
                Ok(())
            }
            Request::EndSession => {
                // The status from before, which says whether there was anything to end.
                let status = self.status();
                tools()?.0.client.leave().await;
                self.ledger.note(&session, false);
                send(&mut stream, &Message::Status(status)).await
            }
            Request::Start | Request::Status | Request::Stop => {
                send(&mut stream, &Message::Status(self.status())).await
            }
        }
    }

    async fn call(
        &self,
        toolbox: Toolbox,
        tool: String,
        arguments: Map<String, Value>,
        stream: &mut Stream,
    ) -> io::Result<Outcome> {
        let mut running = Running::start(toolbox, tool, arguments, self.way_to_approve.is_some());
        let (began, mut step) = (Instant::now(), String::new());
        loop {
            tokio::select! {
                biased;
                // A command says nothing after its hello, so this is its end.
                _ = stream.read_u8() => return Err(io::ErrorKind::ConnectionAborted.into()),
                // Dropping the question leaves it to the control page.
                Some(_) = running.questions.recv() => {
                    notify(stream, self.way_to_approve.as_deref().unwrap_or_default()).await?
                }
                Some(progress) = running.progress.recv() => if progress.message != step && began.elapsed() > QUIET_FOR {
                    step = progress.message;
                    notify(stream, &step).await?;
                },
                outcome = &mut running.task => return Ok(outcome?.unwrap_or_else(|NoSuchTool(refusal)| refusal)),
            }
        }
    }

    /// A terminal shows no image, so each is saved in the download folder.
    fn returned(&self, outcome: Outcome) -> Returned {
        let host = &self.clients.host;
        let saved = outcome.images.iter().map(|image| {
            let name = format!("image.{}", image.mime_type.trim_start_matches("image/"));
            Roots::new(&host.settings).save(None, &name, &image.bytes)
        });
        match saved.collect::<Result<Vec<PathBuf>>>() {
            Ok(images) => Returned { text: outcome.text, is_error: outcome.is_error, images },
            Err(error) => self.returned(Toolbox::refuse(host, error)),
        }
    }

    fn status(&self) -> Status {
        let host = &self.clients.host;
        let mut sessions = Vec::new();
        for (name, client, used) in self.clients.keyed() {
            let open = client.sessions();
            let tabs = open.iter().flat_map(|session| session.tabs()).map(|tab| OpenTab {
                page: tab.name.clone(),
                url: clip(&host.vault.redact(&tab.page.url()), 200).into_owned(),
            });
            if !open.is_empty() {
                sessions.push(NamedSession { name, idle_s: used.elapsed().as_secs(), tabs: tabs.collect() });
            }
        }
        sessions.sort_by(|one, other| one.name.cmp(&other.name));
        Status { pid: std::process::id(), version: VERSION.to_owned(), acting: host.settings.allow_acting, sessions }
    }
}

async fn notify(output: &mut (impl AsyncWrite + Unpin), text: &str) -> io::Result<()> {
    send(output, &Message::Notice(text.to_owned())).await
}
