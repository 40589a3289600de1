//! A second Node process, which runs Playwright MCP's tools out of the driver's package. See `driver-js/bridge`.

use std::process::Stdio;

use super::connection::Connection;
use super::framing::MAX_FRAME_BYTES;
use super::process::{Driver, log_stderr};
use crate::error::Result;
use crate::packages::setup_error;

const SCRIPT: &str = include_str!("../../driver-js/dist/bridge.js");

/// Dropping it ends the process, as does the end of this one.
pub struct Sidecar(pub Connection);

impl Sidecar {
    pub fn start(driver: &Driver) -> Result<Self> {
        let failed = |error: std::io::Error| setup_error(format!("Playwright MCP's tools did not start: {error}."));
        let script = driver.scratch().join(format!("bridge-{:x}.cjs", rand::random::<u32>()));
        std::fs::write(&script, SCRIPT).map_err(failed)?;
        let mut node = driver.installation.node(&script);
        node.arg(&driver.installation.package).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = node.spawn().map_err(failed)?;
        let (Some(stdin), Some(stdout), Some(stderr)) = (child.stdin.take(), child.stdout.take(), child.stderr.take())
        else {
            unreachable!("all three streams are piped")
        };
        tokio::spawn(log_stderr(stderr));
        let connection = Connection::new(stdout, stdin, MAX_FRAME_BYTES);
        let watched = connection.clone();
        tokio::spawn(async move {
            tokio::select! {
                _ = child.wait() => {}
                () = watched.hung_up() => drop(child.kill().await),
            }
        });
        Ok(Self(connection))
    }
}

impl Drop for Sidecar {
    fn drop(&mut self) {
        self.0.hang_up();
    }
}
