//! One place in a field of text: the caret, or given words. The rest of the text stays as it is, with its formats.

use std::ops::Range;

use async_trait::async_trait;

use super::code_editor::CodeEditor;
use super::rich_text::{RichText, bare, is_plain, lines};
use super::text::Text;
use crate::browser::{Caret, Span};
use crate::error::{Code, Error, Reason, Result};
use crate::interaction::fields::kind::{Content, Expectation, FieldKind, WENT_AWAY};
use crate::interaction::fields::markup::Markup;
use crate::interaction::fields::meaning::{Match, with_line_feeds};
use crate::interaction::fields::typing::takes_text;
use crate::interaction::{Actor, Element, Entry, Format, Interaction, Place};
use crate::model::Flags;

/// The field is read, compared and restored as the kind that it is.
pub struct Passage(pub &'static dyn FieldKind);

pub const IN_CODE: Passage = Passage(&CodeEditor);
pub const IN_RICH_TEXT: Passage = Passage(&RichText);
pub const IN_TEXT: Passage = Passage(&Text);

/// What is taken out of a text, and what is put in its place.
struct Splice {
    range: Range<usize>,
    text: String,
    /// Whether it takes the format of what stands before it.
    leans_back: bool,
}

#[async_trait]
impl FieldKind for Passage {
    fn recognise(&self, field: &Element, entry: &Entry) -> bool {
        entry.place.is_some() && takes_text(field) && !field.node().has(Flags::SECRET) && self.0.recognise(field, entry)
    }

    async fn read(&self, actor: &Actor, field: &Element) -> Result<Content> {
        self.0.read(actor, field).await
    }

    async fn write(
        &self,
        interaction: &mut Interaction,
        field: &Element,
        entry: &Entry,
        before: &Content,
    ) -> Result<Expectation> {
        let (actor, kind) = (interaction.actor.clone(), &field.node().extra().input_type);
        let plain = Entry { place: None, ..entry.clone() };
        if kind == "code" && matches!(entry.place, Some(Place::Caret)) {
            return at_hidden_caret(interaction, field, &plain, &before.concat()).await;
        }
        let held = actor.page().content_of(field.node().id).await?;
        if !held.is_exact {
            let message = "The editor shows only a part of its text, so the rest could not be kept.";
            return Err(Error::new(Code::UnsupportedContent, message).page_text(field.line()));
        }
        let Some(splice) = splice(&actor, field, entry, &held.text).await? else {
            return self.0.write(interaction, field, &plain, before).await;
        };
        let is_markdown = kind == "editor" && entry.format == Format::Markdown;
        let markup = if is_markdown { Markup::of_markdown(&splice.text) } else { Markup::of_text(&splice.text) };
        let mut wanted = held.text.clone();
        wanted.replace_range(splice.range.clone(), if is_markdown { &markup.text } else { &splice.text });
        if wanted == held.text && !is_markdown {
            return Ok(Expectation::Seen);
        }
        let action = interaction.enter(field, entry, Caret::Keep).await?;
        // A caret on an empty line has no text to be found by, and needs no moving.
        let is_selected = matches!(entry.place, Some(Place::Caret))
            || kind != "code"
                && interaction.run(action.select_span(Span::of(&held.text, &splice.range), splice.leans_back)).await?
                    == Some(true);
        if !is_selected {
            // Code has no formats to lose, and nor has an input without a selection.
            let whole = Entry { values: vec![wanted], replace: true, ..plain };
            return if kind == "editor" {
                Err(unselectable(field))
            } else {
                self.0.write(interaction, field, &whole, before).await
            };
        }
        if kind == "editor" {
            // An editor learns of the selection a moment later.
            interaction.run(action.press("Control")).await?;
            interaction.settle().await?;
        }
        let field = &actor.same_field(field).await?.unwrap_or(field.clone());
        match () {
            () if splice.text.is_empty() => interaction.edit(field, entry, Caret::Keep, &["Backspace"]).await?,
            () if kind == "editor" && (is_markdown || splice.text.contains('\n')) => {
                interaction.paste(field, entry, Caret::Keep, (&markup.text, &markup.html)).await?
            }
            () => {
                let format =
                    if kind == "editor" && !is_plain(&splice.text, entry) { Format::Paste } else { entry.format };
                interaction.type_keys(field, &Entry { format, ..plain }, &splice.text, Caret::Keep).await?;
            }
        }
        if kind != "editor" {
            return Ok(Expectation::Holds(field.clone(), vec![wanted]));
        }
        check_editor(interaction, field, &wanted, &held.formats).await
    }

    fn text_of(&self, content: &Content) -> String {
        self.0.text_of(content)
    }

    fn compare(&self, field: &Element, wanted: &Content, held: &Content) -> Match {
        self.0.compare(field, wanted, held)
    }

    async fn restore(
        &self,
        interaction: &mut Interaction,
        field: &Element,
        earlier: &Entry,
        held: &Content,
    ) -> Result<()> {
        self.0.restore(interaction, field, earlier, held).await
    }
}

/// `None` if the field has no caret to go by.
async fn splice(actor: &Actor, field: &Element, entry: &Entry, held: &str) -> Result<Option<Splice>> {
    let text = with_line_feeds(&entry.text());
    let Some(Place::Replacing(words) | Place::Before(words) | Place::After(words)) = &entry.place else {
        let span = actor.page().selected_span(field.node().id).await?;
        return Ok(span.map(|span| Splice { range: span.bytes_in(held), text, leans_back: true }));
    };
    let found = actor.occurrence(Some(field), words).await?;
    if found.text != held {
        return Err(crate::interaction::aiming::target::restless(field));
    }
    let Range { start, end } = found.range;
    Ok(Some(match entry.place {
        Some(Place::Before(_)) => Splice { range: start..start, text, leans_back: false },
        Some(Place::After(_)) => Splice { range: end..end, text, leans_back: true },
        _ if entry.format == Format::Markdown => Splice { range: start..end, text, leans_back: true },
        _ => {
            let (head, tail) = shared_words(&held[start..end], &text);
            let range = start + head.0..end - tail.0;
            Splice { range, text: text[head.1..text.len() - tail.1].to_owned(), leans_back: head.0 > 0 }
        }
    }))
}

/// The lengths, in each text, of the words that both begin with and of those that both end with. They are left alone.
fn shared_words(old: &str, new: &str) -> ((usize, usize), (usize, usize)) {
    let tokens = |text| unicode_segmentation::UnicodeSegmentation::split_word_bounds(text).collect::<Vec<&str>>();
    let (old, new) = (tokens(old), tokens(new));
    let is_same = |(a, b): &(&&str, &&str)| a == b || !a.contains('\n') && !b.contains('\n') && bare(a) == bare(b);
    let head = old.iter().zip(&new).take_while(is_same).count();
    let tail = old[head..].iter().rev().zip(new[head..].iter().rev()).take_while(is_same).count();
    let bytes = |tokens: &[&str]| tokens.iter().map(|token| token.len()).sum();
    ((bytes(&old[..head]), bytes(&new[..head])), (bytes(&old[old.len() - tail..]), bytes(&new[new.len() - tail..])))
}

async fn check_editor(
    interaction: &mut Interaction,
    field: &Element,
    wanted: &str,
    formats: &[String],
) -> Result<Expectation> {
    let page = interaction.actor.page().clone();
    let now = interaction.afterwards(field).await?;
    let Some(block) = now.clone().or(interaction.actor.focused().await?) else { return Ok(WENT_AWAY) };
    let held = page.content_of(block.node().id).await?;
    if bare(&held.text) != bare(wanted) {
        // A block editor makes a block of each paragraph.
        let is_spread = bare(wanted).contains(&bare(&held.text))
            && bare(&page.editors_content(block.node().id).await?.text).contains(&bare(wanted));
        return Ok(if is_spread { Expectation::Seen } else { Expectation::Holds(block, vec![lines(wanted)]) });
    }
    let count = |all: &[String], format: &String| all.iter().filter(|it| *it == format).count();
    if let Some(lost) = formats.iter().find(|format| count(&held.formats, format) < count(formats, format)) {
        interaction.remarks.add(format!("{} has lost a format with the old words: {lost}", block.handle()));
    }
    Ok(Expectation::Holds(block, vec![lines(wanted)]))
}

/// A code editor keeps its selection to itself, so the place is known only by the outcome.
async fn at_hidden_caret(
    interaction: &mut Interaction,
    field: &Element,
    entry: &Entry,
    before: &str,
) -> Result<Expectation> {
    let text = with_line_feeds(&entry.text());
    interaction.paste(field, entry, Caret::Keep, (&text, "")).await?;
    let Some(now) = interaction.afterwards(field).await? else { return Ok(WENT_AWAY) };
    let held = interaction.actor.page().content_of(now.node().id).await?;
    if !held.is_exact {
        return Ok(Expectation::Unreadable("the editor shows only a part of its text"));
    }
    let (before, after) = (with_line_feeds(before), with_line_feeds(&held.text));
    let is_spliced =
        |at: usize| before.strip_prefix(&after[..at]).is_some_and(|rest| rest.ends_with(&after[at + text.len()..]));
    let has_it = after.char_indices().any(|(at, _)| after[at..].starts_with(&text) && is_spliced(at));
    Ok(Expectation::Holds(now, vec![if has_it { held.text } else { format!("{before}{text}") }]))
}

fn unselectable(field: &Element) -> Error {
    let message = "Those words could not be selected, so nothing was typed.";
    Error::new(Code::ValidationFailed, message).because(Reason::InputDiscarded).page_text(field.line())
}
