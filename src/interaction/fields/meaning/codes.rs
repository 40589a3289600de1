//! Phone, card and account numbers, plates and postal codes: characters in groups that a mask may redraw.

/// With fewer, "10-20" is a range rather than a number in groups.
const FEWEST_REGROUPED_DIGITS: usize = 7;
const MAX_COUNTRY_CODE: usize = 3;

struct Code {
    characters: Vec<char>,
    /// Before which character each separator stands.
    separators: Vec<(usize, char)>,
}

impl Code {
    fn parse(text: &str) -> Option<Self> {
        let mut code = Self { characters: Vec::new(), separators: Vec::new() };
        for c in text.chars() {
            match c {
                _ if c.is_alphanumeric() => code.characters.extend(c.to_uppercase()),
                _ if c.is_whitespace() || "-–()./:+_".contains(c) => code.separators.push((code.characters.len(), c)),
                _ => return None,
            }
        }
        Some(code)
    }

    fn has_plus(&self) -> bool {
        self.separators.contains(&(0, '+'))
    }
}

pub fn are_same(asked: &str, held: &str) -> bool {
    let has_word = asked.split(|c: char| !c.is_alphabetic()).any(|word| word.len() > 2 && word != word.to_uppercase());
    let (Some(asked), Some(held)) = (Code::parse(asked), Code::parse(held)) else { return false };
    let digits = asked.characters.iter().filter(|c| c.is_ascii_digit()).count();
    let is_long = digits >= FEWEST_REGROUPED_DIGITS;
    let Some(prefix) = held.characters.strip_suffix(&asked.characters[..]) else { return false };
    let adds_country = is_long && held.has_plus() && !asked.has_plus() && prefix.len() <= MAX_COUNTRY_CODE;
    let survives = |&(at, separator): &(usize, char)| {
        let around = at.checked_sub(1).and_then(|before| asked.characters.get(before..=at));
        let parts_digits = around.is_some_and(|pair| pair.iter().all(char::is_ascii_digit));
        let is_spacing = (separator.is_whitespace() || "-–()".contains(separator)) && digits > 0 && !has_word;
        match separator {
            '+' => held.has_plus(),
            _ if is_spacing && (is_long || !parts_digits) => true,
            _ => held.separators.iter().any(|(held_at, _)| *held_at == at + prefix.len()) && !has_word,
        }
    };
    !asked.characters.is_empty() && (prefix.is_empty() || adds_country) && asked.separators.iter().all(survives)
}
