//! Downloads Playwright's own browser builds through the driver's `install` command, which locks and verifies them.

use std::path::PathBuf;
use std::process::Stdio;
use std::time::Duration;

use tokio::io::{AsyncBufReadExt, AsyncReadExt, BufReader};

use super::locate::Installation;
use crate::packages::Reporter;

const DOWNLOAD_TIMEOUT: Duration = Duration::from_secs(30 * 60);
const FAILURE_REMEMBERED: Duration = Duration::from_secs(24 * 3600);

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum BrowserBuild {
    Chromium,
    /// The smaller and quicker Chromium that cannot show a window.
    HeadlessChromium,
    Firefox,
    Webkit,
}

impl BrowserBuild {
    /// Where the driver keeps the engine's full browser; the headless shell is installed beside it.
    pub fn executable(self, driver: &super::Driver) -> Option<std::path::PathBuf> {
        let engine = match self {
            Self::Chromium | Self::HeadlessChromium => "chromium",
            Self::Firefox => "firefox",
            Self::Webkit => "webkit",
        };
        driver.connection.objects(|objects| {
            let types: serde_json::Value = objects.initializer(&driver.playwright)?;
            let browser_type: serde_json::Value = objects.initializer(types[engine]["guid"].as_str()?)?;
            browser_type["executablePath"].as_str().filter(|path| !path.is_empty()).map(Into::into)
        })
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::Chromium | Self::HeadlessChromium => "Playwright's Chromium",
            Self::Firefox => "Playwright's Firefox",
            Self::Webkit => "Playwright's WebKit",
        }
    }

    fn arguments(self) -> &'static [&'static str] {
        match self {
            Self::Chromium => &["chromium", "--no-shell"],
            Self::HeadlessChromium => &["chromium", "--only-shell"],
            Self::Firefox => &["firefox"],
            Self::Webkit => &["webkit"],
        }
    }

    /// Whether a download failed within the last day, in this process or another.
    pub fn failed_recently(self, installation: &Installation) -> bool {
        let failed_at = self.failure_mark(installation).metadata().and_then(|mark| mark.modified());
        failed_at.is_ok_and(|time| time.elapsed().unwrap_or_default() < FAILURE_REMEMBERED)
    }

    fn failure_mark(self, installation: &Installation) -> PathBuf {
        installation.cache_dir.join(format!("{}-download-failed", self.arguments()[0]))
    }

    /// Does nothing if the build is there. The error is the cause, in a few words.
    pub async fn download(self, installation: &Installation, reporter: &Reporter) -> Result<(), String> {
        let outcome = match tokio::time::timeout(DOWNLOAD_TIMEOUT, self.run_installer(installation, reporter)).await {
            Ok(outcome) => outcome.map_err(|error| error.to_string()),
            Err(_) => Err("it took too long".to_owned()),
        };
        // Without the mark, the download is only tried again sooner.
        match &outcome {
            Ok(()) => std::fs::remove_file(self.failure_mark(installation)),
            Err(cause) => std::fs::create_dir_all(&installation.cache_dir)
                .and_then(|()| std::fs::write(self.failure_mark(installation), cause)),
        }
        .ok();
        outcome
    }

    async fn run_installer(self, installation: &Installation, reporter: &Reporter) -> std::io::Result<()> {
        let step = reporter.step(format!("Downloading {}", self.title()));
        let mut installer = installation.cli();
        // The folder is shared with other users of Playwright, whose browsers are not ours to collect.
        installer.arg("install").args(self.arguments()).env("PLAYWRIGHT_SKIP_BROWSER_GC", "1");
        let mut child = installer.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
        let (Some(stdout), Some(mut stderr)) = (child.stdout.take(), child.stderr.take()) else {
            unreachable!("both streams are piped")
        };
        let (mut log, mut errors) = (String::new(), String::new());
        let follow = async {
            let mut lines = BufReader::new(stdout).lines();
            while let Some(line) = lines.next_line().await? {
                match percent_in(&line) {
                    Some(percent) => step.advance(percent),
                    None => log.extend([&line, "\n"]),
                }
            }
            Ok(())
        };
        let (status, ..) = tokio::try_join!(child.wait(), follow, stderr.read_to_string(&mut errors))?;
        if status.success() {
            return Ok(());
        }
        let cause = errors.lines().chain(log.lines()).find_map(|line| line.split_once("Error: "));
        // A refusal is followed by the server's whole error page.
        let cause = cause.and_then(|(_, cause)| cause.split(" body '").next());
        Err(std::io::Error::other(cause.map_or_else(|| status.to_string(), |cause| cause.trim().to_owned())))
    }
}

/// Reads the installer's progress line: `|■■■     |  30% of 110.2 MiB`.
fn percent_in(line: &str) -> Option<u8> {
    line.rsplit_once('|')?.1.split_once('%')?.0.trim().parse().ok()
}
