//! `porthole replay`: runs workflow files without an MCP client, live or from their recordings.

mod arguments;
mod one_flow;
mod rows;
mod terminal;

use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use futures::StreamExt;

pub(super) use self::arguments::Arguments;
use self::one_flow::{Job, absolute};
use crate::error::Result;
use crate::session::Host;
use crate::store::write_private;
use crate::workflow::file::Workflow;
use crate::workflow::repair::{Edit, Repair};
use crate::workflow::reports::{self, Failure, Outcome, html};

pub(super) async fn run(host: Arc<Host>, arguments: Arguments) -> Result<ExitCode> {
    if let Some(file) = &arguments.rows {
        return match rows::run(&host, &arguments, file).await {
            Ok((is_well, outcomes)) => {
                write_reports(&arguments, &outcomes).map(|()| ExitCode::from(u8::from(!is_well)))
            }
            Err(error) => {
                super::print(&format!(
                    "FAIL {}",
                    Failure::new(None, &error, &host.vault).cause().replace('\n', "\n  ")
                ));
                Ok(ExitCode::from(super::USAGE_FAILURE))
            }
        };
    }
    let read: Vec<(&PathBuf, Result<Workflow>)> =
        arguments.workflows().map(|file| (file, Workflow::read(file))).collect();
    if read.is_empty() {
        eprintln!("porthole: those files are all recordings. Name the workflows that they are beside.");
        return Ok(ExitCode::from(super::USAGE_FAILURE));
    }
    let is_declared = |name: &String| {
        read.iter().any(|(_, workflow)| workflow.as_ref().is_ok_and(|workflow| workflow.parameters.contains_key(name)))
    };
    // With several files, a parameter goes to those that declare it; one that none declares is a mistake.
    let strays: Vec<&String> =
        arguments.parameters.iter().map(|(name, _)| name).filter(|name| !is_declared(name)).collect();
    let running = read.iter().enumerate().map(|(at, (file, workflow))| {
        let stem = file.file_stem().unwrap_or_default();
        let namesakes = read[..at].iter().filter(|(other, _)| other.file_stem() == Some(stem)).count();
        let name =
            if namesakes == 0 { stem.display().to_string() } else { format!("{}-{}", stem.display(), namesakes + 1) };
        let job = Job { host: &host, arguments: &arguments, strays: &strays, file, name };
        async move {
            let outcome = job.run(workflow).await;
            super::print(&outcome.for_terminal());
            (at, outcome)
        }
    });
    let at_once = usize::from(arguments.jobs).min(host.settings.limits.max_sessions);
    let mut outcomes: Vec<(usize, Outcome)> = futures::stream::iter(running).buffer_unordered(at_once).collect().await;
    outcomes.sort_by_key(|(at, _)| *at);
    let outcomes: Vec<Outcome> = outcomes.into_iter().map(|(_, outcome)| outcome).collect();

    let passed = outcomes.iter().filter(|outcome| outcome.passed).count();
    super::print(&format!("{passed} passed, {} failed", outcomes.len() - passed));
    write_reports(&arguments, &outcomes)?;
    show_repairs(&host, &outcomes, arguments.write)?;
    let could_not_start =
        outcomes.iter().any(|outcome| outcome.failure.as_ref().is_some_and(|failure| failure.step.is_none()));
    Ok(ExitCode::from(if could_not_start { super::USAGE_FAILURE } else { u8::from(passed < outcomes.len()) }))
}

fn write_reports(arguments: &Arguments, outcomes: &[Outcome]) -> Result<()> {
    type Report = fn(&[Outcome]) -> String;
    let reports: [(_, Report); 3] =
        [(&arguments.junit, reports::junit), (&arguments.json, reports::json), (&arguments.html, html::page)];
    for (path, report) in reports {
        path.iter().try_for_each(|path| write_private(&absolute(path), report(outcomes).as_bytes()))?;
    }
    Ok(())
}

/// Only repairs that took their flow to its end are written.
fn show_repairs(host: &Host, outcomes: &[Outcome], writes: bool) -> Result<()> {
    for is_proven in [false, true] {
        let of_kind = outcomes.iter().filter(|outcome| outcome.failure.is_none() == is_proven);
        let repairs: Vec<Repair> = of_kind.flat_map(|outcome| outcome.repairs.clone()).collect();
        for edit in Edit::all(&repairs, &host.vault)? {
            super::print(edit.diff().replace(|c: char| c.is_control() && !"\r\n\t".contains(c), " ").trim_end());
            let file = edit.file.display();
            super::print(&match (is_proven, writes) {
                (false, _) => format!("{file} was not changed: its flow failed even with these anchors."),
                (true, false) => format!("{file} passes with these anchors. --write applies them."),
                (true, true) => edit.write().map(|()| format!("{file} was repaired."))?,
            });
        }
    }
    Ok(())
}
