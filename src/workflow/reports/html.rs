//! A replay's report as one web page, which loads nothing and runs nothing.

use base64::prelude::{BASE64_STANDARD, Engine as _};
use html_escape::encode_safe as escaped;

use super::{Failure, Outcome};
use crate::workflow::replay::{StepReport, Verdict};

const STYLE: &str = include_str!("report.css");

pub fn page(outcomes: &[Outcome]) -> String {
    let passed = outcomes.iter().filter(|outcome| outcome.passed).count();
    let title = format!("{passed} passed, {} failed", outcomes.len() - passed);
    let (failures, rest): (Vec<_>, Vec<_>) = outcomes.iter().partition(|outcome| !outcome.passed);
    let flows: String = failures.into_iter().chain(rest).map(|outcome| flow(outcome, outcomes.len() == 1)).collect();
    format!(
        r#"<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title} · porthole replay</title>
<style>{STYLE}</style>
<main>
<h1>{title}</h1>
{flows}</main>
</html>
"#
    )
}

fn flow(outcome: &Outcome, is_alone: bool) -> String {
    let (class, word) = match &outcome.failure {
        _ if outcome.passed => ("passed", "passed"),
        Some(_) => ("failed", "failed"),
        None => ("failed", "needs repair"),
    };
    let steps: String = outcome.steps.iter().map(|it| step(it, outcome.failure.as_ref())).collect();
    let unstarted = outcome.failure.iter().filter(|failure| failure.step.is_none()).map(failure).collect::<String>();
    format!(
        "<details class=\"flow\"{}><summary><b class=\"{class}\">{word}</b> <h2>{}</h2> <small>{:.1} s</small></summary>\n\
         {unstarted}<ol>\n{steps}</ol></details>\n",
        if is_alone || !outcome.passed { " open" } else { "" },
        escaped(&outcome.file),
        outcome.milliseconds as f64 / 1000.0,
    )
}

fn step(step: &StepReport, cause: Option<&Failure>) -> String {
    let (class, word) = match step.verdict {
        Verdict::Passed => ("passed", "passed"),
        Verdict::Failed => ("failed", "failed"),
        Verdict::Resolves | Verdict::NotRun => ("skipped", "not run"),
    };
    let read = step.result.as_ref().map(|read| &read.text);
    let shown = Some(read.unwrap_or(&step.delta)).filter(|text| !text.is_empty());
    format!(
        "<li><p><b class=\"{class}\">{word}</b> <span>{}. {}</span> <small>{}</small></p>{}{}</li>\n",
        step.number,
        escaped(&step.summary),
        if class == "skipped" { String::new() } else { format!("{} ms", step.milliseconds) },
        shown.map(|text| format!("<pre tabindex=\"0\">{}</pre>", escaped(text))).unwrap_or_default(),
        cause.filter(|_| step.verdict == Verdict::Failed).map(failure).unwrap_or_default(),
    )
}

fn failure(failure: &Failure) -> String {
    let picture = failure.picture.as_ref().map(|picture| {
        let data = BASE64_STANDARD.encode(&picture.bytes);
        format!(r#"<img alt="The page when the step failed" src="data:{};base64,{data}">"#, picture.mime_type)
    });
    format!(r#"<pre class="cause">{}</pre>{}"#, escaped(&failure.explanation()), picture.unwrap_or_default())
}
