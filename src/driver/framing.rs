//! The wire's frames: a 4-byte little-endian length, then JSON.

use bytes::{Buf, BytesMut};
use tokio_util::codec::Decoder;

/// Far above any real page, and below the longest string that Node can build.
pub const MAX_FRAME_BYTES: usize = 256 << 20;
/// From this size on, a frame takes long enough to parse that it would hold up other tasks.
pub const LARGE_FRAME_BYTES: usize = 1 << 20;
/// The size of a pipe's buffer on most systems.
pub const READ_BYTES: usize = 64 << 10;
const LENGTH_BYTES: usize = 4;
/// Enough of an oversized frame to tell which call it answers.
const HEAD_BYTES: usize = 32;

#[derive(Debug, PartialEq)]
pub enum Frame {
    Whole(BytesMut),
    /// The start of a frame over the limit. The rest is skipped unbuffered, so one page cannot end every session.
    Oversized(BytesMut),
}

pub struct FrameDecoder {
    limit: usize,
    to_skip: usize,
}

impl FrameDecoder {
    pub fn new(limit: usize) -> Self {
        Self { limit, to_skip: 0 }
    }
}

impl Decoder for FrameDecoder {
    type Item = Frame;
    type Error = std::io::Error;

    fn decode(&mut self, buffer: &mut BytesMut) -> std::io::Result<Option<Frame>> {
        let skipped = self.to_skip.min(buffer.len());
        buffer.advance(skipped);
        self.to_skip -= skipped;

        let Some(length) = buffer.first_chunk().map(|bytes| u32::from_le_bytes(*bytes) as usize) else {
            return Ok(None);
        };
        let fits = length <= self.limit;
        let kept = if fits { length } else { length.min(HEAD_BYTES) };
        if buffer.len() < LENGTH_BYTES + kept {
            buffer.reserve(LENGTH_BYTES + kept - buffer.len());
            return Ok(None);
        }
        buffer.advance(LENGTH_BYTES);
        self.to_skip = length - kept;
        let bytes = buffer.split_to(kept);
        if kept >= LARGE_FRAME_BYTES {
            // The two share an allocation, which the buffer would keep for good.
            let rest = std::mem::replace(buffer, BytesMut::with_capacity(READ_BYTES));
            buffer.extend_from_slice(&rest);
        }
        Ok(Some(if fits { Frame::Whole(bytes) } else { Frame::Oversized(bytes) }))
    }
}

pub fn encode(json: &str) -> Vec<u8> {
    [&(json.len() as u32).to_le_bytes(), json.as_bytes()].concat()
}

/// Replaces each escaped half of a surrogate pair, which JavaScript writes and serde_json refuses, with U+FFFD.
pub fn repair_surrogates(json: &mut [u8]) {
    const ESCAPE_BYTES: usize = 6;
    let escapes = memchr::memmem::Finder::new(br"\u");
    let mut from = 0;
    while let Some(found) = escapes.find(&json[from..]) {
        let at = from + found;
        let is_literal = json[from..at].iter().rev().take_while(|byte| **byte == b'\\').count() % 2 == 1;
        from = at + 2;
        if is_literal {
            continue;
        }
        match (code_unit(json, at), code_unit(json, at + ESCAPE_BYTES)) {
            (Some(0xD800..=0xDBFF), Some(0xDC00..=0xDFFF)) => from = at + 2 * ESCAPE_BYTES,
            (Some(0xD800..=0xDFFF), _) => json[at..at + ESCAPE_BYTES].copy_from_slice(br"\ufffd"),
            _ => {}
        }
    }
}

fn code_unit(json: &[u8], at: usize) -> Option<u16> {
    let digits = json.get(at..at + 6)?.strip_prefix(br"\u")?;
    u16::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    const LIMIT: usize = 64;

    fn decode_in_chunks(stream: &[u8], chunk: usize) -> Vec<Frame> {
        let (mut decoder, mut buffer, mut frames) = (FrameDecoder::new(LIMIT), BytesMut::new(), Vec::new());
        for bytes in stream.chunks(chunk) {
            buffer.extend_from_slice(bytes);
            frames.extend(std::iter::from_fn(|| decoder.decode(&mut buffer).unwrap()));
            assert!(buffer.len() < LENGTH_BYTES + LIMIT);
        }
        frames
    }

    #[test]
    fn a_large_frame_takes_its_memory_with_it() {
        let stream = [encode(&"x".repeat(LARGE_FRAME_BYTES)), encode("next")].concat();
        let (mut decoder, mut buffer) = (FrameDecoder::new(MAX_FRAME_BYTES), BytesMut::from(&stream[..]));
        decoder.decode(&mut buffer).unwrap();
        assert_eq!(decoder.decode(&mut buffer).unwrap(), Some(Frame::Whole("next".into())));
        assert!(!buffer.try_reclaim(LARGE_FRAME_BYTES));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn frames_survive_any_chunking(bodies in vec("[ -~]{0,100}", 0..8), chunk in 1..50usize) {
            let stream: Vec<u8> = bodies.iter().flat_map(|body| encode(body)).collect();
            let expected: Vec<Frame> = bodies.iter().map(|body| match body.len() {
                ..=LIMIT => Frame::Whole(body.as_str().into()),
                _ => Frame::Oversized(body[..HEAD_BYTES].into()),
            }).collect();
            prop_assert_eq!(decode_in_chunks(&stream, chunk), expected);
        }

        #[test]
        fn noise_decodes_alike_in_bounded_memory(noise in vec(prop_oneof![Just(0u8), any::<u8>()], 0..400), chunk in 1..50usize) {
            prop_assert_eq!(decode_in_chunks(&noise, chunk), decode_in_chunks(&noise, 1));
        }

        #[test]
        fn repair_agrees_with_lossy_decoding(pieces in vec(prop::sample::select(vec![
            (r"\ud83d", vec![0xD83D]),
            (r"\uDE00", vec![0xDE00]),
            (r"\u0041", vec![0x41]),
            (r"\\", vec![0x5C]),
            ("ud83d", "ud83d".encode_utf16().collect()),
        ]), 0..10)) {
            let (written, units): (String, Vec<Vec<u16>>) = pieces.into_iter().unzip();
            let mut json = format!("\"{written}\"").into_bytes();
            repair_surrogates(&mut json);
            prop_assert_eq!(serde_json::from_slice::<String>(&json).unwrap(), String::from_utf16_lossy(&units.concat()));
        }
    }
}
