//! A date or a time that is drawn as a group of sections, each a spin button: month, day, year.

use async_trait::async_trait;
use chrono::{Datelike, Timelike};

use crate::browser::{Caret, Commit};
use crate::error::{Code, Error, Reason, Result};
use crate::interaction::fields::kind::{Content, Expectation, FieldKind, WENT_AWAY};
use crate::interaction::fields::meaning::Match;
use crate::interaction::fields::meaning::dates::Moment;
use crate::interaction::{Actor, Click, Element, Entry, Interaction};
use crate::model::{Kind, Node};

pub struct DateSections;

#[async_trait]
impl FieldKind for DateSections {
    fn recognise(&self, field: &Element, entry: &Entry) -> bool {
        let snapshot = &field.reading.snapshot;
        let fields = snapshot.inside(field.ix).filter(|&ix| snapshot[ix].is_field()).count();
        // While it is empty, it may show its sections only once it has the focus.
        let is_blank = fields == 0 && &*field.node().role == "group" && Moment::parse(&entry.text(), false).is_some();
        let hides = is_blank && snapshot.inside(field.ix).any(|ix| &*snapshot[ix].role == "opacity");
        field.node().kind == Kind::Block && (hides || (2..=7).contains(&fields) && sections(field).len() == fields)
    }

    async fn read(&self, actor: &Actor, field: &Element) -> Result<Content> {
        let mut content = Content::new();
        for section in sections(field) {
            let shown = actor.page().field_content(section.node().id).await?;
            let shown = shown.replace(|c: char| !c.is_alphanumeric(), "");
            content.push(match section.node().value.as_deref() {
                _ if shown.parse::<u32>().is_ok() || ["AM", "PM"].contains(&shown.to_uppercase().as_str()) => shown,
                // A month may be drawn as its name, and an empty section as its pattern.
                value => value.unwrap_or_default().to_owned(),
            });
        }
        Ok(content)
    }

    async fn write(
        &self,
        interaction: &mut Interaction,
        field: &Element,
        entry: &Entry,
        _: &Content,
    ) -> Result<Expectation> {
        let mut field = field.clone();
        if sections(&field).is_empty() {
            interaction.click(field.clone(), &Click::default()).await?;
            interaction.settle().await?;
            let Some(now) = interaction.actor.same_node(&field).await? else { return Ok(WENT_AWAY) };
            field = now;
        }
        let sections = sections(&field);
        let Some(pieces) = pieces(&sections, entry).filter(|pieces| !pieces.is_empty()) else {
            let message = "The field takes a date as YYYY-MM-DD, a time as HH:MM, or both.";
            return Err(Error::new(Code::ValidationFailed, message).because(Reason::BadValue).page_text(field.line()));
        };
        sections.iter().for_each(|section| _ = section.handle());
        for (section, piece) in sections.iter().zip(&pieces) {
            let Some(now) = interaction.afterwards(section).await? else { return Ok(WENT_AWAY) };
            match piece.parse::<u32>() {
                _ if piece.is_empty() => interaction.edit(&now, entry, Caret::Keep, &["Delete"]).await?,
                // With its zero, a section is full only at its last digit.
                Ok(number) => _ = interaction.type_keys(&now, entry, &format!("{number:02}"), Caret::All).await?,
                Err(_) => {
                    let initial: String = piece.chars().take(1).collect();
                    interaction.type_keys(&now, entry, &initial, Caret::All).await?;
                }
            }
        }
        interaction.commit(Commit::Dismiss).await?;
        let reading = interaction.settled().await?;
        let is_calendar = |node: &Node| &*node.role == "grid" && field.reading.snapshot.by_id(node.id).is_none();
        // It opened as the field took the focus, and lies over what follows.
        if reading.snapshot.nodes.iter().any(is_calendar)
            && let Some(last) = interaction.afterwards(&sections[sections.len() - 1]).await?
        {
            interaction.edit(&last, entry, Caret::Keep, &["Escape"]).await?;
            interaction.settle().await?;
        }
        // A group goes by what it shows, so its ref has changed.
        Ok(interaction.actor.same_node(&field).await?.map_or(WENT_AWAY, |now| Expectation::Holds(now, pieces)))
    }

    fn compare(&self, _: &Element, wanted: &Content, held: &Content) -> Match {
        let plain = |content: &Content| -> Content {
            content.iter().map(|it| it.trim_start_matches('0').to_lowercase()).collect()
        };
        Match::from(plain(wanted) == plain(held) || wanted.concat().is_empty() && held.concat().is_empty())
    }
}

fn sections(field: &Element) -> Vec<Element> {
    let snapshot = &field.reading.snapshot;
    snapshot.inside(field.ix).filter(|&ix| &*snapshot[ix].role == "spinbutton").map(|ix| field.at(ix)).collect()
}

/// A piece for each section: of a date that has one meaning, or else in the order in which they were written.
fn pieces(sections: &[Element], entry: &Entry) -> Option<Content> {
    let text = entry.text();
    let written: Content =
        text.split(|c: char| !c.is_alphanumeric()).filter(|it| !it.is_empty()).map(Into::into).collect();
    match Moment::parse(&text, false).filter(|moment| moment.days.len() < 2) {
        _ if entry.values.len() == sections.len() => Some(entry.values.clone()),
        _ if written.is_empty() => Some(vec![String::new(); sections.len()]),
        Some(moment) => by_range(sections, &moment),
        None => {
            Some(written).filter(|written| written.len() == sections.len() && written.iter().zip(sections).all(fits))
        }
    }
}

fn fits((piece, section): (&String, &Element)) -> bool {
    piece.parse::<u32>().ok().zip(section.node().extra().max.parse().ok()).is_none_or(|(number, most)| number <= most)
}

/// A section's range says what it is, in any language.
fn by_range(sections: &[Element], moment: &Moment) -> Option<Content> {
    let highest: Vec<Option<u32>> = sections.iter().map(|section| section.node().extra().max.parse().ok()).collect();
    let minutes = highest.iter().position(|highest| *highest == Some(59));
    let piece = |index: usize| {
        let (day, time) = (moment.days.first(), moment.time);
        Some(match highest[index] {
            Some(100..) => day?.year().to_string(),
            Some(28..=31) => day?.day().to_string(),
            Some(59) if minutes == Some(index) => time?.minute().to_string(),
            Some(59) => time?.second().to_string(),
            Some(23 | 24) => time?.hour().to_string(),
            Some(11 | 12) if minutes == Some(index + 1) => time?.hour12().1.to_string(),
            Some(12) if minutes.is_none_or(|minutes| index < minutes) => day?.month().to_string(),
            _ => if time?.hour12().0 { "PM" } else { "AM" }.to_owned(),
        })
    };
    (0..sections.len()).map(piece).collect()
}
