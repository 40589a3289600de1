//! What lets the browser extension find a server again after a restart, and each be sure of the other.

use std::net::{Ipv4Addr, TcpListener};
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::{read_limited, read_versioned, write_private};
use crate::error::{Code, Error, Result};

const FILE: &str = "extension.json";
const VERSION: u64 = 1;
/// Below the ports that systems give to outgoing connections.
const PORTS: std::ops::Range<u16> = 20_000..32_000;

#[derive(Serialize, Deserialize)]
pub(crate) struct Pairing {
    version: u64,
    /// On loopback. A session's relay listens there.
    pub port: u16,
    pub key: String,
}

impl Pairing {
    /// The `key` in `extension/manifest.json` fixes it, wherever the folder lies.
    pub const ORIGIN: &str = "chrome-extension://ppghijpojhpmdefiopinbbdifilbfdkk";

    pub fn read(state_dir: &Path) -> Result<Option<Self>> {
        let file = state_dir.join(FILE);
        let read = || read_versioned(&read_limited(&file, 1 << 20)?, &file.display().to_string(), "pairing", VERSION);
        file.exists().then(read).transpose()
    }

    /// The browser that was paired before gets no further session.
    pub fn renew(state_dir: &Path) -> Result<Self> {
        let is_free = |port: &u16| TcpListener::bind((Ipv4Addr::LOCALHOST, *port)).is_ok();
        let port = std::iter::repeat_with(|| rand::random_range(PORTS)).take(100).find(is_free);
        let port = port.ok_or_else(|| Error::new(Code::Conflict, "No port on loopback is free for the extension."))?;
        let pairing = Self { version: VERSION, port, key: format!("{:032x}", rand::random::<u128>()) };
        write_private(&state_dir.join(FILE), &serde_json::to_vec(&pairing).expect("it is plain data"))?;
        Ok(pairing)
    }
}
