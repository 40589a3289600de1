//! A flow with its rows: which of them are due, and whether all of those can run.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use serde_json::json;

use super::journal::{Journal, Status, digest};
use super::report::{Row, RowsReport, check_place};
use super::sheet::Sheet;
use crate::config::Settings;
use crate::error::{Error, Result};
use crate::model::text::{clip, counted};
use crate::policy::Vault;
use crate::workflow::file::Workflow;
use crate::workflow::replay::RunOptions;

const ROWS_SHOWN: usize = 3;

/// What a person or an agent asks for.
pub struct RowsOptions {
    /// The flow's name, or its file.
    pub flow: String,
    pub file: PathBuf,
    /// By default, beside the file.
    pub report: Option<PathBuf>,
    /// "all", or the numbers of rows to send whatever became of them before.
    pub resend: Option<String>,
}

pub struct Job {
    pub(super) workflow: Workflow,
    pub(super) options: RunOptions,
    pub(super) sheet: Sheet,
    pub(super) journal: Journal,
    pub(super) report: RowsReport,
}

impl Job {
    /// Needs no browser, so a file that is wrong is refused at once.
    pub fn new(
        settings: &Settings,
        vault: &Vault,
        workflow: Workflow,
        options: RunOptions,
        rows: RowsOptions,
    ) -> Result<Self> {
        let sheet = Sheet::read(&rows.file, &workflow.parameters, &options.parameters)?;
        let resent = numbers(rows.resend.as_deref(), sheet.rows.len())?;
        let file = dunce::canonicalize(&rows.file).unwrap_or_else(|_| rows.file.clone());
        let path = rows.report.unwrap_or_else(|| rows.file.with_extension("report.csv"));
        let path = std::path::absolute(&path).unwrap_or(path);
        check_place(&path, &file)?;
        // A saved name and its file are one flow, also after a repair.
        let flow = Path::new(rows.flow.trim()).file_stem().unwrap_or_default().to_string_lossy().replace(' ', "-");
        let site = options.base_url.as_ref().or(workflow.base_url.as_ref()).map(|url| vault.redact(url.as_str()));
        let job = json!({ "flow": flow, "site": site, "rows": file.to_string_lossy() });
        let journal = Journal::open(&settings.state_dir, &job)?;
        let mut alike: HashMap<String, usize> = HashMap::new();
        let mut listed = Vec::new();
        for (number, values) in (1..).zip(&sheet.rows) {
            let own = digest(&(values, &options.parameters));
            let nth = alike.entry(own.clone()).and_modify(|count| *count += 1).or_insert(1);
            let entry = journal.earlier(format!("{own}-{nth}"));
            let is_due = matches!(entry.status, Status::NotRun | Status::Failed) || resent.contains(&number);
            let cells = sheet.parameters.iter().map(|name| vault.redact(&values[name]).into_owned()).collect();
            listed.push(Row { number, cells, entry, is_due, steps: Vec::new(), failure: None });
        }
        let (columns, unused_columns) = (sheet.parameters.clone(), sheet.unused.clone());
        let is_left = |name: &String| !columns.contains(name) && !options.parameters.contains_key(name);
        let defaults = workflow.parameters.iter().filter(|(name, _)| is_left(name));
        let defaults = defaults.map(|(name, value)| vault.redact(&format!("{name} = {value}")).into_owned()).collect();
        let report = RowsReport { path, columns, unused_columns, defaults, rows: listed, stopped: None };
        Ok(Self { workflow, options, sheet, journal, report })
    }

    pub(super) fn options_for(&self, index: usize) -> RunOptions {
        let mut options = self.options.clone();
        options.parameters.extend(self.sheet.rows[index].clone());
        options
    }

    /// For the one prompt: the count, the first rows, and the steps.
    pub(super) fn plan(&self, steps: &[String]) -> String {
        let shown = |row: &Row| {
            let cells = self.report.columns.iter().zip(&row.cells);
            let cells: Vec<String> = cells.map(|(name, cell)| format!("{name} = {}", clip(cell, 40))).collect();
            format!("row {}: {}", row.number, clip(&cells.join(", "), 160))
        };
        let due = self.report.rows.iter().filter(|row| row.is_due);
        let mut parts: Vec<String> = due.take(ROWS_SHOWN).map(shown).collect();
        let count = self.report.due();
        parts.extend((count > ROWS_SHOWN).then(|| format!("and {} more", count - ROWS_SHOWN)));
        let steps = format!("{} for each: {}", counted(steps.len(), "action"), steps.join(" · "));
        format!("{} · {} · {steps}", counted(count, "row"), parts.join(" · ")).replace(char::is_control, " ")
    }
}

/// "all", or as in "3, 7-9".
fn numbers(text: Option<&str>, rows: usize) -> Result<Vec<usize>> {
    let Some(text) = text.map(str::trim) else { return Ok(Vec::new()) };
    if text.eq_ignore_ascii_case("all") {
        return Ok((1..=rows).collect());
    }
    let range = |part: &str| {
        let (first, last) = part.split_once('-').unwrap_or((part, part));
        let (first, last) = (first.trim().parse::<usize>().ok()?, last.trim().parse::<usize>().ok()?);
        (1 <= first && first <= last && last <= rows).then_some(first..=last)
    };
    let ranges: Option<Vec<_>> = text.split(',').map(range).collect();
    ranges.map(|ranges| ranges.into_iter().flatten().collect()).ok_or_else(|| {
        Error::bad_params(format!("`resend` is \"all\", or numbers of rows from 1 to {rows}, as in \"3,7-9\"."))
    })
}
