//! The names of a group's elements, indexed by their numbers: "Item 7" is not compared with thousands of other items.

use std::sync::OnceLock;

use super::phrase::Phrase;

pub(super) struct Names {
    names: Vec<(String, OnceLock<Box<Phrase>>)>,
    /// Each number with the position of a name that holds it, sorted.
    by_number: Vec<(u64, usize)>,
}

impl Names {
    pub fn new(names: impl Iterator<Item = String>) -> Self {
        let names: Vec<_> = names.map(|name| (name, OnceLock::new())).collect();
        let mut by_number = Vec::new();
        for (position, (name, _)) in names.iter().enumerate() {
            by_number.extend(Phrase::numbers_in(name).into_iter().map(|number| (number, position)));
        }
        by_number.sort_unstable();
        by_number.dedup();
        Self { names, by_number }
    }

    /// The positions of the names that `name` admits, in order.
    pub fn admitted_by(&self, name: &Phrase) -> Vec<usize> {
        let is_admitted = |&position: &usize| {
            let (text, phrase) = &self.names[position];
            name.admits(phrase.get_or_init(|| Box::new(Phrase::new(text))))
        };
        let Some(number) = name.fixed_number() else { return (0..self.names.len()).filter(is_admitted).collect() };
        let from = self.by_number.partition_point(|&(held, _)| held < number);
        let holders = self.by_number[from..].iter().take_while(|&&(held, _)| held == number);
        holders.map(|&(_, position)| position).filter(is_admitted).collect()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::model::sample::seeded;

    fn name() -> impl Strategy<Value = String> {
        let pieces =
            ["Item ", "#", "1", "07", "7", "1:22:33", " ", ".", "-", "s", "%", "$", "٣", "99999999999999999999"];
        // A long name is cut, and the cut may fall inside a number.
        (prop::sample::select(vec![0, 0, 0, 198]), prop::collection::vec(prop::sample::select(pieces.to_vec()), 0..4))
            .prop_map(|(padding, pieces)| "x".repeat(padding) + &pieces.concat())
    }

    proptest! {
        #![proptest_config(seeded(200))]

        #[test]
        fn the_index_finds_what_comparing_every_name_finds(texts in prop::collection::vec(name(), 1..30), fix_all: bool) {
            let names = Names::new(texts.iter().cloned());
            let phrases: Vec<Phrase> = texts.iter().map(|text| Phrase::new(text)).collect();
            for mut name in phrases.clone() {
                name.tokens.iter_mut().for_each(|token| token.free &= !fix_all);
                let compared: Vec<usize> = (0..texts.len()).filter(|&at| name.admits(&phrases[at])).collect();
                prop_assert_eq!(names.admitted_by(&name), compared);
            }
        }
    }
}
