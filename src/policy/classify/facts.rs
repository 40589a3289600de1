//! What the classifiers are told. Every fact is optional on the wire, and none is a judgement.

use serde::Deserialize;
use url::Url;

use crate::policy::names::{holds_any, listed, words};

#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ActionFacts {
    pub kind: ActionKind,
    /// For [`ActionKind::Key`]: the key with its modifiers, such as `Control+Enter`.
    pub key: String,
    pub role: String,
    /// The accessible name; with the visible text after a line break, where the two differ.
    pub label: String,
    /// Resolved against the page. Empty for anything but a link.
    pub href: String,
    /// A method that markup such as `data-method`, `data-turbo-method` or `hx-delete` gives the target.
    pub method: String,
    pub page_url: String,
    /// Whether the browser itself would submit `form`.
    pub submits: bool,
    /// The form that owns the target, whether or not the target submits it.
    pub form: Option<FormFacts>,
    /// The nearest heading or legend before the target.
    pub heading: String,
    /// The nearest heading of the first level.
    pub title: String,
    /// The text of the dialog, popover or banner around the target.
    pub dialog: String,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum ActionKind {
    #[default]
    Click,
    /// Enter in a field.
    Enter,
    Key,
    /// A tool's `submit` argument.
    Submit,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct FormFacts {
    /// After `formmethod`: get, post or dialog.
    pub method: String,
    /// After `formaction`, resolved against the page.
    pub action: String,
    /// The label of the default button, which Enter in a field presses.
    pub submit_label: String,
    pub fields: Vec<FieldFacts>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct FieldFacts {
    /// An input's type, `textarea` or `select`; `password` also for a field that once was one.
    #[serde(rename = "type")]
    pub kind: String,
    pub name: String,
    pub autocomplete: String,
    pub label: String,
    pub filled: bool,
    pub checked: bool,
    /// Only for hidden inputs, selects and the submitter, where it may be a command such as `_method=delete`.
    /// Among a page's fields, only the mail addresses of one that cannot be seen.
    pub value: String,
    /// The labels of a select's chosen options.
    pub chosen: String,
}

#[derive(Debug, Clone, Copy)]
pub struct RequestFacts<'a> {
    pub method: &'a str,
    pub url: &'a Url,
    /// As the driver names it: document, fetch, xhr, ping...
    pub resource_type: &'a str,
    /// With `Content-Type` among them.
    pub headers: &'a [(String, String)],
    pub body: &'a [u8],
    pub page_url: &'a Url,
    /// What the page's password and one-time-code fields hold now.
    pub passwords: &'a [String],
    /// What its card fields hold now.
    pub cards: &'a [String],
    /// Whether the agent's latest input only typed.
    pub is_typing: bool,
}

impl<'a> RequestFacts<'a> {
    pub fn of_link(url: &'a Url) -> Self {
        let (method, resource_type) = ("GET", "document");
        Self {
            method,
            url,
            resource_type,
            headers: &[],
            body: &[],
            page_url: url,
            passwords: &[],
            cards: &[],
            is_typing: false,
        }
    }

    pub(in crate::policy) fn header(&self, name: &str) -> &str {
        self.headers.iter().find(|(key, _)| key.eq_ignore_ascii_case(name)).map_or("", |(_, value)| value)
    }
}

impl FieldFacts {
    /// Whether a person writes in it.
    pub fn takes_text(&self) -> bool {
        self.kind.is_empty() || listed("text search email tel url number password textarea", &self.kind)
    }

    pub fn is_password(&self) -> bool {
        self.kind == "password" || self.autocomplete.contains("-password")
    }

    pub fn is_one_time_code(&self) -> bool {
        self.autocomplete.contains("one-time-code") || self.takes_text() && names_password(&self.name)
    }

    pub fn is_payment_detail(&self) -> bool {
        let by_token = holds_any("cc-number cc-csc cc-exp", &self.autocomplete);
        by_token || self.takes_text() && (names_payment_detail(&self.name) || names_payment_detail(&self.label))
    }

    pub fn is_search(&self) -> bool {
        let named =
            |name: &str| words(name).iter().any(|word| listed("q s k query search keyword keywords term filter", word));
        self.kind == "search" || self.takes_text() && (named(&self.name) || named(&self.label))
    }
}

/// `new_password1` holds a password; `password_hint` and `boarding_pass` do not.
pub(super) fn names_password(name: &str) -> bool {
    let mut words = words(name);
    words.retain(|word| {
        !listed("confirm confirmation repeat again hash value field input code", word) && word.parse::<u8>().is_err()
    });
    match words.as_slice() {
        [only] if listed("pass pin", only) => true,
        [.., last] => {
            last.ends_with("password")
                || listed("passwd pwd pw passphrase passcode passwort kennwort senha otp totp", last)
        }
        [] => false,
    }
}

pub(super) fn names_payment_detail(name: &str) -> bool {
    let words = words(name);
    let joined = words.concat();
    let is_card = holds_any("cardnum ccnum creditcard debitcard kartennummer numérodecarte númerodetarjeta", &joined)
        || joined.ends_with("cardno");
    is_card && !holds_any("library loyalty member idcard", &joined)
        || words.iter().any(|word| listed("cvv cvc iban", word))
}
