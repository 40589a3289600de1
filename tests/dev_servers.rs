//! Bad certificates, HTTP authentication, what pages are given, and one-time codes.

use std::sync::Arc;

use axum::Router;
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::IntoResponse;
use axum::routing::get;
use tempfile::TempDir;
use tokio::net::{TcpListener, TcpStream};

use crate::support::*;

/// Serves a site over TLS with a certificate that signs itself. Gives its origin, and the certificate as PEM.
async fn over_tls(site: &Site) -> (String, String) {
    use base64::prelude::{BASE64_STANDARD, Engine};
    let key = rcgen::KeyPair::generate().unwrap();
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let origin = format!("https://{}", listener.local_addr().unwrap());
    let mut params = rcgen::CertificateParams::new(["127.0.0.1".to_owned()]).unwrap();
    params.distinguished_name.push(rcgen::DnType::CommonName, origin.clone());
    let certificate = params.self_signed(&key).unwrap().der().clone();
    let pem =
        format!("-----BEGIN CERTIFICATE-----\n{}\n-----END CERTIFICATE-----\n", BASE64_STANDARD.encode(&certificate));
    let key = rustls::pki_types::PrivatePkcs8KeyDer::from(key.serialize_der());
    #[expect(deprecated, reason = "ring builds without CMake")]
    let config = rustls::ServerConfig::builder_with_provider(rustls::crypto::ring::default_provider().into());
    let config = config
        .with_safe_default_protocol_versions()
        .unwrap()
        .with_no_client_auth()
        .with_single_cert(vec![certificate], key.into());
    let (acceptor, plain) =
        (tokio_rustls::TlsAcceptor::from(Arc::new(config.unwrap())), site.origin.replace("http://", ""));
    tokio::spawn(async move {
        while let Ok((stream, _)) = listener.accept().await {
            let (accepting, plain) = (acceptor.accept(stream), plain.clone());
            tokio::spawn(async move {
                tokio::io::copy_bidirectional(&mut accepting.await?, &mut TcpStream::connect(plain).await?).await
            });
        }
    });
    (origin, pem)
}

fn asking(challenge: &'static str, wanted: &'static str) -> axum::routing::MethodRouter {
    get(move |headers: HeaderMap| async move {
        match headers.get(header::AUTHORIZATION).is_some_and(|given| given.to_str().unwrap().starts_with(wanted)) {
            true => "Let in".into_response(),
            false => (StatusCode::UNAUTHORIZED, [(header::WWW_AUTHENTICATE, challenge)], "Who?").into_response(),
        }
    })
}

#[tokio::test]
async fn each_setting_opens_its_own_origin_and_no_other() {
    let guarded = || {
        let basic = asking("Basic realm=\"a\"", "Basic a2ltOlN0YWdpbmctWng4MQ==");
        let digest = asking(r#"Digest realm="b", nonce="n", qop="auth""#, r#"Digest username="kim""#);
        Site::with_routes(Router::new().route("/basic", basic).route("/digest/", digest))
    };
    let (site, other, home) = (guarded().await, guarded().await, TempDir::new().unwrap());
    let ((dev, _), (bad, _), (good, trusted)) = (over_tls(&site).await, over_tls(&other).await, over_tls(&site).await);
    let [script, roots] = ["first script.js", "roots.pem"].map(|name| home.path().join(name));
    std::fs::write(&script, "\u{feff}window.flavour = 'lime'").unwrap();
    std::fs::write(&roots, trusted).unwrap();
    let settings = [
        ("ALLOW_ACTING", "1"),
        ("ALL_PACKS", "1"),
        ("IGNORE_HTTPS_ERRORS", &dev),
        ("HTTP_AUTH", "kim:staging"),
        ("SECRET_STAGING", "Staging-Zx81"),
        ("SECRET_STAGING_ORIGIN", &format!("{dev},{}", site.origin.replace("http://", ""))),
        ("GEOLOCATION", "48.1, -11.5"),
        ("GRANT_PERMISSIONS", "notifications"),
        ("INIT_SCRIPT", script.to_str().unwrap()),
    ];
    let mut command = Porthole::command(home.path(), &settings);
    command.env("SSL_CERT_FILE", roots);
    let porthole = Porthole::spawn(command, home, Asking::Elicitation).await;
    porthole.decide("Allow");
    let go = async |url: String| porthole.call("navigate", json!({ "url": url })).await;

    go(bad.clone()).await.refused("PAGE_UNREACHABLE").has("certificate").has("--ignore-https-errors");
    porthole.call("download", json!({ "url": bad })).await.refused("PAGE_UNREACHABLE");
    assert!(other.received().is_empty());
    if cfg!(target_os = "linux") {
        go(good).await.ok().has("Done");
    }
    go(format!("{dev}/basic")).await.ok().has(r#""status":200"#);
    assert_eq!(porthole.call("download", json!({ "action": "fetch" })).await.ok().file_text(), "Let in");
    go(site.url("/digest/")).await.ok().has(r#""status":200"#);
    assert_eq!(porthole.call("download", json!({ "action": "fetch" })).await.ok().file_text(), "Let in");
    go(other.url("/basic")).await.refused("AUTH_REQUIRED").has("--http-auth");
    assert!(other.received().iter().all(|request| !request.headers.contains_key(header::AUTHORIZATION)));

    let page =
        "<body><script>const first = window.flavour; navigator.geolocation.getCurrentPosition(async ({ coords }) => {
        const { state } = await navigator.permissions.query({ name: 'notifications' });
        document.body.append(`${first} ${coords.latitude} ${coords.longitude} ${state}`);
    })</script>";
    porthole.open(&site, page).await;
    porthole.call("wait_for", json!({ "condition": "text", "value": "lime 48.1 -11.5 granted" })).await.ok();
}

#[tokio::test]
async fn a_one_time_code_is_typed_and_never_shown() {
    const SEED: &str = "GEZDGNBVGY3TQOJQGEZDGNBVGY3TQOJQ";
    let site = Site::new().await;
    // With this period, the time is in its second step until 2065: the code is RFC 4226's for the count 1.
    let address = format!("otpauth://totp/Shop:kim?secret={SEED}&period=1500000000");
    let settings = [("CREDENTIAL_INJECTION", "1"), ("SECRET_CODE", &address), ("SECRET_CODE_ORIGIN", &site.origin)];
    let porthole = Porthole::with_packs(&settings).await;
    let boxes: String = (1..=6).map(|at| format!("<input name=d aria-label='Box {at}' maxlength=1 size=1>")).collect();
    let page = format!(
        "<p>{SEED}<form method=post><label>Token <input name=t></label><p>Or</p>{boxes}<button>Go</button></form>"
    );
    porthole.open(&site, &page).await;
    for label in ["Token", "Box 1"] {
        let typed = porthole.call("type_text", json!({ "location": { "label": label }, "secret_ref": "CODE" })).await;
        typed.ok().lacks("287082").lacks("\"8\"");
    }
    porthole.view().await.lacks(SEED).lacks("287082").lacks("\"8\"");
    porthole.call("click", json!({ "location": { "name": "Go" } })).await.ok();
    assert!(site.writes()[0].ends_with(" t=287082&d=2&d=8&d=7&d=0&d=8&d=2"), "{:?}", site.writes());
    assert!(!json!(porthole.take_prompts()).to_string().contains("287082"));
}
