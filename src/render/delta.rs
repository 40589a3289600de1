//! What changed between two reads of one document: `+` new, `-` gone, `~` changed.

use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::{Duration, Instant};

use similar::{Algorithm, DiffTag};

use super::layout::Layout;
use super::line::{Line, LineKind};
use super::{Namer, meter};
use crate::model::text::{clip, counted};
use crate::model::{Flags, Handle, NodeIx, Snapshot};

const MAX_GONE_LINES: usize = 6;
/// More changes than this are a new order, not a move.
const MAX_MOVES: usize = 12;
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
}

#[derive(Clone, Copy)]
enum Change<'a> {
    New(&'a Line),
    Changed(&'a Line),
    Gone(&'a Line),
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
        Change::New(line) | Change::Changed(line) if in_cover(line) => 0,
        Change::Changed(_) | Change::Moved(..) => 1,
        Change::New(line) if line.on_screen || line.is_part() => 2,
        Change::New(_) => 3,
        Change::Gone(_) => 4,
    });
    let mut room = budget.saturating_sub(meter::count(&body) + 25);
    let mut written: Vec<(usize, String)> = Vec::new();
    let mut gone_shown = 0;
    for index in order {
        let text = match changes[index] {
            Change::Gone(_) if gone_shown == MAX_GONE_LINES => break,
            Change::Gone(line) => {
                gone_shown += 1;
                let handle = (old.known)(line.node).filter(|_| line.has_handle()).map(|handle| format!("{handle} "));
                format!("- {}{}", handle.unwrap_or_default(), clip(&line.body(old.snapshot), 70).replace('\n', " "))
            }
            change @ (Change::New(line) | Change::Changed(line) | Change::Moved(line, _)) => {
                let sign = if matches!(change, Change::New(_)) { '+' } else { '~' };
                let place = match change {
                    Change::Moved(_, Some(above)) => format!(" (moved after: {})", clip(&above.body(new.snapshot), 40)),
                    Change::Moved(_, None) => " (moved to the top)".to_owned(),
                    _ => String::new(),
                };
                let handle = line.has_handle().then(|| format!("{} ", namer(line.node)));
                format!(
                    "{sign} {}{}{place}",
                    handle.unwrap_or_default(),
                    meter::shorten(&line.body(new.snapshot), (budget / 2).max(20))
                )
            }
        };
        let Some(left) = room.checked_sub(meter::count(&text) + 1) else { break };
        room = left;
        written.push((index, text));
    }
    let gone_left = changes.iter().filter(|change| matches!(change, Change::Gone(_))).count()
        - written.iter().filter(|(_, text)| text.starts_with('-')).count();
    let new_left = changes.len() - written.len() - gone_left;
    let left = [(new_left, "new"), (gone_left, "gone")].into_iter().filter(|(count, _)| *count > 0);
    let note = left
        .map(|(count, what)| format!("{} {what}", counted(count, "more line")))
        .reduce(|first, second| format!("{first}, {second}"));
    let title_changes = usize::from(!body.is_empty());
    written.sort_by_key(|(index, _)| *index);
    body.push_str(&written.into_iter().map(|(_, text)| text).collect::<Vec<_>>().join("\n"));
    Delta { body: body.trim_end().to_owned(), changes: changes.len() + title_changes, note }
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
    let read = |layout: &'a Layout| -> Vec<&'a Line> {
        layout.lines.iter().filter(|line| !line.redundant && line.kind != LineKind::ProseLink).collect()
    };
    let (before, after) = (read(old.layout), read(new.layout));
    let handle = |side: &Side, line: &Line| (side.known)(line.node).filter(|_| line.has_handle());
    let handles = |side: &Side, lines: &[&Line]| -> HashSet<Handle> {
        lines.iter().filter_map(|line| handle(side, line)).collect()
    };
    let (held, alive) = (handles(old, &before), handles(new, &after));
    // A look-alike in the same place may be another row's control, so a ref is part of what a line is.
    let keys = |side: &Side, lines: &[&Line]| -> Vec<(u64, Option<Handle>)> {
        let own = |line: &Line| handle(side, line).filter(|handle| line.is_control() && held.contains(handle));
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
                        || like_for_like && line.is_text()
                        || handle(old, was).is_some_and(|held| handle(new, line) == Some(held)))
            };
            added.push(match gone.iter().take(50).position(is_same) {
                Some(position) => {
                    gone.remove(position);
                    Change::Changed(line)
                }
                None if handle(new, line).is_some_and(|moved| held.contains(&moved)) => Change::Changed(line),
                None => Change::New(line),
            });
        }
        // A container or a row that went takes its content with it.
        let mut within = 0..0;
        for line in gone {
            if !within.contains(&line.node) && !handle(old, line).is_some_and(|moved| alive.contains(&moved)) {
                changes.push(Change::Gone(line));
                if matches!(line.kind, LineKind::Container | LineKind::Row) {
                    within = old.snapshot.span(line.node);
                }
            }
        }
        changes.extend(added);
    }
    join_moves(changes, old, new, &after)
}

/// A line that went from one place and came to another has moved.
fn join_moves<'a>(mut changes: Vec<Change<'a>>, old: &Side, new: &Side, lines: &[&'a Line]) -> Vec<Change<'a>> {
    if changes.len() > MAX_MOVES {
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

fn key(snapshot: &Snapshot, line: &Line) -> u64 {
    let mut hasher = DefaultHasher::new();
    let node = &snapshot[line.node];
    line.text.hash(&mut hasher);
    if !line.is_text() {
        let incidental = Flags::ON_SCREEN | Flags::FOCUSED | Flags::BESIDE | Flags::OWN_LINE;
        let value = node.value.as_ref().filter(|_| !node.is_link());
        (&node.role, &node.name, value, node.flags.0 & !incidental.0, &node.extra().options, &node.extra().hint)
            .hash(&mut hasher);
    }
    hasher.finish()
}
