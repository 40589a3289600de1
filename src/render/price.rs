//! What reading a set of lines would cost.

use super::layout::Line;
use crate::model::Snapshot;

/// Beyond this many bytes the cost is scaled up from an even sample, so that a huge page is priced quickly.
const SAMPLE_BYTES: usize = 24_000;

/// The tokens for these lines, indented from `base_depth`.
pub(super) fn of_lines<'a>(
    snapshot: &Snapshot,
    lines: impl Iterator<Item = &'a Line> + Clone,
    base_depth: u16,
) -> usize {
    let total: usize = lines.clone().map(|line| line.weight(snapshot)).sum();
    let share = SAMPLE_BYTES as f64 / total.max(1) as f64;
    let (mut weight, mut cost) = (0, 0);
    for line in lines {
        // The golden ratio's multiples spread evenly and never fall into step with a table's columns.
        let is_sampled = share >= 1.0
            || weight == 0
            || (line.node as f64 * 0.618_033_988_75 + line.text.len() as f64 * 0.414_213_56).fract() < share
                && weight < SAMPLE_BYTES * 4;
        if is_sampled {
            weight += line.weight(snapshot);
            cost += line.cost(snapshot) + indent_cost(line.depth.saturating_sub(base_depth));
        }
    }
    (cost as f64 * total as f64 / weight.max(1) as f64) as usize
}

/// One space joins the next token; more are a token of their own.
pub(super) fn indent_cost(depth: u16) -> usize {
    usize::from(depth > 1)
}

pub(super) fn label(tokens: usize) -> String {
    let step = match tokens {
        0..300 => 5,
        300..5000 => 10,
        _ => 100,
    };
    format!("~{}t", ((tokens + step / 2) / step * step).max(step))
}
