//! Hands out a named secret, on its own origin only.

use secrecy::{ExposeSecret, SecretString};
use url::Url;

use crate::{
    config::{NamedSecret, Settings},
    error::{Code, Error, Reason, Result},
    policy::address::zone::names_loopback,
};

/// Looks up a `secret_ref` for the frame at `url`. Typing it still needs the `credential_injection` gate.
pub fn named_secret<'s>(settings: &'s Settings, name: &str, url: &Url) -> Result<&'s SecretString> {
    let refuse = |reason, message: String| Err(Error::new(Code::CredentialRefused, message).because(reason));
    if !settings.credential_injection {
        return refuse(Reason::InjectionOff, "secret_ref needs a launch with --credential-injection.".into());
    }
    let name = name.trim().replace('-', "_").to_ascii_uppercase();
    let bare = name.split_once("SECRET_").map_or(name.as_str(), |(_, bare)| bare);
    let find = |name: &str| settings.secrets.iter().find(|secret| secret.name == name);
    let Some(secret) = find(&name).or_else(|| find(bare)) else {
        // The name is not repeated: a confused agent may have put a password there.
        let known: Vec<_> = settings.secrets.iter().map(|secret| secret.name.as_str()).collect();
        let known = if known.is_empty() { "none".to_owned() } else { known.join(", ") };
        return refuse(
            Reason::UnknownSecret,
            format!("No secret has that name. Set at launch as PORTHOLE_SECRET_<NAME>: {known}."),
        );
    };
    if is_for(secret, url) {
        return Ok(&secret.value);
    }
    if secret.origins.is_empty() {
        let name = &secret.name;
        let message = format!(
            "{name} has no origin, so it is typed nowhere. A person can add {name}_ORIGIN to the file of secrets, or \
             relaunch with --allow-origins."
        );
        return refuse(Reason::WrongOrigin, message);
    }
    let origins: Vec<_> = secret.origins.iter().map(ToString::to_string).collect();
    let message =
        format!("{} is typed only on {} (over https, unless http is named).", secret.name, origins.join(", "));
    refuse(Reason::WrongOrigin, message)
}

/// The name under which this text was given at launch, if it was.
pub(crate) fn name_of_secret<'s>(settings: &'s Settings, text: &str) -> Option<&'s str> {
    settings.secrets.iter().find(|secret| secret.value.expose_secret() == text).map(|secret| secret.name.as_str())
}

/// Whether a secret may go to this address.
fn is_for(secret: &NamedSecret, url: &Url) -> bool {
    let private_channel = url.scheme() == "https" || url.host().is_some_and(|host| names_loopback(&host.to_owned()));
    secret.origins.iter().any(|origin| origin.matches(url) && (origin.names_scheme() || private_channel))
}

/// The user and the password that answer HTTP authentication at this address.
pub(crate) fn http_login<'s>(settings: &'s Settings, url: &Url) -> Option<(&'s str, &'s SecretString)> {
    let found = settings.dev_server.http_auth.iter().find(|(_, secret)| is_for(secret, url));
    found.map(|(user, secret)| (user.as_str(), &secret.value))
}
