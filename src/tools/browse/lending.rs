//! `manage_tabs(action="request")`: asks the person for one of their tabs.

use std::sync::Arc;

use url::Url;

use crate::browser::SilentTab;
use crate::model::text::clip;
use crate::pipeline::Prompt;
use crate::policy::{Activity, Permit, Request};
use crate::session::{Owner, Session, Tab, Topic};
use crate::tools::prelude::*;

pub(super) async fn request(call: &Call, reason: &str) -> Result<Reply> {
    if let Some((session, name, silent)) = named_silent_tab(call).await {
        return reload(call, &session, &name, &silent, reason).await;
    }
    let (session, tab) = call.named_tab()?;
    match session.owner_of(&tab).await {
        Owner::Person if !session.may_write_persons_tabs() => {}
        Owner::OtherClient => return Err(Tab::not_yours(&tab.name, "borrowing it", Owner::OtherClient)),
        owner => return Ok(Reply::new().with("page", &tab.name).with("owner", owner).with("writable", true)),
    }
    call.enter(session.clone(), tab.clone()).await?;
    let url = tab.url();
    ask_for(call, &tab.name, &url, &tab.title().await, "", reason).await?;
    if tab.url().origin() != url.origin() {
        return Err(Error::new(
            Code::TargetChanged,
            "The tab went to another site while the person was asked, so it stays theirs.",
        ));
    }
    session.borrow(&tab, &*permit_for(call, &url).await?).await?;
    call.client().make_current(&session);
    session.make_current(&tab);
    Ok(Reply::new().with("owner", Owner::Lent).with("writable", true))
}

async fn named_silent_tab(call: &Call) -> Option<(Arc<Session>, String, SilentTab)> {
    let session = call.client().sessions().into_iter().find(|session| session.is_attached())?;
    let page = call.common.page.as_deref()?;
    let (name, tab) = session.silent_tabs().await.into_iter().find(|(name, _)| name.eq_ignore_ascii_case(page))?;
    Some((session, name, tab))
}

/// Loading a page again can repeat what it did, so that is the person's to allow too.
async fn reload(call: &Call, session: &Arc<Session>, name: &str, silent: &SilentTab, reason: &str) -> Result<Reply> {
    if !silent.is_discarded {
        let message =
            "That tab does not answer: it shows a dialog, or is suspended. It gets a page handle once it does.";
        return Err(Error::new(Code::ModalBlocked, message).because(Reason::Dialog).hint(r#"ask_user(message="…")"#));
    }
    let (url, is_loan) = (crate::policy::parse_url(&silent.url)?, !session.may_write_persons_tabs());
    if is_loan {
        ask_for(call, name, &url, &silent.title, " The browser has unloaded it, so it would be reloaded.", reason)
            .await?;
    }
    let permit = permit_for(call, &url).await?;
    let tab = session.reload_discarded(&permit, silent).await?;
    if is_loan && tab.url().origin() == url.origin() {
        session.borrow(&tab, &permit).await?;
    }
    call.enter(session.clone(), tab.clone()).await?;
    call.client().make_current(session);
    session.make_current(&tab);
    let is_writable = !is_loan || tab.owner() == Owner::Lent;
    Ok(Reply::new().with("reloaded", true).with("owner", tab.owner()).with("writable", is_writable))
}

async fn permit_for(call: &Call, url: &Url) -> Result<Arc<Permit>> {
    call.authorise(Intent::new(Request::new(Activity::Read, url), "use a tab")).await
}

async fn ask_for(call: &Call, name: &str, url: &Url, title: &str, remark: &str, reason: &str) -> Result<()> {
    if reason.trim().is_empty() {
        let hint = format!(r#"manage_tabs(action="request", page="{name}", reason="…")"#);
        return Err(Error::bad_params("request needs a `reason`, which the person reads.").hint(hint));
    }
    let powers = if call.settings().allow_acting {
        "click, type, navigate and close it"
    } else {
        "scroll, navigate and close it"
    };
    let prompt = Prompt::new(format!(
        "Hand your tab on {} over to the agent?{remark}\nIt could then {powers}, signed in as you, until you take it back or its session ends.",
        clip(url.host_str().unwrap_or("this browser"), 200),
    ))
    .quote("The tab, in the page's words:", format!("{title}\n{url}").trim_start())
    .quote("The reason, in the agent's words:", reason);
    let refused = |message: &str| Error::new(Code::ConfirmationRequired, message).hint(r#"manage_tabs(action="open")"#);
    let answer = call.ask(Topic::Tab, prompt, ["Keep it", "Hand over"], crate::session::Offer::Nothing).await?;
    let answer = answer.ok_or_else(|| {
        refused(
            "Only the person can hand a tab over, and this client cannot ask. They can relaunch with --control-page.",
        )
        .because(Reason::NoChannel)
    })?;
    if !answer.agreed {
        return Err(refused("The person keeps the tab. Do not ask again unless they say so.").because(Reason::Declined));
    }
    call.note_approval(answer.via);
    Ok(())
}
