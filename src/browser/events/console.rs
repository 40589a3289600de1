//! Console lines and stacks, as the browser's own tools would show them.

/// The name that `driver-js/build.mjs` gives the hooks' script.
const HOOKS_SOURCE: &str = "porthole-hooks";

/// Fills in the `%s`, `%d` and the like of a first argument. `None` if it has none.
pub(in crate::browser) fn formatted(arguments: &[String]) -> Option<String> {
    let (pattern, rest) = arguments.split_first().filter(|(_, rest)| !rest.is_empty())?;
    let (mut line, mut values, mut characters) = (String::new(), rest.iter(), pattern.chars().peekable());
    while let Some(character) = characters.next() {
        let takes_value = |letter: &char| character == '%' && "sdifoOc".contains(*letter) && values.len() > 0;
        match characters.next_if(takes_value) {
            Some('c') => drop(values.next()),
            Some(_) => line.extend(values.next().map(String::as_str)),
            None => line.push(character),
        }
    }
    (values.len() < rest.len()).then(|| values.fold(line, |line, value| format!("{line} {value}")))
}

pub(in crate::browser) fn without_own_frames(stack: &str) -> String {
    stack.lines().filter(|frame| !frame.contains(HOOKS_SOURCE)).collect::<Vec<_>>().join("\n")
}

/// Whether it is all that a browser says of a thrown object: "Object", "[object Object]", "Array(2)", "ApiError" or "ns".
pub(in crate::browser) fn only_names_a_class(message: &str) -> bool {
    !message.contains(' ') || message.ends_with("Object") || message.ends_with("Object]")
}
