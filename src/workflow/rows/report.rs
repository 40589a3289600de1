//! What a run over rows tells: in a few lines, and in a CSV file with a line for each row.

use std::path::{Path, PathBuf};

use super::journal::{Entry, Status};
use crate::error::{Code, Error, Result};
use crate::extract::table::inert;
use crate::model::text::{clip, counted};
use crate::store::write_private;
use crate::workflow::replay::StepReport;

const OWN_COLUMNS: [&str; 3] = ["row", "status", "note"];
const MAX_LISTED: usize = 20;

pub struct Row {
    /// From 1, without the header and blank lines.
    pub number: usize,
    /// Redacted.
    pub cells: Vec<String>,
    pub entry: Entry,
    /// Whether this run is to send it.
    pub is_due: bool,
    /// Empty unless this run came to it.
    pub steps: Vec<StepReport>,
    pub failure: Option<Error>,
}

pub struct RowsReport {
    pub path: PathBuf,
    pub columns: Vec<String>,
    pub unused_columns: Vec<String>,
    /// Each parameter that has no column and was not given, with the value that all rows get.
    pub defaults: Vec<String>,
    pub rows: Vec<Row>,
    /// Why the run ended early. In a dry run, why it would.
    pub stopped: Option<Error>,
}

impl RowsReport {
    pub fn count(&self, status: Status) -> usize {
        self.rows.iter().filter(|row| row.entry.status == status).count()
    }

    pub fn due(&self) -> usize {
        self.rows.iter().filter(|row| row.is_due).count()
    }

    pub fn done_earlier(&self) -> usize {
        self.rows.iter().filter(|row| !row.is_due && row.entry.status == Status::Done).count()
    }

    pub fn is_complete(&self) -> bool {
        self.failure().is_none()
    }

    /// `None` once every row is done.
    pub fn failure(&self) -> Option<Error> {
        let is_short = self.count(Status::Done) < self.rows.len();
        self.stopped.clone().or_else(|| is_short.then(|| Error::new(Code::ValidationFailed, "Not every row is done.")))
    }

    /// "200 rows: 198 done (90 in an earlier run), 1 failed, 1 may have arrived"
    pub fn tally(&self) -> String {
        let part = |status: Status| match (self.count(status), self.done_earlier()) {
            (0, _) => None,
            (count, earlier @ 1..) if status == Status::Done => {
                Some(format!("{count} done ({earlier} in an earlier run)"))
            }
            (count, _) => Some(format!("{count} {}", status.words())),
        };
        let parts = [Status::Done, Status::Failed, Status::MayHaveArrived, Status::NotRun].into_iter().filter_map(part);
        format!("{}: {}", counted(self.rows.len(), "row"), parts.collect::<Vec<_>>().join(", "))
    }

    /// The columns that were not used or are missing, and the rows that need a look.
    pub fn lines(&self) -> Vec<String> {
        let is_amiss = |row: &&Row| matches!(row.entry.status, Status::Failed | Status::MayHaveArrived);
        let amiss: Vec<&Row> = self.rows.iter().filter(is_amiss).collect();
        let line = |row: &&Row| {
            let (cells, status) = (row.cells.join(", "), row.entry.status.words());
            format!("row {} ({}) {status}: {}", row.number, clip(&cells, 60), clip(&row.entry.note, 400))
        };
        let unused = Some(self.unused_columns.join(", ")).filter(|names| !names.is_empty());
        let more = (amiss.len() > MAX_LISTED).then(|| format!("and {} more, in the report", amiss.len() - MAX_LISTED));
        let unused = unused.map(|names| format!("columns not used: {}", clip(&names, 300)));
        let defaults =
            self.defaults.iter().map(|it| format!("no column, so each row has the default: {}", clip(it, 200)));
        let lines = unused.into_iter().chain(defaults).chain(amiss.iter().take(MAX_LISTED).map(line)).chain(more);
        lines.map(|line| line.replace(char::is_control, " ")).collect()
    }

    /// What to do next. `resend` writes that option with a value, as its caller takes it.
    pub fn advice(&self, resend: fn(&str) -> String) -> String {
        let mut advice = Vec::new();
        if self.count(Status::Failed) + self.count(Status::NotRun) > 0 {
            advice.push("Run it again to send only the rows that failed or were not run.".to_owned());
        }
        if let Some(row) = self.rows.iter().find(|row| row.entry.status == Status::MayHaveArrived) {
            let option = resend(&row.number.to_string());
            advice.push(format!("Look on the site for a row that may have arrived; only {option} sends it again."));
        } else if self.due() == 0 {
            advice.push(format!("Nothing was left to send; {} sends every row again.", resend("all")));
        }
        advice.join(" ")
    }

    /// Replaces the file in one step, so that it is whole after a kill.
    pub(super) fn write(&self) -> Result<()> {
        let mut writer = csv::Writer::from_writer(Vec::new());
        let mut write = |own: [&str; 3], cells: &[String]| {
            let record = own.into_iter().chain(cells.iter().map(String::as_str));
            writer.write_record(record.map(|cell| inert(cell).into_owned())).expect("all records are of one length");
        };
        write(OWN_COLUMNS, &self.columns);
        for row in &self.rows {
            write([&row.number.to_string(), row.entry.status.words(), &row.entry.note], &row.cells);
        }
        write_private(&self.path, &writer.into_inner().expect("memory can be written to"))
    }
}

/// Only an earlier report is replaced.
pub(super) fn check_place(path: &Path, rows: &Path) -> Result<()> {
    let mut start = Vec::new();
    let Ok(file) = std::fs::File::open(path) else { return Ok(()) };
    drop(std::io::Read::read_to_end(&mut std::io::Read::take(file, 40), &mut start));
    let start = String::from_utf8_lossy(&start).replace(|c: char| !c.is_ascii_alphabetic(), "");
    if start.starts_with(&OWN_COLUMNS.concat()) && path.canonicalize().ok() != rows.canonicalize().ok() {
        return Ok(());
    }
    Err(Error::bad_params(format!("The report would replace {}, which is not one. Move that file.", path.display())))
}
