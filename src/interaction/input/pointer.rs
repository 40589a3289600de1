//! Clicking and hovering.

use std::sync::Arc;
use std::time::{Duration, Instant};

use crate::browser::{Button, InputKind, Point};
use crate::error::{Error, Result};
use crate::interaction::authorising::authorised::AuthorisedAction;
use crate::interaction::{Element, Gesture, Interaction};
use crate::model::Location;
use crate::policy::classify::ActionKind;
use crate::policy::{Activity, Spend};
use crate::refs::Purpose;

/// How often the pointer follows a target that moves when it arrives.
const MAX_FOLLOWS: usize = 3;
/// Repeating ends in time for the call to say how far it came.
const MAX_REPEATING: Duration = Duration::from_secs(40);

pub struct Click {
    pub button: Button,
    pub count: u32,
    pub modifiers: Vec<String>,
    pub point: Option<Point>,
}

impl Default for Click {
    fn default() -> Self {
        Self { button: Button::Left, count: 1, modifiers: Vec::new(), point: None }
    }
}

impl Interaction {
    pub async fn click(&mut self, element: Element, click: &Click) -> Result<()> {
        let activates = (click.button != Button::Right).then_some(ActionKind::Click);
        let gesture =
            Gesture { point: click.point, ..Gesture::new(InputKind::Click, Activity::Click, activates, "click") };
        let press = |action: Arc<AuthorisedAction>| async move {
            action.click(click.button, click.count, &click.modifiers).await
        };
        self.actor.tab.document().caret_in = click.point.map(|_| element.node().id);
        let clicked = self.perform(element, &gesture, press).await?;
        let facts = &clicked.target().facts;
        if facts.submits && !facts.invalid.is_empty() {
            self.actor
                .tab
                .notify(format!("the browser does not submit a form with an invalid field. {}", facts.invalid));
        }
        Ok(())
    }

    /// Clicks up to `times` times, and lets the page answer each. Returns how many clicks were made.
    ///
    /// It ends early at a dialog, and after a click of tier 2, since a yes serves once.
    pub async fn click_repeatedly(
        &mut self,
        mut element: Element,
        location: &Location,
        click: &Click,
        times: usize,
    ) -> Result<usize> {
        let began = Instant::now();
        self.click(element.clone(), click).await?;
        for made in 1..times {
            let next = async {
                self.settle().await?;
                let actor = &self.actor;
                let is_stopped = actor.tab.open_dialog().is_some() || actor.page().loss().is_some();
                if is_stopped || actor.has_spent_yes() || began.elapsed() > MAX_REPEATING {
                    return Ok(false);
                }
                // The same element wherever it has moved, or else what the same call would find now.
                element = match actor.refind(&element).await {
                    Ok(same) if click.point.is_none() => same,
                    _ => actor.locate_again(location, Purpose::Press).await?,
                };
                actor.spend(Spend::Action)?;
                self.click(element.clone(), click).await.map(|()| true)
            };
            let counted =
                |error: Error| Error { message: format!("After {made} of {times} clicks: {}", error.message), ..error };
            if !next.await.map_err(counted)? {
                return Ok(made);
            }
        }
        Ok(times)
    }

    pub async fn hover(&mut self, element: Element, point: Option<Point>) -> Result<()> {
        let gesture = Gesture { point, ..Gesture::new(InputKind::Hover, Activity::Click, None, "hover") };
        let action = self.authorise(element, &gesture).await?;
        match point {
            Some(point) => self.run(action.move_pointer(point, 1)).await.map(drop),
            None => self.move_onto(&action).await.map(drop),
        }
    }

    /// Brings the pointer to rest on the target, and says where. `None` if the target went or was covered meanwhile.
    pub(in crate::interaction) async fn move_onto(&mut self, action: &AuthorisedAction) -> Result<Option<Point>> {
        let actor = self.actor.clone();
        let (mut element, mut point) = (action.target.element.clone(), action.target.point);
        let mut is_on_target = false;
        for _ in 0..MAX_FOLLOWS {
            // An element that was redrawn just now is found again below.
            drop(self.run(actor.page().guard_hover(element.node().id)).await);
            self.run(action.move_pointer(point, 1)).await?;
            // Looking again begins a new action in the page, which forgets this one's timers.
            self.settle().await?;
            // Leaving the last place can close a menu there, and entering this one can scroll it.
            let Ok(now) = actor.reach(element, InputKind::Hover).await else { break };
            is_on_target = now.point == point;
            (element, point) = (now.element, now.point);
            if is_on_target {
                break;
            }
        }
        self.missed().await?;
        Ok(is_on_target.then_some(point))
    }
}
