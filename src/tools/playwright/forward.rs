//! One forwarded call: what upstream is given, and running it while the page's writes are held.

use std::borrow::Borrow;
use std::sync::Arc;

use url::Url;

use super::rules::short_name;
use crate::browser::{Forwarded, UpstreamResult};
use crate::config::GateClass;
use crate::pipeline::foreign_error;
use crate::policy::{Activity, Permit, Request, Spend, parse_url};
use crate::session::{Session, Upstream};
use crate::tools::prelude::*;

/// `C` is a plain [`Call`] for the tools that may have no page.
pub struct Forward<C = PageCall> {
    pub call: C,
    pub upstream: Arc<Upstream>,
    /// What upstream is given: the agent's arguments, with paths resolved.
    pub message: Forwarded,
}

impl<C: Borrow<Call>> Forward<C> {
    pub async fn new(given: C, session: &Arc<Session>) -> Result<Self> {
        let call: &Call = given.borrow();
        let upstream = call.starting(session.upstream()).await?;
        let mut arguments = call.arguments.clone();
        // Upstream reads a working folder and an output format from it.
        arguments.as_object_mut().map(|fields| fields.shift_remove("_meta"));
        let mut message = Forwarded { name: call.name().to_owned(), arguments, ..Forwarded::default() };
        if let Some(refusal) = upstream.client.check(&message).await? {
            return Err(foreign_error(refusal));
        }
        // Without browser_handle_dialog the pipeline has dismissed it.
        message.dismissed = !call.settings().allow_acting;
        let mut forward = Self { call: given, upstream, message };
        forward.confine_paths().map(|()| forward)
    }

    pub fn any_call(&self) -> &Call {
        self.call.borrow()
    }

    pub fn text(&self, argument: &str) -> Option<&str> {
        self.message.arguments[argument].as_str()
    }

    pub fn destination(&self) -> Result<Option<Url>> {
        self.text("url").map(parse_url).transpose()
    }

    pub fn has_files(&self) -> bool {
        self.message.arguments["paths"].as_array().is_some_and(|paths| !paths.is_empty())
    }
}

impl Forward {
    pub async fn send(&self) -> Result<UpstreamResult> {
        // These may set routes of their own.
        if matches!(short_name(self.call.name()), "route" | "run_code_unsafe") {
            self.call.session().route_everything().await?;
        }
        self.upstream.client.call(Some(&self.call.tab().page), &self.message).await
    }

    /// Sends the call while the action watches. Upstream answers by itself when a dialog opens.
    pub async fn send_under(&self, action: &mut Observation) -> Result<UpstreamResult> {
        let mut sending = std::pin::pin!(self.send());
        match action.run(&mut sending).await? {
            Some(result) => Ok(result),
            None => sending.await,
        }
    }

    /// Decides what the page still sends, and fails if a request or a navigation was refused.
    pub async fn conclude(&self, action: &mut Observation) -> Result<()> {
        action.settle().await?;
        action.check()?;
        if action.has_navigated() {
            // The navigation has happened; running out shows at the next one.
            drop(self.call.spend(Spend::Navigation(Some(&self.call.tab().url()))));
        }
        action.load_failure().filter(|error| error.code == Code::NavigationBlocked).map_or(Ok(()), Err)
    }

    /// For work that may leave the page as it was, and so is not checked for loops.
    pub async fn send_with(&self, _: Arc<Permit>) -> Result<UpstreamResult> {
        self.call.spend(Spend::Action)?;
        let action = Observation::resume(self.call.actor(), Some(self.call.read().await?)).await?;
        self.complete(action).await
    }

    pub async fn complete(&self, mut action: Observation) -> Result<UpstreamResult> {
        let result = self.send_under(&mut action).await?;
        self.conclude(&mut action).await.map(|()| result)
    }

    pub async fn permit(&self, activity: Activity, url: &Url, class: Option<GateClass>) -> Result<Arc<Permit>> {
        let name = short_name(self.call.name());
        let gives_text =
            name.ends_with("_set") || ["evaluate", "route", "file_upload", "type", "fill_form"].contains(&name);
        let key = self.text("key").filter(|_| name == "press_key").and_then(crate::interaction::keys::text_of);
        let text = gives_text.then(|| self.call.arguments.to_string()).or(key);
        let mut intent = self.call.intent(Request::new(activity, url).with(class).carrying(text));
        if let Some(code) = self.text("code").filter(|_| self.call.arguments["filename"].is_string()) {
            intent = intent.values(code);
        }
        self.call.authorise(intent).await
    }

    pub async fn navigate(&mut self, destination: Option<Url>) -> Result<UpstreamResult> {
        self.call.actor().finish_saving().await?;
        self.call.actor().admit_navigation(destination.as_ref(), true).await?;
        self.call = self.call.replace_page_if_hung().await?;
        // Upstream must go where we checked, also where it would complete the text otherwise.
        if let Some(url) =
            destination.filter(|url| self.text("url").and_then(|it| it.parse().ok()).as_ref() != Some(url))
        {
            self.message.arguments["url"] = url.as_str().into();
        }
        self.message.dismissed = self.call.tab().open_dialog().is_none();
        let _leaving = self.call.tab().begin_leaving();
        let mut action = Observation::passive(self.call.actor(), None);
        let result = self.send_under(&mut action).await?;
        action.check()?;
        match result.is_error {
            true => action.cause_of_failure().await?.map_or(Ok(result), Err),
            false => Ok(result),
        }
    }
}
