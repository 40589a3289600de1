//! The groups that a block belongs to: the elements around it, its section, and the blocks of its template.

use std::collections::HashMap;
use std::hash::Hash;
use std::ops::Range;

use super::blocks::Page;

pub(super) struct Outline {
    /// For each block: the first, second, third and fifth wider group around it, and the widest under half the page.
    pub holders: Vec<[Range<usize>; 5]>,
    /// For each block: from the heading over it to the next heading.
    pub sections: Vec<Range<usize>>,
    /// Blocks with the same tags and classes around them.
    pub templates: Groups,
    pub lengths: Sums,
}

impl Outline {
    pub fn of(page: &Page) -> Self {
        let all = 0..page.blocks.len();
        let lengths = Sums::of(page.blocks.iter().map(|block| block.text.len() as f32));
        let holders = |at: usize| {
            let mut groups: Vec<_> = page.around(at).map(|it| it.blocks.clone()).filter(|it| it.len() > 1).collect();
            groups.dedup();
            let is_minor = |group: &&Range<usize>| lengths.over(group) * 2.0 < lengths.total();
            let part = groups.iter().rfind(is_minor).cloned().unwrap_or(at..at + 1);
            let nth = |level: usize| groups.get(level).unwrap_or(&all).clone();
            [nth(0), nth(1), nth(2), nth(4), part]
        };
        let mut sections = Vec::new();
        for section in page.blocks.chunk_by(|_, next| next.heading == 0) {
            let start = sections.len();
            sections.resize(start + section.len(), start..start + section.len());
        }
        let template = |at: usize| page.around(at).take(4).map(|it| it.signature.as_str()).collect::<Vec<_>>();
        let templates = Groups::by(all.clone().map(template));
        Self { holders: all.clone().map(holders).collect(), sections, templates, lengths }
    }
}

/// A number for each block, summed over any run of blocks in constant time.
pub(super) struct Sums(Vec<f64>);

impl Sums {
    pub fn of(numbers: impl Iterator<Item = f32>) -> Self {
        let running = numbers.scan(0.0, |sum, number| {
            *sum += f64::from(number);
            Some(*sum)
        });
        Self([0.0].into_iter().chain(running).collect())
    }

    /// The run may reach past the page's end.
    pub fn over(&self, blocks: &Range<usize>) -> f32 {
        let before = |at: usize| self.0[at.min(self.0.len() - 1)];
        (before(blocks.end) - before(blocks.start)) as f32
    }

    pub fn total(&self) -> f32 {
        self.over(&(0..usize::MAX))
    }
}

/// Blocks that share a key.
pub(super) struct Groups(Vec<usize>);

impl Groups {
    pub fn by<Key: Hash + Eq>(keys: impl Iterator<Item = Key>) -> Self {
        let mut firsts = HashMap::new();
        Self(keys.enumerate().map(|(at, key)| *firsts.entry(key).or_insert(at)).collect())
    }

    pub fn is_first(&self, block: usize) -> bool {
        self.0[block] == block
    }

    /// For each block, the sum over its group.
    pub fn sums(&self, number: impl Fn(usize) -> f32) -> Vec<f32> {
        let mut sums = vec![0.0; self.0.len()];
        self.0.iter().enumerate().for_each(|(at, &first)| sums[first] += number(at));
        self.0.iter().map(|&first| sums[first]).collect()
    }
}

/// A share of nothing is -1, which the trees can tell from a share of 0.
pub(super) fn share(part: f32, whole: f32) -> f32 {
    if whole > 0.0 { part / whole } else { -1.0 }
}

/// How many blocks lie between a block and a run: negative before it, and 0 within.
pub(super) fn distance(block: usize, run: &Range<usize>) -> f32 {
    if block < run.start { block as f32 - run.start as f32 } else { (block + 1).saturating_sub(run.end) as f32 }
}
