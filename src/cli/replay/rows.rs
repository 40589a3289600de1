//! `porthole replay --rows`: one flow, once for each row of a file, in one session.

use std::path::Path;
use std::sync::Arc;

use super::arguments::Arguments;
use super::terminal;
use crate::cli::install::with_progress_bar;
use crate::cli::print;
use crate::error::{Error, Result};
use crate::session::{Client, Host};
use crate::tools::{Caller, Toolbox};
use crate::workflow::file::Workflow;
use crate::workflow::reports::{Failure, Outcome};
use crate::workflow::rows::{self, Job, Row, RowsOptions, RowsReport, Status};

/// Prints how it went. Returns whether all is well, and an outcome for each row.
pub async fn run(host: &Arc<Host>, arguments: &Arguments, file: &Path) -> Result<(bool, Vec<Outcome>)> {
    let report = send(host, arguments, file).await?;
    let flow = arguments.files[0].display();
    report.lines().iter().for_each(|line| print(&host.vault.redact(line)));
    if let Some(error) = &report.stopped {
        print(&format!("STOPPED {}", Failure::new(None, error, &host.vault).cause().replace('\n', "\n  ")));
    }
    print(&report.tally());
    if arguments.dry_run {
        print(&match report.stopped {
            Some(_) => "Nothing was done. Without --dry-run, the run would stop in the same way.".to_owned(),
            None => format!("The checks passed. Without --dry-run, {} of them would be sent.", report.due()),
        });
        return Ok((report.stopped.is_none(), Vec::new()));
    }
    let advice = report.advice(|rows| format!("--resend {rows}"));
    print(format!("report: {}\n{advice}", report.path.display()).trim_end());
    let outcome = |row: Row| {
        let step = row.steps.iter().find(|step| step.has_failed()).map(|step| step.number);
        let passed = row.entry.status == Status::Done;
        let unfinished = || {
            let message = format!("The row's status is \"{}\".", row.entry.status.words());
            Error::new(crate::error::Code::ValidationFailed, message).page_text(row.entry.note.as_str())
        };
        let failure =
            (!passed).then(|| Failure::new(step, &row.failure.clone().unwrap_or_else(unfinished), &host.vault));
        let milliseconds = row.steps.iter().map(|step| step.milliseconds).sum();
        Outcome {
            file: format!("{flow}, row {}", row.number),
            passed,
            milliseconds,
            failure,
            steps: row.steps,
            ..Outcome::default()
        }
    };
    Ok((report.is_complete(), report.rows.into_iter().map(outcome).collect()))
}

async fn send(host: &Arc<Host>, arguments: &Arguments, file: &Path) -> Result<RowsReport> {
    let [flow] = &arguments.files[..] else {
        return Err(Error::bad_params("--rows goes with one workflow file."));
    };
    let (flow, workflow) = (flow.display().to_string(), Workflow::read(flow)?);
    let progress = Some(terminal::progress(&flow));
    let asked =
        RowsOptions { flow, file: file.to_owned(), report: arguments.report.clone(), resend: arguments.resend.clone() };
    let job = Job::new(&host.settings, &host.vault, workflow, arguments.options(|_| true), asked)?;
    let toolbox = Toolbox::new(Client::new(host.clone()));
    host.warm_up();
    let (session, _) = with_progress_bar(&host.browsers, toolbox.client.tab_or_new(None, None)).await?;
    terminal::trust(&session);
    let report = rows::replay(&toolbox.pipeline(), job, Caller { progress, ..terminal::person() }).await;
    // What became of the rows matters more than how the browser closed.
    drop(toolbox.client.close_session(&session).await);
    report
}
