//! What changed between two reads of one document: `+` new, `-` gone, `~` changed.

use std::collections::{HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::{Duration, Instant};

use similar::{Algorithm, DiffTag};

use super::describe::Detail;
use super::layout::Layout;
use super::line::{Line, LineKind};
use super::{Namer, describe, meter};
use crate::model::text::{clip, counted};
use crate::model::{Flags, Handle, Node, NodeIx, Snapshot};

const MAX_GONE_LINES: usize = 6;
/// More changes than this are a new order, not a move.
const MAX_MOVES: usize = 12;
/// As many controls that go together are one line.
const MIN_GONE_TOGETHER: usize = 4;
/// Fewer lines than this are no view of their own.
const MIN_REPLACED: usize = 8;
const MAX_DIFF_TIME: Duration = Duration::from_millis(500);

pub struct Side<'a> {
    pub snapshot: &'a Snapshot,
    pub layout: &'a Layout,
    /// The handle that a node already has, if any.
    pub known: &'a dyn Fn(NodeIx) -> Option<Handle>,
}

#[derive(Default)]
pub struct Delta {
    pub body: String,
    pub changes: usize,
    /// Says what did not fit.
    pub note: Option<String>,
    /// The new side's lines that the body has.
    pub(crate) shown: Vec<usize>,
}

#[derive(Clone, Copy)]
enum Change<'a> {
    New(&'a Line),
    Changed(&'a Line, Detail),
    Gone(&'a Line),
    /// Went with the line before it, as a menu's items do.
    AlsoGone(&'a Line),
    /// With the line that it now follows.
    Moved(&'a Line, Option<&'a Line>),
}

pub fn between(old: &Side, new: &Side, budget: usize, namer: Namer) -> Delta {
    let changes = changes(old, new);
    let mut body = String::new();
    if old.snapshot.title != new.snapshot.title {
        body = format!("~ # {}\n", clip(&new.snapshot.title, 80));
    }
    let in_cover = |line: &Line| {
        new.snapshot[line.node].has(Flags::COVER)
            || new.snapshot.enclosing(line.node, |above| above.has(Flags::COVER | Flags::MESSAGE)).is_some()
    };
    let mut order: Vec<usize> = (0..changes.len()).collect();
    order.sort_by_cached_key(|&index| match changes[index] {
        // A long dialog ends in the buttons that close it.
        Change::New(line) if (line.is_part() || &*new.snapshot[line.node].role == "button") && in_cover(line) => 0,
        Change::New(line) | Change::Changed(line, _) if in_cover(line) => 1,
        Change::Changed(..) | Change::Moved(..) => 2,
        Change::New(line) if line.on_screen || line.is_part() => 3,
        Change::New(_) => 4,
        Change::Gone(_) | Change::AlsoGone(_) => 5,
    });
    let mut room = budget.saturating_sub(meter::count(&body) + 25);
    let mut written: Vec<(usize, String)> = Vec::new();
    let (mut gone_shown, mut gone_told, mut shown) = (0, 0, Vec::new());
    let old_handle = |line: &Line| line.named().and_then(old.known);
    for index in order {
        let also_gone = changes[index + 1..].iter().map_while(|change| match change {
            Change::AlsoGone(line) => Some(*line),
            _ => None,
        });
        let text = match changes[index] {
            Change::AlsoGone(_) => continue,
            Change::Gone(_) if gone_shown == MAX_GONE_LINES => break,
            Change::Gone(line) => {
                gone_shown += 1;
                let handle = old_handle(line).map(|handle| format!("{handle} ")).unwrap_or_default();
                let refs = describe::ranges(also_gone.clone().filter_map(old_handle).collect());
                let others = match also_gone.clone().count() {
                    0 => String::new(),
                    count if refs.is_empty() => format!(" and {count} more"),
                    count => format!(" and {count} more ({})", clip(&refs, 60)),
                };
                format!("- {handle}{}{others}", clip(&line.body(old.snapshot), 70).replace('\n', " "))
            }
            change @ (Change::New(line) | Change::Changed(line, _) | Change::Moved(line, _)) => {
                let detail = if let Change::Changed(_, detail) = change { detail } else { Detail::Usual };
                let sign = if matches!(change, Change::New(_)) { '+' } else { '~' };
                let place = match change {
                    Change::Moved(_, Some(above)) => format!(" (moved after: {})", clip(&above.body(new.snapshot), 40)),
                    Change::Moved(_, None) => " (moved to the top)".to_owned(),
                    _ => String::new(),
                };
                let handle = line.named().map(|named| format!("{} ", namer(named)));
                format!(
                    "{sign} {}{}{place}",
                    handle.unwrap_or_default(),
                    meter::shorten(&line.body_in(new.snapshot, detail), (budget / 2).max(20))
                )
            }
        };
        let Some(left) = room.checked_sub(meter::count(&text) + 1) else { break };
        room = left;
        written.push((index, text));
        match changes[index] {
            Change::New(line) | Change::Changed(line, _) | Change::Moved(line, _) => {
                shown.push(new.layout.index_of(line))
            }
            _ => gone_told += 1 + also_gone.count(),
        }
    }
    let gone = changes.iter().filter(|change| matches!(change, Change::Gone(_) | Change::AlsoGone(_))).count();
    let (gone_left, new_left) = (gone - gone_told, changes.len() - gone - shown.len());
    let left = [(new_left, "new"), (gone_left, "gone")].into_iter().filter(|(count, _)| *count > 0);
    let note = left
        .map(|(count, what)| format!("{} {what}", counted(count, "more line")))
        .reduce(|first, second| format!("{first}, {second}"));
    let title_changes = usize::from(!body.is_empty());
    written.sort_by_key(|(index, _)| *index);
    body.push_str(&written.into_iter().map(|(_, text)| text).collect::<Vec<_>>().join("\n"));
    Delta { body: body.trim_end().to_owned(), changes: changes.len() + title_changes, note, shown }
}

pub(crate) fn count(old: &Side, new: &Side) -> usize {
    changes(old, new).len() + usize::from(old.snapshot.title != new.snapshot.title)
}

/// How many lines differ, if so much of the old content is gone that the page shows another view.
pub(crate) fn replacement(old: &Side, new: &Side) -> Option<usize> {
    let content = |side: &Side| -> Vec<u64> {
        let passes = |node: &Node| node.is_furniture() || node.is_dialog() || matches!(&*node.role, "menu" | "listbox");
        let mut passing =
            side.snapshot.outermost(side.snapshot.all(), passes).map(|ix| side.snapshot.span(ix)).peekable();
        let lines = side.layout.lines.iter().filter(|line| {
            while passing.next_if(|span| span.end <= line.node).is_some() {}
            line.is_read() && !passing.peek().is_some_and(|span| span.contains(&line.node))
        });
        lines.map(|line| key(side.snapshot, line)).collect()
    };
    let (before, after) = (content(old), content(new));
    let mut surplus: HashMap<u64, isize> = HashMap::new();
    before.iter().for_each(|key| *surplus.entry(*key).or_default() += 1);
    after.iter().for_each(|key| *surplus.entry(*key).or_default() -= 1);
    let gone: usize = surplus.values().map(|count| count.max(&0).unsigned_abs()).sum();
    let percent = if old.snapshot.url == new.snapshot.url { 60 } else { 25 };
    (gone >= MIN_REPLACED && gone * 100 >= before.len() * percent).then(|| gone * 2 + after.len() - before.len())
}

/// A digest of everything that a read would show, to tell whether an action made progress.
pub fn digest(snapshot: &Snapshot, layout: &Layout) -> u64 {
    let mut hasher = DefaultHasher::new();
    (&snapshot.url, snapshot.scroll.above).hash(&mut hasher);
    for line in &layout.lines {
        (key(snapshot, line), snapshot[line.node].has(Flags::FOCUSED), snapshot[line.node].extra().above)
            .hash(&mut hasher);
    }
    hasher.finish()
}

fn changes<'a>(old: &Side<'a>, new: &Side<'a>) -> Vec<Change<'a>> {
    let read = |layout: &'a Layout| -> Vec<&'a Line> { layout.lines.iter().filter(|line| line.is_read()).collect() };
    let (before, after) = (read(old.layout), read(new.layout));
    let handle = |side: &Side, line: &Line| line.named().and_then(side.known);
    let handles = |side: &Side, lines: &[&Line]| -> HashSet<Handle> {
        lines.iter().filter_map(|line| handle(side, line)).collect()
    };
    let (held, alive) = (handles(old, &before), handles(new, &after));
    // A look-alike in the same place may be another row's control, so a ref is part of what a line is.
    let keys = |side: &Side, lines: &[&Line]| -> Vec<(u64, Option<Handle>)> {
        let own = |line: &Line| {
            handle(side, line).filter(|handle| (line.is_control() || line.control.is_some()) && held.contains(handle))
        };
        lines.iter().map(|line| (key(side.snapshot, line), own(line))).collect()
    };
    let deadline = Some(Instant::now() + MAX_DIFF_TIME);
    let steps =
        similar::capture_diff_slices_deadline(Algorithm::Patience, &keys(old, &before), &keys(new, &after), deadline);
    let mut changes = Vec::new();
    for (_, gone, came) in steps.iter().map(|step| step.as_tag_tuple()).filter(|(tag, ..)| *tag != DiffTag::Equal) {
        let (mut gone, came) = (before[gone].to_vec(), &after[came]);
        let element = |side: &Side, line: &Line| line.holder(side.snapshot).map(|holder| side.snapshot[holder].id);
        let like_for_like = gone.len() == came.len();
        let mut added = Vec::new();
        for &line in came {
            let is_same = |was: &&Line| {
                was.kind == line.kind
                    && (element(old, was) == element(new, line)
                        || like_for_like && line.is_text() && line.control.is_none()
                        || handle(old, was).is_some_and(|held| handle(new, line) == Some(held)))
            };
            added.push(match gone.iter().take(50).position(is_same) {
                Some(position) => {
                    let was = gone.remove(position);
                    let is_known = handle(old, was).is_some()
                        && old.snapshot[was.node].extra().options == new.snapshot[line.node].extra().options;
                    Change::Changed(line, if is_known { Detail::Known } else { Detail::Usual })
                }
                None if handle(new, line).is_some_and(|moved| held.contains(&moved)) => {
                    Change::Changed(line, Detail::Usual)
                }
                None => Change::New(line),
            });
        }
        // A container or a row that went takes its content with it.
        let (mut within, first) = (0..0, changes.len());
        for line in gone {
            if !within.contains(&line.node) && !handle(old, line).is_some_and(|moved| alive.contains(&moved)) {
                changes.push(Change::Gone(line));
                if matches!(line.kind, LineKind::Container | LineKind::Row) {
                    within = old.snapshot.span(line.node);
                }
            }
        }
        join_gone(&mut changes[first..]);
        changes.extend(added);
    }
    join_moves(changes, old, new, &after)
}

/// Of a menu that closed, the first item says enough. Rows are records, and each is named.
fn join_gone(hunk: &mut [Change]) {
    let count =
        |test: fn(&Line) -> bool| hunk.iter().filter(|it| matches!(it, Change::Gone(line) if test(line))).count();
    let is_menu = count(Line::is_control) * 4 >= hunk.len() * 3 && count(|line| line.kind == LineKind::Row) == 0;
    if hunk.len() >= MIN_GONE_TOGETHER && is_menu {
        for change in &mut hunk[1..] {
            if let Change::Gone(line) = *change {
                *change = Change::AlsoGone(line);
            }
        }
    }
}

/// A line that went from one place and came to another has moved.
fn join_moves<'a>(mut changes: Vec<Change<'a>>, old: &Side, new: &Side, lines: &[&'a Line]) -> Vec<Change<'a>> {
    if changes.len() > MAX_MOVES || changes.iter().any(|change| matches!(change, Change::AlsoGone(_))) {
        return changes;
    }
    let mut index = 0;
    while index < changes.len() {
        let Change::New(line) = changes[index] else {
            index += 1;
            continue;
        };
        // A look-alike control is another element, or it would have kept its ref.
        let is_same = |change: &Change| matches!(change, Change::Gone(was) if was.is_text() && key(old.snapshot, was) == key(new.snapshot, line));
        match changes.iter().position(is_same) {
            Some(gone) => {
                let place = lines.iter().position(|other| std::ptr::eq(*other, line)).unwrap_or(0);
                let above = lines[..place].iter().rev().take(20).find(|above| above.is_text() || above.is_part());
                changes[index] = Change::Moved(line, above.copied());
                changes.remove(gone);
                index += usize::from(gone > index);
            }
            None => index += 1,
        }
    }
    changes
}

pub(super) fn key(snapshot: &Snapshot, line: &Line) -> u64 {
    let mut hasher = DefaultHasher::new();
    // A field's own line tells of its new value.
    line.bare.as_deref().unwrap_or(&line.text).hash(&mut hasher);
    if !line.is_text() || line.control.is_some() {
        let node = &snapshot[line.control.unwrap_or(line.node)];
        let incidental = Flags::ON_SCREEN | Flags::FOCUSED | Flags::BESIDE | Flags::OWN_LINE;
        // A dialog makes all behind it inert, and a longer list makes its box scroll.
        let incidental = incidental | Flags::INERT | Flags::SCROLLS | Flags::VIRTUAL;
        let name = line.control.is_none().then_some(&node.name);
        let value = node.value.as_ref().filter(|_| !node.is_link());
        let extra = node.extra();
        (&node.role, name, value, node.flags.0 & !incidental.0, &extra.options, &extra.hint, &extra.looks)
            .hash(&mut hasher);
    }
    hasher.finish()
}
