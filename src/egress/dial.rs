//! Opens the connection for a hop: resolves its name once, checks the addresses, and connects to those.

use std::{
    fmt, io,
    net::{IpAddr, Ipv4Addr, Ipv6Addr},
    sync::Arc,
    time::Duration,
};

use futures::{FutureExt, StreamExt, future::BoxFuture, stream::FuturesUnordered};
use tokio::{net::TcpStream, time::timeout};
use url::Host;

use super::{chain, endpoint::Endpoint};
use crate::{
    config::{ProxyServer, Upstream},
    error::{Code, Error, Reason, Result},
    policy::Reach,
};

const CONNECT_LIMIT: Duration = Duration::from_secs(25);
/// How long one address has to itself before the next is tried beside it (RFC 8305).
const HEAD_START: Duration = Duration::from_millis(250);
/// Behind a proxy there may be no name service at all.
const LOOKUP_LIMIT_WHEN_CHAINED: Duration = Duration::from_millis(500);

/// Looks up a name. `localhost` and its subdomains never reach it.
pub type Resolver = Arc<dyn Fn(String) -> BoxFuture<'static, io::Result<Vec<IpAddr>>> + Send + Sync>;

pub fn system_resolver() -> Resolver {
    Arc::new(|name| {
        async move { Ok(tokio::net::lookup_host((name, 0)).await?.map(|found| found.ip()).collect()) }.boxed()
    })
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Traffic {
    PlainHttp,
    Tunnel,
}

pub(super) struct Dialer {
    pub reach: Arc<Reach>,
    pub upstream: Upstream,
    pub resolver: Resolver,
}

impl Dialer {
    /// The user's proxy for this hop, if it has one.
    pub fn via(&self, endpoint: &Endpoint, traffic: Traffic) -> Option<&ProxyServer> {
        let server = if traffic == Traffic::Tunnel { &self.upstream.https } else { &self.upstream.http };
        server
            .as_ref()
            .filter(|_| !self.upstream.bypass.iter().any(|entry| entry.matches_endpoint(&endpoint.host, endpoint.port)))
    }

    /// A stream to the endpoint; but for plain HTTP through an HTTP proxy, a stream to that proxy.
    pub async fn dial(&self, endpoint: &Endpoint, traffic: Traffic) -> Result<TcpStream> {
        let connecting = async {
            match self.via(endpoint, traffic) {
                None => self.direct(endpoint).await,
                Some(server) => self.chained(server, endpoint, traffic).await,
            }
        };
        let late = || {
            unreachable(
                Reason::TimedOut,
                format!("The host did not answer within {} seconds.", CONNECT_LIMIT.as_secs()),
            )
        };
        timeout(CONNECT_LIMIT, connecting).await.unwrap_or_else(|_| Err(late().retryable()))
    }

    async fn direct(&self, endpoint: &Endpoint) -> Result<TcpStream> {
        let unknown =
            |_| unreachable(Reason::Dns, "The host's name could not be resolved. Check its spelling, and the network.");
        let addresses = self.resolve(&endpoint.host).await.map_err(unknown)?;
        self.reach.check_addresses(&endpoint.host, endpoint.port, &addresses)?;
        connect_any(&addresses, endpoint.port).await.map_err(|why| match why.kind() {
            io::ErrorKind::ConnectionRefused => {
                unreachable(Reason::Refused, "The connection was refused: nothing listens on that port.")
            }
            _ => unreachable(Reason::Network, format!("The host could not be reached: {why}.")).retryable(),
        })
    }

    async fn chained(&self, server: &ProxyServer, endpoint: &Endpoint, traffic: Traffic) -> Result<TcpStream> {
        // The user's proxy gets the name, which its own rules need. What the name means here is checked all the same.
        if let Ok(Ok(addresses)) = timeout(LOOKUP_LIMIT_WHEN_CHAINED, self.resolve(&endpoint.host)).await {
            self.reach.check_addresses(&endpoint.host, endpoint.port, &addresses)?;
        }
        let opening = async {
            let mut stream = connect_any(&self.resolve(&server.host).await?, server.port).await?;
            if server.socks {
                chain::socks(&mut stream, server, endpoint).await?;
            } else if traffic == Traffic::Tunnel {
                chain::connect(&mut stream, server, endpoint).await?;
            }
            Ok(stream)
        };
        opening.await.map_err(|why: io::Error| proxy_failed(server, &why))
    }

    async fn resolve(&self, host: &Host) -> io::Result<Vec<IpAddr>> {
        let addresses = match host {
            Host::Ipv4(address) if address.is_unspecified() => vec![Ipv4Addr::LOCALHOST.into()],
            Host::Ipv4(address) => vec![(*address).into()],
            Host::Ipv6(address) => vec![(*address).into()],
            Host::Domain(name) if name.rsplit('.').next() == Some("localhost") => {
                vec![Ipv4Addr::LOCALHOST.into(), Ipv6Addr::LOCALHOST.into()]
            }
            Host::Domain(name) => (self.resolver)(name.clone()).await?,
        };
        if addresses.is_empty() { Err(io::ErrorKind::NotFound.into()) } else { Ok(addresses) }
    }
}

/// The first address that answers. The error is the first one met, as the first address is the preferred one.
async fn connect_any(addresses: &[IpAddr], port: u16) -> io::Result<TcpStream> {
    let mut waiting = addresses.iter();
    let mut attempts = FuturesUnordered::new();
    let mut first_error = None;
    loop {
        attempts.extend(waiting.next().map(|address| TcpStream::connect((*address, port))));
        match timeout(HEAD_START, attempts.next()).await {
            Ok(Some(Ok(stream))) => return stream.set_nodelay(true).map(|()| stream),
            Ok(Some(Err(error))) => first_error = first_error.or(Some(error)),
            Ok(None) => return Err(first_error.unwrap_or_else(|| io::ErrorKind::NotFound.into())),
            Err(_) => {}
        }
    }
}

pub(super) fn unreachable(reason: Reason, message: impl Into<String>) -> Error {
    Error::new(Code::PageUnreachable, message).because(reason)
}

pub(super) fn proxy_failed(server: &ProxyServer, why: &dyn fmt::Display) -> Error {
    unreachable(
        Reason::Proxy,
        format!("The proxy at {}:{} did not make the connection: {why}.", server.host, server.port),
    )
}
