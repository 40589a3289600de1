//! The control page: a loopback page on which the person watches, takes over, answers questions and sees the audit trail.
//!
//! Its files are public and hold nothing. Everything else needs the key, which travels in the address's fragment and
//! then in a header, so that it is never in a cookie, in storage or in a request's URL.

mod api;
mod desk;
pub(crate) mod link;
mod live;
mod pairing;
mod questions;
mod trail;

use std::net::Ipv4Addr;
use std::path::PathBuf;
use std::sync::Arc;

use axum::Router;
use axum::http::header::{self, HeaderValue};
use axum::response::Response;
use axum::routing::get;
use axum::serve::ListenerExt;
use tokio::net::TcpListener;
use tokio_util::task::AbortOnDropHandle;

use crate::error::{Code, Error, Result};
use crate::policy::OwnPort;
use crate::session::Host;
use crate::store::write_private;

const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:; \
                      base-uri 'none'; form-action 'none'; frame-ancestors 'none'";
const FILES: [(&str, &str, &str); 4] = [
    ("/", "text/html; charset=utf-8", include_str!("page.html")),
    ("/page.js", "text/javascript; charset=utf-8", include_str!("../../extension/dist/control.js")),
    ("/page.css", "text/css; charset=utf-8", include_str!("page.css")),
    ("/style.css", "text/css; charset=utf-8", include_str!("../../extension/style.css")),
];

/// Serves until it is dropped.
pub struct ControlPage {
    /// Secret: whoever has it can approve.
    pub address: String,
    /// An owner-only file that holds the address.
    pub file: PathBuf,
    port: u16,
    _server: AbortOnDropHandle<std::io::Result<()>>,
    _port: OwnPort,
}

impl ControlPage {
    pub async fn start(host: &Arc<Host>) -> Result<Self> {
        let cannot_listen =
            |why| Error::new(Code::Conflict, format!("The control page cannot listen on loopback: {why}."));
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await.map_err(cannot_listen)?;
        let listening = listener.local_addr().map_err(cannot_listen)?;
        let key = format!("{:032x}", rand::random::<u128>());
        host.vault.insert(&key);
        let address = format!("http://{listening}/#porthole-{key}");
        host.browsers.note_control_page(&address);
        let file = link::address_file(&host.settings.state_dir, listening.port());
        write_private(&file, format!("{address}\n").as_bytes())?;

        let files = FILES.into_iter().fold(Router::new(), |router, (path, kind, body)| {
            let serve = move || async move {
                std::fs::remove_file(link::forwarding_file(listening.port())).ok();
                ([(header::CONTENT_TYPE, kind)], body)
            };
            router.route(path, get(serve))
        });
        let app = files.merge(api::routes(host.clone(), &key)).layer(axum::middleware::map_response(harden));
        let _port = host.own_ports.claim(listening);
        host.inbox.open(&host.audit);
        // A key must not wait for the acknowledgement of a frame.
        let listener = listener.tap_io(|stream| drop(stream.set_nodelay(true)));
        let _server = AbortOnDropHandle::new(tokio::spawn(async { axum::serve(listener, app).await }));
        Ok(Self { address, file, port: listening.port(), _server, _port })
    }
}

impl Drop for ControlPage {
    fn drop(&mut self) {
        std::fs::remove_file(&self.file).ok();
        std::fs::remove_file(link::forwarding_file(self.port)).ok();
    }
}

async fn harden(mut response: Response) -> Response {
    for (name, value) in [
        ("content-security-policy", POLICY),
        ("cross-origin-opener-policy", "same-origin"),
        ("cache-control", "no-store"),
        ("referrer-policy", "no-referrer"),
        ("x-content-type-options", "nosniff"),
    ] {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}
