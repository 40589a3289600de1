//! A page view: the highest rung that fits the budget, and as much of the next as there is room for.

use std::collections::HashMap;
use std::fmt::Write;
use std::ops::Range;

use super::describe::Detail;
use super::familiar::Folds;
use super::ladder::{self, RUNGS, Rung, View};
use super::layout::Layout;
use super::line::{Line, LineKind};
use super::{Namer, describe, footer, markdown, meter, price};
use crate::model::text::counted;
use crate::model::{Flags, Handle, NodeIx, Snapshot};

pub struct ViewRequest {
    /// For the body and the footer together.
    pub budget: usize,
    /// What the header and the fence add to any read; prices include it.
    pub envelope: usize,
    /// Refs from 1000 on cost a token more.
    pub refs_given: u32,
    pub part: Option<NodeIx>,
    pub view: View,
    pub links: bool,
}

pub struct PageView {
    pub body: String,
    pub footer: String,
    pub rung: u8,
    /// The lines that the body has whole.
    pub(crate) shown: Vec<usize>,
}

const PRICE_COST: usize = 4;
const MIN_EXCERPT: usize = 20;
/// Below this, the footer drops its detail.
const BRIEF_BUDGET: usize = 350;

pub fn page_view(snapshot: &Snapshot, page: &Layout, request: &ViewRequest, namer: Namer) -> PageView {
    folded_view(snapshot, page, request, &Folds::default(), namer)
}

/// A view that has a note in place of what the reader has seen.
pub(crate) fn folded_view(
    snapshot: &Snapshot,
    page: &Layout,
    request: &ViewRequest,
    folds: &Folds,
    namer: Namer,
) -> PageView {
    let nodes = request.part.map_or(snapshot.all(), |ix| snapshot.part(ix));
    let own_layout = request.part.map(|_| Layout::of_part(snapshot, nodes.clone()));
    let layout = own_layout.as_ref().unwrap_or(page);
    let mut rungs = ladder::assign(snapshot, layout, request.view, request.links, request.part.is_none());
    folds.hidden.iter().for_each(|&index| rungs[index] = None);
    folds.notes.keys().for_each(|&index| rungs[index] = Some(Rung::MainAndTitle));
    let mut order: Vec<usize> = (0..rungs.len()).filter(|&index| rungs[index].is_some()).collect();
    order.sort_by_key(|&index| rungs[index]);
    let title = match request.part {
        None if !snapshot.title.is_empty() && !folds.has_same_title => {
            format!("# {}\n", meter::shorten(&snapshot.title, (request.budget / 8).min(60)))
        }
        _ => String::new(),
    };
    let mut viewer =
        Viewer { snapshot, layout, request, folds, nodes, rungs, order, title, prices: HashMap::new(), namer };
    viewer.fit()
}

struct Viewer<'a> {
    snapshot: &'a Snapshot,
    layout: &'a Layout,
    request: &'a ViewRequest,
    folds: &'a Folds,
    nodes: Range<NodeIx>,
    rungs: Vec<Option<Rung>>,
    /// Line numbers, lowest rung first.
    order: Vec<usize>,
    title: String,
    prices: HashMap<usize, usize>,
    namer: Namer<'a>,
}

struct Selection {
    shown: Vec<bool>,
    /// A text line of which only this many tokens fit.
    excerpt: Option<(usize, usize)>,
    rung: u8,
}

impl Viewer<'_> {
    /// Line costs are close estimates, so the result is measured and chosen again until it truly fits.
    fn fit(&mut self) -> PageView {
        let budget = self.request.budget;
        let room = budget.saturating_sub(meter::count(&self.title));
        if self.all_fit(self.order.iter().copied(), room + room / 20) {
            let mut shown = vec![false; self.rungs.len()];
            self.order.iter().for_each(|&index| self.with_containers(index, &[]).for_each(|at| shown[at] = true));
            let whole = self.write(&Selection { shown, excerpt: None, rung: RUNGS });
            if cost(&whole) <= budget {
                return whole;
            }
        }
        let mut room = room.saturating_sub(if budget < BRIEF_BUDGET { 35 } else { 70 });
        self.put_text_first_if_it_fits(room);
        loop {
            let view = self.write(&self.select(room));
            let excess = cost(&view).saturating_sub(budget);
            if excess == 0 || room == 0 {
                return view;
            }
            room = room.saturating_sub(excess + 2);
        }
    }

    fn line_cost(&self, index: usize) -> usize {
        let line = &self.layout.lines[index];
        let address = self.address(line).map_or(0, |address| meter::count(&address));
        let note = self.folds.notes.get(&index).map_or(0, |note| meter::count(note));
        line.cost(self.snapshot) + price::indent_cost(line.depth) + address + note
    }

    fn all_fit(&self, mut lines: impl Iterator<Item = usize>, room: usize) -> bool {
        lines.try_fold(room, |left, index| left.checked_sub(self.line_cost(index))).is_some()
    }

    /// A page whose text fits comes whole, ahead of the controls that are off the screen.
    fn put_text_first_if_it_fits(&mut self, room: usize) {
        let comes_first = |index: &usize| {
            self.rungs[*index] <= Some(Rung::InnerParts)
                || !self.layout.lines[*index].is_control() && self.rungs[*index] < Some(Rung::Pictures)
        };
        let (first, rest): (Vec<usize>, Vec<usize>) = self.order.iter().partition(|index| comes_first(index));
        let prices = first.iter().filter(|&&index| self.layout.lines[index].is_part()).count() * PRICE_COST;
        if self.all_fit(first.iter().copied(), room.saturating_sub(prices)) {
            self.order = [first, rest].concat();
        }
    }

    /// A line and those of its containers that are not shown yet.
    fn with_containers<'s>(&'s self, index: usize, shown: &'s [bool]) -> impl Iterator<Item = usize> + 's {
        let upwards =
            std::iter::successors(Some(index), |&at| self.layout.lines[at].parent.map(|parent| parent as usize));
        upwards.take_while(|&at| shown.get(at) != Some(&true))
    }

    fn select(&self, mut room: usize) -> Selection {
        let lines = &self.layout.lines;
        let mut selection = Selection { shown: vec![false; lines.len()], excerpt: None, rung: RUNGS };
        let mut misses = 0;
        for &index in &self.order {
            let needed: Vec<usize> = self.with_containers(index, &selection.shown).collect();
            let cost: usize =
                needed.iter().map(|&at| self.line_cost(at) + if lines[at].is_part() { PRICE_COST } else { 0 }).sum();
            let excerpt = (room + self.line_cost(index))
                .checked_sub(cost)
                .filter(|&left| lines[index].is_text() && left >= MIN_EXCERPT);
            if cost > room && excerpt.is_none() {
                // One oversized label must not starve the lines after it.
                misses += 1;
                if lines[index].is_text() || room < MIN_EXCERPT || misses > 8 {
                    break;
                }
                continue;
            }
            needed.into_iter().for_each(|at| selection.shown[at] = true);
            if cost > room {
                selection.excerpt = excerpt.map(|tokens| (index, tokens));
                break;
            }
            room -= cost;
        }
        let lowest_missing = self
            .order
            .iter()
            .filter(|&&index| !selection.has_whole(index))
            .filter_map(|&index| self.rungs[index])
            .min();
        selection.rung = lowest_missing.map_or(RUNGS, |rung| (rung as u8 - 1).max(1));
        selection
    }

    fn address(&self, line: &Line) -> Option<String> {
        let node = &self.snapshot[line.node];
        let wanted = (self.request.links || self.request.part == Some(line.node))
            && line.is_control()
            && node.is_link()
            && !node.name.is_empty();
        wanted.then(|| format!(" → {}", describe::address(self.snapshot, line.node, 300)))
    }

    fn write(&mut self, selection: &Selection) -> PageView {
        let (snapshot, lines) = (self.snapshot, &self.layout.lines);
        let is_complete = selection.rung == RUNGS && self.request.view == View::Auto;
        let mut body = self.title.clone();
        let (mut after_text, mut row) = (false, None);
        for index in cover_first(snapshot, self.layout, self.request.part.is_none()) {
            let line = &lines[index];
            if !selection.shown[index] {
                if after_text && line.is_text() && self.rungs[index].is_some() {
                    let _ = writeln!(body, "{}…", " ".repeat(line.depth.into()));
                    after_text = false;
                }
                continue;
            }
            body.push_str(&" ".repeat(line.depth.into()));
            let note = self.folds.notes.get(&index);
            if let Some(note) = note.filter(|_| self.folds.hidden.contains(&index)) {
                let _ = writeln!(body, "{note}");
                after_text = false;
                continue;
            }
            if let Some(named) = line.named() {
                let _ = write!(body, "{} ", (self.namer)(named));
            }
            let text = match selection.excerpt {
                Some((at, tokens)) if at == index => meter::shorten(&line.body(snapshot), tokens),
                _ if line.is_control() && self.request.part == Some(line.node) => {
                    meter::shorten(&describe::control(snapshot, line.node, true), self.request.budget * 3 / 4)
                }
                _ if row.is_some_and(|row| snapshot.span(row).contains(&line.node)) => {
                    line.body_in(snapshot, Detail::UnderRow)
                }
                _ => line.body(snapshot),
            };
            row = (line.kind == LineKind::Row).then_some(line.node).or(row);
            body.push_str(text.trim_end());
            body.push_str(&self.address(line).unwrap_or_default());
            if let Some(note) = note {
                let _ = write!(body, " {note}");
            } else if line.is_part() && !is_complete && !snapshot[line.node].has(Flags::CROSS_ORIGIN) {
                let _ = write!(body, " {}", price::label(self.price(index)));
            }
            body.push('\n');
            after_text = (line.is_text() || after_text && line.is_control()) && selection.has_whole(index);
        }
        body.truncate(body.trim_end().len());
        let shown = (0..lines.len()).filter(|&index| selection.has_whole(index)).collect();
        PageView { body, footer: self.footer(selection), rung: selection.rung, shown }
    }

    /// The whole result of expanding the part that a line opens.
    fn price(&mut self, index: usize) -> usize {
        let (snapshot, layout, &ViewRequest { envelope, refs_given, .. }) = (self.snapshot, self.layout, self.request);
        *self.prices.entry(index).or_insert_with(|| {
            let lines = &layout.lines[layout.lines_of(snapshot, index)];
            let read = lines.iter().filter(|line| line.is_read());
            let mut notes = footer::unreadable(snapshot, snapshot.part(lines[0].node), false, None);
            if lines.iter().any(|line| line.kind == LineKind::ProseLink) {
                notes.push("10 prose links ~100t (mode=links)".to_owned());
            }
            let handles = read.clone().filter(|line| line.has_handle()).count();
            // Other reads may carry the numbers past 999 before this part is expanded.
            let longer_refs = if refs_given >= 1000 { handles } else { handles * 2 / 5 };
            envelope
                + longer_refs
                + price::of_lines(snapshot, read, lines[0].depth)
                + meter::count(&footer::line(&notes))
        })
    }

    fn footer(&mut self, selection: &Selection) -> String {
        let (snapshot, lines) = (self.snapshot, &self.layout.lines);
        let brief = self.request.budget < BRIEF_BUDGET && selection.rung < RUNGS;
        let is_prose_link = |line: &Line| line.kind == LineKind::ProseLink && !self.request.links;
        let missing: Vec<usize> = (0..lines.len())
            .filter(|&at| !selection.has_whole(at) && !lines[at].redundant && !is_prose_link(&lines[at]))
            .filter(|at| !self.folds.hidden.contains(at))
            .collect();
        let prose_links = lines.iter().filter(|line| is_prose_link(line));
        let links_note = (prose_links.clone().count() > 0).then(|| {
            let sample: Vec<usize> = prose_links
                .clone()
                .step_by(prose_links.clone().count().div_ceil(20))
                .map(|line| line.cost(snapshot) + 1 + meter::count(&describe::address(snapshot, line.node, 300)))
                .collect();
            let count = prose_links.count();
            format!(
                "{} {} (mode=links)",
                counted(count, "prose link"),
                price::label(sample.iter().sum::<usize>() * count / sample.len())
            )
        });
        let mut notes = Vec::new();
        if !missing.is_empty() {
            notes.push(self.missing_note(selection, &missing, brief));
        }
        notes.extend(links_note);
        notes.extend(footer::unreadable(snapshot, self.nodes.clone(), brief, Some(&mut *self.namer)));
        footer::line(&notes)
    }

    fn missing_note(&mut self, selection: &Selection, missing: &[usize], brief: bool) -> String {
        let (snapshot, layout) = (self.snapshot, self.layout);
        let lines = &layout.lines;
        let total = price::label(price::of_lines(snapshot, missing.iter().map(|&at| &lines[at]), 0));
        let count = |test: fn(&Line) -> bool| missing.iter().filter(|&&at| test(&lines[at])).count();
        let kinds = [
            (count(|line| matches!(line.kind, LineKind::Heading(_))), "heading"),
            (count(Line::is_control), "control"),
            (count(|line| line.kind == LineKind::Row && !line.continues), "row"),
            (count(|line| line.kind == LineKind::Picture), "image"),
        ];
        let mut contents: Vec<String> =
            kinds.into_iter().filter(|(count, _)| *count > 0).map(|(count, noun)| counted(count, noun)).collect();
        if count(|line| line.is_text() && line.kind != LineKind::Row) > 0 {
            contents.insert(0, "text".to_owned());
        }
        if brief || contents.is_empty() {
            return total;
        }
        let mut note = format!("{total} ({})", contents.join(", "));
        let unread_parts = self.largest_unread_parts(selection, missing);
        if !unread_parts.is_empty() {
            let _ = write!(
                note,
                " mostly in {}",
                unread_parts
                    .iter()
                    .map(|(handle, tokens)| format!("{handle} {}", price::label(*tokens)))
                    .collect::<Vec<_>>()
                    .join(" ")
            );
        }
        let next_text = missing
            .iter()
            .copied()
            .filter(|&at| lines[at].is_text() && self.rungs[at].is_some())
            .min_by_key(|&at| self.rungs[at].max(Some(Rung::MainContent)));
        if let Some(at) = next_text {
            let location =
                self.request.part.map(|ix| format!("location=\"{}\", ", (self.namer)(ix))).unwrap_or_default();
            let _ = write!(
                note,
                "; get_text({location}start_index={}) reads on",
                markdown::offset_of(snapshot, layout, at)
            );
        }
        note
    }

    /// The shown containers that directly hold the most unread lines, with their prices.
    fn largest_unread_parts(&mut self, selection: &Selection, missing: &[usize]) -> Vec<(Handle, usize)> {
        let lines = &self.layout.lines;
        let mut weights: HashMap<usize, usize> = HashMap::new();
        for &at in missing {
            let mut upwards = std::iter::successors(lines[at].parent, |&parent| lines[parent as usize].parent);
            let holder =
                upwards.find(|&parent| selection.shown[parent as usize]).map_or(usize::MAX, |parent| parent as usize);
            *weights.entry(holder).or_default() += lines[at].weight(self.snapshot);
        }
        let total: usize = weights.values().sum();
        let mut parts: Vec<(usize, usize)> = weights
            .into_iter()
            .filter(|&(at, _)| at != usize::MAX && self.request.part != Some(lines[at].node))
            .collect();
        parts.sort_by_key(|&(at, weight)| (std::cmp::Reverse(weight), at));
        parts.truncate(3);
        parts.retain(|(_, weight)| weight * 10 > total);
        if parts.iter().map(|(_, weight)| weight).sum::<usize>() * 2 < total {
            return Vec::new();
        }
        parts.into_iter().map(|(at, _)| ((self.namer)(lines[at].node), self.price(at))).collect()
    }
}

impl Selection {
    fn has_whole(&self, index: usize) -> bool {
        self.shown[index] && self.excerpt.is_none_or(|(at, _)| at != index)
    }
}

fn cost(view: &PageView) -> usize {
    meter::count(&view.body) + meter::count(&view.footer)
}

/// Page order, except that what covers the page comes first.
fn cover_first(snapshot: &Snapshot, layout: &Layout, whole_page: bool) -> Vec<usize> {
    let mut in_cover = vec![false; layout.lines.len()];
    for (index, line) in layout.lines.iter().enumerate() {
        let opens_cover = line.kind == LineKind::Container && snapshot[line.node].has(Flags::COVER);
        in_cover[index] = whole_page && (opens_cover || line.parent.is_some_and(|parent| in_cover[parent as usize]));
    }
    let mut order: Vec<usize> = (0..in_cover.len()).collect();
    order.sort_by_key(|&index| !in_cover[index]);
    order
}
