//! The ports on which this server listens, which no page may reach.

use std::{
    net::{IpAddr, SocketAddr},
    sync::Arc,
};

use parking_lot::Mutex;

use super::Zone;

/// One for the whole server; its clones share the list.
#[derive(Debug, Clone, Default)]
pub struct OwnPorts(Arc<Mutex<Vec<SocketAddr>>>);

/// Keeps a port on the list until it is dropped.
#[derive(Debug)]
#[must_use]
pub struct OwnPort(OwnPorts, SocketAddr);

impl OwnPorts {
    pub fn claim(&self, listening: SocketAddr) -> OwnPort {
        self.0.lock().push(listening);
        OwnPort(self.clone(), listening)
    }

    pub(super) fn holds(&self, address: IpAddr, port: u16) -> bool {
        let zone = Zone::of(address);
        // A listener on every interface is also behind this machine's private addresses, which we do not know.
        let reaches =
            |own: IpAddr| zone == Zone::Loopback || own == address || own.is_unspecified() && zone == Zone::Private;
        self.0.lock().iter().any(|own| own.port() == port && reaches(own.ip()))
    }
}

impl Drop for OwnPort {
    fn drop(&mut self) {
        let mut list = self.0.0.lock();
        if let Some(position) = list.iter().position(|own| *own == self.1) {
            list.swap_remove(position);
        }
    }
}
