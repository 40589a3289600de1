//! Counts o200k_base tokens over the table that `build.rs` made. A property test holds it equal to tiktoken-rs.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::LazyLock;

use regex::Regex;

use super::table;

static BYTES: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/o200k.bytes"));
static ENDS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/o200k.ends"));
static SLOTS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/o200k.slots"));

/// The encoding's own pattern, anchored, and without the one look-ahead, which [`count`] applies itself.
static PIECE: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = include_str!(concat!(env!("OUT_DIR"), "/o200k.pattern")).replace(r"\s+(?!\S)|", "");
    Regex::new(&format!("^(?:{pattern})")).expect("a valid pattern")
});

pub fn count(mut text: &str) -> usize {
    let mut tokens = 0;
    while let Some(found) = PIECE.find(text) {
        let mut piece = found.as_str();
        // A run of spaces leaves its last one to what follows.
        if piece.len() < text.len() && piece.chars().all(|c| c.is_whitespace() && c != '\r' && c != '\n') {
            piece = &piece[..piece
                .char_indices()
                .next_back()
                .map(|(last, _)| last)
                .filter(|last| *last > 0)
                .unwrap_or(piece.len())];
        }
        tokens += if rank(piece.as_bytes()).is_some() { 1 } else { merged_length(piece.as_bytes()) };
        text = &text[piece.len()..];
    }
    tokens
}

fn word(words: &[u8], index: usize) -> u32 {
    u32::from_le_bytes(words.as_chunks().0[index])
}

fn rank(token: &[u8]) -> Option<u32> {
    let mut ranks = table::probes(token).map(|slot| word(SLOTS, slot)).take_while(|rank| *rank != table::EMPTY);
    ranks.find(|&rank| &BYTES[word(ENDS, rank as usize) as usize..word(ENDS, rank as usize + 1) as usize] == token)
}

/// Byte-pair encoding: joins the neighbours that make the lowest rank, leftmost first, until none make a token.
fn merged_length(piece: &[u8]) -> usize {
    const JOINED: usize = usize::MAX;
    let length = piece.len();
    // For the part that starts at each byte: where it ends, and where the part before it starts.
    let mut parts: Vec<(usize, usize)> = (0..length).map(|start| (start + 1, start.wrapping_sub(1))).collect();
    let pair = |start: usize, end: usize| rank(&piece[start..end]).map(|rank| Reverse((rank, start, end)));
    let mut pairs: BinaryHeap<_> = (2..=length).filter_map(|end| pair(end - 2, end)).collect();
    let mut count = length;
    while let Some(Reverse((_, start, end))) = pairs.pop() {
        let (middle, before) = parts[start];
        if middle >= length || parts[middle].0 != end {
            continue;
        }
        (parts[start].0, parts[middle].0) = (end, JOINED);
        count -= 1;
        if end < length {
            parts[end].1 = start;
            pairs.extend(pair(start, parts[end].0));
        }
        if start > 0 {
            pairs.extend(pair(before, end));
        }
    }
    count
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(crate::model::sample::seeded(3000))]

        #[test]
        fn counts_as_tiktoken_does(pieces in prop::collection::vec(r"[a-zA-Z']{1,12}|[ \t\n\r\u{a0}\u{3000}]{1,5}|[0-9]{1,7}|[ -~]{1,9}|\PC{1,4}|[ぁ-ん一-龥а-я]{1,9}|a{9,300}|<\|endoftext\|>| the", 0..25)) {
            let text = pieces.concat();
            prop_assert_eq!(super::count(&text), tiktoken_rs::o200k_base_singleton().encode_ordinary(&text).len());
        }
    }
}
