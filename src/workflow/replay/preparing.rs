//! Makes a workflow's steps ready to run, and refuses what could not run, before anything does.

use serde_json::{Value, json};
use url::Url;

use super::report::RunOptions;
use crate::error::{Code, Error, Result};
use crate::model::Location;
use crate::model::form_fields::spelled_out;
use crate::pipeline::Call;
use crate::workflow::file::parameters::{self, Values};
use crate::workflow::file::{Step, Workflow};
use crate::workflow::steps::StepRunner;

/// The steps with their parameters and addresses filled in, each checked as its tool would check it.
pub fn prepare(call: &Call, runner: &StepRunner, workflow: &Workflow, options: &RunOptions) -> Result<Vec<Step>> {
    let values = parameters::resolve(&workflow.parameters, &options.parameters)?;
    let base = options.base_url.as_ref().or(workflow.base_url.as_ref());
    let ready = |step: &Step| {
        let mut step = filled_in(step, &values)?;
        place_address(&mut step, workflow, base)?;
        if step.is("wait_for") && step.arguments.get("condition").is_none_or(|condition| condition != "time") {
            step.arguments.entry("timeout_ms").or_insert((options.patience.as_millis() as u64).into());
        }
        step.call().map_or(Ok(()), |step| runner.check(&step))?;
        check_locations(&step)?;
        check_secrets(call, &step).map(|()| step)
    };
    let numbered = |(number, step)| {
        ready(step)
            .map_err(|error| Error { message: format!("Step {number}: {} Nothing was run.", error.message), ..error })
    };
    (1..).zip(&workflow.steps).map(numbered).collect()
}

pub fn filled_in(step: &Step, values: &Values) -> Result<Step> {
    if step.uses.is_some() {
        return Err(Error::bad_params("It uses another flow, which only a workflow that is read from a file can."));
    }
    let mut json = json!(step);
    parameters::scoped(values, &step.source.scopes)
        .and_then(|values| parameters::fill_in(&mut json, &values))
        .map_err(|name| Error::bad_params(format!("It uses `{name}`, which `parameters` does not declare.")))?;
    let mut step =
        Step { source: step.source.clone(), ..serde_json::from_value(json).expect("only strings were changed") };
    if step.is("fill_form")
        && let Some(Value::Array(fields)) = step.arguments.get_mut("fields")
        && let Some(objects) = fields.iter().map(|field| field.as_object().cloned()).collect()
    {
        *fields = spelled_out(objects).into_iter().map(Value::from).collect();
    }
    Ok(step)
}

/// The path of an address that is relative, or on the flow's own site.
pub fn own_path<'a>(url: &'a str, workflow: &Workflow) -> Option<&'a str> {
    let home = workflow.base_url.as_ref().and_then(|own| url.strip_prefix(own.as_str().trim_end_matches('/')));
    home.or(Some(url)).filter(|path| path.starts_with('/'))
}

fn place_address(step: &mut Step, workflow: &Workflow, base: Option<&Url>) -> Result<()> {
    if let Some(Value::String(url)) = step.arguments.get_mut("url")
        && let Some(path) = own_path(url, workflow)
    {
        let base = base.ok_or_else(|| Error::bad_params("Its address is relative, and there is no `base_url`."))?;
        *url = format!("{}{path}", base.as_str().trim_end_matches('/'));
    }
    Ok(())
}

pub fn check_locations(step: &Step) -> Result<()> {
    let expected = step.expect.iter().flat_map(|it| [&it.visible, &it.hidden, &it.location]).flatten().cloned();
    for target in step.targets().into_iter().chain(expected) {
        let location = Location::parse(&target).map_err(Error::bad_params)?;
        if location.handle.is_some() {
            return Err(Error::bad_params(
                "It holds a ref, which means nothing in a later run; use an anchor or a description.",
            ));
        }
        location
            .anchor
            .map(serde_json::from_value::<crate::refs::Anchor>)
            .transpose()
            .map_err(|error| Error::bad_params(format!("`anchor`: {error}.")))?;
    }
    Ok(())
}

fn check_secrets(call: &Call, step: &Step) -> Result<()> {
    let settings = call.settings();
    let is_set = |name: &&str| {
        settings.credential_injection
            && settings.secrets.iter().any(|secret| secret.name.eq_ignore_ascii_case(&name.replace('-', "_")))
    };
    let Some(name) = step.secret_refs().into_iter().find(|name| !is_set(name)) else { return Ok(()) };
    let message = format!(
        "It needs --credential-injection, with PORTHOLE_SECRET_{0} and PORTHOLE_SECRET_{0}_ORIGIN set.",
        name.to_uppercase()
    );
    Err(Error::new(Code::CredentialRefused, message).hint("get_server_info()"))
}
