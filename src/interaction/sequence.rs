//! One call's input on its page: any number of gestures, each authorised, under one observation and one outcome.

use std::sync::Arc;

use async_trait::async_trait;

use super::aiming::target::{Target, restless};
use super::authorising::authorised::AuthorisedAction;
use super::observing::remarks::Remarks;
use super::{ActedOn, ActionOutcome, Actor, Element, Gesture, Intent, Observation};
use crate::browser::Commit;
use crate::error::{Error, Reason, Result};
use crate::model::Handle;
use crate::session::Reading;

const MAX_MISSES: usize = 8;

pub struct Interaction {
    pub(super) actor: Actor,
    before: Arc<Reading>,
    /// From the first permit on.
    observation: Option<Observation>,
    /// Fields that took their value, which the page may yet take back.
    pub(super) written: Vec<(Handle, Box<dyn LateCheck>)>,
    pub(super) remarks: Remarks,
    /// Keeps what the page logs out of its console, until the call ends.
    pub(super) typing_secret: Option<Arc<()>>,
    /// Every target that is authorised is added.
    pub(crate) acted_on: ActedOn,
}

/// A look at a field that is due once the page has settled.
#[async_trait]
pub(super) trait LateCheck: Send + Sync {
    async fn run(&self, interaction: &mut Interaction) -> Result<()>;
}

/// The third stage of an action: input that reached its target.
pub(super) struct Performed(Arc<AuthorisedAction>);

impl Performed {
    pub fn target(&self) -> &Target {
        &self.0.target
    }
}

impl Interaction {
    /// `before` is the page as the call found it.
    pub fn new(actor: &Actor, before: Arc<Reading>) -> Self {
        Self {
            actor: actor.clone(),
            before,
            observation: None,
            written: Vec::new(),
            remarks: Remarks::default(),
            typing_secret: None,
            acted_on: ActedOn::default(),
        }
    }

    pub async fn observation(&mut self) -> Result<&mut Observation> {
        let observation = match self.observation.take() {
            Some(observation) => observation,
            None => Observation::begin(&self.actor, self.before.clone()).await?,
        };
        Ok(self.observation.insert(observation))
    }

    /// For input that another program sends, and that was judged by other means.
    pub async fn allow(&mut self, _: Arc<crate::policy::Permit>) -> Result<()> {
        self.observation().await?.check()
    }

    pub async fn authorise(&mut self, element: Element, gesture: &Gesture) -> Result<AuthorisedAction> {
        self.authorise_again(element, gesture, None).await
    }

    async fn authorise_again(
        &mut self,
        mut element: Element,
        gesture: &Gesture,
        earlier: Option<&AuthorisedAction>,
    ) -> Result<AuthorisedAction> {
        // Switching routing on takes a moment, which must not fall between the last check and the input.
        self.actor.session.ensure_routing().await?;
        self.come_out_from_behind_popups().await;
        let follows_link = gesture.activates.is_some() && element.node().is_link() && self.observation.is_none();
        if follows_link && self.actor.await_save().await? {
            element = self.actor.refind(&element).await?;
        }
        let action = self.actor.authorise(element, gesture, earlier).await?;
        self.announce(&action, &action.target.element.reading.snapshot.secrets).await?;
        let Element { reading, ix } = &action.target.element;
        reading.refs.note_input(&reading.snapshot, *ix, gesture.activates.is_some());
        self.acted_on.add(&action.target.element);
        Ok(action)
    }

    /// For keys that go to whatever has the focus.
    pub(super) async fn authorise_keys(&mut self, intent: Intent) -> Result<AuthorisedAction<()>> {
        let action = self.actor.authorise_keys(intent).await?;
        self.announce(&action, &[]).await?;
        if self.acted_on.is_empty()
            && let Ok(Some(focused)) = self.actor.focused().await
        {
            self.acted_on.add(&focused);
        }
        Ok(action)
    }

    async fn announce<T>(&mut self, action: &AuthorisedAction<T>, secrets: &[String]) -> Result<()> {
        self.actor.tab.document().note_secrets(secrets);
        action.announce(self.actor.cause());
        let is_typing = self.actor.cause().progress().is_typing;
        let observation = self.observation().await?;
        observation.is_typing = is_typing;
        observation.check()
    }

    /// A tab behind its own popup draws about one frame a second, and what waits on frames outlasts the action.
    async fn come_out_from_behind_popups(&self) {
        let Actor { session, tab, .. } = &self.actor;
        let shares_window =
            tab.opener.is_some() || session.tabs().iter().any(|other| other.opener == Some(tab.page.id()));
        if shares_window && self.observation.is_none() && !session.is_attached() {
            drop(tab.page.bring_to_front().await);
        }
    }

    /// Runs work on the page while its writes are decided. `None` if a dialog opened or the page closed first.
    pub(super) async fn run<T>(&mut self, work: impl Future<Output = Result<T>>) -> Result<Option<T>> {
        match &mut self.observation {
            Some(observation) => observation.run(work).await,
            None => self.actor.tab.unless_dialog(work).await.map(Some),
        }
    }

    /// Like [`Self::run`], and also `None` once a navigation begins.
    pub(super) async fn unless_leaving<T>(&mut self, work: impl Future<Output = Result<T>>) -> Result<Option<T>> {
        match &mut self.observation {
            Some(observation) => observation.unless_leaving(work).await,
            None => self.run(work).await,
        }
    }

    /// Whether the guard swallowed the last input. If that input began a navigation, it landed.
    pub async fn missed(&mut self) -> Result<bool> {
        let page = self.actor.page().clone();
        Ok(self.unless_leaving(page.release_guard()).await?.unwrap_or(false))
    }

    /// Authorises a gesture and sends its input, again if the page redrew at the last instant and it was swallowed.
    pub(super) async fn perform<F>(
        &mut self,
        mut element: Element,
        gesture: &Gesture,
        input: impl Fn(Arc<AuthorisedAction>) -> F,
    ) -> Result<Performed>
    where
        F: Future<Output = Result<()>>,
    {
        let mut earlier: Option<Arc<AuthorisedAction>> = None;
        for _ in 0..MAX_MISSES {
            let action = Arc::new(self.authorise_again(element, gesture, earlier.as_deref()).await?);
            let went_through = match self.run(input(action.clone())).await {
                Err(error) if error.is(Reason::Detached) => false,
                outcome => outcome?.is_none() || !self.missed().await?,
            };
            if went_through {
                return Ok(Performed(action));
            }
            element = self.actor.refind(&action.target.element).await?;
            earlier = Some(action);
        }
        Err(restless(&element))
    }

    /// Waits for the page to answer what was done so far.
    pub(super) async fn settle(&mut self) -> Result<()> {
        let Some(observation) = &mut self.observation else { return Ok(()) };
        observation.settle().await?;
        observation.check()
    }

    pub async fn settled(&mut self) -> Result<Arc<Reading>> {
        self.settle().await?;
        self.actor.read().await
    }

    /// Looks at the written fields again: the page may undo them on blur, or a moment later.
    pub(super) async fn check_written(&mut self) -> Result<()> {
        let all = std::mem::take(&mut self.written);
        if all.is_empty() {
            return Ok(());
        }
        self.settle().await?;
        for (_, check) in all {
            check.run(self).await?;
        }
        self.commit(Commit::Return).await?;
        let Some(observation) = &mut self.observation else { return Ok(()) };
        observation.settle_again().await.and(observation.check())
    }

    /// Many fields take in their text only when they are left.
    pub(super) async fn commit(&mut self, how: Commit) -> Result<()> {
        let page = self.actor.page().clone();
        self.unless_leaving(page.commit(how)).await.map(drop)
    }

    /// A page may have saved a value that was then refused.
    fn with_writes(&self, error: Error) -> Error {
        let sent = self.actor.sent_lines().into_iter();
        let said = error.page_text.as_deref().unwrap_or_default();
        let unsaid: Vec<String> = sent.filter(|line| !said.contains(line)).collect();
        let lines = format!("{said}\n{}", unsaid.join("\n"));
        if unsaid.is_empty() { error } else { error.page_text(lines.trim_start()) }
    }

    /// Ends the call. If its `work` failed part of the way, the writes of the steps that ran are still decided.
    pub async fn finish(mut self, work: Result<()>) -> Result<ActionOutcome> {
        let checked = if work.is_ok() { self.check_written().await } else { work };
        if let Err(error) = checked {
            drop(self.settle().await);
            return Err(self.with_writes(error));
        }
        let outcome = match self.observation {
            Some(observation) => observation.finish().await?,
            None => ActionOutcome::default(),
        };
        Ok(ActionOutcome { acted_on: self.acted_on, remarks: self.remarks, ..outcome })
    }
}
