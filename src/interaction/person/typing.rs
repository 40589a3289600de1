//! Passes a person's keys on. What goes into a secret field is vaulted; while recording, a field's keys become one step.

use std::sync::Arc;
use std::time::Duration;

use super::deeds::{Act, Spot};
use super::turn::{Focus, Takeover, briefly};
use crate::error::Result;
use crate::interaction::Element;
use crate::model::{Flags, Node};
use crate::policy::name_of_secret;
use crate::session::Tab;

/// With Control, these change a text or what of it is selected.
const EDITING_LETTERS: &str = "abiuxyz";

fn holds_value(node: &Node) -> bool {
    (node.is_field() || node.has(Flags::EDITABLE)) && !node.is_checkable()
}

/// A select, a date or a slider takes a value, and not keys.
fn is_set_whole(node: &Node) -> bool {
    let extra = node.extra();
    node.picked_form().is_some()
        || !extra.options.is_empty() && !node.has(Flags::SECRET) && &*node.role != "textbox"
        || &*node.role == "slider"
}

/// Whether all that the key does is in the value that the field ends up with.
fn edits(chord: &str, node: &Node) -> bool {
    let (has_control, key) = (chord.contains("Control"), chord.rsplit('+').next().unwrap_or_default());
    match key {
        "Backspace" | "Delete" | "ArrowLeft" | "ArrowRight" | "Home" | "End" => true,
        "Enter" => node.extra().has_lines && !has_control,
        "ArrowUp" | "ArrowDown" => node.extra().has_lines || is_set_whole(node) || &*node.role == "spinbutton",
        _ => has_control && key.len() == 1 && EDITING_LETTERS.contains(&key.to_lowercase()),
    }
}

impl Focus {
    fn field(&self) -> Option<&Node> {
        self.element.as_ref().map(Element::node).filter(|node| holds_value(node))
    }

    fn spot(&self) -> Option<Spot> {
        self.element.as_ref().map(Spot::from)
    }

    fn edit(&mut self, change: impl FnOnce(&mut String)) {
        change(&mut self.typed);
        self.is_edited = true;
        if self.secret.is_some() {
            self.tab.note_typed_secret(&self.typed);
        }
    }
}

impl Takeover {
    pub(super) async fn type_text(&mut self, tab: &Arc<Tab>, text: &str, is_pasted: bool) -> Result<()> {
        let focus = self.find_focus(tab).await;
        if focus.field().is_some() || focus.secret.is_some() {
            focus.edit(|typed| typed.push_str(text));
        } else if !is_pasted {
            let on = focus.spot();
            for key in text.chars() {
                let chord = if key == ' ' { "Space".to_owned() } else { key.to_string() };
                self.note(tab, Act::Press { on: on.clone(), chord });
            }
        }
        match is_pasted {
            true => tab.page.insert_text(&self.permit, text).await,
            false => tab.page.type_text(&self.permit, text, Duration::ZERO).await,
        }
    }

    pub(super) async fn press_key(&mut self, tab: &Arc<Tab>, chord: &str) -> Result<()> {
        let focus = self.find_focus(tab).await;
        let is_unseen = focus.secret.is_some() && focus.field().is_none();
        if focus.field().is_some_and(|node| edits(chord, node)) || is_unseen && chord == "Backspace" {
            focus.edit(|typed| _ = (chord == "Backspace").then(|| typed.pop()));
        } else {
            let on = focus.spot();
            self.leave_focus().await;
            // A step names its own target, and scrolls to it.
            let only_moves = chord.ends_with("Tab")
                || on.is_none() && ["Arrow", "Page", "Home", "End"].iter().any(|key| chord.starts_with(key));
            if !only_moves {
                self.note(tab, Act::Press { on, chord: chord.to_owned() });
            }
        }
        tab.page.key_press(&self.permit, chord).await
    }

    /// The page may move the focus by itself, so this asks before every key.
    async fn find_focus(&mut self, tab: &Arc<Tab>) -> &mut Focus {
        let focused = briefly(tab.page.focused()).await;
        let place = (tab.page.document_number(), focused.flatten());
        let known =
            self.focus.take_if(|focus| Arc::ptr_eq(&focus.tab, tab) && (focus.place == place || focused.is_none()));
        if let Some(known) = known {
            return self.focus.insert(known);
        }
        let reading = self.look(tab).await;
        let element = reading.and_then(|reading| Some(Element { ix: reading.snapshot.by_id(place.1?)?, reading }));
        let node = element.as_ref().map(Element::node);
        // A code that is spread over several boxes is one secret.
        let is_next_box = node.is_some_and(|node| node.has(Flags::SECRET) && node.extra().room != 0);
        if let Some(first_box) = self.focus.take_if(|focus| is_next_box && focus.secret.is_some()) {
            return self.focus.insert(Focus { place, ..first_box });
        }
        self.leave_focus().await;
        // Where it cannot be seen what takes the keys, they may be a password.
        let is_secret =
            focused.is_none() || node.map_or(place.1.is_some(), |it| it.has(Flags::SECRET | Flags::CROSS_ORIGIN));
        let before = match node.filter(|node| self.deeds.is_some() && holds_value(node) && !is_secret) {
            Some(node) => briefly(tab.page.content_of(node.id)).await.map(|content| content.text).unwrap_or_default(),
            None => String::new(),
        };
        let (url, secret) = (tab.page.url(), is_secret.then(|| tab.begin_secret()));
        let typed = String::new();
        self.focus.insert(Focus { tab: tab.clone(), place, element, url, before, typed, is_edited: false, secret })
    }

    /// Before any input that could send what was typed.
    pub(super) async fn leave_focus(&mut self) {
        let Some(focus) = self.focus.take().filter(|focus| focus.is_edited) else { return };
        let (tab, session) = (&focus.tab, self.session.clone());
        let field = focus.field().filter(|_| tab.page.document_number() == focus.place.0);
        let held = match field.filter(|node| node.extra().room == 0 || focus.secret.is_none()) {
            Some(node) => briefly(tab.unless_dialog(tab.page.content_of(node.id))).await.map(|content| content.text),
            None => None,
        };
        let held = held.unwrap_or_else(|| format!("{}{}", focus.before, focus.typed));
        if focus.secret.is_some() {
            [&focus.typed, &held].into_iter().for_each(|secret| session.host.vault.insert(secret));
            focus.url.parse().iter().for_each(|url| session.context.note_sign_in(url));
        }
        if self.deeds.is_none() {
            return;
        }
        let act = match focus.field().zip(focus.spot()) {
            None => Act::Lost("its field could not be read"),
            Some((_, field)) if focus.secret.is_some() => {
                Act::TypeSecret { field, name: name_of_secret(&session.host.settings, &held).map(str::to_owned) }
            }
            Some(_) if held == focus.before => return,
            Some((node, field)) if is_set_whole(node) => {
                let options = if node.extra().options.is_empty() {
                    None
                } else {
                    briefly(tab.page.select_options(node.id)).await
                };
                let chosen = options.into_iter().flatten().find(|option| option.selected);
                Act::Set { field, value: chosen.map_or(held, |option| option.label) }
            }
            // The rest of a document may differ next time, and has formats that its text does not show.
            Some((node, field)) => match held.strip_prefix(&focus.before).filter(|_| node.extra().has_lines) {
                Some(added) if !focus.before.trim().is_empty() => {
                    Act::Type { field, text: added.to_owned(), adds: true }
                }
                _ => Act::Type { field, text: held, adds: false },
            },
        };
        self.deeds.iter_mut().for_each(|deeds| deeds.note(tab, focus.url.clone(), act.clone()));
    }
}
