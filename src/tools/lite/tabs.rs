//! `manage_tabs`.

use super::navigation;
use crate::model::text::clip;
use crate::tools::frame::prelude::*;

#[derive(Deserialize, JsonSchema)]
struct Arguments {
    action: Option<Change>,
    url: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Change {
    List,
    Open,
    Select,
    Close,
}

pub fn manage_tabs() -> Tool {
    let spec = Spec {
        name: "manage_tabs".into(),
        pack: Pack::Lite,
        effect: Effect::SteersOn(&["close"]),
        gate: Gate::ByTarget,
        needs: Needs::PageName,
        dialogs: Dialogs::DoNotMatter,
        timeout: Duration::from_secs(58),
        description: "List, open, select or close tabs. Tools use the selected tab unless given a page.".into(),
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
            tab.page.bring_to_front().await?;
            Ok(Reply::new().with("page", &tab.name).line(format!("url {}", clip(&tab.page.url(), 300))))
        }
        Change::Close => {
            let (session, tab) = client.tab(page, session)?;
            session.close_tab(&tab).await?;
            Ok(Reply::new()
                .with("closed", &tab.name)
                .with("current", session.current_tab().ok().map(|tab| tab.name.clone())))
        }
    }
}

async fn open(call: &Call, url: Option<String>) -> Result<Reply> {
    // A link's ref belongs to the page that is current now.
    let url = match url {
        Some(text) if text.parse::<crate::model::Handle>().is_ok() => {
            let (session, tab) = call.client().tab(call.common.page.as_deref(), call.common.session.as_deref())?;
            call.enter(session, tab).await?;
            Some((navigation::destination(call, &text).await?, false))
        }
        Some(text) => Some((crate::policy::parse_url(&text)?, true)),
        None => None,
    };
    let session = call.starting(call.client().session_or_new(call.common.session.as_deref())).await?;
    let tab = session.open_tab().await?;
    call.client().make_current(&session);
    call.enter(session.clone(), tab.clone()).await?;
    let Some((url, named)) = url else { return Ok(Reply::new()) };
    let outcome = navigation::go_to(call, Some(url), named, navigation::Arguments::default()).await;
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
            reply =
                reply.line(format!("{}{home} {:?} {}{state}", tab.name, clip(&title, 80), clip(&tab.page.url(), 160)));
            if session.is_current(tab) {
                reply = reply.with("current", &tab.name);
            }
            count += 1;
        }
    }
    Ok(reply.with("tabs", count))
}
