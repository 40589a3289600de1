//! A run's traffic, redacted, as it is kept beside its workflow.

use std::path::Path;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::{Deserialize, Serialize};

use super::{read_limited, read_versioned, write_private};
use crate::error::Result;

const VERSION: u64 = 1;
const MAX_FILE_BYTES: u64 = 512 << 20;

#[derive(Debug, Serialize, Deserialize)]
pub struct Recording {
    version: u64,
    /// The origin that was recorded. A replay may stand it at another.
    pub origin: String,
    /// In the order that the requests began.
    pub exchanges: Vec<Exchange>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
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

impl Recording {
    pub fn new(origin: String, exchanges: Vec<Exchange>) -> Self {
        Self { version: VERSION, origin, exchanges }
    }

    pub fn read(path: &Path) -> Result<Self> {
        read_versioned(&read_limited(path, MAX_FILE_BYTES)?, &path.display().to_string(), "recording", VERSION)
    }

    pub fn write(&self, path: &Path) -> Result<()> {
        write_private(
            path,
            format!("{}\n", serde_json::to_string_pretty(self).expect("a recording is plain JSON")).as_bytes(),
        )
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
