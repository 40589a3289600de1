//! The egress proxy, byte by byte, between sockets that each test opens on loopback. No name is really looked up.

use std::{net::IpAddr, sync::Arc};

use crate::{
    config::Settings,
    egress::{Proxy, Resolver},
    error::Code,
    policy::{OwnPorts, Reach},
};
use futures::FutureExt;
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::{TcpListener, TcpSocket, TcpStream},
};

fn proxy(pairs: &[(&str, &str)]) -> Proxy {
    let settings = Settings::from_pairs(&[&[("ALLOW_ORIGINS", "127.0.0.1 *.test")], pairs].concat()).unwrap();
    let resolver: Resolver = Arc::new(|name| {
        let found: Vec<IpAddr> = if name == "site.test" { vec![[127, 0, 0, 1].into()] } else { vec![] };
        async move { Ok(found) }.boxed()
    });
    Proxy::with_resolver(Arc::new(Reach::new(&settings, OwnPorts::default())), settings.proxy, resolver).unwrap()
}

async fn server() -> (TcpListener, u16) {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let port = listener.local_addr().unwrap().port();
    (listener, port)
}

struct Peer(TcpStream);

impl Peer {
    async fn asking(proxy: &Proxy, request: impl AsRef<[u8]>) -> Self {
        let mut peer = Self(TcpStream::connect(proxy.address()).await.unwrap());
        peer.say(request).await;
        peer
    }

    async fn accepted(listener: &TcpListener) -> Self {
        Self(listener.accept().await.unwrap().0)
    }

    async fn say(&mut self, bytes: impl AsRef<[u8]>) {
        self.0.write_all(bytes.as_ref()).await.unwrap();
    }

    /// Everything up to and with `end`.
    async fn hear(&mut self, end: impl AsRef<[u8]>) -> String {
        let mut heard = Vec::new();
        while !heard.ends_with(end.as_ref()) {
            let byte = tokio::time::timeout(std::time::Duration::from_secs(30), self.0.read_u8()).await;
            heard.push(byte.unwrap_or_else(|_| panic!("stuck after {:?}", String::from_utf8_lossy(&heard))).unwrap());
        }
        String::from_utf8_lossy(&heard).into_owned()
    }

    async fn is_dropped(&mut self) -> bool {
        self.0.read_u8().await.is_err()
    }

    async fn talks_with(&mut self, other: &mut Self) {
        self.say("ping").await;
        assert_eq!(other.hear("ping").await, "ping");
        other.say("pong").await;
        assert_eq!(self.hear("pong").await, "pong");
    }
}

const HEAD: &str = "\r\n\r\n";
/// Without it, the proxy waits for the browser to say whose a request to a private host is.
const OWN_PAGE: &str = "Sec-Fetch-Site: same-origin";
const OK: &str = "HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok";

#[tokio::test]
async fn plain_http_streams_both_ways_on_kept_connections() {
    let ((listener, port), proxy) = (server().await, proxy(&[("PROXY", "off")]));
    let upload = format!(
        "POST http://site.test:{port}/up?a=1 HTTP/1.1\r\nProxy-Connection: keep-alive\r\nX-Odd-CASE: 1\r\nContent-Length: 6\r\n\r\none"
    );
    let mut browser = Peer::asking(&proxy, upload).await;
    let mut site = Peer::accepted(&listener).await;
    let head = site.hear("one").await;
    assert!(
        head.starts_with("POST /up?a=1 HTTP/1.1") && head.contains("X-Odd-CASE") && !head.contains("Proxy"),
        "{head}"
    );
    browser.say("two").await;
    site.hear("two").await;
    site.say(
        "HTTP/1.1 200 OK\r\nSet-Cookie: a=1\r\nSet-Cookie: b=2\r\nTransfer-Encoding: chunked\r\n\r\n5\r\nfirst\r\n",
    )
    .await;
    assert_eq!(browser.hear("first").await.matches("Set-Cookie").count(), 2);
    site.say("4\r\nlast\r\n0\r\n\r\n").await;
    browser.hear("0\r\n\r\n").await;

    // The same connection carries the next request; when the site hangs up on that, a new one does.
    browser.say(format!("GET http://site.test:{port}/again HTTP/1.1\r\n{OWN_PAGE}{HEAD}")).await;
    assert!(site.hear(HEAD).await.starts_with("GET /again"));
    drop(site);
    let mut site = Peer::accepted(&listener).await;
    site.hear(HEAD).await;
    site.say("HTTP/1.0 200 OK\r\nBad Header\r\n\r\nold").await;
    drop(site);
    assert!(browser.hear("old").await.starts_with("HTTP/1.1 200"));
}

#[tokio::test]
async fn tunnels_and_upgrades_last_until_the_proxy_is_sealed_or_dropped() {
    let ((listener, port), proxy) = (server().await, proxy(&[("PROXY", "off")]));
    let connect = format!("CONNECT 127.0.0.1:{port} HTTP/1.1{HEAD}");
    let mut browser = Peer::asking(&proxy, &connect).await;
    let mut site = Peer::accepted(&listener).await;
    assert!(browser.hear(HEAD).await.starts_with("HTTP/1.1 200"));
    browser.talks_with(&mut site).await;

    proxy.set_sealed(true);
    assert!(site.is_dropped().await && Peer::asking(&proxy, &connect).await.is_dropped().await);
    assert_eq!(
        proxy.failure_for(&format!("wss://127.0.0.1:{port}").parse().unwrap()).unwrap().reason_name(),
        Some("sealed")
    );
    proxy.set_sealed(false);

    let upgrade = format!("Connection: Upgrade\r\nUpgrade: websocket{HEAD}");
    let mut browser = Peer::asking(&proxy, format!("GET http://127.0.0.1:{port}/ws HTTP/1.1\r\n{upgrade}")).await;
    let mut site = Peer::accepted(&listener).await;
    assert!(site.hear(HEAD).await.contains("websocket"));
    site.say(format!("HTTP/1.1 101 Switching Protocols\r\n{upgrade}")).await;
    assert!(browser.hear(HEAD).await.starts_with("HTTP/1.1 101"));
    browser.talks_with(&mut site).await;
    assert!(proxy.failure_for(&format!("ws://127.0.0.1:{port}").parse().unwrap()).is_none());
    drop(proxy);
    assert!(browser.is_dropped().await && site.is_dropped().await);
}

#[tokio::test]
async fn a_refusal_is_a_dropped_connection_with_its_cause_on_record() {
    let (denied, denied_port) = server().await;
    // Bound but not listening: the port is ours, and refuses.
    let closed = TcpSocket::new_v4().unwrap();
    closed.bind("127.0.0.1:0".parse().unwrap()).unwrap();
    let proxy = proxy(&[("PROXY", "off"), ("DENY_ORIGINS", &format!("http://127.0.0.1:{denied_port}"))]);
    let cases = [
        (format!("127.0.0.1:{denied_port}"), Code::NavigationBlocked, "denied_origin"),
        (format!("site.test:{denied_port}"), Code::NavigationBlocked, "denied_origin"),
        (proxy.address().to_string(), Code::NavigationBlocked, "own_port"),
        ("other.example:80".to_owned(), Code::NavigationBlocked, "offlist"),
        ("absent.test:80".to_owned(), Code::PageUnreachable, "dns"),
        (closed.local_addr().unwrap().to_string(), Code::PageUnreachable, "refused"),
    ];
    for (endpoint, code, reason) in &cases {
        for line in [format!("GET http://{endpoint}/"), format!("CONNECT {endpoint}")] {
            let mut browser = Peer::asking(&proxy, format!("{line} HTTP/1.1\r\n{OWN_PAGE}{HEAD}")).await;
            // A private host is dialled only once the tunnel shows whose it is.
            if *reason == "refused" && line.starts_with("CONNECT") {
                browser.hear(HEAD).await;
                browser.say(format!("GET / HTTP/1.1{HEAD}")).await;
            }
            assert!(browser.is_dropped().await, "{line}");
            let error = proxy.failure_for(&format!("http://{endpoint}/x").parse().unwrap()).unwrap();
            assert_eq!((error.code, error.reason_name()), (*code, Some(*reason)), "{line}");
        }
    }
    assert!(denied.accept().now_or_never().is_none(), "the denied server saw a connection");
}

#[tokio::test]
async fn chains_to_an_http_proxy_with_its_login() {
    let (listener, port) = server().await;
    let proxy = proxy(&[("PROXY", &format!("http://me:pw@127.0.0.1:{port}"))]);
    let mut browser = Peer::asking(&proxy, format!("GET http://far.test/a HTTP/1.1{HEAD}")).await;
    let mut next = Peer::accepted(&listener).await;
    let head = next.hear(HEAD).await;
    assert!(head.starts_with("GET http://far.test/a ") && head.contains("Basic bWU6cHc="), "{head}");
    next.say(OK).await;
    browser.hear("ok").await;

    for status in [200, 407] {
        let mut browser = Peer::asking(&proxy, format!("CONNECT far.test:443 HTTP/1.1{HEAD}")).await;
        let mut next = Peer::accepted(&listener).await;
        let head = next.hear(HEAD).await;
        assert!(head.starts_with("CONNECT far.test:443 ") && head.contains("Basic bWU6cHc="), "{head}");
        next.say(format!("HTTP/1.1 {status} X{HEAD}")).await;
        if status == 200 {
            browser.hear(HEAD).await;
            browser.talks_with(&mut next).await;
        } else {
            assert!(browser.is_dropped().await);
            assert!(proxy.failure_for(&"https://far.test".parse().unwrap()).unwrap().message.contains("password"));
        }
    }
}

#[tokio::test]
async fn chains_to_a_socks_proxy_with_its_login() {
    let (listener, port) = server().await;
    let proxy = proxy(&[("PROXY", &format!("socks5://me:pw@127.0.0.1:{port}"))]);
    let mut browser = Peer::asking(&proxy, format!("GET http://far.test/a HTTP/1.1{HEAD}")).await;
    let mut next = Peer::accepted(&listener).await;
    let exchanges: [(&[u8], &[u8]); 3] = [
        (&[5, 2, 0, 2], &[5, 2]),
        (b"\x01\x02me\x02pw", &[1, 0]),
        (b"\x05\x01\x00\x03\x08far.test\x00\x50", &[5, 0, 0, 1, 0, 0, 0, 0, 0, 0]),
    ];
    for (expected, answer) in exchanges {
        next.hear(expected).await;
        next.say(answer).await;
    }
    assert!(next.hear(HEAD).await.starts_with("GET /a "));
    next.say(OK).await;
    browser.hear("ok").await;
}
