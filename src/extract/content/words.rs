//! The words in and around a block, as hashes. The model has a weight for those that many sites use.

use super::blocks::{Element, Page};
use super::outline::Outline;

pub(super) const BAGS: usize = 4;
pub(super) const TEXT_BAG: usize = 2;
const MAX_TEXT_WORDS: usize = 40;
pub(super) const MAX_ELEMENTS: usize = 14;

/// The words of its own markup, of the markup further out, of its text, and of the heading over it.
pub(super) fn bags(page: &Page, outline: &Outline, at: usize) -> [Vec<u32>; BAGS] {
    let block = &page.blocks[at];
    let near = page.around(at).take(2).flat_map(|it| &it.words).chain(&block.inline_words);
    // What wraps the whole page says nothing of one block.
    let is_part = |it: &&Element| outline.lengths.over(&it.blocks) < outline.lengths.total() * 0.9;
    let far = page.around(at).take(MAX_ELEMENTS).take_while(is_part).flat_map(|it| &it.words);
    let heading = Some(&page.blocks[outline.sections[at].start]).filter(|it| it.heading > 0);
    [
        near.map(|word| hash(word)).collect(),
        far.map(|word| hash(word)).collect(),
        of_text(&block.text),
        heading.map_or_else(Vec::new, |it| of_text(&it.text)),
    ]
    .map(|mut bag| {
        bag.sort_unstable();
        bag.dedup();
        bag
    })
}

pub(super) fn split(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty())
}

pub(super) fn hashes(text: &str) -> Vec<u32> {
    split(text).map(hash).collect()
}

/// Its first words, and the pairs that its opening makes.
fn of_text(text: &str) -> Vec<u32> {
    let words: Vec<u32> = split(text).take(MAX_TEXT_WORDS).map(hash).collect();
    let previous = [0].into_iter().chain(words.iter().copied());
    let pairs = previous.zip(&words).take(8).map(|(first, second)| first.rotate_left(5) ^ !second);
    pairs.chain(words.iter().copied()).collect()
}

/// FNV-1a, which unlike the standard hasher is the same in every release. Case is ignored, and all digits are alike.
pub(super) fn hash(word: &str) -> u32 {
    let bytes = word.bytes().map(|byte| if byte.is_ascii_digit() { b'0' } else { byte.to_ascii_lowercase() });
    bytes.fold(0x811c_9dc5, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193))
}
