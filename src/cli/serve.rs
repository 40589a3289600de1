//! `porthole serve`.

use std::net::{IpAddr, Ipv4Addr};
use std::sync::Arc;

use crate::error::{Error, Result};
use crate::mcp::{self, HttpOptions};
use crate::session::Host;

#[derive(clap::Args)]
pub struct Arguments {
    /// Serve Streamable HTTP at /mcp, rather than standard input and output
    #[arg(long)]
    http: bool,
    /// The address to listen on; any but loopback needs PORTHOLE_HTTP_TOKEN
    #[arg(long, default_value = "127.0.0.1", requires = "http")]
    host: String,
    /// 0 is any free port
    #[arg(long, default_value_t = 8931, requires = "http")]
    port: u16,
    /// Other names by which clients reach the server, as their Host header gives them; * is any
    #[arg(long, value_name = "HOST,...", value_delimiter = ',', requires = "http")]
    allowed_hosts: Vec<String>,
    /// Web origins whose requests are served, such as https://app.example:443
    #[arg(long, value_name = "ORIGIN,...", value_delimiter = ',', requires = "http")]
    client_origins: Vec<String>,
}

pub async fn run(host: Arc<Host>, arguments: Arguments) -> Result<()> {
    if !arguments.http {
        mcp::serve_stdio(host).await;
        return Ok(());
    }
    let ip: IpAddr = match arguments.host.trim_matches(['[', ']']) {
        "localhost" => Ipv4Addr::LOCALHOST.into(),
        text => text.parse().map_err(|_| Error::bad_params(format!("--host {text:?} is not an IP address.")))?,
    };
    let (hosts, origins) = (arguments.allowed_hosts, arguments.client_origins);
    mcp::serve_http(host, HttpOptions { address: (ip, arguments.port).into(), hosts, origins }).await
}
