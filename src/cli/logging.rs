//! Logs go to stderr, through the redactor. `RUST_LOG` sets how much.

use std::io::{self, Write};
use std::sync::Arc;

use tracing_subscriber::EnvFilter;
use tracing_subscriber::filter::{LevelFilter, Targets};
use tracing_subscriber::layer::SubscriberExt;
use tracing_subscriber::util::SubscriberInitExt;

use crate::policy::Vault;

pub(super) fn start(vault: Arc<Vault>) {
    let filter = EnvFilter::builder().with_default_directive(LevelFilter::WARN.into()).from_env_lossy();
    // At finer levels these crates print whole messages, with secrets that the vault has yet to see.
    let cap = Targets::new()
        .with_default(LevelFilter::TRACE)
        .with_targets([("rmcp", LevelFilter::WARN), ("jsonrpsee", LevelFilter::WARN)]);
    let lines = vault.clone();
    tracing_subscriber::fmt()
        .with_env_filter(filter)
        .with_ansi(false)
        // It would report a closed stderr on stderr, and so panic in the task that logged.
        .log_internal_errors(false)
        .with_writer(move || Redacted(lines.clone()))
        .finish()
        .with(cap)
        .init();
    // A panic's message may quote page text.
    std::panic::set_hook(Box::new(move |panic| {
        drop(writeln!(io::stderr(), "porthole: {}", vault.redact(&panic.to_string())))
    }));
}

/// Each log line arrives in one write.
struct Redacted(Arc<Vault>);

impl Write for Redacted {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        io::stderr().write_all(self.0.redact(&String::from_utf8_lossy(line)).as_bytes()).map(|()| line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        io::stderr().flush()
    }
}
