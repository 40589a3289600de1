//! The driver's trace of a context: its requests, its console, and its pages as they were around each step.

use std::time::Duration;

use serde::Deserialize;
use serde_json::{Value, json};

use super::Context;
use crate::browser::page::Page;
use crate::browser::wire::remote::Remote;
use crate::browser::wire::storage::NameValue;
use crate::driver::{Handle, TRACED_METHOD};
use crate::error::{Code, Error, Result};

const LONGEST_WAIT: Duration = Duration::from_secs(30);
const LONGEST_SNAPSHOT: Duration = Duration::from_secs(5);

impl Context {
    /// It takes no pictures, since they could not be masked.
    pub(crate) async fn start_trace(&self, title: &str) -> Result<()> {
        let tracing = self.tracing()?;
        tracing.run("tracingStart", json!({ "snapshotDom": true })).await?;
        tracing.run("tracingStartChunk", json!({ "title": title })).await
    }

    /// Each file's name in an archive, and where the driver has it. They are not masked yet.
    pub(crate) async fn finish_trace(&self) -> Result<Vec<(String, String)>> {
        #[derive(Deserialize)]
        struct Stopped {
            #[serde(default)]
            entries: Vec<NameValue>,
        }
        let stopped: Stopped =
            self.tracing()?.call("tracingStopChunk", json!({ "mode": "entries" }), LONGEST_WAIT).await?;
        Ok(stopped.entries.into_iter().map(|entry| (entry.name, entry.value)).collect())
    }

    fn tracing(&self) -> Result<Remote> {
        #[derive(Deserialize)]
        struct Initializer {
            tracing: Handle,
        }
        let remote = self.remote();
        remote.require_local("A trace")?;
        let found = remote.link.connection.objects(|objects| objects.initializer::<Initializer>(&remote.guid));
        let found = found.ok_or_else(|| Error::new(Code::LaneUnsupported, "This browser cannot be traced."))?;
        Ok(remote.sibling(found.tracing.guid))
    }
}

impl Page {
    /// Puts the page as it is now in the trace, under a call that waits this many milliseconds.
    pub(crate) async fn mark_in_trace(&self, wait: f64) -> Result<()> {
        let params = json!({ "waitTimeout": wait });
        self.main_frame.call::<Value>(TRACED_METHOD, params, LONGEST_SNAPSHOT).await.map(drop)
    }
}
