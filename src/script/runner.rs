//! Answers a script's requests one by one, until it ends, fails or must pause.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use futures::FutureExt;
use serde_json::{Map, Value, json};

use super::engine::MAX_PAUSE;
use super::looking::Looker;
use super::report::Report;
use super::requests::{Message, Request};
use super::sandbox::Sandbox;
use crate::error::{Code, Error, Reason, Result};
use crate::pipeline::{Call, FORWARDED_PREFIX, PageCall, Reply};
use crate::policy::Grant;
use crate::session::HeldCall;
use crate::workflow::steps::{Limits, StepRunner, ToolCall};

/// A client gives a call about a minute, and the last step needs a part of it.
const PAUSE_AFTER: Duration = Duration::from_secs(35);
const MAX_SLEEP: Duration = Duration::from_secs(1);
const MAX_KEPT_REFUSALS: usize = 64;
/// Rows that go to a script cost the model nothing.
const DATA_BUDGET: usize = 500_000;
const DATA_TOOLS: [&str; 3] = ["get_table", "get_list", "get_links"];
/// A script cannot catch these: going on would be a way around them.
const FINAL: [Code; 3] = [Code::ConfirmationRequired, Code::ReadOnlyMode, Code::BudgetExhausted];

/// A script that has begun. Dropping it ends it.
pub struct Script {
    code: String,
    sandbox: Sandbox,
    looker: Looker,
    /// What it asked for when it was paused.
    waiting: Option<Message>,
    /// The latest errors that it was given, by number, since it may throw one of them on.
    refusals: VecDeque<(usize, Error)>,
    /// What the person has allowed it. They are not in force during a pause.
    grants: Vec<Grant>,
    shows_page: bool,
}

enum Ending {
    Returned(Option<String>),
    Failed(Error),
    Paused,
    /// It can go on once the person has answered.
    Unanswered(Error),
}

/// `patience` may bring the first pause forward.
pub async fn run(call: &PageCall, code: String, shows_page: bool, patience: Option<Duration>) -> Result<Reply> {
    call.client().held.lock().take();
    let script = Script {
        code,
        sandbox: Sandbox::start()?,
        looker: Looker::default(),
        waiting: None,
        refusals: VecDeque::new(),
        grants: Vec::new(),
        shows_page,
    };
    script.drive(call, patience).await
}

pub async fn resume(call: &Call, mut script: Script, page: Option<&str>, patience: Option<Duration>) -> Result<Reply> {
    if script.sandbox.has_ended() {
        let message = format!("The script was dropped: a pause lasts at most {} minutes.", MAX_PAUSE.as_secs() / 60);
        return Err(Error::new(Code::Timeout, message).because(Reason::ScriptLimit));
    }
    let (session, tab) = call.client().tab(page, None)?;
    script.drive(&call.enter(session, tab).await?, patience).await
}

impl Script {
    async fn drive(mut self, call: &PageCall, patience: Option<Duration>) -> Result<Reply> {
        let until = Instant::now() + patience.filter(|it| !it.is_zero()).map_or(PAUSE_AFTER, |it| it.min(PAUSE_AFTER));
        call.begin_script(std::mem::take(&mut self.grants));
        let mut report = Report::begin(call, self.shows_page).await;
        let (ending, line) = self.answer_requests(call, &mut report, until).await;
        match ending {
            Ending::Returned(value) => report.returned(call, value).await,
            Ending::Failed(error) => {
                drop(self);
                Err(report.failed(call, error, line).await)
            }
            Ending::Paused => {
                self.hold(call);
                report.paused(call, line).await
            }
            Ending::Unanswered(error) => {
                self.hold(call);
                Err(report.failed(call, error, line).await)
            }
        }
    }

    /// Also returns the line that it ended at.
    async fn answer_requests(&mut self, call: &PageCall, report: &mut Report, until: Instant) -> (Ending, Option<u32>) {
        let mut has_moved = false;
        loop {
            let message = match self.waiting.take() {
                Some(message) => message,
                None => match self.sandbox.receive().await {
                    Ok(message) => message,
                    Err(error) => return (Ending::Failed(error.hint(r#"get_workflows(topic="script")"#)), None),
                },
            };
            let (line, here) = (message.line, call.current());
            let answer = match &message.request {
                Request::Return { text } => return (Ending::Returned(text.clone()), line),
                Request::Throw { text, refusal } => return (Ending::Failed(self.thrown(text, *refusal)), line),
                Request::Code {} => Ok(self.code.as_str().into()),
                _ if has_moved && Instant::now() >= until => {
                    self.waiting = Some(message);
                    return (Ending::Paused, line);
                }
                Request::Log { text } => {
                    report.log(text);
                    Ok(Value::Null)
                }
                Request::Tool { name, arguments } => step(call, report, name, arguments.clone()).await,
                Request::Page(question) => match here.check_final_url().await {
                    Ok(()) => self.looker.answer(&here, question).await,
                    Err(error) => return (Ending::Failed(error), line),
                },
                Request::Sleep { ms } => {
                    let sleeping = tokio::time::sleep(Duration::from_millis(*ms).min(MAX_SLEEP));
                    here.actor().deciding_writes(sleeping.map(|()| Ok(Value::Null))).await
                }
            };
            has_moved |= !matches!(message.request, Request::Code {});
            let answer = match (answer, call.take_no()) {
                (Err(error), _) if error.is(Reason::Unanswered) => {
                    self.waiting = Some(message);
                    return (Ending::Unanswered(error), line);
                }
                (Err(error), _) if FINAL.contains(&error.code) => return (Ending::Failed(error), line),
                (_, Some(no)) => return (Ending::Failed(about_late_write(no)), line),
                (Ok(value), None) => json!({ "value": value }),
                (Err(error), None) => self.refuse(call, error),
            };
            self.sandbox.send(&answer).await;
        }
    }

    fn refuse(&mut self, call: &Call, error: Error) -> Value {
        let number = self.refusals.back().map_or(0, |(last, _)| last + 1);
        let text = format!("{}\n{}", error.message, error.page_text.as_deref().unwrap_or_default());
        let message = call.vault().redact(text.trim_end());
        let told = json!({ "number": number, "code": error.code, "reason": error.reason_name(), "message": message });
        self.refusals.push_back((number, error));
        if self.refusals.len() > MAX_KEPT_REFUSALS {
            self.refusals.pop_front();
        }
        json!({ "refusal": told })
    }

    fn thrown(&self, text: &str, refusal: Option<usize>) -> Error {
        let given = self.refusals.iter().find(|(number, _)| Some(*number) == refusal);
        given.map(|(_, error)| error.clone()).unwrap_or_else(|| {
            let error = Error::new(Code::ValidationFailed, "It threw an error.").because(Reason::ScriptError);
            error.hint(r#"get_workflows(topic="script")"#).page_text(text)
        })
    }

    /// Keeps it for `resume`, until the agent does something else.
    fn hold(mut self, call: &PageCall) {
        self.grants = call.suspend_script();
        let tab = call.current().tab();
        *call.client().held.lock() = Some(HeldCall {
            tool: "run_script".into(),
            arguments: Map::new(),
            page: Some((tab.name.clone(), tab.page.url())),
            script: Some(Box::new(self)),
        });
    }
}

/// No step can be made again for such a write, so even silence ends the script.
fn about_late_write(no: Error) -> Error {
    let why = if no.is(Reason::Unanswered) { "Nobody answered." } else { &no.message };
    let message = format!("A write that the page made after an earlier step was not sent. {why}");
    let reason = no.reason.filter(|_| !no.is(Reason::Unanswered));
    Error { message, reason, retryable: false, ..no }.hint("get_page_view()")
}

async fn step(call: &PageCall, report: &mut Report, tool: &str, mut arguments: Map<String, Value>) -> Result<Value> {
    if tool.starts_with(FORWARDED_PREFIX) {
        return Err(Error::bad_params(
            "A script cannot call Playwright MCP's tools, whose selectors see unmasked text.",
        ));
    }
    // A no to an earlier step's late write must come before this step's input.
    call.current().actor().decide_writes().await?;
    if let Some(no) = call.take_no() {
        return Err(about_late_write(no));
    }
    let mut runner = StepRunner::new(call, Limits::default());
    let has_room = |arguments: &Map<String, Value>| {
        let mut arguments = arguments.clone();
        arguments.entry("budget_tokens").or_insert(DATA_BUDGET.into());
        Some(ToolCall { tool: tool.to_owned(), arguments }).filter(|step| runner.check(step).is_ok())
    };
    if let Some(roomy) = DATA_TOOLS.contains(&tool).then(|| has_room(&arguments)).flatten() {
        arguments = roomy.arguments;
    }
    let step = ToolCall { tool: tool.to_owned(), arguments };
    if !runner.is_read(&step) {
        report.expect_changes();
    }
    let mut outcome = runner.run(step).await?;
    report.step(call, tool, &mut outcome);
    if call.current().tab().page.loss().is_some()
        && let Ok((session, tab)) = call.client().tab(None, None)
    {
        call.enter(session, tab).await?;
    }
    let dialog = call.current().tab().open_dialog();
    let dialog = dialog.map(|it| json!({ "type": it.kind, "message": it.message, "defaultValue": it.default_value }));
    let mut told = json!({ "header": outcome.header, "dialog": dialog, "note": outcome.footer });
    call.vault().redact_json(&mut told);
    told["text"] = outcome.text.into();
    Ok(told)
}
