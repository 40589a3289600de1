//! Checks certificates for a browser that was told to ignore them, which no browser can be told for some origins only.
//!
//! A tunnel to an origin that is not excepted ends here. The site's side is verified as the system would, and the
//! browser's side gets a throwaway certificate.

use std::io;
use std::sync::Arc;

use rustls::pki_types::{PrivatePkcs8KeyDer, ServerName};
use rustls::server::Acceptor;
use rustls::{ClientConfig, ServerConfig};
use rustls_platform_verifier::BuilderVerifierExt;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpStream;
use tokio_rustls::{LazyConfigAcceptor, TlsConnector, client, server};
use url::Host;

use super::dial::unreachable;
use super::endpoint::Endpoint;
use crate::config::OriginPattern;
use crate::error::{Error, Reason, Result};

pub(super) struct CertificateCheck {
    excepted: Vec<OriginPattern>,
    to_site: ClientConfig,
    to_browser: ServerConfig,
}

impl CertificateCheck {
    pub fn new(excepted: Vec<OriginPattern>) -> Result<Self, Box<dyn std::error::Error>> {
        #[expect(deprecated, reason = "ring builds without CMake")]
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        let own = rcgen::generate_simple_self_signed(["porthole.invalid".to_owned()])?;
        let key = PrivatePkcs8KeyDer::from(own.signing_key.serialize_der());
        let to_site = ClientConfig::builder_with_provider(provider.clone()).with_safe_default_protocol_versions()?;
        let to_browser = ServerConfig::builder_with_provider(provider).with_safe_default_protocol_versions()?;
        Ok(Self {
            excepted,
            to_site: to_site.with_platform_verifier()?.with_no_client_auth(),
            to_browser: to_browser.with_no_client_auth().with_single_cert(vec![own.cert.der().clone()], key.into())?,
        })
    }

    pub fn applies_to(&self, endpoint: &Endpoint) -> bool {
        !self.excepted.iter().any(|origin| origin.matches_endpoint(&endpoint.host, endpoint.port))
    }

    /// Both ends of the tunnel, speaking one protocol. `None` if the browser gave up. A refused site's failure is
    /// passed to `refuse` while the browser still waits.
    pub async fn bridge<B: AsyncRead + AsyncWrite + Unpin>(
        &self,
        endpoint: &Endpoint,
        browser: B,
        site: TcpStream,
        refuse: impl FnOnce(&Error),
    ) -> Option<(server::TlsStream<B>, client::TlsStream<TcpStream>)> {
        let greeting = LazyConfigAcceptor::new(Acceptor::default(), browser).await.ok()?;
        let mut to_site = self.to_site.clone();
        to_site.alpn_protocols = greeting.client_hello().alpn().into_iter().flatten().map(Vec::from).collect();
        let name = match &endpoint.host {
            Host::Domain(name) => ServerName::try_from(name.clone()).ok()?,
            Host::Ipv4(address) => (*address).into(),
            Host::Ipv6(address) => (*address).into(),
        };
        let site = TlsConnector::from(Arc::new(to_site)).connect(name, site).await;
        let site = site.inspect_err(|why| refuse(&explain(why))).ok()?;
        let mut to_browser = self.to_browser.clone();
        to_browser.alpn_protocols = site.get_ref().1.alpn_protocol().map(Vec::from).into_iter().collect();
        Some((greeting.into_stream(Arc::new(to_browser)).await.ok()?, site))
    }
}

fn explain(why: &io::Error) -> Error {
    match why.get_ref().and_then(|cause| cause.downcast_ref()) {
        Some(rustls::Error::InvalidCertificate(_)) => unreachable(
            Reason::Certificate,
            "Its TLS certificate is not trusted. A person can add the origin to --ignore-https-errors.",
        ),
        _ => unreachable(Reason::Tls, "The TLS handshake failed; the server may speak plain HTTP."),
    }
}
