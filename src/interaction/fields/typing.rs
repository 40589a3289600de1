//! Sends text to a field as a person's keys, and follows the field if the page redraws it or passes its work on.

use crate::browser::{Caret, InputKind, Stroke};
use crate::error::{Code, Error, Reason, Result};
use crate::interaction::aiming::target::restless;
use crate::interaction::authorising::authorised::AuthorisedAction;
use crate::interaction::{Element, Entry, Format, Gesture, Interaction};
use crate::model::Flags;
use crate::policy::Activity;

/// Of a longer text only the first and the last character are keys, as when a person pastes.
pub const MAX_KEYS: usize = 100;
const MAX_STALLS: usize = 8;

pub fn takes_text(field: &Element) -> bool {
    let node = field.node();
    node.has(Flags::EDITABLE) && node.extra().options.is_empty()
        || matches!(&*node.role, "textbox" | "searchbox" | "spinbutton")
}

pub fn filling(field: &Element, entry: &Entry, verb: &'static str) -> Gesture {
    let mut gesture = Gesture::new(InputKind::Keys, Activity::Fill, None, verb);
    (gesture.classes, gesture.values) = (entry.class().into_iter().collect(), entry.shown(field).into());
    let is_agents = verb == "type" && entry.secret.is_none() && !entry.is_restored;
    gesture.text = Some(entry.text()).filter(|text| is_agents && !text.is_empty());
    gesture
}

impl Interaction {
    /// Gives the field the focus, and a permit for the entry.
    pub(super) async fn enter(&mut self, field: &Element, entry: &Entry, caret: Caret) -> Result<AuthorisedAction> {
        let mut field = field.clone();
        for _ in 0..MAX_STALLS {
            let action = self.authorise(field.clone(), &filling(&field, entry, "type")).await?;
            // The field may have become a password field, or the page another site's, since the first look.
            entry.check(&self.actor, &action.target.element)?;
            if entry.is_one_time_code(&self.actor, &action.target.element) {
                // The vault cannot know a code by the one digit in each of its boxes.
                drop(self.run(self.actor.page().clone().mark_secret(action.target.expected.id)).await);
            }
            field = match self.run(action.focus(caret)).await {
                Err(error) if error.is(Reason::Detached) => self.actor.refind(&field).await?,
                Err(error) if error.is(Reason::NotFocusable) => self.successor(&field, "").await?.ok_or(error)?,
                outcome => return outcome.map(|_| action),
            };
        }
        Err(restless(&field))
    }

    /// Presses keys that edit, such as Delete, with the field's content selected or the caret at its end.
    pub(super) async fn edit(&mut self, field: &Element, entry: &Entry, caret: Caret, keys: &[&str]) -> Result<()> {
        let mut field = field.clone();
        for _ in 0..MAX_STALLS {
            let action = self.enter(&field, entry, caret).await?;
            for key in keys {
                self.run(action.press(key)).await?;
            }
            if !self.missed().await? {
                return Ok(());
            }
            field = self.actor.refind(&field).await?;
        }
        Err(restless(&field))
    }

    /// Returns the field that took the last key, or `None` if the page moved on before that.
    pub(super) async fn type_keys(
        &mut self,
        field: &Element,
        entry: &Entry,
        text: &str,
        caret: Caret,
    ) -> Result<Option<Element>> {
        let mut action = self.enter(field, entry, caret).await?;
        let (mut done, mut stalls, mut one_by_one) = (0, 0, false);
        while done < text.len() {
            let stroke = next_stroke(text, done, entry, one_by_one);
            let Some(landed) = self.run(action.strike(stroke, entry.delay)).await?.flatten() else { return Ok(None) };
            done += landed;
            if landed == stroke.text().len() {
                continue;
            }
            (stalls, one_by_one) = (if landed == 0 { stalls + 1 } else { 0 }, true);
            let was = &action.target.element;
            if stalls > MAX_STALLS {
                return Err(restless(was));
            }
            let next = match self.successor(was, &text[..done]).await? {
                Some(next) => next,
                None => match self.actor.same_field(was).await? {
                    Some(same) => same,
                    None => self.afterwards(was).await?.ok_or_else(|| cut_short(was, &text[..done], text))?,
                },
            };
            let goes_on = done == 0 || matches!(caret, Caret::Keep) && next.node().id == was.node().id;
            action = self.enter(&next, entry, if goes_on { caret } else { Caret::End }).await?;
        }
        let (field, page) = (action.target.element, self.actor.page().clone());
        let looks = self.unless_leaving(async { tokio::try_join!(page.release_guard(), page.focused()) }).await?;
        // The last key may have been the one that opened an editor.
        if looks.and_then(|(_, focused)| focused).is_none_or(|id| id == field.node().id) {
            return Ok(Some(field));
        }
        Ok(Some(self.successor(&field, text).await?.unwrap_or(field)))
    }

    /// A new text field that the page has given the focus and what was typed so far, as a search box does that opens
    /// a palette.
    async fn successor(&mut self, field: &Element, typed: &str) -> Result<Option<Element>> {
        let is_new = |it: &Element| field.reading.snapshot.by_id(it.node().id).is_none();
        let Some(next) = self.actor.focused().await?.filter(takes_text).filter(is_new) else { return Ok(None) };
        let held = self.actor.page().field_content(next.node().id).await;
        Ok(held.is_ok_and(|held| held.ends_with(typed)).then_some(next))
    }

    /// Pastes at the caret. `html` may be empty.
    pub(super) async fn paste(
        &mut self,
        field: &Element,
        entry: &Entry,
        caret: Caret,
        (text, html): (&str, &str),
    ) -> Result<()> {
        let action = self.enter(field, entry, caret).await?;
        // Editors learn where the caret is from a key, and some save only as one is let go.
        self.run(action.press("Control")).await?;
        if self.missed().await?
            || self.run(action.paste(text, html, entry.format == Format::Markdown)).await? == Some(false)
        {
            return Err(restless(field));
        }
        self.run(action.press("Control")).await.map(drop)
    }
}

fn cut_short(field: &Element, typed: &str, text: &str) -> Error {
    let (typed, all) = (typed.chars().count(), text.chars().count());
    let message = format!("The field went away after {typed} of {all} characters, so the rest was not typed.");
    Error::new(Code::ValidationFailed, message).because(Reason::InputDiscarded).page_text(field.line())
}

/// As keys, a line break would be Enter and could submit, and a tab would leave the field.
fn next_stroke<'a>(text: &'a str, done: usize, entry: &Entry, one_by_one: bool) -> Stroke<'a> {
    let rest = &text[done..];
    let is_key = |c: char| c.is_ascii_graphic() || c == ' ';
    let is_foreign = |c: char| !c.is_ascii() && c.len_utf16() == 1 && c.is_alphanumeric();
    let is_long = entry.delay.is_none() && text.chars().nth(MAX_KEYS).is_some();
    if entry.format == Format::Paste {
        return Stroke::Inserted(rest);
    }
    if is_long && (done > 0 || !rest.starts_with(is_key)) && rest.len() > 1 {
        return Stroke::Inserted(rest.strip_suffix(is_key).unwrap_or(rest));
    }
    let run = |test: &dyn Fn(char) -> bool, singly: bool| {
        let first = rest.chars().next().map_or(0, char::len_utf8);
        &rest[..if singly { first } else { rest.find(|c| !test(c)).unwrap_or(rest.len()) }]
    };
    match () {
        () if rest.starts_with(is_key) => Stroke::Keys(run(&is_key, one_by_one || is_long)),
        () if rest.starts_with(is_foreign) => Stroke::ForeignKeys(run(&is_foreign, one_by_one)),
        () => Stroke::Inserted(run(&|c| !is_key(c) && !is_foreign(c), false)),
    }
}
