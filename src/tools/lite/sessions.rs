//! `manage_session`.

use std::time::Instant;

use serde_json::{Value, json};

use crate::browser::ConnectionMode;
use crate::config::{Choice, GateClass, Lane, Scope};
use crate::policy::{Activity, Request};
use crate::session::{Session, SessionOptions};
use crate::tools::common::saved_login::SavedLogin;
use crate::tools::common::viewport::parse_viewport;
use crate::tools::prelude::*;

const UNPROXIED: &str = "no proxy: checked by routing and by final URL, which miss redirect hops, sockets and workers";

#[derive(Deserialize, JsonSchema)]
struct Arguments {
    /// tighten: ask before every action from now on
    action: Option<Change>,
    /// chromium, chrome, edge, firefox, webkit, attach or remote
    lane: Option<String>,
    /// Path of a saved login
    auth_state: Option<String>,
    headed: Option<bool>,
    /// Such as "iPhone 15"
    device: Option<String>,
    /// Such as "1280x720"
    #[schemars(with = "Option<String>")]
    viewport: Option<Value>,
    locale: Option<String>,
    timezone: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Change {
    Status,
    Open,
    Close,
    Budget,
    ResetBudgets,
    Tighten,
}

pub fn manage_session() -> Tool {
    let spec = Spec {
        name: "manage_session".into(),
        pack: Pack::Lite,
        effect: Effect::Reads,
        gate: Gate::ByTarget,
        needs: needs::SessionName,
        dialogs: Dialogs::DoNotMatter,
        timeout: Duration::from_secs(58),
        description: "A session is a browser profile with its own cookies and budgets. navigate opens one by itself."
            .into(),
    };
    Tool::new(spec, run)
}

async fn run(call: Call, arguments: Arguments) -> Result<Reply> {
    let client = call.client();
    let session = || client.session(call.common.session.as_deref());
    match arguments.action.as_ref().unwrap_or(&Change::Status) {
        Change::Status => Ok(status(&call).with("update", crate::driver::update_status(call.settings()).await)),
        Change::Open if call.common.session.is_some() && arguments.headed == Some(true) => reopen(&call).await,
        Change::Open => open(&call, arguments).await,
        Change::Close => {
            let session = session()?;
            client.close_session(&session).await?;
            Ok(Reply::new().with("closed", &session.name))
        }
        Change::Budget => session().map(|session| {
            Reply::new().with("session", &session.name).with("budgets", session.budgets.lock().report(Instant::now()))
        }),
        Change::ResetBudgets => {
            let session = session()?;
            let url =
                session.current_tab().map_or_else(|_| crate::policy::parse_url("about:blank"), |tab| Ok(tab.url()))?;
            let permit = call
                .authorise(Intent::new(
                    Request::new(Activity::Other, &url).with([GateClass::BudgetReset]),
                    "reset its budgets",
                ))
                .await?;
            let mut budgets = session.budgets.lock();
            budgets.reset(&permit, Instant::now())?;
            Ok(Reply::new().with("session", &session.name).with("budgets", budgets.report(Instant::now())))
        }
        Change::Tighten => {
            client.consent.tighten(Scope::Strict).map(|()| Reply::new().with("consent", client.consent.scope()))
        }
    }
}

/// `open` with `headed` and the name of a session gives that session a window.
async fn reopen(call: &Call) -> Result<Reply> {
    let (mut session, mut tab) = call.client().tab(None, call.common.session.as_deref())?;
    if !session.options.headed {
        (session, tab) = call.starting(call.client().reopen_with_window(&session, &tab)).await?;
    }
    let reply = Reply::new().with("session", &session.name).with("headed", true);
    call.enter(session, tab).await.map(|_| reply)
}

async fn open(call: &Call, arguments: Arguments) -> Result<Reply> {
    let defaults = SessionOptions::from_settings(call.settings());
    let login = match &arguments.auth_state {
        Some(path) => Some(SavedLogin::admit(call, path).await?.0),
        None => None,
    };
    let options = SessionOptions {
        storage_state: login.as_ref().map(|login| login.state.clone()),
        lane: arguments
            .lane
            .as_deref()
            .map_or(Ok(defaults.lane), Lane::parse)
            .map_err(|problem| Error::bad_params(format!("`lane`: {problem}.")))?,
        headed: arguments.headed.unwrap_or(defaults.headed),
        viewport: arguments.viewport.as_ref().map(parse_viewport).transpose()?,
        device: arguments.device,
        locale: arguments.locale,
        timezone: arguments.timezone,
    };
    let session = call.starting(call.client().open_session(options)).await?;
    let reply = introduce(&session);
    if session.is_attached() {
        return Ok(reply
            .with("tabs", session.tabs().len())
            .footer(r#"manage_tabs(action="list") shows the person's tabs"#));
    }
    let tab = match session.open_tab().await {
        Ok(tab) => tab,
        Err(error) => return call.client().close_session(&session).await.and(Err(error)),
    };
    call.enter(session.clone(), tab).await?;
    Ok(reply.with("warning", login.and_then(|login| login.warning())).with("note", session.take_note()))
}

fn introduce(session: &Session) -> Reply {
    let browser = session.context.browser();
    Reply::new()
        .with("session", &session.name)
        .with("lane", session.options.lane)
        .with("browser", format!("{} {}", browser.name, browser.version))
        .with("profile", session.host.settings.profile.as_ref().filter(|_| session.uses_profile))
}

fn status(call: &Call) -> Reply {
    let client = call.client();
    let sessions = client.sessions().into_iter().map(|session| {
        let browser = session.context.browser();
        let pages: Vec<String> = session.tabs().iter().map(|tab| tab.name.clone()).collect();
        let egress = (session.context.connection_mode() != ConnectionMode::Launched).then_some(UNPROXIED);
        let details = introduce(&session).with("egress", egress);
        details.with("headed", session.options.headed).with("pages", pages).with("note", &browser.note).header
    });
    let installed = client.host.browsers.installed();
    let browsers: Vec<Value> =
        installed.browsers.iter().map(|browser| json!({ "name": browser.name, "lane": browser.lane })).collect();
    Reply::new()
        .with("sessions", sessions.collect::<Vec<_>>())
        .with("mode", if call.settings().allow_acting { "acting" } else { "read-only" })
        .with("consent", client.consent.scope())
        .with("control_page", call.settings().control_page)
        .with("installed", browsers)
        .with("recommended_lane", installed.recommended)
        .with("installing", client.host.browsers.progress().borrow().as_ref().map(|progress| progress.step.clone()))
}
