//! The driver's process: started without our secrets, watched, and cleaned up after however it ends.

use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use futures::StreamExt;
use serde::Deserialize;
use serde_json::json;
use tokio::process::{Child, ChildStderr};
use tokio_util::codec::{FramedRead, LinesCodec};
use tokio_util::sync::CancellationToken;

use super::connection::Connection;
use super::framing::MAX_FRAME_BYTES;
use super::locate::Installation;
use super::objects::{Guid, Handle};
use super::scratch::Scratch;
use crate::error::Result;
use crate::packages::setup_error;

const START_TIMEOUT: Duration = Duration::from_secs(60);
/// How long the driver may take to close its browsers before it and they are killed.
const EXIT_TIMEOUT: Duration = Duration::from_secs(2);
const LONGEST_LOG_LINE: usize = 4096;

/// A running driver. Dropping it ends the driver and its browsers.
pub struct Driver {
    pub connection: Connection,
    pub installation: Installation,
    /// The root object, whose initializer names the browser types.
    pub playwright: Guid,
    #[cfg(all(test, target_os = "linux"))]
    pub pid: Option<u32>,
    scratch: PathBuf,
    cleaned_up: CancellationToken,
}

impl Driver {
    pub async fn start(installation: Installation) -> Result<Self> {
        let scratch = Scratch::create()
            .map_err(|error| setup_error(format!("No temporary folder could be made for the browser: {error}.")))?;
        tokio::task::spawn_blocking(Scratch::sweep);

        let mut node = installation.cached_cli();
        node.arg("run-driver").stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        // With a language other than JavaScript, the driver makes its strings well-formed.
        node.env("PW_LANG_NAME", "rust").envs(["TMPDIR", "TMP", "TEMP"].map(|name| (name, &scratch.path)));
        // A browser that is served to the sidecar is not announced to the user's other Playwright tools.
        node.env("PWTEST_SERVER_REGISTRY", scratch.path.join("servers"));
        node.env("PWTEST_SOCKETS_DIR", &scratch.path);
        // Screenshots wait for fonts themselves, and only so long.
        node.env("PW_TEST_SCREENSHOT_NO_FONTS_READY", "1");
        // Closing its input ends it in good order, even when this process is killed.
        let mut child = node.kill_on_drop(false).spawn().map_err(|error| {
            setup_error(format!("The driver's Node ({}) did not start: {error}.", installation.node.display()))
        })?;
        let (Some(stdin), Some(stdout), Some(stderr)) = (child.stdin.take(), child.stdout.take(), child.stderr.take())
        else {
            unreachable!("all three streams are piped")
        };
        let complaint = tokio::spawn(log_stderr(stderr));
        let mut driver = Self {
            connection: Connection::new(stdout, stdin, MAX_FRAME_BYTES),
            installation,
            playwright: Guid::default(),
            #[cfg(all(test, target_os = "linux"))]
            pid: child.id(),
            scratch: scratch.path.clone(),
            cleaned_up: CancellationToken::new(),
        };
        tokio::spawn(supervise(child, scratch, driver.connection.clone(), driver.cleaned_up.clone()));

        #[derive(Deserialize)]
        struct Initialized {
            playwright: Handle,
        }
        let params = json!({ "sdkLanguage": "javascript" });
        match driver.connection.call::<Initialized>("", "initialize", params, START_TIMEOUT).await {
            Ok(initialized) => driver.playwright = initialized.playwright.guid,
            Err(error) => {
                driver.shutdown().await;
                let complaint = tokio::time::timeout(EXIT_TIMEOUT, complaint).await.ok().and_then(Result::ok).flatten();
                let cause = complaint.unwrap_or_else(|| error.to_string());
                let package = driver.installation.package.display();
                return Err(setup_error(format!("The Playwright driver in {package} did not start: {cause}")));
            }
        }
        Ok(driver)
    }

    /// The folder that holds this driver's profiles and downloads.
    pub fn scratch(&self) -> &Path {
        &self.scratch
    }

    /// Returns once the driver, its browsers and their profiles are gone.
    pub async fn shutdown(&self) {
        self.connection.hang_up();
        self.cleaned_up.cancelled().await;
    }
}

impl Drop for Driver {
    fn drop(&mut self) {
        self.connection.hang_up();
    }
}

async fn supervise(mut child: Child, scratch: Scratch, connection: Connection, cleaned_up: CancellationToken) {
    let _done = cleaned_up.drop_guard();
    tokio::select! {
        status = child.wait() => tracing::debug!("the driver ended: {status:?}"),
        () = connection.hung_up() => {
            if tokio::time::timeout(EXIT_TIMEOUT, child.wait()).await.is_err() {
                child.kill().await.ok();
            }
        }
    }
    tokio::task::spawn_blocking(move || drop(scratch)).await.ok();
}

/// Forwards the driver's log, and returns its first line that names an error, or else its last.
pub(super) async fn log_stderr(stderr: ChildStderr) -> Option<String> {
    let mut lines = FramedRead::new(stderr, LinesCodec::new_with_max_length(LONGEST_LOG_LINE));
    let mut complaint: Option<String> = None;
    let mut after_bad_line = false;
    loop {
        match lines.next().await {
            Some(Ok(line)) => {
                tracing::debug!(target: "porthole::driver", "{line}");
                after_bad_line = false;
                if !line.trim().is_empty() && !complaint.as_ref().is_some_and(|kept| kept.contains("Error")) {
                    complaint = Some(line);
                }
            }
            Some(Err(_)) => after_bad_line = true,
            // The stream pauses once after an error, and the pipe must still be drained.
            None if std::mem::take(&mut after_bad_line) => {}
            None => return complaint,
        }
    }
}
