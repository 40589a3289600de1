//! Reads a workflow file, and puts the steps of each flow that it uses in the place of that `use`.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::{MAX_STEPS, Step, Workflow};
use crate::error::{Code, Error, Reason, Result};
use crate::store::read_limited;

const MAX_FILE_BYTES: u64 = 8 << 20;

/// Refuses a file that may not be read.
type Admit<'a> = &'a dyn Fn(&Path) -> Result<()>;

impl Workflow {
    pub fn read(path: &Path) -> Result<Self> {
        Self::read_using(path, &|_| Ok(()))
    }

    pub fn read_using(path: &Path, admit: Admit) -> Result<Self> {
        read(path, admit, &[])
    }
}

/// `users` are the files whose `use` led here.
fn read(path: &Path, admit: Admit, users: &[PathBuf]) -> Result<Workflow> {
    let mut workflow = Workflow::parse(&read_limited(path, MAX_FILE_BYTES)?, &path.display().to_string())?;
    if workflow.name.is_empty() {
        workflow.name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    }
    let users = [users, &[path.canonicalize().unwrap_or_else(|_| path.to_owned())]].concat();
    for step in std::mem::take(&mut workflow.steps) {
        let Some(name) = &step.uses else {
            workflow.steps.push(step);
            continue;
        };
        let placed = |error: Error| Error {
            message: format!("{}: step {} uses `{name}`. {}", path.display(), step.source.index + 1, error.message),
            ..error
        };
        let mut used = path.with_file_name(name.trim().replace('\\', "/"));
        if used.extension().is_none() {
            used.set_extension("json");
        }
        admit(&used).map_err(placed)?;
        if used.canonicalize().is_ok_and(|real| users.contains(&real)) {
            return Err(placed(invalid("That flow is this one, or uses this one.".into())));
        }
        read(&used, admit, &users).and_then(|used| take_in(&mut workflow, used, &step)).map_err(placed)?;
    }
    Ok(workflow)
}

/// Parameters that the step gives no value become the user's own.
fn take_in(user: &mut Workflow, used: Workflow, step: &Step) -> Result<()> {
    let given = step.arguments.get("parameters").and_then(Value::as_object).cloned().unwrap_or_default();
    if let Some(unknown) = given.keys().find(|name| !used.parameters.contains_key(*name)) {
        return Err(invalid(format!("That flow has no parameter `{unknown}`.")));
    }
    if user.steps.len() + used.steps.len() > MAX_STEPS {
        return Err(invalid(format!("With it there are more than {MAX_STEPS} steps.")));
    }
    for (name, default) in used.parameters.into_iter().filter(|(name, _)| !given.contains_key(name)) {
        user.parameters.entry(name).or_insert(default);
    }
    user.base_url = user.base_url.take().or(used.base_url);
    user.ignore_errors.extend(used.ignore_errors);
    for mut inner in used.steps {
        inner.source.scopes.insert(0, given.clone());
        if used.no_console_errors.or(used.no_uncaught_errors).or(used.no_failed_requests).is_some() {
            let expect = inner.expect.get_or_insert_default();
            expect.no_uncaught_errors =
                expect.no_uncaught_errors.or(expect.no_console_errors).or(used.no_uncaught_errors);
            expect.no_console_errors = expect.no_console_errors.or(used.no_console_errors);
            expect.no_failed_requests = expect.no_failed_requests.or(used.no_failed_requests);
        }
        user.steps.push(inner);
    }
    Ok(())
}

fn invalid(message: String) -> Error {
    Error::new(Code::ValidationFailed, message).because(Reason::WorkflowFile).hint("list_workflows()")
}
