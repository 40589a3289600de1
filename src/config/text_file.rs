//! Decodes a file as people's editors save it: UTF-8, or UTF-16 with its byte order mark.

pub(crate) fn text_of_file(bytes: &[u8]) -> Result<String, String> {
    match encoding_rs::UTF_8.decode(bytes) {
        (text, _, false) => Ok(text.into_owned()),
        (text, encoding, true) => {
            let line = 1 + text.lines().take_while(|line| !line.contains(char::REPLACEMENT_CHARACTER)).count();
            Err(format!("line {line} is not {}. Save the file as UTF-8.", encoding.name()))
        }
    }
}
