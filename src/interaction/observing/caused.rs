//! The one line in which an action's result says what went wrong in the page meanwhile.

use crate::browser::Request;
use crate::config::Pack;
use crate::interaction::Observation;
use crate::model::text::clip;
use crate::session::Problem;

const MAX_NAMED: usize = 3;
const MAX_CHARS: usize = 140;

impl Observation {
    /// `page errors: uncaught TypeError: …; GET /list → 500`
    pub(in crate::interaction) fn problems_line(&self) -> Option<String> {
        // Most pages of the web load with errors, which matter only to someone who is looking for them.
        let is_developing = self.actor.settings().packs.contains(&Pack::Diagnostics);
        if !is_developing && (!self.gives_input || self.navigated) {
            return None;
        }
        let (page, url) = (self.actor.page().id(), self.actor.tab.url());
        let is_news = |problem: &&Problem| {
            let is_said = |request: &Request| request.is_page_load() || self.actor.reports(request.id);
            let matters = |request| is_developing || self.is_awaited(request);
            problem.page == Some(page) && problem.request().is_none_or(|request| matters(request) && !is_said(request))
        };
        let mut problems = self.actor.session.problems.lock().since(self.problems_before);
        problems.sort_by_key(|problem| problem.request().is_some());
        let mut lines: Vec<String> = Vec::new();
        for line in problems.iter().filter(is_news).map(|problem| problem.describe(&url)) {
            if !lines.contains(&line) {
                lines.push(line);
            }
        }
        let shown = |line: &String| {
            let line = self.actor.vault().redact_traffic(line).replace(char::is_control, " ");
            match line.rsplit_once(" → ") {
                Some((request, outcome)) => format!("{} → {}", clip(request, MAX_CHARS), clip(outcome, 60)),
                None => clip(&line, MAX_CHARS).into_owned(),
            }
        };
        let more = (lines.len() > MAX_NAMED).then(|| format!("{} more", lines.len() - MAX_NAMED));
        let named: Vec<String> = lines.iter().take(MAX_NAMED).map(shown).chain(more).collect();
        (!named.is_empty()).then(|| format!("page errors: {}", named.join("; ")))
    }
}
