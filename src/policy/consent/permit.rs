//! Proof that the gates were consulted, and the record of how they were passed.

use serde::{Deserialize, Serialize};

use crate::config::GateClass;

/// Needed for every browser call that changes something. Only [`Consent`](super::Consent) makes one.
#[derive(Debug, Clone)]
pub struct Permit {
    classes: Vec<GateClass>,
    confirmed: bool,
    /// For a pass at a test origin, which covers nothing that goes elsewhere.
    only_at: Option<String>,
}

impl Permit {
    pub(super) fn new(classes: Vec<GateClass>, confirmed: bool) -> Self {
        Self { classes, confirmed, only_at: None }
    }

    pub(super) fn at(origin: String, classes: Vec<GateClass>) -> Self {
        Self { classes, confirmed: false, only_at: Some(origin) }
    }

    pub(crate) fn reaches(&self, url: &url::Url) -> bool {
        self.only_at.as_ref().is_none_or(|origin| *origin == url.origin().ascii_serialization())
    }

    pub(crate) fn was_confirmed(&self) -> bool {
        self.confirmed
    }

    /// The classes that were passed, gravest first.
    pub fn classes(&self) -> &[GateClass] {
        &self.classes
    }

    /// Whether a request of this class, caused by the permitted action, may leave without a decision of its own.
    ///
    /// One action asks once, so a yes to something that sends covers what it sends. A yes to a mere click, or a
    /// standing allowance, does not stretch to a payment or a deletion that nobody was told about.
    pub fn covers(&self, class: GateClass) -> bool {
        use GateClass::*;
        let sends = |passed: &GateClass| {
            matches!(
                passed,
                LegalAssent | BroadcastSubmit | DestructiveSubmit | CredentialSubmit | PaymentForm | HostCode
            )
        };
        self.classes.contains(&class) || self.confirmed && (class == FormSubmit || self.classes.iter().any(sends))
    }

    /// The permit for a free action, got from a real `Consent` with the default settings.
    #[cfg(test)]
    pub fn for_tests() -> Self {
        let (settings, now) = (crate::config::Settings::from_pairs(&[]).unwrap(), std::time::Instant::now());
        let request = super::Request::new(super::Activity::Click, &"about:blank".parse().unwrap());
        super::Consent::new(&settings, now).decide(&request, now).permit().unwrap()
    }
}

/// How an action came to be allowed, for the audit.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Approval {
    /// No gate applied.
    Free,
    /// `CONSENT=full`.
    Scope,
    Preauth,
    Remembered,
    Elicitation,
    Mrtr,
    ControlPage,
    /// A `confirm_token`: the agent's word, not a person's.
    Token,
    /// A prompt on the command line.
    Terminal,
    /// The browser was sealed off from the network, so nothing could leave it.
    Offline,
    /// The origin is in `TEST_ORIGINS`.
    TestOrigin,
}
