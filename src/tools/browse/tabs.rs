//! `manage_tabs`.

use super::{lending, navigation};
use crate::model::text::clip;
use crate::session::Owner;
use crate::tools::prelude::*;

#[derive(Deserialize, JsonSchema)]
struct Arguments {
    action: Option<Change>,
    url: Option<String>,
    reason: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Change {
    List,
    Open,
    Select,
    Close,
    Request,
    Release,
}

pub fn manage_tabs() -> Tool {
    let spec = Spec {
        name: "manage_tabs".into(),
        pack: Pack::Lite,
        effect: Effect::SteersOn(&["close"]),
        gate: Gate::ByTarget,
        needs: needs::PageName,
        dialogs: Dialogs::DoNotMatter,
        timeout: Duration::from_secs(58),
        description: "Tools use the selected tab unless given a page. request asks to write in a person's tab.".into(),
    };
    Tool::new(spec, run)
}

async fn run(call: Call, arguments: Arguments) -> Result<Reply> {
    let client = call.client();
    let (page, session) = (call.common.page.as_deref(), call.common.session.as_deref());
    match arguments.action.unwrap_or(Change::List) {
        Change::List => list(&call).await,
        Change::Open => open(&call, arguments.url).await,
        Change::Select => {
            let page =
                page.ok_or_else(|| Error::bad_params("select needs a `page`.").hint(r#"manage_tabs(action="list")"#))?;
            let (session, tab) = client.tab(Some(page), None)?;
            client.make_current(&session);
            session.make_current(&tab);
            if !session.is_attached() {
                tab.page.bring_to_front().await?;
            }
            Ok(Reply::new().with("page", &tab.name).line(format!("url {}", clip(&tab.page.url(), 300))))
        }
        Change::Request => lending::request(&call, &arguments.reason.unwrap_or_default()).await,
        Change::Release => {
            let (_, tab) = client.tab(page, session)?;
            if tab.owner() != Owner::Lent && !(tab.owner() == Owner::Person && tab.page.is_shared()) {
                let message = format!("Tab {} is not on loan from the person.", tab.name);
                return Err(Error::bad_params(message).hint(r#"manage_tabs(action="list")"#));
            }
            tab.give_back().await;
            Ok(Reply::new().with("released", &tab.name))
        }
        Change::Close => {
            let (session, tab) = client.tab(page, session)?;
            let notices = call.finish_saving(&session, &tab).await?;
            session.close_tab(&tab).await?;
            Ok(Reply::new()
                .line(notices)
                .with("closed", &tab.name)
                .with("current", session.current_tab().ok().map(|tab| tab.name.clone())))
        }
    }
}

async fn open(call: &Call, url: Option<String>) -> Result<Reply> {
    // A link's ref belongs to the page that is current now.
    let url = match url {
        Some(text) if text.parse::<crate::model::Handle>().is_ok() => {
            let (session, tab) = call.named_tab()?;
            let call = call.enter(session, tab).await?;
            Some((call.actor().destination(&text).await?, false))
        }
        Some(text) => Some((crate::policy::parse_url(&text)?, true)),
        None => None,
    };
    let session = call.starting(call.client().session_or_new(call.common.session.as_deref())).await?;
    let tab = session.open_tab().await?;
    call.client().make_current(&session);
    let call = call.enter(session.clone(), tab.clone()).await?;
    let Some((url, named)) = url else { return Ok(Reply::new()) };
    let outcome = navigation::go_to(&call, Some(url), named, navigation::Arguments::default()).await;
    if outcome
        .as_ref()
        .is_err_and(|error| !matches!(error.code, Code::Timeout | Code::AuthRequired | Code::BlockedBySite))
    {
        session.close_tab(&tab).await?;
    }
    outcome
}

async fn list(call: &Call) -> Result<Reply> {
    let sessions = call.client().sessions();
    let mut reply = Reply::new();
    let mut count = 0;
    for session in sessions
        .iter()
        .filter(|session| call.common.session.as_ref().is_none_or(|name| session.name.eq_ignore_ascii_case(name)))
    {
        let tabs = session.tabs();
        let titles = futures::future::join_all(tabs.iter().map(|tab| tab.title())).await;
        for (tab, title) in tabs.iter().zip(titles) {
            let home = if sessions.len() > 1 { format!(" in {}", session.name) } else { String::new() };
            let state = if tab.open_dialog().is_some() { " dialog open" } else { "" };
            let whose = match session.owner_of(tab).await {
                Owner::Agent if !session.is_attached() => "",
                Owner::Agent => " (yours)",
                Owner::Lent => " (lent to you)",
                Owner::Person if session.may_write_persons_tabs() && tab.page.is_shared() => " (lent to you)",
                Owner::Person if session.may_write_persons_tabs() => " (the person's)",
                Owner::Person => " (the person's, read-only)",
                Owner::OtherClient => " (another client's, read-only)",
            };
            if tab.owner() != Owner::Agent {
                session.consent.exposure.note_listed(&tab.url());
            }
            reply = reply.line(format!(
                "{}{home}{whose} {:?} {}{state}",
                tab.name,
                clip(&title, 80),
                clip(&tab.page.url(), 160)
            ));
            if session.is_current(tab) {
                reply = reply.with("current", &tab.name);
            }
            count += 1;
        }
        for (name, tab) in session.silent_tabs().await {
            let state = match tab.is_discarded {
                true => "discarded; request reloads it",
                false => "not answering: a dialog is open, or it is suspended",
            };
            let [title, url] = [&tab.title, &tab.url].map(|text| call.vault().redact(text));
            reply = reply.line(format!("{name} (the person's, {state}) {:?} {}", clip(&title, 80), clip(&url, 160)));
            count += 1;
        }
    }
    if count == 0 && call.settings().extension {
        reply =
            reply.footer(r#"the person shares a tab with "Share this tab" in the extension; navigate opens your own"#);
    }
    Ok(reply.with("tabs", count))
}
