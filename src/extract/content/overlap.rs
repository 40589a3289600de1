//! How much of each block is said elsewhere: in another text, or in other blocks.

use std::collections::{HashMap, HashSet};

use super::blocks::{Block, Page};
use super::outline::share;
use super::words;

const SHINGLE: usize = 4;

/// Each block's words, as hashes.
pub(super) struct Overlap(Vec<Vec<u32>>);

impl Overlap {
    pub fn of(page: &Page) -> Self {
        Self(page.blocks.iter().map(|block| words::hashes(&block.text)).collect())
    }

    /// The share of each block's phrases that a text has.
    pub fn phrases_in(&self, text: &str) -> Vec<f32> {
        let words = words::hashes(text);
        let known: HashSet<&[u32]> = (1..=SHINGLE).flat_map(|size| words.windows(size)).collect();
        self.0.iter().map(|block| mean(phrases(block).map(|phrase| known.contains(phrase)))).collect()
    }

    /// The words that each block shares with a text, as a share of the longer of the two.
    pub fn likeness(&self, text: &str) -> Vec<f32> {
        let known: HashSet<u32> = words::hashes(text).into_iter().collect();
        let shared = |block: &[u32]| block.iter().filter(|word| known.contains(word)).count() as f32;
        self.0.iter().map(|block| share(shared(block), block.len().max(known.len()) as f32)).collect()
    }

    /// The share of each block's phrases that an earlier block has, and that a later one has. Only some blocks count.
    pub fn repeats(&self, counts: impl Fn(usize) -> bool) -> [Vec<f32>; 2] {
        let mut places: HashMap<&[u32], (usize, usize)> = HashMap::new();
        for (at, block) in self.0.iter().enumerate().filter(|(at, _)| counts(*at)) {
            phrases(block).for_each(|phrase| places.entry(phrase).or_insert((at, at)).1 = at);
        }
        let shares = |(at, block): (usize, &Vec<u32>)| {
            let found: Vec<_> = phrases(block).map(|phrase| *places.get(phrase).unwrap_or(&(at, at))).collect();
            (mean(found.iter().map(|(first, _)| *first < at)), mean(found.iter().map(|(_, last)| *last > at)))
        };
        let (earlier, later) = self.0.iter().enumerate().map(shares).unzip();
        [earlier, later]
    }
}

/// A block that is shorter than a shingle is one phrase.
fn phrases(words: &[u32]) -> impl ExactSizeIterator<Item = &[u32]> {
    words.windows(words.len().clamp(1, SHINGLE))
}

fn mean(answers: impl ExactSizeIterator<Item = bool>) -> f32 {
    let count = answers.len() as f32;
    share(answers.filter(|yes| *yes).count() as f32, count)
}

/// For each block, the share of it that a text holds. Only letters count, since extractors differ on spaces.
pub(super) fn found_in(page: &Page, text: &str) -> Vec<f32> {
    const PIECE: usize = 24;
    let letters = |text: &str| text.replace(|c: char| !c.is_alphanumeric(), "").into_bytes();
    let (whole, lines) = (letters(text), text.lines().map(letters).collect::<HashSet<_>>());
    let pieces: HashSet<&[u8]> = whole.windows(PIECE).collect();
    let found = |own: Vec<u8>| match own.len() / PIECE {
        0 => f32::from(lines.contains(&own)),
        count => own.chunks_exact(PIECE).filter(|piece| pieces.contains(piece)).count() as f32 / count as f32,
    };
    page.blocks.iter().map(|block| found(letters(&block.text))).collect()
}

/// The share of each block's longer words that are also in a text, which tells whether it is on that text's topic.
pub(super) fn on_topic(page: &Page, text: &str) -> Vec<f32> {
    let long = |text: &str| words::split(text).filter(|word| word.len() > 4).map(words::hash).collect::<Vec<_>>();
    let known: HashSet<u32> = long(text).into_iter().collect();
    let shared = |block: &Block| mean(long(&block.text).iter().map(|word| known.contains(word))).max(0.0);
    page.blocks.iter().map(shared).collect()
}
