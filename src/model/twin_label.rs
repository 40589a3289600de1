//! The words by which a person would tell a control from others like it: its row, its column, its setting.

use std::ops::Range;

use super::text::{clip, shape};
use super::{Flags, Kind, NodeIx, Snapshot};

const MAX_CHARS: usize = 40;
/// A larger part of the page is no longer about one control.
const MAX_OWN_NODES: usize = 200;
const MAX_SETTING_NODES: usize = 40;
const MAX_COLUMNS: usize = 12;

impl Snapshot {
    /// The words just before a control, which may be its label in all but markup.
    pub fn words_before(&self, ix: NodeIx) -> Option<&str> {
        let before = (ix.saturating_sub(5)..ix).rev().take_while(|&at| self[at].kind != Kind::Control);
        before.filter(|&at| self[at].kind == Kind::Text).map(|at| self[at].name.trim()).find(|words| !words.is_empty())
    }

    /// What a prompt calls a field. A person knows one without a name, or named by its value, by the words beside it.
    pub fn field_label(&self, ix: NodeIx) -> String {
        let node = &self[ix];
        let caption = self
            .caption(ix)
            .filter(|words| words.len() <= 60)
            .map(|it| it.trim_end_matches([':', '*', ' ']).to_owned());
        let beside = || {
            self.twin_label(ix)
                .or(caption.clone())
                .or(Some(node.extra().hint.clone()))
                .filter(|words| !words.is_empty())
        };
        let name = Some(node.name.trim_end_matches([':', '*', ' ']).to_owned()).filter(|name| !name.is_empty());
        let is_value = !node.is_field() && !node.is_drawn_switch() || node.value.as_deref() == Some(&node.name);
        let name = caption.clone().filter(|_| is_value).or(name);
        super::text::clip(&name.or_else(beside).unwrap_or_else(|| node.shown_role().to_owned()), 80).into_owned()
    }

    /// A few words that tell a control from others of the same name, if there are any such.
    pub fn twin_label(&self, ix: NodeIx) -> Option<String> {
        let node = &self[ix];
        let is_switch = node.is_drawn_switch() && node.name.is_empty();
        let group = match is_switch {
            true => &self.twins().switches,
            false => self.twins().group(&node.role, &shape(self.identity_name(ix))),
        };
        let position = group.partition_point(|&twin| twin < ix);
        let near = &group[position.saturating_sub(20)..group.len().min(position + 20)];
        let confusable = |&twin: &NodeIx| {
            let other = &self[twin];
            twin != ix
                && (other.identity_name(), &other.extra().icon) == (node.identity_name(), &node.extra().icon)
                && !(node.is_link() && other.value == node.value)
        };
        let twins: Vec<NodeIx> = near.iter().copied().filter(confusable).collect();
        let is_unlabelled = is_switch || node.is_field() && node.name.is_empty();
        if !is_unlabelled && twins.is_empty() {
            return None;
        }
        if let Some(label) = self.place_in_matrix(ix, &twins) {
            return Some(label);
        }
        // In a sidebar of menus, the words before one tell what the menu before it holds.
        if is_unlabelled && self.follows_menu(ix) {
            return None;
        }
        let caption = is_unlabelled.then(|| self.caption(ix)).flatten();
        let label = caption.or_else(|| self.own_label(ix, group))?;
        (label != *node.name).then(|| clip(&label, MAX_CHARS).into_owned())
    }

    /// What a person would call the row, item or card that a node is in.
    pub fn record_name(&self, ix: NodeIx) -> Option<String> {
        let is_record = |&at: &NodeIx| self[at].is_record() && self.span(at).len() <= MAX_OWN_NODES;
        let in_furniture = self.enclosing(ix, |above| above.is_furniture()).is_some();
        let records = [ix].into_iter().chain(self.ancestors(ix)).filter(is_record).filter(|_| !in_furniture);
        // A list of tags or actions in a record has items too, which hold nothing else.
        records.take(3).find_map(|record| {
            let is_title = |&at: &NodeIx| self[at].kind == Kind::Heading || self[at].is_link();
            let has_words = |&at: &NodeIx| self[at].name.chars().filter(|c| c.is_alphabetic()).count() > 1;
            let first = self.span(record).find(|at| has_words(at) && (is_title(at) || self[*at].kind == Kind::Text))?;
            let heading = self.span(record).find(|&at| self[at].kind == Kind::Heading && has_words(&at));
            let title = heading.unwrap_or(first);
            let is_alone = self.text(self.span(record), 200) == self[title].name.trim();
            (!is_alone).then(|| self[title].name.trim().to_owned())
        })
    }

    fn follows_menu(&self, ix: NodeIx) -> bool {
        let is_menu = |at: NodeIx| self[at].has(Flags::COLLAPSED | Flags::EXPANDED);
        let previous = (ix.saturating_sub(8)..ix).rfind(|&at| self[at].kind == Kind::Control);
        let is_in_form =
            || self.enclosing(ix, |above| above.is_form() || above.is_dialog() || above.kind == Kind::Row).is_some();
        let has_words = self[ix].value.as_deref().is_some_and(|value| !value.is_empty());
        is_menu(ix) && has_words && previous.is_some_and(|at| is_menu(at) && !self[at].is_field()) && !is_in_form()
    }

    /// What stands beside a field that has no label.
    pub fn caption(&self, ix: NodeIx) -> Option<String> {
        if self.ancestors(ix).take(3).any(|above| self[above].kind == Kind::Row && self.cells(above).count() > 2) {
            return None;
        }
        let is_words = |at: &NodeIx| self[*at].kind == Kind::Text && self[*at].name.chars().any(char::is_alphabetic);
        let is_other_field = |at: NodeIx| at != ix && (self[at].is_field() || self[at].is_drawn_switch());
        let is_own =
            |&above: &NodeIx| self.span(above).len() <= MAX_SETTING_NODES && !self.span(above).any(is_other_field);
        let setting = self.ancestors(ix).take_while(is_own).find(|&above| self.span(above).any(|at| is_words(&at)));
        let before = (ix.saturating_sub(4)..ix).rev().take_while(|&at| self[at].kind != Kind::Control).find(is_words);
        match (setting, before) {
            _ if self[ix].is_checkable() && &*self[ix].role != "switch" => None,
            // A switch follows its setting's name and then a sentence about it.
            (Some(setting), _) if self[ix].is_on().is_some() => self.pieces(self.span(setting), ix).into_iter().next(),
            (_, _) if self[ix].is_on().is_some() => None,
            // So may a select.
            (Some(setting), Some(before)) if self[before].name.trim().ends_with('.') => {
                self.pieces(self.span(setting), ix).into_iter().next()
            }
            (_, before) => before.map(|before| self[before].name.trim().to_owned()),
        }
    }

    /// `Mentions, Push`, for one of several like controls in a row.
    fn place_in_matrix(&self, ix: NodeIx, twins: &[NodeIx]) -> Option<String> {
        let holds_twin = |above: NodeIx| twins.iter().any(|twin| self.span(above).contains(twin));
        let table_row = self.ancestors(ix).take(5).find(|&above| self[above].kind == Kind::Row);
        let (row, column) = match table_row {
            Some(row) => {
                let cell = self.cells(row).find(|&cell| self.span(cell).contains(&ix))?;
                let is_blank = self.pieces(self.span(cell), ix).is_empty();
                (holds_twin(row) && !holds_twin(cell) && is_blank).then_some(())?;
                (row, self.column_head(row, cell)?)
            }
            None => {
                let row = self.ancestors(ix).take(4).find(|&above| holds_twin(above))?;
                (row, self.drawn_column_head(row, ix, twins)?)
            }
        };
        let name = self.pieces(self.span(row), ix).into_iter().next();
        let name = name.map(|name| format!("{}, ", clip(&name, MAX_CHARS))).unwrap_or_default();
        Some(format!("{name}{}", clip(&column, MAX_CHARS)))
    }

    fn column_head(&self, row: NodeIx, cell: NodeIx) -> Option<String> {
        // Counted from the right, since a row's first cells may span from the rows above.
        let columns = |row: NodeIx| {
            let cells: Vec<NodeIx> = self.cells(row).collect();
            cells
                .into_iter()
                .rev()
                .flat_map(|cell| std::iter::repeat_n(cell, self[cell].extra().colspan.clamp(1, 50) as usize))
        };
        let place = columns(row).position(|other| other == cell)?;
        let table = self.enclosing(row, |above| above.kind == Kind::Table)?;
        let has_no_box = |&head: &NodeIx| head < row && self.inside(head).all(|at| self[at].kind != Kind::Control);
        let is_head = |head: &NodeIx| self.cells(*head).all(|cell| self[cell].has(Flags::HEADER)) && *head < row;
        let mut heads: Vec<NodeIx> = self.rows(table).take(3).take_while(is_head).collect();
        if heads.is_empty() {
            heads.extend(self.rows(table).next().filter(has_no_box));
        }
        let words = heads.into_iter().filter_map(|head| {
            let numbered = self.cells(head).find(|&it| self[it].extra().column.max(1) == self[cell].extra().column);
            Some(self.text(self.span(numbered.or_else(|| columns(head).nth(place))?), 80))
        });
        let mut words: Vec<String> = words.filter(|words| !words.is_empty()).collect();
        words.dedup();
        (!words.is_empty()).then(|| words.join(" "))
    }

    /// For a matrix made of plain boxes: a row is a name and then its controls, under a row of as many heads.
    fn drawn_column_head(&self, row: NodeIx, ix: NodeIx, twins: &[NodeIx]) -> Option<String> {
        let span = self.span(row);
        let mut boxes: Vec<NodeIx> = twins.iter().copied().chain([ix]).filter(|twin| span.contains(twin)).collect();
        boxes.sort_unstable();
        let is_words = |at: NodeIx| self[at].kind == Kind::Text && self[at].name.chars().any(char::is_alphanumeric);
        let is_matrix = self[ix].is_on().is_some() && boxes.len() <= MAX_COLUMNS && span.len() <= MAX_OWN_NODES;
        (is_matrix && (row..boxes[0]).any(is_words) && !(boxes[0]..span.end).any(is_words)).then_some(())?;
        let place = boxes.iter().position(|&other| other == ix)?;
        let mut earlier = self
            .ancestors(row)
            .take(2)
            .flat_map(|above| self.children(above).take(3))
            .filter(|&it| self.span(it).end <= row);
        let heads = earlier.find_map(|head| {
            let words: Vec<NodeIx> = self.span(head).take(MAX_SETTING_NODES).filter(|&at| is_words(at)).collect();
            let is_plain = self.span(head).take(MAX_SETTING_NODES).all(|at| self[at].is_on().is_none());
            (is_plain && (boxes.len()..=boxes.len() + 1).contains(&words.len())).then_some(words)
        });
        Some(match heads {
            Some(heads) => self[heads[heads.len() - boxes.len() + place]].name.trim().to_owned(),
            None => format!("{} of {}", place + 1, boxes.len()),
        })
    }

    /// From the part of the page that holds none of its twins.
    fn own_label(&self, ix: NodeIx, group: &[NodeIx]) -> Option<String> {
        let own = if group.len() > 1 { self.own_ancestors(ix, group).last() } else { self.parent(ix) };
        let is_place =
            |own: &NodeIx| self[*own].is_furniture() || self[*own].is_dialog() || self[*own].kind == Kind::Frame;
        if let Some(region) = own.filter(is_place).map(|region| &self[region]) {
            return Some(if region.name.is_empty() { &region.role } else { &region.name }.to_string());
        }
        let (before, after) = self.neighbours(ix, group);
        if let Some(name) = self.own_region(ix, group)
            && [before, after].into_iter().flatten().all(|twin| self.own_region(twin, group) != Some(name))
        {
            return Some(name.to_owned());
        }
        let mut pieces = self.own_pieces(ix, group).into_iter();
        let Some(first) = pieces.next() else {
            let is_shared =
                |heading| [before, after].into_iter().flatten().any(|twin| self.heading_over(twin) == Some(heading));
            return self
                .heading_over(ix)
                .filter(|&heading| group.len() > 1 && !is_shared(heading))
                .map(|heading| self[heading].name.to_string());
        };
        // Two orders of one customer begin alike.
        let others = [before, after].into_iter().flatten().map(|twin| self.own_pieces(twin, group));
        let alike: Vec<Vec<String>> = others.filter(|other| other.first() == Some(&first)).collect();
        let apart = pieces.find(|piece| !alike.is_empty() && alike.iter().all(|other| !other.contains(piece)));
        Some(apart.map_or_else(|| first.clone(), |apart| format!("{}, {apart}", clip(&first, MAX_CHARS / 2))))
    }

    /// The name of the region that it has to itself, unless it belongs to a record.
    fn own_region(&self, ix: NodeIx, group: &[NodeIx]) -> Option<&str> {
        let own = || self.own_ancestors(ix, group).map(|above| &self[above]);
        let is_in_record = own().any(|node| node.is_record());
        let region = own().find(|node| &*node.role == "region" && !node.name.is_empty());
        region.filter(|_| group.len() > 1 && !is_in_record).map(|region| &*region.name)
    }

    fn own_pieces(&self, ix: NodeIx, group: &[NodeIx]) -> Vec<String> {
        let own = if group.len() > 1 { self.own_ancestors(ix, group).last() } else { self.parent(ix) };
        let row = self
            .own_ancestors(ix, group)
            .find(|&above| matches!(self[above].kind, Kind::Row | Kind::Item | Kind::Control));
        let scopes =
            row.into_iter().chain(own.filter(|&own| self.span(own).len() < MAX_OWN_NODES)).map(|it| self.span(it));
        let beside = std::iter::once_with(|| self.own_stretch(ix, group)).filter(|beside| beside.len() < 16);
        scopes.chain(beside).map(|range| self.pieces(range, ix)).find(|pieces| !pieces.is_empty()).unwrap_or_default()
    }

    /// The heading of a range, and its first texts. The first piece goes on until it has a word in it.
    fn pieces(&self, range: Range<NodeIx>, control: NodeIx) -> Vec<String> {
        let near = range.start..range.end.min(range.start + 60);
        let heading = near.clone().find(|&at| self[at].kind == Kind::Heading && self[at].name != self[control].name);
        let mut pieces: Vec<String> = heading.iter().map(|&heading| self[heading].name.to_string()).collect();
        for at in near.filter(|at| !self.span(control).contains(at)) {
            let node = &self[at];
            let words = self.own_words(at).trim();
            let is_label = node.kind == Kind::Text
                || node.is_link()
                || &*node.role == "clickable" && !node.name.is_empty() && node.role != self[control].role
                || node.is_field()
                || at < control && node.has(Flags::EXPANDED);
            if !is_label || !words.chars().any(char::is_alphanumeric) || words == &*self[control].name {
                continue;
            }
            let words = clip(words, 60).split_whitespace().collect::<Vec<_>>().join(" ");
            match &mut pieces[..] {
                [only] if heading.is_none() && are_initials(only, &words) => *only = words,
                [only] if heading.is_none() && only.chars().filter(|c| c.is_alphabetic()).count() < 2 => {
                    only.extend([" ", &words])
                }
                [_, _, _, _, _, _, ..] => break,
                _ => pieces.push(words),
            }
        }
        pieces
    }
}

/// As an avatar has them, before the name.
fn are_initials(letters: &str, name: &str) -> bool {
    let initials: String = name.split(' ').filter_map(|word| word.chars().next()).collect();
    letters.chars().count() <= 3
        && letters.chars().all(char::is_uppercase)
        && initials.starts_with(letters.chars().next().unwrap_or('?'))
        && letters.chars().all(|letter| name.to_uppercase().contains(letter))
}
