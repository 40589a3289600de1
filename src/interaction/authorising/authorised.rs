//! The second stage of an action: judges a target, asks if need be, and checks it again just before acting.
//!
//! The permit never leaves this file, so input takes nothing less than an [`AuthorisedAction`].

use std::sync::Arc;
use std::time::Duration;

use url::Url;

use super::summary::{changed_first, control, describe, is_unchanged, link_values, shape};
use crate::browser::{Button, Caret, Page, Point, Span, Stroke};
use crate::config::GateClass;
use crate::error::{Code, Error, Reason, Result};
use crate::interaction::aiming::target::Target;
use crate::interaction::stakes::stakes;
use crate::interaction::{Actor, Element, Gesture, Intent};
use crate::policy::classify::{self, ActionKind, FieldFacts, Finding};
use crate::policy::{Permit, Request};
use crate::session::Control;

/// A permit for one gesture on one target. Keys for whatever has the focus have `()` for a target.
pub struct AuthorisedAction<T = Target> {
    pub target: T,
    page: Page,
    permit: Arc<Permit>,
    control: Control,
    /// What the label of a mere opener says, for the writes that it may send after all.
    deferred: Option<Finding>,
    is_typing: bool,
}

impl Actor {
    /// `earlier` is a try that the page swallowed; its permit holds while the target is unchanged.
    pub(in crate::interaction) async fn authorise(
        &self,
        element: Element,
        gesture: &Gesture,
        earlier: Option<&AuthorisedAction>,
    ) -> Result<AuthorisedAction> {
        let target = self.reach_at(element, gesture.input, gesture.point).await?;
        self.tab.document().acted_on = Some((self.cause().id, target.expected.id));
        let (finding, deferred) = findings(&target, gesture);
        let request = self.request_for(&target, gesture, finding)?;
        let is_typing = gesture.verb == "type";
        let authorised = |target: Target, permit| {
            let control = control(&target, " ");
            AuthorisedAction { target, page: self.page().clone(), permit, control, deferred, is_typing }
        };
        if let Some(earlier) = earlier.filter(|earlier| is_unchanged(&earlier.target, &target)) {
            return Ok(authorised(target, earlier.permit.clone()));
        }
        self.take_over_yes(&target, gesture, &request);
        let asks = self.supervisor.would_ask(&request);
        let offlist = request.classes.contains(&GateClass::NavigationOfflist);
        let mut hidden = Vec::new();
        if asks {
            self.page().release_guard().await?;
            if request.classes.contains(&GateClass::BroadcastSubmit) {
                hidden = self.page().fields().await?;
            }
        }
        let permit = self.ask_about(self.intent(&target, gesture, request, asks, &hidden).found(finding)).await?;
        if let (true, Ok(link)) = (offlist, Url::parse(&target.facts.href)) {
            self.session.reach.open(&link, &permit);
        }
        Ok(authorised(if asks { self.recheck(&target, gesture).await? } else { target }, permit))
    }

    pub(in crate::interaction) async fn authorise_keys(&self, intent: Intent) -> Result<AuthorisedAction<()>> {
        let (permit, page) = (self.supervisor.authorise(intent).await?, self.page().clone());
        Ok(AuthorisedAction { target: (), page, permit, control: Control::default(), deferred: None, is_typing: false })
    }

    /// After a no, the page may not send by itself what was entered for the action.
    pub(super) async fn ask_about(&self, intent: Intent) -> Result<Arc<Permit>> {
        self.supervisor.authorise(intent).await.inspect_err(|error| {
            if error.code == Code::ConfirmationRequired {
                self.session.refuse_action(&self.tab, self.cause(), true);
            }
        })
    }

    /// `fields` are all of the page's, for the addresses that a message's chips stand for.
    fn intent(
        &self,
        target: &Target,
        gesture: &Gesture,
        request: Request,
        is_shown: bool,
        fields: &[FieldFacts],
    ) -> Intent {
        let activates = gesture.activates.is_some();
        let mut values: Vec<String> = self.vault().reveal(&gesture.values).lines().map(str::to_owned).collect();
        if activates && is_shown {
            let addresses = fields.iter().filter(|field| !field.value.is_empty());
            values.extend(addresses.map(|field| format!("{} = {}", field.name, field.value)));
            values.extend(stakes(&self.tab, &request.classes));
            values.extend(link_values(target, self.vault()));
            let entered = self.tab.document().entered.clone();
            values.extend(changed_first(target, &entered));
            let plan = self.cause().progress().plan.clone();
            values.extend(plan.into_iter().filter(|step| step.starts_with("keys = ")));
        }
        let submits = activates && target.facts.submits;
        let link = match gesture.verb {
            _ if submits => " by ",
            "click" | "hover" | "drag" => " ",
            _ => " in ",
        };
        let verb = if submits { "submit a form" } else { gesture.verb };
        Intent::new(request, verb).on(control(target, link)).target(describe(target)).listing(values)
    }

    /// A yes to "Delete" that only opened a dialog also answers that dialog's own question. A price may be new there.
    fn take_over_yes(&self, target: &Target, gesture: &Gesture, request: &Request) {
        let earlier = self.tab.document().cause.clone().filter(|earlier| earlier.id != self.cause().id);
        let earlier = earlier.filter(|earlier| earlier.progress().may_open_dialog && is_in_dialog(target));
        // A box to tick or a name to type in the dialog does not use it up.
        let prepares = target.element.node().is_field() && request.classes.is_empty();
        let confirms = gesture.activates.is_some() && request.classes == [GateClass::DestructiveSubmit];
        if let Some(earlier) = earlier.as_ref().filter(|_| prepares || confirms) {
            self.session.consent.hand_on(earlier.id, self.cause().id, confirms);
        }
        let mut progress = self.cause().progress();
        progress.may_open_dialog = !is_in_dialog(target) || prepares && (earlier.is_some() || progress.may_open_dialog);
    }

    fn request_for(&self, target: &Target, gesture: &Gesture, finding: Option<Finding>) -> Result<Request> {
        let link = Url::parse(&target.facts.href)
            .ok()
            .filter(|link| gesture.activates.is_some() && link.scheme().starts_with("http"));
        let offlist = link
            .map(|link| self.session.reach.check_navigation(&link).map_err(|error| error.page_text(link.as_str())))
            .transpose()?;
        let mut request =
            Request::new(gesture.activity, &self.url_of(&target.element)).with(gesture.classes.iter().copied());
        request.text.clone_from(&gesture.text);
        if gesture.activates.is_some() {
            let facts = &target.facts;
            let address = facts.form.as_ref().filter(|_| facts.submits).map_or(&facts.href, |form| &form.action);
            request.destination = Url::parse(address).ok().filter(|url| url.scheme().starts_with("http"));
            request.shape = finding.map(|_| shape(target, request.destination.as_ref().unwrap_or(&request.url)));
        }
        Ok(request.with(finding.map(|finding| finding.class)).with(offlist.flatten()))
    }

    /// The page ran on while the person was asked.
    async fn recheck(&self, shown: &Target, gesture: &Gesture) -> Result<Target> {
        let swapped = |now: String| {
            let message = "The target or its form changed while the person was asked, so nothing was done.";
            Error::new(Code::TargetChanged, message).because(Reason::Swapped).page_text(now)
        };
        let element = match self.refind(&shown.element).await {
            Err(error) if matches!(error.code, Code::StaleAnchor | Code::TargetChanged) => {
                return Err(swapped(error.page_text.unwrap_or_default().into()));
            }
            outcome => outcome?,
        };
        let now = self.reach_at(element, gesture.input, gesture.point).await?;
        if !is_unchanged(shown, &now) {
            self.page().release_guard().await?;
            return Err(swapped(format!("now: {}", now.element.line())));
        }
        Ok(now)
    }
}

fn is_in_dialog(target: &Target) -> bool {
    target.element.reading.snapshot.enclosing(target.element.ix, |above| above.is_dialog()).is_some()
}

/// What to ask about now, and what only if a write follows: a tab or a menu's button just opens the real question.
fn findings(target: &Target, gesture: &Gesture) -> (Option<Finding>, Option<Finding>) {
    let Some(kind) = gesture.activates else { return (None, None) };
    let mut facts = target.action_facts(kind, &gesture.key);
    let is_tab = facts.role == "tab";
    let only_opens =
        (is_tab || target.facts.opens) && !facts.submits && facts.method.is_empty() && facts.href.is_empty();
    if only_opens && is_tab {
        facts.role = "button".into();
    }
    let finding = classify::action(&facts);
    // Enter mostly takes a suggestion there. If the form is sent after all, the ledger holds it.
    let picks = facts.role == "combobox"
        && kind != ActionKind::Submit
        && facts.form.as_ref().is_some_and(|form| form.method == "post");
    if picks || only_opens && !target.element.node().is_field() {
        return (None, finding);
    }
    // A link's script may send what its label says, whatever its address.
    let as_button =
        (finding.is_none() && !facts.href.is_empty()).then(|| classify::ActionFacts { href: String::new(), ..facts });
    (
        finding,
        as_button.and_then(|facts| classify::action(&facts)).filter(|it| it.class == GateClass::DestructiveSubmit),
    )
}

impl<T> AuthorisedAction<T> {
    /// Tells the ledger what the writes that follow come from.
    pub(in crate::interaction) fn announce(&self, cause: &crate::session::Cause) {
        let mut progress = cause.progress();
        (progress.control, progress.deferred, progress.is_typing) =
            (self.control.clone(), self.deferred, self.is_typing);
        progress.seen = 0;
    }

    pub(in crate::interaction) async fn press(&self, chord: &str) -> Result<()> {
        self.page.key_press(&self.permit, chord).await
    }
}

impl AuthorisedAction {
    pub(in crate::interaction) async fn click(&self, button: Button, count: u32, modifiers: &[String]) -> Result<()> {
        let _held = self.page.hold_keys(&self.permit, modifiers).await?;
        if self.page.has_touch() && button == Button::Left && count == 1 && modifiers.is_empty() {
            return self.page.tap(&self.permit, self.target.point).await;
        }
        self.page.mouse_click(&self.permit, self.target.point, button, count).await
    }

    pub(in crate::interaction) async fn move_pointer(&self, to: Point, steps: u32) -> Result<()> {
        self.page.mouse_move(&self.permit, to, steps).await
    }

    pub(in crate::interaction) async fn turn_wheel(&self, pixels: f64) -> Result<()> {
        self.page.mouse_wheel(&self.permit, 0.0, pixels).await
    }

    pub(in crate::interaction) async fn press_button(&self) -> Result<()> {
        self.page.mouse_down(&self.permit, Button::Left, 1).await
    }

    pub(in crate::interaction) async fn release_button(&self) -> Result<()> {
        self.page.mouse_up(&self.permit, Button::Left, 1).await
    }

    pub(in crate::interaction) async fn lift(&self, at: Point) -> Result<()> {
        self.page.lift_drag(&self.permit, at).await
    }

    pub(in crate::interaction) async fn carry_to(&self, to: Point, steps: u32) -> Result<()> {
        self.move_pointer(to, steps).await?;
        self.page.carry_drag(&self.permit, to).await
    }

    pub(in crate::interaction) async fn cancel_drag(&self, at: Point) -> Result<()> {
        self.page.cancel_drag(&self.permit, at).await
    }

    pub(in crate::interaction) async fn drop_at(&self, at: Point) -> Result<()> {
        self.page.drop_drag(&self.permit, at).await
    }

    /// Also guards the target for the next key.
    pub(in crate::interaction) async fn focus(&self, caret: Caret) -> Result<()> {
        if self.page.focus(&self.permit, &self.target.expected, caret).await? {
            return Ok(());
        }
        let message = "The target does not take the keyboard's focus, so nothing was typed.";
        let refusal = Error::new(Code::ValidationFailed, message).because(Reason::NotFocusable);
        Err(refusal.page_text(self.target.element.line()))
    }

    /// How many of the stroke's bytes reached the target, or `None` if the document was replaced meanwhile.
    pub(in crate::interaction) async fn strike(
        &self,
        stroke: Stroke<'_>,
        delay: Option<Duration>,
    ) -> Result<Option<usize>> {
        self.page.strike(&self.permit, self.target.expected.id, stroke, delay.unwrap_or_default()).await
    }

    pub(in crate::interaction) async fn strike_anywhere(
        &self,
        stroke: Stroke<'_>,
        delay: Option<Duration>,
    ) -> Result<()> {
        self.page.strike_anywhere(&self.permit, stroke, delay.unwrap_or_default()).await.map(drop)
    }

    /// Whether the target still had the focus, and so took it.
    pub(in crate::interaction) async fn paste(&self, text: &str, html: &str, formatted: bool) -> Result<bool> {
        self.page.paste(&self.permit, self.target.expected.id, text, html, formatted).await
    }

    pub(in crate::interaction) async fn select_span(&self, span: Span, leans_back: bool) -> Result<bool> {
        self.page.select_span(&self.permit, self.target.expected.id, span, leans_back).await
    }

    pub(in crate::interaction) async fn reset_block(&self) -> Result<()> {
        self.page.reset_block(&self.permit, self.target.expected.id).await
    }

    pub(in crate::interaction) async fn select(&self, indexes: &[usize]) -> Result<()> {
        self.page.select(&self.permit, self.target.expected.id, indexes).await
    }

    /// Whether the field took the value.
    pub(in crate::interaction) async fn set_value(&self, value: &str) -> Result<bool> {
        self.page.set_value(&self.permit, self.target.expected.id, value).await
    }
}
