//! One HTTP exchange made for a session outside its browser: through its proxy, with its cookies, and no redirect followed.

use http_auth::{PasswordClient, PasswordParams};
use secrecy::ExposeSecret;
use url::Url;

use super::session::Session;
use crate::browser::Headers;
use crate::error::{Code, Error, Reason, Result};
use crate::http::ProxiedResponse;
use crate::policy::http_login;

/// Set here, or by the HTTP client.
const OWN_HEADERS: [&str; 5] = ["cookie", "host", "content-length", "accept-encoding", "connection"];

pub struct Fetched {
    pub status: u16,
    pub headers: Headers,
    response: ProxiedResponse,
}

impl Fetched {
    /// `None` at the end of the body; an error if it was cut off.
    pub async fn chunk(&mut self) -> Result<Option<bytes::Bytes>> {
        self.response.chunk().await.map_err(|error| {
            Error::new(Code::PageUnreachable, "The download was cut off.")
                .because(Reason::DownloadFailed)
                .page_text(error.to_string())
        })
    }
}

impl Session {
    pub async fn fetch(&self, method: &str, url: &Url, headers: &Headers, body: Option<Vec<u8>>) -> Result<Fetched> {
        self.reach.check_url(url)?;
        if self.rules.lock().offline {
            return Err(Error::new(Code::PageUnreachable, "The session is offline.").because(Reason::Offline));
        }
        let cookies = self.context.cookies(&[url.as_str()]).await?;
        let jar =
            cookies.iter().map(|cookie| format!("{}={}", cookie.name, cookie.value)).collect::<Vec<_>>().join("; ");
        let given = headers.iter().filter(|(name, _)| !OWN_HEADERS.contains(&name.to_lowercase().as_str()));
        let sent: Vec<_> = given.chain((!jar.is_empty()).then_some(("cookie", jar.as_str()))).collect();
        let response = self.exchange_with_login(method, url, sent, body).await.map_err(|why| {
            let own = Error::new(Code::PageUnreachable, "The address could not be fetched.").page_text(why.to_string());
            self.proxy.failure_for(url).unwrap_or(own)
        })?;
        self.note_read(url, None);
        let headers: Headers = response.headers().collect();
        headers.iter().for_each(|(name, value)| self.host.vault.offer_header(name, value));
        Ok(Fetched { status: response.status(), headers, response })
    }

    /// Answers a challenge for basic or digest authentication from `HTTP_AUTH`, as the browser would.
    async fn exchange_with_login(
        &self,
        method: &str,
        url: &Url,
        headers: Vec<(&str, &str)>,
        body: Option<Vec<u8>>,
    ) -> std::io::Result<ProxiedResponse> {
        let response = self.exchange(method, url, &headers, body.clone()).await?;
        let Some((username, password)) = http_login(&self.host.settings, url).filter(|_| response.status() == 401)
        else {
            return Ok(response);
        };
        let challenges = response.headers().filter(|(name, _)| *name == "www-authenticate");
        let client = challenges.fold(PasswordClient::builder(), |client, (_, value)| client.challenges(&value)).build();
        let uri = &url[url::Position::BeforePath..url::Position::AfterQuery];
        let (password, sent) = (password.expose_secret(), Some(body.as_deref().unwrap_or_default()));
        let asked = PasswordParams { username, password, uri, method, body: sent };
        let Ok(login) = client.and_then(|mut client| client.respond(&asked)) else { return Ok(response) };
        self.exchange(method, url, &[&headers[..], &[("authorization", &login)]].concat(), body).await
    }

    pub(super) async fn exchange(
        &self,
        method: &str,
        url: &Url,
        headers: &[(&str, &str)],
        body: Option<Vec<u8>>,
    ) -> std::io::Result<ProxiedResponse> {
        // No request of the browser's has so high a number.
        let id = u64::MAX - u64::from(rand::random::<u32>());
        self.reach.announce(id, url, true);
        let (proxy, checks_certificates) = (self.proxy.url(), self.proxy.checks_certificates());
        let response = ProxiedResponse::through(&proxy, checks_certificates, method, url, headers, body).await;
        self.reach.note_ended(id);
        response
    }
}
