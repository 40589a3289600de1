//! The handshakes that turn a connection to the user's proxy into a tunnel: HTTP CONNECT and SOCKS5.

use std::io::{Error, Result};

use secrecy::ExposeSecret;
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::TcpStream,
};
use url::Host;

use super::endpoint::Endpoint;
use crate::config::ProxyServer;

const LONGEST_ANSWER: usize = 16 * 1024;
pub(super) const WANTS_LOGIN: &str = "it wants another user name and password in PROXY";

pub(super) async fn connect(stream: &mut TcpStream, server: &ProxyServer, endpoint: &Endpoint) -> Result<()> {
    let login =
        server.basic_authorization().map(|value| format!("Proxy-Authorization: {value}\r\n")).unwrap_or_default();
    stream.write_all(format!("CONNECT {endpoint} HTTP/1.1\r\nHost: {endpoint}\r\n{login}\r\n").as_bytes()).await?;
    // Byte by byte, because whatever follows the head belongs to the tunnel.
    let mut head = Vec::new();
    while !head.ends_with(b"\n\r\n") && !head.ends_with(b"\n\n") {
        if head.len() == LONGEST_ANSWER {
            return Err(Error::other("its answer is not HTTP"));
        }
        head.push(stream.read_u8().await?);
    }
    match String::from_utf8_lossy(&head).split_whitespace().nth(1).and_then(|status| status.parse::<u16>().ok()) {
        Some(200..300) => Ok(()),
        Some(407) => Err(Error::other(WANTS_LOGIN)),
        Some(status) => Err(Error::other(format!("it answered {status}"))),
        None => Err(Error::other("its answer is not HTTP")),
    }
}

/// RFC 1928, with the password login of RFC 1929.
pub(super) async fn socks(stream: &mut TcpStream, server: &ProxyServer, endpoint: &Endpoint) -> Result<()> {
    stream.write_all(if server.login.is_some() { &[5, 2, 0, 2] } else { &[5, 1, 0] }).await?;
    match (read::<2>(stream).await?, &server.login) {
        ([5, 0], _) => {}
        ([5, 2], Some((user, password))) => {
            stream.write_all(&[vec![1], counted(user)?, counted(password.expose_secret())?].concat()).await?;
            if read::<2>(stream).await?[1] != 0 {
                return Err(Error::other(WANTS_LOGIN));
            }
        }
        ([5, _], _) => return Err(Error::other(WANTS_LOGIN)),
        _ => return Err(Error::other("its answer is not SOCKS5")),
    }
    let (kind, address) = match &endpoint.host {
        Host::Ipv4(address) => (1, address.octets().to_vec()),
        Host::Domain(name) => (3, counted(name)?),
        Host::Ipv6(address) => (4, address.octets().to_vec()),
    };
    stream.write_all(&[&[5, 1, 0, kind], address.as_slice(), &endpoint.port.to_be_bytes()].concat()).await?;
    let bound_length = match read::<4>(stream).await? {
        [5, 0, _, 1] => 4,
        [5, 0, _, 3] => stream.read_u8().await?.into(),
        [5, 0, _, 4] => 16,
        [_, reply, ..] => return Err(Error::other(format!("it answered with SOCKS reply {reply}"))),
    };
    stream.read_exact(&mut vec![0; bound_length + 2]).await.map(drop)
}

async fn read<const N: usize>(stream: &mut TcpStream) -> Result<[u8; N]> {
    let mut bytes = [0; N];
    stream.read_exact(&mut bytes).await.map(|_| bytes)
}

fn counted(text: &str) -> Result<Vec<u8>> {
    let length = u8::try_from(text.len()).map_err(|_| Error::other("a name is longer than SOCKS allows"))?;
    Ok([&[length], text.as_bytes()].concat())
}
