//! Answers a schema on one page: gathers the evidence, from the page and from each of its records, and matches it.

use serde_json::{Map, Value, json};

use super::lists::lists_at;
use super::tables::tables_at;
use super::tiers::Tiers;
use crate::extract::evidence::{self, Evidence, Source};
use crate::extract::lists::{Item, List, first_link_text};
use crate::extract::matching::{self, Wordings};
use crate::extract::notation::Notation;
use crate::extract::schema::{Field, Shape};
use crate::extract::table::Grid;
use crate::extract::{variants, words_of};
use crate::model::text::clip;
use crate::model::{NodeIx, Snapshot};
use crate::session::{Session, Tab};
use crate::tools::prelude::*;

const MAX_RECORDS: usize = 500;
/// Lists and tables that are tried for a schema's records.
const MAX_CANDIDATES: usize = 4;
const MAX_SUGGESTIONS: usize = 20;

#[derive(Default)]
pub struct Answers {
    /// Every field; null for a miss.
    pub values: Map<String, Value>,
    /// For each field that was found: `source`, `key` and any rival values under `also`. A number that is in doubt has its `text`.
    pub sources: Map<String, Value>,
    /// Also each field that none of a list's records has, as `items.price`.
    pub missing: Vec<String>,
    /// Names that the page does have, when something is missing.
    pub on_offer: Vec<String>,
}

/// `element` narrows the page to one part of it.
pub async fn answer(
    session: &Session,
    tab: &Tab,
    fields: &[Field],
    element: Option<u32>,
    tiers: &Tiers,
) -> Result<Answers> {
    let mut reading = session.read(tab).await?;
    let nested =
        fields.iter().flat_map(|field| if let Shape::Records(inner) = &field.shape { inner.as_slice() } else { &[] });
    let mut selected = Vec::new();
    for css in fields.iter().chain(nested).filter_map(|field| field.css.clone()) {
        let location = Location { css: Some(css.clone()), ..Location::default() };
        selected.push((css, tab.unless_dialog(tab.page.query(&location)).await?.ids));
    }
    if !selected.is_empty() {
        reading = session.read(tab).await?;
    }
    let snapshot = &reading.snapshot;
    let gone = || Error::new(Code::StaleAnchor, "The element went while it was read.").retryable();
    let part = element.map(|id| snapshot.by_id(id).ok_or_else(gone)).transpose()?;
    let in_order = |ids: Vec<u32>| {
        let mut nodes: Vec<NodeIx> = ids.into_iter().filter_map(|id| snapshot.by_id(id)).collect();
        nodes.sort_unstable();
        nodes
    };
    let mut metadata = tab.unless_dialog(tab.page.metadata()).await?;
    let notation = &Notation::of(snapshot, &metadata);
    let page = Page {
        tab,
        snapshot,
        tiers,
        notation,
        selected: selected.into_iter().map(|(css, ids)| (css, in_order(ids))).collect(),
    };

    let mut found = page.evidence(fields, &[part]).await?.concat();
    if part.is_none() {
        if fields.iter().all(|field| field.shape != Shape::Many) {
            variants::keep_chosen(&mut metadata, snapshot, &found, notation);
        }
        found.extend(evidence::declared(snapshot, &metadata));
    }
    found.retain(|it| tiers.admits(it.source));
    let mut answers = Answers::default();
    for field in fields {
        let answer = match &field.shape {
            Shape::Records(inner) => page.records(field, inner, part).await?,
            _ => matching::answer_in(notation, field, &found).map(|answer| {
                let mut source = json!({ "source": answer.evidence.source, "key": clip(&answer.evidence.key, 80) });
                if answer.value.is_null() {
                    source["text"] = clip(&answer.evidence.value, 80).into();
                }
                if !answer.rivals.is_empty() {
                    let rival = |it: &&Evidence| json!({ "value": clip(&it.value, 80), "source": it.source });
                    source["also"] = answer.rivals.iter().map(rival).collect();
                }
                (answer.value, source)
            }),
        };
        let (value, source) = answer.unzip();
        let value = value.unwrap_or_default();
        answers.missing.extend(value.is_null().then(|| field.name.clone()));
        if let (Shape::Records(inner), Some(records)) = (&field.shape, value.as_array()) {
            let in_none = inner.iter().filter(|it| records.iter().all(|record| record[&it.name].is_null()));
            answers.missing.extend(in_none.map(|it| format!("{}.{}", field.name, it.name)));
        }
        answers.values.insert(field.name.clone(), value);
        answers.sources.extend(source.map(|source| (field.name.clone(), source)));
    }
    found.retain(|it| {
        !answers.missing.is_empty() && !it.is_aside && it.source <= Source::FormField && !it.key.is_empty()
    });
    found.retain(|it| it.source != Source::Label || it.key.split(' ').count() <= 2);
    found.sort_by_key(|it| it.source);
    for key in found.iter().map(|it| clip(&it.key, 40).into_owned()) {
        if answers.on_offer.len() < MAX_SUGGESTIONS && !answers.on_offer.contains(&key) {
            answers.on_offer.push(key);
        }
    }
    Ok(answers)
}

struct Page<'a> {
    tab: &'a Tab,
    snapshot: &'a Snapshot,
    tiers: &'a Tiers,
    notation: &'a Notation,
    /// Each selector of the schema, with its visible matches in order.
    selected: Vec<(String, Vec<NodeIx>)>,
}

impl Page<'_> {
    /// What is visible in each scope; `None` is the whole page.
    async fn evidence(&self, fields: &[Field], scopes: &[Option<NodeIx>]) -> Result<Vec<Vec<Evidence>>> {
        let snapshot = self.snapshot;
        let wordings: Vec<Wordings> = fields.iter().map(Wordings::of).collect();
        let cues: Vec<&str> = wordings.iter().flat_map(Wordings::cues).collect();
        let elements: Vec<u32> = scopes.iter().map(|scope| scope.map_or(0, |ix| snapshot[ix].id)).collect();
        let named = self.tab.unless_dialog(self.tab.page.named_values(&cues, &elements)).await?;
        let gather = |(scope, named): (&Option<NodeIx>, Vec<(String, String)>)| {
            let range = scope.map_or(snapshot.all(), |ix| snapshot.part(ix));
            let mut found = evidence::visible(snapshot, range.clone());
            found.extend(named.into_iter().map(|(name, text)| Evidence::new(Source::ClassName, name, text)));
            for (css, nodes) in &self.selected {
                let inside = nodes.iter().filter(|ix| range.contains(ix));
                let addresses = inside.clone().filter_map(|&ix| snapshot.link_url(ix));
                let key = format!("{css}{}", evidence::ADDRESS_OF);
                found.extend(addresses.map(|url| Evidence::new(Source::Selector, &key, url)));
                found.extend(inside.map(|&ix| Evidence::new(Source::Selector, css, words_of(snapshot, ix))));
            }
            found.retain(|it| self.tiers.admits(it.source));
            found
        };
        Ok(scopes.iter().zip(named).map(gather).collect())
    }

    /// From the table or list that answers the most fields.
    async fn records(&self, field: &Field, inner: &[Field], part: Option<NodeIx>) -> Result<Option<(Value, Value)>> {
        let snapshot = self.snapshot;
        let mut candidates: Vec<(&str, usize, Vec<Vec<Evidence>>)> = Vec::new();
        if let Some((_, items)) = self.selected.iter().find(|(css, _)| Some(css) == field.css.as_ref()) {
            candidates.push(("selector", items.len(), self.cards(inner, items).await?));
        } else {
            for grid in tables_at(snapshot, part)
                .into_iter()
                .take(5 * MAX_CANDIDATES)
                .filter_map(|it| Grid::of(snapshot, it).ok())
            {
                let cell =
                    |(column, text): (&String, &std::sync::Arc<str>)| Evidence::new(Source::Table, column, &**text);
                let rows =
                    grid.rows.iter().take(MAX_RECORDS).map(|row| grid.columns.iter().zip(row).map(cell).collect());
                candidates.push(("table", grid.rows.len(), rows.collect()));
            }
            candidates.retain(|_| self.tiers.admits(Source::Table));
            for List { items, .. } in lists_at(snapshot, part).iter().take(MAX_CANDIDATES) {
                candidates.push(("list", items.len(), self.cards(inner, items).await?));
            }
        }
        let record = |found: &Vec<Evidence>| -> Value {
            let mut record = Map::new();
            for field in inner {
                let answer = matching::answer_in(self.notation, field, found);
                let doubted =
                    answer.as_ref().filter(|it| it.value.is_null()).map(|it| clip(&it.evidence.value, 80).into());
                record.insert(field.name.clone(), answer.map(|it| it.value).unwrap_or_default());
                record.extend(doubted.map(|text| (format!("{}_text", field.name), text)));
            }
            record.into()
        };
        let answered =
            |found: &Vec<Evidence>| inner.iter().filter(|field| matching::answer(field, found).is_some()).count();
        let score = |all: &[Vec<Evidence>]| all.iter().take(5).map(answered).max().unwrap_or(0);
        let best = candidates.iter().rev().max_by_key(|(.., all)| score(all)).filter(|(.., all)| score(all) > 0);
        Ok(best.map(|(source, total, all)| {
            (all.iter().map(record).collect(), json!({ "source": source, "total": total }))
        }))
    }

    async fn cards(&self, fields: &[Field], items: &[NodeIx]) -> Result<Vec<Vec<Evidence>>> {
        let items = &items[..items.len().min(MAX_RECORDS)];
        let elements: Vec<u32> = items.iter().map(|&ix| self.snapshot[ix].id).collect();
        let pictures = self.tab.unless_dialog(self.tab.page.pictures(&elements)).await?;
        let mut all = self.evidence(fields, &items.iter().copied().map(Some).collect::<Vec<_>>()).await?;
        for ((found, &ix), picture) in all.iter_mut().zip(items).zip(pictures) {
            let item = Item::of(self.snapshot, ix);
            let own = [
                ("url", item.url),
                ("image", Some(picture)),
                ("text", Some(item.text)),
                ("title", first_link_text(self.snapshot, ix)),
            ];
            found.extend(own.into_iter().filter_map(|(key, value)| Some(Evidence::new(Source::Document, key, value?))));
        }
        Ok(all)
    }
}
