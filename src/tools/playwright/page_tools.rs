//! Upstream's tools that work on a page: passes the gates that each needs, and runs it.

use url::Url;

use super::forward::Forward;
use super::rules::short_name;
use crate::browser::UpstreamResult;
use crate::config::GateClass;
use crate::policy::Activity;
use crate::session::{Owner, Tab};
use crate::tools::media::images::{masked, refuse_if_images_are_off};
use crate::tools::prelude::*;

pub async fn run(call: PageCall) -> Result<Reply> {
    let name = short_name(call.name());
    let mut forward = Forward::new(call.clone(), &call.session()).await?;
    if call.tab().open_dialog().is_none() {
        super::probing::refuse_probes(&call, name).await?;
    }
    let result = match name {
        "navigate" => forward.navigate(forward.destination()?).await?,
        "navigate_back" => forward.navigate(None).await?,
        "handle_dialog" => forward.answer_dialog().await?,
        _ if call.tab().open_dialog().is_some() => forward.meet_dialog().await?,
        "take_screenshot" | "pdf_save" => forward.capture().await?,
        "start_video" | "start_tracing" => refuse_if_images_are_off(&call).map(|()| forward.send())?.await?,
        _ if call.effect() == Effect::Acts => forward.act(name).await?,
        _ => forward.send().await?,
    };
    forward.reply(result).await
}

impl Forward {
    /// Upstream refuses most calls while a dialog is open, in its own words. The rest must not act unjudged.
    async fn meet_dialog(&mut self) -> Result<UpstreamResult> {
        let needs_no_page = ["cookie", "route", "storage_state", "network_state", "resume"];
        if let Some(dialog) = self.call.tab().open_dialog()
            && needs_no_page.iter().any(|word| self.message.name.contains(word))
        {
            return Err(Tab::blocked_by(&dialog).hint("browser_handle_dialog(accept=false)"));
        }
        self.message.blocked = true;
        self.send().await
    }

    async fn answer_dialog(&mut self) -> Result<UpstreamResult> {
        let (call, tab) = (self.call.clone(), self.call.tab());
        let Some(dialog) = tab.open_dialog() else {
            self.message.dismissed = true;
            return self.send().await;
        };
        match self.message.arguments["accept"] == true && dialog.kind != crate::browser::DialogKind::Alert {
            true => call.actor().permit_to_accept(Some(&dialog), self.text("promptText")).await?,
            false => self.permit(Activity::Read, &tab.url(), None).await?,
        };
        if tab.open_dialog().is_none_or(|open| open.message != dialog.message) {
            return Err(Error::new(Code::TargetChanged, "The dialog changed while the person was asked."));
        }
        call.actor().resume_action(false);
        let action = Observation::resume(call.actor(), tab.latest_reading()).await?;
        tab.dialog.send_replace(None);
        self.message.blocked = true;
        self.complete(action).await
    }

    async fn capture(&self) -> Result<UpstreamResult> {
        if self.message.name.ends_with("screenshot") {
            refuse_if_images_are_off(&self.call)?;
        }
        let tab = self.call.tab();
        let owner = self.call.session().owner_of(&tab).await;
        if self.text("target").is_some() && !matches!(owner, Owner::Agent | Owner::Lent) {
            return Err(Tab::not_yours(&tab.name, "scrolling an element into view", owner));
        }
        let masked = masked(&self.call).await?;
        let result = self.send().await;
        masked.unmask().await;
        result
    }

    async fn act(&mut self, name: &str) -> Result<UpstreamResult> {
        use GateClass::{EvaluateScript, FileUpload, HostCode, StorageClear, StorageLoad};
        let page = self.call.tab().url();
        // No standing allowance for one origin covers what reaches them all.
        let everywhere = || Url::parse("about:blank").expect("a valid URL");
        let (activity, url, class) = match name {
            "click" | "hover" | "drag" | "drop" | "type" | "press_key" | "select_option" | "fill_form"
            | "mouse_click_xy" | "mouse_down" | "mouse_up" => return self.handle_elements(name).await,
            "evaluate" => (Activity::Other, self.frame_of_target().await?.unwrap_or(page), Some(EvaluateScript)),
            "run_code_unsafe" => (Activity::Other, page, Some(HostCode)),
            "file_upload" => (Activity::Fill, page, self.has_files().then_some(FileUpload)),
            // A body of the agent's can be a script.
            "route" if self.text("body").is_some() => (Activity::Other, everywhere(), Some(EvaluateScript)),
            "route" if self.message.arguments["headers"].is_array() => (Activity::Other, everywhere(), None),
            "set_storage_state" => (Activity::StorageAccess, everywhere(), Some(StorageLoad)),
            "cookie_clear" | "cookie_delete" => (Activity::StorageAccess, everywhere(), Some(StorageClear)),
            "cookie_set" if self.text("domain").is_some_and(|domain| Some(domain) != page.host_str()) => {
                (Activity::StorageAccess, everywhere(), Some(StorageLoad))
            }
            _ if name.ends_with("storage_set") || name == "cookie_set" => {
                (Activity::StorageAccess, page, Some(StorageLoad))
            }
            _ if name.contains("storage_") => (Activity::StorageAccess, page, Some(StorageClear)),
            _ if name.starts_with("mouse_") => (Activity::Click, page, None),
            _ => (Activity::Other, page, None),
        };
        let permit = self.permit(activity, &url, class).await?;
        self.follow_pointer();
        self.send_with(permit).await
    }
}
