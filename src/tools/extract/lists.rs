//! `get_list`.

use std::sync::Arc;

use serde_json::{Value, json};

use super::tables::pick;
use crate::extract::lists::{self, Item, List};
use crate::interaction::sweep::Swept;
use crate::model::text::{clip, counted};
use crate::model::{NodeIx, Snapshot};
use crate::render::meter;
use crate::tools::paging::listing::{Listing, same_call};
use crate::tools::paging::sweeping::{SWEEP_TIME, stopped_short, sweep};
use crate::tools::prelude::*;

const MAX_OTHERS: usize = 5;
/// More items than this never fit one result.
const MAX_PICTURES: usize = 500;

#[derive(Deserialize, JsonSchema)]
struct Arguments {
    location: Option<Location>,
    /// Which list; 0 is the main one
    index: Option<usize>,
    start_index: Option<usize>,
    max_items: Option<usize>,
}

pub fn get_list() -> Tool {
    let spec = Spec {
        name: "get_list".into(),
        pack: Pack::Extract,
        effect: Effect::Reads,
        gate: Gate::Free,
        needs: needs::Page,
        dialogs: Dialogs::Block,
        timeout: Duration::from_secs(55),
        description:
            "A list, or repeated cards or search results, as JSON items with title, text, url and image, in pages."
                .into(),
    };
    Tool::new(spec, run)
}

async fn run(call: PageCall, arguments: Arguments) -> Result<Reply> {
    let (reading, part) = call.scope(arguments.location.as_ref()).await?;
    let snapshot = &reading.snapshot;
    let found = lists_at(snapshot, part);
    let list = pick(&found, arguments.index, "list")?;
    let start = arguments.start_index.unwrap_or(0);
    let tab = call.tab();
    // The call that reads on need not scroll through it all again.
    let source = format!("{} {}", snapshot[list.container].id, snapshot.text(snapshot.span(list.container), 2000));
    let swept = match tab.kept::<Swept>(&source).filter(|_| start > 0) {
        None => sweep(&call, snapshot, list.container, usize::MAX, SWEEP_TIME).await?.map(Arc::new),
        kept => kept,
    };
    let (whole, items, pictures) = match &swept {
        Some(swept) => {
            *tab.kept.lock() = Some((source, swept.clone()));
            let pictures = swept.places.iter().skip(start).take(MAX_PICTURES).map(|(_, picture)| picture.clone());
            (&swept.snapshot, swept.snapshot.children(0).collect(), pictures.collect())
        }
        None => {
            let elements: Vec<u32> =
                list.items.iter().skip(start).take(MAX_PICTURES).map(|&ix| snapshot[ix].id).collect();
            (snapshot, list.items.clone(), tab.unless_dialog(tab.page.pictures(&elements)).await?)
        }
    };

    let listing = Listing::new("item", items.len(), arguments.start_index, arguments.max_items);
    let mut head = json!({ "list": reading.name(list.container).to_string() });
    if arguments.index.is_none() && start == 0 && found.len() > 1 && listing.room(&call)? > 1000 {
        let describe = |(index, other): (usize, &List)| {
            let opening = snapshot.text(snapshot.span(other.items[0]), 200);
            Value::from(format!("index {index}, {}: {}", counted(other.items.len(), "item"), clip(&opening, 50)))
        };
        head["other_lists"] = found.iter().enumerate().skip(1).take(MAX_OTHERS).map(describe).collect();
    }
    let head = head.to_string();
    let window = listing.values(&call, meter::count(&head), |index| {
        let mut item = json!(Item::of(whole, items[index]));
        if let Some(picture) = pictures.get(index - start).filter(|picture| !picture.is_empty()) {
            item["image"] = picture.as_str().into();
        }
        item
    })?;
    let reply = window
        .reply(&same_call(&call, "start_index"), "start_index")
        .with("lists", Some(found.len()).filter(|count| *count > 1))
        .with("incomplete", stopped_short(swept.as_deref()));
    Ok(reply.line(format!("{},\"items\":\n{}}}", &head[..head.len() - 1], window.array())))
}

/// The lists in a part, its own first; for a part without any, the one that it is an item of.
pub fn lists_at(snapshot: &Snapshot, part: Option<NodeIx>) -> Vec<List> {
    let Some(part) = part else { return lists::lists(snapshot, snapshot.all()) };
    let mut found = lists::lists(snapshot, snapshot.part(part));
    found.sort_by_key(|list| list.container != part);
    if found.is_empty() {
        let around = lists::lists(snapshot, snapshot.all()).into_iter();
        let holding = around.filter(|list| list.items.iter().any(|&item| snapshot.span(item).contains(&part)));
        found.extend(holding.max_by_key(|list| list.container));
    }
    found
}
