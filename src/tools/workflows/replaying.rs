//! `run_workflow`.

use serde_json::{Map, Value};

use crate::store::Roots;
use crate::tools::prelude::*;
use crate::workflow::file::parameters;
use crate::workflow::library;
use crate::workflow::replay::{self, Aids, RunOptions, Verdict};
use crate::workflow::rows::{self, Job, RowsOptions, RowsReport, Status};

const PATIENCE: Duration = Duration::from_secs(5);

#[derive(Deserialize, JsonSchema)]
struct Arguments {
    /// A saved name, or a file's path
    name: String,
    /// Default true: open the first page and check its targets, without acting
    dry_run: Option<bool>,
    parameters: Option<Map<String, Value>>,
    /// CSV or JSON file: run once per row
    rows: Option<String>,
    #[schemars(extend("unlisted" = true))]
    resend: Option<String>,
}

pub fn run_workflow() -> Tool {
    let spec = Spec {
        name: "run_workflow".into(),
        pack: Pack::Workflows,
        effect: Effect::Acts,
        gate: Gate::ByTarget,
        needs: needs::PageOrNew,
        dialogs: Dialogs::DoNotMatter,
        // Thousands of rows take hours. Each step has a deadline of its own.
        timeout: Duration::from_secs(24 * 3600),
        description: "Replay a saved workflow. Its steps ask for approval as direct calls do.".into(),
    };
    Tool::new(spec, run)
}

async fn run(call: PageCall, arguments: Arguments) -> Result<Reply> {
    let workflow = library::load(call.settings(), &arguments.name)?;
    let given =
        arguments.parameters.unwrap_or_default().into_iter().map(|(name, value)| (name, parameters::as_text(&value)));
    let dry_run = arguments.dry_run.unwrap_or(true);
    // Parameters may stand for what was once typed into a card field.
    call.withhold_values();
    let options = RunOptions { parameters: given.collect(), base_url: None, dry_run, patience: PATIENCE };
    if let Some(file) = &arguments.rows {
        let file = Roots::new(call.settings()).readable(file)?;
        let asked = RowsOptions { flow: arguments.name, file, report: None, resend: arguments.resend };
        let job = Job::new(call.settings(), call.vault(), workflow, options, asked)?;
        return of_rows(rows::run(&call, job).await?, dry_run);
    }
    if arguments.resend.is_some() {
        return Err(Error::bad_params("`resend` goes with `rows`."));
    }
    let report = replay::run(&call, &workflow, &options, Aids::default()).await?;
    let count = |verdict| report.steps.iter().filter(|step| step.verdict == verdict).count();
    let (passed, total) = (count(Verdict::Passed), report.steps.len());
    if let Some((step, mut error)) =
        report.steps.iter().find(|step| step.verdict == Verdict::Failed).zip(report.failure)
    {
        error.message = format!("Step {} of {total} failed, after {passed} had run: {}", step.number, error.message);
        let cause = error.page_text.take().unwrap_or_default();
        return Err(error.page_text(format!("{}. {}\n{cause}", step.number, step.summary).trim_end()));
    }
    if !dry_run {
        let reading = call.current().read().await.ok();
        let page = reading.map(|page| {
            format!("# {}\nurl {}\n{}", page.snapshot.title, page.snapshot.url, crate::render::messages(&page.snapshot))
        });
        let reads = report
            .steps
            .iter()
            .filter_map(|step| Some(format!("## {}. {}\n{}", step.number, step.summary, step.result.as_ref()?.text)));
        let reply = Reply::new().with("steps", total).with("passed", passed).line(page.unwrap_or_default().trim_end());
        return Ok(reads.fold(reply, Reply::line));
    }
    let word = |verdict| match verdict {
        Verdict::Passed => "opened",
        Verdict::Resolves => "resolves",
        _ => "checked when it is reached",
    };
    let lines: Vec<String> =
        report.steps.iter().map(|step| format!("{}. {}: {}", step.number, step.summary, word(step.verdict))).collect();
    Ok(Reply::new()
        .with("dry_run", true)
        .with("steps", total)
        .line(lines.join("\n"))
        .footer("nothing was done; pass dry_run=false to run it"))
}

/// Unless every row is done it is a refusal, so that it cannot be taken for success.
fn of_rows(report: RowsReport, dry_run: bool) -> Result<Reply> {
    let advice = report.advice(|rows| format!("resend={rows:?}"));
    let (mut lines, path) = (report.lines(), report.path.display());
    if dry_run && report.stopped.is_none() {
        let reply = Reply::new().with("dry_run", true).with("rows", report.rows.len()).with("to_send", report.due());
        return Ok(reply
            .line(lines.join("\n"))
            .footer("every row was checked, and nothing was done; pass dry_run=false to run it"));
    }
    let Some(mut error) = report.failure() else {
        let reply = Reply::new().with("rows", report.rows.len()).with("done", report.count(Status::Done));
        let reply = reply.with("done_earlier", Some(report.done_earlier()).filter(|count| *count > 0));
        let reads = report.rows.iter().filter(|row| !row.entry.note.is_empty());
        lines.extend(reads.map(|row| format!("## row {}\n{}", row.number, row.entry.note)));
        return Ok(reply.with("report", path.to_string()).line(lines.join("\n")).footer(advice));
    };
    if !dry_run {
        // After a no, the agent is not to try again by itself.
        let advice = if error.is(Reason::Declined) { "" } else { &advice };
        error.message =
            format!("{} {}. The report is {path}. {advice}", error.message, report.tally()).trim_end().to_owned();
    }
    if error.is(Reason::Unanswered) {
        error.message = error.message.replace("resume asks again", "the same call asks again");
        error.hint = r#"run_workflow(name="…", rows="…", dry_run=false)"#.into();
    }
    lines.extend(error.page_text.take().map(String::from));
    Err(error.page_text(lines.join("\n")))
}
