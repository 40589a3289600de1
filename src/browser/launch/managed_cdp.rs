//! Managed CDP: a loopback proxy to the default browser's debugging port, under a secret path for each browser.

use std::convert::Infallible;
use std::io;
use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::sync::Arc;

use bytes::Bytes;
use http_body_util::{BodyExt, Empty, Full, Limited};
use hyper::body::Incoming;
use hyper::{Request, Response, StatusCode, header};
use hyper_util::rt::TokioIo;
use parking_lot::Mutex;
use serde::Serialize;
use sha2::{Digest, Sha256};
use tokio::net::TcpStream;
use tokio_util::sync::{CancellationToken, DropGuard};

use super::local::Browser;
use crate::driver::{Connection, Guid};
use crate::error::Result;
use crate::packages::setup_error;
use crate::policy::{OwnPort, OwnPorts};

const MAX_DISCOVERY_BYTES: usize = 8 << 20;

pub(in crate::browser) struct ManagedCdp {
    address: SocketAddr,
    current: Mutex<Option<Generation>>,
    _own: OwnPort,
    _listening: DropGuard,
}

#[derive(Clone)]
struct Generation {
    number: u64,
    secret: String,
    browser: (Connection, Guid),
    /// The browser's own debugging port. Each connection holds a clone.
    port: Arc<DebuggingPort>,
}

/// A port for a browser that is about to start, which no page may reach.
pub(in crate::browser) struct DebuggingPort {
    pub address: SocketAddr,
    _own: OwnPort,
}

#[derive(Serialize)]
pub struct CdpStatus {
    enabled: bool,
    state: &'static str,
    generation: u64,
    host: String,
    port: u16,
    url: Option<String>,
    connections: usize,
}

impl Generation {
    fn is_alive(&self) -> bool {
        self.browser.0.objects(|objects| objects.serial(&self.browser.1).is_some())
    }
}

impl DebuggingPort {
    pub fn choose(own_ports: &OwnPorts) -> Result<Self> {
        let free = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).and_then(|listener| listener.local_addr());
        let address = free.map_err(|error| setup_error(format!("No port is free for CDP: {error}.")))?;
        Ok(Self { address, _own: own_ports.claim(address) })
    }
}

impl ManagedCdp {
    pub async fn start(port: u16, own_ports: &OwnPorts) -> Result<Arc<Self>> {
        let failed = |error: io::Error| setup_error(format!("CDP cannot listen on port {port}: {error}."));
        let listener = tokio::net::TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await.map_err(failed)?;
        let address = listener.local_addr().map_err(failed)?;
        let dropped = CancellationToken::new();
        let cdp = Arc::new(Self {
            address,
            current: Mutex::default(),
            _own: own_ports.claim(address),
            _listening: dropped.clone().drop_guard(),
        });
        let serving = Arc::downgrade(&cdp);
        tokio::spawn(dropped.run_until_cancelled_owned(async move {
            loop {
                let Ok((stream, _)) = listener.accept().await else {
                    tokio::time::sleep(std::time::Duration::from_millis(100)).await;
                    continue;
                };
                stream.set_nodelay(true).ok();
                let Some(cdp) = serving.upgrade() else { return };
                let service = hyper::service::service_fn(move |request| cdp.clone().answer(request));
                let connection =
                    hyper::server::conn::http1::Builder::new().serve_connection(TokioIo::new(stream), service);
                tokio::spawn(connection.with_upgrades());
            }
        }));
        Ok(cdp)
    }

    /// Begins the next generation, which ends the URL of the last.
    pub fn point_at(&self, browser: &Browser, port: DebuggingPort) {
        let browser = (browser.connection.clone(), browser.guid.clone());
        let mut current = self.current.lock();
        let number = current.as_ref().map_or(1, |last| last.number + 1);
        *current =
            Some(Generation { number, secret: format!("{:032x}", rand::random::<u128>()), browser, port: port.into() });
    }

    pub fn has_begun(&self) -> bool {
        self.current.lock().is_some()
    }

    pub fn status(&self) -> CdpStatus {
        let current = self.current.lock();
        let ready = current.as_ref().filter(|current| current.is_alive());
        CdpStatus {
            enabled: true,
            state: if ready.is_some() { "ready" } else { "unavailable" },
            generation: current.as_ref().map_or(0, |current| current.number),
            host: self.address.ip().to_string(),
            port: self.address.port(),
            url: ready.map(|ready| format!("http://{}/{}", self.address, ready.secret)),
            connections: ready.map_or(0, |ready| Arc::strong_count(&ready.port) - 1),
        }
    }

    async fn answer(self: Arc<Self>, request: Request<Incoming>) -> Result<Response<Full<Bytes>>, Infallible> {
        let refusal = |status: StatusCode| {
            let mut response = Response::new(Full::default());
            *response.status_mut() = status;
            response
        };
        // Only web pages send an origin.
        if request.headers().contains_key(header::ORIGIN) {
            return Ok(refusal(StatusCode::FORBIDDEN));
        }
        let path = request.uri().path_and_query().map_or("", |path| path.as_str()).trim_start_matches('/').to_owned();
        let (secret, rest) = path.split_once('/').unwrap_or((&path, "json/version"));
        let is_named = |it: &Generation| Sha256::digest(&it.secret) == Sha256::digest(secret) && it.is_alive();
        let Some(generation) = self.current.lock().clone().filter(is_named) else {
            return Ok(refusal(StatusCode::NOT_FOUND));
        };
        Ok(self.relay(generation, rest, request).await.unwrap_or_else(|_| refusal(StatusCode::BAD_GATEWAY)))
    }

    async fn relay(
        &self,
        Generation { secret, port, .. }: Generation,
        path: &str,
        mut request: Request<Incoming>,
    ) -> Result<Response<Full<Bytes>>, Box<dyn std::error::Error + Send + Sync>> {
        let stream = TcpStream::connect(port.address).await?;
        stream.set_nodelay(true)?;
        let (mut sender, connection) = hyper::client::conn::http1::handshake(TokioIo::new(stream)).await?;
        tokio::spawn(connection.with_upgrades());
        let mut onward =
            Request::builder().method(request.method()).uri(format!("/{path}")).body(Empty::<Bytes>::new())?;
        *onward.headers_mut() = request.headers().clone();
        onward.headers_mut().insert(header::HOST, port.address.to_string().parse()?);
        let mut response = sender.send_request(onward).await?;
        if response.status() == StatusCode::SWITCHING_PROTOCOLS {
            let (client, browser) = (hyper::upgrade::on(&mut request), hyper::upgrade::on(&mut response));
            tokio::spawn(async move {
                let _counted = port;
                if let Ok((client, browser)) = tokio::try_join!(client, browser) {
                    let (mut from_client, mut to_client) = tokio::io::split(TokioIo::new(client));
                    let (mut from_browser, mut to_browser) = tokio::io::split(TokioIo::new(browser));
                    tokio::select! {
                        _ = tokio::io::copy(&mut from_client, &mut to_browser) => {}
                        _ = tokio::io::copy(&mut from_browser, &mut to_client) => {}
                    }
                }
            });
            return Ok(response.map(|_| Full::default()));
        }
        let (mut head, body) = response.into_parts();
        let body = Limited::new(body, MAX_DISCOVERY_BYTES).collect().await?.to_bytes();
        let body =
            String::from_utf8_lossy(&body).replace(&port.address.to_string(), &format!("{}/{secret}", self.address));
        head.headers.remove(header::CONTENT_LENGTH);
        Ok(Response::from_parts(head, body.into()))
    }
}
