//! How much of a result's token budget is left for its body.

use std::sync::atomic::Ordering;

use super::Call;
use super::fence::{envelope, notice_lines};
use crate::error::{Error, Result};
use crate::interaction::Showing;
use crate::render::meter;

pub const MIN_BUDGET: usize = 200;
const MAX_BUDGET: usize = 500_000;

impl Call {
    /// Sets the budget of the whole result, and returns what is left of it for the body and the footer.
    pub fn room(&self, budget_tokens: Option<usize>) -> Result<usize> {
        let budget = budget_tokens.unwrap_or(self.settings().budget_tokens).min(MAX_BUDGET);
        if budget < MIN_BUDGET {
            let message = format!("`budget_tokens` is at least {MIN_BUDGET}.");
            return Err(Error::bad_params(message).hint(format!("{}(budget_tokens={MIN_BUDGET})", self.tool.spec.name)));
        }
        let tab = {
            let mut notes = self.notes.lock();
            notes.budget = Some(budget);
            notes.tab.clone()
        };
        let notices = tab.map_or(0, |tab| meter::count(&notice_lines(tab.notices(), budget)));
        Ok(budget.saturating_sub(self.envelope() + notices))
    }

    /// How much of the page the result of an action shows.
    pub(crate) fn showing(&self) -> Showing {
        let budget = self.arguments["budget_tokens"].as_u64().map(|tokens| tokens as usize);
        match self.arguments["read"].as_bool().unwrap_or(budget.is_some()) {
            true => self.room(budget).map_or(Showing::Changes, Showing::Page),
            false if self.nested && self.shared.has_brief_steps.load(Ordering::Relaxed) => Showing::Messages,
            false => Showing::Changes,
        }
    }

    /// The calls that this one makes leave their changes for it to show.
    pub(crate) fn keep_steps_brief(&self) {
        self.shared.has_brief_steps.store(true, Ordering::Relaxed);
    }

    /// Lifts the token budget, for a result that its `max_chars` bounds instead.
    pub fn bound_by_characters(&self) {
        self.notes.lock().budget = Some(usize::MAX);
    }

    /// What a read's header and fence cost.
    pub fn envelope(&self) -> usize {
        envelope(self.notes.lock().tab.as_deref())
    }
}
