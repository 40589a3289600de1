//! The sixteen rungs: the order in which a reader would spend a budget.

use serde::Deserialize;

use super::layout::Layout;
use super::line::{Line, LineKind};
use crate::model::{Flags, Kind, Node, Snapshot};

pub const RUNGS: u8 = Rung::Pictures as u8;

/// A read at one rung holds that rung and all below it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Rung {
    CoverControls = 1,
    CoverTextAndAlerts,
    MainAndTitle,
    ScreenFields,
    ScreenLinks,
    TopOutline,
    Subheadings,
    InnerParts,
    ScreenText,
    Forms,
    TableHeadsAndMinorHeadings,
    MainContent,
    OtherText,
    MainLinks,
    OtherControls,
    Pictures,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum View {
    #[default]
    Auto,
    Act,
    Forms,
    Outline,
    Tables,
}

const MAX_COVER_CONTROLS: usize = 12;
const MAX_COVER_BYTES: usize = 600;
const MAX_SCREEN_TEXT_BYTES: usize = 1200;
const MAX_ALERTS: usize = 5;
const MAX_FORM_LINES: usize = 60;
const TABLE_HEAD_ROWS: usize = 3;
/// A longer table waits until the prose around it has been read.
const MAX_ROWS_IN_FLOW: usize = 30;
const MENU_RUN: usize = 4;

/// Where a line stands, inherited from its containers.
#[derive(Clone, Copy, Default)]
struct Place {
    cover: bool,
    aside: bool,
    main: bool,
    form: bool,
    table: bool,
}

/// What the lines so far have used of each early rung's allowance.
#[derive(Default)]
struct Used {
    cover_controls: usize,
    cover_bytes: usize,
    screen_bytes: usize,
    alerts: usize,
    titles: usize,
    form_lines: usize,
    rows: usize,
}

/// Each line's rung, or `None` for a line that this view leaves out. An expanded part ignores the screen.
pub(super) fn assign(
    snapshot: &Snapshot,
    layout: &Layout,
    view: View,
    links: bool,
    whole_page: bool,
) -> Vec<Option<Rung>> {
    let lines = &layout.lines;
    let has_main = whole_page && lines.iter().any(|line| &*snapshot[line.node].role == "main");
    let menus = menu_links(snapshot, lines);
    let mut places: Vec<Place> = Vec::with_capacity(lines.len());
    let mut used = Used::default();
    let mut rungs = Vec::with_capacity(lines.len());
    for (index, line) in lines.iter().enumerate() {
        let node = &snapshot[line.node];
        let mut place =
            line.parent.map_or(Place { main: !has_main, ..Place::default() }, |parent| places[parent as usize]);
        if line.kind == LineKind::Container {
            place.cover |= whole_page && node.has(Flags::COVER);
            place.aside |= node.is_furniture() && (whole_page || index > 0);
            place.form |= node.is_form();
            place.table |= node.kind == Kind::Table;
            if &*node.role == "main" {
                (place.main, place.aside) = (true, false);
            }
            if node.kind == Kind::Table {
                used.rows = 0;
            }
        }
        places.push(place);
        let wanted =
            !line.redundant && (links || line.kind != LineKind::ProseLink) && is_in_view(view, line, node, place);
        let early = || if whole_page { early_rung(snapshot, line, place, &mut used) } else { None };
        let rung =
            wanted.then(early).map(|early| {
                let usual = usual_rung(line, node, place, menus[index], &mut used);
                let asked_for = (links && node.is_link() && line.is_control())
                    .then_some(if place.main && !place.aside { Rung::InnerParts } else { Rung::Forms });
                [early, asked_for].into_iter().flatten().fold(usual, Rung::min)
            });
        rungs.push(rung);
    }
    rungs
}

fn is_in_view(view: View, line: &Line, node: &Node, place: Place) -> bool {
    match view {
        View::Auto => true,
        _ if place.cover && line.kind == LineKind::Container => true,
        View::Act => line.has_handle() || place.cover,
        View::Forms => place.form || line.is_control() && node.is_field(),
        View::Outline => line.is_part() || line.headline > 0,
        View::Tables => place.table,
    }
}

/// What covers the page, and what is on the screen.
fn early_rung(snapshot: &Snapshot, line: &Line, place: Place, used: &mut Used) -> Option<Rung> {
    let node = &snapshot[line.node];
    let spend = |used: &mut usize, amount: usize, allowance: usize| {
        *used += amount;
        *used - amount < allowance
    };
    if place.cover {
        if line.kind == LineKind::Container && node.has(Flags::COVER) {
            (used.cover_controls, used.cover_bytes) = (0, 0);
            return Some(Rung::CoverControls);
        }
        if line.is_control() && !node.is_link() && spend(&mut used.cover_controls, 1, MAX_COVER_CONTROLS) {
            return Some(Rung::CoverControls);
        }
        if spend(&mut used.cover_bytes, line.weight(snapshot), MAX_COVER_BYTES) {
            return Some(Rung::CoverTextAndAlerts);
        }
    }
    let is_alert = || snapshot.enclosing(line.node, |above| above.has(Flags::MESSAGE)).is_some();
    match line.kind {
        LineKind::Text if line.text.len() < 400 && is_alert() && spend(&mut used.alerts, 1, MAX_ALERTS) => {
            Some(Rung::CoverTextAndAlerts)
        }
        LineKind::Container if &*node.role == "main" => Some(Rung::MainAndTitle),
        LineKind::Heading(1) if spend(&mut used.titles, 1, 2) => Some(Rung::MainAndTitle),
        _ if !line.on_screen => None,
        LineKind::Control if !node.is_link() => Some(Rung::ScreenFields),
        LineKind::Row if line.control.is_some() => Some(Rung::ScreenFields),
        LineKind::Control | LineKind::EchoLink => Some(Rung::ScreenLinks),
        _ if line.is_text()
            && !place.aside
            && spend(&mut used.screen_bytes, line.text.len(), MAX_SCREEN_TEXT_BYTES) =>
        {
            Some(Rung::ScreenText)
        }
        _ => None,
    }
}

fn usual_rung(line: &Line, node: &Node, place: Place, in_menu: bool, used: &mut Used) -> Rung {
    let main = place.main && !place.aside;
    used.rows += usize::from(line.kind == LineKind::Row && !line.continues);
    let level = if let LineKind::Heading(level) = line.kind { level } else { line.headline };
    match line.kind {
        _ if level == 1 || level == 2 => Rung::TopOutline,
        _ if level == 3 => Rung::Subheadings,
        _ if level > 3 => Rung::TableHeadsAndMinorHeadings,
        LineKind::Container if line.depth == 0 && node.kind == Kind::Region => Rung::TopOutline,
        LineKind::Container => Rung::InnerParts,
        LineKind::Picture => Rung::Pictures,
        LineKind::EchoLink | LineKind::ProseLink => {
            if main {
                Rung::MainLinks
            } else {
                Rung::OtherControls
            }
        }
        LineKind::Row if used.rows <= TABLE_HEAD_ROWS && line.text.len() < 300 && main => {
            Rung::TableHeadsAndMinorHeadings
        }
        _ if place.table && used.rows > MAX_ROWS_IN_FLOW => Rung::OtherText,
        LineKind::Control | LineKind::Group
            if (place.form || node.is_field())
                && !node.is_link()
                && !place.table
                && used.form_lines < MAX_FORM_LINES =>
        {
            used.form_lines += 1;
            Rung::Forms
        }
        LineKind::Control | LineKind::Group if !main => Rung::OtherControls,
        LineKind::Control if in_menu => Rung::MainLinks,
        _ if main => Rung::MainContent,
        _ => Rung::OtherText,
    }
}

/// Runs of short links are menus, even where no landmark says so.
fn menu_links(snapshot: &Snapshot, lines: &[Line]) -> Vec<bool> {
    let is_short_link = |line: &Line| {
        line.kind == LineKind::Control && snapshot[line.node].is_link() && snapshot[line.node].name.len() < 32
    };
    let runs = lines.chunk_by(|left, right| is_short_link(left) && is_short_link(right));
    runs.flat_map(|run| std::iter::repeat_n(run.len() >= MENU_RUN, run.len())).collect()
}
