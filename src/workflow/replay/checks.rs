//! Judges a step once its tool has answered: by what the site said to it, and by its `expect`.

use std::time::Duration;

use serde_json::{Map, Value};
use tokio::time::Instant;

use super::comparing::{holds, is_at, value_of};
use super::report::RunOptions;
use crate::error::{Code, Error, Reason, Result};
use crate::model::text::{clip, counted};
use crate::model::{Flags, Location};
use crate::pipeline::PageCall;
use crate::policy::walls::NeedsUser;
use crate::refs::Purpose;
use crate::session::{Exchange, Fault, Problem, is_called_off};
use crate::workflow::file::{Expect, ExpectedRequest, Step, Workflow};
use crate::workflow::steps::StepOutcome;

pub const LOOK_INTERVAL: Duration = Duration::from_millis(40);
const MAX_LISTED: usize = 8;
const MAX_FRAMES: usize = 4;

pub struct Checker<'a> {
    call: &'a PageCall,
    workflow: &'a Workflow,
    options: &'a RunOptions,
    /// How many requests there had been when the latest step began that can make one.
    requests_before: u64,
    /// The same, for the latest step of any kind.
    writes_before: u64,
    /// How many problems there had been when the step before this one ended, and the one before that.
    problems_before: [u64; 2],
    /// Those of earlier steps that said nothing of them, for a step that only asserts.
    unjudged: Vec<Problem>,
}

impl<'a> Checker<'a> {
    pub fn new(call: &'a PageCall, workflow: &'a Workflow, options: &'a RunOptions) -> Self {
        let session = call.session();
        let (requests, problems) = (session.traffic.lock().count(), session.problems.lock().count);
        Self {
            call,
            workflow,
            options,
            requests_before: requests,
            writes_before: requests,
            problems_before: [problems; 2],
            unjudged: Vec::new(),
        }
    }

    pub fn begin(&mut self, step: &Step) {
        self.writes_before = self.call.session().traffic.lock().count();
        // A request that is waited for is that of the action before.
        if !step.is("wait_for") {
            self.requests_before = self.writes_before;
        }
    }

    /// `steps` are the one that ran, and those after it. `answer` is its tool's, and an error only for a sign-in wall.
    pub async fn judge(&mut self, steps: &[Step], answer: Option<Result<StepOutcome>>) -> Result<()> {
        let (step, nothing) = (&steps[0], Expect::default());
        let expect = step.expect.as_ref().unwrap_or(&nothing);
        if let Some(answer) = answer {
            // An `expect` on the next line is about this step too.
            let asserting = steps[1..].iter().take_while(|next| next.tool.is_none()).count();
            let expects: Vec<&Expect> = steps[..=asserting].iter().flat_map(|it| &it.expect).collect();
            self.check_writes(&expects).await?;
            self.check_arrival(steps, &expects, answer)?;
        }
        self.check_recording()?;
        self.check_page(expect).await?;
        if let Some(subject) = step.subject() {
            self.check_subject(&subject, expect).await?;
        }
        if let Some(wanted) = &expect.request {
            self.check_request(wanted).await?;
        }
        self.check_problems(step, expect)
    }

    /// Looks until `look` finds nothing amiss, and else fails with what it found last.
    async fn until<F>(&self, expected: &str, look: impl Fn() -> F) -> Result<()>
    where
        F: Future<Output = Result<Option<String>>>,
    {
        let started = Instant::now();
        while let Some(found) = look().await? {
            if started.elapsed() > self.options.patience {
                return Err(self.unmet(format!("{expected}\n{found}").trim_end()));
            }
            tokio::time::sleep(LOOK_INTERVAL).await;
        }
        Ok(())
    }

    fn unmet(&self, expected: &str) -> Error {
        Error::new(Code::ValidationFailed, "What the step expects did not come to hold.")
            .because(Reason::Expectation)
            .page_text(format!("expected {expected}\n{}", self.whereabouts()))
    }

    fn whereabouts(&self) -> String {
        let tab = self.call.current().tab();
        let shown = tab.latest_reading().map(|reading| crate::render::messages(&reading.snapshot)).unwrap_or_default();
        format!("the page is at {}\n{shown}", tab.page.url()).trim_end().to_owned()
    }

    fn requests_since(&self, count: u64) -> Vec<Exchange> {
        self.call.session().traffic.lock().exchanges().filter(|exchange| exchange.number > count).cloned().collect()
    }

    fn check_recording(&self) -> Result<()> {
        let message = "The page made a request that the recording does not hold.";
        let missed = Error::new(Code::NavigationBlocked, message).because(Reason::Unrecorded);
        if self.call.session().recording.has_missed() { Err(missed) } else { Ok(()) }
    }

    async fn check_writes(&self, expects: &[&Expect]) -> Result<()> {
        let session = self.call.session();
        let writes = || session.traffic.lock().own_writes(self.writes_before).cloned().collect::<Vec<_>>().into_iter();
        let started = Instant::now();
        // One that a page left behind is never answered, and neither is a long poll.
        let is_awaited = |write: &Exchange| {
            let under_way = self.call.current().tab().requests_under_way();
            write.response.is_none() && under_way.iter().any(|request| request.id == write.request.id)
        };
        while writes().any(|write| is_awaited(&write)) && started.elapsed() < self.options.patience {
            tokio::time::sleep(LOOK_INTERVAL).await;
        }
        let is_expected = |write: &Exchange| {
            let is_page = write.request.is_navigation && expects.iter().any(|expect| expect.text.is_some());
            is_page || expects.iter().flat_map(|expect| &expect.request).any(|wanted| self.fits(wanted, write))
        };
        let has_failed = |write: &Exchange| match (&write.response, &write.failure) {
            (Some(response), _) => response.status >= 400,
            (None, failure) => failure.as_deref().is_some_and(|why| !is_called_off(why)),
        };
        // A client may renew its token after a 401, and send the same again.
        let was_retried = |write: &Exchange| {
            let (own, number) = (&write.request, write.number);
            let is_same = |other: &Exchange| {
                (&other.request.method, &other.request.url, &other.request.post_data)
                    == (&own.method, &own.url, &own.post_data)
            };
            writes().any(|later| {
                later.number > number && is_same(&later) && later.response.is_some() && !has_failed(&later)
            })
        };
        let refused = writes().find(|write| has_failed(write) && !is_expected(write) && !was_retried(write));
        let Some(write) = refused else { return Ok(()) };
        let message = match &write.response {
            Some(response) => format!("The site answered the step's write with status {}.", response.status),
            None => "The step's write failed.".to_owned(),
        };
        let said = self.said_by(&write).await.map(|body| format!("\nits answer: {body}")).unwrap_or_default();
        Err(Error::new(Code::ValidationFailed, message).because(Reason::WriteRefused).page_text(format!(
            "{}{said}\n{}",
            self.line(&write),
            self.whereabouts()
        )))
    }

    /// The start of an answer that is no page.
    async fn said_by(&self, exchange: &Exchange) -> Option<String> {
        let response = exchange.response.as_ref().filter(|_| !exchange.request.is_navigation)?;
        let body = tokio::time::timeout(Duration::from_secs(1), response.body()).await.ok()?.ok()?;
        let text = self.call.vault().redact_traffic(std::str::from_utf8(&body).ok()?);
        let words = text.split_whitespace().take(100).collect::<Vec<_>>().join(" ");
        (!words.is_empty() && !words.starts_with('<')).then(|| clip(&words, 300).into_owned())
    }

    fn line(&self, exchange: &Exchange) -> String {
        let outcome = exchange.response.as_ref().map(|response| response.status.to_string());
        let outcome = outcome.or(exchange.failure.clone()).unwrap_or("no answer".to_owned());
        let url = self.call.vault().redact_traffic(&exchange.request.url);
        format!("{} {} → {outcome}", exchange.request.method, clip(&url, 300))
    }

    fn check_arrival(&self, steps: &[Step], expects: &[&Expect], answer: Result<StepOutcome>) -> Result<()> {
        let expects_wall = expects.iter().any(|expect| expect.sign_in == Some(true));
        // Most flows begin at a wall, and go on to sign in.
        let mut on_this_page = steps[1..].iter().take_while(|next| !next.is("navigate"));
        let signs_in = |next: &Step| !next.secret_refs().is_empty() || next.is("load_auth_state");
        let is_foreseen = expects_wall
            || on_this_page.any(signs_in)
            || steps.get(1).is_some_and(|next| next.is("navigate")) && steps[1..].iter().any(signs_in)
            || steps.get(1).is_some_and(|next| next.precheck && next.leaves_page());
        let wall = |message: &str| Error::new(Code::AuthRequired, message).page_text(self.whereabouts());
        let action = match answer {
            Err(_) if is_foreseen || expects.iter().any(|expect| expect.knows_the_page()) => return Ok(()),
            Err(_) => return Err(self.signed_out()),
            Ok(outcome) => outcome.action,
        };
        let reads_page = expects.iter().any(|expect| expect.text.is_some());
        let is_walled = action.as_ref().is_some_and(|action| action.needs_user == Some(NeedsUser::SignIn));
        if is_walled && !steps[0].secret_refs().is_empty() && !is_foreseen && !reads_page {
            return Err(wall("The site still asks to sign in. Check the user and the secret."));
        }
        let is_expected =
            |status| expects.iter().flat_map(|it| &it.request).any(|wanted| wanted.status == Some(status));
        let status = action.and_then(|action| action.status);
        match status.filter(|&status| (status >= 500 || status == 404) && !reads_page && !is_expected(status)) {
            Some(status) => Err(Error::new(Code::PageUnreachable, format!("The site answered with status {status}."))
                .page_text(self.whereabouts())),
            None => Ok(()),
        }
    }

    pub fn signed_out(&self) -> Error {
        let message = "The site asks to sign in. Sign in first, by a PROFILE, by a flow to `use` or by STORAGE_STATE; or expect `sign_in`.";
        Error::new(Code::AuthRequired, message).page_text(self.whereabouts())
    }

    fn prefix(&self) -> &str {
        let base = self.options.base_url.as_ref().or(self.workflow.base_url.as_ref());
        base.map_or("", |base| base.path().trim_end_matches('/'))
    }

    async fn check_page(&self, expect: &Expect) -> Result<()> {
        if let Some(pattern) = &expect.path {
            let look =
                || async { Ok((!is_at(&self.call.current().tab().url(), self.prefix(), pattern)).then(String::new)) };
            self.until(&format!("the path {pattern}"), look).await?;
        }
        if let Some(wanted) = expect.sign_in {
            let look = || async {
                let page = self.call.current();
                let has_password = page.read().await?.snapshot.nodes.iter().any(|node| node.has(Flags::PASSWORD));
                let asks = page.actor().needs_user().await? == Some(NeedsUser::SignIn) || wanted && has_password;
                Ok((asks != wanted).then(String::new))
            };
            self.until(if wanted { "a page that asks to sign in" } else { "to be signed in" }, look).await?;
        }
        let text = |text: &Option<String>| text.clone().map(Value::from);
        let waits = [
            ("text", "value", text(&expect.text)),
            ("text_gone", "value", text(&expect.no_text)),
            ("visible", "location", expect.visible.clone()),
            ("hidden", "location", expect.hidden.clone()),
        ];
        for (condition, key, value) in waits {
            let Some(value) = value else { continue };
            let timeout = self.options.patience.as_millis() as u64;
            let arguments = Map::from_iter([
                ("condition".to_owned(), condition.into()),
                (key.to_owned(), value.clone()),
                ("timeout_ms".to_owned(), timeout.into()),
            ]);
            match self.call.nested("wait_for", arguments).await {
                Err(error) if error.code == Code::Timeout => return Err(self.unmet(&format!("{condition} {value}"))),
                outcome => drop(outcome?),
            }
        }
        Ok(())
    }

    async fn check_subject(&self, subject: &Value, expect: &Expect) -> Result<()> {
        let location = Location::parse(subject).map_err(Error::bad_params)?;
        let is_absent =
            |error: &Error| matches!(error.code, Code::NotFound | Code::StaleAnchor | Code::RangeOutOfBounds);
        if let Some(wanted) = expect.count {
            let look = || async {
                let found = match self.call.current().actor().locate_all(&location).await {
                    Err(error) if is_absent(&error) && !error.is(Reason::Twins) => 0,
                    outcome => outcome?.1.len(),
                };
                Ok((found != wanted).then(|| format!("found {found}")))
            };
            self.until(&format!("{} for {subject}", counted(wanted, "element")), look).await?;
        }
        let Some(wanted) = &expect.value else { return Ok(()) };
        let look = || async {
            let element = match self.call.current().actor().locate_again(&location, Purpose::Fill).await {
                Err(error) if is_absent(&error) => return Ok(Some("found no such element".to_owned())),
                outcome => outcome?,
            };
            let held = value_of(&element)?;
            Ok((!holds(&held, wanted)).then(|| format!("found {}", clip(&held.to_string(), 500))))
        };
        self.until(&format!("the value {wanted} in {subject}"), look).await
    }

    fn fits(&self, wanted: &ExpectedRequest, exchange: &Exchange) -> bool {
        let has_status = |status: u16| wanted.status.map_or(status < 400, |wanted| wanted == status);
        self.is_addressed(wanted, exchange) && exchange.response.as_ref().is_some_and(|it| has_status(it.status))
    }

    fn is_addressed(&self, wanted: &ExpectedRequest, exchange: &Exchange) -> bool {
        let is_there =
            |pattern: &String| exchange.request.url.parse().is_ok_and(|url| is_at(&url, self.prefix(), pattern));
        wanted.method.iter().all(|method| method.trim().eq_ignore_ascii_case(&exchange.request.method))
            && wanted.path.iter().all(is_there)
    }

    async fn check_request(&self, wanted: &ExpectedRequest) -> Result<()> {
        let look = || async {
            let mut made = self.requests_since(self.requests_before);
            let is_met = made.iter().any(|exchange| self.fits(wanted, exchange));
            // A recording's redirect is followed within the player, so the page never sees its status.
            let is_redirect = wanted.status.is_some_and(|status| (300..400).contains(&status));
            let is_played = is_redirect && self.call.session().recording.is_playing();
            if is_met || is_played && made.iter().any(|exchange| self.is_addressed(wanted, exchange)) {
                return Ok(None);
            }
            made.retain(|it| {
                ["document", "fetch", "xhr"].contains(&&*it.request.resource_type) || self.is_addressed(wanted, it)
            });
            made.sort_by_key(|exchange| !self.is_addressed(wanted, exchange));
            let lines: Vec<String> =
                made.iter().take(MAX_LISTED).map(|it| format!("made: {}", self.line(it))).collect();
            Ok(Some(if lines.is_empty() { "none was made".to_owned() } else { lines.join("\n") }))
        };
        let status = if wanted.status.is_none() { ", with a status below 400" } else { "" };
        self.until(&format!("the request {}{status}", serde_json::json!(wanted)), look).await
    }

    fn check_problems(&mut self, step: &Step, expect: &Expect) -> Result<()> {
        let session = self.call.session();
        let (mut problems, count) = {
            let log = session.problems.lock();
            (log.since(self.problems_before[0]), log.count)
        };
        if step.tool.is_none() {
            problems.splice(0..0, std::mem::take(&mut self.unjudged));
        }
        let expected: Vec<Exchange> = match &expect.request {
            Some(wanted) => {
                self.requests_since(self.requests_before).into_iter().filter(|it| self.fits(wanted, it)).collect()
            }
            None => Vec::new(),
        };
        problems.retain(|problem| {
            problem.request().is_none_or(|it| expected.iter().all(|other| other.request.id != it.id))
        });
        let url = self.call.current().tab().url();
        let ignored = self.workflow.ignore_errors.iter().filter(|words| !words.is_empty());
        problems.retain(|problem| !ignored.clone().any(|words| problem.describe(&url).contains(words)));
        let is_forbidden = |problem: &Problem| match problem.fault {
            Fault::Request { .. } => expect.no_failed_requests.or(self.workflow.no_failed_requests),
            Fault::Script { is_uncaught: true, .. } => self.workflow.forbids_uncaught(expect),
            Fault::Script { .. } => expect.no_console_errors.or(self.workflow.no_console_errors),
        };
        // A sealed session refuses what a recording cannot hold, such as sockets.
        let is_sealed_off = |problem: &Problem| {
            session.recording.is_playing() && problem.request().is_some_and(|it| it.resource_type == "eventsource")
        };
        if let Some(problem) = problems.iter().find(|it| is_forbidden(it) == Some(true) && !is_sealed_off(it)) {
            self.problems_before[0] = self.problems_before[0].min(problem.number - 1);
            self.problems_before[1] = self.problems_before[0];
            let message = match problem.fault {
                Fault::Script { is_uncaught: true, .. } => "The page threw an error.",
                Fault::Script { .. } => "The page logged an error.",
                Fault::Request { .. } => "A request failed.",
            };
            return Err(Error::new(Code::ValidationFailed, message)
                .because(Reason::Expectation)
                .page_text(self.whereabouts()));
        }
        let unjudged: Vec<Problem> = problems.into_iter().filter(|problem| is_forbidden(problem).is_none()).collect();
        self.unjudged.extend(unjudged);
        self.problems_before = [count, self.problems_before[0]];
        Ok(())
    }

    /// Adds what went wrong in the page during this step and the one before it, since that is often the cause.
    pub async fn explained(&self, mut error: Error) -> Error {
        let (session, url) = (self.call.session(), self.call.current().tab().url());
        let mut lines: Vec<String> = error.page_text.take().map(String::from).into_iter().collect();
        let reading = self.call.current().tab().latest_reading().filter(|_| error.code == Code::Timeout);
        lines.extend(
            reading.map(|it| crate::render::messages(&it.snapshot)).filter(|shown| !lines.concat().contains(shown)),
        );
        let mut problems = session.problems.lock().since(self.problems_before[1]);
        let is_said =
            |problem: &Problem| problem.request().is_some_and(|it| lines.concat().contains(&format!("{} →", it.url)));
        problems.retain(|problem| !is_said(problem));
        problems.sort_by_key(|problem| problem.request().is_some());
        problems.dedup_by_key(|problem| problem.describe(&url));
        problems.truncate(MAX_LISTED);
        let stacks = problems.iter_mut().filter_map(|problem| match &mut problem.fault {
            Fault::Script { stack, .. } => Some(stack),
            Fault::Request { .. } => None,
        });
        let stacks: Vec<&mut String> = stacks.collect();
        session.map_stacks(&url, stacks).await;
        for problem in &problems {
            lines.push(clip(&self.call.vault().redact_traffic(&problem.describe(&url)), 500).into_owned());
            if let Fault::Script { text, stack, .. } = &problem.fault {
                let frames = stack.lines().map(str::trim).filter(|frame| !frame.is_empty() && !text.contains(frame));
                lines.extend(frames.take(MAX_FRAMES).map(|frame| format!("  {}", clip(frame, 250))));
            }
        }
        lines.extend(session.recording.unrecorded().into_iter().map(|request| format!("not recorded: {request}")));
        error.page_text(lines.join("\n").trim())
    }
}
