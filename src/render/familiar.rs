//! What a reader has seen of a tab, so that a new page's header and sidebar can be one line each.

use std::collections::{HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};

use super::describe::{origin_of, ranges};
use super::layout::Layout;
use super::line::{Line, LineKind};
use crate::model::{Flags, Handle, Kind, NodeIx, Snapshot};

/// Fewer controls in a row are no menu.
const MIN_MENU: usize = 3;
const MAX_MENU_BYTES: usize = 40;
const MAX_REMEMBERED: usize = 4000;

#[derive(Default)]
pub(crate) struct Seen {
    origin: Option<String>,
    document: String,
    title: String,
    /// How each control looked when a result last showed it.
    controls: HashMap<Handle, u64>,
    /// The last view's short texts, and all of its landmarks' lines, shown or not.
    lines: HashSet<u64>,
}

#[derive(Default)]
pub(crate) struct Folds {
    pub(super) hidden: HashSet<usize>,
    /// The reader knows the page's title.
    pub(super) has_same_title: bool,
    /// By line: what follows a landmark's line, or stands for a hidden one.
    pub(super) notes: HashMap<usize, String>,
    /// The controls that are folded, each with the ref that the reader knows it by.
    pub kept: Vec<(NodeIx, Handle)>,
}

/// The ref that a node has, if any.
type Known<'a> = &'a dyn Fn(NodeIx) -> Option<Handle>;

impl Seen {
    /// A result showed these lines.
    pub fn note(&mut self, snapshot: &Snapshot, layout: &Layout, shown: &[usize], known: Known) {
        if self.document != snapshot.document || self.controls.len() + self.lines.len() > MAX_REMEMBERED {
            *self = Self { origin: origin_of(&snapshot.url), document: snapshot.document.clone(), ..Self::default() };
        }
        for line in shown.iter().map(|&index| &layout.lines[index]) {
            match known(line.node).filter(|_| line.is_control()) {
                Some(handle) => drop(self.controls.insert(handle, look(snapshot, line))),
                None if line.text.len() <= MAX_MENU_BYTES => drop(self.lines.insert(look(snapshot, line))),
                None => {}
            }
        }
    }

    /// A view of the whole page showed these lines, and folded others.
    pub fn note_view(&mut self, snapshot: &Snapshot, layout: &Layout, shown: &[usize], folds: &Folds, known: Known) {
        self.lines.clear();
        let shown: Vec<usize> = shown.iter().chain(&folds.hidden).copied().collect();
        self.note(snapshot, layout, &shown, known);
        self.title.clone_from(&snapshot.title);
        let furniture = landmarks(snapshot, layout).flat_map(|lines| &layout.lines[lines]);
        self.lines.extend(furniture.take(MAX_REMEMBERED / 2).map(|line| look(snapshot, line)));
    }

    pub fn folds(&self, snapshot: &Snapshot, layout: &Layout, known: Known) -> Folds {
        let mut folds = Folds::default();
        if self.controls.is_empty() || self.origin != origin_of(&snapshot.url) {
            return folds;
        }
        folds.has_same_title = self.document == snapshot.document && self.title == snapshot.title;
        let refs = self.familiar_refs(snapshot, layout, known);
        let lines = &layout.lines;
        let mut in_landmark = vec![false; lines.len()];
        for landmark in landmarks(snapshot, layout) {
            in_landmark[landmark.clone()].fill(true);
            let inner = || (landmark.start + 1..landmark.end).filter(|&at| lines[at].is_read());
            let is_same = |&at: &usize| {
                // One that is on the screen and has no ref yet is worth its line, and so is the current page's link.
                let line = &lines[at];
                let is_passed_over =
                    !(line.is_control() && line.on_screen) && self.lines.contains(&look(snapshot, line));
                (refs.contains_key(&at) || is_passed_over) && !is_current(snapshot, line)
            };
            let same: Vec<usize> = inner().filter(is_same).collect();
            let differs = inner().count() > same.len();
            if let Some(handles) = folds.hide(&same, &refs, lines, 1) {
                folds
                    .notes
                    .insert(landmark.start, format!("as before ({handles}){}", if differs { ", and:" } else { "" }));
            }
        }
        // An application may have no landmarks.
        let in_menu = |at: usize| {
            let line = &lines[at];
            let is_short = line.text.len().max(snapshot[line.node].name.len()) <= MAX_MENU_BYTES;
            let is_same =
                || refs.contains_key(&at) || line.kind == LineKind::Text && self.lines.contains(&look(snapshot, line));
            let is_content = || {
                snapshot
                    .enclosing(line.node, |above| {
                        above.kind == Kind::Row
                            || above.is_dialog()
                            || &*above.role == "main" && self.document != snapshot.document
                    })
                    .is_some()
            };
            !in_landmark[at]
                && is_short
                && is_same()
                && !snapshot[line.node].is_field()
                && !is_current(snapshot, line)
                && !is_content()
        };
        let read: Vec<(usize, bool)> =
            (0..lines.len()).filter(|&at| lines[at].is_read()).map(|at| (at, in_menu(at))).collect();
        for run in read.chunk_by(|left, right| left.1 && right.1 && lines[left.0].parent == lines[right.0].parent) {
            let run: Vec<usize> = run.iter().map(|(at, _)| *at).collect();
            if let Some(handles) = folds.hide(&run, &refs, lines, MIN_MENU) {
                folds.notes.insert(run[0], format!("{handles} as before"));
            }
        }
        folds
    }

    /// By line, the refs of the controls that look as they did.
    fn familiar_refs(&self, snapshot: &Snapshot, layout: &Layout, known: Known) -> HashMap<usize, Handle> {
        let controls = layout.lines.iter().enumerate().filter(|(_, line)| line.is_control() && line.is_read());
        if self.document == snapshot.document {
            let is_same = |handle: &Handle, line: &Line| {
                self.controls.get(handle).is_some_and(|was| *was == look(snapshot, line))
            };
            return controls
                .filter_map(|(at, line)| Some((at, known(line.node).filter(|it| is_same(it, line))?)))
                .collect();
        }
        let earlier = alone(self.controls.iter().map(|(handle, look)| (*look, *handle)));
        let lasting = controls.filter(|(_, line)| known(line.node).is_none() && outlasts_its_page(snapshot, line.node));
        let now = alone(lasting.take(MAX_REMEMBERED).map(|(at, line)| (look(snapshot, line), at)));
        now.into_iter().filter_map(|(look, at)| Some((at, *earlier.get(&look)?))).collect()
    }
}

impl Folds {
    /// Hides lines if they have enough refs, and lists those.
    fn hide(&mut self, same: &[usize], refs: &HashMap<usize, Handle>, lines: &[Line], fewest: usize) -> Option<String> {
        let kept: Vec<(NodeIx, Handle)> =
            same.iter().filter_map(|at| Some((lines[*at].node, *refs.get(at)?))).collect();
        if kept.len() < fewest || same.len() < 2 {
            return None;
        }
        self.hidden.extend(same);
        self.kept.extend(&kept);
        Some(ranges(kept.into_iter().map(|(_, handle)| handle).collect()))
    }
}

/// The values whose key no other value has.
fn alone<T>(pairs: impl Iterator<Item = (u64, T)>) -> HashMap<u64, T> {
    let mut found: HashMap<u64, Option<T>> = HashMap::new();
    for (key, value) in pairs {
        found.entry(key).and_modify(|held| *held = None).or_insert(Some(value));
    }
    found.into_iter().filter_map(|(key, value)| Some((key, value?))).collect()
}

/// The lines of each outermost header, menu, sidebar and footer.
fn landmarks<'a>(snapshot: &'a Snapshot, layout: &'a Layout) -> impl Iterator<Item = std::ops::Range<usize>> + 'a {
    let mut rest = 0..layout.lines.len();
    std::iter::from_fn(move || {
        let opens = |line: &Line| line.kind == LineKind::Container && snapshot[line.node].is_furniture();
        let lines = layout.lines_of(snapshot, rest.find(|&at| opens(&layout.lines[at]))?);
        rest.start = lines.end;
        Some(lines)
    })
}

fn is_current(snapshot: &Snapshot, line: &Line) -> bool {
    let node = &snapshot[line.node];
    node.has(Flags::CURRENT | Flags::SELECTED) || node.extra().looks == "selected"
}

/// A link leads to the same place from any page. A button is the same one only in the site's own bars.
fn outlasts_its_page(snapshot: &Snapshot, ix: NodeIx) -> bool {
    let leads_away = || {
        let written = snapshot[ix].value.as_deref().unwrap_or("");
        !written.is_empty() && !written.starts_with('#') && snapshot.link_url(ix).is_some_and(|url| url.has_host())
    };
    let mut regions = snapshot.ancestors(ix).map(|above| &snapshot[above]).filter(|above| above.kind == Kind::Region);
    let in_bar = regions.any(|above| above.is_furniture() && &*above.role != "complementary");
    let in_content = snapshot.enclosing(ix, |above| &*above.role == "main" || above.kind == Kind::Frame).is_some();
    leads_away() || in_bar && !in_content
}

fn look(snapshot: &Snapshot, line: &Line) -> u64 {
    let mut hasher = DefaultHasher::new();
    let landmark = snapshot.enclosing(line.node, |above| above.is_furniture()).map(|above| &snapshot[above].role);
    let address = line.is_control().then(|| snapshot.link_url(line.node)).flatten();
    // A link within the page is written the same on each.
    let address = address.filter(|_| !snapshot[line.node].value.as_deref().is_some_and(|it| it.starts_with('#')));
    (super::delta::key(snapshot, line), landmark, address).hash(&mut hasher);
    hasher.finish()
}
