//! How much of the page an action's result shows: its changes, a new view, or only its messages.

use std::sync::Arc;

use super::outcome::NewView;
use crate::interaction::{ActionOutcome, Actor, PageChange, Showing};
use crate::model::{Flags, Handle, HandleKind};
use crate::render::delta::{self, Delta};
use crate::render::{self, RUNGS, View, ViewRequest, meter};
use crate::session::Reading;

const DELTA_BUDGET: usize = 450;
const DIALOG_BUDGET: usize = 800;
/// A view that was not asked for comes whole within this. A longer one will be read or searched anyway, so it is brief.
const NEW_VIEW_BUDGET: usize = 1300;
const BRIEF_VIEW_BUDGET: usize = 450;
/// For the header's other keys, and the line that names what was acted on.
const OTHER_LINES: usize = 50;

impl ActionOutcome {
    /// Where several actions left a page.
    pub(crate) fn between(actor: &Actor, before: Option<Arc<Reading>>, after: Arc<Reading>, showing: Showing) -> Self {
        let mut outcome = Self { before, ..Self::default() };
        outcome.compare(actor, after.clone(), showing, true);
        outcome.view_new_page(actor, showing);
        outcome
    }

    /// Only input can replace a view: a scroll draws other rows of the same one.
    pub(in crate::interaction) fn compare(
        &mut self,
        actor: &Actor,
        after: Arc<Reading>,
        showing: Showing,
        had_input: bool,
    ) {
        let Some(before) = self.before.clone().filter(|it| it.snapshot.document == after.snapshot.document) else {
            self.change = PageChange::Navigated(after);
            return;
        };
        let new_url = Some(after.snapshot.url.clone()).filter(|url| *url != before.snapshot.url);
        let half = actor.settings().budget_tokens / 2;
        let replaced = (had_input && showing != Showing::Messages).then(|| after.beside(&before, delta::replacement));
        let room = |usual: usize| if let Showing::Page(room) = showing { self.left_of(room) } else { usual.min(half) };
        let delta = match replaced.flatten() {
            Some(changes) => {
                self.view = Some(actor.view(&after, room(NEW_VIEW_BUDGET), room(BRIEF_VIEW_BUDGET)));
                Delta { changes, ..Delta::default() }
            }
            None if showing == Showing::Messages => {
                let body = render::new_messages(&before.snapshot, &after.snapshot);
                Delta { changes: after.beside(&before, delta::count), body, ..Delta::default() }
            }
            None => {
                let covers = |it: &Reading| it.snapshot.nodes.iter().filter(|node| node.has(Flags::MODAL)).count();
                let budget = if covers(&after) > covers(&before) { DIALOG_BUDGET } else { DELTA_BUDGET };
                let delta = after.changes_since(&before, room(budget));
                actor.tab.seen.lock().note(&after.snapshot, after.layout(), &delta.shown, &|ix| after.refs.shown(ix));
                delta
            }
        };
        self.change = PageChange::Updated { delta, new_url };
    }

    pub(in crate::interaction) fn view_new_page(&mut self, actor: &Actor, showing: Showing) {
        if let (PageChange::Navigated(page), Showing::Page(room)) = (&self.change, showing) {
            let address = meter::count(&crate::model::text::clip(&page.snapshot.url, 300));
            let room = self.left_of(room).saturating_sub(address);
            self.view = Some(actor.view(page, room, room));
        }
    }

    fn left_of(&self, room: usize) -> usize {
        let others = OTHER_LINES + 40 * (self.downloads.len() + self.opened.len());
        room.saturating_sub(others + self.sent.iter().map(|line| meter::count(line) + 1).sum::<usize>())
    }
}

impl Actor {
    /// The whole page, with what is the same as in the last view folded. Its refs go on working.
    fn view(&self, reading: &Arc<Reading>, if_whole: usize, or_else: usize) -> NewView {
        let (snapshot, layout) = (&reading.snapshot, reading.layout());
        let known = |ix| reading.refs.shown(ix);
        let mut seen = self.tab.seen.lock();
        let folds = seen.folds(snapshot, layout, &known);
        for &(ix, handle) in folds.kept.iter().filter(|(ix, _)| known(*ix).is_none()) {
            reading.refs.give(snapshot, ix, handle);
        }
        let mut request = ViewRequest {
            budget: if_whole,
            envelope: self.supervisor.envelope(),
            refs_given: reading.refs.elements_named(),
            part: None,
            view: View::Auto,
            links: false,
        };
        // Refs are given only for the view that is shown.
        let any_ref = &mut |ix| Handle { kind: HandleKind::of(&snapshot[ix]), number: request.refs_given };
        if or_else < if_whole && render::folded_view(snapshot, layout, &request, &folds, any_ref).rung < RUNGS {
            request.budget = or_else;
        }
        let view = render::folded_view(snapshot, layout, &request, &folds, &mut |ix| reading.name(ix));
        seen.note_view(snapshot, layout, &view.shown, &folds, &known);
        NewView { view, read_token: self.session.mark(&self.tab, reading) }
    }
}
