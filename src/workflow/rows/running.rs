//! Sends the rows that are due, and notes each on the disk before and after.

use std::sync::Arc;

use serde_json::json;

use super::job::Job;
use super::journal::Status;
use super::opening;
use super::report::RowsReport;
use super::tabs::Tabs;
use crate::error::{Code, Error, Reason, Result};
use crate::model::text::{clip, counted};
use crate::pipeline::{Caller, PageCall, Pipeline, needs};
use crate::session::LedgerEntry;
use crate::workflow::file::Workflow;
use crate::workflow::replay::cost::Cost;
use crate::workflow::replay::preparing::prepare;
use crate::workflow::replay::{self as flow, Aids, StepReport};
use crate::workflow::steps::{Limits, StepRunner};

/// So many new failures in a row are the flow's or the site's, and not the rows'.
const MAX_STREAK: usize = 3;
const MAX_NOTE: usize = 20_000;
const QUIETLY: Aids = Aids { repairs: false, traces: false, is_quiet: true };

pub(crate) async fn replay(pipeline: &Pipeline, job: Job, caller: Caller) -> Result<RowsReport> {
    let called = ("run_workflow", serde_json::json!({ "name": job.workflow.name, "dry_run": job.options.dry_run }));
    let failure_in =
        if job.options.dry_run { |report: &RowsReport| report.stopped.clone() } else { RowsReport::failure };
    let running = move |call| async move { run(&call, job).await };
    pipeline.call_for_value(called, needs::PageOrNew, caller, running, failure_in).await
}

/// An error means that no row was begun.
pub(crate) async fn run(call: &PageCall, mut job: Job) -> Result<RowsReport> {
    let due: Vec<usize> = (0..job.report.rows.len()).filter(|&index| job.report.rows[index].is_due).collect();
    let opening = opening::length(&job.workflow, &job.sheet.parameters);
    let Some(&first) = due.first() else {
        return if job.options.dry_run { Ok(job.report) } else { job.report.write().map(|()| job.report) };
    };
    check(call, &job, &due, opening)?;
    if job.options.dry_run {
        let tried = flow::run(call, &job.workflow, &job.options_for(first), QUIETLY).await?;
        job.report.stopped = tried.failure.map(|error| at_its_step(error, &tried.steps));
        return Ok(job.report);
    }
    // Rows that are to be sent again must still be due after a kill.
    for &index in &due {
        if matches!(job.report.rows[index].entry.status, Status::Done | Status::MayHaveArrived) {
            note(&mut job, index, Status::NotRun, "")?;
        }
    }
    job.report.write()?;
    call.keep_steps_brief();
    if opening > 0 {
        let signing_in = Workflow { steps: job.workflow.steps[..opening].to_vec(), ..job.workflow.clone() };
        let tried = flow::run(call, &signing_in, &job.options_for(first), QUIETLY).await?;
        job.report.stopped = tried.failure.map(|error| at_its_step(error, &tried.steps));
    }
    if job.report.stopped.is_none() {
        let each = opening::rest(&job.workflow, opening, &call.current().tab().page.url());
        let acts = each
            .steps
            .iter()
            .filter(|step| step.call().is_some_and(|it| call.pipeline.acts(&it.tool, &json!(it.arguments))));
        call.plan_batch(job.plan(&acts.map(|step| step.summary()).collect::<Vec<_>>()).into());
        job.report.stopped = send_all(call, &mut job, &each, &due).await.err();
    }
    // `resume` would make one step of a row by itself, and nothing would note that.
    call.client().held.lock().take();
    let written = job.report.write();
    job.report.stopped = job.report.stopped.take().or(written.err());
    Ok(job.report)
}

/// Every row's steps are well formed, and the budgets hold them all.
fn check(call: &PageCall, job: &Job, due: &[usize], opening: usize) -> Result<()> {
    let (runner, mut steps) = (StepRunner::new(call, Limits::default()), Vec::new());
    for &index in due {
        steps = prepare(call, &runner, &job.workflow, &job.options_for(index))
            .map_err(|error| Error { message: format!("Row {}: {}", index + 1, error.message), ..error })?;
    }
    let each = opening::rest(&Workflow { steps: steps.clone(), ..job.workflow.clone() }, opening, "");
    let all = Cost::likely(call, &each.steps).times(due.len()).plus(Cost::likely(call, &steps[..opening]));
    all.check(call, &format!("Running {}", counted(due.len(), "row")))
}

/// An error is why it stopped early.
async fn send_all(call: &PageCall, job: &mut Job, each: &Workflow, due: &[usize]) -> Result<()> {
    let (mut streak, mut measured, mut tabs) = (0, None, Tabs::new(call));
    for (done, &index) in due.iter().enumerate() {
        // Which clicks load a page shows only once a row has run.
        if let Some(cost) = measured {
            Cost::times(cost, due.len() - done)
                .check(call, &format!("Running the other {}", counted(due.len() - done, "row")))?;
        }
        let (spent, had_failed) = (Cost::spent(call), job.report.rows[index].entry.status == Status::Failed);
        send(call, &mut tabs, job, each, index).await?;
        let row = &job.report.rows[index];
        let message = format!("{}/{} row {} {}", done + 1, due.len(), row.number, row.entry.status.words());
        call.progress(message, (done + 1) as f64, Some(due.len() as f64));
        match &row.failure {
            None => {
                let cost = Cost::spent(call).minus(spent);
                (streak, measured) = (0, Some(measured.map_or(cost, |least| cost.min(least))));
            }
            Some(error) if ends_the_run(error) => return Err(error.clone()),
            // Rows that fail again must not keep every later run from the rest.
            Some(_) if had_failed => {}
            Some(error) => {
                streak += 1;
                if streak == MAX_STREAK && done + 1 < due.len() {
                    return Err(Error::new(error.code, format!("{MAX_STREAK} rows failed one after another.")));
                }
            }
        }
    }
    Ok(())
}

fn ends_the_run(error: &Error) -> bool {
    matches!(error.code, Code::ConfirmationRequired | Code::BudgetExhausted | Code::AuthRequired | Code::BlockedBySite)
        || [Reason::BrowserClosed, Reason::DriverExited, Reason::UserActive, Reason::UserTabReadOnly]
            .into_iter()
            .any(|reason| error.is(reason))
}

async fn send(call: &PageCall, tabs: &mut Tabs, job: &mut Job, each: &Workflow, index: usize) -> Result<()> {
    let options = job.options_for(index);
    note(job, index, Status::MayHaveArrived, "The run was stopped while this row was under way.")?;
    job.report.write()?;
    let from = call.client().trail.steps().last().map_or(0, |step| step.index + 1);
    let mut ran = flow::run(&tabs.home, each, &options, QUIETLY).await;
    let never_left = each.steps[0].is("navigate") && ran.as_ref().is_ok_and(|ran| ran.steps[0].has_failed());
    if never_left && tabs.leave_unsaved_page().await {
        ran = flow::run(&tabs.home, each, &options, QUIETLY).await;
    }
    let (mut steps, failure) = ran.map_or_else(|error| (Vec::new(), Some(error)), |ran| (ran.steps, ran.failure));
    steps.iter_mut().for_each(|step| step.number += job.workflow.steps.len() - each.steps.len());
    // A save that typing began belongs to this row.
    let saved = call.current().actor().finish_saving().await;
    let failure = failure.or(saved.err());
    tabs.end_row().await;
    let sent = sent_since(call, from);
    let is_unanswered = |write: &Arc<LedgerEntry>| {
        write.request.is_some() && write.answer.get().is_none_or(|answer| answer == LedgerEntry::MAY_HAVE_ARRIVED)
    };
    let is_refused =
        |write: &Arc<LedgerEntry>| write.answer.get().is_some_and(|it| it == "failed" || it.starts_with('4'));
    let is_asserted = each.steps.last().is_some_and(|step| step.expect.is_some() || step.is("wait_for"));
    let (status, said) = match &failure {
        None if !is_asserted && sent.last().is_some_and(is_unanswered) => {
            (Status::MayHaveArrived, "Its write got no answer.".to_owned())
        }
        None => {
            let reads: Vec<&str> = steps.iter().filter_map(|step| Some(step.result.as_ref()?.text.as_str())).collect();
            (Status::Done, reads.join("\n"))
        }
        Some(error) => {
            let error = at_its_step(error.clone(), &steps);
            let cause = format!("{}: {} {}", error.code, error.message, error.page_text.unwrap_or_default());
            (
                if sent.iter().all(is_refused) { Status::Failed } else { Status::MayHaveArrived },
                cause.trim_end().replace('\n', "; "),
            )
        }
    };
    (job.report.rows[index].steps, job.report.rows[index].failure) = (steps, failure);
    note(job, index, status, &clip(&call.vault().redact(&said), MAX_NOTE))
}

fn note(job: &mut Job, index: usize, status: Status, note: &str) -> Result<()> {
    let entry = &mut job.report.rows[index].entry;
    (entry.status, entry.note) = (status, note.to_owned());
    job.journal.append(&*entry)
}

/// The writes of this call's steps, from that place in the trail on.
fn sent_since(call: &PageCall, from: usize) -> Vec<Arc<LedgerEntry>> {
    let steps = call.client().trail.steps();
    let own = steps.iter().filter(|step| step.index >= from && step.cause.call == call.cause.call);
    own.flat_map(|step| step.cause.progress().entries.clone()).filter(|entry| entry.was_sent()).collect()
}

fn at_its_step(mut error: Error, steps: &[StepReport]) -> Error {
    let Some(step) = steps.iter().find(|step| step.has_failed()) else { return error };
    error.message = format!("Step {} failed: {}", step.number, error.message);
    let cause = error.page_text.take().unwrap_or_default();
    error.page_text(format!("{}. {}\n{cause}", step.number, step.summary).trim_end())
}
