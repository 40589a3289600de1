//! Streamable HTTP, for protocol versions with sessions and without.

mod auth;
mod presence;

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use axum::serve::ListenerExt;
use axum::{Router, middleware};
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::streamable_http_server::{StreamableHttpServerConfig, StreamableHttpService};
use tokio::net::TcpListener;

use super::Handler;
use super::clients::Clients;
use super::lines::MAX_MESSAGE_BYTES;
use crate::error::{Error, Result};
use crate::session::Host;

const PATH: &str = "/mcp";
/// How long a silent client is kept where sessions never close by themselves.
const LONGEST_SILENCE: Duration = Duration::from_secs(24 * 3600);

pub struct HttpOptions {
    pub address: SocketAddr,
    /// Names by which clients may call the server, besides loopback's and its own address.
    pub hosts: Vec<String>,
    /// Web origins whose requests are served.
    pub origins: Vec<String>,
}

/// Serves until it is dropped. The first line on stderr gives the address.
pub async fn serve_http(host: Arc<Host>, HttpOptions { address, hosts, origins }: HttpOptions) -> Result<()> {
    if !address.ip().is_loopback() && host.settings.http_token.is_none() {
        let message = format!("{} is not loopback, so serving on it needs PORTHOLE_HTTP_TOKEN.", address.ip());
        return Err(Error::bad_params(message));
    }
    let failed = |error: std::io::Error| Error::bad_params(format!("Porthole cannot listen on {address}: {error}."));
    let listener = TcpListener::bind(address).await.map_err(failed)?;
    let address = listener.local_addr().map_err(failed)?;
    let _own = host.own_ports.claim(address);

    let mut sessions = LocalSessionManager::default();
    sessions.session_config.keep_alive = Some(host.settings.limits.idle_close.unwrap_or(LONGEST_SILENCE));
    let sessions = Arc::new(sessions);
    let own_names = ["localhost", "127.0.0.1", "::1", &address.ip().to_string()].map(str::to_owned);
    let takes_any_host = hosts.iter().any(|host| host.trim() == "*");
    let config = StreamableHttpServerConfig::default()
        .with_allowed_hosts(own_names.into_iter().chain(hosts))
        .with_allowed_origins(origins.into_iter().chain(own_origins(address)))
        .with_max_request_body_bytes(MAX_MESSAGE_BYTES)
        .enforce_origin_validation();
    // A page that rebinds its own name to this address is still refused, by its Origin.
    let config = if takes_any_host { config.disable_allowed_hosts() } else { config };
    let clients = Arc::new(Clients::new(host.clone()));
    let service = StreamableHttpService::new(move || Ok(Handler::over_http(clients.clone())), sessions.clone(), config);
    let app = Router::new()
        .route_service(PATH, service)
        .layer(middleware::from_fn_with_state(presence::Presence::new(sessions), presence::track))
        .layer(middleware::from_fn_with_state(host.clone(), auth::admit));
    eprintln!("porthole: listening on http://{address}{PATH}");
    host.warm_up();
    // A reply is several small writes, and each would wait 40 ms for the client to acknowledge the last.
    let listener = listener.tap_io(|stream| drop(stream.set_nodelay(true)));
    axum::serve(listener, app).await.map_err(failed)
}

/// No page is served from these, so only a client that is no browser can send one.
fn own_origins(address: SocketAddr) -> [String; 2] {
    [format!("http://{address}"), format!("http://localhost:{}", address.port())]
}
