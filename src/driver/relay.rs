//! A Node process between the driver and the person's own browser. See `driver-js/bridge/relay`.

use std::io;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use tokio::io::{AsyncBufReadExt, BufReader};
use url::Url;

use super::process::Driver;

const SCRIPT: &str = include_str!("../../driver-js/dist/relay.js");

impl Driver {
    /// What Node is run with. The address goes by a file, since it may hold a key.
    pub(crate) fn relay_arguments(&self, engine: &str, browser: &Url) -> io::Result<[PathBuf; 4]> {
        let script = self.scratch().join(format!("relay-{:x}.cjs", rand::random::<u32>()));
        let address = script.with_extension("url");
        std::fs::write(&script, SCRIPT)?;
        std::fs::write(&address, browser.as_str())?;
        Ok([script, Path::new(engine).into(), self.installation.package.clone(), address])
    }

    /// The address at which the driver reaches a Chromium, by the way `chromium` or `extension`. The relay ends with that connection.
    pub(crate) async fn relay(&self, way: &str, browser: &Url) -> io::Result<String> {
        let [script, arguments @ ..] = self.relay_arguments(way, browser)?;
        let mut node = self.installation.node(&script);
        let mut child = node.args(arguments).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
        let mut output = BufReader::new(child.stdout.take().expect("it is piped")).lines();
        let line = output.next_line().await?.unwrap_or_default();
        tokio::spawn(async move { child.wait().await });
        if line.starts_with("ws://") { Ok(line) } else { Err(io::Error::other(line)) }
    }
}
