//! What is to go into a field.

use std::time::Duration;

use secrecy::ExposeSecret;

use super::{Actor, Element};
use crate::config::GateClass;
use crate::error::{Code, Error, Result};
use crate::model::Flags;
use crate::model::text::clip;
use crate::policy::named_secret;

#[derive(Clone)]
pub struct Entry {
    pub(super) text: String,
    /// The name of the secret that `text` is.
    pub(super) secret: Option<String>,
    pub replace: bool,
    /// Key by key, at this pace.
    pub delay: Option<Duration>,
    /// As one paste, without a closing key.
    pub(super) at_once: bool,
}

impl Entry {
    /// Literal text never goes into a password field, and a secret goes nowhere but its own origin.
    pub fn new(actor: &Actor, field: &Element, text: Option<String>, secret_ref: Option<String>) -> Result<Self> {
        let entry = |text, secret| Self { text, secret, replace: true, delay: None, at_once: false };
        match (text.filter(|text| secret_ref.is_none() || !text.is_empty()), secret_ref) {
            (Some(text), None) => {
                if field.node().has(Flags::SECRET) {
                    actor.supervisor.withhold_values();
                    refuse_literal_password(field, &text)?;
                    actor.vault().insert(&text);
                }
                Ok(entry(text, None))
            }
            (None, Some(name)) => {
                let secret = named_secret(actor.settings(), &name, &actor.tab.url())
                    .map_err(|error| error.hint("get_server_info()"))?;
                Ok(entry(secret.expose_secret().to_owned(), Some(name)))
            }
            _ => Err(Error::bad_params("Give the text, or a `secret_ref`, but not both.")),
        }
    }

    pub fn class(&self) -> Option<GateClass> {
        self.secret.as_ref().map(|_| GateClass::CredentialInjection)
    }

    /// For a prompt.
    pub fn shown(&self, field: &Element) -> String {
        let value = match &self.secret {
            Some(name) => format!("the secret {}", clip(name, 40)),
            None if field.node().has(Flags::SECRET) => crate::policy::MASK.to_owned(),
            None => self.text.replace('\n', " "),
        };
        format!("{} = {value}", field.node().name.trim_end_matches(':'))
    }
}

pub fn refuse_literal_password(field: &Element, text: &str) -> Result<()> {
    if field.node().has(Flags::PASSWORD) && !text.is_empty() {
        return Err(literal_password().page_text(field.line()));
    }
    Ok(())
}

pub fn literal_password() -> Error {
    let message = "A password is never typed as text. Use `secret_ref` (a person sets it at launch, with --credential-injection), or let the person sign in.";
    Error::new(Code::CredentialRefused, message).hint(r#"get_workflows(topic="sign_in")"#)
}
