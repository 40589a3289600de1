//! One forwarded call: passes the gates that its tool needs, runs upstream's handler under the net, and masks the result.

use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use serde_json::Value;
use url::Url;

use super::{PREFIX, tabs};
use crate::browser::{Block, Forwarded, UpstreamResult};
use crate::config::{GateClass, Images};
use crate::policy::{Activity, Permit, Request, Spend, parse_url};
use crate::session::{Owner, Tab, Upstream};
use crate::tools::capture::{refuse_if_images_are_off, veil, within_limits};
use crate::tools::frame::prelude::*;
use crate::tools::frame::{Image, foreign_error};
use crate::tools::lite::{admit, cause_of_failure, permit_to_accept};

pub struct Forward {
    pub call: Call,
    pub upstream: Arc<Upstream>,
    /// What upstream is given: the agent's arguments, with paths resolved.
    pub message: Forwarded,
}

pub async fn run(call: Call) -> Result<Reply> {
    let name = call.name().trim_start_matches(PREFIX);
    let session = match name {
        "tabs" | "close" => tabs::session(&call).await?,
        _ => call.session(),
    };
    let upstream = call.starting(session.upstream()).await?;
    let mut arguments = call.arguments.clone();
    // Upstream reads a working folder and an output format from it.
    arguments.as_object_mut().map(|fields| fields.shift_remove("_meta"));
    let message = Forwarded { name: call.name().to_owned(), arguments, ..Forwarded::default() };
    if let Some(refusal) = upstream.desk.check(&message).await? {
        return Err(foreign_error(refusal));
    }
    let mut forward = Forward { call: call.clone(), upstream, message };
    // Without browser_handle_dialog the pipeline has dismissed it.
    forward.message.dismissed = !call.settings().allow_acting;
    forward.confine_paths()?;
    let result = match name {
        "tabs" => forward.tabs(&session).await?,
        "close" => forward.close().await?,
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
    pub fn text(&self, argument: &str) -> Option<&str> {
        self.message.arguments[argument].as_str()
    }

    pub async fn send(&self) -> Result<UpstreamResult> {
        self.upstream.desk.call(Some(&self.call.tab().page), &self.message).await
    }

    /// Sends the call while the action watches. Upstream answers by itself when a dialog opens.
    pub async fn send_under(&self, action: &mut Action) -> Result<UpstreamResult> {
        let mut sending = std::pin::pin!(self.send());
        match action.run(&mut sending).await? {
            Some(result) => Ok(result),
            None => sending.await,
        }
    }

    /// Decides what the page still sends, and fails if a request or a navigation was refused.
    pub async fn conclude(&self, action: &mut Action) -> Result<()> {
        action.settle().await?;
        action.check()?;
        if action.has_navigated() {
            // The navigation has happened; running out shows at the next one.
            drop(self.call.spend(Spend::Navigation(Some(&self.call.tab().url()))));
        }
        action.load_failure().filter(|error| error.code == Code::NavigationBlocked).map_or(Ok(()), Err)
    }

    /// For work that may leave the page as it was, and so is not checked for loops.
    pub async fn send_with(&self, permit: Arc<Permit>) -> Result<UpstreamResult> {
        self.call.spend(Spend::Action)?;
        let action = Action::resume(&self.call, Some(self.call.read().await?), permit).await?;
        self.complete(action).await
    }

    async fn complete(&self, mut action: Action) -> Result<UpstreamResult> {
        let result = self.send_under(&mut action).await?;
        self.conclude(&mut action).await.map(|()| result)
    }

    pub async fn permit(&self, activity: Activity, url: &Url, class: Option<GateClass>) -> Result<Arc<Permit>> {
        let mut intent = Intent::of_call(&self.call, Request::new(activity, url).with(class));
        if let Some(code) = self.text("code").filter(|_| self.call.arguments["filename"].is_string()) {
            intent = intent.values(code);
        }
        self.call.authorise(intent).await
    }

    pub fn destination(&self) -> Result<Option<Url>> {
        self.text("url").map(parse_url).transpose()
    }

    pub async fn navigate(&mut self, destination: Option<Url>) -> Result<UpstreamResult> {
        admit(&self.call, destination.as_ref(), true).await?;
        self.call.replace_page_if_hung().await?;
        // Upstream must go where we checked, also where it would complete the text otherwise.
        if let Some(url) =
            destination.filter(|url| self.text("url").and_then(|it| it.parse().ok()).as_ref() != Some(url))
        {
            self.message.arguments["url"] = url.as_str().into();
        }
        self.message.dismissed = self.call.tab().open_dialog().is_none();
        let mut action = Action::observe(&self.call, None);
        let result = self.send_under(&mut action).await?;
        match result.is_error {
            true => cause_of_failure(&mut action).await?.map_or(Ok(result), Err),
            false => Ok(result),
        }
    }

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
        let permit = match self.message.arguments["accept"] == true && dialog.kind != crate::browser::DialogKind::Alert
        {
            true => permit_to_accept(&call, Some(&dialog), self.text("promptText")).await?,
            false => self.permit(Activity::Read, &tab.url(), None).await?,
        };
        if tab.open_dialog().is_none_or(|open| open.message != dialog.message) {
            return Err(Error::new(Code::TargetChanged, "The dialog changed while the person was asked."));
        }
        let action = Action::resume(&call, tab.latest_reading(), permit).await?;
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
        let veil = veil(&self.call).await?;
        let result = self.send().await;
        veil.lift().await;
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

    pub fn has_files(&self) -> bool {
        self.message.arguments["paths"].as_array().is_some_and(|paths| !paths.is_empty())
    }

    async fn reply(&self, result: UpstreamResult) -> Result<Reply> {
        let call = &self.call;
        let mut fields = Vec::new();
        if let Some((session, tab)) = result.page.as_ref().and_then(|page| self.tab_of(page)) {
            call.client().make_current(&session);
            session.make_current(&tab);
            // Reading the page vaults what its secret fields hold; upstream's snapshots show them.
            let reading = session.read(&tab).await.ok().or_else(|| tab.latest_reading());
            fields = reading.map(|reading| reading.snapshot.secrets.clone()).unwrap_or_default();
            session.gather_secrets().await;
        }
        let (mut texts, mut reply) = (Vec::new(), Reply::verbatim());
        for block in result.content {
            match block {
                Block::Text { text } => texts.push(text),
                Block::Image { data, mime_type } if call.settings().images == Images::Inline => {
                    reply.images.extend(BASE64_STANDARD.decode(data).ok().and_then(|bytes| image(bytes, &mime_type)));
                }
                Block::Image { .. } => {}
            }
        }
        let text = self.publish(texts.join("\n"), &fields).await?;
        let text = self.mask(&text, &fields);
        if result.is_error { Err(foreign_error(text)) } else { Ok(reply.line(text)) }
    }

    /// The vault leaves out values as short as a card's code, so those are masked where a snapshot gives a value.
    pub fn mask(&self, text: &str, fields: &[String]) -> String {
        let vault = self.call.vault();
        vault.offer_urls(text);
        let is_traffic = self.message.name.contains("network_request");
        let line = |line: &str| {
            let endings =
                fields.iter().flat_map(|value| [format!(": {value}"), format!(": {}", Value::from(&**value))]);
            let is_field = ["textbox", "spinbutton", "- text:"].iter().any(|role| line.contains(role));
            match (endings.filter(|_| is_field).find_map(|ending| line.strip_suffix(&ending)), line.split_once(": ")) {
                (Some(start), _) => format!("{start}: {}", crate::policy::MASK),
                (_, Some((name, value))) if is_traffic && !name.trim().contains([' ', '"']) => {
                    format!("{name}: {}", vault.redact_header(name.trim(), value))
                }
                _ if is_traffic => vault.redact_traffic(line),
                _ => line.to_owned(),
            }
        };
        vault.redact(&text.split('\n').map(line).collect::<Vec<_>>().join("\n")).into_owned()
    }
}

/// `None` for an image that is too large for a client and cannot be scaled; its file is still there.
fn image(bytes: Vec<u8>, mime_type: &str) -> Option<Image> {
    let mime_type = ["image/png", "image/jpeg", "image/webp"].into_iter().find(|known| *known == mime_type)?;
    within_limits(Image { mime_type, bytes })
}
