//! Undoes a response's `Content-Encoding`, as a browser does before it saves a file.

use std::io::{self, BufRead, BufReader, Read, Seek};

use flate2::bufread::{DeflateDecoder, MultiGzDecoder, ZlibDecoder};
use tempfile::NamedTempFile;

/// `encodings` are in the order in which they were applied. It stops one byte after `most`.
pub(super) fn decoded(mut file: NamedTempFile, encodings: &str, most: u64) -> io::Result<NamedTempFile> {
    for encoding in encodings.to_lowercase().split(',').map(str::trim).rev() {
        file.rewind()?;
        let mut source = BufReader::new(file.as_file());
        // Servers send "deflate" with and without zlib's header.
        let has_header = matches!(source.fill_buf()?, [method, flags, ..] if method & 15 == 8 && u16::from_be_bytes([*method, *flags]).is_multiple_of(31));
        let content: Box<dyn Read> = match encoding {
            "gzip" | "x-gzip" => Box::new(MultiGzDecoder::new(source)),
            "deflate" if has_header => Box::new(ZlibDecoder::new(source)),
            "deflate" => Box::new(DeflateDecoder::new(source)),
            "br" => Box::new(brotli_decompressor::Decompressor::new(source, 1 << 16)),
            "zstd" => Box::new(ruzstd::decoding::StreamingDecoder::new(source).map_err(io::Error::other)?),
            // Some servers name a character set here.
            _ => continue,
        };
        let mut plain = NamedTempFile::new()?;
        io::copy(&mut content.take(most + 1), &mut plain)?;
        file = plain;
    }
    Ok(file)
}
