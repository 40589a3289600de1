//! `handle_dialog`.

use std::time::Instant;

use crate::browser::{Dialog, DialogKind};
use crate::policy::{APPROVAL_LIFE, Activity, Request};
use crate::session::{Armed, Tab};
use crate::tools::prelude::*;

#[derive(Deserialize, JsonSchema)]
struct Arguments {
    #[schemars(extend("unlisted" = ["disarm"]))]
    action: Option<Response>,
    prompt_text: Option<String>,
    #[schemars(extend("unlisted" = true))]
    dialog_type: Option<Kind>,
}

#[derive(Deserialize, JsonSchema, Clone, Copy, PartialEq)]
#[serde(rename_all = "snake_case")]
enum Response {
    Status,
    Accept,
    Dismiss,
    ArmAccept,
    ArmDismiss,
    Disarm,
}

#[derive(Deserialize, JsonSchema, Clone, Copy)]
#[serde(rename_all = "lowercase")]
enum Kind {
    Any,
    Alert,
    Confirm,
    Prompt,
    BeforeUnload,
}

impl Kind {
    /// "Leave site?" is answered only by name, since a yes loses what was entered.
    fn covers(self) -> &'static [DialogKind] {
        match self {
            Self::Any => &[DialogKind::Confirm, DialogKind::Prompt],
            Self::Alert => &[DialogKind::Alert],
            Self::Confirm => &[DialogKind::Confirm],
            Self::Prompt => &[DialogKind::Prompt],
            Self::BeforeUnload => &[DialogKind::BeforeUnload],
        }
    }
}

pub fn handle_dialog() -> Tool {
    let spec = Spec {
        name: "handle_dialog".into(),
        pack: Pack::Lite,
        effect: Effect::Mixed { steers: &["dismiss", "arm_dismiss"], acts: &["accept", "arm_accept"] },
        gate: Gate::ByTarget,
        needs: needs::Page,
        dialogs: Dialogs::DoNotMatter,
        timeout: Duration::from_secs(55),
        description: "Answer a confirm or prompt dialog; arm_ answers the next one. Alerts close by themselves.".into(),
    };
    Tool::new(spec, run)
}

async fn run(call: PageCall, Arguments { action, prompt_text, dialog_type }: Arguments) -> Result<Reply> {
    let tab = call.tab();
    let response = action.unwrap_or(Response::Status);
    let last = tab.last_dialog.lock().clone();
    match (response, tab.open_dialog()) {
        (Response::Disarm, _) => Ok(Reply::new().with("disarmed", tab.armed.lock().take().is_some())),
        (Response::ArmAccept | Response::ArmDismiss, _) => {
            let accept = if response == Response::ArmAccept {
                Some(call.actor().permit_to_accept(None, prompt_text.as_deref()).await?)
            } else {
                None
            };
            *tab.armed_for.lock() = dialog_type.map(Kind::covers);
            *tab.armed.lock() =
                Some(Armed { accept, prompt_text, origin: tab.url().origin(), until: Instant::now() + APPROVAL_LIFE });
            Ok(Reply::new().with("armed", if response == Response::ArmAccept { "accept" } else { "dismiss" }))
        }
        (Response::Status, Some(dialog)) => Ok(Reply::new().with("dialog", dialog.kind).line(Tab::describe(&dialog))),
        (_, Some(dialog)) => answer(&call, dialog, response == Response::Accept, prompt_text).await,
        (_, None)
            if response == Response::Status || last.as_ref().is_some_and(|last| last.kind == DialogKind::Alert) =>
        {
            Ok(Reply::new()
                .with("dialog", "none")
                .line(last.map(|last| format!("last: {}", Tab::describe(&last))).unwrap_or_default()))
        }
        (_, None) => Err(Error::new(Code::NotFound, "No dialog is open.")),
    }
}

async fn answer(call: &PageCall, dialog: Dialog, accept: bool, prompt_text: Option<String>) -> Result<Reply> {
    let tab = call.tab();
    let permit = match accept {
        true => call.actor().permit_to_accept(Some(&dialog), prompt_text.as_deref()).await?,
        false => call.authorise(Intent::new(Request::new(Activity::Read, &tab.url()), "dismiss a dialog")).await?,
    };
    if tab.open_dialog().is_none_or(|open| open.message != dialog.message) {
        return Err(Error::new(Code::TargetChanged, "The dialog changed while the person was asked."));
    }
    call.actor().resume_action(false);
    // What the page sends once it has its answer is this call's doing.
    let mut action = match call.settings().allow_acting {
        true => Observation::resume(call.actor(), tab.latest_reading()).await?,
        false => Observation::passive(call.actor(), tab.latest_reading()),
    };
    tab.dialog.send_replace(None);
    let text = prompt_text.unwrap_or_else(|| dialog.default_value.clone());
    action
        .run(async { if accept { dialog.accept(&permit, Some(&text)).await } else { dialog.dismiss().await } })
        .await?;
    Ok(Reply::from(action.finish().await?).with(if accept { "accepted" } else { "dismissed" }, dialog.kind))
}
