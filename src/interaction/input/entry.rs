//! What is to go into a field.

use std::time::{Duration, SystemTime};

use crate::config::GateClass;
use crate::error::{Code, Error, Result};
use crate::interaction::{Actor, Element};
use crate::model::Flags;
use crate::model::text::clip;
use crate::policy::named_secret;

/// A one-time code with fewer seconds left could run out before its form is sent.
const LEAST_CODE_LIFE: u64 = 3;
const MAX_CHARS: usize = 1_000_000;

#[derive(Clone)]
pub struct Entry {
    /// One, except for a multiple choice.
    pub(in crate::interaction) values: Vec<String>,
    /// The name of the secret that the value is.
    pub(in crate::interaction) secret: Option<String>,
    pub replace: bool,
    /// Where in the text it goes, if not at the end or in place of all.
    pub place: Option<Place>,
    /// The field is to end up with the value: an option is chosen for it, and a text is committed. Else it is only typed.
    pub fills: bool,
    /// It was given as a list, even if of one.
    pub is_list: bool,
    /// An option is chosen only by its whole label.
    pub(crate) is_exact: bool,
    /// Between keys.
    pub delay: Option<Duration>,
    pub format: Format,
    /// It is what the field itself held, so it may go into a password field.
    pub(in crate::interaction) is_restored: bool,
}

#[derive(Clone)]
pub enum Place {
    /// In place of what is selected.
    Caret,
    Replacing(String),
    Before(String),
    After(String),
}

impl Place {
    pub fn words(&self) -> Option<&str> {
        if let Self::Replacing(words) | Self::Before(words) | Self::After(words) = self { Some(words) } else { None }
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum Format {
    #[default]
    Text,
    /// For rich text. Other fields get its source.
    Markdown,
    /// At once, without keys.
    Paste,
}

impl Entry {
    /// Literal text never goes into a password field, and a secret goes nowhere but its own origin.
    pub fn new(actor: &Actor, field: &Element, values: Option<Vec<String>>, secret: Option<String>) -> Result<Self> {
        let values = match (values.filter(|values| secret.is_none() || !values.concat().is_empty()), &secret) {
            (Some(values), None) => values,
            (None, Some(name)) => vec![reveal(actor, field, name)?.0],
            _ => return Err(Error::bad_params("Give the text, or a `secret_ref`, but not both.")),
        };
        if values.iter().map(|value| value.chars().count()).sum::<usize>() > MAX_CHARS {
            return Err(Error::bad_params(format!("A field takes at most {MAX_CHARS} characters in one call.")));
        }
        let entry = Self {
            values,
            secret,
            replace: true,
            place: None,
            fills: false,
            is_list: false,
            is_exact: false,
            delay: None,
            format: Format::Text,
            is_restored: false,
        };
        entry.check(actor, field).map(|()| entry)
    }

    /// Whether it may go into that field, on the page as it is now.
    pub(in crate::interaction) fn check(&self, actor: &Actor, field: &Element) -> Result<()> {
        match &self.secret {
            Some(name) => reveal(actor, field, name).map(drop),
            None if field.node().has(Flags::SECRET) && !self.is_restored => {
                actor.supervisor.note(crate::interaction::Note::Secret);
                refuse_literal_password(field, &self.text())?;
                actor.vault().insert(&self.text());
                Ok(())
            }
            None => Ok(()),
        }
    }

    /// With the one-time code of this moment, since a person may have taken minutes to agree.
    pub(in crate::interaction) async fn current(&self, actor: &Actor, field: &Element) -> Result<Self> {
        let Some(name) = &self.secret else { return Ok(self.clone()) };
        if let (_, Some(left @ ..LEAST_CODE_LIFE)) = reveal(actor, field, name)? {
            tokio::time::sleep(Duration::from_secs(left)).await;
        }
        Ok(Self { values: vec![reveal(actor, field, name)?.0], ..self.clone() })
    }

    pub(in crate::interaction) fn is_one_time_code(&self, actor: &Actor, field: &Element) -> bool {
        self.secret.as_ref().is_some_and(|name| reveal(actor, field, name).is_ok_and(|(_, left)| left.is_some()))
    }

    pub(in crate::interaction) fn restoring(&self, earlier: &[String]) -> Self {
        let (values, format) = (earlier.to_vec(), Format::Text);
        Self {
            values,
            secret: None,
            replace: true,
            place: None,
            fills: self.fills,
            is_list: self.is_list,
            is_exact: false,
            delay: None,
            format,
            is_restored: true,
        }
    }

    pub(in crate::interaction) fn text(&self) -> String {
        self.values.join(", ")
    }

    /// Whether it may name an option or a state. A secret is only ever typed.
    pub(in crate::interaction) fn is_choice(&self) -> bool {
        self.fills && self.secret.is_none()
    }

    pub fn class(&self) -> Option<GateClass> {
        self.secret.as_ref().map(|_| GateClass::CredentialInjection)
    }

    /// For a prompt.
    pub fn shown(&self, field: &Element) -> String {
        let value = match &self.secret {
            Some(name) => format!("the secret {}", clip(name, 40)),
            None if field.node().has(Flags::SECRET) => crate::policy::MASK.to_owned(),
            None => self.text().replace('\n', " "),
        };
        format!("{} = {value}", field.reading.snapshot.field_label(field.ix))
    }
}

fn reveal(actor: &Actor, field: &Element, name: &str) -> Result<(String, Option<u64>)> {
    let secret =
        named_secret(actor.settings(), name, &actor.url_of(field)).map_err(|error| error.hint("get_server_info()"))?;
    Ok(actor.vault().text_of(secret, SystemTime::now()))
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
