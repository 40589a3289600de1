//! Puts text in a field with trusted input, and checks that the field kept it.

use std::sync::Arc;
use std::time::Duration;

use crate::browser::{Approach, Caret};
use crate::error::{Code, Error, Reason, Result};
use crate::interaction::authorised::AuthorisedAction;
use crate::interaction::target::Target;
use crate::interaction::{Element, Entry, Gesture, Interaction};
use crate::model::Flags;
use crate::model::text::{clip, fold};
use crate::policy::Activity;

/// Input types whose value is picked, not typed, with the form that it takes.
const PICKED: [(&str, &str); 6] = [
    ("date", "YYYY-MM-DD"),
    ("time", "HH:MM"),
    ("datetime-local", "YYYY-MM-DDTHH:MM"),
    ("month", "YYYY-MM"),
    ("week", "YYYY-Www"),
    ("color", "#rrggbb"),
];
const MAX_RETYPED_CHARS: usize = 200;

impl Interaction {
    pub async fn enter_text(&mut self, field: Element, entry: &Entry) -> Result<()> {
        let node = field.node();
        let takes_text = node.has(Flags::EDITABLE) && node.extra().options.is_empty()
            || matches!(&*node.role, "textbox" | "searchbox" | "spinbutton");
        if !takes_text {
            let hint = format!(r#"fill_form(fields=[{{"ref":"{}","value":"…"}}])"#, field.handle());
            let refusal = Error::bad_params("The target is not a text field.")
                .because(Reason::NotATextField)
                .page_text(field.line());
            return Err(if node.is_field() {
                refusal.hint(hint)
            } else {
                refusal.hint(r#"get_page_view(view="forms")"#)
            });
        }
        if node.has(Flags::READ_ONLY) {
            return Err(Error::new(Code::ValidationFailed, "The field is read-only. If it opens a picker, click it.")
                .because(Reason::ReadOnly)
                .page_text(field.line()));
        }
        let mut gesture = Gesture::new(Approach::Keys, Activity::Fill, None, "type");
        (gesture.classes, gesture.values) = (entry.class().into_iter().collect(), entry.shown(&field).into());
        let picked = PICKED.iter().find(|(kind, _)| *kind == node.extra().input_type).map(|(_, form)| *form);
        if let Some(form) = picked.or((&*node.role == "slider").then_some("a number on one of its steps")) {
            return self.set_picked(field, &gesture, entry, form).await;
        }
        let (mut entry, is_paced) = (entry.clone(), entry.delay.is_some());
        loop {
            let actor = self.actor.clone();
            let write = |action: Arc<AuthorisedAction>| {
                let (field, entry, call) = (action.target.element.clone(), &entry, actor.clone());
                async move {
                    // The field may have become a password field, or the page another site's, since the first look.
                    Entry::new(
                        &call,
                        &field,
                        entry.secret.is_none().then(|| entry.text.clone()),
                        entry.secret.clone(),
                    )?;
                    action.focus(if entry.replace { Caret::All } else { Caret::End }).await?;
                    if field.node().extra().input_type == "code" {
                        return send_code(&action, entry).await;
                    }
                    let is_editor = field.node().extra().input_type == "editor";
                    let text = entry.text.replace("\r\n", "\n");
                    // Editors drop a line break that is inserted as text, and plain Enter may send a message.
                    for (index, line) in text.split(|c| c == '\n' && is_editor).enumerate() {
                        if index > 0 {
                            action.press("Shift+Enter").await?;
                        }
                        send(
                            &action,
                            &Entry { text: line.to_owned(), replace: entry.replace && index == 0, ..entry.clone() },
                        )
                        .await?;
                    }
                    Ok(())
                }
            };
            let typed = self.perform(field.clone(), &gesture, write).await?;
            let reached = typed.target();
            let Some(held) = self.content_of(reached).await? else { return Ok(()) };
            let was_empty = entry.replace || reached.element.node().value.as_deref().is_none_or(str::is_empty);
            let is_number = &*field.node().role == "spinbutton";
            // A code editor draws only the lines near its caret.
            let is_code = field.node().extra().input_type == "code";
            if is_code && keeps(&held, entry.text.trim_end().lines().last().unwrap_or_default(), entry.replace) {
                return Ok(());
            }
            if keeps(&held, &entry.text, entry.replace)
                && (!is_number
                    || held.contains(entry.text.trim())
                    || held.parse::<f64>().is_ok_and(|number| entry.text.trim().parse() == Ok(number)))
            {
                if !field.node().has(Flags::SECRET) && &*field.node().role != "combobox" && entry.secret.is_none() {
                    self.typed.retain(|(handle, _)| *handle != field.handle());
                    self.typed.push((field.handle(), entry.text));
                }
                return Ok(());
            }
            if self.spilled_over(reached, &held, &entry).await? {
                return Ok(());
            }
            // Masked fields and one-character boxes follow keys, not pasted text.
            if is_code || is_paced || entry.at_once || !was_empty || entry.text.chars().count() > MAX_RETYPED_CHARS {
                let is_secret = entry.secret.is_some() || field.node().has(Flags::SECRET);
                let now = if is_secret { String::new() } else { format!("\nit holds {:?}", clip(&held, 200)) };
                let message = "The field did not keep the text: the page discarded, cut or changed it.";
                return Err(Error::new(Code::ValidationFailed, message)
                    .because(Reason::InputDiscarded)
                    .page_text(format!("{}{now}", field.line())));
            }
            // And a date in sections takes only the whole.
            (entry.at_once, entry.replace) = (entry.delay.is_some(), true);
            entry.delay = (!entry.at_once).then_some(Duration::ZERO);
        }
    }

    /// Many fields judge their text only when they are left.
    pub(in crate::interaction) async fn commit_field(&mut self) -> Result<()> {
        let page = self.actor.page().clone();
        self.unless_leaving(page.commit_field()).await.map(drop)
    }

    /// Looks at the typed fields again once the page has answered: it may undo them on blur, or a moment later.
    pub(in crate::interaction) async fn check_typed(&mut self) -> Result<()> {
        let typed = std::mem::take(&mut self.typed);
        if typed.is_empty() {
            return Ok(());
        }
        let reading = match self.settled().await {
            Err(error) if error.is(Reason::Dialog) => return Ok(()),
            outcome => outcome?,
        };
        let (snapshot, page) = (&reading.snapshot, self.actor.page().clone());
        for (ix, text) in
            typed.into_iter().filter_map(|(handle, text)| Some((reading.refs.resolve(snapshot, handle).ok()?, text)))
        {
            let shown = snapshot[ix].value.as_deref().unwrap_or_default();
            // What is shown may be masked or cut.
            if !keeps(shown, &text, false)
                && !is_rewritten(shown, &text)
                && !keeps(&page.field_content(snapshot[ix].id).await?, &text, false)
            {
                let message = "A field took its text, and then the page cleared or changed it.";
                return Err(Error::new(Code::ValidationFailed, message)
                    .because(Reason::InputDiscarded)
                    .page_text(reading.line(ix)));
            }
        }
        Ok(())
    }

    /// `None` if the field went away, as it does when typing moves on to another view.
    async fn content_of(&mut self, reached: &Target) -> Result<Option<String>> {
        let page = self.actor.page().clone();
        match self.unless_leaving(page.field_content(reached.expected.id)).await {
            Err(error) if error.is(Reason::Detached) => Ok(None),
            outcome => outcome,
        }
    }

    /// A code is often typed into a row of boxes that pass the focus along.
    async fn spilled_over(&mut self, reached: &Target, held: &str, entry: &Entry) -> Result<bool> {
        let moved_on = self.actor.page().focused().await? != Some(reached.expected.id);
        Ok(moved_on && held.chars().count() == 1 && entry.text.starts_with(held))
    }

    async fn set_picked(&mut self, field: Element, gesture: &Gesture, entry: &Entry, form: &str) -> Result<()> {
        let action = self.authorise(field, gesture).await?;
        if self.run(action.set_value(entry.text.trim())).await? == Some(false) {
            return Err(Error::new(
                Code::ValidationFailed,
                format!("The field does not take that value. It takes {form}."),
            )
            .because(Reason::BadValue)
            .page_text(action.target.element.line()));
        }
        Ok(())
    }
}

/// All but the last character go in at once; the last is a real key, for widgets that listen to keys.
async fn send(action: &AuthorisedAction, entry: &Entry) -> Result<()> {
    let text = &entry.text;
    if text.is_empty() {
        return if entry.replace { action.press("Backspace").await } else { Ok(()) };
    }
    if entry.at_once {
        return action.insert_text(text).await;
    }
    let Some(delay) = entry.delay else {
        let (most, last) =
            text.split_at(text.len() - usize::from(text.ends_with(|c: char| c.is_ascii_graphic() || c == ' ')));
        if !most.is_empty() {
            action.insert_text(most).await?;
        }
        return if last.is_empty() { Ok(()) } else { action.type_keys(last, Duration::ZERO).await };
    };
    // As keys, a line break would be Enter and could submit, and a tab would leave the field.
    for piece in text.split_inclusive(['\n', '\t']) {
        let keys = piece.trim_end_matches(['\n', '\t']);
        action.type_keys(keys, delay).await?;
        if keys.len() < piece.len() {
            action.insert_text(&piece[keys.len()..]).await?;
        }
    }
    Ok(())
}

/// The editor keeps its own selection, and would answer a key by closing brackets.
async fn send_code(action: &AuthorisedAction, entry: &Entry) -> Result<()> {
    let to_end = if cfg!(target_os = "macos") { "Meta+ArrowDown" } else { "Control+End" };
    action.press(if entry.replace { "ControlOrMeta+a" } else { to_end }).await?;
    if entry.replace {
        action.press("Backspace").await?;
    }
    action.insert_text(&entry.text).await
}

/// "2027-01-20" and "January 20, 2027": a date that the page wrote in its own way.
fn is_rewritten(held: &str, text: &str) -> bool {
    let numbers = |text: &str| -> Vec<u32> { text.split(|c: char| !c.is_ascii_digit()).flat_map(str::parse).collect() };
    let (held, typed) = (numbers(held), numbers(text));
    let within = |few: &[u32], many: &[u32]| few.len() >= 2 && few.iter().all(|number| many.contains(number));
    held.iter().any(|number| (1900..2200).contains(number)) && (within(&held, &typed) || within(&typed, &held))
}

/// A field may add separators or change the case, as a phone number's mask does.
fn keeps(held: &str, text: &str, replaced: bool) -> bool {
    let core = |text: &str| fold(text).replace(|c: char| !c.is_alphanumeric(), "");
    match core(text) {
        wanted if wanted.is_empty() => held.contains(text.trim()) && (!replaced || core(held).is_empty()),
        wanted => core(held).contains(&wanted),
    }
}
