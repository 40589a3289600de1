//! Passes a person's clicks and drags on, and while recording, finds what they were aimed at.

use super::deeds::{Act, Spot};
use super::input::Press;
use super::turn::{Pointed, Takeover, briefly};
use crate::browser::{Button, Expected, InputKind, Point};
use crate::error::Result;
use crate::interaction::Element;
use crate::model::{Flags, Kind, Location};
use crate::session::Tab;

/// A button that comes up farther from where it went down has dragged.
const CLICK_RADIUS: f64 = 8.0;
const MAX_WORDS_CHARS: usize = 80;

impl Takeover {
    pub(super) async fn press(&mut self, tab: &Tab, press: Press) -> Result<()> {
        self.leave_focus().await;
        (self.pressed, self.choosing) = (None, None);
        tab.page.mouse_move(&self.permit, press.at, 1).await?;
        let pointed = self.pointed_at(tab, press.at).await;
        if press.button == Button::Left
            && let Some(select) = briefly(tab.page.drop_down_at(press.at)).await.flatten()
        {
            self.choosing = Some((select, tab.page.select_options(select).await?, pointed));
            return Ok(());
        }
        self.pressed = Some((press.at, pointed));
        self.send_button(tab, &press, true).await
    }

    pub(super) async fn release(&mut self, tab: &Tab, press: Press) -> Result<()> {
        let Some((from, pointed)) = self.pressed.take() else { return Ok(()) };
        let has_dragged = (press.at.x - from.x).hypot(press.at.y - from.y) > CLICK_RADIUS;
        if has_dragged {
            tab.page.mouse_move(&self.permit, press.at, 1).await?;
        }
        if let Some(pointed) = pointed {
            self.note_gesture(tab, pointed, &press, has_dragged).await;
        }
        self.send_button(tab, &press, false).await
    }

    pub(super) async fn choose(&mut self, tab: &Tab, index: usize) -> Result<()> {
        let Some((select, options, pointed)) = self.choosing.take() else { return Ok(()) };
        let Some(option) = options.get(index).filter(|option| !option.disabled) else { return Ok(()) };
        if let Some(Pointed { spot, .. }) = pointed {
            self.note(tab, Act::Set { field: spot, value: option.label.clone() });
        }
        tab.page.select(&self.permit, select, &[index]).await
    }

    async fn send_button(&self, tab: &Tab, press: &Press, is_down: bool) -> Result<()> {
        let _held = tab.page.hold_keys(&self.permit, &press.modifiers).await?;
        let count = press.count.clamp(1, 3);
        match is_down {
            true => tab.page.mouse_down(&self.permit, press.button, count).await,
            false => tab.page.mouse_up(&self.permit, press.button, count).await,
        }
    }

    async fn note_gesture(&mut self, tab: &Tab, Pointed { element, spot }: Pointed, press: &Press, has_dragged: bool) {
        let node = element.node();
        let act = match has_dragged {
            _ if node.has(Flags::CROSS_ORIGIN) => Act::Lost("it is in a frame of another site"),
            _ if &*node.role == "slider" => match briefly(tab.page.field_content(node.id)).await {
                Some(value) if node.has(Flags::EDITABLE) => Act::Set { field: spot, value },
                _ => Act::Lost("a drawn slider can be recorded only by its keys"),
            },
            // It selects text.
            true if node.has(Flags::EDITABLE) => return,
            true => match self.pointed_at(tab, press.at).await {
                Some(to) => Act::Drag { from: spot, to: to.spot },
                None => return,
            },
            false => {
                Act::Click { on: spot, button: press.button, count: press.count, modifiers: press.modifiers.clone() }
            }
        };
        let may_be_idle =
            !matches!(act, Act::Lost(_)) && (node.kind != Kind::Control || matches!(act, Act::Drag { .. }));
        self.note(tab, act);
        self.deeds.iter_mut().filter(|_| may_be_idle).for_each(|deeds| deeds.doubt_last(&element.reading));
    }

    /// `None` unless it is recording, and for the page's bare background.
    async fn pointed_at(&mut self, tab: &Tab, at: Point) -> Option<Pointed> {
        self.deeds.as_ref()?;
        let before = self.look(tab).await?;
        let point = Location { coordinate: Some(crate::model::Point { x: at.x, y: at.y }), ..Location::default() };
        // What lies at the point comes first, and then whatever holds it.
        let ids = briefly(tab.page.query(&point)).await?.ids;
        let hit = Expected { id: *ids.first()?, row: None, tokens: Vec::new() };
        let control = briefly(tab.page.prepare_at(&hit, InputKind::Hover, Some(at))).await.map(|it| it.facts.control);
        let reading = self.look(tab).await?;
        let element = |id| reading.snapshot.by_id(id).map(|ix| Element { reading: reading.clone(), ix });
        // The query has given the hit a node, which it would not have in a replay.
        let lasting = |id: u32| before.snapshot.by_id(id).and(element(id));
        let by_anchor = |element: Element| Pointed { spot: Spot::from(&element), element };
        let by_words = || {
            let element = element(hit.id)?;
            let words = reading.snapshot.text(reading.snapshot.span(element.ix), 4 * MAX_WORDS_CHARS);
            let is_short = (1..=MAX_WORDS_CHARS).contains(&words.trim().chars().count());
            is_short.then(|| Pointed { element, spot: Spot::Words(words.trim().to_owned()) })
        };
        let known = control.and_then(lasting).filter(|it| it.node().kind == Kind::Control).or_else(|| lasting(hit.id));
        known.map(by_anchor).or_else(by_words).or_else(|| ids.iter().find_map(|&id| lasting(id)).map(by_anchor))
    }
}
