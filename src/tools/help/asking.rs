//! `ask_user` and `resume`.

use crate::browser::{ConnectionMode, Loss};
use crate::model::text::clip;
use crate::pipeline::Prompt;
use crate::policy::walls::NeedsUser;
use crate::script::{self, Script};
use crate::session::{HeldCall, Offer, Owner, Topic};
use crate::tools::prelude::*;

const CHOICES: [&str; 2] = ["Can't", "Done"];
const DEFAULT_WAIT: Duration = Duration::from_secs(45);
const POLL: Duration = Duration::from_millis(250);

#[derive(Deserialize, JsonSchema)]
struct Plea {
    message: String,
}

#[derive(Deserialize, JsonSchema)]
struct Patience {
    timeout_ms: Option<u64>,
}

pub fn ask_user() -> Tool {
    let spec = Spec {
        name: "ask_user".into(),
        pack: Pack::Lite,
        effect: Effect::Reads,
        gate: Gate::Free,
        needs: needs::PageName,
        dialogs: Dialogs::DoNotMatter,
        timeout: Duration::from_secs(58),
        description: "Ask the person to sign in or pass a check (needs_user).".into(),
    };
    Tool::new(spec, ask)
}

pub fn resume() -> Tool {
    let spec = Spec {
        name: "resume".into(),
        pack: Pack::Lite,
        effect: Effect::Relays,
        gate: Gate::Free,
        needs: needs::PageName,
        dialogs: Dialogs::DoNotMatter,
        timeout: Duration::from_secs(180),
        description: "Wait until they have, retry an unanswered approval, or go on with a paused script.".into(),
    };
    Tool::new(spec, carry_on)
}

async fn ask(call: Call, Plea { message }: Plea) -> Result<Reply> {
    if message.trim().is_empty() {
        return Err(Error::bad_params("`message` says what the person should do.")
            .hint(r#"ask_user(message="Please sign in")"#));
    }
    call.client().held.lock().take();
    let mut reply = Reply::new();
    let mut opening = "The agent asks for your help.".to_owned();
    let mut page = None;
    if call.common.page.is_some() || call.client().sessions().iter().any(|it| it.current_tab().is_ok()) {
        let entered = enter_page(&call).await?;
        entered.tab().plea.lock().take();
        let site = entered.tab().url().origin();
        if site.is_tuple() {
            opening = format!("The agent asks for your help on {}.", clip(&site.ascii_serialization(), 200));
        }
        let place;
        (reply, place) = show_page(&entered).await?;
        opening.push_str(place);
        let entered = entered.current();
        if entered.actor().needs_user().await.unwrap_or_default() != Some(NeedsUser::HumanCheck) {
            // A sign-in by a passkey or a mailed link fills no field.
            entered.session().context.note_sign_in(&entered.tab().url());
        }
        page = Some(entered);
    }
    let prompt =
        Prompt::new(opening).quote("In the agent's words:", message).say("\nType passwords only into the site itself.");
    let answer = match call.ask(Topic::Help, prompt, CHOICES, Offer::Nothing).await {
        Err(error) if error.is(Reason::Unanswered) => None,
        // A sign-in's own window closes when it is done.
        Err(error) if Loss::of(&error) == Some(Loss::PageClosed) => return Ok(reply.with("page_closed", true)),
        outcome => outcome?,
    };
    match (answer, page) {
        (Some(answer), Some(call)) if answer.agreed && call.tab().page.loss().is_none() => Ok(done(&call, reply).await),
        (Some(answer), _) => Ok(reply.with("answer", if answer.agreed { "done" } else { "cant" })),
        (None, _) => Ok(reply
            .with("answer", "none")
            .footer("no prompt was answered: tell the person yourself what to do, then resume() waits for it")),
    }
}

async fn enter_page(call: &Call) -> Result<PageCall> {
    let (session, tab) = call.named_tab()?;
    call.enter(session, tab).await
}

/// Puts the page where the person can use it. Returns that news for the agent, and for the person.
async fn show_page(call: &PageCall) -> Result<(Reply, &'static str)> {
    let (session, tab) = (call.session(), call.tab());
    if session.is_attached() || session.options.headed {
        if tab.owner() == Owner::Agent {
            tab.unless_dialog(tab.page.bring_to_front()).await.ok();
        }
        return Ok((Reply::new(), ""));
    }
    if session.host.inbox.is_open() {
        let place = "\nOn the control page, press Take over, and Hand back when you are done. The command \
                     \"porthole control\" opens that page.";
        return Ok((
            Reply::new().with("where", "the control page, which the person opens with `porthole control`"),
            place,
        ));
    }
    // Reopening loses what the page holds, so only a wall is reason enough.
    if session.context.connection_mode() == ConnectionMode::Launched
        && call.actor().needs_user().await.unwrap_or_default().is_none()
    {
        return Ok((Reply::new(), ""));
    }
    match call.starting(call.client().reopen_with_window(&session, &tab)).await {
        Ok((session, tab)) => {
            let reply = Reply::new().with("reopened_with_window", &session.name);
            call.enter(session, tab).await?;
            Ok((reply, "\nA browser window has opened for you."))
        }
        Err(error) if error.code == Code::LaneUnsupported => Ok((
            Reply::new()
                .with("no_window", format!("{} With --control-page, a person can take the tab over.", error.message)),
            "\nThe browser has no window, and none could be opened.",
        )),
        Err(error) => Err(error),
    }
}

async fn done(call: &PageCall, reply: Reply) -> Reply {
    let needs_user = call.actor().needs_user().await.unwrap_or_default();
    handed_back(call, reply.with("answer", "done").with("needs_user", needs_user)).await
}

/// The person has finished, so their input no longer pauses the agent.
async fn handed_back(call: &PageCall, reply: Reply) -> Reply {
    let tab = call.tab();
    tab.page.forget_persons_input();
    tab.plea.lock().take();
    reply.line(format!("# {}\nurl {}", clip(&tab.title().await, 150), clip(&tab.page.url(), 300)))
}

async fn carry_on(call: Call, Patience { timeout_ms }: Patience) -> Result<Reply> {
    let wait = timeout_ms.filter(|ms| *ms > 0).map_or(DEFAULT_WAIT, Duration::from_millis);
    let deadline = tokio::time::Instant::now() + wait;
    let held_on = call.client().held.lock().as_ref().and_then(|held| Some(held.page.as_ref()?.0.clone()));
    let mut tabs: Vec<_> = call.client().sessions().iter().flat_map(|session| session.tabs()).collect();
    // A call that is held on one tab need not wait for another.
    tabs.retain(|tab| held_on.as_ref().is_none_or(|name| *name == tab.name));
    for tab in tabs {
        tokio::time::timeout_at(deadline, tab.until_handed_back()).await.map_err(|_| tab.in_persons_hands())?;
    }
    let held = call.client().held.lock().take();
    if let Some(mut held) = held {
        let Some(Ok(script)) = held.script.take().map(|it| it.downcast::<Script>()) else {
            return ask_again(&call, held).await;
        };
        let page = held.page.as_ref().map(|(name, _)| name.as_str());
        return script::resume(&call, *script, page, timeout_ms.map(Duration::from_millis)).await;
    }
    let call = enter_page(&call).await?;
    let _in_use = call.session().in_use();
    let mut awaited: Option<NeedsUser> = None;
    loop {
        let verdict = call.tab().plea.lock().as_mut().and_then(|plea| plea.verdict.try_recv().ok());
        match verdict {
            Some(verdict) if verdict.agreed => return Ok(done(&call, Reply::new()).await),
            Some(_) => return Ok(handed_back(&call, Reply::new().with("answer", "cant")).await),
            None => {}
        }
        match call.actor().needs_user().await {
            Ok(None) if call.tab().is_taken_over() => {}
            Ok(None) if awaited.is_none() && call.tab().plea.lock().is_some() => {}
            // Between two steps of a sign-in the next document is still empty.
            Ok(None)
                if awaited.is_some() && !call.tab().page.has_reached(crate::browser::LoadState::DomContentLoaded) => {}
            Ok(None) if awaited.is_some() => return Ok(handed_back(&call, Reply::new().with("cleared", awaited)).await),
            Ok(None) => {
                return Ok(Reply::new()
                    .line(format!("url {}", clip(&call.tab().page.url(), 300)))
                    .footer("no call is held, and this page needs no person"));
            }
            Ok(need) => awaited = need,
            Err(error) if Loss::of(&error) == Some(Loss::PageClosed) => {
                return Ok(Reply::new().with("page_closed", true));
            }
            Err(error) if ![Reason::Navigated, Reason::Dialog].into_iter().any(|reason| error.is(reason)) => {
                return Err(error);
            }
            Err(_) => {}
        }
        if tokio::time::Instant::now() >= deadline {
            call.session().refuse_if_taken_over()?;
            let has_plea = call.tab().plea.lock().is_some();
            let error =
                Error::new(Code::Timeout, format!("The page still needs a person after {} ms.", wait.as_millis()));
            return Err(error
                .because(awaited.map_or(if has_plea { Reason::Unanswered } else { Reason::Dialog }, NeedsUser::cause))
                .retryable()
                .hint("resume()"));
        }
        tokio::time::sleep(POLL).await;
    }
}

/// The call goes down the whole pipeline again, so its target is found and judged afresh.
async fn ask_again(call: &Call, HeldCall { tool, arguments, page, .. }: HeldCall) -> Result<Reply> {
    if let Some((name, url)) = page
        && call.client().tab(Some(&name), None)?.1.page.url() != url
    {
        return Err(Error::new(
            Code::TargetChanged,
            format!("The page has moved on since {tool} was held, so it was dropped."),
        ));
    }
    Ok(call.nested(&tool, arguments).await?.with("resumed", tool))
}
