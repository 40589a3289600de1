//! One call's input on its page: any number of gestures, each through the gate, under one net and one delta.

use std::sync::Arc;

use super::approach::{self, Gesture, Reached};
use crate::browser::{Approach, Button, Caret};
use crate::config::GateClass;
use crate::policy::classify::ActionKind;
use crate::policy::{Activity, Permit};
use crate::session::Reading;
use crate::tools::frame::prelude::*;

const MAX_MISSES: usize = 8;

pub struct Hands {
    pub(super) call: Call,
    before: Arc<Reading>,
    action: Option<Action>,
    /// Fields that took their text, which the page may yet take back.
    pub(super) typed: Vec<(crate::model::Handle, String)>,
}

pub struct Click {
    pub button: Button,
    pub count: u32,
    pub modifiers: Vec<String>,
    /// Gate classes that the click has whatever its target is.
    pub classes: Vec<GateClass>,
}

impl Default for Click {
    fn default() -> Self {
        Self { button: Button::Left, count: 1, modifiers: Vec::new(), classes: Vec::new() }
    }
}

impl Hands {
    /// `before` is the page as the call found it.
    pub fn new(call: &Call, before: Arc<Reading>) -> Self {
        Self { call: call.clone(), before, action: None, typed: Vec::new() }
    }

    /// The action, which begins with its first permit.
    pub async fn permitted(&mut self, permit: &Arc<Permit>, secrets: &[String]) -> Result<&mut Action> {
        let action = match self.action.take() {
            Some(action) => action,
            None => Action::begin(&self.call, Some(self.before.clone()), permit.clone()).await?,
        };
        let action = self.action.insert(action);
        action.extend(permit.clone(), secrets);
        action.check().map(|()| action)
    }

    pub async fn clear(
        &mut self,
        target: Target,
        gesture: &Gesture,
        seen: Option<(&Reached, Arc<Permit>)>,
    ) -> Result<(Reached, Arc<Permit>)> {
        // Switching routing on takes a moment, which must not fall between the last check and the input.
        self.call.session().ensure_routing().await?;
        self.come_out_from_behind_popups().await;
        let (reached, permit) = approach::clear(&self.call, target, gesture, seen).await?;
        self.permitted(&permit, &reached.target.reading.snapshot.secrets).await?;
        Ok((reached, permit))
    }

    /// A tab behind its own popup draws about one frame a second, and what waits on frames outlasts the action.
    async fn come_out_from_behind_popups(&self) {
        let (session, tab) = (self.call.session(), self.call.tab());
        let shares_window =
            tab.opener.is_some() || session.tabs().iter().any(|other| other.opener == Some(tab.page.id()));
        if shares_window && self.action.is_none() && !session.is_attached() {
            drop(tab.page.bring_to_front().await);
        }
    }

    /// Runs work on the page under the net. `None` if a dialog opened or the page closed first.
    pub(super) async fn run<T>(&mut self, work: impl Future<Output = Result<T>>) -> Result<Option<T>> {
        match &mut self.action {
            Some(action) => action.run(work).await,
            None => self.call.tab().unless_dialog(work).await.map(Some),
        }
    }

    /// Whether the guard swallowed the last input. If that input began a navigation, it landed.
    pub async fn missed(&mut self) -> Result<bool> {
        let page = self.call.tab().page.clone();
        match &mut self.action {
            Some(action) => Ok(action.unless_leaving(page.release_guard()).await?.unwrap_or(false)),
            None => Ok(false),
        }
    }

    /// Clears a gesture and performs it, again if the page redrew at the last instant and the input was swallowed.
    pub(super) async fn guarded<F>(
        &mut self,
        mut target: Target,
        gesture: &Gesture,
        input: impl Fn(&Reached, Arc<Permit>) -> F,
    ) -> Result<(Reached, Arc<Permit>)>
    where
        F: Future<Output = Result<()>>,
    {
        let mut last: Option<(Reached, Arc<Permit>)> = None;
        for _ in 0..MAX_MISSES {
            let (reached, permit) =
                self.clear(target, gesture, last.as_ref().map(|(seen, permit)| (seen, permit.clone()))).await?;
            let went_through = match self.run(input(&reached, permit.clone())).await {
                Err(error) if error.is(Reason::Detached) => false,
                outcome => outcome?.is_none() || !self.missed().await?,
            };
            if went_through {
                return Ok((reached, permit));
            }
            target = approach::again(&self.call, &reached.target).await?;
            last = Some((reached, permit));
        }
        Err(approach::restless(&target))
    }

    pub async fn click(&mut self, target: Target, click: &Click) -> Result<Arc<Permit>> {
        let activates = (click.button != Button::Right).then_some(ActionKind::Click);
        let gesture = Gesture {
            classes: click.classes.clone(),
            ..Gesture::new(Approach::Click, Activity::Click, activates, "click")
        };
        let page = &self.call.tab().page;
        let press = |reached: &Reached, permit: Arc<Permit>| {
            let point = reached.point;
            async move {
                let _held = page.hold_keys(&permit, &click.modifiers).await?;
                page.mouse_click(&permit, point, click.button, click.count).await
            }
        };
        let (reached, permit) = self.guarded(target, &gesture, press).await?;
        if reached.facts.submits && !reached.facts.invalid.is_empty() {
            self.call
                .tab()
                .notify(format!("the browser does not submit a form with an invalid field. {}", reached.facts.invalid));
        }
        Ok(permit)
    }

    /// Presses one key or chord on an element.
    pub(super) async fn press(&mut self, target: Target, key: &str, kind: ActionKind) -> Result<()> {
        // A key may rightly clear the field, as Enter does in a chat.
        self.typed.clear();
        let mut gesture = Gesture::new(
            Approach::Keys,
            Activity::Key,
            Some(kind),
            if kind == ActionKind::Key { "press a key" } else { "press Enter" },
        );
        gesture.key = key.to_owned();
        if kind == ActionKind::Key {
            gesture.values = format!("key = {key}").into();
        }
        let page = &self.call.tab().page;
        let press = |reached: &Reached, permit: Arc<Permit>| {
            let (expected, line) = (reached.expected.clone(), reached.target.line());
            async move {
                if !page.focus(&permit, &expected, Caret::Keep).await? {
                    return Err(unfocusable(line));
                }
                page.key_press(&permit, key).await
            }
        };
        self.guarded(target, &gesture, press).await.map(drop)
    }

    /// Submits the form of a field: by its button if it shows one, else by Enter.
    pub(super) async fn submit(&mut self, field: &Target) -> Result<()> {
        // A click on the button would leave the field anyway; Enter would not.
        let id = approach::again(&self.call, field).await?.node().id;
        if !self.typed.is_empty() && self.call.tab().page.submit_button(id).await?.is_some() {
            self.commit_field().await?;
        }
        self.check_typed().await?;
        let reached = approach::reach(&self.call, approach::again(&self.call, field).await?, Approach::Keys).await?;
        if !reached.facts.invalid.is_empty() {
            let message = "The form has an invalid field, so it was not submitted.";
            return Err(Error::new(Code::ValidationFailed, message)
                .because(Reason::InvalidForm)
                .page_text(reached.facts.invalid));
        }
        let field = reached.target;
        let button = self.call.tab().page.submit_button(field.node().id).await?;
        match button.and_then(|id| field.reading.snapshot.by_id(id)) {
            Some(button) => self.click(field.at(button), &Click::default()).await.map(drop),
            None => self.press(field, "Enter", ActionKind::Enter).await,
        }
    }

    /// Waits for the page to answer what was done so far, and reads it.
    pub async fn settled(&mut self) -> Result<Arc<Reading>> {
        if let Some(action) = &mut self.action {
            action.settle().await?;
            action.check()?;
        }
        self.call.read().await
    }

    /// The action, if anything was done, to wait for a download or a file chooser.
    pub fn action(&mut self) -> Option<&mut Action> {
        self.action.as_mut()
    }

    pub async fn finish(self) -> Result<Reply> {
        match self.action {
            Some(action) => action.finish().await,
            None => Ok(Reply::new().with("changes", 0)),
        }
    }

    /// Ends a call whose work failed part of the way, still deciding the requests of the steps that ran.
    pub(super) async fn finish_after(mut self, work: Result<()>) -> Result<Reply> {
        if let (Err(_), Some(action)) = (&work, &mut self.action) {
            drop(action.settle().await);
        }
        work?;
        self.check_typed().await?;
        self.finish().await
    }
}

pub(super) fn unfocusable(line: String) -> Error {
    Error::new(Code::ValidationFailed, "The target does not take the keyboard's focus, so nothing was typed.")
        .because(Reason::NotFocusable)
        .page_text(line)
}
