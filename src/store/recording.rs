//! A run's traffic, redacted, as it is kept beside its workflow.

use std::collections::HashMap;
use std::io::{Read, Write};
use std::path::Path;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use lzma_rust2::{XzOptions, XzReader, XzWriter};
use serde::{Deserialize, Serialize};

use super::{read_limited, read_versioned, write_private};
use crate::error::{Code, Error, Reason, Result};

/// In version 1 each exchange held its own body.
const VERSION: u64 = 2;
const XZ_PRESET: u32 = 7;
const MAX_FILE_BYTES: u64 = 512 << 20;

#[derive(Debug, Serialize, Deserialize)]
pub struct Recording {
    version: u64,
    /// The origin that was recorded. A replay may stand it at another.
    pub origin: String,
    /// In the order that the requests began.
    pub exchanges: Vec<Exchange>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct Exchange {
    pub method: String,
    pub url: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub request_body: Option<String>,
    /// 0 for a request that failed or was never answered.
    pub status: u16,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub headers: Vec<String>,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub body: String,
    /// For a body that is not UTF-8.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub body_base64: String,
}

/// The file. Its bodies are compressed as one stream, since a site's pages and scripts repeat each other.
#[derive(Serialize, Deserialize)]
struct Stored {
    version: u64,
    origin: String,
    exchanges: Vec<StoredExchange>,
    /// Of each distinct body, in the order of `bodies`.
    #[serde(default)]
    body_lengths: Vec<usize>,
    /// As xz, in base64.
    #[serde(default)]
    bodies: String,
}

#[derive(Serialize, Deserialize)]
struct StoredExchange {
    #[serde(flatten)]
    exchange: Exchange,
    /// Into `body_lengths`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    body_index: Option<usize>,
}

impl Recording {
    pub fn new(origin: String, exchanges: Vec<Exchange>) -> Self {
        Self { version: VERSION, origin, exchanges }
    }

    pub fn read(path: &Path) -> Result<Self> {
        let source = path.display().to_string();
        let stored: Stored = read_versioned(&read_limited(path, MAX_FILE_BYTES)?, &source, "recording", VERSION)?;
        stored.unpack().ok_or_else(|| {
            Error::new(Code::ValidationFailed, format!("{source}: its `bodies` are damaged. Record it again."))
                .because(Reason::FileFormat)
        })
    }

    pub fn write(&self, path: &Path) -> Result<()> {
        let stored = Stored::pack(self).map_err(|why| super::file_error("write a recording", path, &why))?;
        let text = serde_json::to_string_pretty(&stored).expect("a recording is plain JSON");
        write_private(path, format!("{text}\n").as_bytes())
    }
}

impl Stored {
    fn pack(recording: &Recording) -> std::io::Result<Self> {
        let mut writer = XzWriter::new(Vec::new(), XzOptions::with_preset(XZ_PRESET))?;
        let (mut indexes, mut body_lengths, mut exchanges) = (HashMap::new(), Vec::new(), Vec::new());
        for exchange in &recording.exchanges {
            let body = exchange.body_bytes();
            if !body.is_empty() && !indexes.contains_key(&body) {
                writer.write_all(&body)?;
                indexes.insert(body.clone(), body_lengths.len());
                body_lengths.push(body.len());
            }
            let exchange = Exchange { body: String::new(), body_base64: String::new(), ..exchange.clone() };
            exchanges.push(StoredExchange { exchange, body_index: indexes.get(&body).copied() });
        }
        let bodies = STANDARD.encode(writer.finish()?);
        Ok(Self { version: VERSION, origin: recording.origin.clone(), exchanges, body_lengths, bodies })
    }

    fn unpack(self) -> Option<Recording> {
        let mut all = Vec::new();
        if !self.body_lengths.is_empty() {
            let packed = STANDARD.decode(&self.bodies).ok()?;
            XzReader::new(&packed[..], false).take(MAX_FILE_BYTES).read_to_end(&mut all).ok()?;
        }
        let mut rest = &all[..];
        let bodies: Vec<&[u8]> =
            self.body_lengths.iter().map(|&length| rest.split_off(..length)).collect::<Option<_>>()?;
        let whole = |StoredExchange { mut exchange, body_index }| {
            if let Some(index) = body_index {
                exchange.set_body(bodies.get(index)?.to_vec());
            }
            Some(exchange)
        };
        let exchanges = self.exchanges.into_iter().map(whole).collect::<Option<_>>()?;
        Some(Recording { version: self.version, origin: self.origin, exchanges })
    }
}

impl Exchange {
    pub fn set_body(&mut self, bytes: Vec<u8>) {
        match String::from_utf8(bytes) {
            Ok(text) => self.body = text,
            Err(binary) => self.body_base64 = STANDARD.encode(binary.as_bytes()),
        }
    }

    pub fn body_bytes(&self) -> Vec<u8> {
        if self.body_base64.is_empty() {
            self.body.clone().into_bytes()
        } else {
            STANDARD.decode(&self.body_base64).unwrap_or_default()
        }
    }

    pub fn header_pairs(&self) -> impl Iterator<Item = (&str, &str)> {
        self.headers.iter().filter_map(|line| line.split_once(": "))
    }
}
