//! The HTTP client, for what a browser cannot be made to fetch.

use std::io;

use url::Url;

pub fn http_client() -> reqwest::ClientBuilder {
    // Fails only when a provider is already installed.
    #[expect(deprecated, reason = "ring builds without CMake")]
    rustls::crypto::ring::default_provider().install_default().ok();
    reqwest::Client::builder()
}

/// The root cause, without the URL: a mirror's may hold a token.
pub fn explain(error: reqwest::Error) -> io::Error {
    let error = error.without_url();
    let causes = std::iter::successors(Some(&error as &dyn std::error::Error), |error| error.source());
    io::Error::other(causes.last().map(ToString::to_string).unwrap_or_default())
}

/// One exchange through a proxy, with no redirect followed.
pub struct ProxiedResponse(reqwest::Response);

impl ProxiedResponse {
    pub async fn through(
        proxy: &str,
        proxy_checks_certificates: bool,
        method: &str,
        url: &Url,
        headers: &[(&str, &str)],
        body: Option<Vec<u8>>,
    ) -> io::Result<Self> {
        let client = http_client()
            .tls_danger_accept_invalid_certs(proxy_checks_certificates)
            .proxy(reqwest::Proxy::all(proxy).map_err(explain)?)
            .redirect(reqwest::redirect::Policy::none());
        let request = client.build().map_err(explain)?.request(method.parse().map_err(io::Error::other)?, url.clone());
        let mut request = headers.iter().fold(request, |request, (name, value)| request.header(*name, *value));
        if let Some(body) = body {
            request = request.body(body);
        }
        request.send().await.map(Self).map_err(explain)
    }

    pub fn status(&self) -> u16 {
        self.0.status().as_u16()
    }

    pub fn headers(&self) -> impl Iterator<Item = (&str, String)> {
        self.0.headers().iter().map(|(name, value)| (name.as_str(), String::from_utf8_lossy(value.as_bytes()).into()))
    }

    pub async fn chunk(&mut self) -> io::Result<Option<bytes::Bytes>> {
        self.0.chunk().await.map_err(explain)
    }
}
