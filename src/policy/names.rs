//! Reads the names that programmers give to fields, keys, cookies and paths.

/// `x-apiKey2` is `x`, `api`, `key`, `2`.
pub(super) fn words(name: &str) -> Vec<String> {
    let mut words: Vec<String> = Vec::new();
    let mut previous = ' ';
    for c in name.chars().take(200) {
        if c.is_alphanumeric() {
            let continues = previous.is_alphanumeric()
                && previous.is_numeric() == c.is_numeric()
                && !(previous.is_lowercase() && c.is_uppercase());
            match words.last_mut() {
                Some(word) if continues => word.extend(c.to_lowercase()),
                _ => words.push(c.to_lowercase().collect()),
            }
        }
        previous = c;
    }
    words
}

/// Whether `word` is in a list that is separated by white space.
pub(super) fn listed(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|entry| entry == word)
}

/// Whether an entry of such a list occurs anywhere in `text`.
pub(super) fn holds_any(list: &str, text: &str) -> bool {
    list.split_whitespace().any(|entry| text.contains(entry))
}
