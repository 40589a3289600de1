//! One value in a row of small boxes: a one-time code, a phone number in three parts.

use async_trait::async_trait;

use crate::browser::Caret;
use crate::error::{Code, Error, Reason, Result};
use crate::interaction::fields::kind::{Content, Expectation, FieldKind, WENT_AWAY};
use crate::interaction::fields::meaning::Match;
use crate::interaction::{Actor, Element, Entry, Interaction};
use crate::model::Kind;

/// Boxes that state no length are told from a row of quantities by their number, and by passing the focus on.
const FEWEST_UNSIZED: usize = 4;

pub struct SplitBoxes;

#[async_trait]
impl FieldKind for SplitBoxes {
    fn recognise(&self, field: &Element, entry: &Entry) -> bool {
        let (boxes, length) = (boxes(field), characters(entry).len());
        match rooms(&boxes) {
            Some(rooms) => boxes.len() > 1 && length > rooms[0],
            None => boxes.len() >= FEWEST_UNSIZED && length == boxes.len() && length == entry.text().chars().count(),
        }
    }

    async fn read(&self, actor: &Actor, field: &Element) -> Result<Content> {
        let mut content = Content::new();
        for each in boxes(field) {
            content.push(actor.page().field_content(each.node().id).await?);
        }
        Ok(content)
    }

    async fn write(
        &self,
        interaction: &mut Interaction,
        field: &Element,
        entry: &Entry,
        before: &Content,
    ) -> Result<Expectation> {
        let (all, characters) = (boxes(field), characters(entry));
        let Some(rooms) = rooms(&all) else { return follow_focus(interaction, &all, entry, before).await };
        if characters.len() > rooms.iter().sum() {
            let message = format!("Its boxes take {} characters in all.", rooms.iter().sum::<usize>());
            return Err(Error::new(Code::ValidationFailed, message).because(Reason::BadValue).page_text(field.line()));
        }
        let mut rest = characters.into_iter();
        let pieces: Content = rooms.iter().map(|room| rest.by_ref().take(*room).collect()).collect();
        let is_whole = fill(interaction, &all, entry, &pieces, before).await?;
        Ok(if is_whole { Expectation::Holds(field.clone(), pieces) } else { WENT_AWAY })
    }

    fn compare(&self, _: &Element, wanted: &Content, held: &Content) -> Match {
        Match::from(wanted.join("\n").to_lowercase() == held.join("\n").to_lowercase())
    }

    async fn restore(
        &self,
        interaction: &mut Interaction,
        field: &Element,
        earlier: &Entry,
        held: &Content,
    ) -> Result<()> {
        fill(interaction, &boxes(field), earlier, &earlier.values, held).await.map(drop)
    }
}

/// Empties the boxes first, or a page that sends a full code would send one of old and new. Whether all were typed.
async fn fill(
    interaction: &mut Interaction,
    boxes: &[Element],
    entry: &Entry,
    pieces: &Content,
    held: &Content,
) -> Result<bool> {
    boxes.iter().for_each(|each| _ = each.handle());
    for (each, held) in boxes.iter().zip(held).rev().filter(|(_, held)| !held.is_empty()) {
        let Some(now) = interaction.actor.same_field(each).await? else { return Ok(false) };
        interaction.type_over(&now, entry, "", held).await?;
    }
    for (each, piece) in boxes.iter().zip(pieces).filter(|(_, piece)| !piece.is_empty()) {
        let Some(now) = interaction.afterwards(each).await? else { return Ok(false) };
        interaction.type_keys(&now, entry, piece, Caret::All).await?;
    }
    Ok(true)
}

/// Types the first character, and the others in the next boxes only if the page then moves the focus there.
async fn follow_focus(
    interaction: &mut Interaction,
    boxes: &[Element],
    entry: &Entry,
    before: &Content,
) -> Result<Expectation> {
    let mut pieces: Content = entry.text().chars().map(String::from).collect();
    let second = boxes[1].handle();
    interaction.type_over(&boxes[0], entry, &pieces[0], &before[0]).await?;
    let Some(first) = interaction.afterwards(&boxes[0]).await? else { return Ok(WENT_AWAY) };
    if interaction.actor.focused().await?.is_some_and(|focused| focused.handle() == second) {
        let is_whole = fill(interaction, &boxes[1..], entry, &pieces[1..].to_vec(), &before[1..].to_vec()).await?;
        return Ok(if is_whole { Expectation::Holds(first, pieces) } else { WENT_AWAY });
    }
    interaction.type_keys(&first, entry, &pieces.split_off(1).concat(), Caret::End).await?;
    Ok(Expectation::Holds(first, [vec![entry.text()], before[1..].to_vec()].concat()))
}

/// The field and the small boxes that follow it, with nothing but separators between.
fn boxes(field: &Element) -> Vec<Element> {
    let snapshot = &field.reading.snapshot;
    let is_between = |ix: usize| match snapshot[ix].kind {
        Kind::Text => !snapshot[ix].name.contains(char::is_alphanumeric),
        kind => matches!(kind, Kind::Block | Kind::Span | Kind::Hidden),
    };
    let following = (field.ix..snapshot.nodes.len()).filter(|&ix| !is_between(ix));
    following.take_while(|&ix| snapshot[ix].extra().room != 0).map(|ix| field.at(ix)).collect()
}

/// `None` unless each box states its length.
fn rooms(boxes: &[Element]) -> Option<Vec<usize>> {
    boxes.iter().map(|each| usize::try_from(each.node().extra().room).ok()).collect()
}

/// The boxes stand for the separators.
fn characters(entry: &Entry) -> Vec<char> {
    entry.text().chars().filter(|c| !c.is_whitespace() && !"-()".contains(*c)).collect()
}
