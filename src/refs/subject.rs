//! The record that a toolbar button acts on: the one whose title stands below it, in a detail pane.

use std::collections::HashSet;

use super::anchor::{pages, removes};
use super::context::Surroundings;
use super::phrase::Phrase;
use crate::model::text::fold;
use crate::model::{Flags, Kind, Node, NodeIx, Snapshot};

/// How far below a button a title is looked for, without what lies inside lists and controls.
const MAX_STEPS: usize = 60;
/// A title may follow a breadcrumb or a label.
const MAX_LEAD_TEXTS: usize = 3;
/// These make or find records, and need none.
const GENERAL_WORDS: [&str; 6] = ["new", "compose", "create", "search", "refresh", "filter"];
/// These make a button a tab or a disclosure, which is there to change what lies below it.
const STATES: Flags = Flags::EXPANDED.union(Flags::COLLAPSED).union(Flags::SELECTED).union(Flags::CURRENT);

/// The title, for a control that has no row of its own.
pub(super) fn of(snapshot: &Snapshot, surroundings: &Surroundings, ix: NodeIx) -> Option<String> {
    let node = &snapshot[ix];
    let in_toolbar = || snapshot.ancestors(ix).take(3).any(|above| &*snapshot[above].role == "toolbar");
    let is_button = &*node.role == "button" || node.kind == Kind::Control && !node.is_field() && in_toolbar();
    if !is_button || node.has(STATES) || snapshot.enclosing(ix, is_apart).is_some() {
        return None;
    }
    let name = Phrase::new(snapshot.identity_name(ix));
    if pages(&name) || name.words().next().is_some_and(|word| GENERAL_WORDS.contains(&word)) {
        return None;
    }
    let is_command = in_toolbar() || removes(&name);
    let is_listed =
        |at: NodeIx| surroundings.listed.get_or_init(|| listed(snapshot)).contains(&fold(&snapshot[at].name));
    let is_in_pane = |title: NodeIx| {
        let pane = snapshot.ancestors(ix).find(|&above| snapshot.span(above).contains(&title));
        let pane = pane.map_or(snapshot.all(), |pane| snapshot.span(pane));
        (0..pane.start).chain(pane.end..snapshot.all().end).any(|at| snapshot[at].kind == Kind::Control)
    };
    let is_title = |&(at, is_next): &(NodeIx, bool)| match snapshot[at].kind {
        Kind::Heading if is_next => is_command || is_listed(at) || is_in_pane(at),
        Kind::Region | Kind::Block => is_next && is_command,
        _ => (is_next || is_command) && is_listed(at),
    };
    let (title, _) = titles_below(snapshot, ix).into_iter().find(is_title)?;
    let title = snapshot[title].name.to_string();
    (is_command || !is_tab(snapshot, ix, &title)).then_some(title)
}

/// Whether that record is still the one below the button.
pub(super) fn is_shown(snapshot: &Snapshot, ix: NodeIx, title: &str) -> bool {
    let is_it = |at: NodeIx| Phrase::names_the_same(title, &snapshot[at].name);
    // The button may have opened a panel between itself and the title.
    let headings = || {
        snapshot
            .outermost(snapshot.span(ix).end..snapshot.all().end, |node| node.kind == Kind::Heading || is_list(node))
    };
    titles_below(snapshot, ix).into_iter().any(|(at, _)| is_it(at))
        || headings().filter(|&at| snapshot[at].kind == Kind::Heading).take(3).any(is_it)
}

fn listed(snapshot: &Snapshot) -> HashSet<String> {
    let is_entry =
        |node: &Node| matches!(node.kind, Kind::Item | Kind::Row) || node.kind == Kind::Control && !node.is_field();
    let entries = snapshot.outermost(snapshot.all(), is_entry).take(2000);
    let names = entries.flat_map(|entry| snapshot.span(entry).take(12)).map(|at| &snapshot[at].name);
    names.filter(|name| name.chars().any(char::is_alphanumeric)).map(|name| fold(name)).collect()
}

/// Headings, named articles and first words below a button, and whether no list or field lies between.
fn titles_below(snapshot: &Snapshot, ix: NodeIx) -> Vec<(NodeIx, bool)> {
    // A button under a heading of its own, in a section of its own, does not act on the next section.
    let own_heading = snapshot.heading_over(ix);
    let section = snapshot.ancestors(ix).find(|&above| own_heading.is_some_and(|heading| above < heading));
    let end = section.map_or(snapshot.all().end, |section| snapshot.span(section).end);
    let (mut titles, mut at, mut is_next, mut texts) = (Vec::new(), snapshot.span(ix).end, true, 0);
    for _ in 0..MAX_STEPS {
        let Some(node) = (at < end).then(|| &snapshot[at]) else { break };
        let has_words = node.name.chars().any(char::is_alphanumeric);
        match node.kind {
            Kind::Heading | Kind::Region if has_words && !is_apart(node) => titles.push((at, is_next)),
            Kind::Block if has_words && &*node.role == "article" => titles.push((at, is_next)),
            Kind::Text if has_words => {
                texts += 1;
                is_next &= texts <= MAX_LEAD_TEXTS;
                titles.extend(is_next.then_some((at, true)));
            }
            _ => {}
        }
        if is_list(node) && !is_apart(node) && node.kind != Kind::Control || node.has(Flags::EDITABLE) {
            (is_next, texts) = (false, MAX_LEAD_TEXTS);
        }
        at = if is_list(node) || node.kind == Kind::Heading { snapshot.span(at).end } else { at + 1 };
    }
    // A heading says more than the name of what holds it, which may be only "Details".
    titles.sort_by_key(|&(at, is_next)| (!is_next, snapshot[at].kind != Kind::Heading));
    titles
}

/// One of a row of buttons of which one is called as the panel below is.
fn is_tab(snapshot: &Snapshot, ix: NodeIx, title: &str) -> bool {
    let title = fold(title);
    let beside = snapshot.parent(ix).map_or(snapshot.all(), |parent| snapshot.inside(parent));
    let mut buttons = snapshot.outermost(beside, |_| true).take(MAX_STEPS).map(|at| &snapshot[at]);
    buttons.any(|node| &*node.role == "button" && !node.name.is_empty() && title.starts_with(&fold(&node.name)))
}

fn is_apart(node: &Node) -> bool {
    node.is_furniture() || node.is_dialog() || matches!(&*node.role, "menu" | "status" | "alert" | "tooltip")
}

/// What is stepped over: nothing inside it is the pane's title.
fn is_list(node: &Node) -> bool {
    matches!(node.kind, Kind::List | Kind::Table | Kind::Control | Kind::Frame) || is_apart(node)
}
