//! Key names as people and models write them.

use crate::error::{Error, Result};

const NAMED: [(&str, &[&str]); 20] = [
    ("Control", &["ctrl", "ctl"]),
    ("Meta", &["cmd", "command", "win", "super"]),
    ("Alt", &["option"]),
    ("Shift", &[]),
    ("ControlOrMeta", &["mod"]),
    ("Enter", &["return"]),
    ("Escape", &["esc"]),
    ("Space", &["spacebar"]),
    ("Tab", &[]),
    ("Backspace", &[]),
    ("Delete", &["del"]),
    ("Insert", &[]),
    ("Home", &[]),
    ("End", &[]),
    ("PageUp", &["pgup"]),
    ("PageDown", &["pgdn"]),
    ("ArrowUp", &["up"]),
    ("ArrowDown", &["down"]),
    ("ArrowLeft", &["left"]),
    ("ArrowRight", &["right"]),
];
const MODIFIERS: usize = 5;

fn named(word: &str) -> Option<usize> {
    let word = word.trim().to_lowercase().replace('_', "");
    NAMED.iter().position(|(name, others)| name.eq_ignore_ascii_case(&word) || others.contains(&word.as_str()))
}

pub fn modifier(word: &str) -> Result<String> {
    let index = named(word).filter(|index| *index < MODIFIERS);
    index
        .map(|index| NAMED[index].0.to_owned())
        .ok_or_else(|| Error::bad_params("A modifier is Alt, Control, Meta or Shift."))
}

/// "ctrl+a Backspace" as ["Control+a", "Backspace"].
pub fn sequence(text: &str) -> Result<Vec<String>> {
    if text == " " {
        return Ok(vec!["Space".to_owned()]);
    }
    let spaced = text.replace(" + ", "+").replace(", ", " ");
    let chords: Vec<String> = spaced.split_whitespace().map(chord).collect::<Result<_>>()?;
    if chords.is_empty() { Err(unknown()) } else { Ok(chords) }
}

fn chord(text: &str) -> Result<String> {
    let (held, key) = match text.strip_suffix("++") {
        Some(held) => (held, "+"),
        None => text.rsplit_once('+').filter(|_| text != "+").unwrap_or(("", text)),
    };
    let mut parts: Vec<String> =
        held.split('+').filter(|word| !word.is_empty()).map(modifier).collect::<Result<_>>()?;
    let is_function = key
        .strip_prefix(['f', 'F'])
        .and_then(|number| number.parse::<u8>().ok())
        .is_some_and(|number| (1..=12).contains(&number));
    parts.push(match named(key) {
        Some(index) => NAMED[index].0.to_owned(),
        None if is_function => key.to_uppercase(),
        // With a modifier a capital would mean Shift as well, which nobody intends by "Control+A".
        None if key.len() == 1 => {
            if parts.iter().any(|held| held != "Shift") {
                key.to_lowercase()
            } else {
                key.to_owned()
            }
        }
        None if ["Key", "Digit", "Numpad", "ContextMenu", "CapsLock"].iter().any(|code| key.starts_with(code)) => {
            key.to_owned()
        }
        None => return Err(unknown()),
    });
    // On macOS, Control+a moves to the start of the line, and what is meant by it is to select all.
    Ok(if cfg!(target_os = "macos") && parts == ["Control", "a"] { "Meta+a".to_owned() } else { parts.join("+") })
}

fn unknown() -> Error {
    Error::bad_params(
        "`keys` are names such as Enter, ArrowDown, a or Control+a, with spaces between. Text goes to type_text.",
    )
    .hint(r#"press_keys(keys="Enter")"#)
}

/// What a key gives a page of the agent's choosing. Pasting gives it whatever was copied.
pub fn text_of(chord: &str) -> Option<String> {
    let key = chord.rsplit_once('+').map_or(chord, |(_, key)| if key.is_empty() { "+" } else { key });
    let is_editing = key != chord && !chord.starts_with("Shift+") && ["a", "z", "y"].contains(&&*key.to_lowercase());
    let gives_text = key.chars().count() == 1 || types_character(key) || ["Insert", "Paste"].contains(&key);
    (gives_text && !is_editing).then(|| key.to_owned())
}

/// Whether the chord puts a character in a field.
pub fn types_character(chord: &str) -> bool {
    let key = chord.strip_prefix("Shift+").unwrap_or(chord);
    key.len() == 1 || ["Key", "Digit", "Numpad"].iter().any(|code| key.starts_with(code)) && key != "NumpadEnter"
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_common_spellings_and_refuses_words() {
        assert_eq!(
            sequence("ctrl+A del, return shift + tab f5 Control++").unwrap(),
            [
                if cfg!(target_os = "macos") { "Meta+a" } else { "Control+a" },
                "Delete",
                "Enter",
                "Shift+Tab",
                "F5",
                "Control++"
            ]
        );
        assert!(sequence("hello").is_err() && sequence("Hyper+a").is_err() && sequence("").is_err());
    }
}
