//! Runs a batch's steps in order, up to the first that fails.

mod report;

use self::report::Report;
use super::steps::{StepRunner, ToolCall};
use crate::error::Result;
use crate::interaction::Showing;
use crate::pipeline::{PageCall, Reply};

pub async fn run(call: &PageCall, mut runner: StepRunner<'_>, steps: Vec<ToolCall>) -> Result<Reply> {
    let total = steps.len();
    call.keep_steps_brief();
    let mut report = Report::new(total);
    for (index, step) in steps.into_iter().enumerate() {
        call.progress(format!("Step {} of {total}", index + 1), index as f64, Some(total as f64));
        let (tool, arguments) = (step.tool.clone(), &step.arguments);
        let reads_page =
            tool == "get_page_view" && !arguments.contains_key("location") && !arguments.contains_key("view");
        let (tab, before) = (call.current().tab(), call.current().tab().latest_reading());
        match runner.run(step).await {
            Ok(outcome) => report = report.step(call, &format!("step {} {tool}", index + 1), outcome, reads_page),
            Err(mut error) => {
                let rest = if index + 1 < total { " Later steps were not run." } else { "" };
                error.message = format!(
                    "Step {} of {total} ({tool}) failed after {index} had run: {}{rest}",
                    index + 1,
                    error.message
                );
                report.note_failure(tab, before);
                let earlier = call.vault().reveal(&report.end(call, Showing::Changes).await.body);
                let cause = error.page_text.take().unwrap_or_default();
                return Err(error.page_text(format!("{cause}\n{earlier}").trim()));
            }
        }
    }
    Ok(report.end(call, call.showing()).await)
}
