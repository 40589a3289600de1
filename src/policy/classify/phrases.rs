//! Matches the lexicon against a label or a heading: clause by clause, on word boundaries.

use std::{collections::HashMap, sync::LazyLock};

use parking_lot::Mutex;
use unicode_normalization::{UnicodeNormalization, char::is_combining_mark};

use super::lexicon::{ABOUT, CONJUNCTIONS, ENDINGS, OPENERS};

/// A control's command comes early; beyond this a text is only prose.
const LONGEST_TEXT: usize = 2000;
/// A longer clause is a title or a sentence, whose last word is not its verb.
const LONGEST_VERB_LAST: usize = 60;
const BREAKS: [char; 17] = ['.', ',', ';', ':', '!', '?', '&', '|', '\n', '(', ')', '–', '—', '。', '、', '؟', '并'];

/// A text, in the form that phrases are matched against.
pub(super) struct Wording {
    clauses: Vec<String>,
}

impl Wording {
    pub fn of(text: &str) -> Self {
        let text: String = text.chars().take(LONGEST_TEXT).nfkc().collect();
        let mut clauses = Vec::new();
        for part in text.replace(" - ", ",").split(BREAKS).map(fold).filter(|part| !part.is_empty()) {
            let conjunctions = parsed(CONJUNCTIONS);
            let words: Vec<_> = part.split(' ').collect();
            let pieces =
                words.split(|word| conjunctions.iter().any(|phrase| phrase.text == *word)).map(|piece| piece.join(" "));
            for clause in pieces.chain([part.clone()]) {
                clauses.push(without_fillers(&clause).to_owned());
                clauses.push(clause);
            }
        }
        clauses.dedup();
        Self { clauses }
    }

    /// Whether a phrase of the list stands where its mark says.
    pub fn says(&self, list: &'static str) -> bool {
        self.clauses.iter().any(|clause| parsed(list).iter().any(|phrase| phrase.stands_in(clause)))
    }

    /// Whether a phrase stands anywhere, as a verb does in a question.
    pub fn mentions(&self, list: &'static str) -> bool {
        let occurs =
            |phrase: &Phrase, clause: &str| phrase.place != Place::Whole && phrase.positions(clause).next().is_some();
        self.clauses.iter().any(|clause| parsed(list).iter().any(|phrase| occurs(phrase, clause)))
    }

    /// Like [`Self::says`], for the first clause alone.
    pub fn opens_with(&self, list: &'static str) -> bool {
        self.clauses.iter().take(2).any(|clause| parsed(list).iter().any(|phrase| phrase.stands_in(clause)))
    }

    pub fn is_about_something(&self) -> bool {
        self.opens_with(ABOUT)
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Place {
    Whole,
    Start,
    EitherEnd,
    Anywhere,
}

struct Phrase {
    place: Place,
    text: String,
}

impl Phrase {
    fn stands_in(&self, clause: &str) -> bool {
        self.positions(clause).any(|at| {
            let ends = at + self.text.len() == clause.len();
            match self.place {
                Place::Whole => at == 0 && ends,
                Place::Start => at == 0,
                Place::EitherEnd => at == 0 || ends && clause.chars().count() <= LONGEST_VERB_LAST,
                Place::Anywhere => true,
            }
        })
    }

    fn positions<'a>(&'a self, clause: &'a str) -> impl Iterator<Item = usize> + 'a {
        let divides = |at: usize| {
            let sides = [clause[..at].chars().next_back(), clause[at..].chars().next()];
            sides.into_iter().any(|side| side.is_none_or(|c| c == ' ' || is_unspaced(c)))
        };
        clause
            .match_indices(&self.text)
            .map(|(at, _)| at)
            .filter(move |at| divides(*at) && divides(at + self.text.len()))
    }
}

/// Chinese and Japanese have no spaces, and Korean joins its particles to the word.
fn is_unspaced(c: char) -> bool {
    matches!(c, '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}' | '\u{ac00}'..='\u{d7af}')
}

/// Each list is parsed once, and lives as long as the constant that it came from.
fn parsed(list: &'static str) -> &'static [Phrase] {
    static LISTS: LazyLock<Mutex<HashMap<&str, &[Phrase]>>> = LazyLock::new(Mutex::default);
    let parse = |entry: &str| {
        let place = match entry.chars().next() {
            Some('=') => Place::Whole,
            Some('>') => Place::EitherEnd,
            Some('~') => Place::Anywhere,
            _ => Place::Start,
        };
        Phrase { place, text: fold(entry) }
    };
    LISTS.lock().entry(list).or_insert_with(|| list.split('|').map(parse).collect::<Vec<_>>().leak())
}

fn without_fillers(mut clause: &str) -> &str {
    while let Some(opener) = parsed(OPENERS).iter().find(|opener| opener.stands_in(clause)) {
        clause = clause[opener.text.len()..].trim_start();
    }
    parsed(ENDINGS).iter().find_map(|ending| clause.strip_suffix(&ending.text)).unwrap_or(clause).trim_end()
}

/// Lower case, without accents, apostrophes or invisible characters, with single spaces between words.
fn fold(text: &str) -> String {
    let dropped = |c: &char| {
        matches!(c, '\u{300}'..='\u{36f}' | '\u{64b}'..='\u{65f}' | '\u{fe00}'..='\u{fe0f}' | '\'' | '’' | '\u{ad}')
            || matches!(c, '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{feff}')
    };
    let letters = text.chars().flat_map(char::to_lowercase).nfkd().filter(|c| !dropped(c)).nfc();
    let spaced: String = letters.map(|c| if c.is_alphanumeric() || is_combining_mark(c) { c } else { ' ' }).collect();
    spaced.replace('ı', "i").replace('ß', "ss").split_whitespace().collect::<Vec<_>>().join(" ")
}
