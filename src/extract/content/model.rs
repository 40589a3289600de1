//! The trained model: weights for words, and boosted trees.
//!
//! `scripts/content/train.py` writes `model.bin`. It learned from the development split of WCXB, by Murrough Foley
//! (CC BY 4.0). Numbers are little-endian, and each list starts with its length.

use std::sync::LazyLock;

use bytes::Buf;

use super::words::BAGS;

/// Blocks that go through one tree together, while it is in the processor's cache.
const BATCH: usize = 256;

pub(super) static MODEL: LazyLock<Model> = LazyLock::new(|| Model::read(&mut &include_bytes!("model.bin")[..]));

pub(super) struct Model {
    /// For each bag: hashes of words, sorted, each with its weight.
    vocabularies: [Vec<(u32, f32)>; BAGS],
    features: usize,
    trees: Vec<Vec<Node>>,
}

/// Its left child comes next.
struct Node {
    feature: u16,
    /// How far ahead its right child is; 0 in a leaf.
    right: u16,
    /// The most that goes left, or a leaf's log-odds.
    value: f32,
}

impl Model {
    fn read(bytes: &mut &[u8]) -> Self {
        let node = |bytes: &mut &[u8]| Node {
            feature: bytes.get_u16_le(),
            right: bytes.get_u16_le(),
            value: bytes.get_f32_le(),
        };
        Self {
            vocabularies: [(); BAGS].map(|()| list(bytes, |bytes| (bytes.get_u32_le(), bytes.get_f32_le()))),
            features: bytes.get_u32_le() as usize,
            trees: list(bytes, |bytes| list(bytes, node)),
        }
    }

    /// How much each bag's words speak for main content.
    pub fn score_words(&self, bags: &[Vec<u32>; BAGS]) -> [f32; BAGS] {
        std::array::from_fn(|number| {
            let (bag, vocabulary) = (&bags[number], &self.vocabularies[number]);
            let known = bag.iter().filter_map(|word| vocabulary.binary_search_by_key(word, |entry| entry.0).ok());
            known.map(|at| vocabulary[at].1).sum::<f32>() / (bag.len().max(1) as f32).sqrt()
        })
    }

    /// For each block's features, the log-odds that it is main content.
    pub fn score_blocks(&self, mut rows: impl ExactSizeIterator<Item = Vec<f32>>) -> Vec<f32> {
        let mut scores = vec![0.0; rows.len()];
        for scores in scores.chunks_mut(BATCH) {
            let rows: Vec<_> = rows.by_ref().take(BATCH).collect();
            assert_eq!(rows[0].len(), self.features, "the features have changed: run scripts/content/train.py");
            for tree in &self.trees {
                scores.iter_mut().zip(&rows).for_each(|(score, row)| *score += leaf(tree, row));
            }
        }
        scores
    }
}

fn leaf(tree: &[Node], row: &[f32]) -> f32 {
    let mut at = 0;
    while tree[at].right > 0 {
        let node = &tree[at];
        at += if row[node.feature as usize] <= node.value { 1 } else { node.right as usize };
    }
    tree[at].value
}

fn list<Item>(bytes: &mut &[u8], item: impl Fn(&mut &[u8]) -> Item) -> Vec<Item> {
    (0..bytes.get_u32_le()).map(|_| item(bytes)).collect()
}
