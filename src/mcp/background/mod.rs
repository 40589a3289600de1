//! The server behind shell commands: one for each state folder, on an owner-only socket, with a client for each name.

mod connection;
mod fixed;
mod record;
mod socket;
mod wire;

use std::fs::File;
use std::sync::Arc;
use std::time::Duration;

use tokio::task::JoinSet;
use tokio::time::Instant;

use self::connection::Server;
pub(crate) use self::fixed::Fixed;
use self::record::{Ending, Ledger};
pub(crate) use self::record::{Folder, Record};
pub(crate) use self::socket::{Stream, connect};
pub(crate) use self::wire::{Hello, Message, Request, Returned, Status, VERSION, receive, send};
use super::clients::Clients;
use crate::error::{Code, Error, Result};
use crate::session::Host;

/// The server before this one may still be closing its browser.
const LOCK_WAIT: Duration = Duration::from_secs(30);
const LOOK_INTERVAL: Duration = Duration::from_secs(1);

/// Holds the folder's server lock until the process ends, so that the next server waits for our browser to close.
pub(crate) async fn claim(folder: &Folder) -> Result<()> {
    let (lock, deadline) = (File::create(folder.server_lock()).map_err(failed)?, Instant::now() + LOCK_WAIT);
    while lock.try_lock().is_err() {
        if Instant::now() > deadline {
            let holder = Record::read(folder).map(|record| format!(" (process {})", record.pid)).unwrap_or_default();
            return Err(Error::new(Code::Conflict, format!("An earlier server{holder} neither answers nor ends.")));
        }
        tokio::time::sleep(Duration::from_millis(20)).await;
    }
    std::mem::forget(lock);
    Ok(())
}

/// Serves until it is stopped, replaced or idle. `way_to_approve` tells a command how its person can answer.
pub(crate) async fn serve(
    host: Arc<Host>,
    folder: Folder,
    fixed: Fixed,
    way_to_approve: Option<String>,
    ready: impl FnOnce(),
) -> Result<()> {
    let earlier = Record::read(&folder);
    earlier.iter().for_each(|record| socket::remove(&record.address));
    let mut listener = socket::Listener::bind(&folder.path).map_err(failed)?;
    let ledger = Ledger::begin(folder.clone(), listener.address(), earlier)?;
    let mut clients = Clients::new(host.clone());
    clients.exposure = Some(Arc::default());
    let server = Arc::new(Server { clients, fixed, ledger, way_to_approve });
    host.warm_up();
    ready();

    let mut connections = JoinSet::new();
    let (mut last_used, mut look) = (Instant::now(), tokio::time::interval(LOOK_INTERVAL));
    let ending = loop {
        tokio::select! {
            accepted = listener.accept() => match accepted {
                Ok(stream) => drop(connections.spawn(server.clone().attend(stream))),
                Err(error) => {
                    tracing::warn!("A command could not connect: {error}");
                    // Out of descriptors, it would fail again at once.
                    tokio::time::sleep(Duration::from_millis(50)).await;
                }
            },
            Some(finished) = connections.join_next() => match finished {
                Ok(Some(ending)) => break Some(ending),
                _ => last_used = Instant::now(),
            },
            _ = look.tick() => {
                // No command could find this server, and none could start another.
                if !listener.is_reachable() || Record::is_lost(&folder) {
                    break None;
                }
                let limit = host.settings.limits.idle_close;
                if let Some(limit) = limit.filter(|limit| connections.is_empty() && last_used.elapsed() > *limit) {
                    break Some(Ending::Idle(limit));
                }
            }
        }
    };
    drop(listener);
    connections.shutdown().await;
    ending.into_iter().for_each(|ending| server.ledger.end(ending));
    Ok(())
}

fn failed(why: std::io::Error) -> Error {
    Error::new(Code::Conflict, format!("The background server cannot listen: {why}."))
}
