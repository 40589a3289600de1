//! Finds vaulted values in text and masks them.
//!
//! Base64 is found by encoding the secret. Escapes are found by decoding the text, because every encoder escapes
//! a different set of characters.

use std::{
    borrow::Cow,
    collections::{BTreeMap, HashMap},
    ops::Range,
};

use aho_corasick::AhoCorasick;
use base64::{
    Engine,
    engine::general_purpose::{STANDARD, STANDARD_NO_PAD, URL_SAFE_NO_PAD},
};

use super::{MASK, boundary_before, escapes};

/// The automaton holds only this much of each form. That keeps it small, and finds a secret whose end was cut off.
pub(super) const HEAD: usize = 20;
/// JSON inside a URL, or a URL inside a URL.
const NESTED_ESCAPES: usize = 2;

pub(super) struct Matcher {
    heads: AhoCorasick,
    /// For each head, the forms that start with it.
    forms: Vec<Vec<Vec<u8>>>,
}

impl Matcher {
    pub fn new<'v>(values: impl Iterator<Item = &'v str>) -> Self {
        let mut by_head: BTreeMap<Vec<u8>, Vec<Vec<u8>>> = BTreeMap::new();
        for form in values.flat_map(forms) {
            by_head.entry(form[..form.len().min(HEAD)].to_vec()).or_default().push(form);
        }
        let heads = AhoCorasick::new(by_head.keys()).expect("the vault's bounds are far below the automaton's");
        Self { heads, forms: by_head.into_values().collect() }
    }

    pub fn mask<'t>(&self, text: &'t str) -> Cow<'t, str> {
        let spans = self.spans(text);
        if spans.is_empty() { Cow::Borrowed(text) } else { Cow::Owned(masked(text, 0..text.len(), &spans)) }
    }

    /// Also masks a secret that runs from one piece into the next.
    pub fn mask_pieces(&self, pieces: &mut [String]) {
        let whole = pieces.concat();
        let (spans, mut start) = (self.spans(&whole), 0);
        for piece in pieces.iter_mut().filter(|_| !spans.is_empty()) {
            let part = start..start + piece.len();
            start = part.end;
            let first = spans.partition_point(|span| span.end <= part.start);
            let own = &spans[first..first + spans[first..].partition_point(|span| span.start < part.end)];
            if !own.is_empty() && !part.is_empty() {
                *piece = masked(&whole, part, own);
            }
        }
    }

    /// In order, and apart from each other.
    fn spans(&self, text: &str) -> Vec<Range<usize>> {
        if self.forms.is_empty() {
            return Vec::new();
        }
        let found = self.find(text.as_bytes(), NESTED_ESCAPES);
        let mut spans: Vec<_> =
            found.into_iter().map(|span| sparing_refs(text, span)).filter(|span| !span.is_empty()).collect();
        spans.sort_by_key(|span| span.start);
        spans.dedup_by(|next, kept| {
            let touches = next.start <= kept.end;
            kept.end = if touches { kept.end.max(next.end) } else { kept.end };
            touches
        });
        spans
    }

    fn find(&self, text: &[u8], depth: usize) -> Vec<Range<usize>> {
        let mut spans = Vec::new();
        let mut covered_until = HashMap::new();
        for hit in self.heads.find_overlapping_iter(text) {
            // Without this, a secret that repeats itself costs its whole length at every byte of a repeating text.
            let until = covered_until.entry(hit.pattern()).or_insert(0);
            if hit.start() + HEAD < *until {
                continue;
            }
            let shared = |form: &Vec<u8>| form.iter().zip(&text[hit.start()..]).take_while(|(a, b)| a == b).count();
            *until = hit.start() + self.forms[hit.pattern()].iter().map(shared).max().unwrap_or(0);
            spans.push(hit.start()..*until);
        }
        if depth > 0 {
            for view in escapes::decodings(text) {
                spans.extend(self.find(&view.bytes, depth - 1).into_iter().map(|span| view.in_source(span)));
            }
        }
        spans
    }
}

/// A part of a text. A span that began before the part is only left out.
fn masked(text: &str, part: Range<usize>, spans: &[Range<usize>]) -> String {
    let (mut masked, mut done) = (String::with_capacity(part.len()), part.start);
    for span in spans {
        if span.start >= done {
            masked.extend([&text[done..span.start], MASK]);
        }
        done = span.end.min(part.end);
    }
    masked + &text[done..part.end]
}

fn forms(value: &str) -> Vec<Vec<u8>> {
    let mut forms = vec![value.to_owned(), value.replace(' ', "+"), STANDARD.encode(value)];
    // Inside a longer message a secret starts at any of three offsets. Keep the characters that it alone decides.
    for offset in 0..3 {
        let shifted = [&[0; 2][..offset], value.as_bytes()].concat();
        let own = (offset * 8).div_ceil(6)..shifted.len() * 8 / 6;
        forms.extend([STANDARD_NO_PAD, URL_SAFE_NO_PAD].map(|engine| engine.encode(&shifted)[own.clone()].to_owned()));
    }
    forms.sort();
    forms.dedup();
    forms.into_iter().map(String::into_bytes).collect()
}

/// Moves the ends of a span to character boundaries, and out of any ref that they would cut into.
fn sparing_refs(text: &str, span: Range<usize>) -> Range<usize> {
    let (start, end) = (boundary_before(text, span.start), boundary_before(text, span.end));
    let first = ref_around(text, start).filter(|word| word.start < start || word.end >= end);
    let last = ref_around(text, end).filter(|word| word.end > end);
    first.map_or(start, |word| word.end)..last.map_or(end, |word| word.start)
}

/// The word at this position, if it is a handle such as `e12`.
fn ref_around(text: &str, at: usize) -> Option<Range<usize>> {
    let bytes = text.as_bytes();
    let before = bytes[..at].iter().rev().take(9).take_while(|b| b.is_ascii_alphanumeric()).count();
    let after = bytes[at..].iter().take(9).take_while(|b| b.is_ascii_alphanumeric()).count();
    let word = &text[at - before..at + after];
    let prefix = word.trim_end_matches(|c: char| c.is_ascii_digit());
    let most_digits = match prefix {
        "e" => 6,
        "r" | "h" | "f" | "t" | "p" | "s" | "rt" | "if" => 4,
        _ => 0,
    };
    (1..=most_digits).contains(&(word.len() - prefix.len())).then_some(at - before..at + after)
}
