//! Reads a request's body into named values, whatever its content type claims: pages send JSON as text/plain.

use serde_json::Value;

/// Only this much of a body that is not JSON or multipart is read.
const LONGEST_TEXT: usize = 4 * 1024 * 1024;
const MOST_FIELDS: usize = 20_000;
const DEEPEST_NESTING: usize = 3;

#[derive(Default)]
pub(in crate::policy) struct Body {
    /// A nested key is written `user.password`. Text without structure is one field with no name.
    pub fields: Vec<(String, String)>,
    pub json: Option<Value>,
    /// Whether something was left out of `fields`: a file, or the end of a long text.
    is_cut: bool,
}

impl Body {
    pub fn parse(content_type: &str, bytes: &[u8]) -> Self {
        let mut body = Self::default();
        let boundary = content_type.split_once("boundary=").and_then(|(_, rest)| rest.split(';').next());
        if let Some(boundary) = boundary {
            body.multipart(bytes, boundary.trim().trim_matches('"'));
        } else if let Ok(json @ (Value::Object(_) | Value::Array(_))) = serde_json::from_slice(bytes) {
            body.flatten("", &json, 0);
            body.json = Some(json);
        } else {
            body.is_cut = bytes.len() > LONGEST_TEXT;
            let bytes = &bytes[..bytes.len().min(LONGEST_TEXT)];
            let looks_encoded =
                bytes.contains(&b'=') && bytes.iter().all(u8::is_ascii_graphic) && !bytes.starts_with(b"<");
            if looks_encoded || content_type.contains("urlencoded") {
                url::form_urlencoded::parse(bytes).for_each(|(key, value)| body.add(&key, &value, 0));
            } else if !bytes.is_empty() {
                body.add("", &String::from_utf8_lossy(bytes), 0);
            }
        }
        body
    }

    /// Whether two bodies that read alike are alike.
    pub fn is_whole(&self) -> bool {
        self.json.is_some() || !self.is_cut && !self.fields.iter().any(|(_, value)| value.contains('\u{fffd}'))
    }

    /// A binary message may have JSON in it.
    pub fn embedded(mut rest: &str) -> Self {
        let mut fields = Vec::new();
        while let Some(start) = rest.find("{\"") {
            let mut values = serde_json::Deserializer::from_str(&rest[start..]).into_iter::<serde::de::IgnoredAny>();
            let length = if matches!(values.next(), Some(Ok(_))) { values.byte_offset() } else { break };
            // The content follows its envelope.
            fields.splice(..0, Self::parse("", &rest.as_bytes()[start..start + length]).fields);
            rest = &rest[start + length..];
        }
        if fields.is_empty() {
            fields.push((String::new(), format!("\0{rest}")));
        }
        Self { fields, json: None, is_cut: true }
    }

    fn add(&mut self, key: &str, value: &str, depth: usize) {
        let nested =
            (depth < DEEPEST_NESTING && value.starts_with(['{', '['])).then(|| serde_json::from_str(value).ok());
        match nested.flatten() {
            Some(json) => self.flatten(key, &json, depth + 1),
            None if self.fields.len() < MOST_FIELDS => self.fields.push((key.to_owned(), value.to_owned())),
            None => self.is_cut = true,
        }
    }

    fn flatten(&mut self, key: &str, json: &Value, depth: usize) {
        match json {
            Value::Object(object) => {
                for (name, item) in object {
                    // A long path is cut at its front: the last name is the one that tells.
                    let path = if key.is_empty() || key.len() > 100 { name.clone() } else { format!("{key}.{name}") };
                    self.flatten(&path, item, depth);
                }
            }
            Value::Array(items) => items.iter().for_each(|item| self.flatten(key, item, depth)),
            Value::String(text) => self.add(key, text, depth),
            Value::Null => {}
            other => self.add(key, &other.to_string(), depth),
        }
    }

    fn multipart(&mut self, bytes: &[u8], boundary: &str) {
        let delimiter = format!("--{boundary}");
        let starts: Vec<_> = memchr::memmem::find_iter(bytes, &delimiter).take(MOST_FIELDS).collect();
        for pair in starts.windows(2) {
            let part = &bytes[pair[0] + delimiter.len()..pair[1]];
            let Some(gap) = memchr::memmem::find(part, b"\r\n\r\n") else { continue };
            let head = String::from_utf8_lossy(&part[..gap]);
            let content = &part[gap + 4..];
            let attribute =
                |name: &str| head.split_once(&format!(" {name}=\"")).and_then(|(_, rest)| rest.split('"').next());
            self.is_cut |= attribute("filename").is_some();
            let value = match attribute("filename") {
                Some(file) => format!("(file {file})"),
                None => String::from_utf8_lossy(content.strip_suffix(b"\r\n").unwrap_or(content)).into_owned(),
            };
            self.add(attribute("name").unwrap_or_default(), &value, 0);
        }
    }
}

/// The last name of a key such as `user.password` or `user[password]`.
pub(in crate::policy) fn leaf(key: &str) -> &str {
    key.rsplit(['.', '[', ']']).find(|part| !part.is_empty()).unwrap_or(key)
}

/// Whether the whole value is a card number: a network's prefix and length, and Luhn's check digit.
pub(super) fn is_card_number(value: &str) -> bool {
    let value = value.trim();
    if value.len() > 24 || !value.bytes().all(|byte| byte.is_ascii_digit() || byte == b' ' || byte == b'-') {
        return false;
    }
    let digits: Vec<u32> = value.chars().filter_map(|c| c.to_digit(10)).collect();
    let issued = matches!(
        (digits.as_slice(), digits.len()),
        ([4, ..], 13 | 16 | 19)
            | ([5, ..] | [2, 2..=7, ..], 16)
            | ([3, 4 | 7, ..], 15)
            | ([3, 0 | 6 | 8, ..], 14 | 16)
            | ([3, 5, ..] | [6, ..], 16..=19)
    );
    let doubled = |(place, digit): (usize, &u32)| if place % 2 == 1 { digit * 2 % 10 + digit / 5 } else { *digit };
    issued && digits.iter().rev().enumerate().map(doubled).sum::<u32>() % 10 == 0
}

/// The card numbers inside a text, each with no letter or digit beside it.
pub(super) fn card_numbers(text: &str) -> impl Iterator<Item = &str> {
    static RUNS: std::sync::LazyLock<regex::Regex> = std::sync::LazyLock::new(|| {
        regex::Regex::new(
            r"(?-u:\b)([0-9]{13,19}|[0-9]{4}[ -][0-9]{6}[ -][0-9]{4,5}|[0-9]{4}([ -][0-9]{4}){3})(?-u:\b)",
        )
        .expect("a valid pattern")
    });
    // The decimals of a fraction pass Luhn's check one time in ten.
    let is_fraction =
        |start: usize| text[..start].strip_suffix('.').is_some_and(|rest| rest.ends_with(|c: char| c.is_ascii_digit()));
    RUNS.find_iter(text)
        .filter(move |run| !is_fraction(run.start()))
        .map(|run| run.as_str())
        .filter(|run| is_card_number(run))
}
