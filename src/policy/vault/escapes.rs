//! Views of a text with its URL, JSON or HTML escapes decoded, which remember where each byte came from.

use std::ops::Range;

pub(super) struct Decoded {
    pub bytes: Vec<u8>,
    /// After each escape: the position in `bytes`, and the same position in the source.
    marks: Vec<(usize, usize)>,
}

enum Unit {
    Byte(u8),
    Char(char),
}

/// Reads one escape from the bytes after its first, and says how many of them it used.
type Reader = fn(&[u8]) -> Option<(Unit, usize)>;

/// One view for each kind of escape that the text really holds.
pub(super) fn decodings(text: &[u8]) -> impl Iterator<Item = Decoded> {
    let kinds: [(u8, Reader); 3] = [(b'%', percent), (b'\\', backslash), (b'&', entity)];
    kinds.into_iter().filter(|(lead, _)| text.contains(lead)).filter_map(|(lead, reader)| decode(text, lead, reader))
}

impl Decoded {
    pub fn in_source(&self, span: Range<usize>) -> Range<usize> {
        let position = |at: usize| {
            let (decoded, source) =
                self.marks[..self.marks.partition_point(|mark| mark.0 <= at)].last().unwrap_or(&(0, 0));
            source + (at - decoded)
        };
        position(span.start)..position(span.end)
    }
}

fn decode(text: &[u8], lead: u8, reader: Reader) -> Option<Decoded> {
    let mut view = Decoded { bytes: Vec::new(), marks: Vec::new() };
    let mut copied = 0;
    for at in memchr::memchr_iter(lead, text) {
        let Some((unit, used)) = (at >= copied).then(|| reader(&text[at + 1..])).flatten() else { continue };
        view.bytes.extend_from_slice(&text[copied..at]);
        match unit {
            Unit::Byte(byte) => view.bytes.push(byte),
            Unit::Char(c) => view.bytes.extend_from_slice(c.encode_utf8(&mut [0; 4]).as_bytes()),
        }
        copied = at + 1 + used;
        view.marks.push((view.bytes.len(), copied));
    }
    (copied > 0).then(|| {
        view.bytes.extend_from_slice(&text[copied..]);
        view
    })
}

fn number(digits: &[u8], radix: u32) -> Option<u32> {
    digits.iter().try_fold(0u32, |sum, digit| sum.checked_mul(radix)?.checked_add(char::from(*digit).to_digit(radix)?))
}

fn percent(rest: &[u8]) -> Option<(Unit, usize)> {
    Some((Unit::Byte(number(rest.get(..2)?, 16)? as u8), 2))
}

fn backslash(rest: &[u8]) -> Option<(Unit, usize)> {
    let unit = |at: usize| Some(number(rest.get(at..at + 4)?, 16)? as u16);
    let (c, used) = match *rest.first()? {
        b'u' => match char::from_u32(unit(1)?.into()) {
            Some(c) => (c, 5),
            None => (char::decode_utf16([unit(1)?, unit(7)?]).next()?.ok()?, 11),
        },
        b'x' => (char::from_u32(number(rest.get(1..3)?, 16)?)?, 3),
        b'n' => ('\n', 1),
        b'r' => ('\r', 1),
        b't' => ('\t', 1),
        // Markdown escapes any punctuation in the same way.
        other if other.is_ascii_punctuation() => (other.into(), 1),
        _ => return None,
    };
    Some((Unit::Char(c), used))
}

fn entity(rest: &[u8]) -> Option<(Unit, usize)> {
    let end = rest.iter().take(10).position(|byte| *byte == b';')?;
    let c = match &rest[..end] {
        b"amp" => '&',
        b"lt" => '<',
        b"gt" => '>',
        b"quot" => '"',
        b"apos" => '\'',
        b"nbsp" => '\u{a0}',
        [b'#', b'x' | b'X', digits @ ..] => char::from_u32(number(digits, 16)?)?,
        [b'#', digits @ ..] => char::from_u32(number(digits, 10)?)?,
        _ => return None,
    };
    Some((Unit::Char(c), end + 1))
}
