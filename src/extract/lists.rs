//! Finds lists, and runs of look-alike siblings that serve as one, such as product cards and search results.

use std::collections::HashMap;
use std::ops::Range;

use serde::Serialize;

use super::{passages, words_of};
use crate::model::{Flags, Kind, NodeIx, Snapshot};

const FEWEST_CARDS: usize = 3;
/// So that one long item cannot make its list the main one.
const MOST_WEIGHT_PER_ITEM: usize = 300;
const MAX_LINKS_PER_ITEM: usize = 8;

pub struct List {
    pub container: NodeIx,
    pub items: Vec<NodeIx>,
    weight: usize,
}

#[derive(Debug, Default, Serialize)]
pub struct Item {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    /// Its other blocks, divided by ` | `.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub text: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
    /// Further links: text and address.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub links: Vec<(String, String)>,
}

/// The lists of a part, the likeliest to be its content first.
pub fn lists(snapshot: &Snapshot, part: Range<NodeIx>) -> Vec<List> {
    let mut found: Vec<List> = part
        .clone()
        .filter_map(|container| {
            let items = match snapshot[container].kind {
                Kind::List => Some(entries(snapshot, container)).filter(|items| !items.is_empty()),
                Kind::Block | Kind::Region | Kind::Span | Kind::Item | Kind::Cell | Kind::Control => None,
                _ => return None,
            };
            let items = items.or_else(|| terms(snapshot, container)).or_else(|| cards(snapshot, container))?;
            Some(List { weight: weight(snapshot, container, &items), container, items })
        })
        .collect();
    join_grid_rows(snapshot, part, &mut found);
    found.sort_by_key(|list| std::cmp::Reverse(list.weight));
    found
}

fn entries(snapshot: &Snapshot, list: NodeIx) -> Vec<NodeIx> {
    snapshot.outermost(snapshot.inside(list), |node| node.kind == Kind::Item).collect()
}

/// Each term of a definition list stands for its definitions too.
fn terms(snapshot: &Snapshot, container: NodeIx) -> Option<Vec<NodeIx>> {
    let terms: Vec<NodeIx> = snapshot.children(container).filter(|&ix| &*snapshot[ix].role == "term").collect();
    (terms.len() > 1).then_some(terms)
}

/// The nodes of an item: for a term, its definitions as well.
fn extent(snapshot: &Snapshot, item: NodeIx) -> Range<NodeIx> {
    let own = snapshot.span(item);
    let Some(list) = snapshot.parent(item).filter(|_| &*snapshot[item].role == "term") else { return own };
    let later = snapshot.outermost(own.end..snapshot.span(list).end, |node| node.kind != Kind::Hidden);
    let is_term = |ix: &NodeIx| &*snapshot[*ix].role == "term";
    own.start..later.take_while(|ix| !is_term(ix)).last().map_or(own.end, |last| snapshot.span(last).end)
}

/// The largest family of children that are built alike.
fn cards(snapshot: &Snapshot, container: NodeIx) -> Option<Vec<NodeIx>> {
    let mut families: HashMap<(Kind, &str, bool, bool), Vec<NodeIx>> = HashMap::new();
    for child in snapshot.children(container) {
        let node = &snapshot[child];
        let can_be_card = match node.kind {
            Kind::Block | Kind::Span => !node.has(Flags::PARAGRAPH),
            Kind::Item | Kind::Quote => true,
            Kind::Region => matches!(&*node.role, "region" | "form"),
            Kind::Control => !node.is_field() && (node.has(Flags::OWN_LINE) || snapshot.has_content(child)),
            _ => false,
        };
        if can_be_card {
            let holds = |kind| snapshot.inside(child).take(200).any(|ix| snapshot[ix].kind == kind);
            let is_built = snapshot.inside(child).len() > 1;
            families.entry((node.kind, &node.role, holds(Kind::Heading), is_built)).or_default().push(child);
        }
    }
    let mut family = families.into_values().max_by_key(|family| (family.len(), family[0]))?;
    // A page's header, body and footer are siblings too, but of very different sizes.
    let mut sizes: Vec<usize> = family.iter().map(|&ix| snapshot.span(ix).len()).collect();
    sizes.sort_unstable();
    let usual = sizes[sizes.len() / 2];
    let fewest = if &*snapshot[family[0]].role == "article" { 2 } else { FEWEST_CARDS };
    if family.len() < 6 {
        family.retain(|&ix| (usual / 4..=usual * 4).contains(&snapshot.span(ix).len()));
    }
    // Captions and boxes strewn through running text are not a list.
    let among = snapshot.outermost(*family.first()?..*family.last()?, |_| true);
    let paragraphs = among.filter(|&ix| snapshot[ix].has(Flags::PARAGRAPH)).count();
    (family.len() >= fewest && paragraphs < family.len()).then_some(family)
}

/// A grid that wraps every few cards in a row is one list.
fn join_grid_rows(snapshot: &Snapshot, part: Range<NodeIx>, found: &mut Vec<List>) {
    let headings = |ix: NodeIx| snapshot.span(ix).filter(|&inner| snapshot[inner].kind == Kind::Heading).count();
    let is_card = |ix: NodeIx| snapshot[ix].kind != Kind::Item && headings(ix) == 1;
    let is_row = |row: NodeIx| snapshot[row].kind == Kind::Block && snapshot.children(row).all(is_card);
    // A row is the nearest block above a heading that opens with two cards.
    let titles = part.clone().filter(|&ix| snapshot[ix].kind == Kind::Heading);
    let grids = titles.filter_map(|ix| {
        snapshot.ancestors(ix).take(6).find(|&above| {
            snapshot.children(above).take(2).filter(|&it| snapshot[it].kind != Kind::Heading && is_card(it)).count()
                == 2
        })
    });
    let grids = grids.filter_map(|row| snapshot.parent(row)).filter(|grid| part.contains(grid));
    for container in grids.collect::<std::collections::BTreeSet<_>>() {
        let is_wrapper = |row: &NodeIx| headings(*row) > 1 && is_row(*row);
        let rows: Vec<NodeIx> = snapshot.children(container).filter(is_wrapper).collect();
        if rows.len() < 2 {
            continue;
        }
        // A last row with one card has no node of its own.
        let last = snapshot.children(container).find(|&ix| ix > rows[rows.len() - 1]);
        let last = last.filter(|&ix| snapshot[ix].kind != Kind::Heading && is_card(ix));
        let items: Vec<NodeIx> = rows.iter().flat_map(|&row| snapshot.children(row)).chain(last).collect();
        found.retain(|list| list.container != container && rows.binary_search(&list.container).is_err());
        found.push(List { weight: weight(snapshot, container, &items), container, items });
    }
}

fn weight(snapshot: &Snapshot, container: NodeIx, items: &[NodeIx]) -> usize {
    let size = |&ix: &NodeIx| snapshot.text(extent(snapshot, ix), MOST_WEIGHT_PER_ITEM).len().min(MOST_WEIGHT_PER_ITEM);
    let is_furniture =
        snapshot[container].is_furniture() || snapshot.enclosing(container, |it| it.is_furniture()).is_some();
    items.iter().map(size).sum::<usize>() * if is_furniture { 1 } else { 20 }
}

/// What an item without a heading is known by.
pub fn first_link_text(snapshot: &Snapshot, item: NodeIx) -> Option<String> {
    snapshot.nodes[snapshot.span(item)]
        .iter()
        .find(|it| it.is_link() && !it.name.is_empty())
        .map(|it| it.name.to_string())
}

impl Item {
    pub fn of(snapshot: &Snapshot, ix: NodeIx) -> Self {
        let nodes = extent(snapshot, ix);
        let heading = nodes.clone().find(|&inner| snapshot[inner].kind == Kind::Heading);
        let heading = heading.or_else(|| nodes.clone().take(2).find(|&inner| &*snapshot[inner].role == "term"));
        let title = heading.map(|heading| words_of(snapshot, heading));
        let blocks = passages(snapshot, nodes.clone()).into_iter().map(|passage| passage.text);
        let mut text = blocks.filter(|text| Some(text) != title.as_ref()).collect::<Vec<_>>().join(" | ");
        if text.is_empty() && title.is_none() {
            text = words_of(snapshot, ix);
        }
        let address =
            |link: NodeIx| snapshot.link_url(link).filter(|url| url.scheme() != "javascript").map(String::from);
        let url = heading.iter().flat_map(|&heading| snapshot.span(heading)).chain(nodes.clone()).find_map(address);
        let others = nodes.filter_map(|link| Some((snapshot[link].name.to_string(), address(link)?)));
        let links = others.filter(|(_, other)| Some(other) != url.as_ref()).take(MAX_LINKS_PER_ITEM).collect();
        Self { title, text, url, links }
    }
}
