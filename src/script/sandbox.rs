//! The server's end of a script's process. QuickJS cannot interrupt all that a script may do, so the limit is a kill.

use std::path::PathBuf;
use std::process::Stdio;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use futures::StreamExt;
use serde_json::Value;
use tokio::io::AsyncWriteExt;
use tokio::process::{Child, ChildStdin, ChildStdout, Command};
use tokio_util::codec::{FramedRead, LinesCodec};

use super::engine::{MAX_MEMORY_MB, SANDBOX_COMMAND};
use super::requests::Message;
use crate::error::{Code, Error, Reason, Result};

/// Between two requests.
const MAX_COMPUTING: Duration = Duration::from_secs(10);
const MAX_REQUEST_BYTES: usize = 4 << 20;
/// What a program may need to load. The rest of the environment holds secrets.
const KEPT_VARIABLES: [&str; 2] = ["SystemRoot", "LD_LIBRARY_PATH"];

static IS_OWN_BINARY: AtomicBool = AtomicBool::new(false);

/// Says that this process is the `porthole` command. A program that embeds the library uses the one on `PATH`.
pub fn use_own_binary() {
    IS_OWN_BINARY.store(true, Ordering::Relaxed);
}

/// Dropping it kills the process.
pub(super) struct Sandbox {
    process: Child,
    answers: ChildStdin,
    requests: FramedRead<ChildStdout, LinesCodec>,
}

impl Sandbox {
    pub fn start() -> Result<Self> {
        let not_started = |cause: String| {
            Error::new(Code::Conflict, "A script runs in a process of the `porthole` command, which did not start.")
                .because(Reason::InternalError)
                .page_text(cause)
        };
        let mut process = Command::new(binary().map_err(not_started)?)
            .arg(SANDBOX_COMMAND)
            .env_clear()
            .envs(KEPT_VARIABLES.iter().filter_map(|name| Some((name, std::env::var_os(name)?))))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .kill_on_drop(true)
            .spawn()
            .map_err(|error| not_started(error.to_string()))?;
        let (answers, output) = process.stdin.take().zip(process.stdout.take()).expect("both are piped");
        let requests = FramedRead::new(output, LinesCodec::new_with_max_length(MAX_REQUEST_BYTES));
        Ok(Self { process, answers, requests })
    }

    pub async fn receive(&mut self) -> Result<Message> {
        let Ok(line) = tokio::time::timeout(MAX_COMPUTING, self.requests.next()).await else {
            let message = format!("It computed for {} s without a step, and was stopped.", MAX_COMPUTING.as_secs());
            return Err(Error::new(Code::Timeout, message).because(Reason::ScriptLimit));
        };
        let over_limit = |message: String| Error::new(Code::BudgetExhausted, message).because(Reason::ScriptLimit);
        let line = line
            .ok_or_else(|| over_limit(format!("Its process ended. A script has {MAX_MEMORY_MB} MB of memory.")))?
            .map_err(|_| over_limit(format!("A step's arguments hold at most {} MB.", MAX_REQUEST_BYTES >> 20)))?;
        serde_json::from_str(&line).map_err(|error| {
            Error::bad_params("A step was given a value of the wrong kind.").page_text(error.to_string())
        })
    }

    /// A process that has ended shows at the next [`Self::receive`].
    pub async fn send(&mut self, answer: &Value) {
        drop(self.answers.write_all(format!("{answer}\n").as_bytes()).await);
    }

    pub fn has_ended(&mut self) -> bool {
        !matches!(self.process.try_wait(), Ok(None))
    }
}

fn binary() -> Result<PathBuf, String> {
    // This name outlives an upgrade that replaces the file.
    let running = PathBuf::from("/proc/self/exe");
    match IS_OWN_BINARY.load(Ordering::Relaxed) {
        true if running.exists() => Ok(running),
        true => std::env::current_exe().map_err(|error| error.to_string()),
        false => which::which("porthole").map_err(|error| error.to_string()),
    }
}
