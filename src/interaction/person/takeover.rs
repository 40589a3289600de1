//! Takes a tab over, passes the person's input on, and hands it back.

use std::sync::Arc;
use std::time::Duration;

use super::deeds::{Act, Deed};
use super::input::Input;
use super::turn::{Takeover, briefly};
use crate::browser::{DialogKind, LoadState, SelectOption};
use crate::error::{Code, Error, Reason, Result};
use crate::policy::{Permit, parse_url};
use crate::session::{Session, Tab};
use crate::store::Record;

const LOAD_WAIT: Duration = Duration::from_secs(15);

impl Takeover {
    /// A call that is changing the tab ends here.
    pub async fn begin(session: Arc<Session>, tab: &Tab) -> Self {
        tab.take_over();
        audit(&session, tab, "take_over");
        // That call may have left its guard up, which would swallow a click.
        briefly(tab.unless_dialog(tab.page.release_guard())).await;
        if !session.is_attached() {
            briefly(tab.unless_dialog(tab.page.bring_to_front())).await;
        }
        let (permit, _in_use) = (Permit::of_person(), session.in_use());
        Self { session, permit, focus: None, pressed: None, choosing: None, deeds: None, _in_use }
    }

    pub async fn hand_back(mut self) {
        self.leave_focus().await;
        self.tabs().first().inspect(|tab| audit(&self.session, tab, "hand_back"));
        self.session.hand_back().await;
    }

    /// Those that are still open, oldest first.
    pub fn tabs(&self) -> Vec<Arc<Tab>> {
        self.session.tabs().into_iter().filter(|tab| tab.is_taken_over()).collect()
    }

    pub async fn start_recording(&mut self) {
        self.leave_focus().await;
        self.deeds = Some(Default::default());
    }

    pub async fn stop_recording(&mut self) -> Option<Vec<Deed>> {
        self.leave_focus().await;
        if let Some(tab) = self.tabs().pop().filter(|_| self.deeds.is_some()) {
            self.look(&tab).await;
        }
        self.deeds.take().map(|deeds| deeds.all)
    }

    /// `None` unless it is recording.
    pub fn deeds(&self) -> Option<&[Deed]> {
        self.deeds.as_ref().map(|deeds| &deeds.all[..])
    }

    /// The options of a select that was just pressed. Its own list would be drawn outside the page.
    pub fn options(&self) -> Option<&[SelectOption]> {
        self.choosing.as_ref().map(|(_, options, _)| &options[..])
    }

    pub async fn send(&mut self, tab: &Arc<Tab>, input: Input) -> Result<()> {
        // Looking around is no input: what the page sends meanwhile may still be the agent's doing.
        if !matches!(input, Input::Move { .. } | Input::Wheel { .. }) {
            tab.note_persons_input();
        }
        let outcome = match input {
            Input::Dialog { accept, text } => self.answer_dialog(tab, accept, text).await,
            input => tab.unless_dialog(self.pass_on(tab, input)).await,
        };
        // The view shows a dialog, and a tab that has gone.
        outcome.or_else(|error| (error.is(Reason::Dialog) || tab.page.loss().is_some()).then_some(()).ok_or(error))
    }

    async fn pass_on(&mut self, tab: &Arc<Tab>, input: Input) -> Result<()> {
        let (page, permit) = (&tab.page, self.permit.clone());
        match input {
            Input::Move { at } => page.mouse_move(&permit, at, 1).await,
            Input::Wheel { at, by } => {
                page.mouse_move(&permit, at, 1).await.and(page.mouse_wheel(&permit, by.x, by.y).await)
            }
            Input::Down(press) => self.press(tab, press).await,
            Input::Up(press) => self.release(tab, press).await,
            Input::Choose { index } => self.choose(tab, index).await,
            Input::Text { text } => self.type_text(tab, &text, false).await,
            Input::Paste { text } => self.type_text(tab, &text, true).await,
            Input::Key { chord } => self.press_key(tab, &chord).await,
            Input::Open { address } => self.open(tab, &address).await,
            Input::Back => {
                self.leave(tab, Act::Back, async { page.back(LoadState::Commit, LOAD_WAIT).await.map(drop) }).await
            }
            Input::Reload => {
                self.leave(tab, Act::Reload, async { page.reload(LoadState::Commit, LOAD_WAIT).await.map(drop) }).await
            }
            Input::Dialog { .. } => Ok(()),
        }
    }

    async fn open(&mut self, tab: &Tab, address: &str) -> Result<()> {
        let (url, session) = (parse_url(address)?, self.session.clone());
        // What is opened here stays open to the agent.
        if session.reach.check_navigation(&url)?.is_some() {
            return Err(Error::new(Code::NavigationBlocked, "That site is not in ALLOW_ORIGINS."));
        }
        session.reach.open(&url, &self.permit);
        session.reach.note_page(&url);
        let going = async { tab.page.goto(url.as_str(), LoadState::Commit, LOAD_WAIT).await.map(drop) };
        self.leave(tab, Act::Open(url.clone()), going).await.map_err(|error| session.failure_for(&url).unwrap_or(error))
    }

    async fn leave(&mut self, tab: &Tab, act: Act, going: impl Future<Output = Result<()>>) -> Result<()> {
        self.leave_focus().await;
        self.note(tab, act);
        let _leaving = tab.begin_leaving();
        going.await
    }

    async fn answer_dialog(&mut self, tab: &Tab, accept: bool, text: Option<String>) -> Result<()> {
        let Some(dialog) = tab.dialog.send_replace(None) else { return Ok(()) };
        let text = text.filter(|_| dialog.kind == DialogKind::Prompt && accept);
        // In a replay, an alert closes by itself.
        if dialog.kind != DialogKind::Alert {
            self.note(tab, Act::Answer { accept, text: text.clone() });
        }
        if accept { dialog.accept(&self.permit, text.as_deref()).await } else { dialog.dismiss().await }
    }
}

/// That they did, and nothing of what they did.
fn audit(session: &Session, tab: &Tab, deed: &str) {
    let (name, page, url) = (Some(session.name.clone()), Some(tab.name.clone()), Some(tab.page.url()));
    session.host.record(Record { session: name, page, url, ..Record::new(deed, Default::default()) }, Vec::new());
}
