//! The loopback proxy that checks every hop. Each session has its own, so a connection's port says whose rules apply.
//!
//! It never answers with a page of its own. On a refusal or a failure it drops the connection, which the browser
//! reports as a network error, and keeps the true cause for [`Proxy::failure_for`].

mod certificates;
mod chain;
mod dial;
mod endpoint;
mod failures;
mod forward;
mod pool;
mod requester;

use std::{
    io,
    net::{Ipv4Addr, SocketAddr},
    sync::{Arc, OnceLock},
    time::Duration,
};

use hyper::{server::conn::http1, service::service_fn};
use hyper_util::rt::TokioIo;
use parking_lot::Mutex;
use tokio::{net::TcpListener, sync::Semaphore};
use tokio_util::sync::{CancellationToken, DropGuard};
use url::Url;

pub use self::dial::{Resolver, system_resolver};
use self::{certificates::CertificateCheck, dial::Dialer, endpoint::Endpoint, failures::Failures, pool::Pool};
use crate::{
    config::{OriginPattern, Upstream},
    error::{Code, Error, Reason, Result},
    policy::{OwnPort, Reach},
};

/// Well above what a browser opens; further connections wait.
const MOST_CONNECTIONS: usize = 2048;
const MOST_HEADERS: usize = 512;

/// Stops, and closes every connection, when dropped.
pub struct Proxy {
    address: SocketAddr,
    shared: Arc<Shared>,
    stopped: CancellationToken,
    _stop: DropGuard,
    _port: OwnPort,
}

struct Shared {
    dialer: Dialer,
    pool: Pool,
    failures: Failures,
    gate: Mutex<Gate>,
    certificates: OnceLock<CertificateCheck>,
}

struct Gate {
    sealed: bool,
    /// Ends the connections that are open now.
    connections: CancellationToken,
}

impl Proxy {
    /// Must be called inside a Tokio runtime.
    pub fn start(reach: Arc<Reach>, upstream: Upstream) -> Result<Self> {
        Self::with_resolver(reach, upstream, system_resolver())
    }

    pub fn with_resolver(reach: Arc<Reach>, upstream: Upstream, resolver: Resolver) -> Result<Self> {
        let (listener, address) = listen().map_err(|why| {
            Error::new(Code::PageUnreachable, format!("The egress proxy cannot listen on loopback: {why}."))
        })?;
        let stopped = CancellationToken::new();
        let port = reach.own_ports().claim(address);
        let shared = Arc::new(Shared {
            dialer: Dialer { reach, upstream, resolver },
            pool: Pool::default(),
            failures: Failures::default(),
            certificates: OnceLock::new(),
            gate: Mutex::new(Gate { sealed: false, connections: stopped.child_token() }),
        });
        tokio::spawn(stopped.clone().run_until_cancelled_owned(accept(listener, shared.clone())));
        Ok(Self { address, shared, _stop: stopped.clone().drop_guard(), stopped, _port: port })
    }

    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// For the browser's `proxy.server` option.
    pub fn url(&self) -> String {
        format!("http://{}", self.address)
    }

    /// From now on, verifies the certificate of every origin but these, in place of the browser.
    pub(crate) fn check_certificates_except(&self, origins: &[OriginPattern]) -> Result<()> {
        let check = CertificateCheck::new(origins.to_vec())
            .map_err(|why| Error::new(Code::PageUnreachable, format!("Certificates cannot be checked here: {why}.")))?;
        self.shared.certificates.get_or_init(|| check);
        Ok(())
    }

    /// Whether a client of the proxy must leave certificates to it.
    pub(crate) fn checks_certificates(&self) -> bool {
        self.shared.certificates.get().is_some()
    }

    /// While sealed nothing leaves. Sealing also cuts what is open, WebSockets included.
    pub fn set_sealed(&self, sealed: bool) {
        let mut gate = self.shared.gate.lock();
        gate.sealed = sealed;
        if sealed {
            std::mem::replace(&mut gate.connections, self.stopped.child_token()).cancel();
        }
    }

    /// For a request that was stopped in the browser, and so never came here.
    pub fn note_refusal(&self, url: &Url, refusal: &Error) {
        Endpoint::of_url(url).inspect(|endpoint| self.shared.failures.note(endpoint, Some(refusal)));
    }

    /// Why the latest connection to this URL's host and port failed, if it did.
    /// After a redirect, ask about the hop that the browser reports as failed.
    pub fn failure_for(&self, url: &Url) -> Option<Error> {
        self.shared.failures.latest(&Endpoint::of_url(url)?)
    }
}

impl Shared {
    /// Runs a connection's work until it ends, or the proxy is sealed or dropped.
    fn spawn(&self, work: impl Future<Output: Send> + Send + 'static) {
        tokio::spawn(self.gate.lock().connections.clone().run_until_cancelled_owned(work));
    }

    fn admit(&self, endpoint: &Endpoint) -> Result<()> {
        if self.gate.lock().sealed {
            return Err(Error::new(Code::NavigationBlocked, "This session is sealed off from the network.")
                .because(Reason::Sealed));
        }
        self.dialer.reach.check_host(&endpoint.host, endpoint.port)
    }
}

fn listen() -> io::Result<(TcpListener, SocketAddr)> {
    let socket = tokio::net::TcpSocket::new_v4()?;
    socket.bind((Ipv4Addr::LOCALHOST, 0).into())?;
    let address = socket.local_addr()?;
    Ok((socket.listen(1024)?, address))
}

async fn accept(listener: TcpListener, shared: Arc<Shared>) {
    let slots = Arc::new(Semaphore::new(MOST_CONNECTIONS));
    while let Ok(slot) = slots.clone().acquire_owned().await {
        let Ok((stream, _)) = listener.accept().await else {
            // Out of file descriptors, most likely; some will be freed.
            tokio::time::sleep(Duration::from_millis(50)).await;
            continue;
        };
        let _ = stream.set_nodelay(true);
        let (for_requests, slot) = (shared.clone(), Arc::new(slot));
        let service = service_fn(move |request| forward::handle(for_requests.clone(), request, slot.clone()));
        let mut server = http1::Builder::new();
        server.preserve_header_case(true).auto_date_header(false).max_headers(MOST_HEADERS);
        shared.spawn(server.serve_connection(TokioIo::new(stream), service).with_upgrades());
    }
}
