//! `evaluate_script`.

use serde_json::Value;

use crate::config::GateClass;
use crate::policy::{Activity, Spend};
use crate::tools::paging::listing::json_reply;
use crate::tools::prelude::*;

const SCRIPT_TIMEOUT: Duration = Duration::from_secs(30);

#[derive(Deserialize, JsonSchema)]
struct Arguments {
    /// An expression, a function, or a body with return
    script: String,
    /// JSON, given to it as arg
    arg: Option<Value>,
}

pub fn evaluate_script() -> Tool {
    let spec = Spec {
        name: "evaluate_script".into(),
        pack: Pack::Diagnostics,
        effect: Effect::Acts,
        gate: Gate::Upfront(Activity::Other, Some(GateClass::EvaluateScript)),
        needs: needs::Page,
        dialogs: Dialogs::Block,
        timeout: Duration::from_secs(55),
        description: "Run JavaScript in the page and return its result as JSON. A person is asked first.".into(),
    };
    Tool::new(spec, run)
}

async fn run(call: PageCall, arguments: Arguments) -> Result<Reply> {
    let (session, tab, permit) = (call.session(), call.tab(), call.permit().await?);
    let arg = arguments.arg.unwrap_or_default();
    let arg = arg.as_str().and_then(|text| serde_json::from_str(text).ok()).unwrap_or(arg);
    // A script that only reads leaves the page as it was, so it is not checked for loops.
    call.spend(Spend::Action)?;
    let mut action = Observation::resume(call.actor(), Some(call.read().await?)).await?;
    let evaluated = match action.run(tab.page.evaluate(&permit, &arguments.script, &arg, SCRIPT_TIMEOUT)).await {
        Err(error) if error.is(Reason::Navigated) => None,
        outcome => outcome?,
    };
    let effects = action.finish().await?;
    let Some(mut evaluated) = evaluated else {
        return Ok(Reply::from(effects).with("result", "none: the script was interrupted"));
    };
    session.gather_secrets().await;
    if let Some(thrown) = evaluated.thrown {
        let error = Error::new(Code::ValidationFailed, "The script threw an error, or does not parse.");
        return Err(error.because(Reason::ScriptError).hint("get_page_errors()").page_text(thrown));
    }
    let secrets = tab.latest_reading().map(|reading| reading.snapshot.secrets.clone()).unwrap_or_default();
    mask_exactly(&mut evaluated.value, &secrets);
    Ok(json_reply(&call, evaluated.value)?.with("type", evaluated.kind).with("cut", evaluated.cut).followed_by(effects))
}

/// The vault leaves out values as short as a card's code, which would match ordinary text; a whole result is no accident.
fn mask_exactly(value: &mut Value, secrets: &[String]) {
    match value {
        Value::String(text) if secrets.contains(text) => *text = crate::policy::MASK.into(),
        Value::Array(items) => items.iter_mut().for_each(|item| mask_exactly(item, secrets)),
        Value::Object(fields) => fields.values_mut().for_each(|field| mask_exactly(field, secrets)),
        _ => {}
    }
}
