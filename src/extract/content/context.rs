//! Describes each block by how its words scored, and those of the blocks around it. A change here needs a new model.

use std::ops::Range;

use super::blocks::Page;
use super::outline::{Outline, Sums, distance, share};
use super::words::{BAGS, TEXT_BAG};

pub(super) struct Context<'a> {
    scores: &'a [[f32; BAGS]],
    /// By the text alone, and by all words.
    guesses: [Guess<'a>; 2],
}

impl<'a> Context<'a> {
    pub fn of(page: &Page, outline: &'a Outline, scores: &'a [[f32; BAGS]]) -> Self {
        let by_text = scores.iter().map(|it| chance(it[TEXT_BAG])).collect();
        // The bags overlap, so their plain sum would be too sure.
        let by_all = scores.iter().map(|it| chance(it.iter().sum::<f32>() / 2.0)).collect();
        Self { scores, guesses: [by_text, by_all].map(|chances| Guess::of(page, outline, chances)) }
    }

    pub fn row(&self, at: usize) -> Vec<f32> {
        let mut row = self.scores[at].to_vec();
        self.guesses.iter().for_each(|guess| guess.describe(at, &mut row));
        row
    }
}

pub(super) fn chance(log_odds: f32) -> f32 {
    1.0 / (1.0 + (-log_odds).exp())
}

/// A rough idea of where the main content is.
struct Guess<'a> {
    outline: &'a Outline,
    chances: Vec<f32>,
    /// The bytes of main content to expect.
    expected: Sums,
    of_template: Vec<f32>,
    /// The element that holds the most content for the least else.
    best_element: Range<usize>,
    /// The run of blocks that does.
    best_run: Range<usize>,
}

impl<'a> Guess<'a> {
    fn of(page: &Page, outline: &'a Outline, chances: Vec<f32>) -> Self {
        let length = |at: usize| page.blocks[at].text.len() as f32;
        let expected = Sums::of((0..chances.len()).map(|at| chances[at] * length(at)));
        let (parts, wholes) = (outline.templates.sums(|at| chances[at] * length(at)), outline.templates.sums(length));
        let gain = |run: &Range<usize>| 2.0 * expected.over(run) - outline.lengths.over(run);
        let by_gain = |a: &Range<usize>, b: &Range<usize>| gain(a).total_cmp(&gain(b));
        let best_ending_at = (0..chances.len()).scan(0, |start, at| {
            *start = if gain(&(*start..at)) > 0.0 { *start } else { at };
            Some(*start..at + 1)
        });
        Self {
            best_element: page.elements.iter().map(|it| it.blocks.clone()).max_by(by_gain).unwrap_or_default(),
            best_run: best_ending_at.max_by(by_gain).unwrap_or_default(),
            of_template: parts.iter().zip(wholes).map(|(part, whole)| part / whole).collect(),
            outline,
            chances,
            expected,
        }
    }

    fn describe(&self, at: usize, row: &mut Vec<f32>) {
        let outline = self.outline;
        let mean = |run: &Range<usize>| share(self.expected.over(run), outline.lengths.over(run));
        row.extend([
            self.chances[at],
            self.of_template[at],
            share(self.expected.over(&(0..at)), self.expected.total()),
            distance(at, &self.best_element),
            distance(at, &self.best_run),
        ]);
        for reach in [1, 5] {
            row.extend([mean(&(at.saturating_sub(reach)..at)), mean(&(at + 1..at + 1 + reach))]);
        }
        row.extend(outline.holders[at].iter().chain([&outline.sections[at]]).map(mean));
    }
}
