//! `manage_session`.

use std::sync::Arc;
use std::time::Instant;

use serde_json::{Value, json};

use super::lanes;
use crate::browser::ConnectionMode;
use crate::config::{Choice, GateClass, Lane, Scope};
use crate::policy::{Activity, Request};
use crate::session::{Session, SessionOptions, Transfer};
use crate::tools::arguments::viewport::parse_viewport;
use crate::tools::prelude::*;
use crate::tools::transfer::saved_login::SavedLogin;

const MAX_JARS: usize = 8;
const UNPROXIED: &str = "no proxy: checked by routing and by final URL, which miss redirect hops, sockets and workers";

#[derive(Deserialize, JsonSchema)]
struct Arguments {
    /// tighten: ask before every action from now on
    #[schemars(extend("unlisted" = ["export_handle", "import_handle", "lanes"]))]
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
    #[schemars(extend("unlisted" = true))]
    contexts: Option<usize>,
    #[schemars(extend("unlisted" = true))]
    token: Option<String>,
    #[schemars(extend("unlisted" = true))]
    note: Option<String>,
    #[schemars(extend("unlisted" = true))]
    expires_minutes: Option<u16>,
    #[schemars(extend("unlisted" = true))]
    op: Option<lanes::Operation>,
    #[schemars(extend("unlisted" = true))]
    site: Option<String>,
    #[schemars(extend("unlisted" = true))]
    path: Option<String>,
    #[schemars(extend("unlisted" = true))]
    #[serde(rename = "reason")]
    _reason: Option<String>,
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
    ExportHandle,
    ImportHandle,
    Lanes,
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
        Change::Status => Ok(status(&call).with("update", crate::packages::update_status(call.settings()).await)),
        Change::Open if call.common.session.is_some() && arguments.headed == Some(true) => reopen(&call).await,
        Change::Open => open(&call, arguments).await,
        Change::ExportHandle => {
            let (session, minutes) = (session()?.name.clone(), arguments.expires_minutes.unwrap_or(60));
            let until = Instant::now() + Duration::from_secs(60 * u64::from(minutes));
            let reply = Reply::new().with("session", &session).with("expires_minutes", minutes);
            let note = arguments.note.map(|note| crate::model::text::clip(&note, 2000).into_owned());
            Ok(reply.with("token", client.export(Transfer { session, note, until })))
        }
        Change::ImportHandle => import(&call, &arguments.token.unwrap_or_default()),
        Change::Lanes => lanes::run(&call, arguments.op, arguments.site.as_deref(), arguments.path.as_deref()),
        Change::Close => {
            let session = session()?;
            session.refuse_if_taken_over()?;
            let mut reply = Reply::new();
            for tab in session.tabs() {
                reply = reply.line(call.finish_saving(&session, &tab).await?);
            }
            client.close_session(&session).await?;
            Ok(reply.with("closed", &session.name).with("profile_warning", session.context.unsaved()))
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

fn import(call: &Call, token: &str) -> Result<Reply> {
    let message = "That `token` is unknown, used or expired. A session passes only between the conversations of one \
        client, since clients never see each other's pages.";
    let unknown = || Error::new(Code::NotFound, message).hint(r#"manage_session(action="status")"#);
    let Transfer { session, note, .. } = call.client().import(token.trim()).ok_or_else(unknown)?;
    let session = call.client().session(Some(&session))?;
    call.client().make_current(&session);
    let pages: Vec<String> = session.tabs().iter().map(|tab| tab.name.clone()).collect();
    Ok(introduce(&session).with("pages", pages).line(note.unwrap_or_default()))
}

/// Opens a session for each cookie jar after the first. If one fails, none stays.
async fn more_jars(call: &Call, first: &Arc<Session>, count: usize) -> Result<Value> {
    let mut sessions = vec![first.clone()];
    while sessions.len() < count {
        // Without the profile, or the jars would share their sign-ins.
        let options = SessionOptions { storage_state: Some(Default::default()), ..first.options.clone() };
        let opening = async {
            sessions.push(call.starting(call.client().open_session(options)).await?);
            sessions[sessions.len() - 1].open_tab().await
        };
        if let Err(error) = opening.await {
            futures::future::join_all(sessions.iter().map(|session| call.client().close_session(session))).await;
            return Err(error);
        }
    }
    call.client().make_current(first);
    call.client().opened_together(sessions.iter().map(|session| session.name.clone()).collect());
    let jar = |(number, session): (usize, &Arc<Session>)| {
        let page = session.current_tab().ok().map(|tab| tab.name.clone());
        json!({ "context": format!("c{number}"), "session": session.name, "page": page })
    };
    Ok((1..).zip(&sessions).map(jar).collect())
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
    let (defaults, jars) = (SessionOptions::from_settings(call.settings()), arguments.contexts.unwrap_or(1));
    if !(1..=MAX_JARS).contains(&jars) {
        return Err(Error::bad_params(format!("`contexts` is from 1 to {MAX_JARS}.")));
    }
    if let Some(locale) = arguments.locale.as_ref().filter(|locale| !is_plain_locale(locale)) {
        let request = Request::new(Activity::Read, &crate::policy::parse_url("about:blank")?);
        call.authorise(call.intent(request.carrying(Some(locale.clone())))).await?;
    }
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
        device: arguments.device.or(defaults.device),
        locale: arguments.locale,
        timezone: arguments.timezone,
    };
    let session = call.starting(call.client().open_session(options)).await?;
    let reply = introduce(&session);
    if session.is_attached() {
        return Ok(reply
            .with("warning", (jars > 1).then_some("the person's browser has only its own cookie jar"))
            .with("tabs", session.tabs().len())
            .footer(r#"manage_tabs(action="list") shows the person's tabs"#));
    }
    let tab = match session.open_tab().await {
        Ok(tab) => tab,
        Err(error) => return call.client().close_session(&session).await.and(Err(error)),
    };
    let reply = if jars > 1 { reply.with("contexts", more_jars(call, &session, jars).await?) } else { reply };
    call.enter(session.clone(), tab).await?;
    Ok(reply.with("warning", login.and_then(|login| login.warning())).with("note", session.take_note()))
}

/// Every site is sent the locale, and a long one has room for more than a language and a region.
fn is_plain_locale(locale: &str) -> bool {
    locale.len() <= "zh-Hant-TW".len() && (locale.ends_with("-419") || !locale.contains(|c: char| c.is_ascii_digit()))
}

fn introduce(session: &Session) -> Reply {
    let browser = session.context.browser();
    Reply::new()
        .with("session", &session.name)
        .with("lane", session.options.lane)
        .with("browser", format!("{} {}", browser.name, browser.version))
        .with("profile", session.host.settings.profile.as_ref().filter(|_| session.uses_profile))
        .with("profile_warning", session.context.unsaved())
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
    let advice = lanes::advice(call, &installed);
    let browsers: Vec<Value> =
        installed.browsers.iter().map(|browser| json!({ "name": browser.name, "lane": browser.lane })).collect();
    Reply::new()
        .with("sessions", sessions.collect::<Vec<_>>())
        .with("mode", if call.settings().allow_acting { "acting" } else { "read-only" })
        .with("consent", client.consent.scope())
        .with("control_page", call.settings().control_page)
        .with("installed", browsers)
        .with("recommended_lane", advice.as_ref().map_or(installed.recommended, |(lane, _)| *lane))
        .with("lane_reason", advice.map(|(_, why)| why))
        .with("installing", client.host.browsers.progress().borrow().as_ref().map(|progress| progress.step.clone()))
}
