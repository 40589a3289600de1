//! Tells a web page, such as a sign-in form or an error, from the file that was asked for.

use std::sync::LazyLock;

use regex::bytes::Regex;

use crate::tools::prelude::*;
use crate::tools::transfer::saving::extension_of;

/// Not `xls` and `doc`, under which sites do serve HTML for an office program to open.
const OTHER_FORMATS: &str =
    "pdf csv tsv json xml ics zip gz tgz tar 7z xlsx docx pptx ods odt epub png jpg jpeg gif webp mp3 mp4 exe dmg";
const MAX_SEARCHED_BYTES: usize = 2 << 20;

static HTML: LazyLock<Regex> = LazyLock::new(|| {
    let preamble = r"(?:\xEF\xBB\xBF)?(?:\s|<!--.*?-->|<\?xml[^>]*>)*";
    Regex::new(&format!(r"(?is-u)^{preamble}<(?:!doctype html|html|head|body|meta|title|script|form|h1|div)[\s>]"))
        .expect("a valid pattern")
});
static PASSWORD_FIELD: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"(?i-u)<input[^>]+type\s*=\s*["']?password"#).expect("a valid pattern"));

/// Whether it is a web page that may well be what was meant. A `path` that ends in `.html` says that it is.
pub(super) fn refuse_stand_in(start: &[u8], path: Option<&str>, name: &str, urls: [&str; 2]) -> Result<bool> {
    let start = &start[..start.len().min(MAX_SEARCHED_BYTES)];
    if !HTML.is_match(start) || extension_of(path).starts_with("htm") {
        return Ok(false);
    }
    let refused = |code, message: &str| {
        let message = format!("{message} Nothing was saved; a `path` that ends in .html saves it all the same.");
        Error::new(code, message).page_text(urls[1]).hint("get_page_view()")
    };
    if PASSWORD_FIELD.is_match(start) {
        return Err(refused(Code::AuthRequired, "The site answered with a sign-in page.").because(Reason::SignIn));
    }
    let names = [path, Some(name), urls[0].split(['?', '#']).next()].map(extension_of);
    match OTHER_FORMATS.split(' ').find(|format| names.iter().any(|extension| extension == format)) {
        Some(format) => {
            let message = format!("The site answered with a web page, not a .{format} file.");
            Err(refused(Code::UnsupportedContent, &message).because(Reason::FileFormat))
        }
        None => Ok(true),
    }
}
