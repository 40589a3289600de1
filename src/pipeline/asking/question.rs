//! Puts a question to the person, in the client's prompt and on the control page. The first answer counts.

use std::time::{Duration, Instant};

use tokio::sync::oneshot;

use crate::error::{Code, Error, Reason, Result};
use crate::pipeline::{Answer, Call, Prompt, Question};
use crate::policy::APPROVAL_LIFE;
use crate::session::{HeldCall, Offer, Topic};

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
        let message = prompt.write(self.vault());
        let posted = self.client().host.inbox.post(topic, &message, choices, offer);
        let (questions, is_posted) = (self.shared.caller.questions.as_ref(), posted.is_some());
        if questions.is_none() && !is_posted {
            return Ok(None);
        }
        let on_control_page = async { posted?.await.ok().map(Answer::from) };
        let in_client = async {
            let began = Instant::now();
            let head_start = if is_posted && topic == Topic::Tab { CONTROL_PAGE_WAIT } else { Duration::ZERO };
            let Some(questions) = questions else {
                return tokio::time::timeout(CONTROL_PAGE_WAIT, std::future::pending()).await;
            };
            tokio::time::sleep(head_start).await;
            let (sender, answer) = oneshot::channel();
            let (can_remember, can_count) = (offer == Offer::Remember, offer == Offer::Count);
            drop(questions.send(Question { message, choices, can_remember, can_count, answer: sender }).await);
            match tokio::time::timeout(APPROVAL_LIFE, answer).await? {
                // The client could not show its prompt, which leaves the control page.
                Err(_) if is_posted => tokio::time::timeout(CONTROL_PAGE_WAIT, std::future::pending()).await,
                Ok(answer) if answer.is_silence() => {
                    let wait =
                        if is_posted { CONTROL_PAGE_WAIT.saturating_sub(began.elapsed()) } else { Duration::ZERO };
                    tokio::time::timeout(wait, std::future::pending()).await
                }
                answer => Ok(answer.ok()),
            }
        };
        let held = self.shared.lock.lock().take().map(|(tab, _guard)| tab);
        let answer = {
            let _asking = self.shared.clock.pause();
            tokio::select! {
                Some(answer) = on_control_page => Ok(Some(answer)),
                answer = in_client => answer,
            }
        };
        if let Some(tab) = held {
            self.take_lock(&tab).await?;
        }
        answer.map_err(|_| {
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
