//! Editable HTML, bare or under an editor that keeps a model of its own. Such an editor turns keys into lists and
//! curly quotes, so all but plain words are pasted.

use async_trait::async_trait;

use crate::browser::{Caret, Commit};
use crate::error::{Code, Error, Reason, Result};
use crate::interaction::fields::kind::{Content, Expectation, FieldKind, WENT_AWAY};
use crate::interaction::fields::markup::Markup;
use crate::interaction::fields::meaning::{Match, with_line_feeds};
use crate::interaction::fields::typing::MAX_KEYS;
use crate::interaction::{Actor, Element, Entry, Format, Interaction};
use crate::model::text::{fold_char, push_words};

const MAX_UNDO_STEPS: usize = 6;

pub struct RichText;

#[async_trait]
impl FieldKind for RichText {
    fn recognise(&self, field: &Element, _: &Entry) -> bool {
        field.node().extra().input_type == "editor"
    }

    /// Its text, its formats, and its HTML.
    async fn read(&self, actor: &Actor, field: &Element) -> Result<Content> {
        let (content, html) =
            (actor.page().content_of(field.node().id).await?, actor.page().editor_markup(field.node().id).await?);
        Ok(vec![lines(&content.text), content.formats.join(" "), html])
    }

    async fn write(
        &self,
        interaction: &mut Interaction,
        field: &Element,
        entry: &Entry,
        before: &Content,
    ) -> Result<Expectation> {
        let (source, page) = (with_line_feeds(&entry.text()), interaction.actor.page().clone());
        let is_markdown = entry.format == Format::Markdown;
        let markup = if is_markdown { Markup::of_markdown(&source) } else { Markup::of_text(source.trim()) };
        let everywhere = lines(&page.editors_content(field.node().id).await?.text);
        let kept = if entry.replace { String::new() } else { before[0].clone() };
        let mut field = field.clone();
        if kept.is_empty() && !before[0].is_empty() {
            field = empty(interaction, field, entry).await?;
        }
        if is_plain(&source, entry) {
            field = interaction.type_keys(&field, entry, &source, Caret::End).await?.unwrap_or(field);
        } else if !markup.text.is_empty() {
            // A paste loses the space or the break that sets it off from what is there.
            match source.chars().next().filter(|_| !kept.is_empty()) {
                Some(' ') => _ = interaction.type_keys(&field, entry, " ", Caret::End).await?,
                Some('\n') => interaction.paste(&field, entry, Caret::End, ("\n", "<p></p><p></p>")).await?,
                _ => {}
            }
            interaction.paste(&field, entry, Caret::End, (&markup.text, &markup.html)).await?;
        }
        if entry.fills {
            interaction.commit(Commit::IfEntered).await?;
        }
        let gap = source.chars().next().filter(|c| c.is_whitespace()).map(String::from).unwrap_or_default();
        let wanted = lines(&format!("{kept}{gap}{}", markup.text));
        let now = interaction.afterwards(&field).await?;
        if let Some(now) = &now {
            let held = page.content_of(now.node().id).await?;
            if bare(&held.text) == bare(&wanted) {
                check_formats(now, &markup, &held.formats)?;
                return Ok(Expectation::Holds(now.clone(), vec![wanted]));
            }
        }
        // A block editor makes a block of each paragraph, and may replace the one that was typed in.
        let Some(block) = now.clone().or(interaction.actor.focused().await?) else { return Ok(WENT_AWAY) };
        let held = page.editors_content(block.node().id).await?;
        let count = |text: &str| bare(text).matches(&bare(&wanted)).count();
        let replaced = if entry.replace { count(&before[0]) } else { 0 };
        let is_spread = now.is_none() || count(&self.read(&interaction.actor, &block).await?[0]) == 0;
        if is_spread && !wanted.is_empty() && count(&held.text) + replaced > count(&everywhere) {
            return check_formats(&block, &markup, &held.formats).map(|()| Expectation::Seen);
        }
        match now {
            Some(now) => Ok(Expectation::Holds(now, vec![wanted])),
            None if held.text.trim().is_empty() => Ok(WENT_AWAY),
            None => Err(not_kept("The editor replaced the block, and does not hold the text as it was given.", &block)),
        }
    }

    fn text_of(&self, content: &Content) -> String {
        content[0].clone()
    }

    /// Only an earlier value has formats to be compared.
    fn compare(&self, _: &Element, wanted: &Content, held: &Content) -> Match {
        let (text, now) = (&wanted[0], &held[0]);
        // What is added may begin a block of its own.
        let begins_block = now.len() > text.len() && text.replace('\n', "") == now.replace('\n', "");
        match () {
            () if wanted.get(1).is_some_and(|formats| *formats != held[1]) => Match::Different,
            () if text != now && (words(text) == words(now) || begins_block) => Match::Reformatted,
            () => Match::from(text == now),
        }
    }

    /// The editor's own history is the surest way back; else its earlier HTML is pasted.
    async fn restore(
        &self,
        interaction: &mut Interaction,
        field: &Element,
        earlier: &Entry,
        held: &Content,
    ) -> Result<()> {
        let (mut field, mut held) = (field.clone(), held.clone());
        for _ in 0..MAX_UNDO_STEPS {
            interaction.edit(&field, earlier, Caret::Keep, &["ControlOrMeta+z"]).await?;
            let Some(now) = interaction.afterwards(&field).await? else { return Ok(()) };
            let undone = self.read(&interaction.actor, &now).await?;
            if self.compare(&now, &earlier.values, &undone) == Match::Same {
                return Ok(());
            }
            field = now;
            if std::mem::replace(&mut held, undone) == held {
                break;
            }
        }
        if !held[0].is_empty() {
            field = empty(interaction, field, earlier).await?;
        }
        let formatted = Entry { format: Format::Markdown, ..earlier.clone() };
        match &earlier.values[..] {
            [text, _, html] if !text.is_empty() => {
                interaction.paste(&field, &formatted, Caret::End, (text, html)).await
            }
            _ => Ok(()),
        }
    }
}

/// Deleting all leaves the first block's kind, which the new text would take.
async fn empty(interaction: &mut Interaction, mut field: Element, entry: &Entry) -> Result<Element> {
    for keys in [&["ControlOrMeta+a", "Backspace"][..], &["Backspace"]] {
        interaction.edit(&field, entry, Caret::End, keys).await?;
        let Some(now) = interaction.afterwards(&field).await? else { return Ok(field) };
        field = now;
        let held = interaction.actor.page().content_of(field.node().id).await?;
        if !held.text.trim().is_empty() || !held.formats.iter().any(|format| format == "heading" || format == "list") {
            return Ok(field);
        }
    }
    let action = interaction.enter(&field, entry, Caret::End).await?;
    interaction.run(action.reset_block()).await?;
    Ok(interaction.afterwards(&field).await?.unwrap_or(field))
}

/// Short words that no editor takes for a command.
pub(super) fn is_plain(text: &str, entry: &Entry) -> bool {
    let is_harmless = |c: char| c.is_alphanumeric() || " .,;!?@/%&=$-".contains(c);
    let opens_list = text.trim_start_matches(|c: char| c.is_ascii_digit()).starts_with(['.', '-']);
    let is_words =
        text.chars().all(is_harmless) && !opens_list && !["--", "..", "  "].iter().any(|it| text.contains(it));
    let is_keyed = entry.delay.is_some() && !text.contains('\n') || is_words && text.chars().count() <= MAX_KEYS;
    entry.format == Format::Text && !text.is_empty() && is_keyed
}

fn check_formats(field: &Element, markup: &Markup, held: &[String]) -> Result<()> {
    let dropped: Vec<&str> =
        markup.formats.iter().copied().filter(|format| !held.iter().any(|it| it == format)).collect();
    match dropped.is_empty() {
        true => Ok(()),
        false => {
            Err(not_kept(&format!("The editor took the words, but not their format: {}.", dropped.join(", ")), field))
        }
    }
}

fn not_kept(message: &str, field: &Element) -> Error {
    Error::new(Code::ValidationFailed, message).because(Reason::InputDiscarded).page_text(field.line())
}

/// HTML has no runs of spaces, and editors differ in their empty lines.
pub(super) fn lines(text: &str) -> String {
    let tidy = |line: &str| {
        let mut words = String::new();
        push_words(&mut words, line.trim());
        words
    };
    text.lines().map(tidy).filter(|line| !line.is_empty()).collect::<Vec<_>>().join("\n")
}

/// With plain quotes and dashes.
fn words(text: &str) -> String {
    let plain = |c: char| if c.is_alphanumeric() { c } else { fold_char(c) };
    text.chars().map(plain).collect::<String>().replace('…', "...").split_whitespace().collect::<Vec<_>>().join(" ")
}

pub(super) fn bare(text: &str) -> String {
    words(text).replace(' ', "")
}
