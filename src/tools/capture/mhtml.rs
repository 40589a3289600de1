//! Redacts an MHTML archive. Its parts are decoded first, since their encodings break a secret across lines.

use base64::prelude::{BASE64_STANDARD, Engine as _};
use quoted_printable::ParseMode;

use crate::policy::Vault;

const LINE_LENGTH: usize = 76;

pub fn redact(archive: &str, vault: &Vault) -> String {
    let head = archive.split("\r\n\r\n").next().unwrap_or_default();
    let boundary = head.rsplit_once("boundary=\"").and_then(|(_, rest)| rest.split('"').next()).unwrap_or_default();
    let divider = format!("\r\n--{boundary}");
    archive.split(&divider).map(|part| redact_part(part, vault)).collect::<Vec<_>>().join(&divider)
}

fn redact_part(part: &str, vault: &Vault) -> String {
    let Some((head, body)) = part.split_once("\r\n\r\n") else { return vault.redact(part).into_owned() };
    let is_encoded = |encoding: &str| head.contains(&format!("Content-Transfer-Encoding: {encoding}"));
    let changed = |plain: Vec<u8>| Some(vault.redact_bytes(&plain)).filter(|redacted| *redacted != plain);
    let rewritten = if is_encoded("quoted-printable") {
        quoted_printable::decode(body, ParseMode::Robust).ok().and_then(changed).map(quoted_printable::encode_to_str)
    } else if is_encoded("base64") {
        BASE64_STANDARD
            .decode(body.replace(['\r', '\n'], ""))
            .ok()
            .and_then(changed)
            .map(|bytes| bytes.chunks(LINE_LENGTH / 4 * 3).map(|line| BASE64_STANDARD.encode(line) + "\r\n").collect())
    } else {
        Some(vault.redact(body).into_owned())
    };
    format!("{}\r\n\r\n{}", vault.redact(head), rewritten.as_deref().unwrap_or(body))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_secret_is_found_across_soft_line_breaks_and_in_base64() {
        let vault = Vault::default();
        vault.insert("tr0ub4dor-horse");
        let part = |encoding, body: &str| format!("\r\n--B\r\nContent-Transfer-Encoding: {encoding}\r\n\r\n{body}");
        let archive = |text: &str, file: &str| {
            let parts = [part("quoted-printable", text), part("base64", &(BASE64_STANDARD.encode(file) + "\r\n"))];
            format!("Content-Type: multipart/related;\r\n\tboundary=\"B\"\r\n\r\n{}\r\n--B--\r\n", parts.concat())
        };
        let redacted = redact(&archive("a=3Dtr0ub=\r\n4dor-horse", "b tr0ub4dor-horse"), &vault);
        assert_eq!(redacted, archive("a=3D[redacted]", "b [redacted]"));
    }
}
