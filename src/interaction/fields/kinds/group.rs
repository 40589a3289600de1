//! Radio buttons or boxes, ticked by their labels.

use async_trait::async_trait;

use crate::error::{Error, Result};
use crate::interaction::fields::kind::{Content, Expectation, FieldKind, WENT_AWAY};
use crate::interaction::fields::options::{Picked, no_such_option, pick};
use crate::interaction::{Actor, Element, Entry, Interaction};
use crate::model::{Flags, NodeIx};

pub struct Group;

#[async_trait]
impl FieldKind for Group {
    fn recognise(&self, field: &Element, entry: &Entry) -> bool {
        entry.is_choice() && !members(field).is_empty()
    }

    async fn read(&self, _: &Actor, field: &Element) -> Result<Content> {
        let ticked = members(field).into_iter().filter(|member| member.node().has(Flags::CHECKED));
        Ok(ticked.map(|member| member.node().name.to_string()).collect())
    }

    async fn write(
        &self,
        interaction: &mut Interaction,
        field: &Element,
        entry: &Entry,
        _: &Content,
    ) -> Result<Expectation> {
        let members = members(field);
        let labels = || members.iter().map(|member| &*member.node().name);
        let mut chosen = Vec::new();
        for value in entry.values.iter().filter(|value| !value.is_empty()) {
            // "yes" for a button that is labelled otherwise ticks that button.
            let itself =
                members.iter().position(|it| it.ix == field.ix).filter(|_| ["yes", "1"].contains(&value.as_str()));
            let picked = pick(labels(), value).filter(|picked| picked.suits(entry));
            let picked = picked.or(itself.map(Picked::Exact)).ok_or_else(|| no_such_option(field, labels()))?;
            if let Picked::Partial(index) = picked {
                interaction.completed(field, value, &members[index].node().name);
            }
            chosen.push(picked.index());
        }
        let is_radio = |member: &Element| &*member.node().role == "radio";
        if members.iter().all(is_radio) && chosen.len() != 1 {
            return Err(Error::bad_params("Radio buttons take one value.").page_text(field.line()));
        }
        members.iter().for_each(|member| _ = member.handle());
        for (index, member) in members.iter().enumerate().filter(|(index, it)| chosen.contains(index) || !is_radio(it))
        {
            let Some(now) = interaction.actor.same_field(member).await? else { return Ok(WENT_AWAY) };
            interaction.set_checked(&now, chosen.contains(&index)).await?;
        }
        chosen.sort_unstable();
        chosen.dedup();
        Ok(Expectation::Holds(
            field.clone(),
            chosen.iter().map(|&index| members[index].node().name.to_string()).collect(),
        ))
    }
}

/// Those inside a group, or a radio button and its neighbours.
fn members(field: &Element) -> Vec<Element> {
    let snapshot = &field.reading.snapshot;
    if &*field.node().role != "radio" {
        return snapshot.inside(field.ix).filter(|&ix| snapshot[ix].is_checkable()).map(|ix| field.at(ix)).collect();
    }
    let radios = |above: NodeIx| -> Vec<NodeIx> {
        snapshot.inside(above).filter(|&ix| &*snapshot[ix].role == "radio").collect()
    };
    let around = snapshot.ancestors(field.ix).map(radios).find(|radios| radios.len() > 1).unwrap_or(vec![field.ix]);
    // Where questions follow each other with no box around each, a label that comes again begins the next.
    let mut question: Vec<NodeIx> = Vec::new();
    for ix in around {
        if question.iter().any(|&earlier| snapshot[earlier].name == snapshot[ix].name) {
            if question.contains(&field.ix) {
                break;
            }
            question.clear();
        }
        question.push(ix);
    }
    question.into_iter().map(|ix| field.at(ix)).collect()
}
