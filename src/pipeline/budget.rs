//! How much of a result's token budget is left for its body.

use super::Call;
use super::fence::{envelope, notice_lines};
use crate::error::{Error, Result};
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

    /// Lifts the token budget, for a result that its `max_chars` bounds instead.
    pub fn bound_by_characters(&self) {
        self.notes.lock().budget = Some(usize::MAX);
    }

    /// What a read's header and fence cost.
    pub fn envelope(&self) -> usize {
        envelope(self.notes.lock().tab.as_deref())
    }
}
