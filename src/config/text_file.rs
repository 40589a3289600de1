//! Reads a file as people and their editors save it.

/// UTF-8, or UTF-16 with its byte order mark.
pub(crate) fn text_of_file(bytes: &[u8]) -> Result<String, String> {
    match encoding_rs::UTF_8.decode(bytes) {
        (text, _, false) => Ok(text.into_owned()),
        (text, encoding, true) => {
            let line = 1 + text.lines().take_while(|line| !line.contains(char::REPLACEMENT_CHARACTER)).count();
            Err(format!("line {line} is not {}. Save the file as UTF-8.", encoding.name()))
        }
    }
}

/// Blanks comments and trailing commas. All else keeps its offset and its line.
pub(crate) fn plain_json(text: &str) -> String {
    let mut plain = text.as_bytes().to_vec();
    if json_strip_comments::strip_slice(&mut plain).is_err() {
        // It stopped at a lone slash, the last that it blanked. So will the JSON parser, which says where.
        let slash = plain.iter().zip(text.bytes()).rposition(|(&now, was)| was == b'/' && now != was);
        slash.into_iter().for_each(|at| plain[at] = b'/');
    }
    let mut last = b' ';
    for (now, was) in plain.iter_mut().zip(text.bytes()) {
        // A comma that follows nothing trails nothing.
        if was == b'\n' || was == b',' && last == b'[' {
            *now = was;
        }
        last = if was.is_ascii_whitespace() { last } else { *now };
    }
    String::from_utf8_lossy(&plain).into_owned()
}
