//! `run_workflow`.

use serde_json::{Map, Value};

use crate::tools::prelude::*;
use crate::workflow::file::parameters;
use crate::workflow::library;
use crate::workflow::replay::{self, Aids, RunOptions, Verdict};

const PATIENCE: Duration = Duration::from_secs(5);

#[derive(Deserialize, JsonSchema)]
struct Arguments {
    /// A saved name, or a file's path
    name: String,
    /// Default true: open the first page and check its targets, without acting
    dry_run: Option<bool>,
    parameters: Option<Map<String, Value>>,
}

pub fn run_workflow() -> Tool {
    let spec = Spec {
        name: "run_workflow".into(),
        pack: Pack::Workflows,
        effect: Effect::Acts,
        gate: Gate::ByTarget,
        needs: needs::PageOrNew,
        dialogs: Dialogs::DoNotMatter,
        timeout: Duration::from_secs(1800),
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
    let report = replay::run(
        &call,
        &workflow,
        &RunOptions { parameters: given.collect(), base_url: None, dry_run, patience: PATIENCE },
        Aids::default(),
    )
    .await?;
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
