//! Counts tokens with o200k_base, and cuts text to a count.

mod o200k;
mod table;

pub use o200k::count;

use crate::model::text::prefix;

/// No token of ordinary text is longer, so more text than this per token need not be looked at.
const MAX_BYTES_PER_TOKEN: usize = 16;

/// Compiles the pattern, which takes a moment, so that it can overlap with the browser's start.
pub fn warm_up() {
    count("warm");
}

pub fn fits(text: &str, budget: usize) -> bool {
    text.len() <= budget || text.len() <= budget.saturating_mul(MAX_BYTES_PER_TOKEN) && count(text) <= budget
}

/// A start of `text` within `budget` tokens, ending at a line or a word where one is near.
pub fn take(text: &str, budget: usize) -> &str {
    if fits(text, budget) {
        return text;
    }
    let mut kept = prefix(text, budget.saturating_mul(6));
    loop {
        let cost = count(kept);
        if cost <= budget {
            break;
        }
        kept = prefix(kept, (kept.len() * budget / cost).min(kept.len() - 1));
    }
    let near_end = |at: &usize| *at * 5 > kept.len() * 4;
    let end = kept.rfind('\n').filter(near_end).or(kept.rfind(' ').filter(near_end));
    end.map(|end| &kept[..end]).filter(|shorter| fits(shorter, budget)).unwrap_or(kept)
}

/// `text` within `budget` tokens, with an ellipsis if it was cut.
pub fn shorten(text: &str, budget: usize) -> String {
    if fits(text, budget) { text.to_owned() } else { format!("{}…", take(text, budget.saturating_sub(2))) }
}

/// How many leading items fit a budget, one to a line.
pub fn lines_within<T: AsRef<str>>(lines: impl IntoIterator<Item = T>, budget: usize) -> usize {
    let mut left = budget;
    let affordable = |line: &T| {
        let line = line.as_ref();
        let cost = if line.len() > left.saturating_mul(MAX_BYTES_PER_TOKEN) { usize::MAX } else { count(line) + 1 };
        left.checked_sub(cost).map(|rest| left = rest).is_some()
    };
    lines.into_iter().take_while(affordable).count()
}
