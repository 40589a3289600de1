//! Reaches the tabs that the person shares through the extension. See `driver-js/bridge/relay/extension.ts`.

use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;

use url::Url;

use super::connect::{Connected, in_time, over_cdp};
use crate::config::Settings;
use crate::driver::Driver;
use crate::error::{Code, Error, Result};
use crate::packages::setup_error;
use crate::store::Pairing;

const HOW_TO_PAIR: &str = "opens the control page in their browser and clicks Pair in the extension's popup";

pub(in crate::browser) fn pairing(settings: &Settings) -> Result<Pairing> {
    Pairing::read(&settings.state_dir)?.ok_or_else(|| {
        setup_error(format!(
            "No browser is paired yet. A person installs the extension with `porthole extension`, then {HOW_TO_PAIR}."
        ))
    })
}

pub(in crate::browser) async fn connect(
    driver: &Arc<Driver>,
    pairing: &Pairing,
    control_page: Option<String>,
) -> Result<Connected> {
    let listening = SocketAddr::from((Ipv4Addr::LOCALHOST, pairing.port));
    let given = [("key", pairing.key.as_str()), ("origin", Pairing::ORIGIN)];
    let given = given.into_iter().chain(control_page.as_deref().map(|address| ("control", address)));
    let address = Url::parse_with_params(&format!("ws://{listening}"), given).expect("a socket's address is a host");
    let connecting =
        async { over_cdp(driver, &in_time(driver.relay("extension", &address)).await?, Some(listening)).await };
    connecting.await.map_err(|failure| {
        let error = if failure.to_string().contains("EADDRINUSE") {
            let message = "Another session has the shared tabs, and only one at a time can. If none has, another \
                           program took the extension's port, and a person can pair again.";
            Error::new(Code::Conflict, message)
        } else {
            let message = format!(
                "The extension did not answer. Its browser must be running. If it was reinstalled, a person {HOW_TO_PAIR}."
            );
            Error::new(Code::Timeout, message)
        };
        error.retryable().hint(r#"manage_tabs(action="list")"#)
    })
}
