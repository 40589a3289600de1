//! A tab while a person has taken it over, and what the agent is told when they hand it back.

use std::time::{Duration, Instant};

use crate::browser::Event;
use crate::error::{Code, Error, Reason, Result};
use crate::model::text::clip;
use crate::session::cause::Cause;
use crate::session::posting::Verdict;
use crate::session::session::Session;
use crate::session::state::inbox::Topic;
use crate::session::tab::Tab;
use crate::session::tab::turn::Turn;

/// A page that does not answer must still be handed back.
const READ_WAIT: Duration = Duration::from_secs(3);
/// Notices have a fifth of a result's budget.
const BUDGET_SHARE: usize = 7;

impl Tab {
    pub(crate) fn is_taken_over(&self) -> bool {
        self.turn.borrow().is_some()
    }

    /// Whether what the page does now is the doing of a person who has taken it over.
    pub(in crate::session) fn is_persons_doing(&self) -> bool {
        self.turn.borrow().as_ref().is_some_and(|turn| turn.last_input.is_some())
    }

    /// The agent may go on in another tab of the site, and tabs pass work to each other and to workers.
    pub(in crate::session) fn has_persons_input_after(&self, call: Option<&Cause>) -> bool {
        let last_input = self.turn.borrow().as_ref().and_then(|turn| turn.last_input);
        let ended = call.map(|call| call.progress().ended.as_ref().map(|(at, _)| *at));
        last_input.is_some_and(|input| ended.is_none_or(|ended| ended.is_some_and(|ended| ended < input)))
    }

    pub(crate) fn take_over(&self) {
        self.armed.lock().take();
        if !self.is_taken_over() {
            self.turn.send_replace(Some(Turn { before: self.latest_reading(), ..Turn::default() }));
        }
    }

    /// For a window that the person's input has opened.
    pub(in crate::session) fn follow_opener(&self, opener: &Tab) {
        if opener.is_persons_doing() {
            self.turn.send_replace(Some(Turn { last_input: Some(Instant::now()), ..Turn::default() }));
        } else {
            self.document().cause = opener.document().cause.clone();
        }
    }

    pub(crate) fn note_persons_input(&self) {
        self.turn.send_modify(|turn| turn.iter_mut().for_each(|turn| turn.last_input = Some(Instant::now())));
        let mut document = self.document();
        (document.has_input, document.caret_in, document.acted_on) = (true, None, None);
    }

    pub(crate) fn note_typed_secret(&self, text: &str) {
        self.turn.send_modify(|turn| turn.iter_mut().for_each(|turn| text.clone_into(&mut turn.typed_secret)));
    }

    pub(crate) async fn until_taken_over(&self) {
        self.turn.subscribe().wait_for(Option::is_some).await.ok();
    }

    pub(crate) async fn until_handed_back(&self) {
        self.turn.subscribe().wait_for(Option::is_none).await.ok();
    }

    /// The refusal of a call that would change it.
    pub(crate) fn in_persons_hands(&self) -> Error {
        let message = format!(
            "The person has taken tab {} over. It can be read, but not changed until they hand it back.",
            self.name
        );
        Error::new(Code::Conflict, message).because(Reason::UserActive).retryable().hint("resume()")
    }
}

impl Session {
    /// For a call that would change all of its tabs, or what they share.
    pub(crate) fn refuse_if_taken_over(&self) -> Result<()> {
        self.tabs().iter().find(|tab| tab.is_taken_over()).map_or(Ok(()), |tab| Err(tab.in_persons_hands()))
    }

    /// What a person types may be in any request or line of the console, so those are not kept.
    pub(in crate::session) fn may_hold_persons_typing(&self, event: &Event) -> bool {
        let page = match event {
            Event::Request(request) => request.page,
            Event::Console(message) => message.page,
            _ => return false,
        };
        self.tabs.lock().iter().any(|tab| page.is_none_or(|page| page == tab.page.id()) && tab.is_persons_doing())
    }

    pub(crate) fn vault_typed_secrets(&self) {
        for tab in self.tabs.lock().iter() {
            tab.turn.borrow().iter().for_each(|turn| self.host.vault.insert(&turn.typed_secret));
        }
    }

    /// Of all its tabs. A request for help there is answered by this.
    pub(crate) async fn hand_back(&self) {
        self.vault_typed_secrets();
        let all = self.tabs.lock().clone();
        for tab in all.iter().filter(|tab| tab.is_taken_over()) {
            if tab.is_persons_doing() && tab.page.loss().is_none() {
                tab.notify(format!("the person took this tab over and acted in it; {}", self.changes_in(tab).await));
            }
            tab.page.forget_persons_input();
            tab.turn.send_replace(None);
            let questions = self.host.inbox.questions();
            for plea in
                questions.iter().filter(|it| it.card.topic == Topic::Help && it.card.page == Some(tab.page.id()))
            {
                self.host.inbox.answer(plea.id, Verdict { agreed: true, ..Verdict::default() });
            }
        }
    }

    async fn changes_in(&self, tab: &Tab) -> String {
        let address = format!("url {}", clip(&self.host.vault.redact(&tab.page.url()), 300));
        let Ok(Ok(after)) = tokio::time::timeout(READ_WAIT, self.read(tab)).await else {
            return format!("read it again\n{address}");
        };
        let before = tab.turn.borrow().as_ref().and_then(|turn| turn.before.clone());
        let Some(before) = before.filter(|before| before.snapshot.document == after.snapshot.document) else {
            return format!("it shows a new page\n# {}\n{address}", clip(&after.snapshot.title, 150));
        };
        let changes = after.changes_since(&before, self.host.settings.budget_tokens / BUDGET_SHARE).body;
        let moved = (before.snapshot.url != after.snapshot.url).then_some(address);
        let lines: Vec<String> = moved.into_iter().chain([changes]).filter(|line| !line.is_empty()).collect();
        if lines.is_empty() { "it looks as it did".to_owned() } else { format!("what changed:\n{}", lines.join("\n")) }
    }
}
