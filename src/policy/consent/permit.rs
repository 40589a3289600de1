//! Proof that the gates were consulted, and the record of how they were passed.

use serde::{Deserialize, Serialize};

use crate::config::GateClass;

/// Needed for every browser call that changes something. Only [`Consent`](super::Consent) makes one.
#[derive(Debug, Clone)]
pub struct Permit {
    classes: Vec<GateClass>,
    confirmed: bool,
}

impl Permit {
    pub(super) fn new(classes: Vec<GateClass>, confirmed: bool) -> Self {
        Self { classes, confirmed }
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
}
