//! Puts a question to the person, in the client's prompt and on the control page. The first answer counts.

use std::future::pending;
use std::time::{Duration, Instant};

use tokio::sync::oneshot;

use crate::error::{Code, Error, Reason, Result};
use crate::pipeline::{Answer, Call, Prompt, Question};
use crate::policy::APPROVAL_LIFE;
use crate::session::{Card, HeldCall, Offer, Topic};

/// How long the control page has a question to itself. A client that shows no prompt gives a call about a minute.
const CONTROL_PAGE_WAIT: Duration = Duration::from_secs(30);

impl Call {
    /// `None` if there is no way to ask. Silence is a refusal, and holds the call for `resume`.
    pub async fn ask(
        &self,
        topic: Topic,
        prompt: Prompt,
        choices: [&'static str; 2],
        offer: Offer,
    ) -> Result<Option<Answer>> {
        self.ask_unless(topic, prompt, choices, offer, pending()).await
    }

    /// The question is withdrawn when `lapse` ends, or when the call's page is lost.
    pub(super) async fn ask_unless(
        &self,
        topic: Topic,
        prompt: Prompt,
        choices: [&'static str; 2],
        offer: Offer,
        lapse: impl Future<Output = Error>,
    ) -> Result<Option<Answer>> {
        let (message, inbox) = (prompt.write(self.vault()), &self.client().host.inbox);
        let (session, tab) = {
            let notes = self.notes.lock();
            (notes.session.clone(), notes.tab.clone().filter(|tab| tab.page.loss().is_none()))
        };
        let mut posting = inbox.post(|| Card {
            topic,
            message: message.clone(),
            whole: prompt.write_whole(self.vault()),
            choices,
            offer,
            asker: session.map_or_else(|| self.client().label().to_owned(), |session| session.label()),
            page: tab.as_ref().map(|tab| tab.page.id()),
            control: tab.as_ref().and_then(|tab| tab.document().target_of(&self.cause)),
        });
        let (questions, is_posted) = (self.shared.caller.questions.as_ref(), posting.is_some());
        if questions.is_none() && !is_posted {
            return Ok(None);
        }
        // A request for help outlasts its call.
        let timed = posting.as_ref().map(|posting| posting.id).filter(|_| topic != Topic::Help);
        let announce = |wait| timed.iter().for_each(|&id| inbox.set_deadline(id, Instant::now() + wait));
        let leave_to_page = |wait| {
            announce(wait);
            tokio::time::timeout(wait, pending())
        };
        let on_control_page = async { (&mut posting.as_mut()?.verdict).await.ok().map(Answer::from) };
        let in_client = async {
            let began = Instant::now();
            let head_start = if is_posted && topic == Topic::Tab { CONTROL_PAGE_WAIT } else { Duration::ZERO };
            let Some(questions) = questions else { return leave_to_page(CONTROL_PAGE_WAIT).await };
            announce(head_start + APPROVAL_LIFE);
            tokio::time::sleep(head_start).await;
            let (sender, answer) = oneshot::channel();
            let (can_remember, can_count) = (offer == Offer::Remember, offer == Offer::Count);
            drop(questions.send(Question { message, choices, can_remember, can_count, answer: sender }).await);
            match tokio::time::timeout(APPROVAL_LIFE, answer).await? {
                // The client could not show its prompt, which leaves the control page.
                Err(_) if is_posted => leave_to_page(CONTROL_PAGE_WAIT).await,
                Ok(answer) if answer.is_silence() => {
                    let left = CONTROL_PAGE_WAIT.saturating_sub(began.elapsed());
                    leave_to_page(if is_posted { left } else { Duration::ZERO }).await
                }
                answer => Ok(answer.ok()),
            }
        };
        let page_is_lost = async { Some(tab.as_ref()?.page.until_lost().await) };
        let held = self.shared.lock.lock().take().map(|(tab, _guard)| tab);
        let answer = {
            let _asking = self.shared.clock.pause();
            tokio::select! {
                biased;
                Some(answer) = on_control_page => Ok(Ok(Some(answer))),
                answer = in_client => Ok(answer),
                Some(loss) = page_is_lost => Err(loss),
                error = lapse => Err(error),
            }
        };
        let plea = posting.filter(|_| topic == Topic::Help && matches!(answer, Ok(Err(_))));
        tab.iter().zip(plea).for_each(|(tab, plea)| *tab.plea.lock() = Some(plea));
        if let Some(tab) = held {
            self.take_lock(&tab).await?;
        }
        answer?.map_err(|_| {
            self.notes.lock().is_held = topic != Topic::Help;
            let place = if is_posted { "on the control page" } else { "in the prompt" };
            let message =
                format!("Nobody answered {place}, so it was not allowed. Tell the person; resume asks again.");
            Error::new(Code::ConfirmationRequired, message).because(Reason::Unanswered).retryable().hint("resume()")
        })
    }

    /// Keeps a call whose question went unanswered, for `resume`.
    pub(in crate::pipeline) fn hold_if_unanswered(&self) {
        let notes = self.notes.lock();
        if notes.is_held {
            let mut arguments = self.arguments.as_object().cloned().unwrap_or_default();
            let open = notes.tab.as_ref().filter(|tab| tab.page.loss().is_none());
            let page = open.map(|tab| (tab.name.clone(), tab.page.url()));
            let names = [("page", page.clone().map(|(name, _)| name)), ("session", self.common.session.clone())];
            arguments.extend(names.into_iter().filter_map(|(key, name)| Some((key.to_owned(), name?.into()))));
            *self.client().held.lock() = Some(HeldCall { tool: self.name().to_owned(), arguments, page, script: None });
        }
    }
}
