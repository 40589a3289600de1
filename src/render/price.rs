//! What reading a set of lines would cost.

use super::line::Line;
use crate::model::Snapshot;

/// Beyond this many bytes the cost is scaled up from an even sample, so that a huge page is priced quickly.
const SAMPLE_BYTES: f64 = 24_000.0;
const FEWEST_DRAWS: f64 = 50.0;
const MOST_DRAWS: f64 = 400.0;

/// The tokens for these lines, indented from `base_depth`.
pub(super) fn of_lines<'a>(
    snapshot: &Snapshot,
    lines: impl Iterator<Item = &'a Line> + Clone,
    base_depth: u16,
) -> usize {
    let cost = |line: &Line| line.cost(snapshot) + indent_cost(line.depth.saturating_sub(base_depth));
    let weights = lines.clone().map(|line| line.weight(snapshot) as f64);
    let (total, squares) = weights.fold((0.0, 0.0), |(total, squares), it| (total + it, squares + it * it));
    if total <= SAMPLE_BYTES {
        return lines.map(cost).sum();
    }
    // One byte is drawn from each equal stretch, so that a few long lines of names or code weigh what they should.
    let typical_line = squares / total;
    let stretch = total / (SAMPLE_BYTES / typical_line).clamp(FEWEST_DRAWS, MOST_DRAWS).round();
    // The golden ratio's multiples spread evenly and never fall into step with a table's columns.
    let place = |draw: u32| (f64::from(draw) + (f64::from(draw) * 0.618_033_988_75).fract()) * stretch;
    let (mut draw, mut passed, mut tokens) = (0, 0.0, 0.0);
    for line in lines {
        let weight = line.weight(snapshot) as f64;
        passed += weight;
        while place(draw) < passed - 0.5 {
            tokens += cost(line) as f64 / weight * stretch;
            draw += 1;
        }
    }
    tokens as usize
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
