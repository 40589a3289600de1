//! The flags of `porthole replay`, and the settings that follow from them.

use std::path::PathBuf;
use std::time::Duration;

use url::Url;

use crate::config::{Choice, Images, NamedSecret, Pack, Settings};
use crate::workflow::file::Workflow;
use crate::workflow::replay::RunOptions;

/// Typed in place of each secret when nothing can leave the browser.
const STAND_IN_SECRET: &str = "Offline-stand-in-7361";

#[derive(clap::Args)]
pub(in crate::cli) struct Arguments {
    /// Workflow files
    #[arg(required = true, value_name = "FILE")]
    pub(super) files: Vec<PathBuf>,
    /// A parameter's value; may be repeated
    #[arg(short, long = "param", alias = "parameter", value_name = "NAME=VALUE", value_parser = name_and_value)]
    pub(super) parameters: Vec<(String, String)>,
    /// Run the workflow once for each row of this CSV, TSV or JSON file. A later run sends only what is left
    #[arg(long, value_name = "FILE", conflicts_with_all = ["record", "offline", "repair", "trace", "jobs"])]
    pub(super) rows: Option<PathBuf>,
    /// Send these rows whatever became of them before: all, or numbers as in 3,7-9
    #[arg(long, value_name = "ROWS", requires = "rows")]
    pub(super) resend: Option<String>,
    /// Where the CSV report of the rows goes. Default: beside them, as NAME.report.csv
    #[arg(long, value_name = "FILE", requires = "rows")]
    pub(super) report: Option<PathBuf>,
    /// Run against this address instead of the file's base_url
    #[arg(long, value_name = "URL", value_parser = |text: &str| crate::policy::parse_url(text))]
    pub(super) base_url: Option<Url>,
    /// Save the traffic, redacted, beside each workflow that passes
    #[arg(long, conflicts_with_all = ["offline", "dry_run"])]
    pub(super) record: bool,
    /// Answer every request from the recording; nothing reaches any site
    #[arg(long)]
    pub(super) offline: bool,
    /// Open the first page and check its targets, without acting
    #[arg(long)]
    pub(super) dry_run: bool,
    /// How long a target or an expectation may take to appear
    #[arg(long, default_value_t = 5000, value_name = "MS")]
    pub(super) timeout_ms: u32,
    /// Write a JUnit report
    #[arg(long, value_name = "FILE")]
    pub(super) junit: Option<PathBuf>,
    /// Write a JSON report
    #[arg(long, value_name = "FILE")]
    pub(super) json: Option<PathBuf>,
    /// Write a report as one web page
    #[arg(long, value_name = "FILE")]
    pub(super) html: Option<PathBuf>,
    /// How many files run at once
    #[arg(short, long, default_value_t = 1, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    pub(super) jobs: u16,
    /// Write a Playwright trace of a failure, with secrets masked
    #[arg(long)]
    pub(super) trace: bool,
    /// Go on with the control that a missing target seems to have become, and print the new anchors as a diff
    #[arg(long, conflicts_with_all = ["dry_run", "record"])]
    pub(super) repair: bool,
    /// Apply the repairs of each workflow that passes with them
    #[arg(long, requires = "repair")]
    pub(super) write: bool,
    /// Where the screenshot and the trace of a failure go
    #[arg(long, value_name = "FOLDER", default_value = "porthole-failures")]
    pub(super) screenshots: PathBuf,
}

fn name_and_value(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=').map(|(name, value)| (name.trim().to_owned(), value.to_owned())).ok_or("write it as NAME=VALUE")
}

impl Arguments {
    /// A shell pattern such as `flows/*.json` takes in the recordings too.
    pub(super) fn workflows(&self) -> impl Iterator<Item = &PathBuf> {
        self.files.iter().filter(|file| self.files.len() == 1 || !file.to_string_lossy().ends_with(".recording.json"))
    }

    /// With the parameters that pass `is_taken`.
    pub(super) fn options(&self, is_taken: impl Fn(&String) -> bool) -> RunOptions {
        RunOptions {
            parameters: self.parameters.iter().filter(|(name, _)| is_taken(name)).cloned().collect(),
            base_url: self.base_url.clone(),
            dry_run: self.dry_run,
            patience: Duration::from_millis(self.timeout_ms.into()),
        }
    }

    /// Whoever runs a replay has asked for its steps to act. The gates stay as they are.
    pub fn adjust(&self, settings: &mut Settings) {
        settings.allow_acting = true;
        settings.packs = Pack::all().filter(|pack| !pack.only_by_name()).collect();
        if settings.images == Images::File {
            settings.images = Images::Inline;
        }
        if self.offline {
            let workflows: Vec<Workflow> = self.workflows().filter_map(|file| Workflow::read(file).ok()).collect();
            let anywhere = || ["http://*:*", "https://*:*"].iter().filter_map(|pattern| pattern.parse().ok()).collect();
            let stand_in = |name: &str| NamedSecret {
                name: name.to_uppercase().replace('-', "_"),
                value: STAND_IN_SECRET.into(),
                origins: anywhere(),
            };
            settings.secrets = workflows.iter().flat_map(Workflow::secrets).map(stand_in).collect();
            settings.credential_injection = true;
        }
    }
}
